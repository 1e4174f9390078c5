"""The paper's neural and recommender baselines.

None was made to turn skills into experts, and the paper does not say how it adapted them. The two
recommenders here treat experts as users, skills as items, and log(1 + uses) as the rating, with
zeros counted. An expert's score for a query is the sum of their predicted ratings, by rarity.
"""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import mse_loss, normalize

from exes_core.arrays import Floats, Ints
from exes_core.works import Works

Scorer = Callable[[Ints], Floats]
"""From a query's skills to everyone's score."""

FACTORS, PERIODS, BATCH = 100, 5, 256


def autoencoder(works: Works, steps: int) -> Scorer:
    """Sapienza et al.: 1,024 hidden units learn each expert's row of the directed network.

    A query goes in as the row of an imagined expert who works with the 10 best skill matches.
    """
    together = _tensor(works.members.T @ works.members).log1p()
    rows, people = normalize(together), len(together)
    model = nn.Sequential(nn.Linear(people, 1024), nn.ReLU(), nn.Linear(1024, people))

    def loss() -> Tensor:
        batch = rows[torch.randint(people, (BATCH,))]
        return people * mse_loss(model(batch), batch)

    _minimise(loss, model.parameters(), steps, 0.001)
    match = _by_ratings(normalize(_ratings(works.members, works.skills)), works)

    @torch.no_grad()
    def score(skills: Ints) -> Floats:
        best = torch.tensor(match(skills)).topk(10)
        row = torch.zeros(people).scatter(0, best.indices, best.values)
        return np.asarray(model(normalize(row, dim=0)).numpy())

    return score


def svd_plus_plus(works: Works, steps: int) -> Scorer:
    """Koren: biases, factors, and implicit factors of the skills that an expert has used."""
    ratings = _ratings(works.members, works.skills)
    used, (people, skills) = normalize(ratings.sign()), ratings.shape
    own, implicit, items = (_factors(count, FACTORS) for count in (people, skills, skills))
    person_bias, skill_bias = _factors(people, 1), _factors(1, skills)

    def predict() -> Tensor:
        return ratings.mean() + person_bias + skill_bias + (own + used @ implicit) @ items.T

    weights = [own, implicit, items, person_bias, skill_bias]
    _minimise(lambda: mse_loss(predict(), ratings), weights, steps, 0.01)
    return _by_ratings(predict().detach(), works)


def recurrent(works: Works, steps: int) -> Scorer:
    """Wu et al.: an LSTM for experts and one for skills predict each period's ratings from the
    periods before, beside stationary factors. Queries have no date, so the periods are summed."""
    periods = np.array_split(np.argsort(works.dates, kind="stable"), PERIODS)
    ratings = torch.stack([_ratings(works.members[rows], works.skills[rows]) for rows in periods])
    past, (_, people, skills) = torch.cat([0 * ratings[:1], ratings[:-1]]), ratings.shape
    users, items = _History(people, skills), _History(skills, people)

    def predict(rows: Tensor) -> Tensor:
        everything = items(past.transpose(1, 2), torch.arange(skills))
        return torch.bmm(users(past[:, rows], rows), everything.transpose(1, 2))

    def loss() -> Tensor:
        rows = torch.randint(people, (BATCH,))
        return mse_loss(predict(rows), ratings[:, rows])

    _minimise(loss, [*users.parameters(), *items.parameters()], steps, 0.02)
    return _by_ratings(predict(torch.arange(people)).detach().sum(0), works)


class _History(nn.Module):
    def __init__(self, count: int, others: int) -> None:
        super().__init__()
        self.embed, self.lstm = nn.Linear(others, 20), nn.LSTM(20, 20)
        self.project, self.stationary = nn.Linear(20, 20), _factors(count, FACTORS)

    def forward(self, past: Tensor, rows: Tensor) -> Tensor:
        states = self.project(self.lstm(self.embed(past))[0])
        return torch.cat([states, self.stationary[rows].expand(PERIODS, -1, -1)], dim=2)


def _minimise(
    loss: Callable[[], Tensor], weights: Iterable[Tensor], steps: int, rate: float
) -> None:
    optimiser = torch.optim.Adam(weights, rate, eps=1e-12, fused=True)  # Mean errors are tiny.
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()


def _by_ratings(ratings: Tensor, works: Works) -> Scorer:
    rarity = np.log(len(works) / (1 + works.skills.sum(axis=0))).astype(np.float32)
    by_skill = ratings.T.contiguous().numpy()
    return lambda skills: rarity[skills] @ by_skill[skills]


def _ratings(members: csr_array, skills: csr_array) -> Tensor:
    return _tensor(members.T @ skills).log1p()


def _tensor(matrix: csr_array) -> Tensor:
    return torch.tensor(matrix.toarray(order="C"), dtype=torch.float32)


def _factors(count: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.02 * torch.randn(count, width))


RIVALS: dict[str, tuple[Callable[[Works, int], Scorer], int]] = {
    "autoencoder": (autoencoder, 200),
    "SVD++": (svd_plus_plus, 150),
    "RRN": (recurrent, 150),
}
"""Each with its training steps."""
