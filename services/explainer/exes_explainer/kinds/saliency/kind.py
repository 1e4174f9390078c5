"""Shapley values for being picked, or for being above someone."""

from collections.abc import Iterable
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.common import Findings, Person
from exes_client.schemas.edits import CollaborationFeature
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.keys import UNNAMED
from exes_client.schemas.kinds.saliency import Attribution, Saliency, Unexamined
from exes_core.edits import COLLABORATIONS, KEYWORDS, SKILLS, WORKS
from exes_core.wording.phrases import Sentence, counted
from exes_core.wording.tables import Table
from exes_explainer.comparison import Pair, compare
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.saliency.summary import effect_sentences
from exes_explainer.kinds.saliency.valuing import value_features
from exes_explainer.kinds.saliency.wording import effect_table
from exes_explainer.privacy import LEAST_POOLED
from exes_explainer.study import Study


class _Saliency(Kind):
    name, topic, findings = "saliency", "Effects of {over}", Saliency
    families, subject_families = None, (SKILLS, KEYWORDS, COLLABORATIONS, WORKS)
    budgets = {"auto": (2048, 500), "kernel": (2048, 500), "exhaustive": (100_000, 20_000)}
    most_budget, takes_constraints = 100_000, False
    plain = takes_radius = takes_versus = only_removes = True
    heading, versus_prompt = "What mattered?", "Why this order?"
    prompts = {
        "skills": "Skills",
        "collaborations": "Collaborations",
        "works": "Past works",
        "attributes": "Attributes",
        "query": "Search keywords",
        "text": "Search text",
    }
    reasons = {
        "not_by_these": "Taking any of these away would not alter that.",
        "nothing_of_their_own": "They have nothing of this kind that bears on the search.",
    }
    safe_fields = {
        Saliency: "measure base_value outcome attributions exact unexamined",
        Attribution: "feature over value stderr",
        CollaborationFeature: "person",
        Unexamined: "count",
    }

    def answer(self, study: Study) -> Findings:
        if study.request.versus is None:
            return value_features(study, study.focus, study.main)
        prober, other = compare(study, study.request.versus)
        saliency = value_features(study, Pair(study.focus, other), prober)
        for attribution in saliency.attributions or []:
            # The other person's own copy of a skill would pass for a collaborator's.
            attribution.own = attribution.through_collaborators = None
        if saliency.measure != study.request.measure:
            study.notes.append(
                f"The order hardly ever changed, so these are for the lead in {saliency.measure}."
            )
        return saliency

    def empty(self, study: Study) -> Findings:
        """With nothing to value, nothing is taken away, so the base is the decision itself."""
        status = float(study.versus.ahead if study.versus else study.selected)
        return Saliency(attributions=[], measure="status", base_value=status, outcome=status)

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        return () if result.reason else effect_sentences(result)

    def tables(self, result: Explanation) -> Iterable[Table]:
        return [effect_table(result)]

    def confine(self, request: ExplanationRequest) -> dict[str, Any]:
        if COLLABORATIONS.name not in (request.over or []):
            return {"radius": 0}
        if request.over != [COLLABORATIONS.name]:
            raise BadInput("A subject's collaborations are pooled. Ask about them on their own.")
        return {"radius": 1, "threshold": 0}

    def for_subject(self, result: Explanation) -> dict[str, Any]:
        if not (attributions := result.attributions):
            return {}
        changes: dict[str, Any] = {}
        if result.over == [COLLABORATIONS.name]:
            if len(attributions) < LEAST_POOLED:
                withheld = dict.fromkeys(Saliency.model_fields)
                return withheld | {"attributions": [], "notes": [], "reason": "too_few_colleagues"}
            everyone = Person(person=UNNAMED, name=counted(len(attributions), "colleague"))
            attributions, changes = [_pooled(result)], {"people": [*result.people, everyone]}
        if not any(each.value for each in result.attributions):
            changes["reason"] = "not_by_these"
        return changes | {"attributions": list(map(_rounded, attributions))}


SALIENCY = _Saliency()


def _pooled(result: Explanation) -> Attribution:
    return Attribution(
        feature=CollaborationFeature(person=result.person or "", other=UNNAMED),
        over=COLLABORATIONS.name,
        value=sum(each.value for each in result.attributions or []),
        stderr=0,  # Sampled or not, Shapley values add up to the outcome less the base.
    )


def _rounded(attribution: Attribution) -> Attribution:
    """A sampled value's last digits come from the scores."""
    coarse = {name: round(getattr(attribution, name), 2) for name in ("value", "stderr")}
    return attribution.model_copy(update=coarse)
