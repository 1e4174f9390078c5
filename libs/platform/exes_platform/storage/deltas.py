"""The difference between two networks' bundles, row by row.

People, skills and works are numbered in order, so one addition renumbers entries throughout the
arrays. A delta therefore maps each new row to an old row, and stores only the rows that still
differ after renumbering. It records its own table layout, and stores other changed arrays whole.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from exes_core.arrays import Array, Bools, Ints, offsets_of
from exes_core.bundle import Bundle

_NEW = -1


class _Table(NamedTuple):
    rows: str
    """The space (such as "people") that indexes the rows."""
    offsets: str | None
    """The offsets array that splits the values into rows. None if each row has one value."""
    values: Mapping[str, str | None]
    """Each value array, with the space that its values index into, if any."""


def _texts(rows: str, name: str) -> _Table:
    return _Table(rows, f"{name}.offsets", {f"{name}.utf8": None})


def _matrix(rows: str, name: str, columns: str) -> _Table:
    return _Table(rows, f"{name}.indptr", {f"{name}.indices": columns, f"{name}.data": None})


_SPACES = {
    "people": ["person_ids"],
    "skills": ["skill_names"],
    "given": ["origin.skill_names"],
    "works": ["works.ids"],
    "terms": ["works.terms"],
    "tokens": ["origin.tokens", "origin.stems"],
    "labels": ["attributes.labels"],
}
"""For each space, the text arrays that identify its members."""
_TABLES = [
    *(_texts(space, name) for space, names in _SPACES.items() for name in names),
    _texts("people", "person_names"),
    _texts("works", "works.titles"),
    *(_texts("works", f"origin.{name}") for name in ("texts", "links")),
    *(_texts("works", f"origin.member_{name}") for name in ("texts", "links")),
    *(
        _Table("works", "origin.member_offsets", {f"origin.member_{name}.sizes": None})
        for name in ("texts", "links")
    ),
    _Table("works", None, {"origin.writers": "people"}),
    _matrix("people", "attributes.table", "labels"),
    _matrix("people", "skills", "skills"),
    _matrix("people", "collaborations", "people"),
    _matrix("people", "origin.skills", "given"),
    _matrix("people", "origin.collaborations", "people"),
    _matrix("works", "works.members", "people"),
    _matrix("works", "works.skills", "skills"),
    _Table("works", "works.term_offsets", {"works.term_ids": "terms"}),
    _Table("works", "origin.token_offsets", {"origin.token_ids": "tokens"}),
    _Table(
        "works",
        "origin.member_offsets",
        {"origin.member_ids": "people", "origin.member_dates": None},
    ),
    _Table("works", None, dict.fromkeys(("works.dates", "origin.tagged", "origin.title_lengths"))),
]


def difference(old: Bundle, new: Bundle) -> Bundle:
    same = {name for name in new.arrays if _equal(old.arrays.get(name), new.arrays[name])}
    shared = {
        name
        for name, a in new.arrays.items()
        if name in old.arrays and old.arrays[name].dtype == a.dtype
    }
    delta = Bundle(meta={"meta": new.meta, "tables": [], "old_sizes": {}})
    sources = {}
    for space, names in _SPACES.items():
        if f"{names[0]}.utf8" in shared:
            sources[space] = _sources(old, new, names, same)
            delta.meta["old_sizes"][space] = len(old.arrays[f"{names[0]}.offsets"]) - 1
            # Store differences, which are nearly all 1 and so compress well.
            delta.arrays[f"{space}:steps"] = np.diff(sources[space], prepend=_NEW)
    rest = dict(new.arrays)
    for table in _TABLES:
        parts = {*table.values, *filter(None, [table.offsets])}
        spaces = {table.rows, *filter(None, table.values.values())}
        if parts <= shared and spaces <= sources.keys() and not parts <= same:
            renumbered = _renumbered(old, table, sources, delta.meta["old_sizes"])
            rows = np.flatnonzero(_differs(renumbered, new, table, sources[table.rows]))
            offsets, values = _gathered(new, table, rows)
            first = next(iter(table.values))
            delta.arrays |= values | {f"{first}:rows": rows, f"{first}:sizes": np.diff(offsets)}
            delta.meta["tables"].append(table)
            rest = {name: array for name, array in rest.items() if name not in parts}
    delta.meta["same"] = sorted(rest.keys() & same)
    delta.meta["whole"] = sorted(rest.keys() - same)
    delta.arrays |= {name: rest[name] for name in delta.meta["whole"]}
    return delta


def patched(old: Bundle, delta: Bundle, only: Collection[str] | None = None) -> Bundle:
    """Apply a delta. With `only`, texts and matrices with other names may be left out."""
    meta = delta.meta
    new = Bundle({name: old.arrays[name] for name in meta["same"]}, meta["meta"])
    new.arrays |= {name: delta.arrays[name] for name in meta["whole"]}
    sources = {s: np.cumsum(delta.arrays[f"{s}:steps"]) + _NEW for s in meta["old_sizes"]}
    for table in map(_Table._make, meta["tables"]):
        first = next(iter(table.values))
        if only is not None and first.rpartition(".")[0] not in only:
            continue
        # Append the delta's rows to the old rows, then pick the new rows from that pool.
        pool = _renumbered(old, table, sources, meta["old_sizes"])
        for name in table.values:
            pool.arrays[name] = np.concatenate([pool.arrays[name], delta.arrays[name]])
        if table.offsets:
            sizes = np.diff(old.arrays[table.offsets]), delta.arrays[f"{first}:sizes"]
            pool.arrays[table.offsets] = offsets_of(np.concatenate(sizes))
        chosen, changed = sources[table.rows].copy(), delta.arrays[f"{first}:rows"]
        chosen[changed] = meta["old_sizes"][table.rows] + np.arange(len(changed))
        offsets, values = _gathered(pool, table, chosen)
        new.arrays |= values
        if table.offsets:
            new.arrays[table.offsets] = offsets.astype(old.arrays[table.offsets].dtype)
    return new


def is_same(one: Bundle, other: Bundle) -> bool:
    return (one.meta, one.arrays.keys()) == (other.meta, other.arrays.keys()) and all(
        _equal(array, other.arrays[name]) for name, array in one.arrays.items()
    )


def _sources(old: Bundle, new: Bundle, names: list[str], same: set[str]) -> Ints:
    """For each new member, its old number or `_NEW`."""
    if {f"{name}.{part}" for name in names for part in ("utf8", "offsets")} <= same:
        return np.arange(len(new.arrays[f"{names[0]}.offsets"]) - 1)
    before, after = (zip(*each.get("", names).values(), strict=True) for each in (old, new))
    numbers = {key: number for number, key in enumerate(before)}
    return np.fromiter((numbers.get(key, _NEW) for key in after), np.int64)


def _renumbered(
    old: Bundle, table: _Table, sources: Mapping[str, Ints], old_sizes: Mapping[str, int]
) -> Bundle:
    """The table's old rows, with new numbers for values."""
    result = Bundle(dict(old.arrays))
    for name, space in table.values.items():
        if space:
            # Index -1 is a spare slot. It absorbs new members, then is reset to map -1 ("none") to
            # -1.
            numbers = np.full(old_sizes[space] + 1, _NEW, old.arrays[name].dtype)
            numbers[sources[space]] = np.arange(len(sources[space]))
            numbers[_NEW] = _NEW
            result.arrays[name] = numbers[old.arrays[name]]
    return result


