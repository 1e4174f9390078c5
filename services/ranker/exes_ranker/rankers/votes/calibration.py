"""Choose how votes fade, by how well the earlier works find the members of the latest ones."""

from dataclasses import asdict

import numpy as np

from exes_client.schemas.common import MAX_TEXT
from exes_core.bundle import Bundle
from exes_core.computed import VOTING
from exes_core.inquiry import Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.origin import run_numbers
from exes_core.ranking.scores import first_ranked
from exes_core.retrieval.index import WorkIndex
from exes_core.selection import best_first
from exes_ranker.rankers.votes.voting import Voting, ages_of, votes_of

_DATED = Voting(6, 3 * 365)
_OTHERS = [Voting(power, days) for power in (6, 3) for days in (None, 3 * 365, 365, 120, 40)]
_LATEST_SHARE = 0.1
_FEWEST_QUERIES, _MOST_QUERIES = 20, 200
_NEAREST_ENTRIES = 2000
_LISTED = 10
_SURENESS = 1.5
"""Standard errors by which another choice must beat the usual one."""


def voting_for(network: Network, index: WorkIndex) -> Voting:
    assert network.origin is not None
    chosen = network.origin.computed.get(
        VOTING, lambda: Bundle(meta=asdict(_choose(network, index)))
    )
    return Voting(**chosen.meta)


def _choose(network: Network, index: WorkIndex) -> Voting:
    assert network.origin is not None
    records, entries = network.origin.records, index.entries
    dates = np.sort(records.dates[~np.isnat(records.dates)])
    if not len(dates) or (start := dates[int(len(dates) * (1 - _LATEST_SHARE))]) == dates[0]:
        return Voting()
    if len(latest := np.flatnonzero(records.dates >= start)) < _FEWEST_QUERIES:
        return Voting()
    works, sizes = run_numbers(entries.entry_offsets), np.diff(entries.entry_offsets)
    earlier = (records.dates[works] < start) & ~(entries.dates >= start)
    ages = ages_of(entries.dates, int(start.view(np.int64)))
    found: list[list[float]] = []
    for work in np.random.default_rng(0).permutation(latest)[:_MOST_QUERIES].tolist():
        checkpoint()
        text = ". ".join([records.titles[work], records.texts[work], *records.tags_of(work)])
        scores = index.entry_scores(index.scores([Query((), text=text[:MAX_TEXT])])[:, 0]) * earlier
        near = first_ranked(scores, scores > 0, _NEAREST_ENTRIES)
        people, voters = np.unique(entries.people[near], return_inverse=True)
        members = entries.people[slice(*entries.entry_offsets[work : work + 2])]
        found.append([])
        for voting in (_DATED, *_OTHERS):
            factors = voting.factors(ages[near], sizes[works[near]])
            votes = votes_of(scores[near], 1 / float(scores.max() or 1), voting.power, factors)
            listed = people[best_first(np.bincount(voters, votes).astype(float), _LISTED)]
            found[-1].append(len(set(listed.tolist()) & set(members.tolist())) / len(members))
    recalls = np.array(found)
    gains = recalls[:, 1:] - recalls[:, :1]
    sure = gains.mean(axis=0) - _SURENESS * gains.std(axis=0) / np.sqrt(len(gains))
    return _OTHERS[sure.argmax()] if sure.max() > 0 else _DATED
