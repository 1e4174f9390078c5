"""Translate between what users write (names and ids) and what systems take (numbers)."""

import json
from collections.abc import Sequence

import numpy as np

from exes_client.errors import BadInput, did_you_mean
from exes_client.schemas.common import (
    CollaborationEdit,
    Edit,
    KeywordEdit,
    Person,
    QuerySkill,
    Question,
    SkillEdit,
)
from exes_core.edits import COLLABORATION_OPS, KEYWORD_OPS, NOBODY, EditTable, Op
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network, skill_key

DEFAULT_K = 10


def resolve_query(network: Network, question: Question, *, reads_text: bool = False) -> Query:
    keywords: dict[str, Keyword] = {}
    unknown: list[str] = []
    for item in question.query:
        asked = QuerySkill(skill=item) if isinstance(item, str) else item
        key = skill_key(asked.skill)
        if not key:
            continue
        skill = keywords[key].skill if key in keywords else network.find_skill(key)
        if skill is None:
            skill = network.n_skills + len(unknown)
            unknown.append(asked.skill.strip())
        least = 0.0 if asked.least_level is None else network.weight_of(asked.least_level)
        keyword = Keyword(skill, asked.weight, least)
        if keywords.setdefault(key, keyword) != keyword:
            raise BadInput(f"The query names {asked.skill!r} twice, in different ways. Keep one.")
    if not keywords and not (reads_text and question.text):
        raise BadInput("The query is empty. Name at least one skill.")
    if len(unknown) == len(keywords) and not reads_text:
        hints = "".join(
            f" {name!r} is unknown.{did_you_mean(name, network.skill_names)}"
            for name in unknown[:3]
        )
        raise BadInput(
            f"The query has no skill that this network knows.{hints}"
            " Separate skills with commas; `exes skills NETWORK` lists them."
        )
    context = None if question.context is None else json.dumps(question.context)
    return Query(tuple(keywords.values()), tuple(unknown), question.text, context)


def resolve_eligible(network: Network, question: Question) -> bytes | None:
    """`Inquiry.eligible_bits` for the question's `candidates` and `exclude`."""
    if question.candidates is None and not question.exclude:
        return None
    eligible = np.full(network.n_people, question.candidates is None)
    eligible[[network.person(person) for person in question.candidates or []]] = True
    eligible[[network.person(person) for person in question.exclude]] = False
    if not eligible.any():
        raise BadInput("Nobody is eligible. Widen `candidates`, or shorten `exclude`.")
    return np.packbits(eligible).tobytes()


def resolve_k(k: int | None, n_people: int, n_eligible: int) -> int:
    if k is None:
        # Picking everyone would leave no decision to explain.
        return min(DEFAULT_K, (n_eligible + 1) // 2)
    if not 1 <= k <= n_people:
        raise BadInput(f"k is {k}. Give a k from 1 to {n_people}, the number of people.")
    return k


def resolve_edits(network: Network, query: Query, edits: Sequence[Edit]) -> EditTable:
    """Refuses an edit that contradicts the network, the query or another edit."""
    rows = list(dict.fromkeys(_resolve_edit(network, query, edit) for edit in edits))
    table = EditTable.of(*zip(*rows, strict=True)) if rows else EditTable.join([])
    cells, counts = np.unique(table.cells(), return_counts=True)
    if (counts > 1).any():
        clash = describe_edits(network, query, table.take(table.cells() == cells[counts.argmax()]))
        both = " and ".join(edit.model_dump_json() for edit in clash[:2])
        raise BadInput(f"The edits {both} change the same thing. Keep one.")
    return table


def _resolve_edit(network: Network, query: Query, edit: Edit) -> tuple[Op, int, int, float]:
    op = Op[edit.op.upper()]
    adding = edit.op.startswith("add")
    weight = float(adding)
    if isinstance(edit, KeywordEdit):
        asked = {skill_key(query.name_of(k.skill, network)): k.skill for k in query.keywords}
        present = skill_key(edit.skill) in asked
        person = NOBODY
        target = asked[skill_key(edit.skill)] if present else network.skill(edit.skill)
        fact = f"The query {'already has' if present else 'does not have'} {edit.skill!r}"
    elif isinstance(edit, CollaborationEdit):
        person, target = network.person(edit.person), network.person(edit.other)
        if person == target:
            raise BadInput(f"{edit.person!r} cannot collaborate with themselves. Name two people.")
        present = target in network.collaborators(person)
        fact = (
            f"{edit.person!r} and {edit.other!r} {'already' if present else 'do not'} collaborate"
        )
    else:
        person, target = network.person(edit.person), network.skill(edit.skill)
        present = target in network.skills_of(person)
        fact = f"{edit.person!r} {'already has' if present else 'does not have'} {edit.skill!r}"
        weight = _weight_after(network, edit)
    if present == adding:
        raise BadInput(f"{fact}, so {edit.op} cannot apply. Leave that edit out.")
    return op, person, target, weight


def _weight_after(network: Network, edit: SkillEdit) -> float:
    if edit.op == "remove_skill":
        if edit.level is not None:
            raise BadInput("remove_skill takes no level. To lower one, use set_skill_level.")
        return 0.0
    if edit.level is not None:
        return network.weight_of(edit.level)
    if edit.op == "set_skill_level":
        raise BadInput(f"set_skill_level of {edit.skill!r} needs a `level`.")
    return network.usual_weight


def describe_edits(network: Network, query: Query, edits: EditTable) -> list[Edit]:
    """The inverse of `resolve_edits`."""
    columns = (edits.op, edits.person, edits.target, edits.weight)
    return [
        _describe_edit(network, query, Op(op), person, target, weight)
        for op, person, target, weight in zip(*(c.tolist() for c in columns), strict=True)
    ]


def _describe_edit(
    network: Network, query: Query, op: Op, person: int, target: int, weight: float
) -> Edit:
    if op in KEYWORD_OPS:
        return KeywordEdit.model_validate({"op": op.label, "skill": query.name_of(target, network)})
    named = {"op": op.label, "person": network.person_ids[person]}
    if op in COLLABORATION_OPS:
        return CollaborationEdit.model_validate(named | {"other": network.person_ids[target]})
    implied = op == Op.REMOVE_SKILL or (op == Op.ADD_SKILL and weight == network.usual_weight)
    level = None if implied else describe_level(network, weight)
    return SkillEdit.model_validate(named | {"skill": network.skill_names[target], "level": level})


def describe_level(network: Network, weight: float) -> str | float:
    return next((name for name in network.levels if network.weight_of(name) == weight), weight)


def describe_person(network: Network, person: int) -> Person:
    return Person(person=network.person_ids[person], name=network.person_names[person])
