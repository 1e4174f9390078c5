"""Expert search, plain or as a what-if."""

from pydantic import Field

from exes_client.schemas.common import Person, QueryRequest, QuerySkill, Summarised, Tie, optional
from exes_client.schemas.edits import Edits


class SearchRequest(QueryRequest):
    edits: Edits = []


class RankedPerson(Person):
    rank: int
    score: float | None
    matches_nothing: bool = Field(False, description="Nothing that was asked for points to them.")


class SearchResult(Summarised):
    results: list[RankedPerson]
    k: int
    tie: Tie | None = None
    query: list[str | QuerySkill] | None = optional("As it was asked, before any edits.")

    def rows(self) -> list[RankedPerson]:
        return self.results
