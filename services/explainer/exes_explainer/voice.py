"""Speak of a person, or to them. "They" and "you" take the same verbs."""

from collections.abc import Sequence
from typing import NamedTuple, Self


class Voice(NamedTuple):
    name: str
    is_: str
    has: str
    they: str
    them: str
    their: str

    @classmethod
    def of(cls, name: str | None, to_subject: bool | None) -> Self:
        if to_subject:
            return cls("you", "are", "have", "you", "you", "your")
        return cls(name or "", "is", "has", "they", "them", "their")

    @property
    def theirs(self) -> str:
        return f"{self.their}s"

    @property
    def own(self) -> str:
        """For where "their" could be somebody else's."""
        return self.their if self.name == self.they else f"{self.name}'s"

    def sentence(self, text: str, others: Sequence[str] = ()) -> str:
        """A name is left as it is written."""
        as_written = text.startswith((*others, *[self.name] * (self.name != self.they)))
        return text if as_written else text[:1].upper() + text[1:]


class Relation(NamedTuple):
    """What a collaboration is, to the people in a network."""

    one: str
    """It ends as in "a colleague who", before "has"."""
    many: str
    done: str
    doing: str

    @classmethod
    def of(cls, unit: str | None) -> Self:
        if unit == "answer":
            one, many = "a fellow answerer who", "fellow answerers who"
            return cls(one, many, "shared a thread with", "sharing a thread with")
        return cls("a colleague who", "colleagues who", "worked with", "working with")
