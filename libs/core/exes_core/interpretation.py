"""Say where a question was not read as it was written, and who matches none of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exes_client.schemas.common import QueryRequest
from exes_core.arrays import Ints
from exes_core.cleaning import skill_key
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network
from exes_core.probes import STRANGER
from exes_core.resolving import asked_skills, skills_within, suggestions_for
from exes_core.systems import Traits

_MOST_SUGGESTED = 10


def interpretation(
    network: Network, question: QueryRequest, query: Query, reads_unknown: bool
) -> dict[str, Any]:
    """Fields of a `Provenance`."""
    read_as = {}
    for name in (each.skill.strip() for each in asked_skills(network, question)):
        skill = network.find_skill(name)
        if skill is not None and skill_key(network.skill_names[skill]) != skill_key(name):
            read_as[name] = [network.skill_names[skill]]
        elif skill is None and skill_key(name) not in map(skill_key, query.unknown):
            read_as[name] = [network.skill_names[part] for part in skills_within(network, name)]
    near = {name: suggestions_for(network, name) for name in query.unknown[:_MOST_SUGGESTED]}
    known = [keyword for keyword in query.keywords if keyword.skill < network.n_skills]
    unmet = [each for each in known if each.least and not len(holders_of(network, each))]
    fields = {
        "text": query.text,
        "filters": question.filters,
        "dropped_skills": [] if reads_unknown else list(query.unknown),
        "suggestions": {name: skills for name, skills in near.items() if skills},
        "read_as": read_as,
        "skills_from_text": [network.skill_names[each.skill] for each in known if query.from_text],
        "unmet_levels": [network.skill_names[each.skill] for each in unmet],
    }
    return {name: value for name, value in fields.items() if value}


def holders_of(network: Network, keyword: Keyword) -> Ints:
    """Those who have its skill at its least level."""
    if keyword.skill >= network.n_skills:
        return np.zeros(0, np.int32)
    holders = network.holders
    row = slice(holders.indptr[keyword.skill], holders.indptr[keyword.skill + 1])
    return np.asarray(holders.indices[row][holders.data[row] >= keyword.least])


def matching_nothing(
    network: Network, query: Query, traits: Traits, people: Sequence[int], scores: Sequence[Any]
) -> list[bool]:
    """Whether each person, and everyone they work with, has none of the skills asked for. Where a
    system reads text too, only its own word can tell."""
    if traits.zero_is_no_match:
        return [score == 0 for score in scores]
    if traits.reads_text and (query.text or query.unknown):
        return [False] * len(people)
    holds = np.zeros(network.n_people, bool)
    for keyword in query.keywords:
        holds[holders_of(network, keyword)] = True
    return [
        # It may have found a skill's name in a biography.
        not (
            (traits.reads_text and score) or holds[each] or holds[network.collaborators(each)].any()
        )
        for each, score in zip(people, scores, strict=True)
    ]


def on_strangers(listed: Ints) -> list[str]:
    """A note, if the system picked people whom this version of the network lacks."""
    if not (count := int(np.count_nonzero(listed == STRANGER))):
        return []
    who = "someone" if count == 1 else f"{count:,} people"
    return [
        f"The system also picks {who} whom this version of the data does not have yet. They keep "
        "their place, but are not shown."
    ]
