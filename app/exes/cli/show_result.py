"""Print a search, a team or an explanation: the summary, its tables, then the small print."""

from collections.abc import Callable

from exes.cli.printing import print_table, say
from exes_core.wording.details import small_print
from exes_core.wording.summaries import Result, sentences
from exes_core.wording.tables import Table, leads, tables


def show_table(table: Table) -> None:
    if table.rows:
        say(f"\n{table.title}", "bold")
        print_table(table.columns, table.rows)


def show_result(result: Result, show: Callable[[Table], None] = show_table) -> None:
    headline, *rest = sentences(result)
    say(headline.text, "bold")
    for sentence in rest:
        say(sentence.text)
    for table in sorted(tables(result), key=lambda table: not leads(table, result)):
        show(table)
    for note in result.notes:
        say(note, "yellow")
    for line in small_print(result):
        say(line, "dim")
