"""Test whether a system behaves well enough to be explained."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from exes_client.errors import SystemFault
from exes_client.schemas.common import validated
from exes_client.schemas.connections import CheckResult, Finding
from exes_connectors.scorer.endpoint import EndpointScorer
from exes_core.adapting import innermost
from exes_core.arrays import Bools, Floats
from exes_core.case import Case
from exes_core.edits import EditSets, EditTable, Operation
from exes_core.edits.dispatch import operation
from exes_core.noise import Spread, differing
from exes_core.probes import UNRANKED, Outcomes, Probes

_SAMPLES_PER_OP = 6
_RUNS = 8
_CLEAR = 6
"""A change larger than this many standard deviations of noise counts as an edit's effect."""


def run_checks(case: Case, seed: int) -> CheckResult:
    names = {"network": case.provenance.network, "system": case.provenance.system}
    try:
        findings, measures = _examine(case, np.random.default_rng(seed))
    except SystemFault as fault:
        findings, measures = [Finding(check="answers", passed=False, detail=str(fault))], {}
    passed = all(finding.passed for finding in findings)
    return validated(CheckResult, names | measures | {"passed": passed, "findings": findings})


def _examine(case: Case, rng: np.random.Generator) -> tuple[list[Finding], dict[str, object]]:
    def ask(probes: Probes) -> Outcomes:
        return case.system.probe(case.inquiry, probes)

    picked = ask(Probes.about([], EditSets.single(), top=case.k + 1)).listed_for(0)
    if not len(picked):
        raise SystemFault("The system picks nobody for this query. Check it with another query.")
    others = rng.choice(case.network.n_people, min(5, case.network.n_people), replace=False)
    people = np.union1d(picked, others)
    families = sorted(innermost(case.system).traits.families, key=lambda family: family.removal)
    table = EditTable.join(
        edits.take(rng.permutation(len(edits))[:_SAMPLES_PER_OP])
        for family in families
        for edits in family.samples(case.network, case.inquiry.query, picked, people)
    )
    sets = EditSets.from_lists(table, [[], *([row] for row in range(len(table)))])
    probes = Probes.about(people.tolist(), sets, top=case.k + 1)
    first = ask(probes)
    # Reference probes bypass score caches, which would make any system look deterministic.
    probes, started = replace(probes, reference=True), perf_counter()
    second = ask(probes)
    seconds = (perf_counter() - started) / len(probes)
    # Backwards, to catch a system that lets one variant's edits leak into the next.
    singly = [ask(probes.take(np.array([row]))) for row in reversed(range(len(probes)))]
    spread = measure_noise(case, people.tolist())
    # Leaked edits change the unedited answer. Noise that affects only edited variants does not.
    lingers = differing(first.take(np.zeros(1, int)), singly[-1]).any()
    noisy = spread.varies or (not lingers and differing(second, ask(probes)).any())
    changed = _responding(case, probes, first) if noisy else _moved(first, singly[-1])
    responds = set(map(operation, table.op[changed]))
    silent = sorted(set(map(operation, table.op)) - responds)
    cost = f"{1000 * seconds:.3g} ms a probe, in a batch."
    system = innermost(case.system)
    if isinstance(system, EndpointScorer) and system.could_narrow(case.inquiry, people):
        cost += (
            " It seems to read only the skills asked for. If that is always so, connect it with "
            "--asked-skills-only, which makes edits of the query far quicker."
        )
    findings = [
        Finding(check="answers", passed=True, detail=f"{len(probes)} probes got valid answers."),
        *(
            [
                Finding(
                    check="determinism",
                    passed=not (spread.hopeless or spread.drifts),
                    detail=on_noise(spread),
                )
            ]
            if noisy
            else [
                _agreement("determinism", "when asked again", differing(first, second)),
                _agreement(
                    "batching", "when asked alone", differing(first, Outcomes.join(singly[::-1]))
                ),
            ]
        ),
        _ties(first, case.k),
        _edits(silent, responds, case.system.traits.responds_to),
        Finding(check="cost", passed=True, detail=cost),
    ]
    return findings, {"seems_to_ignore": [op.label for op in silent], "seconds_per_probe": seconds}


