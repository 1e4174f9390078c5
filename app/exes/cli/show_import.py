"""The summary of an import or an update."""

from exes.cli.printing import print_table, say
from exes_client.schemas.imports import ImportResult


def show_import(result: ImportResult) -> None:
    say(f"{result.name} is now at version {result.version}.", "bold")
    print_table(["", "count"], [(name.replace("_", " "), n) for name, n in result.counts])
    if result.levels:
        say(f"\nLevels: {', '.join(f'{name} = {n:g}' for name, n in result.levels.items())}.")
    if result.dropped:
        say("\nLeft out:", "bold")
    for each in result.dropped:
        examples = f" Such as: {'; '.join(each.examples[:3])}" if each.examples else ""
        say(f"{each.count:>9,} {each.what}: {each.reason}.{examples}")
    if result.notes:
        say()
    for note in result.notes:
        say(note)
