"""Time, data errors and the precision of rules: `python -m benchmarks.questions DATA`."""

import argparse
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.hiding import Hidden, blind_gcn, hide
from benchmarks.prepared import MIN_WORKS, prepared
from benchmarks.thesis.bench import DEFAULT_CACHE, Bench, timed
from benchmarks.thesis.tables import Row, print_table
from benchmarks.thesis.trials import K, Trial, trials
from benchmarks.unit import forward_pass, network_and_gcn
from exes_client.schemas.edits import CollaborationEdit, Edit, SkillEdit
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.kinds.rules import Condition, Rule
from exes_core.arrays import Bools, Floats, Ints
from exes_core.case import Case
from exes_core.definitions import SystemInputs
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    EditSets,
)
from exes_core.edits.dispatch import resolve_edits
from exes_core.network import Network
from exes_core.probes import Probes
from exes_core.progress import SILENT
from exes_core.resolving import resolve_query
from exes_explainer.answering import answer
from exes_platform.systems import SYSTEMS
from exes_pruning.pruner import VectorPruner

CONTENDERS, FRESH_PROBES = 100, 1000
# Each question: whether it is asked of someone picked, and its fields.
QUESTIONS: dict[str, tuple[bool, dict[str, Any]]] = {
    "Advice": (False, {"kind": "advice"}),
    "Advice, three queries": (False, {"kind": "advice", "queries": []}),
    "Trade-offs, picked": (True, {"kind": "tradeoffs"}),
    "Trade-offs, not picked": (False, {"kind": "tradeoffs"}),
    "Comparison, saliency": (False, {"kind": "saliency", "versus": ""}),
    "Comparison, counterfactual": (False, {"kind": "counterfactual", "versus": ""}),
    "Rules, picked": (True, {"kind": "rules"}),
    "Rules, not picked": (False, {"kind": "rules"}),
    "Rules, across people": (True, {"kind": "rules", "person": None}),
    "Data errors": (False, {"kind": "data_errors", "person": None}),
    "Stability": (True, {"kind": "stability", "person": None}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--part", nargs="+", choices=["speed", "errors"], default=["speed", "errors"]
    )
    parser.add_argument("--network", choices=MIN_WORKS, default="acl")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=10)
    parser.add_argument("--queries", type=int, default=100, help="For data errors.")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    options = parser.parse_args()
    bench = Bench(prepared(options.data, options.network), options.cache, np.inf)
    if "speed" in options.part:
        unit = _processor_seconds(forward_pass(*network_and_gcn(options.data, options.network)))
        print(f"F = {unit * 1e3:.1f} ms")
        speed_and_rules(bench, options.network, options.seed, options.cases, unit)
    if "errors" in options.part:
        rows = data_errors(bench, options.network, options.seed, options.queries)
        print_table("Data errors", list(rows))


def _processor_seconds(work: Callable[[], object]) -> float:
    """The questions are timed by the processor, so F is too."""
    return float(np.median(timeit.repeat(work, timer=time.process_time, repeat=21, number=1)))


def speed_and_rules(bench: Bench, name: str, seed: int, cases: int, unit: float) -> None:
    rng, speeds = np.random.default_rng(seed), []
    checked: list[tuple[Rule, float]] = []
    for question, (selected, fields) in QUESTIONS.items():
        drawn = trials(bench.workspace, name, seed, teams=False, selected=selected)
        runs = []
        for trial in islice(drawn, cases + 1):
            case, pruner, request = bench.open(trial, _filled(bench, trial, fields, rng))
            runs.append(timed(case, pruner, request, SILENT))
            result = runs[-1].result
            checked += [(rule, _afresh(case, result, rule, rng)) for rule in result.rules or []]
        costs = [run.seconds / unit for run in runs[1:]]  # The first warms up.
        speeds.append(
            {
                "QueryRequest": question,
                "Median, F": round(float(np.median(costs))),
                "Slowest, F": round(max(costs)),
                "Median probes": round(float(np.median([run.result.probes for run in runs[1:]]))),
                "Answered": f"{sum(bool(run.result.rows()) for run in runs[1:])}/{cases}",
            }
        )
    print_table("Time", speeds)
    print_table("Rules on fresh probes", list(_precision_rows(checked)))


