"""Speak of a person, or to them. "They" and "you" take the same verbs."""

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

    def sentence(self, text: str) -> str:
        """A name is left as it is written."""
        as_written = self.name != self.they and text.startswith(self.name)
        return text if as_written else text[:1].upper() + text[1:]


class Relation(NamedTuple):
    """What a collaboration is, to the people in a network."""

    circle: str
    done: str
    doing: str

    @classmethod
    def of(cls, unit: str | None, voice: Voice) -> Self:
        if unit == "answer":
            same = "the same question as"
            circle = f"people who answered the same questions as {voice.them}"
            return cls(circle, f"answered {same}", f"answering {same}")
        return cls(f"{voice.their} colleagues", "worked with", "working with")
