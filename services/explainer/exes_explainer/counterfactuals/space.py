"""The edits that are open to one search, as one table with a few numbers for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exes_client.schemas.explanations import Constraints, Over
from exes_core.arrays import Floats, Ints
from exes_core.edits import COLLABORATION_OPS, KEYWORD_OPS, SKILL_OPS, EditTable, Op
from exes_core.focus import Subject
from exes_explainer.edits import collaborations, keywords, skills
from exes_explainer.edits.listing import Listing, Scope

OPS_OVER: dict[Over, frozenset[Op]] = {
    "skills": SKILL_OPS,
    "query": KEYWORD_OPS,
    "collaborations": COLLABORATION_OPS,
}
_LISTINGS: dict[Op, Callable[[Scope], Listing]] = {
    Op.ADD_SKILL: skills.additions,
    Op.REMOVE_SKILL: skills.removals,
    Op.SET_SKILL_LEVEL: skills.level_changes,
    Op.ADD_COLLABORATION: collaborations.additions,
    Op.REMOVE_COLLABORATION: collaborations.removals,
    Op.ADD_KEYWORD: keywords.additions,
    Op.REMOVE_KEYWORD: keywords.removals,
}
_LEAST_PLAUSIBILITY = 1e-5  # Above zero, so that one edit does not void a product.


@dataclass(frozen=True, eq=False)
class EditSpace:
    edits: EditTable
    plausibility: Floats
    cost: Floats
    reach: Floats
    relevance: Floats
    left_out: int
    """Edits of the space that are not in the table."""

    @classmethod
    def of(cls, scope: Scope, ops: Sequence[Op]) -> Self:
        listings = [_LISTINGS[op](scope) for op in ops]

        def column(name: str) -> Floats:
            return np.concatenate([np.zeros(0), *(getattr(part, name) for part in listings)])

        edits = EditTable.join(listing.edits for listing in listings)
        plausibility = np.clip(column("plausibility"), _LEAST_PLAUSIBILITY, 1)
        cost = scope.rules.cost(edits)
        kept = scope.rules.permits(edits, plausibility, cost)
        return cls(
            edits.take(kept),
            plausibility[kept],
            cost[kept],
            column("reach")[kept],
            column("relevance")[kept],
            sum(listing.left_out for listing in listings),
        )

    def __len__(self) -> int:
        return len(self.edits)

    @cached_property
    def promise(self) -> Floats:
        """A guess at each edit's effect, made before any probe."""
        return self.reach * self.relevance

    @cached_property
    def cells(self) -> Ints:
        return self.edits.cells()

    @cached_property
    def topics(self) -> Ints:
        """Numbers from 0, equal for edits that say the same thing of different people: the same
        operation on one skill, or with one other person."""
        keys = self.edits.target.astype(np.int64) * len(Op) + self.edits.op
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def actors(self) -> Ints:
        """Numbers from 0, equal for edits of one person."""
        return np.unique(self.edits.person, return_inverse=True)[1]

    @cached_property
    def force(self) -> Floats:
        """The promise of each edit beside the others of its topic."""
        greatest = np.zeros(len(self))
        np.maximum.at(greatest, self.topics, self.relevance)
        return np.asarray(self.promise / greatest[self.topics])


def usual_ops(subject: Subject, overs: Sequence[Over], selected: bool) -> list[Op]:
    """Take away from someone who was picked, and add for someone who was not."""
    if selected:
        usual = {Op.REMOVE_SKILL, Op.REMOVE_COLLABORATION, Op.ADD_KEYWORD}
        levels = bool(subject.network.levels)
    else:
        usual = {Op.ADD_SKILL, Op.ADD_COLLABORATION, Op.ADD_KEYWORD}
        levels = has_levels(subject)
    usual |= {Op.SET_SKILL_LEVEL} if levels else set()
    return sorted(op for over in overs for op in usual & OPS_OVER[over])


def constrained_ops(usual: Sequence[Op], constraints: Constraints) -> list[Op]:
    named = constraints.operations
    ops = usual if named is None else {Op[name.upper()] for name in named}
    return sorted(op for op in ops if op.label not in constraints.forbidden_operations)


def has_levels(subject: Subject) -> bool:
    """Whether the query's skills can be held at more than one level."""
    weights = subject.network.holders[subject.asked].data
    demanded = any(keyword.least for keyword in subject.keywords)
    return demanded or bool(subject.network.levels or (len(weights) and np.ptp(weights)))
