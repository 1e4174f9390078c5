"""Dense vectors for skills or experts, with each work as a document (Le and Mikolov, 2014).

gensim infers a new document's vector at random, which a probe must not. So a set is the mean of
its words' vectors from the distributed memory model, in training as well as afterwards.
"""

from itertools import pairwise

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from scipy.sparse import csr_array

from exes_core.arrays import Floats
from exes_core.progress import Progress

DIMENSIONS = 100
_DOCUMENTS_READ = 600_000
_MOST_EPOCHS = 40


def word_vectors(documents: csr_array, seed: int, progress: Progress) -> Floats:
    """(columns, `DIMENSIONS`), of unit length; zero for a column that no document has."""
    rng = np.random.default_rng(seed)
    rows = np.split(documents.indices, documents.indptr[1:-1])[:_DOCUMENTS_READ]
    corpus = [TaggedDocument(list(map(str, rng.permutation(r))), [n]) for n, r in enumerate(rows)]
    # One worker, since more make the result depend on thread timing.
    model = Doc2Vec(
        dm=1, vector_size=DIMENSIONS, window=10, min_count=1, sample=0, workers=1, seed=seed
    )
    model.build_vocab(corpus)
    epochs = min(_MOST_EPOCHS, _DOCUMENTS_READ // len(corpus))
    for epoch, (high, low) in enumerate(pairwise(np.linspace(0.1, 0.001, epochs + 1))):
        progress.report("learning Doc2Vec vectors", epoch / epochs)
        model.train(corpus, total_examples=len(corpus), epochs=1, start_alpha=high, end_alpha=low)
    vectors = np.zeros((documents.shape[1], DIMENSIONS), np.float32)
    # All vectors share a common direction, which would make every set look alike.
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors - model.wv.vectors.mean(0)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
