"""A document for each person, as a search index has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_core.cleaning import clean
from exes_core.interrupts import checkpoint
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.cells.structures import cell_text
from exes_ingest.tables.table import Table, columns_of

_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Documents:
    label: str
    people: Iterable[Mapping[str, Any]]
    """Each has `id`, `name`, `skills` (name to level), `attributes` (name to a list of values),
    `collaborators` and `texts`."""


def read_documents(documents: Documents, draft: NetworkDraft) -> list[Table]:
    """Convert to tables of people, skills and collaborators. Each text becomes a solo work."""
    people: dict[str, tuple[str, ...]] = {}
    skills, edges, attributes = [], [], list[str]()
    for document in documents.people:
        checkpoint()
        if not (person := clean(document["id"])):
            draft.report.drop("documents", "no id")
            continue
        if person in people:
            raise BadInput(
                f"{documents.label} has two documents for {person!r}. It needs one each."
            )
        attributes = list(document["attributes"])
        values = (_only(each, name, person, draft) for name, each in document["attributes"].items())
        people[person] = (person, document["name"], *values)
        skills += [(person, name, cell_text(level)) for name, level in document["skills"].items()]
        edges += [(person, clean(other)) for other in document["collaborators"]]
        for number, text in enumerate(filter(str.strip, document["texts"]), 1):
            title, body = (text, "") if len(text) <= _LONGEST_TITLE else ("", text)
            draft.works.add(Work(f"{person}#{number}", [person], title, body))
    return [
        Table(
            f"{documents.label}, {part}",
            "",
            columns_of(rows, header),
            np.arange(len(rows)) + 1,
            exact=True,
        )
        for part, header, rows in (
            ("people", ("person", "name", *attributes), list(people.values())),
            ("skills", ("person", "skill", "level"), skills),
            ("collaborators", ("source", "target"), edges),
        )
        if rows
    ]


def _only(values: list[Any], name: str, person: str, draft: NetworkDraft) -> str:
    if len(values) > 1:
        draft.report.drop(f"values of {name}", "one of several for a person", len(values), [person])
    return cell_text(values[0]) if len(values) == 1 else ""
