"""Probes of network edits as batched torch operations: the same code on the CPU and on CUDA.

It does the engine's arithmetic on the engine's grid, so its outcomes are the same to the bit.
Keyword edits and `reference` probes take the engine's own paths.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor
from torch.nn.functional import embedding_bag

from exes_core.arrays import Array, Ints, offsets_of
from exes_core.bundle import Bundle
from exes_core.edits import NOBODY
from exes_core.network import Network
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.protocols import System
from exes_core.torching import device_named
from exes_ranker.engine.changes import Changes, changes_of
from exes_ranker.engine.encoding import Encoding, Graph
from exes_ranker.engine.formulas import focus_of, kept_and_sent, kept_input, reach_of, score_of
from exes_ranker.engine.ranker import BuiltInRanker
from exes_ranker.engine.rows import (
    Rows,
    blank_rows,
    outcomes_of,
    rank_among_themselves,
    wants_order_only,
)
from exes_ranker.engine.scoring import Scoring, Sums

_CELLS_AT_ONCE = {"cpu": 2**22, "cuda": 2**27}
"""float64 cells in the largest temporaries; a few times this is in use at once."""


def batched_ranker(network: Network, model: Bundle, device: str = "cpu") -> System:
    """`gcn` on `cpu`, `cuda` or `cuda:N`."""
    return BuiltInRanker(network, Encoding.of_gcn(network, model), _Batched(device_named(device)))


class _Sources(NamedTuple):
    """Each edited person of each set, and how the edits leave them."""

    owner: Array
    person: Array
    reach: Array
    direct: Array
    starts: Array
    """Where each one's changes begin. The fields below have an entry for each change."""
    source: Array
    target: Array
    link: Array
    more_level: Array


def _sources(scoring: Scoring, changes: Changes) -> _Sources:
    encoding, sums = scoring.encoding, scoring.sums
    owners = np.repeat(np.arange(len(changes.offsets) - 1), np.diff(changes.offsets))
    first = np.diff(owners << 32 | changes.person, prepend=-1) != 0
    source, person = np.cumsum(first) - 1, changes.person[first]
    is_skill = changes.link == 0
    skills, after = changes.target * is_skill, changes.level * is_skill
    before = np.zeros(len(skills))
    if is_skill.any():
        before[is_skill] = encoding.levels[changes.person[is_skill], skills[is_skill]]

    def total(values: Array) -> Array:
        return np.bincount(source, values, len(person))

    wanted = sums.wanted[skills]
    degree = encoding.links.indptr[person + 1] - encoding.links.indptr[person] + total(changes.link)
    squares = encoding.graph.squares[person] + total(after * after - before * before)
    direct = sums.direct[person] + total(np.rint(after * wanted) - np.rint(before * wanted))
    direct *= focus_of(squares, encoding.weights.parameters.crowding)
    per_person = (owners[first], person, reach_of(degree), direct, np.flatnonzero(first))
    return _Sources(*per_person, source, changes.target, changes.link, after - before)


