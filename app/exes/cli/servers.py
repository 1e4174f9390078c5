"""The commands that start a server, a worker or the demo."""

import sys
from importlib import import_module
from pathlib import Path

import click

from exes.cli.group import main

_PARTS = ["gateway", "ranker", "teamformer", "pruning", "explainer"]


@main.command()
@click.argument("name", required=False, type=click.Choice(_PARTS))
@click.option("--host", default="127.0.0.1", envvar="EXES_HOST", show_default=True)
@click.option(
    "--port",
    default=8000,
    envvar="EXES_PORT",
    type=click.IntRange(0, 65535),
    show_default=True,
    help="0 picks a free one.",
)
def serve(name: str | None, host: str, port: int) -> None:
    """Serve the web app and the HTTP API, or one named part of a cluster.

    EXES_API_KEY, if set, is an admin key. Otherwise the first start prints one.
    """
    from exes.serving.starting import serve

    serve(name, host, port, click.echo)


@main.command()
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
def worker(queue: str, processes: int, alive_file: Path | None) -> None:
    """Run one of a cluster's workers.

    `jobs` runs any job, and `interactive` only single explanations. `probes` and `gpu-probes` run
    the batches of probes that jobs fan out.
    """
    from exes_platform.transport.worker import WorkerOptions

    home = import_module("exes_ranker.tasks" if "probes" in queue else "exes.serving.workers")
    sys.exit(home.run_worker(WorkerOptions(queue, processes, alive_file)))


@main.command()
def demo() -> None:
    """Generate a small organisation, search it and explain the result."""
    from exes.cli.demo import tour

    tour()
