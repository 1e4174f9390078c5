"""What any system should beat. Each lists the first `count` people for every test work."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from exes.evaluation.folds import Fold
from exes_core.arrays import Floats, Ints
from exes_core.ranking.scores import first_ranked

# The best of 10 to 400 works and powers 1 to 6 on a validation split of ACL. With 20 works and
# plain similarities, recall is a seventh lower, which would flatter every system.
_NEAREST, _POWER = 400, 3


def popularity(fold: Fold, count: int) -> list[Ints]:
    """Those with the most past works, whatever the query."""
    assert fold.train.works is not None
    works = fold.train.works.members.sum(axis=0)
    return [first_ranked(works, works > 0, count)] * len(fold.titles)


def nearest_works(fold: Fold, count: int) -> list[Ints]:
    """The past works nearest to the query by TF-IDF cosine vote for their members."""
    works = fold.train.works
    assert works is not None
    rarity = 1 + np.log((1 + len(works)) / (1 + works.skills.sum(axis=0)))
    past, queries = _unit_rows(works.skills, rarity).T.tocsr(), _unit_rows(fold.skills, rarity)
    listed = []
    for row in range(queries.shape[0]):
        similarity = (queries[[row]] @ past).toarray()[0]
        nearest = first_ranked(similarity, similarity > 0, _NEAREST)
        votes = similarity[nearest] ** _POWER @ works.members[nearest]
        listed.append(first_ranked(votes, votes > 0, count))
    return listed


def _unit_rows(skills: csr_array, rarity: Floats) -> csr_array:
    weighted = csr_array(skills * rarity)
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
    return weighted


def recent_activity(fold: Fold, count: int) -> list[Ints]:
    """Those who took most part in the latest tenth of the contributions, whatever the query."""
    assert fold.train.origin is not None
    records = fold.train.origin.records
    dates = np.sort(records.member_dates[~np.isnat(records.member_dates)])
    latest = records.member_ids[records.member_dates >= dates[len(dates) * 9 // 10]]
    counts = np.bincount(latest, minlength=fold.train.n_people).astype(float)
    return [first_ranked(counts, counts > 0, count)] * len(fold.titles)


def baselines_for(split: str) -> dict[str, Callable[[Fold, int], list[Ints]]]:
    recent = {"recent activity": recent_activity} if split == "time" else {}
    return {"popularity": popularity, **recent, "nearest past works": nearest_works}
