"""The mustache of search templates: variables, sections, comments, `toJson` and `join`.

It is rendered here, and not by the cluster, so that no value ever passes through a parser.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from exes_client.errors import BadInput

# In `{"a": {{{x}}}}` the third brace is mustache's. In `{{{#a}}` the first is JSON's.
_TAG = re.compile(r"\{\{\{\s*([\w.]+)\s*\}\}\}|\{\{(?!\{)\s*([#^/!&>=]?)\s*(.*?)\s*\}\}", re.DOTALL)
_JOIN = re.compile(r"join(?:\s+delimiter\s*=\s*'(.*)')?", re.IGNORECASE)
_DEEPEST = 20
_LONGEST_OUTPUT = 2_000_000

Quote = Callable[[str], str]


@dataclass
class Tag:
    kind: str
    """'' for a variable, '#' for a section and '^' for an inverted one."""
    name: str
    parts: list[Tag | str] = field(default_factory=list)


def parse(template: str) -> list[Tag | str]:
    opened, end = [Tag("#", "")], 0
    for match in _TAG.finditer(template):
        opened[-1].parts.append(template[end : match.start()])
        kind, name, end = match[2] or "", match[1] or match[3], match.end()
        if kind in (">", "=") or len(opened) > _DEEPEST:
            raise BadInput(f"The template has {match[0]}: a partial, a delimiter, or too deep.")
        if kind == "/":
            if len(opened) == 1 or opened[-1].name.split()[:1] != name.split()[:1]:
                raise BadInput(f"The template has {match[0]}, which closes no open section.")
            opened.pop()
        elif kind != "!":
            opened[-1].parts.append(tag := Tag(kind.strip("&"), name))
            opened += [tag] * bool(tag.kind)
    if len(opened) > 1:
        raise BadInput(f"The template never closes its section {opened[-1].name!r}.")
    return [*opened[0].parts, template[end:]]


def render(parts: list[Tag | str], values: dict[str, Any], quote: Quote) -> str:
    """Render the template, passing every string value through `quote`."""
    pieces, size = [], 0
    for piece in _pieces(parts, [values], quote):
        pieces.append(piece)
        if (size := size + len(piece) + 1) > _LONGEST_OUTPUT:
            raise BadInput("This question makes the template too long. Ask for fewer skills.")
    return "".join(pieces)


def _pieces(parts: list[Tag | str], scopes: list[Any], quote: Quote) -> Iterator[str]:
    for part in parts:
        yield ""  # Counts towards the size limit, so that loops with no output also end.
        if isinstance(part, str):
            yield part
        elif part.kind == "#" and part.name.lower() == "tojson":
            value = _flat(_argument(part), scopes)
            items = [f'"{quote(v)}"' if isinstance(v, str) else json.dumps(v) for v in _all(value)]
            yield f"[{','.join(items)}]" if isinstance(value, list) else items[0]
        elif part.kind == "#" and (join := _JOIN.fullmatch(part.name)):
            items = [_written(each, quote) for each in _all(_flat(_argument(part), scopes))]
            yield ("," if join[1] is None else join[1]).join(items)
        elif not part.kind:
            yield " ".join(_written(each, quote) for each in _all(_flat(part.name, scopes)))
        else:
            value = _lookup(part.name, scopes)
            present = value is not None and value is not False and value not in ("", [])
            if part.kind == "^" and not present:
                yield from _pieces(part.parts, scopes, quote)
            for each in _all(value) if part.kind == "#" and present else ():
                yield from _pieces(part.parts, [*scopes, each], quote)


def _argument(tag: Tag) -> str:
    return "".join(part for part in tag.parts if isinstance(part, str)).strip()


def _lookup(name: str, scopes: list[Any]) -> Any:
    if name == ".":
        return scopes[-1]
    keys = name.split(".")
    value = next((s for s in reversed(scopes) if isinstance(s, dict) and keys[0] in s), None)
    for key in keys:
        items = {str(n): each for n, each in enumerate(value)} if isinstance(value, list) else value
        value = items.get(key) if isinstance(items, dict) else None
    return value


def _flat(name: str, scopes: list[Any]) -> Any:
    """Look up a value, refusing objects: one could inject a clause that reads another index."""
    value = _lookup(name, scopes)
    if any(isinstance(each, dict | list) for each in _all(value)):
        raise BadInput(f"The template writes {name!r}, so it must be a value or a list of values.")
    return value


def _all(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _written(value: Any, quote: Quote) -> str:
    return quote(value) if isinstance(value, str) else "" if value is None else json.dumps(value)
