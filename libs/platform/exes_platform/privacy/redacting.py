"""Remove erased people from an update, keeping everyone else's changes."""

import secrets
from collections.abc import Callable, Iterable
from typing import Any

from exes_core.cleaning import clean
from exes_core.name_patterns import REMOVED, is_word, pattern_of

REDACTED = "redacted"
"""Set in a stored request once something was taken out of it."""

IsErased = Callable[[str], bool]


def redacted(
    update: dict[str, Any], is_erased: IsErased, labels: Iterable[str] = ()
) -> dict[str, Any]:
    """Redact an update's JSON. `labels` are extra ids and names to remove from its text."""

    def is_them(person: str) -> bool:
        return is_erased(clean(person))

    works = update.get("add_works", [])
    listed = [*update.get("add_people", []), *(m for work in works for m in work["members"])]
    theirs = [_person(each) for each in listed if is_them(_person(each)["id"])]
    labels = {*labels, *(clean(label) for person in theirs for label in person.values() if label)}
    in_text, in_label = pattern_of(labels), pattern_of(each for each in labels if not is_word(each))

    def concerns_them(change: Any) -> bool:
        fields = _person(change)
        people = (fields[name] for name in ("id", "person", "other") if name in fields)
        names = (fields.get(name, "") for name in ("skill", "alias"))
        return any(map(is_them, people)) or any(map(in_label.search, names))

    def scrubbed(fields: dict[str, Any]) -> dict[str, Any]:
        texts = (key for key in ("title", "abstract", "text") if key in fields)
        link = {"link": ""} if in_text.search(fields.get("link", "")) else {}
        return fields | {key: in_text.sub(REMOVED, fields[key]) for key in texts} | link

    def unnamed_value(change: dict[str, Any]) -> dict[str, Any]:
        """Clear an attribute value that names an erased person, such as a `manager`."""
        value = str(change["value"])
        named = value in labels or in_label.search(value) or is_them(value)
        return change | {"value": None} if named and isinstance(change["value"], str) else change

    def without_them(work: dict[str, Any]) -> dict[str, Any]:
        tags = (
            {"tags": [tag for tag in work["tags"] if not in_label.search(tag)]}
            if "tags" in work
            else {}
        )
        others = (member for member in work["members"] if not concerns_them(member))
        members = [each if isinstance(each, str) else scrubbed(each) for each in others]
        unnamed = f"removed-{secrets.token_hex(4)}" if in_label.search(work["id"]) else work["id"]
        return scrubbed(work) | tags | {"id": unnamed, "members": members}

    def rest_of(name: str, changes: Any) -> Any:
        if name == "add_works":
            return [work for work in map(without_them, changes) if work["members"]]
        if name == "set_attributes":
            return [unnamed_value(change) for change in changes if not concerns_them(change)]
        if name in ("remove_works", "remove_aliases"):
            return [work for work in changes if not in_label.search(work)]
        return changes if name == REDACTED else [c for c in changes if not concerns_them(c)]

    rest = {name: rest_of(name, changes) for name, changes in update.items()}
    return update if rest == update else rest | {REDACTED: True}


def is_empty(update: dict[str, Any]) -> bool:
    return not any(changes for name, changes in update.items() if name != REDACTED)


def _person(entry: Any) -> dict[str, Any]:
    return {"id": entry} if isinstance(entry, str) else entry
