"""Expert search, plain or as a what-if."""

from exes_client.schemas.common import Edits, Person, Question, Summarised, Tie


class SearchRequest(Question):
    edits: Edits = []


class RankedPerson(Person):
    rank: int
    score: float | None


class SearchResult(Summarised):
    results: list[RankedPerson]
    k: int
    tie: Tie | None = None

    def rows(self) -> list[RankedPerson]:
        return self.results
