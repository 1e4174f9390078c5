"""Word2Vec over the works' text or tags and people's profiles (Mikolov et al., 2013)."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pydantic import Field

from exes_client.schemas.common import Request
from exes_core.arrays import Ints, gather_runs
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.optional import gensim_missing
from exes_core.progress import Progress
from exes_pruning.vectors import carried_rows, dense, held, unit_rows

_MOST_EPOCHS = 40
_LEAST_EPOCHS = 3


class Settings(Request):
    dimensions: int = Field(64, ge=2, le=1024)
    words: int = Field(12_000_000, ge=1000, description="How many words to read, over all epochs.")


def lacks(network: Network) -> str | None:
    return gensim_missing() if network.skills.nnz else "Nobody in the network has a skill."


def train(network: Network, settings: Settings, seed: int, progress: Progress) -> Bundle:
    progress.report("learning skill meanings", 0)
    from gensim.models import Word2Vec

    rng = np.random.default_rng(seed)
    sentences = list(_sentences(network, settings.words // _LEAST_EPOCHS, rng))
    words = sum(map(len, sentences))
    epochs = int(np.clip(settings.words // words, _LEAST_EPOCHS, _MOST_EPOCHS))
    # One worker, since more make the result depend on thread timing.
    model = Word2Vec(vector_size=settings.dimensions, window=10, min_count=1, workers=1, seed=seed)
    # The default down-sampling would throw away most of a corpus with a few dozen skills.
    model.sample = 1e-3 if words > 1_000_000 else 0
    model.build_vocab(sentences)
    for epoch, rates in enumerate(pairwise(np.linspace(0.05, 0.0001, epochs + 1))):
        progress.report("learning skill meanings", epoch / epochs)
        model.train(
            sentences,
            total_examples=len(sentences),
            epochs=1,
            start_alpha=rates[0],
            end_alpha=rates[1],
        )
    rows = np.array([model.wv.key_to_index.get(name, -1) for name in network.skill_names])
    vectors = model.wv.vectors[rows]
    # All vectors share a common direction, which would make every pair look alike.
    centred = np.where(
        (rows >= 0)[:, None], vectors - vectors[rows >= 0].mean(axis=0), np.float32(0)
    )
    return Bundle({"vectors": dense(unit_rows(centred))})


def carry(model: Bundle, old: Network, new: Network) -> Bundle:
    profiles = held(new.skills)
    old_rows = map(old.find_skill, new.skill_names)
    vectors = carried_rows(model.arrays["vectors"], old_rows, (profiles.T @ profiles).tocsr())
    return Bundle({"vectors": dense(unit_rows(vectors))})


def _sentences(network: Network, most_words: int, rng: np.random.Generator) -> Iterator[list[str]]:
    """Training sentences from works, then from profiles, which cover skills that no work has."""
    if (works := network.works) is not None:
        terms = np.array(list(works.terms), object)
        for run in _sample(works.term_offsets, works.term_ids, most_words, rng):
            yield terms[run].tolist()
    names = np.array(list(network.skill_names), object)
    for run in _sample(network.skills.indptr, network.skills.indices, most_words, rng):
        # Shuffle, or Word2Vec would learn from the alphabetical order.
        yield names[rng.permutation(run)].tolist()


def _sample(offsets: Ints, values: Ints, most: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Non-empty runs in random order, until they hold `most` values."""
    sizes = np.diff(offsets)
    order = rng.permutation(np.flatnonzero(sizes))
    chosen = order[: np.searchsorted(np.cumsum(sizes[order]), most) + 1]
    offsets, values = gather_runs(offsets, values, chosen)
    return (values[start:end] for start, end in pairwise(offsets.tolist()))
