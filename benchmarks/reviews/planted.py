"""How often a review names a planted cause, and how often it finds one where none is.

python -m benchmarks.reviews.planted [--runs 40] [--empty-runs 200] [--first-seed 1000]
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryDirectory

import click
import numpy as np

import exes
from tests.support.organisations import PLANTED, named_in, organisation, reviewed


def _run(seed: int, cause: str | None) -> tuple[set[tuple[str, ...]], float | None]:
    with TemporaryDirectory() as home:
        review = reviewed(
            exes.Workspace(home), organisation(seed, cause, people=1000, searches=500)
        )
    sizes = [each.ratio for each in review.findings if cause and each.kind == PLANTED[cause][0]]
    return named_in(review), sizes[0] if sizes else None


@click.command()
@click.option("--runs", default=40)
@click.option("--empty-runs", default=200)
@click.option("--first-seed", default=1000)
def main(runs: int, empty_runs: int, first_seed: int) -> None:
    with ProcessPoolExecutor(2) as pool:
        for cause, count in [*((each, runs) for each in PLANTED), (None, empty_runs)]:
            seeds, first_seed = range(first_seed, first_seed + count), first_seed + count
            found = list(pool.map(_run, seeds, [cause] * count))
            every = Counter(each for named, _ in found for each in named)
            if cause is None:
                alarms = sum(bool(named) for named, _ in found)
                click.echo(f"nothing planted: {alarms} of {count} report a finding; {dict(every)}")
                continue
            ratio = np.median([size for _, size in found if size is not None] or [np.nan])
            click.echo(
                f"{cause}: named in {every.pop(PLANTED[cause], 0)} of {count}, with a median ratio "
                f"of {ratio:.2f}; besides: {dict(every)}"
            )


if __name__ == "__main__":
    main()
