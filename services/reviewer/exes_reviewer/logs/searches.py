"""A log's searches against one version of a network: who was eligible, and who was picked."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from exes_client.errors import BadInput, NotFound, quoted
from exes_client.schemas.common import TeamQuery
from exes_core.arrays import Bools, Floats
from exes_core.inquiry import Inquiry, Query
from exes_core.interrupts import checkpoint
from exes_core.network import Network
from exes_core.probes import STRANGER
from exes_core.resolving import resolve_query
from exes_core.screening import Screening
from exes_core.systems import Traits
from exes_reviewer.logs.lines import Line
from exes_reviewer.logs.reading import Log
from exes_reviewer.phrases import searches

Picks = list[int]
"""Person numbers in rank order, with `STRANGER` for anyone whom the network lacks."""
_SCREENING = ("filters", "candidates", "exclude", "leader")


@dataclass(frozen=True)
class Tally:
    """Per-person totals over a set of searches."""

    searches: int
    eligible: Floats
    picks: Floats
    exposure: Floats
    by_chance: Floats
    """The picks that they would expect, had each search picked at random."""


class Searches:
    """A log's searches by line number. Lines that do not fit the network go in `log.bad`."""

    def __init__(self, network: Network, log: Log, traits: Traits, k: int | None) -> None:
        self.network, self._teams = network, traits.forms_teams
        self.questions: dict[int, dict[str, Any]] = {}
        self.logged: dict[int, Picks] = {}
        self._pools: dict[int, str] = {}
        self._numbers = {person: number for number, person in enumerate(network.person_ids)}
        fitting, unknown = set[str](), list[tuple[str, ...]]()
        for line in log.lines:
            checkpoint()
            pool = json.dumps({n: line.question[n] for n in _SCREENING if n in line.question})
            try:
                if pool not in fitting:
                    self._eligible(pool)
                    fitting.add(pool)
                if "leader" in line.question and not self._teams:
                    raise BadInput("It names a `leader`, so it is of a team. Review those apart.")
                # Keep a line with logged results, even if its query is no longer valid.
                with suppress(*[BadInput] * (line.results is not None)):
                    asked = TeamQuery(**line.question)
                    unknown.append(
                        resolve_query(network, asked, reads_text=traits.reads_text).unknown
                    )
            except (BadInput, NotFound) as error:
                log.bad[line.number] = str(error)
            else:
                self._pools[line.number] = pool
                self._add(line, k)
        log.insist_on_most()
        log.notes += self._on_strangers(log)
        if names := Counter(name[:80] for each in unknown for name in each):
            log.notes.append(
                f"In {searches(sum(map(bool, unknown)))}, a skill is asked for that nobody has on "
                f"record, most often {quoted(name for name, _ in names.most_common(3))}."
            )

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
                "Give each person's id, separated by commas or semicolons in a table."
            )
        return [
            f"{strangers:,} of the {picks:,} logged picks are of people whom this version of the "
            "network lacks. They keep their places, and count for no group."
        ] * bool(strangers)

    def _eligible(self, pool: str) -> tuple[Bools, int | None]:
        """The eligible people and the named leader, who is excluded as not the system's choice."""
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
                # Anyone picked was eligible at the time, even if their attributes have changed
                # since.
                eligible[people[~mask[people]]] += weight
            by_chance += mask * (size / max(int(mask.sum()), 1))
        count = round(sum(weights.get(number, 1) for number in picks))
        return Tally(count, eligible, picked, exposure, by_chance)

    def left_out(self, among: Bools, count: int) -> list[tuple[int, int]]:
        """Some searches, each with one of these people who is not eligible for it."""
        found, among = list[tuple[int, int]](), among.copy()
        for pool, numbers in self._by_pool(list(self._pools)).items():
            barred = np.flatnonzero(among & ~self._eligible(pool)[0])
            found += zip(numbers, barred[: count - len(found)].tolist(), strict=False)
            among[[person for _, person in found]] = False
            if len(found) == count:
                break
        return found

    def _by_pool(self, numbers: Sequence[int]) -> dict[str, list[int]]:
        pools = defaultdict(list)
        for number in numbers:
            pools[self._pools[number]].append(number)
        return pools
