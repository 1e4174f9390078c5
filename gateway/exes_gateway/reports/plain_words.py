"""Notes and errors are written for whoever calls the API. This rewords them for a reader."""

import re
from collections.abc import Iterable

from exes_core.edits.dispatch import operations
from exes_platform.systems import SYSTEMS

_TERMS = {"probe": "what-if", "budget": "limit", "counterfactual": "change"}
_QUOTED = r"""`[^`]*`|“[^”]*”|(?<!\w)'.*?'(?!\w)|"[^"]*\""""
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`'])")


def system_title(name: str) -> str:
    """A customer's own system keeps the name that they gave it."""
    return (SYSTEMS[name].title if name in SYSTEMS else None) or name


def _titled(text: str, before: str, after: str) -> str:
    """Only between those patterns, where a system is meant, since a skill may have its name."""
    names = "|".join(re.escape(name) for name, each in SYSTEMS.items() if each.title)
    pattern = rf"{before}('?)({names})\1{after}"
    return re.sub(pattern, lambda found: f"“{system_title(found[2])}”", text)


def reworded(message: str) -> str:
    """What stands in quotes is the user's, or a command, and is left as it is."""
    terms = _TERMS | {op.label: "that change" for op in operations()}
    message = _titled(message, r"(?:^|(?<=system )|(?<=\. ))", "(?=[ .])")
    term = re.compile(rf"{_QUOTED}|\b({'|'.join(map(re.escape, terms))})(?=(?:s|'s)?\b)")
    return term.sub(lambda found: terms.get(found[1], found[0]), message)


def readable_notes(notes: Iterable[str]) -> list[str]:
    """Without the sentences that name an option or a command, which the JSON keeps."""
    kept = ((each for each in _SENTENCE_END.split(note) if "`" not in each) for note in notes)
    return [reworded(note) for note in map(" ".join, kept) if note]


def readable_small_print(line: str) -> str:
    systems, comma, rest = line.partition(", on version ")
    return _titled(systems, "(?<= )", "(?= |$)") + comma + rest if comma else line
