"""Translate between what users write (names and ids) and what systems take (numbers)."""

import json

import numpy as np

from exes_client.errors import BadInput, did_you_mean
from exes_client.schemas.common import Person, QueryRequest, QuerySkill
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network, skill_key

DEFAULT_K = 10


def resolve_query(network: Network, question: QueryRequest, *, reads_text: bool = False) -> Query:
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


def resolve_eligible(network: Network, question: QueryRequest) -> bytes | None:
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


def describe_person(network: Network, person: int) -> Person:
    return Person(person=network.person_ids[person], name=network.person_names[person])
