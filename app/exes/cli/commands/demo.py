import click


@click.command()
def command() -> None:
    """Generate a small organisation, search it and explain the result."""
    from exes.demo.tour import tour

    tour()
