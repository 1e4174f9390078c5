import numpy as np
import pytest

from exes_core.ranking.scores import first_ranked
from exes_ranker.engine.scoring import in_rank_order


def awkward_scores(seed):
    """Both signs, both zeros, exact ties, and near ties that float32 cannot tell apart."""
    rng = np.random.default_rng(seed)
    scores = rng.choice([-3e15, -1.0, -0.0, 0.0, 1e-60, 2.0, 7e11], 5000)
    scores *= 1 + rng.integers(0, 3, len(scores)) * 2.0**-45
    scores[::3] = rng.normal(0, 1e12, len(scores[::3]))
    return scores, rng.random(len(scores)) < 0.8


@pytest.mark.parametrize("seed", range(3))
def test_people_go_by_falling_score_and_then_by_id(seed):
    scores, eligible = awkward_scores(seed)
    people = np.flatnonzero(eligible)
    expected = sorted(people.tolist(), key=lambda person: (-scores[person], person))
    assert in_rank_order(people, scores).tolist() == expected
    for count in (0, 1, 40, 1000, 6000):
        assert first_ranked(scores, eligible, count).tolist() == expected[:count]