def _differs(old: Bundle, new: Bundle, table: _Table, sources: Ints) -> Bools:
    differs: Bools = sources == _NEW
    if table.offsets:
        old_sizes = np.diff(old.arrays[table.offsets], append=0)
        differs |= old_sizes[sources] != np.diff(new.arrays[table.offsets])
    alike = np.flatnonzero(~differs)
    offsets, after = _gathered(new, table, alike)
    for name, before in _gathered(old, table, sources[alike])[1].items():
        places = np.flatnonzero(_bits(before) != _bits(after[name]))
        differs[alike[np.searchsorted(offsets, places, side="right") - 1]] = True
    return differs


def _gathered(bundle: Bundle, table: _Table, rows: Ints) -> tuple[Ints, dict[str, Array]]:
    """Gather these rows. They mostly come in long runs, which are copied as slices."""
    if not table.offsets:
        return np.arange(len(rows) + 1), {name: bundle.arrays[name][rows] for name in table.values}
    bounds = bundle.arrays[table.offsets]
    firsts, lasts = rows[np.diff(rows, prepend=-2) != 1], rows[np.diff(rows, append=-2) != 1]
    stretches = [
        slice(0),
        *map(slice, bounds[firsts].tolist(), bounds[lasts + 1].tolist(), strict=True),
    ]
    values = {
        name: np.concatenate([bundle.arrays[name][s] for s in stretches]) for name in table.values
    }
    return offsets_of(bounds[rows + 1] - bounds[rows]), values


def _bits(array: Array) -> Array:
    """View as unsigned integers, so that NaT (an unknown date) equals itself."""
    return array.view(f"u{array.itemsize}")


def _equal(one: Array | None, other: Array) -> bool:
    return one is not None and one.dtype == other.dtype and np.array_equal(_bits(one), _bits(other))
