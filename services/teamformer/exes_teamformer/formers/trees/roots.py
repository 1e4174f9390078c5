"""Choose a team's root from the keywords' fields, and follow them to the holders."""

from typing import Any, NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import NOBODY
from exes_core.kernels import kernel
from exes_teamformer.formers.trees.distance_fields import FAR, next_step, repair
from exes_teamformer.overlay import IS_SKILL_OP, Asked, Batch, Links, Wanted, rewire, wanted_under


class Costs(NamedTuple):
    steps: Ints
    tolls: Ints
    """A holder's fee is their toll over one plus the weight of their skill."""
    by_radius: bool
    """Root the team at a holder of the rarest keyword, and count its furthest holder first."""


class Fields(NamedTuple):
    """The unedited field of skill s is `fields[row_of[s]]`, unless that row is -1."""

    fields: Ints
    row_of: Ints


class Scratch(NamedTuple):
    """One entry a person. Kernels leave `fees` all `FAR`, and `marks` all false."""

    fees: Ints
    marks: Bools
    totals: Ints


@kernel
def _charge(wanted: Wanted, keyword: int, costs: Costs, fees: Ints) -> Ints:
    """Fill in the fees of a keyword's holders, and return the holders."""
    for entry in range(wanted.offsets[keyword], wanted.offsets[keyword + 1]):
        person = wanted.people[entry]
        fees[person] = int(costs.tolls[person] / (1.0 + wanted.levels[entry]))
    return wanted.people[wanted.offsets[keyword] : wanted.offsets[keyword + 1]]


@kernel
def fields_under(
    wanted: Wanted, links: Links, batch: Batch, number: int, costs: Costs, known: Fields, fees: Ints
) -> Ints:
    """(keywords, people) under set `number`."""
    rows = batch.rows[batch.offsets[number] : batch.offsets[number + 1]]
    fields = np.empty((len(wanted.skills), len(fees)), np.int32)
    changed = np.empty(len(links.touched) + len(rows), np.int32)
    for place, person in enumerate(links.touched):
        changed[place] = person
    for keyword, skill in enumerate(wanted.skills):
        field, holders = fields[keyword], _charge(wanted, keyword, costs, fees)
        if known.row_of[skill] < 0:
            field[:] = FAR
            repair(field, links, costs.steps, fees, holders)
        else:
            unedited, count = known.fields[known.row_of[skill]], len(links.touched)
            for person in range(len(field)):
                field[person] = unedited[person]
            for row in rows:
                if IS_SKILL_OP[batch.op[row]] and batch.target[row] == skill:
                    changed[count] = batch.person[row]
                    count += 1
            repair(field, links, costs.steps, fees, changed[:count])
        for person in holders:
            fees[person] = FAR
    return fields


@kernel
def _most_central(fields: Ints, eligible: Bools, totals: Ints) -> int:
    """An unreached keyword costs `FAR`, so reaching more comes before any saving."""
    totals[:] = 0
    for keyword in range(len(fields)):
        field = fields[keyword]
        for person in range(len(totals)):
            totals[person] += field[person]
    root, least = NOBODY, len(fields) * FAR
    for person in range(len(totals)):
        if totals[person] < least and eligible[person]:
            root, least = person, totals[person]
    return root


@kernel
def _spread(fields: Ints, person: Any) -> tuple[int, int, int, int]:
    """Keywords unreached, the greatest and the total cost of the others, and the person."""
    unreached = radius = total = 0
    for cost in fields[:, person]:
        if cost == FAR:
            unreached += 1
        else:
            radius, total = max(radius, cost), total + cost
    return unreached, radius, total, person


@kernel
def _rarest_first(fields: Ints, wanted: Wanted) -> int:
    roots = wanted.people[:0]
    for keyword in range(len(fields)):
        holders = wanted.people[wanted.offsets[keyword] : wanted.offsets[keyword + 1]]
        if not len(roots) or 0 < len(holders) < len(roots):
            roots = holders
    best = (len(fields) + 1, 0, 0, NOBODY)
    for person in roots:
        spread = _spread(fields, np.int64(person))
        if spread < best:
            best = spread
    return best[3]


@kernel
def _paths(
    fields: Ints, wanted: Wanted, links: Links, costs: Costs, fees: Ints, root: int
) -> list[int]:
    """Each keyword's holder, then everyone on the way to each, with repeats."""
    ends, between = [root][:0], [root][:0]
    for keyword in range(len(fields)):
        field, person = fields[keyword], root
        holders = _charge(wanted, keyword, costs, fees)
        if field[root] < FAR:
            while fees[person] != field[person]:
                between.append(person)
                person = next_step(field, links, costs.steps, person)
            ends.append(person)
        for holder in holders:
            fees[holder] = FAR
    return ends + between


@kernel
def _margin(fields: Ints, costs: Costs, paths: list[int], subject: Any, member: bool) -> float:
    """For a member, how many paths need them. For anyone else, minus their mean cost in steps."""
    if member:
        return 1.0 + paths.count(subject)
    unreached, _, total, _ = _spread(fields, subject)
    steps = total / costs.steps[subject]
    return float(-np.log(2.0 + (steps + 100 * unreached) / len(fields)))


@kernel
def grow_trees(
    asked: Asked,
    links: Links,
    batch: Batch,
    costs: Costs,
    known: Fields,
    scratch: Scratch,
    inquiry: tuple[int, int],
    subjects: Ints,
    span: tuple[int, int],
) -> tuple[Ints, Ints, Floats]:
    """Each set's team size, the members, and margins. `inquiry` is (leader, most members)."""
    (leader, most), (start, stop), (fees, marks, totals) = inquiry, span, scratch
    sizes, members = np.zeros(stop - start, np.int64), [leader][:0]
    margins = np.full((stop - start, subjects.shape[1]), -10.0)
    for row, number in enumerate(range(start, stop)):
        wanted = wanted_under(asked, batch, number, marks)
        if not len(wanted.skills) or (leader == NOBODY and not len(wanted.people)):
            continue
        links = rewire(links, batch, number)
        fields, root = fields_under(wanted, links, batch, number, costs, known, fees), leader
        if leader == NOBODY and costs.by_radius:
            root = _rarest_first(fields, wanted)
        elif leader == NOBODY:
            root = _most_central(fields, asked.eligible, totals)
        paths = _paths(fields, wanted, links, costs, fees, root)
        for person in [leader] + paths:  # noqa: RUF005  numba cannot unpack into a list.
            if person != NOBODY and asked.eligible[person] and not marks[person]:
                marks[person] = sizes[row] < most
                if marks[person]:
                    members.append(person)
                    sizes[row] += 1
        for column, subject in enumerate(subjects[number]):
            if subject != NOBODY:
                own = np.int64(subject)
                margins[row, column] = _margin(fields, costs, paths, own, marks[own])
        for person in members[len(members) - sizes[row] :]:
            marks[person] = False
    return sizes, np.array(members), margins
