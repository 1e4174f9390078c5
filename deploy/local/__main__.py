"""`python -m deploy.local`, which `make cluster` runs."""

import os
import signal
import time
from contextlib import suppress

import click

from deploy.local.cluster import LocalCluster
from deploy.local.servers import INSTALL_ADVICE, missing_programs
from deploy.local.state import lasting_state
from exes_platform.storage.names import default_home


@click.command()
def main() -> None:
    """Serve the networks in EXES_HOME from a cluster of local processes, until interrupted."""
    if missing := missing_programs():
        raise click.ClickException(f"Cannot find {', '.join(missing)}. {INSTALL_ADVICE}")
    # A shell starts its background commands with SIGINT ignored.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    home = default_home()
    state, saved = lasting_state(home)
    # The database was made with its password, so that one is never taken from the environment.
    variables = saved | dict(os.environ) | {"POSTGRES_PASSWORD": saved["POSTGRES_PASSWORD"]}
    cluster = LocalCluster(home, home / "logs", variables, shared_volume=True, state=state)
    with suppress(KeyboardInterrupt), cluster:
        click.echo(f"The gateway is at {cluster.url}, and the logs are in {cluster.logs}.")
        if "EXES_API_KEY" not in os.environ:
            click.echo(f"Its admin key is {cluster.key}")
        url = cluster.services["gateway"].environment["EXES_DATABASE_URL"]
        click.echo(f"For `exes erase` and `exes keys`, export EXES_DATABASE_URL={url}")
        click.echo(f"Ctrl-C stops it. Its jobs, keys and audit log are kept in {state}.")
        while True:
            time.sleep(2)
            cluster.restore()


main()
