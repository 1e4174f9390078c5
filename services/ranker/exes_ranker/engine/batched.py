"""Probes of network edits as batched torch operations: the same code on the CPU and on CUDA.

It does the engine's arithmetic on the engine's grid, so its outcomes are the same to the bit.
Keyword edits and `reference` probes take the engine's own paths.
"""

import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor
from torch.nn.functional import embedding_bag

from exes_core.arrays import Array, Ints, offsets_of
from exes_core.edits import NOBODY
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_core.ranking.rows import (
    Rows,
    blank_rows,
    outcomes_of,
    rank_among_themselves,
    wants_order_only,
)
from exes_core.torch_runtime import device_named
from exes_ranker.engine.changes import Changes, changes_of
from exes_ranker.engine.encoding import Encoding, Graph
from exes_ranker.engine.formulas import focus_of, kept_and_sent, kept_input, reach_of, score_of
from exes_ranker.engine.scoring import Scoring, Sums

OnDevice = Any
"""A `Graph` or `Sums` whose arrays are tensors."""

_CELLS_AT_ONCE = {"cpu": 2**22, "cuda": 2**27}
"""float64 cells in the largest temporaries; a few times this is in use at once."""


class _Sources(NamedTuple):
    """Each edited person of each set, and how the edits leave them."""

    keys: Tensor
    """set * people + person"""
    person: Tensor
    reach: Tensor
    direct: Tensor
    old: Tensor
    """(sources, hidden): x @ first before the edits."""
    new: Tensor
    teller: Tensor
    """For each end of an edited link: its source, the key of the other end, and +1 or -1."""
    link_keys: Tensor
    sign: Tensor


class _Network(NamedTuple):
    graph: OnDevice
    first: Tensor
    bias: Tensor
    cells: Tensor
    """person * skills + skill for each skill held, in rising order, and then one past them all."""
    levels: Tensor


