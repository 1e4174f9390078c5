"""The features that most often decide a pick."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from exes_client.schemas.reviews import Driver
from exes_core.edits import COLLABORATIONS, NOBODY, REMOVE_COLLABORATION
from exes_core.edits.dispatch import family_of
from exes_core.edits.table import Row
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_reviewer.probing.records import Seen

_MOST_OF_A_FAMILY, _MOST_IF_RARE, _RARE = 10, 3, 0.02
_LEAST_SEARCHES = 2


def drivers_of(network: Network, examined: Sequence[Seen]) -> list[Driver]:
    """Rank features by how often they decide a pick, families first. Searches weigh equally."""
    searches = [each for each in examined if each.judged]
    shares: dict[str | Row, float] = defaultdict(float)
    times = Counter[str | Row]()
    for search in searches:
        keys: list[str | Row] = []
        for pick in search.judged:
            keys += [*pick.families, *["ties"] * pick.tied]
            keys += (_feature(pick.person, *each) for each in pick.features)
        times.update(set(keys))
        for key in keys:
            shares[key] += 1 / len(search.judged) / len(searches)
    # Bonferroni correction, since the largest of many estimates tends to be too high.
    z = float(ndtri(1 - 0.025 / max(len(shares), 1)))
    drivers, listed = [], Counter[str]()
    for key in sorted(shares, key=lambda key: (not isinstance(key, str), -shares[key], key)):
        share = round(shares[key], 9)
        figures = {"share": share, **_wilson(share, len(searches), z)}
        if isinstance(key, str):
            drivers.append(Driver(over=key, feature=None, **figures))
        elif times[key] >= _LEAST_SEARCHES:
            listed[over := family_of(key.op).name] += 1
            if listed[over] <= (_MOST_OF_A_FAMILY if share >= _RARE else _MOST_IF_RARE):
                drivers.append(Driver(over=over, feature=feature_of(network, key), **figures))
    return drivers


def feature_of(network: Network, row: Row) -> Any:
    if row.op == REMOVE_COLLABORATION and row.person == NOBODY:
        return {"over": COLLABORATIONS.name}
    return family_of(row.op).describe(network, Query(()), row)


def _feature(person: int, op: int, target: int) -> Row:
    if op == REMOVE_COLLABORATION:
        return Row(op, min(person, target), max(person, target), 0)
    return Row(op, NOBODY, target, 0)


def _wilson(share: float, count: int, z: float) -> dict[str, Any]:
    centre, shrunk = share + z * z / (2 * count), 1 + z * z / count
    reach = z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    return {"low": round((centre - reach) / shrunk, 9), "high": round((centre + reach) / shrunk, 9)}
