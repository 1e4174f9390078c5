"""Shapley values for being picked, or for being above someone."""

from collections.abc import Iterable
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.common import Findings, Person
from exes_client.schemas.edits import CollaborationFeature
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.keys import UNNAMED
from exes_client.schemas.kinds.saliency import Attribution, Saliency, Unexamined
from exes_core.edits import COLLABORATIONS, KEYWORDS, SKILLS
from exes_core.wording.phrases import Sentence, counted
from exes_core.wording.tables import Table
from exes_explainer.comparison import Pair, compare
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.saliency.valuing import value_features
from exes_explainer.kinds.saliency.wording import effect_sentences, effect_table
from exes_explainer.study import Study

LEAST_POOLED = 3
"""The joint effect of fewer colleagues would say too much about each."""


class _Saliency(Kind):
    name, topic, findings = "saliency", "Effects of {over}", Saliency
    families, subject_families = None, (SKILLS, KEYWORDS, COLLABORATIONS)
    budgets = {"auto": (2048, 500), "kernel": (2048, 500), "exhaustive": (100_000, 20_000)}
    most_budget, takes_constraints = 100_000, False
    plain = takes_radius = takes_versus = only_removes = True
    heading, versus_prompt = "What mattered?", "Why this order?"
    prompts = {"skills": "Skills", "collaborations": "Collaborations", "query": "Search keywords"}
    reasons = {
        "too_few_colleagues": "So few colleagues are involved that their effect is kept private."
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
                f"The order never changed, so these values are for the lead in {saliency.measure}."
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
        if not result.attributions or result.over != [COLLABORATIONS.name]:
            return {}
        if len(result.attributions) < LEAST_POOLED:
            withheld = dict.fromkeys(Saliency.model_fields)
            return withheld | {"attributions": [], "notes": [], "reason": "too_few_colleagues"}
        together = Attribution(
            feature=CollaborationFeature(person=result.person or "", other=UNNAMED),
            over=COLLABORATIONS.name,
            value=round(sum(each.value for each in result.attributions), 9),
            stderr=0,  # Sampled or not, Shapley values add up to the outcome less the base.
        )
        everyone = Person(person=UNNAMED, name=counted(len(result.attributions), "colleague"))
        return {"attributions": [together], "people": [*result.people, everyone]}


SALIENCY = _Saliency()
