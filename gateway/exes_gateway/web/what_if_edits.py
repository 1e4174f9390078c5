"""Parse a typed edit, and merge it into a what-if's list of edits."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from exes_client.errors import BadInput
from exes_client.schemas.common import validated
from exes_client.schemas.edits import Edit, SkillEdit, WorkEdit
from exes_core.cleaning import skill_key
from exes_core.edits.dispatch import family_of, operation
from exes_core.network import Network
from exes_core.resolving import describe_person, describe_work
from exes_core.wording.phrases import Names
from exes_core.wording.typed import json_or_text
from exes_gateway.web.forms import person_in
from exes_platform.directory import Directory

_PEOPLE = ("person", "other")
_LABELS = {"other": "second person"}


class _Typed(BaseModel):
    change: Edit


def typed_edit(fields: Mapping[str, str], directory: Directory, network: str) -> Edit:
    edit: dict[str, Any] = {"op": fields["op"]}
    for name in operation(fields["op"]).form[1:]:
        value = person_in(fields, name, directory, network) if name in _PEOPLE else fields.get(name)
        if value:
            edit[name] = json_or_text(value) if name == "level" else value
        elif name != "level" or fields["op"] == "set_skill_level":
            raise BadInput(f"This change needs its {_LABELS.get(name, name)}. Fill that in.")
    return validated(_Typed, {"change": edit}).change


def with_edit(network: Network, edits: Sequence[Edit], edit: Edit) -> list[Edit]:
    """Add an edit, replacing any earlier edit of the same thing. Opposite edits cancel out."""
    others = [each for each in edits if _cell(network, each) != _cell(network, edit)]
    earlier = next((each for each in edits if each not in others), None)
    if not isinstance(edit, SkillEdit):
        return others if earlier and earlier.op != edit.op else [*others, edit]
    held = network.weight(network.person(edit.person), network.skill(edit.skill))
    if edit.level is not None:
        if earlier and network.weight_of(edit.level) == held:
            return others
        edit = edit.model_copy(update={"op": "set_skill_level" if held else "add_skill"})
    elif earlier and bool(held) == (edit.op == "add_skill"):
        return others
    return [*others, edit]


def _cell(network: Network, edit: Edit) -> object:
    """A key for what the edit changes, whatever the spelling."""
    fields = edit.model_dump(exclude={"op", "level", "value", *_PEOPLE})
    if (skill := network.find_skill(fields.get("skill", ""))) is not None:
        fields["skill"] = network.skill_names[skill]
    spelt = {name: v if name == "work" else skill_key(str(v)) for name, v in fields.items()}
    return family_of(edit.op).name, set(people_in([edit])), spelt


def people_in(edits: Sequence[Edit]) -> list[str]:
    named = (getattr(edit, role, None) for edit in edits for role in _PEOPLE)
    return list(dict.fromkeys(filter(None, named)))


def names_for(network: Network, edits: Sequence[Edit], people: Sequence[str]) -> Names:
    """Names for describing the edits, including their works and current skill levels."""
    works = (edit.work for edit in edits if isinstance(edit, WorkEdit))
    names = Names(
        (describe_person(network, network.person(person)) for person in people),
        [describe_work(network, network.past_works().number(work)) for work in works],
    )
    if unit := network.scale.unit:
        names.unit, names.usual_level = unit, network.level_of(network.usual_weight)
    for edit in edits:
        if isinstance(edit, SkillEdit):
            weight = network.weight(network.person(edit.person), network.skill(edit.skill))
            names.levels[edit.person, edit.skill] = network.level_of(weight) if weight else None
    return names