def _filled(
    bench: Bench, trial: Trial, fields: dict[str, Any], rng: np.random.Generator
) -> dict[str, Any]:
    """Further queries each swap one skill for one of the person's. A rival is one of the top k."""
    case = bench.open(trial, {"kind": "advice"})[0]
    network = case.network
    if "queries" in fields:
        own = rng.choice(network.skills_of(network.person(trial.person)), 2)
        queries = [[*trial.query[1:], network.skill_names[skill]] for skill in own]
        return fields | {"queries": queries}
    if "versus" in fields:
        first = case.system.probe(case.inquiry, Probes.about([], EditSets.single(), top=K))
        rival = network.person_ids[rng.choice(first.listed_for(0))]
        return fields | {"person": rival, "versus": trial.person}
    return fields


def _afresh(case: Case, result: Explanation, rule: Rule, rng: np.random.Generator) -> float:
    """A rule's precision on new probes, built from the published answer alone."""
    network, query = case.network, case.inquiry.query
    if rule.role == "general":
        picked = np.isin(np.arange(network.n_people), [network.person(p) for p in result.picked])
        people = rng.permutation(np.flatnonzero(picked != rule.selected))[:FRESH_PROBES]
        edits = [[_edit(network, p, each, each.has) for each in rule.conditions] for p in people]
    else:
        assert result.person is not None and result.varied is not None
        people = np.full(FRESH_PROBES, network.person(result.person))
        changes = [_edit(network, people[0], each, not each.has) for each in result.varied]
        changed = rng.random((FRESH_PROBES, len(changes))) < 0.5
        changed[:, [each in rule.conditions for each in result.varied]] = rule.role == "necessary"
        table = resolve_edits(network, query, list(filter(None, changes)))
        sets = EditSets.from_lists(table, [np.flatnonzero(row).tolist() for row in changed])
        kept = _selected(case, sets, people) == rule.selected
        return float(np.mean(kept != (rule.role == "necessary")))
    tables = [resolve_edits(network, query, list(filter(None, each))) for each in edits]
    selected = [
        _selected(case, EditSets.single(t), p[None]) for t, p in zip(tables, people, strict=True)
    ]
    return float(np.mean(np.concatenate(selected) == rule.selected))


def _edit(network: Network, person: int, condition: Condition, has: bool) -> Edit | None:
    """What makes the person have, or lack, what the condition names. None if that is so."""
    named = {"person": network.person_ids[person]}
    if condition.other is not None:
        other = network.person(condition.other)
        if other == person or (other in network.collaborators(person)) == has:
            return None
        op = ADD_COLLABORATION if has else REMOVE_COLLABORATION
        return CollaborationEdit.model_validate(named | {"op": op.label, "other": condition.other})
    now = network.weight(person, network.skill(condition.skill or ""))
    level = network.weight_of(condition.least_level or network.usual_weight) if has else None
    if now >= level if level else not now:
        return None
    op = (SET_SKILL_LEVEL if now else ADD_SKILL) if has else REMOVE_SKILL
    return SkillEdit.model_validate(
        named | {"op": op.label, "skill": condition.skill, "level": level}
    )


def _selected(case: Case, sets: EditSets, people: Ints) -> Bools:
    ranks = case.system.probe(case.inquiry, Probes(sets, people[:, None].astype(np.int32))).ranks
    assert ranks is not None
    return ranks[:, 0] <= case.k


