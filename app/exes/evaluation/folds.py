"""Choose the works to test on, and derive each fold's network without them."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from scipy.sparse import csr_array

from exes_client.errors import BadInput
from exes_client.schemas.common import MAX_TEXT
from exes_core.arrays import Bools, Ints
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network
from exes_core.text.skills import SkillFinder
from exes_core.works import Works
from exes_ingest.building import hold_out

DEFAULT_FOLDS = 5
_LATEST_SHARE = 0.2


@dataclass(frozen=True)
class Fold:
    train: Network
    """Its skills, collaborations and works owe nothing to the test works."""
    skills: csr_array
    """(test works, the skills of `train`)"""
    members: csr_array
    """(test works, people)"""
    titles: list[str]
    texts: list[str]
    """Each with its title."""
    skipped: int

    def queries(self, form: str, reads_text: bool) -> list[Query]:
        """A system that reads no text is asked for the skills that the text names."""
        queries = []
        for skills, title, text in zip(rows_of(self.skills), self.titles, self.texts, strict=True):
            asked, found = skills.tolist() * (form != "text"), form == "text" and not reads_text
            asked = sorted(SkillFinder.of(self.train).find(text).skills) if found else asked
            wording = title if form == "skills" else text
            queries.append(Query(tuple(map(Keyword, asked)), text=wording or None, from_text=found))
        return queries


def rows_of(matrix: csr_array) -> list[Ints]:
    return np.split(matrix.indices, matrix.indptr[1:])[:-1]


def random_folds(works: Works, folds: int, seed: int) -> list[Bools]:
    if len(works) < folds:
        raise BadInput(
            f"The network has {len(works)} works, too few for {folds} folds. "
            "Give fewer `folds`, or import more works."
        )
    fold_of = np.random.default_rng(seed).permutation(len(works)) % folds
    return [fold_of == fold for fold in range(folds)]


def time_split(works: Works, since: date | None) -> tuple[Bools, Bools, date]:
    """The test works, those kept from training, and the first day of the test.

    A work without a date could be from the future, so it is in neither training nor test.
    """
    undated = np.isnat(works.dates)
    days = np.sort(works.dates[~undated])
    if not len(days) or days[0] == days[-1]:
        raise BadInput("A time split needs works of two or more dates. Use the split 'folds'.")
    if since is None:
        second_day = days[np.searchsorted(days, days[0], side="right")]
        since = max(days[int(len(days) * (1 - _LATEST_SHARE))], second_day).item()
    if not days[0] < np.datetime64(since) <= days[-1]:
        raise BadInput(
            f"`since` is {since}, but the works run from {days[0]} to {days[-1]}. "
            "Give a date after the first and no later than the last."
        )
    tested = works.dates >= np.datetime64(since)
    return tested, tested | undated, since


def make_fold(network: Network, tested: Bools, held: Bools, most: int, seed: int) -> Fold:
    """Hold out `held`, and sample up to `most` queries from `tested`, a subset of them."""
    assert network.origin is not None
    split = hold_out(network, held)
    rows = np.flatnonzero(tested[held] & (np.diff(split.queries.indptr) > 0))
    skipped = int(tested.sum()) - len(rows)
    rows = np.sort(np.random.default_rng(seed).permutation(rows)[:most])
    records = network.origin.records.take(np.flatnonzero(held)[rows])
    titles, bodies = list(records.titles), records.texts
    texts = [
        f"{title}\n{body}".strip()[:MAX_TEXT] for title, body in zip(titles, bodies, strict=True)
    ]
    return Fold(split.train, split.queries[rows], split.members[rows], titles, texts, skipped)


def without_dates(fold: Fold) -> Fold:
    """Works held out at random come from all times, so recency says nothing about them."""
    train = fold.train
    if train.origin is None or train.works is None:
        return fold
    records = train.origin.records
    dates, member_dates = (
        np.full_like(each, "NaT") for each in (records.dates, records.member_dates)
    )
    origin = replace(train.origin, records=replace(records, dates=dates, member_dates=member_dates))
    return replace(
        fold, train=replace(train, origin=origin, works=replace(train.works, dates=dates))
    )
