"""Hand each edit to its family. An operation that no family owns raises."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from exes_client.errors import BadInput, Conflict, did_you_mean, quoted
from exes_client.schemas.common import validated
from exes_client.schemas.edits import Edit
from exes_core.arrays import Bools, Ints
from exes_core.edits.family import FAMILIES, Family, Operation
from exes_core.edits.table import CODES, EditSets, EditTable, SetRows
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.wording.phrases import Names

_EDITS: TypeAdapter[list[Edit]] = TypeAdapter(list[Edit])


@cache
def _owners() -> dict[int | str, tuple[Operation, Family]]:
    """By code and by label."""
    owned = [(op, family) for family in FAMILIES.values() for op in family.operations]
    owners: dict[int | str, tuple[Operation, Family]] = {
        key: pair for pair in owned for key in (pair[0].code, pair[0].label)
    }
    if len(owners) < 2 * len(owned):
        raise Conflict(
            f"Two operations share a code or a label: {[(int(o), o.label) for o, _ in owned]}."
        )
    return owners


def _owner(key: Any) -> tuple[Operation, Family]:
    if key not in _owners():
        labels = [op.label for op in operations()]
        hint = did_you_mean(str(key), labels) or f" There are {quoted(labels)}."
        raise BadInput(f"No operation is named {str(key)[:80]!r}.{hint}")
    return _owners()[key]


def operations() -> list[Operation]:
    return sorted({op for op, _ in _owners().values()})


def operation(code_or_label: Any) -> Operation:
    return _owner(code_or_label)[0]


def family_of(code_or_label: Any) -> Family:
    return _owner(code_or_label)[1]


def _by_family(edits: EditTable) -> Iterator[tuple[Family, Bools]]:
    for family in dict.fromkeys(map(family_of, np.flatnonzero(np.bincount(edits.op)).tolist())):
        yield family, edits.among(family.operations)


def targeting(edits: EditTable, target: str) -> Bools:
    """The edits whose `target` is a skill, a person or a work."""
    return edits.among(op for f in FAMILIES.values() if f.target == target for op in f.operations)


def on_query(edits: EditTable) -> Bools:
    return edits.among(op for f in FAMILIES.values() if f.on_query for op in f.operations)


def cell_keys(edits: EditTable) -> Ints:
    """A number for what each edit changes. No set may hold two edits of one cell."""
    keys = np.empty(len(edits), np.int64)
    for family, rows in _by_family(edits):
        np.copyto(keys, family.cells(edits) * CODES + family.removal.code, where=rows)
    return keys


def edited_network(network: Network, edits: EditTable) -> Network:
    """Apply one set of edits the plain way, by building a new network."""
    for family, rows in _by_family(edits):
        network = family.edit_network(network, edits.take(rows))
    return network


def edited_query(query: Query, edits: EditTable) -> Query:
    for family, rows in _by_family(edits):
        query = family.edit_query(query, edits.take(rows))
    return query


def resolve_edits(network: Network, query: Query, edits: Sequence[Edit]) -> EditTable:
    """Refuses an edit that contradicts the network, the query or another edit."""
    rows = []
    for edit in edits:
        op, family = _owner(edit.op)
        family.check(network, query)
        rows.append((op, *family.resolve(network, query, validated(family.schema, dict(edit)))))
    table = EditTable.from_rows(list(dict.fromkeys(rows)))
    cells, counts = np.unique(cell_keys(table), return_counts=True)
    if (counts > 1).any():
        clash = table.take(cell_keys(table) == cells[counts.argmax()])
        both = (edit.model_dump_json() for edit in describe_edits(network, query, clash)[:2])
        raise BadInput(f"The edits {' and '.join(both)} change the same thing. Keep one.")
    return table


def describe_edits(network: Network, query: Query, edits: EditTable) -> list[Edit]:
    """The inverse of `resolve_edits`."""
    return _EDITS.validate_python(
        {"op": operation(row.op).label} | family_of(row.op).describe(network, query, row)
        for row in edits
    )


def edit_phrase(edit: Edit, names: Names) -> str:
    return family_of(edit.op).phrase(edit, names)


def with_implied(
    network: Network, query: Query, edits: SetRows, wanted: Collection[Family] | None = None
) -> SetRows:
    """With the edits that follow from them, if any of a `wanted` family may. Where a set edits a
    cell itself, that stands."""
    implied = SetRows.join(
        [
            family.implied(network, query, edits.take(rows))
            for family, rows in _by_family(edits.table)
            if any(wanted is None or each in wanted for each in family.implies)
        ]
    )
    own = edits.of(op for family, _ in _by_family(implied.table) for op in family.operations)
    if len(own.sets):
        taken = set(zip(own.sets.tolist(), cell_keys(own.table).tolist(), strict=True))
        cells = zip(implied.sets.tolist(), cell_keys(implied.table).tolist(), strict=True)
        implied = implied.take(np.array([cell not in taken for cell in cells], bool))
    return SetRows.join([edits, implied])


def as_edited(network: Network, query: Query, edits: EditTable) -> tuple[Network, Query]:
    """Under one set of edits, and all that follows from them."""
    edits = with_implied(network, query, EditSets.single(edits).flat()).table
    return edited_network(network, edits), edited_query(query, edits)
