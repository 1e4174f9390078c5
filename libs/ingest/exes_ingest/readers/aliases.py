"""A file of aliases: on each row, another name for a skill and then the skill."""

import csv

from exes_client.errors import BadInput
from exes_core.cleaning import clean, skill_key
from exes_ingest.cells.lists import split_list
from exes_ingest.readers.files import MAX_LOADED, File
from exes_ingest.tables.headers import header_key

_ALIAS, _SKILL = (
    ("alias", "aliases", "synonym", "synonyms", "abbreviation"),
    ("skill", "skillname", "canonical"),
)


def read_aliases(file: File, encoding: str) -> dict[str, str]:
    """With a header, the columns may come in any order, and a cell may list several aliases."""
    lines = "".join(file.text(encoding, MAX_LOADED)).splitlines(keepends=True)
    separator = max(",;\t", key=lambda each: sum(each in line for line in lines))
    try:
        rows = [
            (n, row)
            for n, row in enumerate(csv.reader(lines, delimiter=separator), 1)
            if any(map(clean, row))
        ]
    except csv.Error as error:
        raise BadInput(f"{file.name} is not a CSV file of aliases ({error}).") from None
    named = (
        n
        for n, (_, row) in enumerate(rows)
        if any(header_key(c) in _ALIAS for c in row) and any(row[1:])
    )
    rows = rows[next(named, 0) :]  # Titles may stand above a header.
    header, (alias, skill) = [header_key(cell) for _, row in rows[:1] for cell in row], (0, 1)
    if headed := not set(header).isdisjoint(_ALIAS):
        alias = next(n for n, key in enumerate(header) if key in _ALIAS)
        skill = next((n for n, key in enumerate(header) if key in _SKILL), int(not alias))
    aliases: dict[str, str] = {}
    for number, row in rows[headed:]:
        if len(row) <= max(alias, skill) or not clean(row[skill]) or (not headed and any(row[2:])):
            raise BadInput(
                f"{file.name}, row {number}: give an alias and its skill, as in k8s,Kubernetes."
            )
        for name in split_list(row[alias]) if headed else [clean(row[alias])]:
            if skill_key(aliases.setdefault(name, clean(row[skill]))) != skill_key(
                clean(row[skill])
            ):
                raise BadInput(
                    f"{file.name}, row {number}: {name!r} stands for two skills. Keep one."
                )
    if not aliases:
        raise BadInput(f"{file.name} holds no aliases. Write rows such as k8s,Kubernetes.")
    return aliases
