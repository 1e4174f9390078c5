"""Reword notes and errors, which are written for API callers, for non-technical readers."""

import re
from collections.abc import Iterable

from exes_core.edits.dispatch import operations
from exes_platform.systems import SYSTEMS

_TERMS = {"probe": "what-if", "budget": "limit", "counterfactual": "change"}
_QUOTED = r"""`[^`]*`|“[^”]*”|(?<!\w)'.*?'(?!\w)|"[^"]*\""""
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`'])")


def system_title(name: str) -> str:
    """A built-in system's display title. A customer's system keeps its own name."""
    return (SYSTEMS[name].title if name in SYSTEMS else None) or name


def _titled(text: str, before: str, after: str) -> str:
    """Replace system names with titles, only between these patterns: a skill may share a name."""
    names = "|".join(re.escape(name) for name, each in SYSTEMS.items() if each.title)
    pattern = rf"{before}('?)({names})\1{after}"
    return re.sub(pattern, lambda found: f"“{system_title(found[2])}”", text)


def reworded(message: str) -> str:
    """Replace jargon with plain words. Quoted text is user input or a command, and is kept."""
    terms = _TERMS | {op.label: "that change" for op in operations()}
    message = _titled(message, r"(?:^|(?<=system )|(?<=\. ))", "(?=[ .])")
    term = re.compile(rf"{_QUOTED}|\b({'|'.join(map(re.escape, terms))})(?=(?:s|'s)?\b)")
    return term.sub(lambda found: terms.get(found[1], found[0]), message)


def readable_notes(notes: Iterable[str]) -> list[str]:
    """Reword notes, dropping sentences that name an option or a command. The JSON keeps those."""
    kept = ((each for each in _SENTENCE_END.split(note) if "`" not in each) for note in notes)
    return [reworded(note) for note in map(" ".join, kept) if note]


def readable_small_print(line: str) -> str:
    systems, comma, rest = line.partition(", on version ")
    return _titled(systems, "(?<= )", "(?= |$)") + comma + rest if comma else line
