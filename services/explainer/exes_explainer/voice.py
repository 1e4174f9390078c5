"""Speak of a person, or to them. "They" and "you" take the same verbs."""

from typing import NamedTuple, Self


class Voice(NamedTuple):
    name: str
    is_: str
    they: str
    them: str
    their: str

    @classmethod
    def of(cls, name: str | None, to_subject: bool | None) -> Self:
        if to_subject:
            return cls("you", "are", "you", "you", "your")
        return cls(name or "", "is", "they", "them", "their")

    @property
    def theirs(self) -> str:
        return f"{self.their}s"

    def sentence(self, text: str) -> str:
        """A name is left as it is written."""
        as_written = self.name != self.they and text.startswith(self.name)
        return text if as_written else text[:1].upper() + text[1:]
