"""Team formation, plain or as a what-if."""

from pydantic import Field

from exes_client.schemas.common import Answer, Person, QuerySkill, Summarised, TeamQuery, optional
from exes_client.schemas.edits import Edits


class TeamRequest(TeamQuery):
    edits: Edits = []


class Member(Person):
    leader: bool = False
    covers: list[str] = Field([], description="The query's skills that this member holds.")
    matches_nothing: bool = Field(False, description="Nothing that was asked for points to them.")
    probability: float | None = Field(None, description="Given by `vbnn` alone.")
    uncertainty: float | None = Field(None, description="The probability's standard deviation.")


class Coverage(Answer):
    skill: str
    members: list[str]


class TeamLink(Answer):
    """A shortest chain of collaborations between two members."""

    person: str
    other: str
    distance: int
    through: list[Person] = Field([], description="Those in between, from `person` to `other`.")


class CommunicationCost(Answer):
    """Distances count collaborations along shortest paths, which may pass through non-members."""

    diameter: int = Field(description="The longest distance between two members.")
    sum_of_distances: int = Field(description="Over all pairs of members.")
    spanning_tree: int = Field(description="The total distance of the team's `links`.")


class TeamResult(Summarised):
    members: list[Member]
    leader: str | None = None
    coverage: list[Coverage] = []
    missing_skills: list[str] = Field([], description="The query's skills that no member holds.")
    links: list[TeamLink] = Field([], description="The shortest links that join the members.")
    groups: list[list[str]] = Field([], description="Members who can reach each other.")
    communication_cost: CommunicationCost | None = Field(
        None, description="Null when some members cannot reach each other."
    )
    query: list[str | QuerySkill] | None = optional("As it was asked, before any edits.")

    def rows(self) -> list[Member]:
        return self.members