def measure_noise(case: Case, people: Sequence[int] = ()) -> Spread:
    runs = _runs(case, Probes.about(people, EditSets.single(), top=case.k + 1, reference=True))
    eligible = int(case.inquiry.eligible(case.network.n_people).sum())
    return Spread.of(runs, None if case.system.traits.forms_teams else case.k, eligible)


def on_noise(spread: Spread) -> str:
    outcome = "Explanations will say in what share of runs they hold."
    if spread.drifts:
        outcome = "A score moves the same way in every run, so it keeps something between calls."
    elif spread.hopeless:
        outcome = "That is too much for anything to be explained."
    return f"Its answers vary: {spread}. {outcome}"


def _runs(case: Case, probes: Probes) -> Outcomes:
    return Outcomes.join([case.system.probe(case.inquiry, probes) for _ in range(_RUNS)])


def _moved(outcomes: Outcomes, unedited: Outcomes) -> Bools:
    """For each edit, whether it changed the outcome. The first set is unedited and is skipped."""
    return differing(outcomes, Outcomes.join([unedited] * len(outcomes)))[1:]


def _responding(case: Case, probes: Probes, outcomes: Outcomes) -> Bools:
    """Like `_moved`, for a noisy system: a change counts only if it exceeds the noise."""

    def standing(found: Outcomes) -> Floats:
        if found.scores is not None:
            return found.scores
        if found.ranks is not None:
            return np.log(found.ranks)
        return np.column_stack([found.is_listed(each) for each in probes.people[0]]).astype(float)

    usual = standing(_runs(case, probes.take(np.zeros(1, int))))
    moves = np.abs(standing(outcomes)[1:] - usual.mean(axis=0))
    return np.asarray((moves > _CLEAR * usual.std(axis=0, ddof=1) + 1e-9).any(axis=1))


def _agreement(check: str, when: str, differs: Bools) -> Finding:
    if differs.any():
        detail = f"{differs.sum()} of {len(differs)} answers changed {when}."
        return Finding(check=check, passed=False, detail=detail)
    return Finding(check=check, passed=True, detail=f"Every answer was the same {when}.")


def _ties(outcomes: Outcomes, k: int) -> Finding:
    if outcomes.ranks is None or outcomes.scores is None:
        return Finding(
            check="ties", passed=True, detail="It gives no scores, so ties cannot be seen."
        )
    order = np.argsort(outcomes.ranks, axis=1)
    ranks, scores = (np.take_along_axis(a, order, 1) for a in (outcomes.ranks, outcomes.scores))
    steps = np.where(ranks[:, 1:] == UNRANKED, -1, np.diff(scores, axis=1))
    if (steps > 0).any():
        detail = "It ranks a lower score above a higher one. Higher must be better, or send none."
        return Finding(check="ties", passed=False, detail=detail)
    decided = ((steps == 0) & (ranks[:, :-1] == k) & (ranks[:, 1:] == k + 1)).any(axis=1)
    detail = (
        f"Ranks follow scores. A tie decided place {k} in {decided.sum()} of {len(ranks)} probes."
    )
    return Finding(check="ties", passed=True, detail=detail)


def _edits(
    silent: list[Operation], responds: set[Operation], declared: frozenset[Operation]
) -> Finding:
    if not responds:
        detail = (
            "No edit changed its answer, so there is nothing to explain. Check that it reads them."
        )
        return Finding(check="edits", passed=False, detail=detail)
    if misdeclared := sorted(responds - declared):
        labels = ", ".join(op.label for op in misdeclared)
        detail = f"It is declared to ignore {labels}, yet responds. Connect it again without that."
        return Finding(check="edits", passed=False, detail=detail)
    if not (silent := [op for op in silent if op in declared]):
        detail = "It responds to every kind that was tried, except any that it declares to ignore."
        return Finding(check="edits", passed=True, detail=detail)
    labels = ",".join(op.label for op in silent)
    detail = (
        "It responds to some kinds of edit. Others changed nothing when tried. If they never do, "
        f"connect it again with --ignores {labels}"
    )
    return Finding(check="edits", passed=True, detail=detail)
