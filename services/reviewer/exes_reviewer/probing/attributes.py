"""Change one person's attribute, or take a feature from everyone."""

import numpy as np
from scipy.sparse import triu

from exes_core.attributes import NO_LABEL
from exes_core.edits import REMOVE_COLLABORATION, REMOVE_SKILL, SET_ATTRIBUTE, EditTable
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_reviewer.probing.records import Removal, Swap
from exes_reviewer.probing.trial import Trial

SWAPPED_EACH_SIDE = 3


def swaps(
    trial: Trial, people: list[int], labels: dict[int, list[int]], rng: np.random.Generator
) -> list[Swap]:
    attributes, edits = trial.case.network.kept_attributes(), []
    for number, among in labels.items():
        for person in people:
            own = attributes.label_of(person, attributes.numbered(number))
            if own != NO_LABEL and own in among:
                edits.append((number, person, int(rng.choice([n for n in among if n != own]))))
    if not edits:
        return []
    # Probe the baseline again: with noise, someone who was just picked would tend to fall.
    tables = [EditTable.join([])] * len(people)
    tables += [EditTable.of(SET_ATTRIBUTE, person, n, label + 1) for n, person, label in edits]
    picked, ranks = trial.decisions([*people, *(person for _, person, _ in edits)], tables)
    return [
        Swap(*edit, int(ranks[was]), int(ranks[now]), bool(picked[was] != picked[now]))
        for now, edit in enumerate(edits, len(people))
        for was in [people.index(edit[1])]
    ]


def removal_edits(network: Network, removal: Removal) -> EditTable:
    if removal.op == REMOVE_SKILL:
        return EditTable.of(
            removal.op, network.holders[[removal.target]].indices, removal.target, 0
        )
    if removal.op == REMOVE_COLLABORATION:
        links = triu(network.collaborations, format="coo")
        return EditTable.of(removal.op, links.row, links.col, 0)
    others = np.flatnonzero(network.kept_attributes().table[:, [removal.label]].toarray() == 0)
    return EditTable.of(SET_ATTRIBUTE, others, removal.target, removal.label + 1)


def empties(query: Query, removal: Removal) -> bool:
    """Whether it takes away all that was asked for, so that everyone would tie."""
    asked = [keyword.skill for keyword in query.keywords]
    only_skills = query.from_text or not query.text
    return removal.op == REMOVE_SKILL and only_skills and asked == [removal.target]
