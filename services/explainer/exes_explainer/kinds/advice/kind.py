"""Advice, for one query or for several."""

from collections.abc import Iterable

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import Findings, QueryRequest
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.kinds.advice import Advice, AdviceOptions
from exes_client.schemas.kinds.counterfactual import Change, Counterfactual, QueryOutcome
from exes_client.schemas.kinds.why import Cause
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

_CHANGE = Searching.safe_fields[Change] + " steps"


class _Advice(Searching):
    name, topic, options, findings = "advice", "Advice", AdviceOptions, Advice
    operations = (ADD_SKILL, SET_SKILL_LEVEL, ADD_COLLABORATION, ADD_WORK)
    families = (SKILLS, COLLABORATIONS, WORKS)
    budgets = {"auto": (50_000, 500), **SEARCH_BUDGETS}
    picks_families = True
    prompts = {None: "Steps to get picked"}
    subject_families, subject_options = families, ("queries",)
    safe_fields = Searching.safe_fields | {
        Advice: "counterfactuals space nearest_miss queries reasons",
        Cause: "code text feature",
        Change: _CHANGE,
        Counterfactual: f"{_CHANGE} minimality tie holds runs",
        QueryOutcome: "query selected rank",
    }

    def check(self, network: Network, request: ExplanationRequest) -> None:
        for query in request.queries or []:
            resolve_query(network, QueryRequest(query=query), reads_text=True)
        for op, template in (request.wording or {}).items():
            known = [*operation(op).form[2:], *["present"] * (op == SET_SKILL_LEVEL.label)]
            if strays := [name for name in PLACEHOLDER.findall(template) if name not in known]:
                raise BadInput(
                    f"The wording of {op} has the placeholder {quoted(strays)}. "
                    f"Use {quoted(known)}."
                )

    def answer(self, study: Study) -> Findings:
        return advise(study)

    def background(self, result: Explanation) -> Iterable[Sentence]:
        if result.reasons:
            return (Sentence(each.code, each.text) for each in result.reasons)
        return gap_sentences(result.gap) if result.gap else ()

    def tables(self, result: Explanation) -> Iterable[Table]:
        yield from super().tables(result)
        if result.gap:
            yield gap_table(result.gap)
        asked = [(query_phrase(q.query), q.selected, q.rank) for q in result.queries or []]
        yield Table("searches", "The searches today", ["Search", "Picked", "Rank"], asked)


ADVICE = _Advice()
