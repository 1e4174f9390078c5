"""The default `vbnn` against nearest past works, where most skills and people are rarely seen.

python -m benchmarks.teams.wide DATA [--set NAME]... [--folds 10] [--keep FOLDER]
"""

from pathlib import Path

import click
import numpy as np

from benchmarks.teams.contenders import DEFAULT, NEAREST
from benchmarks.teams.dataset import WIDE
from benchmarks.teams.folds import lead, over_folds
from exes.cli.printing import print_table

_HEADER = ["Set", "People", "Skills", "Works", "Tested", "Popularity", "Nearest", "vbnn", "Lead"]


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--set", "names", type=click.Choice(list(WIDE)), multiple=True, default=list(WIDE))
@click.option("--folds", type=click.IntRange(1, 10), default=1, help="How many of the 10 to run.")
@click.option("--keep", type=click.Path(path_type=Path), help="Save results here, and reuse them.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, names: tuple[str, ...], folds: int, keep: Path | None, seed: int) -> None:
    rows = []
    for name in names:
        network = WIDE[name](data)
        assert network.works is not None
        pooled, sizes = over_folds(network, folds, "headline", seed, keep and keep / name)
        runs = {run.name: run for run in pooled}
        counts = (network.n_people, network.n_skills, len(network.works), len(sizes))
        recalls = (runs[each].values[:, -1, 0].mean() for each in ("popularity", NEAREST, DEFAULT))
        rows.append(
            (
                name,
                *(f"{count:,}" for count in counts),
                *(f"{recall:.3f}" for recall in recalls),
                lead(runs),
                round(runs[DEFAULT].training_seconds),
                f"{1e3 * np.median(runs[DEFAULT].seconds):.2f}",
            )
        )
    print_table([*_HEADER, "Train s", "Query ms"], rows)


if __name__ == "__main__":
    main()
