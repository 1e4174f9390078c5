"""A request's constraints, resolved against one network."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from exes_client.schemas.kinds.counterfactual import Constraints
from exes_core.arrays import Bools, Floats, Ints
from exes_core.cleaning import skill_key
from exes_core.edits import NOBODY, EditTable
from exes_core.edits.candidates import Limits
from exes_core.edits.dispatch import cell_keys, operation, resolve_edits, targeting
from exes_core.inquiry import Query
from exes_core.network import Network


@dataclass(frozen=True)
class Restrictions(Limits):
    constraints: Constraints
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
        costs, forbidden = constraints.costs, constraints.forbidden_edits
        return cls(
            None if constraints.people is None else people(constraints.people),
            people(constraints.forbidden_people),
            open_skills,
            constraints,
            EditTable.join(resolve_edits(network, query, [edit]) for edit in forbidden),
            dict(zip(people(costs.people).tolist(), costs.people.values(), strict=True)),
            dict(zip(skills(costs.skills), costs.skills.values(), strict=True)),
        )

    def permits(self, edits: EditTable, plausibility: Floats, cost: Floats) -> Bools:
        """What is left to check once people and skills are open. Forbidding an edit of a skill
        forbids that operation at every level."""
        permitted = plausibility >= self.constraints.least_plausibility
        permitted &= cost <= (self.constraints.max_cost or np.inf)
        for op in np.unique(self.forbidden_edits.op):
            cells = cell_keys(self.forbidden_edits)[self.forbidden_edits.op == op]
            permitted &= ~((edits.op == op) & np.isin(cell_keys(edits), cells))
        return permitted

    def cost(self, edits: EditTable) -> Floats:
        by_op = {operation(op).code: c for op, c in self.constraints.costs.operations.items()}
        cost = _factors(by_op, edits.op) * _factors(self.person_costs, edits.person)
        for target, costs in (("person", self.person_costs), ("skill", self.skill_costs)):
            if costs:
                cost *= _factors(costs, np.where(targeting(edits, target), edits.target, NOBODY))
        return cost


def _factors(named: dict[int, float], numbers: Ints) -> Floats:
    if not named:
        return np.ones(len(numbers))
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([named.get(number, 1.0) for number in distinct.tolist()])[places]
