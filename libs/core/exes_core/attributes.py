"""Facts about people besides skills, such as their site or grade. Each has at most one value."""

import json
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_client.errors import BadInput, did_you_mean, quoted
from exes_client.schemas.common import Range
from exes_core.arrays import Ints, Texts, canonical, row_of
from exes_core.bundle import Bundle
from exes_core.cleaning import clean, skill_key
from exes_core.suggesting import similar

Value = str | int | float
NO_LABEL = -1
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def value_text(value: Value) -> str:
    """As it is stored. 3.0 is 3, but 007 is no number, and 1.10 may be a code."""
    text = str(value).lower() if isinstance(value, bool) else clean(str(value))
    return re.sub(r"\.0+$", "", text) if _NUMBER.fullmatch(text) else text


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    number: int
    protected: bool
    first: int
    """Its values are the labels numbered from this one."""
    texts: list[str]

    @cached_property
    def values(self) -> list[Value]:
        """Numbers, if all are and no two are the same number."""
        numbers = [json.loads(text) for text in self.texts if _NUMBER.fullmatch(text)]
        return numbers if len(set(numbers)) == len(self.texts) else [*self.texts]

    @cached_property
    def places(self) -> Ints | None:
        """Each value's place in their order, if they are numbers or dates."""
        if all(map(_DATE.fullmatch, self.texts)) or not isinstance(self.values[0], str):
            return np.argsort(np.argsort(self.values))
        return None

    @cached_property
    def _labels(self) -> dict[str, int]:
        spellings = (enumerate(each, self.first) for each in (self.values, self.texts))
        return {skill_key(str(value)): label for label, value in chain(*spellings)}

    @property
    def labels(self) -> slice:
        return slice(self.first, self.first + len(self.texts))

    def value(self, label: int) -> Value | None:
        return None if label == NO_LABEL else self.values[label - self.first]

    def label(self, value: Value) -> int:
        text = value_text(value)
        if (label := self._labels.get(skill_key(text))) is None:
            near = similar(text, self.texts)
            hint = (
                f"Did you mean {quoted(near)}?"
                if near
                else f"Its values include {quoted(self.texts[:10]) or 'none'}."
            )
            raise BadInput(f"Nobody's {self.name!r} is {text[:80]!r}. {hint}")
        return label

    def within(self, bounds: Range) -> Ints:
        """The labels of the values in a range, with its ends."""
        ends = [None if end is None else value_text(end) for end in (bounds.least, bounds.most)]
        given = [end for end in ends if end is not None]
        for form, read in ((_NUMBER, float), (_DATE, str)):
            if given and all(map(form.fullmatch, [*self.texts, *given])):
                values, (least, most) = np.array(list(map(read, self.texts))), ends
                inside = np.ones(len(values), bool)
                inside &= True if least is None else values >= read(least)
                inside &= True if most is None else values <= read(most)
                return self.first + np.flatnonzero(inside)
        form = _DATE if any(map(_DATE.fullmatch, given)) else _NUMBER
        odd = [text[:80] for text in (*given, *self.texts) if not form.fullmatch(text)]
        raise BadInput(
            f"A range of {self.name!r} needs `least` or `most`, and numbers or dates (YYYY-MM-DD) "
            f"both there and in the attribute{f', unlike {odd[0]!r}' if odd else ''}. Mend that, "
            "or list the values to allow."
        )


@dataclass(frozen=True, eq=False)
class Attributes:
    by_name: dict[str, Attribute]
    labels: Texts
    """Each attribute's name with each of its values, on two lines, sorted."""
    table: csr_array
    """(people, labels): 1 for each value that a person has."""

    @classmethod
    def of(
        cls, people: int, columns: Mapping[str, Mapping[int, str]], protected: Collection[str]
    ) -> Self:
        """`columns` gives each attribute's values by person."""
        cells = [
            (p, f"{name}\n{text}") for name, column in columns.items() for p, text in column.items()
        ]
        numbers = {label: n for n, label in enumerate(sorted({label for _, label in cells}))}
        rows, labels = np.array([(p, numbers[label]) for p, label in cells], int).reshape(-1, 2).T
        table = coo_array((np.ones(len(rows)), (rows, labels)), (people, len(numbers)))
        names = {name: name in protected for name in sorted(columns)}
        return cls._parsed(names, Texts.of(numbers), canonical(table))

    @classmethod
    def out_of(cls, bundle: Bundle) -> Self:
        return cls._parsed(
            bundle.meta["attributes"], **bundle.get("attributes.", ("labels", "table"))
        )

    @classmethod
    def _parsed(cls, protected: Mapping[str, bool], labels: Texts, table: csr_array) -> Self:
        by_name, every = {}, list(labels)
        for number, name in enumerate(sorted(protected)):
            first, last = (bisect_left(every, name + end) for end in "\n\v")
            texts = [label[len(name) + 1 :] for label in every[first:last]]
            by_name[name] = Attribute(name, number, protected[name], first, texts)
        return cls(by_name, labels, table)

    def put_in(self, bundle: Bundle) -> None:
        bundle.meta["attributes"] = {name: each.protected for name, each in self.by_name.items()}
        bundle.put("attributes.", self, ("labels", "table"))

    def __iter__(self) -> Iterator[Attribute]:
        return iter(self.by_name.values())

    def numbered(self, number: int) -> Attribute:
        return list(self)[number]

    def named(self, name: str) -> Attribute:
        for attribute in self:
            if skill_key(attribute.name) == skill_key(name):
                return attribute
        hint = did_you_mean(name, self.by_name) or f" There are {quoted(self.by_name)}."
        raise BadInput(f"No attribute is named {name[:80]!r}.{hint}")

    def unprotected(self, name: str, use: str) -> Attribute:
        if (attribute := self.named(name)).protected:
            raise BadInput(f"{attribute.name!r} is protected, so it cannot be {use}. Leave it out.")
        return attribute

    def label_of(self, person: int, attribute: Attribute) -> int:
        own, labels = row_of(self.table, person).tolist(), attribute.labels
        return next((label for label in own if labels.start <= label < labels.stop), NO_LABEL)

    def of_person(self, person: int) -> dict[str, Value]:
        values = {each.name: each.value(self.label_of(person, each)) for each in self}
        return {name: value for name, value in values.items() if value is not None}

    def column(self, attribute: Attribute) -> dict[int, str]:
        cells = self.table[:, attribute.labels].tocoo()
        return {
            p: attribute.texts[n]
            for p, n in zip(cells.row.tolist(), cells.col.tolist(), strict=True)
        }

    def visible(self, reads: Collection[str] = ()) -> Attributes:
        """Without anyone's value of a protected attribute, but for those named."""
        shown, keys = np.ones(len(self.labels), np.float32), set(map(skill_key, reads))
        for each in self:
            shown[each.labels] = not each.protected or skill_key(each.name) in keys
        return replace(self, table=canonical(self.table * shown))
