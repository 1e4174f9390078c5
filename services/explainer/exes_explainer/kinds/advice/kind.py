"""Advice, for one query or for several."""

from collections.abc import Iterable
from typing import Any

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import Findings, QueryRequest
from exes_client.schemas.edits import CollaborationEdit
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.kinds.advice import Advice, AdviceOptions
from exes_client.schemas.kinds.counterfactual import Change, Counterfactual, QueryOutcome
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    ADD_WORK,
    COLLABORATIONS,
    SET_SKILL_LEVEL,
    SKILLS,
    WORKS,
)
from exes_core.edits.dispatch import operation
from exes_core.network import Network
from exes_core.resolving import resolve_query
from exes_core.wording.phrases import Sentence, query_phrase
from exes_core.wording.tables import Table
from exes_explainer.kinds.advice.planning import advise
from exes_explainer.kinds.advice.wording import PLACEHOLDER, gap_sentences, gap_table
from exes_explainer.kinds.counterfactual.kind import SEARCH_BUDGETS, Searching
from exes_explainer.study import Study

_ANY_COLLEAGUE = "Start working with a colleague"
_CHANGE = Searching.safe_fields[Change] + " steps"


class _Advice(Searching):
    name, topic, options, findings = "advice", "Advice", AdviceOptions, Advice
    operations = (ADD_SKILL, SET_SKILL_LEVEL, ADD_COLLABORATION, ADD_WORK)
    families = (SKILLS, COLLABORATIONS, WORKS)
    budgets = {"auto": (50_000, 500), **SEARCH_BUDGETS}
    prompts = {None: "Steps to get picked"}
    subject_families, subject_options = families, ("queries",)
    safe_fields = Searching.safe_fields | {
        Advice: "counterfactuals space nearest_miss queries",
        Change: _CHANGE,
        Counterfactual: f"{_CHANGE} minimality tie holds runs",
        QueryOutcome: "query selected rank",
    }

    def check(self, network: Network, request: ExplanationRequest) -> None:
        for query in request.queries or []:
            resolve_query(network, QueryRequest(query=query), reads_text=True)
        for op, template in (request.wording or {}).items():
            known = operation(op).form[2:]
            if strays := [name for name in PLACEHOLDER.findall(template) if name not in known]:
                raise BadInput(
                    f"The wording of {op} has the placeholder {quoted(strays)}. "
                    f"Use {quoted(known)}."
                )

    def answer(self, study: Study) -> Findings:
        return advise(study)

    def background(self, result: Explanation) -> Iterable[Sentence]:
        return gap_sentences(result.gap) if result.gap else ()

    def tables(self, result: Explanation) -> Iterable[Table]:
        yield from super().tables(result)
        if result.gap:
            yield gap_table(result.gap)
        asked = [(query_phrase(q.query), q.selected, q.rank) for q in result.queries or []]
        yield Table("searches", "The searches today", ["Search", "Picked", "Rank"], asked)

    def for_subject(self, result: Explanation) -> dict[str, Any]:
        kept = super().for_subject(result)
        changes = list(map(_without_names, kept["counterfactuals"]))
        miss = kept["nearest_miss"] and _without_names(kept["nearest_miss"])
        return {"counterfactuals": changes, "nearest_miss": miss}


ADVICE = _Advice()


def _without_names(change: Change) -> Change:
    steps = change.steps and [
        _ANY_COLLEAGUE if isinstance(edit, CollaborationEdit) else step
        for edit, step in zip(change.edits, change.steps, strict=True)
    ]
    return change.model_copy(update={"steps": steps})
