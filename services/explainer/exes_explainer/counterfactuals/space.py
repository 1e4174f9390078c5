"""The edits that are open to one search, as one table with a few numbers for each row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exes_client.schemas.kinds.counterfactual import Constraints
from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import EditTable, Operation
from exes_core.edits.candidates import SpaceRequest
from exes_core.edits.dispatch import cell_keys, operation
from exes_core.edits.focus import Focus
from exes_core.edits.table import CODES
from exes_core.selection import best_first
from exes_explainer.counterfactuals.restrictions import Restrictions
from exes_explainer.fingerprints import edit_prints
from exes_explainer.prober import Prober
from exes_explainer.study import Study

_COLUMNS = ("plausibility", "cost", "reach", "relevance")
_LEADING = 200
_LEAST_LISTED = 20_000
_MOST_LISTED = 2_000_000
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

    def narrowed(self, rows: Ints | Bools) -> EditSpace:
        columns = {name: getattr(self, name)[rows] for name in _COLUMNS}
        return replace(self, edits=self.edits.take(rows), **columns)

    def __len__(self) -> int:
        return len(self.edits)

    @cached_property
    def promise(self) -> Floats:
        """A guess at each edit's effect, made before any probe."""
        return self.reach * self.relevance

    @cached_property
    def by_others(self) -> Bools:
        """Only the person's own edits reach them in full."""
        return np.asarray(self.reach < 1)

    @cached_property
    def cells(self) -> Ints:
        return cell_keys(self.edits)

    @cached_property
    def topics(self) -> Ints:
        """Numbers from 0, equal for edits that say the same thing of different people: the same
        operation on one skill, or with one other person."""
        keys = self.edits.target.astype(np.int64) * CODES + self.edits.op
        return np.asarray(np.unique(keys, return_inverse=True)[1])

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


def open_space(
    prober: Prober,
    focus: Focus,
    ops: Sequence[Operation],
    selected: bool,
    radius: int | None,
    constraints: Constraints,
) -> EditSpace:
    limits = Restrictions.of(focus.network, focus.query, constraints)
    most = int(np.clip(prober.budget * 0.9, _LEAST_LISTED, _MOST_LISTED))
    rest = most, prober.leading(_LEADING), prober.case.k, prober.case.system.traits.forms_teams
    parts = [
        op.candidates(SpaceRequest(focus, limits, selected, op.within(radius), *rest)) for op in ops
    ]

    def column(name: str) -> Floats:
        return np.concatenate([np.zeros(0), *(getattr(part, name) for part in parts)])

    edits = EditTable.join(part.edits for part in parts)
    plausibility, cost = np.clip(column("plausibility"), _LEAST_PLAUSIBILITY, 1), limits.cost(edits)
    left_out = sum(part.left_out for part in parts)
    whole = EditSpace(edits, plausibility, cost, column("reach"), column("relevance"), left_out)
    return whole.narrowed(limits.permits(edits, plausibility, cost))


def constrained_ops(usual: Iterable[Operation], constraints: Constraints) -> list[Operation]:
    named = constraints.operations
    ops = set(usual if named is None else map(operation, named))
    return sorted(op for op in ops if op.label not in constraints.forbidden_operations)


def usual_ops(study: Study, focus: Focus, selected: bool) -> list[Operation]:
    """As a rule, those that take away from someone who was picked, and add for anyone else."""
    usual = (op for family in study.families for op in family.usual(focus, selected))
    return constrained_ops(usual, study.request.constraints)


def plain_space(edits: EditTable) -> EditSpace:
    """Of equal costs, and promising in the order given."""
    ones, order = np.ones(len(edits)), 1 / (1 + np.arange(len(edits)))
    return EditSpace(edits, ones, ones, ones, order, 0)


def merged(spaces: Sequence[EditSpace]) -> EditSpace:
    """An edit that several of them hold is kept where it promises most."""
    whole = EditSpace(
        edits=EditTable.join(space.edits for space in spaces),
        left_out=sum(space.left_out for space in spaces),
        **{name: np.concatenate([getattr(space, name) for space in spaces]) for name in _COLUMNS},
    )
    order = best_first(whole.promise, len(whole))
    firsts = np.unique(edit_prints(whole.edits)[order], return_index=True)[1]
    return whole.narrowed(np.sort(order[firsts]))
