"""A keyword's field: everyone's least cost of reaching one of its holders, repaired under edits.

Costs are integers, so equal paths tie exactly. Stepping onto person p costs `steps[p]` > 0, and
ending at a holder costs their `fees` entry, which is `FAR` for everyone else.
"""

from heapq import heappop, heappush
from typing import Any

import numpy as np

from exes_core.arrays import Ints
from exes_core.kernels import kernel
from exes_teamformer.overlay import Links, neighbours

FAR = 1 << 30


@kernel
def repair(field: Ints, links: Links, steps: Ints, fees: Ints, changed: Ints) -> None:
    """Bring `field` up to date, given everyone whose fee or collaborations have changed.

    As in Ramalingam and Reps's method, the work grows only with the costs that move. From a field
    that is `FAR` throughout, with the holders as `changed`, this is Dijkstra's algorithm.
    """
    unsettled = _drop_unsupported(field, links, steps, fees, changed)
    heap: list[Any] = [np.int64(0)][:0]
    for person in unsettled:
        field[person] = _least_offer(field, links, steps, fees, person)
        if field[person] < FAR:
            heappush(heap, np.int64(field[person]) << 32 | person)
    while heap:
        entry = heappop(heap)
        cost, person = entry >> 32, entry & 0xFFFFFFFF
        if cost == field[person]:
            offer = cost + steps[person]
            for other in neighbours(links, person):
                if offer < field[other]:
                    field[other] = offer
                    heappush(heap, offer << 32 | other)


@kernel
def _least_offer(field: Ints, links: Links, steps: Ints, fees: Ints, person: int) -> int:
    least: int = fees[person]
    for other in neighbours(links, person):
        least = min(least, field[other] + steps[other])
    return least


@kernel
def _drop_unsupported(
    field: Ints, links: Links, steps: Ints, fees: Ints, changed: Ints
) -> list[int]:
    """Forget each cost that no path gives any more. Returns those people, and the changed."""
    doubtful: list[Any] = [np.int64(person) for person in changed]
    unsettled = doubtful.copy()
    while doubtful:
        person = doubtful.pop()
        cost = field[person]
        if cost < FAR and _least_offer(field, links, steps, fees, person) > cost:
            field[person] = FAR
            unsettled.append(person)
            for other in neighbours(links, person):
                if field[other] >= cost + steps[person]:
                    doubtful.append(np.int64(other))
    return unsettled


@kernel
def next_step(field: Ints, links: Links, steps: Ints, person: int) -> int:
    """The collaborator with the lowest id on a cheapest path from someone who is not its end."""
    chosen = FAR
    for other in neighbours(links, person):
        if field[other] + steps[other] == field[person]:
            chosen = min(chosen, other)
    return chosen
