"""Terminal output. Users' text is printed as text, never as markup or control codes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table as Grid

from exes_core.progress import Progress
from exes_core.wording.descriptions import Description
from exes_core.wording.phrases import printable
from exes_core.wording.tables import Table, cell_text, is_number


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str | None = None) -> None:
    _console().print(printable(text), style=style, soft_wrap=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers align right, floats show four digits, and None is left blank."""
    rows = list(rows)
    table = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, column in enumerate(columns):
        numeric = any(is_number(row[number]) for row in rows)
        table.add_column(printable(column), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(printable(cell_text(cell)) for cell in row))
    _console().print(table)


class _BarProgress(Progress):
    def __init__(self, bars: Bars) -> None:
        self._bars = bars
        self._task = bars.add_task("starting", total=1)

    def report(self, stage: str, fraction: float) -> None:
        self._bars.update(self._task, description=printable(stage), completed=fraction)


class _LineProgress(Progress):
    def __init__(self) -> None:
        self._seen: set[str] = set()

    def report(self, stage: str, fraction: float) -> None:
        if stage not in self._seen:
            self._seen.add(stage)
            click.echo(f"{fraction:4.0%} {printable(stage)}", err=True)


@contextmanager
def progress_bar(log: bool = True) -> Iterator[Progress]:
    """A bar on a terminal's stderr. Elsewhere a line for each stage, if `log`."""
    kernels = logging.getLogger("exes_core.kernels")
    with _shown(log) as progress:

        def report(record: logging.LogRecord) -> bool:
            progress.report("compiling, which only a first run does", 0)
            return False

        kernels.setLevel(logging.DEBUG)
        kernels.addFilter(report)
        try:
            yield progress
        finally:
            kernels.removeFilter(report)
            kernels.setLevel(logging.NOTSET)


@contextmanager
def _shown(log: bool) -> Iterator[Progress]:
    console = _console(stderr=True)
    if not console.is_terminal:
        yield _LineProgress() if log else Progress()
        return
    stage = TextColumn("{task.description}", markup=False)
    columns = (stage, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Bars(*columns, console=console, transient=True) as bars:
        yield _BarProgress(bars)


def show_table(table: Table) -> None:
    if table.rows:
        say(f"\n{table.title}", "bold")
        print_table(table.columns, table.rows)


def show_description(
    said: Description, notes: list[str], show: Callable[[Table], None] = show_table
) -> None:
    for number, sentence in enumerate(said.sentences):
        say(sentence.text, None if number else "bold")
    for table in sorted(said.tables, key=lambda table: not table.leads):
        show(table)
    for note in notes:
        say(note, "yellow")
    for line in said.small_print:
        say(line, "dim")
