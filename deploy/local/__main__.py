"""`python -m deploy.local`, which `make cluster` runs."""

import os
import signal
import time
from contextlib import suppress

import click

from deploy.local.cluster import LocalCluster
from deploy.local.servers import INSTALL_ADVICE, missing_programs
from exes_platform.storage.store import default_home


@click.command()
def main() -> None:
    """Serve the networks in EXES_HOME from a cluster of local processes, until interrupted."""
    if missing := missing_programs():
        raise click.ClickException(f"Cannot find {', '.join(missing)}. {INSTALL_ADVICE}")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    home = default_home()
    with suppress(KeyboardInterrupt), LocalCluster(home, home / "logs", os.environ) as cluster:
        click.echo(f"The gateway is at {cluster.url}, and the logs are in {cluster.logs}.")
        if "EXES_API_KEY" not in os.environ:
            click.echo(f"Its admin key is {cluster.key}")
        click.echo("Ctrl-C stops it. Networks and models are kept; jobs and keys are not.")
        while True:
            time.sleep(2)
            cluster.restore()


main()
