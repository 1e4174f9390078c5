import numpy as np

from exes.evaluation.metrics import per_query

# (listed, members, what ir_measures 0.4.3 gives for recall, MAP, MRR and NDCG at 2 and at 5)
RECORDED = [
    ([7, 3, 9, 4], [3, 4, 5], [[1 / 3, 1 / 6, 0.5, 0.386853], [2 / 3, 1 / 3, 0.5, 0.498189]]),
    ([5, 1, 2, 8, 0, 6], [5, 2, 8, 6, 7], [[0.2, 0.2, 1, 0.613147], [0.6, 0.483333, 1, 0.654809]]),
    ([2], [2], np.ones((2, 4))),
    ([4, 9, 8], [1], np.zeros((2, 4))),
]


def test_metrics_equal_those_of_ir_measures():
    listed, members, expected = zip(*RECORDED, strict=True)
    values = per_query([*map(np.array, listed)], [*map(np.array, members)], [2, 5])
    np.testing.assert_allclose(values, expected, atol=1e-6)
