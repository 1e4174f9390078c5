"""Notes and errors are written for whoever calls the API. This rewords them for a reader."""

import re
from collections.abc import Iterable

from exes_core.edits.dispatch import operations

_SYSTEMS = {
    "match": "Skill match",
    "gcn": "Learnt ranking",
    "votes": "Past works",
    "bfs": "Near the leader",
    "cover": "Fewest people",
    "diameter": "Closest together",
    "authority": "Most authority",
    "vbnn": "Learnt from past teams",
}
_TERMS = {"probe": "what-if", "budget": "limit", "counterfactual": "change"}
_NAMES = "|".join(_SYSTEMS)
# Only where a system is meant, since a skill may have the same name.
_SYSTEM = re.compile(rf"(?:^|(?<=system )|(?<=\. ))('?)({_NAMES})\1(?=[ .])")
_QUOTED = r"""`[^`]*`|“[^”]*”|(?<!\w)'.*?'(?!\w)|"[^"]*\""""
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`'])")


def system_title(name: str) -> str:
    """A customer's own system keeps the name that they gave it."""
    return _SYSTEMS.get(name, name)


def reworded(message: str) -> str:
    """What stands in quotes is the user's, or a command, and is left as it is."""
    terms = _TERMS | {op.label: "that change" for op in operations()}
    message = _SYSTEM.sub(lambda found: f"“{_SYSTEMS[found[2]]}”", message)
    term = re.compile(rf"{_QUOTED}|\b({'|'.join(map(re.escape, terms))})(?=(?:s|'s)?\b)")
    return term.sub(lambda found: terms.get(found[1], found[0]), message)


def readable_notes(notes: Iterable[str]) -> list[str]:
    """Without the sentences that name an option or a command, which the JSON keeps."""
    kept = ((each for each in _SENTENCE_END.split(note) if "`" not in each) for note in notes)
    return [reworded(note) for note in map(" ".join, kept) if note]


def readable_small_print(line: str) -> str:
    systems, comma, rest = line.partition(", on version ")
    if not comma:
        return line
    return (
        re.sub(rf"(?<= )({_NAMES})(?= |$)", lambda f: f"“{_SYSTEMS[f[1]]}”", systems) + comma + rest
    )
