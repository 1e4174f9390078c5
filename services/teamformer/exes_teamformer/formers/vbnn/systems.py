"""`vbnn` as a ranker, and as the team former that takes its top k. Both read only the query."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Floats, Ints, offsets_of
from exes_core.bundle import Bundle
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, SKILLS, EditSets, EditTable
from exes_core.edits.dispatch import edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.network import Network
from exes_core.ranking.ranker import Rescoring, Scores, ScoringRanker
from exes_core.ranking.teams import TopFormer
from exes_core.systems import System, Traits
from exes_teamformer.batching import over_spans
from exes_teamformer.formers.vbnn.posterior import Posterior

_CHEAP_WEIGHTS = 250_000  # Each distinct query multiplies by the whole output layer.


def build(inputs: SystemInputs) -> System:
    ranker = VbnnRanker(inputs.network, inputs.model)
    return ranker if inputs.as_ranker else VbnnFormer(ranker)


class VbnnRanker(ScoringRanker):
    def __init__(self, network: Network, model: Bundle) -> None:
        self._posterior = Posterior(model)
        cheap = model.arrays["output"].size + len(self._posterior.experts) <= _CHEAP_WEIGHTS
        unread = frozenset(SKILLS.operations + COLLABORATIONS.operations)
        super().__init__(network, Traits(ignores=unread, cheap=cheap))

    def can_score(self, query: Query) -> bool:
        return True

    def score(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Scores]:
        """Those whom the model never saw in a work come last."""
        queries = [edited_query(inquiry.query, edits) for edits in variants]
        skills = self._skills(queries)
        [rows] = over_spans(lambda a, b: [self._posterior.logits(skills[a:b])], len(queries))
        for query, logits in zip(queries, rows, strict=True):
            scores = np.full(self.network.n_people, logits.min() - 1.0, np.float64)
            scores[self._posterior.experts] = logits
            yield Scores(scores, bool(query.keywords))

    def rescore(self, inquiry: Inquiry, sets: EditSets) -> Rescoring:
        return Rescoring(np.zeros(len(sets) + 1, np.int64), np.zeros(0, np.int32), np.zeros(0))

    def chances(self, query: Query, people: Ints) -> tuple[Floats, Floats]:
        everyone = np.zeros((2, self.network.n_people))
        everyone[:, self._posterior.experts] = self._posterior.chances(self._skills([query]))
        return everyone[0, people], everyone[1, people]

    def _skills(self, queries: list[Query]) -> csr_array:
        count = self.network.n_skills
        known = [[word for word in query.keywords if word.skill < count] for query in queries]
        flat: list[Keyword] = [word for words in known for word in words]
        weights = np.array([word.weight for word in flat], np.float32)
        skills = np.array([word.skill for word in flat], np.int32)
        offsets = offsets_of([len(words) for words in known])
        return csr_array((weights, skills, offsets), shape=(len(queries), count))


class VbnnFormer(TopFormer):
    def __init__(self, ranker: VbnnRanker) -> None:
        super().__init__(ranker)
        self.chances = ranker.chances
