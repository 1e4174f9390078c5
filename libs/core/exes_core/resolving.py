"""Translate between what users write (names and ids) and what systems take (numbers)."""

import json

import numpy as np

from exes_client.errors import BadInput, did_you_mean, quoted
from exes_client.schemas.common import Person, QueryRequest, QuerySkill, WorkInfo
from exes_core.cleaning import skill_key
from exes_core.edits import NOBODY
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network
from exes_core.suggesting import similar
from exes_core.text.skills import SkillFinder
from exes_core.text.words import TOKEN

DEFAULT_K = 10
_MOST_PARTS = 6


def resolve_query(network: Network, question: QueryRequest, *, reads_text: bool = False) -> Query:
    """A system that `reads_text` gets unknown skills and text as they are. For any other, the
    skills that they name are found."""
    keywords: dict[int | str, Keyword] = {}
    spelt_out: list[Keyword] = []
    unknown: list[str] = []
    for asked in asked_skills(network, question):
        least = 0.0 if asked.least_level is None else network.weight_of(asked.least_level)
        skill = network.find_skill(asked.skill)
        if skill is None and not reads_text and (parts := skills_within(network, asked.skill)):
            spelt_out += (Keyword(part, asked.weight, least) for part in parts)
            continue
        key = skill_key(asked.skill) if skill is None else skill
        if skill is None:
            skill = keywords[key].skill if key in keywords else network.n_skills + len(unknown)
            unknown += [asked.skill.strip()] * (key not in keywords)
        keyword = Keyword(skill, asked.weight, least)
        if keywords.setdefault(key, keyword) != keyword:
            raise BadInput(f"The query names {asked.skill!r} twice, in different ways. Keep one.")
    for keyword in spelt_out:
        keywords.setdefault(keyword.skill, keyword)
    text = question.text if question.text and question.text.strip() else None
    context = None if question.context is None else json.dumps(question.context)
    if not keywords and not text:
        raise BadInput("The query is empty. Name at least one skill, or give `text`.")
    if not keywords and text and not reads_text:
        return Query(_keywords_in(network, text), (), text, context, from_text=True)
    if len(unknown) == len(keywords) and not reads_text:
        hints = "".join(f" {name!r} is unknown.{_hint(network, name)}" for name in unknown[:3])
        raise BadInput(
            f"The query has no skill that this network knows.{hints}"
            " Separate skills with commas; `exes skills NETWORK` lists them."
        )
    return Query(tuple(keywords.values()), tuple(unknown), text, context)


def asked_skills(network: Network, question: QueryRequest) -> list[QuerySkill]:
    asked = (QuerySkill(skill=item) if isinstance(item, str) else item for item in question.query)
    found: list[QuerySkill] = []
    parts = [each for each in asked if skill_key(each.skill)]
    while parts:
        whole, count = _with_commas(network, parts)
        found.append(whole)
        del parts[:count]
    return found


def _with_commas(network: Network, parts: list[QuerySkill]) -> tuple[QuerySkill, int]:
    """The first skill, and how many parts it takes. A typed query was split at every comma, also
    at those in `Health, Safety and Environment`. Parts that are all skills are meant as such."""
    for count in range(min(len(parts), _MOST_PARTS), 1, -1):
        names = [each.skill.strip() for each in parts[:count]]
        plain = all(each == QuerySkill(skill=each.skill) for each in parts[: count - 1])
        if plain and None in map(network.find_skill, names):
            for whole in (", ".join(names), ",".join(names)):
                if network.find_skill(whole) is not None:
                    return parts[count - 1].model_copy(update={"skill": whole}), count
    return parts[0], 1


def skills_within(network: Network, name: str) -> list[int]:
    """The skills that make up the whole of an unknown name of several words. A single word that
    only resembles a skill is more likely a slip."""
    found = SkillFinder.of(network).find(name)
    return found.skills if found.complete and sum(map(bool, TOKEN.findall(name))) > 1 else []


def suggestions_for(network: Network, name: str) -> list[str]:
    near = similar(name, [*network.skill_names, *network.aliases])
    skills = (network.find_skill(each) for each in near)
    return list(dict.fromkeys(network.skill_names[skill] for skill in skills if skill is not None))


def _hint(network: Network, name: str) -> str:
    near = suggestions_for(network, name)
    return f" Did you mean {quoted(near)}?" if near else did_you_mean(name, network.skill_names)


def _keywords_in(network: Network, text: str) -> tuple[Keyword, ...]:
    if not (skills := SkillFinder.of(network).find(text).skills):
        other = ", or ask the system `votes`" if network.works else ""
        raise BadInput(
            "This system reads only skills, and the text names none that this network knows. "
            f"Name some in the query{other}."
        )
    return tuple(map(Keyword, sorted(skills)))


def resolve_k(k: int | None, n_people: int, n_eligible: int) -> int:
    if k is None:
        # Picking everyone would leave no decision to explain.
        return min(DEFAULT_K, (n_eligible + 1) // 2)
    if not 1 <= k <= n_people:
        raise BadInput(f"k is {k}. Give a k from 1 to {n_people}, the number of people.")
    return k


def describe_person(network: Network, person: int) -> Person:
    return Person(person=network.person_ids[person], name=network.person_names[person])


def describe_work(network: Network, work: int, person: int = NOBODY) -> WorkInfo:
    """With the link to this person's own part, if it has one."""
    assert network.origin is not None
    records = network.origin.records
    entries = range(*records.member_offsets[work : work + 2])
    own = (records.member_links[at] for at in entries if records.member_ids[at] == person)
    return WorkInfo(
        work=records.ids[work],
        title=records.titles[work],
        link=next(own, "") or records.links[work] or None,
        date=records.dates[work].item(),
        members=[network.person_ids[each] for each in np.unique(records.member_ids[entries])],
    )
