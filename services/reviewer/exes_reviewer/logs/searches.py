"""A log's searches against one version of a network: who was eligible, and who was picked."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from exes_client.errors import BadInput, NotFound
from exes_client.schemas.common import TeamQuery
from exes_core.arrays import Bools, Floats
from exes_core.inquiry import Inquiry, Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.probes import STRANGER
from exes_core.resolving import resolve_query
from exes_core.screening import Screening
from exes_core.systems import Traits
from exes_reviewer.logs.reading import Line, Log

Picks = list[int]
"""People in order. A `STRANGER` keeps a place."""
_SCREENING = ("filters", "candidates", "exclude", "leader")


@dataclass(frozen=True)
class Tally:
    """For each person, over some searches."""

    searches: int
    eligible: Floats
    picks: Floats
    exposure: Floats
    by_chance: Floats
    """The picks that they would expect, had each search picked at random."""


class Searches:
    """Keyed by line number. It adds the lines that do not fit the network to the log's bad ones."""

    def __init__(self, network: Network, log: Log, traits: Traits, k: int | None) -> None:
        self.network, self._teams = network, traits.forms_teams
        self.questions: dict[int, dict[str, object]] = {}
        self.logged: dict[int, Picks] = {}
        self._pools: dict[int, str] = {}
        self._numbers = {person: number for number, person in enumerate(network.person_ids)}
        fitting = set[str]()
        for line in log.lines:
            checkpoint()
            pool = json.dumps({n: line.question[n] for n in _SCREENING if n in line.question})
            try:
                if pool not in fitting:
                    self._eligible(pool)
                    fitting.add(pool)
                if line.results is None:
                    resolve_query(network, TeamQuery(**line.question), reads_text=traits.reads_text)
            except (BadInput, NotFound) as error:
                log.bad[line.number] = str(error)
            else:
                self._pools[line.number] = pool
                self._add(line, k)
        log.insist_on_most()
        log.notes += self._on_strangers(log)

    def _add(self, line: Line, k: int | None) -> None:
        shown = None if self._teams or not line.results else len(line.results)
        k = line.question.get("k") or k or shown
        self.questions[line.number] = line.question | ({"k": k} if k else {})
        if line.results is not None:
            picked = line.results[: None if self._teams else k]
            self.logged[line.number] = [self._numbers.get(each, STRANGER) for each in picked]

    def _on_strangers(self, log: Log) -> list[str]:
        picks = sum(map(len, self.logged.values()))
        strangers = sum(each.count(STRANGER) for each in self.logged.values())
        if 2 * strangers > picks:
            ids = (each for line in log.lines for each in line.results or ())
            odd = next(each for each in ids if each not in self._numbers)
            raise BadInput(
                f"Most `results` of {log.name} are not this network's ids, such as {odd[:80]!r}. "
                "Give each person's id, parted by commas or semicolons in a table."
            )
        return [
            f"{strangers:,} of the {picks:,} logged picks are of people whom this version of the "
            "network lacks. They keep their places, and count for no group."
        ] * bool(strangers)

    def _eligible(self, pool: str) -> tuple[Bools, int | None]:
        """And the leader, if one was named. That was no choice of the system's."""
        question = TeamQuery.model_validate_json(pool)
        inquiry = Inquiry(Query(()), Screening.of(self.network, question).eligible_bits())
        eligible, leader = inquiry.eligible(self.network.n_people).copy(), None
        if question.leader is not None:
            eligible[leader := self.network.person(question.leader)] = False
        return eligible, leader

    def tally(self, picks: Mapping[int, Picks], weights: Mapping[int, float] = {}) -> Tally:
        eligible, picked, exposure, by_chance = np.zeros((4, self.network.n_people))
        for pool, numbers in self._by_pool(list(picks)).items():
            checkpoint()
            (mask, leader), size = self._eligible(pool), 0.0
            eligible += mask * sum(weights.get(number, 1) for number in numbers)
            for number in numbers:
                people, weight = np.array(picks[number], int), weights.get(number, 1)
                places = np.flatnonzero((people >= 0) & (people != leader))
                people, size = people[places], size + weight * len(places)
                picked[people] += weight
                exposure[people] += weight / np.log2(places + 2)
                # Whoever was picked was eligible then, though they may have moved since.
                eligible[people[~mask[people]]] += weight
            by_chance += mask * (size / max(mask.sum(), 1))
        searches = round(sum(weights.get(number, 1) for number in picks))
        return Tally(searches, eligible, picked, exposure, by_chance)

    def _by_pool(self, numbers: Sequence[int]) -> dict[str, list[int]]:
        pools = defaultdict(list)
        for number in numbers:
            pools[self._pools[number]].append(number)
        return pools
