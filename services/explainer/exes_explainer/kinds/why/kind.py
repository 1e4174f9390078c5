"""The decision, what decided it, the evidence and the next step, for a reader."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from exes_client.schemas.common import Findings
from exes_client.schemas.edits import AttributeFeature
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.why import Cause, Why
from exes_core.edits import COLLABORATIONS, SKILLS, WORKS
from exes_core.wording.descriptions import caveats
from exes_core.wording.phrases import Sentence
from exes_core.wording.tables import Table
from exes_explainer.kinds.counterfactual.kind import Searching
from exes_explainer.reasons.evidence import (
    attributes,
    below_least,
    best_work,
    colleagues,
    keywords,
    own_skills,
)
from exes_explainer.reasons.inquest import Inquest
from exes_explainer.reasons.next_step import easiest_plans, instead_of_a_plan
from exes_explainer.reasons.reading import families_read
from exes_explainer.reasons.rival import closeness, rival, usual_level
from exes_explainer.reasons.step_wording import step_sentence
from exes_explainer.reasons.team import leading, membership, obstacles
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import Study

MOST_WORDS = 90
_STEP = {"next_step", "would_lose", "no_plan", "as_leader", "like_the_best"}
_LAST = ("must_outdo", "keywords", "also_covered")
"""These are the first to go, from the end, when an answer is too long."""
_PRIORITY = dict.fromkeys(_STEP, -1) | {code: place for place, code in enumerate(_LAST, 1)}


class _Why(Searching):
    name, topic, findings = "why", "Why", Why
    families = subject_families = (SKILLS, COLLABORATIONS, WORKS)
    budgets, defaults = {"auto": (20_000, 280)}, {"answers": 1}
    picks_families = explains_leaders = addresses_subjects = True
    detailed = False
    heading, prompts = "In short", {None: "Why?"}
    safe_fields = Searching.safe_fields | {
        Why: "counterfactuals reasons to_subject",
        Cause: "code text feature",
        AttributeFeature: "attribute",
    }

    def answer(self, study: Study) -> Findings:
        study.radius = 0
        case, found = Inquest(study), Why(counterfactuals=[], reasons=[])
        assert found.reasons is not None
        # Whatever has been found when the time or the budget ends is still true.
        try:
            if study.request.over is None:
                study.families = families_read(study)
            found.reasons.extend(_causes(case))
            if study.families and case.person != study.case.inquiry.leader:
                if plans := easiest_plans(case):
                    case.follow(plans[0])
                    with suppress(Unfinished):  # Most of its probes are cached by now.
                        found.reasons = list(_causes(case))
                    found.counterfactuals = plans
                    found.reasons.append(step_sentence(case, plans[0]))
                elif not (study.late or study.selected):
                    found.reasons.append(instead_of_a_plan(case))
            found.reasons += keywords(case) if case.reads(SKILLS) else ()
        except Unfinished:
            if not found.reasons:
                raise
        return found

    def empty(self, study: Study) -> Findings:
        return Why(counterfactuals=[], reasons=[], to_subject=study.to_subject or None)

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        return (Sentence(each.code, each.text) for each in result.reasons or [])

    def shortened(self, result: Explanation, sentences: list[Sentence]) -> list[Sentence]:
        """The decision and the next step, and then the others for as long as they fit."""
        room, kept = MOST_WORDS - sum(len(each.text.split()) for each in caveats(result)), set()
        priority = [-2, *(_PRIORITY.get(each.code, 0) for each in sentences[1:])]
        for at in sorted(range(len(sentences)), key=priority.__getitem__):
            if (words := len(sentences[at].text.split())) <= room or not at:
                room -= words
                kept.add(at)
        return [each for at, each in enumerate(sentences) if at in kept]

    def tables(self, result: Explanation) -> Iterable[Table]:
        rows = [
            (each.text,) for each in result.reasons or [] if each.text not in result.summary.text
        ]
        return [Table("reasons", "Also", ["Reason"], rows), *super().tables(result)]


WHY = _Why()


def _causes(case: Inquest) -> Iterator[Cause]:
    study, v = case.study, case.voice
    if study.traits.forms_teams and case.person == study.case.inquiry.leader:
        yield from leading(case)
    elif study.traits.forms_teams and case.reads(SKILLS) and case.asked:
        yield from membership(case) if study.selected else obstacles(case)
        yield from below_least(case)
    else:
        yield from _in_a_search(case)
    if not study.families:
        text = f"this system does not look at {v.their} present skills, works or collaborations."
        yield case.say("reads_nothing", text)
    yield from attributes(case)


def _in_a_search(case: Inquest) -> Iterator[Cause]:
    ranks = not case.study.traits.forms_teams
    yield from closeness(case) if ranks else ()
    if case.reads(WORKS):
        yield from best_work(case)
    if case.reads(SKILLS):
        yield from own_skills(case)
        yield from below_least(case)
        yield from colleagues(case) if case.reads(COLLABORATIONS) else ()
    yield from (list(rival(case)) or usual_level(case)) if ranks else ()
