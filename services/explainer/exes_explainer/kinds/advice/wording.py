"""Advice in words."""

import re
from collections.abc import Iterator

from exes_client.schemas.edits import CollaborationEdit, Edit, SkillEdit, WorkEdit
from exes_client.schemas.kinds.advice import Gap
from exes_core.wording.phrases import (
    Sentence,
    amount,
    counted,
    level_phrase,
    listed,
    quote,
    shortened,
)
from exes_core.wording.tables import Table
from exes_explainer.roles import partners
from exes_explainer.study import Study

_NAMED = 3
PLACEHOLDER = re.compile(r"\{(\w+)\}")
TEMPLATES = {
    "add_skill": "Gain the skill {skill}",
    "set_skill_level": "Raise {skill} from {present} to {level}",
    "add_collaboration": "Work with {other}",
    "add_work": "Do a work like “{work}”",
}


def step(study: Study, edit: Edit) -> str:
    """One pass over the template, so that braces in a name are never read as placeholders."""
    network, template = study.network, TEMPLATES[edit.op]
    if isinstance(edit, CollaborationEdit):
        words = {"other": partners(study, [network.person(edit.other)])}
    elif isinstance(edit, WorkEdit):
        works = network.past_works()
        words = {"work": shortened(works.titles[works.number(edit.work)] or edit.work)}
    else:
        assert isinstance(edit, SkillEdit)
        level, unit = edit.level or network.level_of(network.usual_weight), network.scale.unit
        present = network.level_of(network.weight(study.focus.person, network.skill(edit.skill)))
        words = {"skill": edit.skill, "level": level_phrase(level), "amount": amount(level, unit)}
        words["present"] = amount(present, unit)
        template += " ({amount})" * bool(edit.op == "add_skill" and unit)
    own: dict[str, str] = {str(op): text for op, text in (study.request.wording or {}).items()}
    return PLACEHOLDER.sub(lambda match: words[match[1]], own.get(edit.op, template))


def gap_sentences(gap: Gap) -> Iterator[Sentence]:
    if gap.places:
        yield Sentence("places_short", f"They are {counted(gap.places, 'place')} short.")
    common = [each for each in gap.skills if each.asked and 2 * each.picked_holders > gap.picked]
    if lacking := [quote(each.skill) for each in common if each.level is None]:
        who = "Most of those picked have" if gap.picked > 1 else "The one who is picked has"
        text = f"{who} {listed(lacking[:_NAMED])}, and they do not."
        yield Sentence("skill_gap", text)


def gap_table(gap: Gap) -> Table:
    rows = [
        (
            each.skill,
            each.asked,
            "none" if each.level is None else level_phrase(each.level),
            f"{each.picked_holders} of {gap.picked}",
            None if each.picked_level is None else level_phrase(each.picked_level),
        )
        for each in gap.skills
    ]
    columns = ["Skill", "Asked for", "Own level", "Picked who have it", "Their usual level"]
    return Table("gap", "Compared with those picked", columns, rows, leads=True)
