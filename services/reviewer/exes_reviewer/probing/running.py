"""Carry out one task. What it finds for a search never depends on the others in the task."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from exes_client.errors import BadInput, SystemFault
from exes_client.schemas.common import TeamQuery, validated
from exes_client.schemas.teams import TeamRequest
from exes_core.adapting import innermost
from exes_core.case import Case
from exes_core.edits import SET_ATTRIBUTE, EditTable
from exes_core.edits.focus import Focus
from exes_core.interrupts import checkpoint
from exes_core.pruner import Pruner
from exes_explainer.contenders import team_contenders
from exes_platform.cases import open_case, provenance_of
from exes_platform.systems import UNTRAINED
from exes_platform.tenants import Tenant
from exes_pruning.loading import PrunerRef, open_pruner
from exes_reviewer.probing.attributes import SWAPPED_EACH_SIDE, empties, removal_edits, swaps
from exes_reviewer.probing.decisive import judge
from exes_reviewer.probing.effort import efforts
from exes_reviewer.probing.records import Depth, Seen, Task, TaskResult
from exes_reviewer.probing.trial import Trial

FAULTS_IN_A_ROW = 4
"""A search that the system fails on is skipped, but this many in a row end the review."""
NEAR_MISSES = 10
"""This many people ranked just below the picks count as near misses."""


def request_of(task: Task, question: dict[str, Any]) -> TeamQuery:
    return validated(TeamRequest if task.teams else TeamQuery, question | dict(task.choice))


def run_task(tenant: Tenant, task: Task) -> TaskResult:
    if task.pins:
        request = request_of(task, task.searches[0][1])
        return TaskResult(pinned=provenance_of(tenant, task.network, request))
    network = tenant.network(task.network, version := task.choice.versions.network or "")
    # Reviews never use the pruner's predictions, so skip loading its models.
    ref = PrunerRef(tenant.name, task.network, version, f"{UNTRAINED}-{UNTRAINED}")
    pruner = open_pruner(tenant, ref)
    removed = [removal_edits(network, each) for each in task.depth.removals] if task.depth else []

    def run(line: int, question: dict[str, Any]) -> Seen:
        checkpoint()
        try:
            case = open_case(tenant, task.network, request_of(task, question))
        except BadInput as error:
            return Seen(line=line, error=str(error))
        if task.depth is None:
            trial = Trial(case)
            return Seen(line=line, picks=trial.listing(), probes=trial.probes)
        rng = np.random.default_rng([task.seed, line])
        return _examine(line, case, pruner, task.depth, removed, rng)

    seen: list[Seen] = []
    for line, question in task.searches:
        seen.append(_twice(partial(run, line, question), line))
        if sum(each.failed for each in seen[-FAULTS_IN_A_ROW:]) == FAULTS_IN_A_ROW:
            raise SystemFault(f"Line {line}: {seen[-1].error}")
    return TaskResult(seen=seen)


def _twice(run: partial[Seen], line: int) -> Seen:
    with suppress(SystemFault):
        return run()
    try:
        return run()
    except SystemFault as error:
        return Seen(line=line, error=str(error), failed=True)


def _examine(
    line: int,
    case: Case,
    pruner: Pruner,
    depth: Depth,
    removed: list[EditTable],
    rng: np.random.Generator,
) -> Seen:
    trial, inquiry = Trial(case), case.inquiry
    listed = trial.listing(more=NEAR_MISSES)
    picks = listed[: None if trial.teams else case.k]
    picked = [person for person in picks if person >= 0]
    anyone = Focus(case.network, inquiry.query, pruner, 0)
    near = [person for person in listed[len(picks) :] if person >= 0]
    if trial.teams:
        near = team_contenders(case, anyone.asked, picked, NEAR_MISSES).tolist()

    def sample(people: list[int], count: int) -> list[Focus]:
        chosen = rng.permutation(np.array(people, int))[:count].tolist()
        focuses = [Focus(case.network, inquiry.query, pruner, person) for person in chosen]
        for focus in focuses:
            focus.screening = case.screening or focus.screening
        return focuses

    leading = Trial(case.for_leader) if case.for_leader else None
    # Filters are left as they were, so that an attribute acts only through the system.
    unfiltered = Trial(_unfiltered(case))
    unfiltered.probes = 0
    chosen = [person for person in picked if person != inquiry.leader or case.for_leader]
    movable = [person for person in picked if person != inquiry.leader]
    close = movable[-SWAPPED_EACH_SIDE:] + near[:SWAPPED_EACH_SIDE]
    seen = Seen(
        line=line,
        picks=picks,
        asked=anyone.asked.tolist(),
        judged=[
            judge((focus.person == inquiry.leader and leading) or trial, focus, depth.probes_a_pick)
            for focus in sample(chosen, depth.picks)
        ],
        efforts=efforts(trial, sample(near, depth.near_misses)),
        swaps=swaps(unfiltered, close, depth.swapped, rng) if depth.swapped else [],
        without=[
            None
            if empties(inquiry.query, removal)
            else (unfiltered if removal.op == SET_ATTRIBUTE else trial).picks_under(edits)
            for removal, edits in zip(depth.removals, removed, strict=True)
        ],
    )
    if depth.swapped and unfiltered.case.for_leader:
        first = Trial(unfiltered.case.for_leader)
        found = swaps(first, first.listing(more=SWAPPED_EACH_SIDE - 1), depth.swapped, rng)
        seen.swaps += [each._replace(as_leader=True) for each in found]
        unfiltered.probes += first.probes
    seen.probes = sum(each.probes for each in (trial, leading, unfiltered) if each)
    return seen


def _unfiltered(case: Case) -> Case:
    for_leader = case.for_leader and _unfiltered(case.for_leader)
    return replace(case, system=innermost(case.system), for_leader=for_leader)
