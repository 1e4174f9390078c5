import click

from exes.cli.options import operations


@click.command()
@click.argument("network", required=False)
def command(network: str | None) -> None:
    """List the networks, or one's versions and systems."""
    from exes.cli.show_catalogue import show_network, show_networks

    if network is None:
        show_networks(operations().networks())
    else:
        show_network(operations().versions(network), operations().systems(network))
