"""`exes serve`"""

import click

_PARTS = ["gateway", "ranker", "teamformer", "pruning", "explainer"]


@click.command()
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
def command(name: str | None, host: str, port: int) -> None:
    """Serve the web app and the HTTP API, or one named part of a cluster.

    EXES_API_KEY, if set, is an admin key. Otherwise the first start prints one.
    """
    from exes.serving.starting import serve

    serve(name, host, port, click.echo)
