import click

from exes.cli.options import json_option, operations


@click.command()
@click.argument("network")
@click.option("--person", required=True, metavar="ID", help="Whom to erase.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def command(network: str, person: str, yes: bool, as_json: bool) -> None:
    """Erase a person, with every older version and every job that mentions them.

    This cannot be undone. If it is interrupted, run it again. In a cluster, set
    EXES_DATABASE_URL as the gateway has it.
    """
    from exes.cli.printing import emit, progress_bar, say
    from exes.erasing import erase
    from exes_client.schemas.erasure import ErasureResult
    from exes_core.wording.phrases import counted

    def show(result: ErasureResult) -> None:
        say(
            f"Erased, with {counted(result.versions_deleted, 'version')} and "
            f"{counted(result.jobs_erased, 'job')}."
            + (f" {network} is now at version {result.version}." if result.version else "")
        )
        for note in result.notes:
            say(note)

    if not yes:
        question = f"Erase {person!r}, and delete all older versions of {network!r}?"
        click.confirm(question, abort=True, err=True)
    with progress_bar() as progress:
        result = erase(operations(), network, person, progress)
    emit(result, as_json, show)
