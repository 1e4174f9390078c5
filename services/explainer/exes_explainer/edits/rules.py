"""A request's constraints, resolved against one network."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from exes_client.schemas.explanations import Constraints
from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import COLLABORATION_OPS, NOBODY, EditTable, Op
from exes_core.inquiry import Query
from exes_core.network import Network, skill_key
from exes_core.resolving import resolve_edits


@dataclass(frozen=True)
class Rules:
    constraints: Constraints
    allowed_people: Ints | None
    forbidden_people: Ints
    open_skills: Bools
    """Over the network's skills, then the query's unknown ones."""
    forbidden_edits: EditTable
    person_costs: dict[int, float]
    skill_costs: dict[int, float]

    @classmethod
    def of(cls, network: Network, query: Query, constraints: Constraints) -> Self:
        unknown = {skill_key(name): network.n_skills + i for i, name in enumerate(query.unknown)}

        def skills(names: Iterable[str]) -> list[int]:
            return [unknown.get(skill_key(name)) or network.skill(name) for name in names]

        def people(ids: Iterable[str]) -> Ints:
            return np.array([network.person(person) for person in ids], np.int32)

        open_skills = np.full(network.n_skills + len(unknown), constraints.skills is None)
        open_skills[skills(constraints.skills or [])] = True
        open_skills[skills(constraints.forbidden_skills)] = False
        costs = constraints.costs
        return cls(
            constraints,
            None if constraints.people is None else people(constraints.people),
            people(constraints.forbidden_people),
            open_skills,
            EditTable.join(
                resolve_edits(network, query, [edit]) for edit in constraints.forbidden_edits
            ),
            dict(zip(people(costs.people).tolist(), costs.people.values(), strict=True)),
            dict(zip(skills(costs.skills), costs.skills.values(), strict=True)),
        )

    @property
    def restrict(self) -> bool:
        """Whether anything but costs was asked for."""
        return self.constraints != Constraints(costs=self.constraints.costs)

    def allowed(self, people: Ints) -> Bools:
        if self.allowed_people is None:
            return np.ones(len(people), bool)
        return np.isin(people, self.allowed_people)

    def forbidden(self, people: Ints) -> Bools:
        return np.isin(people, self.forbidden_people)

    def open_people(self, people: Ints) -> Bools:
        """Whose skills may change."""
        return self.allowed(people) & ~self.forbidden(people)

    def open_links(self, people: Ints, others: Ints) -> Bools:
        """A collaboration needs one end that is allowed, and none that is forbidden."""
        barred = self.forbidden(people) | self.forbidden(others)
        return (self.allowed(people) | self.allowed(others)) & ~barred

    def permits(self, edits: EditTable, plausibility: Floats, cost: Floats) -> Bools:
        """What is left to check once people and skills are open. Forbidding an edit of a skill
        forbids that operation at every level."""
        permitted = plausibility >= self.constraints.least_plausibility
        permitted &= cost <= (self.constraints.max_cost or np.inf)
        for op in np.unique(self.forbidden_edits.op):
            cells = self.forbidden_edits.cells()[self.forbidden_edits.op == op]
            permitted &= ~((edits.op == op) & np.isin(edits.cells(), cells))
        return permitted

    def cost(self, edits: EditTable) -> Floats:
        by_op = {int(Op[op.upper()]): c for op, c in self.constraints.costs.operations.items()}
        cost = _factors(by_op, edits.op) * _factors(self.person_costs, edits.person)
        if self.person_costs or self.skill_costs:
            link = edits.among(COLLABORATION_OPS)
            cost *= _factors(self.person_costs, np.where(link, edits.target, NOBODY))
            cost *= _factors(self.skill_costs, np.where(link, NOBODY, edits.target))
        return cost


def _factors(named: dict[int, float], numbers: Ints) -> Floats:
    if not named:
        return np.ones(len(numbers))
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([named.get(number, 1.0) for number in distinct.tolist()])[places]
