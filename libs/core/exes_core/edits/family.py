"""An edit family: one kind of thing that a probe can change, and all that is particular to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel

from exes_client.errors import BadInput
from exes_client.schemas.common import Request
from exes_core.arrays import Ints
from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.features import Features, Label
from exes_core.edits.focus import Focus
from exes_core.edits.table import EditTable, Row, SetRows
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.registry import Registry
from exes_core.wording.phrases import Names


@dataclass(eq=False, repr=False)
class Operation(int):
    """Equal to its code, which stands for it in an `EditTable` and between processes."""

    code: int
    """From 0 to 127, and no other operation's."""
    label: str
    candidates: Callable[[SpaceRequest], Candidates]
    """Its edits that a counterfactual search may use."""
    space: str
    """Says what those are. `{near}` stands for the people within the radius."""
    radius: int = 1
    form: tuple[str, ...] = ()
    """For the what-if page: a title, then the fields of its edits that are filled in."""
    levelled: bool = False
    """Whether its weight is a level, which connected systems are then sent."""

    def __new__(cls, code: int, *fields: Any, **named: Any) -> Self:
        return super().__new__(cls, code)

    def within(self, asked: int | None) -> int:
        return self.radius if asked is None else asked


class Family(ABC):
    name: str
    """What a request's `over` calls it."""
    noun: str
    operations: tuple[Operation, ...]
    schema: type[Request]
    """Its edits as JSON."""
    removal: Operation
    """What takes one of its features away, for saliency."""
    target: Literal["skill", "person", "work", "other"] = "other"
    """What the `target` column numbers. Constraints and costs follow skills and people."""
    on_query = False
    """Whether it changes the query, and not the network."""
    implies: tuple[Family, ...] = ()
    """The families whose facts are derived from its own."""
    most_probes = most_coalitions = inf
    """Limits on the default budget of a search and of saliency, if its probes cost more."""
    defaults: Mapping[str, Any] = {}
    """For a request about this family alone, where they differ from the request's own."""
    safe_fields: Mapping[type[BaseModel], str] = {}
    """The fields of its edits and features that a subject may see."""

    def cells(self, edits: EditTable) -> Ints:
        """A number of up to 56 bits for what each edit changes."""
        return (edits.person.astype(np.int64) + 1) << 28 | edits.target + 1

    def edit_network(self, network: Network, edits: EditTable) -> Network:
        return network

    def edit_query(self, query: Query, edits: EditTable) -> Query:
        return query

    def implied(self, network: Network, query: Query, edits: SetRows) -> SetRows:
        """The edits of the families that it `implies` that follow from its own."""
        return SetRows.join([])

    def check(self, network: Network, query: Query) -> None:  # noqa: B027
        """Refuse a question that has nothing of this family to vary."""

    @abstractmethod
    def resolve(self, network: Network, query: Query, edit: Any) -> tuple[int, int, float]:
        """The person, target and weight of an edit. Raises `BadInput` if it cannot apply."""

    @abstractmethod
    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        """The inverse of `resolve`: an edit's fields, but for `op`."""

    @abstractmethod
    def phrase(self, edit: Any, names: Names) -> str:
        """An edit in words."""

    def fact(self, edit: Any, names: Names) -> str:
        """An addition as something that is already true."""
        return self.phrase(edit, names)

    @abstractmethod
    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        """What a counterfactual uses, unless the constraints name other operations."""

    def describe_space(self, op: Operation, focus: Focus, selected: bool, near: str) -> str:
        return op.space.format(near=near)

    @abstractmethod
    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        """What saliency values. `describe` names each, from its row of `Players.names`."""

    def label(self, feature: Any, person: str | None, names: Names) -> Label:
        """A feature of this person's explanation in words."""
        text = " ".join(value for value in dict(feature).values() if value != person)
        return Label(text, text, f"the {self.noun}", f"the {self.noun}")

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        """For `exes check`: edits of each operation that are likely to move these people."""
        return []


FAMILIES = Registry[Family]("exes.families", "family of edits")


def refuse_unless(applies: bool, fact: str, op: str) -> None:
    if not applies:
        raise BadInput(f"{fact}, so {op} cannot apply. Leave that edit out.")