def _runs(offsets: Tensor, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For the entries of these ragged rows: which of `rows` each is in, where it is stored, and
    where each row begins among them."""
    sizes = offsets[rows + 1] - offsets[rows]
    which, begins = torch.repeat_interleave(sizes), sizes.cumsum(0) - sizes
    stored = (offsets[rows] - begins)[which] + torch.arange(len(which), device=rows.device)
    return which, stored, begins


def _bags(table: Tensor, rows: Tensor, begins: Tensor, weights: Tensor | None = None) -> Tensor:
    return embedding_bag(rows, table, begins, mode="sum", per_sample_weights=weights)


class Batched:
    def __init__(self, device: str) -> None:
        self._device = device_named(device)
        self._network = cached(LRUCache(2), lock=threading.Lock())(self._move_network)
        self._query = cached(LRUCache(2), lock=threading.Lock())(self._move_query)

    def __call__(self, scoring: Scoring, probes: Probes) -> Outcomes:
        rows, changes = blank_rows(probes), changes_of(probes.sets, scoring)
        eligible = self._query(scoring)[1]
        for start, stop in self._spans(scoring.encoding, changes):
            offsets = changes.offsets[start : stop + 1]
            columns = (column[offsets[0] : offsets[-1]] for column in changes[1:])
            part = Changes._make([offsets - offsets[0], *columns])
            scores = self._scores(scoring, part)
            view = Rows._make(array[start:stop] for array in rows)
            _report_scores(scores, view)
            if not wants_order_only(probes):
                _rank(scores.masked_fill_(~eligible, -torch.inf), eligible, view)
        if wants_order_only(probes):
            rank_among_themselves(rows, scoring.eligible)
        return outcomes_of(rows, scoring.step)

    def _move(self, array: Array) -> Any:
        dtype = {"i": torch.int64, "f": torch.float64, "b": torch.bool}[array.dtype.kind]
        return torch.from_numpy(array).to(self._device).to(dtype)

    def _move_network(self, encoding: Encoding) -> _Network:
        parameters, held = encoding.weights.parameters, encoding.levels.tocoo()
        people, skills = held.shape
        cells = np.append(held.row.astype(np.int64) * skills + held.col, people * skills)
        arrays = (parameters.first, parameters.bias, cells, np.append(held.data, 0.0))
        return _Network(Graph(*map(self._move, encoding.graph)), *map(self._move, arrays))

    def _move_query(self, scoring: Scoring) -> tuple[OnDevice, Tensor]:
        arrays, settling = scoring.sums[:-1], scoring.sums.settling
        return Sums._make([*map(self._move, arrays), settling]), self._move(scoring.eligible)

    def _spans(self, encoding: Encoding, changes: Changes) -> Iterator[tuple[int, int]]:
        """Runs of sets that fit in memory together."""
        people, hidden = encoding.hidden.shape
        offsets, person = encoding.links.indptr, changes.person
        new = np.ones(len(person) + 1, bool)
        new[1:-1] = person[1:] != person[:-1]
        new[changes.offsets] = True
        starts = np.flatnonzero(new[:-1])
        heard = offsets_of(offsets[person[starts] + 1] - offsets[person[starts]] + 4)
        cells = heard[np.searchsorted(starts, changes.offsets)] * hidden
        cells += np.arange(len(cells)) * people
        bounds: Ints = np.unique(cells[:-1] // _CELLS_AT_ONCE[self._device.type], True)[1]
        return zip(bounds.tolist(), [*bounds[1:].tolist(), len(cells) - 1], strict=False)

    def _scores(self, scoring: Scoring, changes: Changes) -> Tensor:
        """(sets, people), in grid steps."""
        network, sums = self._network(scoring.encoding), self._query(scoring)[0]
        parameters, sets = scoring.encoding.weights.parameters, len(changes.offsets) - 1
        if not len(changes.person):
            return torch.tile(sums.scores, (sets, 1))
        sources = self._sources(network, sums, changes, parameters.crowding)
        keys, hidden = _first_layer(network, sources)
        return _second_layer(network.graph, sums, parameters.spread, sources, keys, hidden, sets)

    def _sources(
        self, network: _Network, sums: OnDevice, changes: Changes, crowding: float
    ) -> _Sources:
        graph, first = network.graph, network.first
        offsets, edited, target, link, level = map(self._move, changes)
        base = torch.repeat_interleave(offsets.diff()) * len(graph.reach)
        keys, source, counts = (base + edited).unique_consecutive(True, True)
        person, skills = keys % len(graph.reach), target * (link == 0)
        cells = edited * len(first) + skills
        found = torch.searchsorted(network.cells, cells)
        before = network.levels[found] * ((network.cells[found] == cells) & (link == 0))
        after, wanted = level * (link == 0), sums.wanted[skills]

        def plus(start: Tensor, values: Tensor) -> Tensor:
            return start[person].index_add_(0, source, values)

        direct = plus(sums.direct, (after * wanted).round() - (before * wanted).round())
        # Roots are taken by NumPy, since torch does not promise to round them the same way.
        degree = plus(graph.link_offsets.diff(), link).cpu().numpy()
        squares = plus(graph.squares, after * after - before * before).cpu().numpy()
        reach, focus = self._move(reach_of(degree)), self._move(focus_of(squares, crowding))

        _, held, begins = _runs(graph.skill_offsets, person)
        old = _bags(first, graph.skills[held], begins, graph.levels[held])
        new = old + _bags(first, skills, counts.cumsum(0) - counts, after - before)
        ends = link.nonzero()[:, 0]
        links = (source[ends], base[ends] + target[ends], link[ends])
        return _Sources(keys, person, reach, direct * focus, old, new, *links)


def _first_layer(network: _Network, sources: _Sources) -> tuple[Tensor, Tensor]:
    """The keys of everyone whose hidden row changes, in rising order, and their new rows."""
    graph, bias, old, new = network.graph, network.bias, sources.old, sources.new
    old_reach, new_reach = graph.reach[sources.person, None], sources.reach[:, None]
    message = (new * new_reach).round()
    own = kept_input(new, new_reach, bias).round() - kept_input(old, old_reach, bias).round()
    relinked = message[sources.teller] * sources.sign[:, None]
    vectors = torch.cat([message - (old * old_reach).round(), own, relinked])

    sender, stored, _ = _runs(graph.link_offsets, sources.person)
    hearers = (sources.keys - sources.person)[sender] + graph.links[stored]
    keys, order = torch.cat([hearers, sources.keys, sources.link_keys]).sort()
    keys, counts = keys.unique_consecutive(return_counts=True)
    rows = torch.cat([sender, torch.arange(len(own), len(vectors), device=sender.device)])
    hidden = _bags(vectors, rows[order], counts.cumsum(0) - counts)
    return keys, hidden.add_(graph.hidden[keys % len(graph.reach)])


def _second_layer(
    graph: OnDevice,
    sums: OnDevice,
    spread: float,
    sources: _Sources,
    keys: Tensor,
    hidden: Tensor,
    sets: int,
) -> Tensor:
    person, places = keys % len(graph.reach), torch.searchsorted(keys, sources.keys)
    readout = hidden.relu_().mul_(sums.direction).round_().sum(1)
    reach, direct = graph.reach[person], sums.direct[person] * graph.focus[person]
    reach[places], direct[places] = sources.reach, sources.direct
    kept, sent = kept_and_sent(readout, direct, reach, spread)
    sent.round_()

    # Sums of whole numbers are exact, so the order of atomic additions does not matter.
    received = sums.received.repeat(sets)
    sender, stored, _ = _runs(graph.link_offsets, person)
    hearers = (keys - person)[sender] + graph.links[stored]
    received.index_add_(0, hearers, (sent - sums.sent[person])[sender])
    received.index_add_(0, sources.link_keys, sent[places[sources.teller]] * sources.sign)
    scores: Tensor = score_of(sums.kept, graph.reach, received.view(sets, -1), sums.settling)
    scores.view(-1)[keys] = score_of(kept, reach, received[keys], sums.settling)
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
