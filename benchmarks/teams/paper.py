"""The experiments of "Learning to Form Skill-based Teams of Experts", on ACL.

python -m benchmarks.teams.paper DATA [--scope SCOPE] [--folds 10] [--keep DIR] [--figures DIR]
"""

from pathlib import Path

import click
import numpy as np

from benchmarks.teams.contenders import DEFAULT, NEAREST, SCOPES, Run
from benchmarks.teams.dataset import active_authors
from benchmarks.teams.folds import lead, over_folds
from exes.cli.printing import print_table, say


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
@click.option("--keep", type=click.Path(path_type=Path), help="Save results here, and reuse them.")
@click.option("--figures", type=click.Path(path_type=Path), help="Draw the figures here.")
@click.option("--seed", default=0, show_default=True)
def main(
    data: Path, folds: int, scope: str, keep: Path | None, figures: Path | None, seed: int
) -> None:
    if figures and scope not in ("paper", "all"):
        raise click.UsageError("The figures need the scope paper, or all.")
    network = active_authors(data)
    assert network.works is not None
    runs, sizes = over_folds(network, folds, scope, seed, keep)
    say(f"{network.n_people:,} experts, {network.n_skills:,} skills, {len(network.works):,} teams.")
    say(f"{len(sizes):,} test teams in {folds} of 10 folds.")
    _print({run.name: run for run in runs if run.share == 1})
    if figures:
        from benchmarks.teams.figures import draw

        draw(runs, sizes, figures)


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
    say(f"Recall@10 of {DEFAULT} against {NEAREST}: {lead(runs)}.")
    say("The floor is -3% and the aim +10%.")


if __name__ == "__main__":
    main()