def _runs(offsets: Tensor, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For the entries of these ragged rows: which of `rows` each is in, where it is stored, and
    where each row begins among them."""
    sizes = offsets[rows + 1] - offsets[rows]
    which, begins = torch.repeat_interleave(sizes), sizes.cumsum(0) - sizes
    stored = (offsets[rows] - begins)[which] + torch.arange(len(which), device=rows.device)
    return which, stored, begins


def _bags(table: Tensor, rows: Tensor, begins: Tensor, weights: Tensor | None = None) -> Tensor:
    return embedding_bag(rows, table, begins, mode="sum", per_sample_weights=weights)


class _Batched:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._network = cached(LRUCache(2), lock=threading.Lock())(self._move_network)
        self._query = cached(LRUCache(2), lock=threading.Lock())(self._move_query)

    def __call__(self, scoring: Scoring, probes: Probes) -> Outcomes:
        rows, changes = blank_rows(probes), changes_of(probes.sets, scoring)
        eligible = self._query(scoring)[1]
        for start, stop in self._spans(scoring.encoding, changes):
            offsets = changes.offsets[start : stop + 1]
            part = Changes(
                offsets - offsets[0], *(c[offsets[0] : offsets[-1]] for c in changes[1:])
            )
            scores = self._scores(scoring, _sources(scoring, part), stop - start)
            view = Rows(*(array[start:stop] for array in rows))
            _report_scores(scores, view)
            if not wants_order_only(probes):
                _rank(scores.masked_fill_(~eligible, -torch.inf), eligible, view)
        if wants_order_only(probes):
            rank_among_themselves(rows, scoring.eligible)
        return outcomes_of(rows, scoring.step)

    def _move(self, array: Array) -> Tensor:
        dtype = {"i": torch.int64, "f": torch.float64, "b": torch.bool}[array.dtype.kind]
        return torch.from_numpy(array).to(self._device).to(dtype)

    def _move_network(self, encoding: Encoding) -> tuple[Graph, Tensor, Tensor]:
        parameters = encoding.weights.parameters
        graph = Graph(*map(self._move, encoding.graph))
        return graph, self._move(parameters.first), self._move(parameters.bias)

    def _move_query(self, scoring: Scoring) -> tuple[Sums, Tensor]:
        return Sums(*map(self._move, scoring.sums[:-1]), scoring.sums.settling), self._move(
            scoring.eligible
        )

    def _spans(self, encoding: Encoding, changes: Changes) -> Iterator[tuple[int, int]]:
        """Runs of sets that fit in memory together."""
        people, hidden = encoding.hidden.shape
        offsets, person = encoding.links.indptr, changes.person
        new = np.diff(person, prepend=-1) != 0
        heard = offsets_of((offsets[person + 1] - offsets[person] + 4) * new + 1)
        cells = heard[changes.offsets] * hidden + np.arange(len(changes.offsets)) * people
        bounds: Ints = np.unique(cells[:-1] // _CELLS_AT_ONCE[self._device.type], True)[1]
        return zip(bounds.tolist(), [*bounds[1:].tolist(), len(cells) - 1], strict=False)

    def _scores(self, scoring: Scoring, edited: _Sources, sets: int) -> Tensor:
        """(sets, people), in grid steps."""
        graph, first, bias = self._network(scoring.encoding)
        sums, people = self._query(scoring)[0], len(graph.reach)
        if not len(edited.person):
            return sums.scores.repeat(sets, 1)
        sources = _Sources(*map(self._move, edited))
        own_keys = sources.owner * people + sources.person
        linked = sources.link.nonzero()[:, 0]
        teller, sign = sources.source[linked], sources.link[linked]
        link_keys = sources.owner[teller] * people + sources.target[linked]

        # Layer one: each source's corrections go to old collaborators, itself and edited links.
        _, cells, begins = _runs(graph.skill_offsets, sources.person)
        old = _bags(first, graph.skills[cells], begins, graph.levels[cells])
        skills = sources.target * (sources.link == 0)
        new = old + _bags(first, skills, sources.starts, sources.more_level)
        old_reach, new_reach = graph.reach[sources.person, None], sources.reach[:, None]
        message = (new * new_reach).round()
        own = kept_input(new, new_reach, bias).round() - kept_input(old, old_reach, bias).round()
        change = message - (old * old_reach).round()
        vectors = torch.cat([change, own, message[teller] * sign[:, None]])
        sender, stored, _ = _runs(graph.link_offsets, sources.person)
        keys = torch.cat(
            [sources.owner[sender] * people + graph.links[stored], own_keys, link_keys]
        )
        rest = torch.arange(len(own), len(vectors), device=self._device)
        keys, order = keys.sort()
        keys, counts = keys.unique_consecutive(return_counts=True)
        hidden = _bags(vectors, torch.cat([sender, rest])[order], counts.cumsum(0) - counts)
        person, places = keys % people, torch.searchsorted(keys, own_keys)
        hidden += graph.hidden[person]
        readout = hidden.relu_().mul_(sums.direction).round_().sum(1)
        reach, direct = graph.reach[person], sums.direct[person] * graph.focus[person]
        reach[places], direct[places] = sources.reach, sources.direct
        parameters = scoring.encoding.weights.parameters
        spread, settling = parameters.spread, parameters.settling
        kept, sent = kept_and_sent(readout, direct, reach, spread)
        sent.round_()

        # Layer two. Sums of whole numbers are exact, so the order of atomic adds is harmless.
        received = sums.received.repeat(sets)
        sender, stored, _ = _runs(graph.link_offsets, person)
        hearer = (keys - person)[sender] + graph.links[stored]
        received.index_add_(0, hearer, (sent - sums.sent[person])[sender])
        received.index_add_(0, link_keys, sent[places[teller]] * sign)
        scores: Tensor = score_of(sums.kept, graph.reach, received.view(sets, people), settling)
        scores.view(-1)[keys] = score_of(kept, reach, received[keys], settling)
        return scores


def _report_scores(scores: Tensor, rows: Rows) -> None:
    people = torch.from_numpy(rows.people).to(scores.device).long()
    rows.scores[:] = (scores.gather(1, people.clamp(min=0)) * (people != NOBODY)).cpu().numpy()


def _rank(scores: Tensor, eligible: Tensor, rows: Rows) -> None:
    """The ineligible must score minus infinity."""
    people = torch.from_numpy(rows.people).to(scores.device).long()
    ranked, own = (people != NOBODY) & eligible[people], scores.gather(1, people.clamp(min=0))
    others = torch.arange(scores.shape[1], device=scores.device)
    counts = people.new_zeros((*people.shape, 3))
    for column in range(people.shape[1]):
        score, person = own[:, column, None], people[:, column, None]
        equal = scores == score
        cases = (scores > score, equal & (others < person), equal & (others > person))
        counts[:, column] = torch.stack([case.sum(1, dtype=torch.int32) for case in cases], 1)
    rows.ranks[:] = (1 + counts[..., :2].sum(2)).masked_fill(~ranked, UNRANKED).cpu().numpy()
    rows.ties[:] = (counts[..., 1:] * ranked[..., None]).cpu().numpy()
    if top := min(rows.listed.shape[1], int(eligible.sum())):
        listed, listed_scores = _first(scores, top)
        rows.listed[:, :top] = listed.cpu().numpy()
        rows.listed_scores[:, :top] = listed_scores.cpu().numpy()


def _first(scores: Tensor, top: int) -> tuple[Tensor, Tensor]:
    """`topk` breaks ties as it likes, so it only gives the bar; ids decide who at the bar is in."""
    best = scores.topk(top).values
    bar = best[:, -1:]
    room = (best == bar).sum(1, keepdim=True)
    level = scores == bar
    chosen = (scores > bar) | (level & (level.cumsum(1, dtype=torch.int32) <= room))
    people = chosen.nonzero()[:, 1].view(-1, top)
    ordered, order = scores.gather(1, people).sort(dim=1, descending=True, stable=True)
    return people.gather(1, order), ordered
