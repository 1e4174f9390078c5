"""Expert search, plain or as a what-if."""

from exes_core.schemas.common import Edits, Person, Provenance, Question, Tie


class SearchRequest(Question):
    edits: Edits = []


class RankedPerson(Person):
    rank: int
    score: float | None


class SearchResult(Provenance):
    results: list[RankedPerson]
    k: int
    tie: Tie | None = None

    def rows(self) -> list[RankedPerson]:
        return self.results
