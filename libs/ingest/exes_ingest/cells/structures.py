"""Lists and maps in a cell, as JSON, Python, R, databases and Gephi write them."""

import ast
import csv
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import orjson

from exes_client.errors import BadInput
from exes_core.cleaning import clean
from exes_ingest.cells.numbers import readings

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NUMPY_ARRAY = re.compile(rf"\[(?:(?:{_QUOTED})\s+)+(?:{_QUOTED})\]")
_HSTORE = re.compile(r'"[^"]*" ?=>')
_ENTRY = re.compile(r"([^=]+?) ?=>? ?(.*)", re.DOTALL)
_OPENING = re.compile(r"""[\[{]\s*[\[{]?\s*['"]""")
_NAME_KEYS = ("name", "skill", "skill_name", "display_name", "label", "title", "key")
_LEVEL_KEYS = ("level", "proficiency", "rating", "weight", "score", "value")
_SEQUENCES = (list, tuple, set, frozenset, np.ndarray)
_CONTAINERS = (*_SEQUENCES, Mapping)


class Item(NamedTuple):
    name: str
    level: str = ""
    id: str = ""


def cell_text(value: Any) -> str:
    """A typed value as CSV cell text. Lists and maps become JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, _CONTAINERS):
        return orjson.dumps(_as_texts(value)).decode()
    if isinstance(value, float):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0").rstrip(".") if "." in f"{value:f}" else f"{value:f}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def _as_texts(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {cell_text(key): _as_texts(each) for key, each in value.items()}
    return list(map(_as_texts, value)) if isinstance(value, _SEQUENCES) else cell_text(value)


def structured_items(text: str) -> list[Item] | None:
    """Parse a list or a map into items. None if the text is neither."""
    text = text.strip()
    if text.startswith(('c("', "c('")):
        text = f"[{text[2:-1]}]" if text.endswith(")") else text[1:]
    elif _HSTORE.match(text):
        text = f"{{{text}}}"
    value = parsed_structure(text) if text[:1] + text[-1:] in ("[]", "{}", "()") else None
    if value is None:
        if _OPENING.match(text):
            raise BadInput(
                f"{text[:60]!r} starts a list or a map that cannot be read, and may be cut off. "
                "Mend it, or export the file again."
            )
        return None
    if isinstance(value, Mapping) and not _is_record(value):
        value = value.items()
    items = map(_item, [value] if isinstance(value, Mapping) else value)
    return [item for item in items if item.name or item.id]


def _is_record(value: Mapping[Any, Any]) -> bool:
    """Whether this is one item's record, rather than a map with a skill called "name"."""
    name = _field(value, _NAME_KEYS[:3])
    return isinstance(name, str) and not readings(name)


def parsed_structure(text: str) -> Any:
    with suppress(ValueError):
        return orjson.loads(text)
    if _NUMPY_ARRAY.fullmatch(text):
        text = f"[{','.join(re.findall(_QUOTED, text))}]"
    faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        if isinstance(value := ast.literal_eval(text), _CONTAINERS):
            return value
    return None if text[0] == "(" else _unquoted(clean(text[1:-1]), may_be_map=text[0] == "{")


def _unquoted(inside: str, may_be_map: bool) -> Any:
    """Quotes are optional, as in PostgreSQL's `{sql,"data mining"}` and Gephi's `[sql, go]`."""
    if re.search(r"[\[\]{}]", re.sub(r'"[^"]*"', "", inside)):
        return None
    mark = next((mark for mark in ",;|" if mark in inside), ",")
    try:
        quote = "'" if re.search(r"(^|, )'", inside) else '"'
        rows = csv.reader(
            [inside], delimiter=mark, quotechar=quote, skipinitialspace=True, escapechar="\\"
        )
        parts = [part for part in next(rows) if part != "NULL"]
    except csv.Error:
        return None
    entries = list(map(_ENTRY.fullmatch, parts))
    if may_be_map and all(entries):
        return [(each[1], each[2].strip('"').replace("NULL", "")) for each in entries if each]
    return parts


def _item(value: Any) -> Item:
    if isinstance(value, list | tuple) and len(value) == 2:
        name, level = value
        return Item(_text(name), _text(_field(level, _LEVEL_KEYS) if _is_map(level) else level))
    if not _is_map(value):
        return Item(_text(value))
    item = Item(*(_text(_field(value, keys)) for keys in (_NAME_KEYS, _LEVEL_KEYS, ("id",))))
    if not item.name and not item.id and any(value.values()):
        raise BadInput(f'{str(value)[:60]} has no "name". Give each item of the list one.')
    return item


def _is_map(value: Any) -> bool:
    return isinstance(value, Mapping)


def _field(record: Mapping[Any, Any], keys: tuple[str, ...]) -> Any:
    fields = {str(key).lower(): value for key, value in record.items()}
    return next((fields[key] for key in keys if key in fields), None)


def _text(value: Any) -> str:
    if isinstance(value, _CONTAINERS):
        raise BadInput(
            f"{str(value)[:60]} is nested in a list or a map. Write a list of names, or a map "
            "from each name to its level."
        )
    return clean(cell_text(value))
