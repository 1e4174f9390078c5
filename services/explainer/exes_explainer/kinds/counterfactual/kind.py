"""Counterfactuals of being picked, or of being above someone."""

from collections.abc import Iterable
from typing import Any

from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Explanation, Method
from exes_client.schemas.kinds.counterfactual import Change, Counterfactual, Counterfactuals, Space
from exes_core.edits import COLLABORATIONS, KEYWORDS, SKILLS, WORKS
from exes_core.wording.phrases import Sentence, counted
from exes_core.wording.tables import Table
from exes_explainer.comparison import compare
from exes_explainer.counterfactuals.results import goal_of, results_of, run_method
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import merged, open_space, usual_ops
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.counterfactual.wording import change_sentences, change_tables
from exes_explainer.study import Study

_CHANGE = "edits plausibilities plausibility cost effort rank queries"
SEARCH_BUDGETS: dict[Method, tuple[int, int]] = {
    "beam": (200_000, 20_000),
    "exhaustive": (1_000_000, 20_000),
}


class Searching(Kind):
    """What the kinds whose findings are counterfactuals share."""

    reasons = {
        "space": "No change of the kind and size asked about would alter that.",
        "constraints": "No change within the limits that were set would alter that.",
        "out_of_reach": "Even the strongest changes that were tried together would not alter that.",
        "noise": "No change that was tried would alter that in most runs.",
        "pruning": "Nothing was found among the few changes that this method tries.",
    }
    safe_fields = {
        Counterfactuals: "counterfactuals space nearest_miss",
        Change: _CHANGE,
        Counterfactual: f"{_CHANGE} minimality tie holds runs",
        Space: "description scope operations edits left_out swept_size",
    }

    def empty(self, study: Study) -> Findings:
        return Counterfactuals(counterfactuals=[])

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        return change_sentences(result)

    def tables(self, result: Explanation) -> Iterable[Table]:
        return change_tables(result)

    def for_subject(self, result: Explanation) -> dict[str, Any]:
        """Those that differ only in the colleague will look alike, so the first stands for them."""
        distinct: dict[tuple[str, ...], Counterfactual] = {}
        for each in result.counterfactuals or []:
            edits = (edit.model_dump_json(exclude={"other"}) for edit in each.edits)
            distinct.setdefault(tuple(sorted(edits)), each)
        # Without a rank to show for it, the nearest miss was chosen by its score alone.
        miss = result.nearest_miss
        closer = miss and miss.rank and result.decision and miss.rank != result.decision.rank
        return {
            "counterfactuals": list(distinct.values()),
            "nearest_miss": miss if closer else None,
        }


class _Counterfactual(Searching):
    name, topic, findings = "counterfactual", "Changes to {over}", Counterfactuals
    families, subject_families = None, (SKILLS, KEYWORDS, COLLABORATIONS, WORKS)
    budgets = {"auto": (200_000, 500), **SEARCH_BUDGETS}
    plain = takes_radius = takes_versus = True
    heading, versus_prompt = "What would change it?", "What would reverse it?"
    prompts = {
        "skills": "Different skills",
        "collaborations": "Different collaborations",
        "works": "Different works",
        "attributes": "Different attributes",
        "query": "A different search",
        "text": "A shorter text",
    }

    def answer(self, study: Study) -> Findings:
        """In a comparison, take away from whoever is ahead, and add for the other."""
        request, prober, sides = study.request, study.main, [(study.focus, study.selected)]
        if request.versus is not None:
            prober, other = compare(study, request.versus)
            ahead = bool(prober.base["selected"])
            sides = [(study.focus, ahead), (other, not ahead)]
        asked = [usual_ops(study, *side) for side in sides]
        ops = study.heeded(sorted({op for side in asked for op in side}))
        heeded = [[op for op in side if op in ops] for side in asked]
        spaces = [
            open_space(prober, focus, side, leads, request.radius, request.constraints)
            for (focus, leads), side in zip(sides, heeded, strict=True)
        ]
        search = Search(prober, merged(spaces) if request.versus else spaces[0], goal_of(request))
        results = results_of(study, search, run_method(search, study.focus, request), ops)
        if request.versus and results.space:
            results.space.description = (
                f"Up to {counted(request.max_edits, 'edit')} around either person: losses for the "
                "one ahead, and gains for the other."
            )
        return results


COUNTERFACTUAL = _Counterfactual()
