"""The experiments of "Learning to Form Skill-based Teams of Experts", on ACL.

python -m benchmarks.teams.paper DATA [--scope SCOPE] [--folds 10] [--figures FOLDER]
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.teams.contenders import DEFAULT, SCOPES, Run, runs_on
from benchmarks.teams.dataset import active_authors
from exes.cli.printing import print_table, say
from exes.evaluation.folds import make_fold, random_folds

NEAREST = "nearest past works"


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--folds", type=click.IntRange(1, 10), default=1, help="How many of the 10 to run.")
@click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="paper",
    help="headline: the default vbnn. paper: also the paper's variants and baselines. "
    "variants: the default recipe's four variants.",
)
@click.option("--figures", type=click.Path(path_type=Path), help="Draw the figures here.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, folds: int, scope: str, figures: Path | None, seed: int) -> None:
    if figures and scope not in ("paper", "all"):
        raise click.UsageError("The figures need the scope paper, or all.")
    network = active_authors(data)
    assert network.works is not None
    by_system: dict[tuple[str, float], list[Run]] = defaultdict(list)
    sizes: list[int] = []
    for number, held in enumerate(random_folds(network.works, 10, seed)[:folds]):
        fold = make_fold(network, held, held, len(held), seed)
        sizes += np.diff(fold.skills.indptr).tolist()
        for run in runs_on(fold, seed, scope):
            recall = run.values[:, -1, 0].mean()
            click.echo(f"fold {number + 1}: {run.name} x{run.share:g}: {recall:.3f}", err=True)
            by_system[run.name, run.share].append(run)
    runs = list(map(_pooled, by_system.values()))
    say(f"{network.n_people:,} experts, {network.n_skills:,} skills, {len(network.works):,} teams.")
    say(f"{len(sizes):,} test teams in {folds} of 10 folds.")
    _print({run.name: run for run in runs if run.share == 1})
    if figures:
        from benchmarks.teams.figures import draw

        draw(runs, np.array(sizes), figures)


def _pooled(runs: list[Run]) -> Run:
    return Run(
        runs[0].name,
        runs[0].share,
        float(np.mean([run.training_seconds for run in runs])),
        np.concatenate([run.values for run in runs]),
        np.concatenate([run.seconds for run in runs]),
    )


def _print(runs: dict[str, Run]) -> None:
    rows = [
        (
            name,
            *(f"{value:.3f}" for value in run.values[:, -1].mean(axis=0)),
            round(run.training_seconds),
            None if np.isnan(run.seconds[0]) else f"{1e3 * np.median(run.seconds):.2f}",
        )
        for name, run in runs.items()
    ]
    print_table(["At k = 10", "Recall", "MAP", "MRR", "NDCG", "Train s", "Query ms"], rows)
    ours, theirs = (runs[name].values[:, -1, 0] for name in (DEFAULT, NEAREST))
    lead = (ours - theirs) / theirs.mean()
    say(
        f"Recall@10 of {DEFAULT} against {NEAREST}: {lead.mean():+.1%} "
        f"± {lead.std() / np.sqrt(len(lead)):.1%}. The floor is -3% and the aim +10%."
    )


if __name__ == "__main__":
    main()