def _precision_rows(checked: list[tuple[Rule, float]]) -> Iterator[Row]:
    for role, selected in sorted({(rule.role, rule.selected) for rule, _ in checked}):
        pairs = [pair for pair in checked if (pair[0].role, pair[0].selected) == (role, selected)]
        yield {
            "Rules": f"{role}, {'picked' if selected else 'not picked'}",
            "Count": len(pairs),
            "Median conditions": float(np.median([len(rule.conditions) for rule, _ in pairs])),
            "Stated": f"{np.mean([rule.precision for rule, _ in pairs]):.3f}",
            "Fresh": f"{np.mean([fresh for _, fresh in pairs]):.3f}",
            "Fresh under the lower bound": sum(fresh < rule.precision_low for rule, fresh in pairs),
        }


def data_errors(bench: Bench, name: str, seed: int, count: int) -> Iterator[Row]:
    """The report's first ten against the ten most popular facts that the same people lack."""
    whole = bench.workspace.tenant.network(name)
    hidden = hide(whole, seed)
    network = hidden.network
    drawn = list(islice(trials(bench.workspace, name, seed, teams=False, selected=True), count))
    template = bench.open(drawn[0], {"kind": "stability"})[0]
    kept_at = bench.cache / f"blind-gcn-{template.provenance.versions.network}-{seed}"
    system = SYSTEMS["gcn"].build(SystemInputs(network, blind_gcn(whole, hidden, kept_at)))
    pruner = VectorPruner(network, None, None)
    for over in (["skills", "collaborations"], ["skills"], ["collaborations"]):
        hits, guessed, stated, flips = [], [], [], []
        for trial in drawn:
            fields = trial.request_fields() | {"kind": "data_errors", "person": None, "over": over}
            request = ExplanationRequest.model_validate(fields)
            inquiry = replace(template.inquiry, query=resolve_query(network, request))
            case = replace(template, network=network, system=system, inquiry=inquiry)
            errors = answer(case, pruner, request, SILENT).data_errors or []
            hits.append(sum(_is_hidden(hidden, error.edit) for error in errors[:10]) / 10)
            stated += [error.likelihood for error in errors]
            flips += [error.selected for error in errors]
            top = Probes.about([], EditSets.single(), top=K + CONTENDERS)
            guessed.append(_popular(hidden, system.probe(inquiry, top).listed_for(0)[K:], over))
        yield {
            "Over": ", ".join(over),
            "Precision@10": f"{np.mean(hits):.3f} ± {np.std(hits) / np.sqrt(count):.3f}",
            "Popularity": f"{np.mean(guessed):.3f}",
            "Ratio": f"{np.mean(hits) / max(float(np.mean(guessed)), 1e-9):.1f}",
            "Mean likelihood": f"{np.mean(stated):.2f}",
            "Share that get someone picked": f"{np.mean(flips):.2f}",
        }


def _is_hidden(hidden: Hidden, edit: Edit) -> bool:
    network = hidden.network
    if isinstance(edit, SkillEdit):
        return bool(hidden.skills[network.person(edit.person), network.skill(edit.skill)])
    assert isinstance(edit, CollaborationEdit)
    return bool(hidden.collaborations[network.person(edit.person), network.person(edit.other)])


def _popular(hidden: Hidden, people: Ints, over: list[str]) -> float:
    """Precision@10 of the commonest skills and best-connected people, those ranked higher first."""
    shares: list[Floats] = []
    truths: list[Floats] = []
    for kind in over:
        held, truth = getattr(hidden.network, kind), getattr(hidden, kind)
        share = np.bincount(held.indices, minlength=held.shape[1]) / held.shape[0]
        lacked = held[people].toarray() == 0
        if kind == "collaborations":
            lacked[np.arange(len(people)), people] = False
        shares.append(share * lacked)
        truths.append(truth[people].toarray() > 0)
    order = np.argsort(-np.hstack(shares).ravel(), kind="stable")[:10]
    return float(np.hstack(truths).ravel()[order].mean())


if __name__ == "__main__":
    main()
