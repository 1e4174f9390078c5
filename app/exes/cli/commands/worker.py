"""`exes worker`"""

import sys
from pathlib import Path

import click


@click.command()
@click.argument("queue", type=click.Choice(["jobs", "interactive", "probes", "gpu-probes"]))
@click.option(
    "--processes",
    default=1,
    envvar="EXES_PROCESSES",
    type=click.IntRange(1),
    show_default=True,
    help="How many jobs, or batches of probes, to run at once.",
)
@click.option(
    "--alive-file",
    envvar="EXES_ALIVE_FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Touched every 5 seconds while the worker can take work, for health checks.",
)
def command(queue: str, processes: int, alive_file: Path | None) -> None:
    """Run one of a cluster's workers.

    `jobs` runs any job, and `interactive` only single explanations. `probes` and `gpu-probes` run
    the batches of probes that jobs fan out.
    """
    from exes.serving.workers import work

    sys.exit(work(queue, processes, alive_file))
