"""Review a whole system over many searches: what drives it, and whom it leaves out."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from exes_client.schemas.common import (
    Answer,
    AttributeValue,
    Name,
    Person,
    Request,
    Summarised,
    Versions,
    WorkInfo,
    optional,
)
from exes_client.schemas.edits import Feature, Over

MAX_SEARCHES = 500_000
FindingKind = Literal["gap", "direct", "proxy", "recourse"]
Values = dict[str, AttributeValue]


class SystemChoice(Request):
    system: Name | None = Field(None, description="By default the log's, or else the network's.")
    ranker: Name | None = Field(None, description="The ranker that the team former consults.")
    versions: Versions = Field(Versions(), description="An earlier answer's `versions`, to reuse.")


class ReviewRequest(SystemChoice):
    by: Name | Annotated[list[Name], Field(max_length=5)] = Field(
        [], description="Attributes to group people by. Only an admin may give them."
    )
    versus: Name | SystemChoice | None = Field(
        None, description="A second system, or {system, ranker, versions}, to compare with."
    )
    teams: bool = Field(False, description="The log is of teams. A team former implies it.")
    k: int | None = Field(None, ge=1, description="How many count as picked, where no line says.")
    searches: int = Field(
        1000, ge=1, le=MAX_SEARCHES, description="Without a log: how many works to ask about."
    )
    budget: int | None = Field(
        None, ge=500, le=100_000_000, description="The most probes. It is met by sampling."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Seeds whatever is sampled.")
    encoding: Name = Field("utf-8", description="Of the log's text.")
    dry_run: bool = Field(False, description="Only check the log, and estimate the cost.")

    @property
    def attributes(self) -> list[str]:
        return [self.by] if isinstance(self.by, str) else self.by


class Skipped(Answer):
    cause: str
    count: int
    lines: list[int] = Field(description="The first thousand. In a table, rows.")


class LogReport(Answer):
    source: Literal["log", "works"]
    searches: int = Field(description="Those that could be used.")
    with_results: int
    skipped: list[Skipped]
    first: date | None
    last: date | None


class Estimate(Answer):
    replayed: int = Field(description="Searches that are run again.")
    examined: int = Field(description="Those of them that are probed for causes.")
    probes: int = Field(description="At most.")
    seconds: float = Field(description="For one worker, from the time of a few searches.")


class Agreement(Answer):
    """How far two sets of results for the same searches agree."""

    searches: int
    same_people: float = Field(description="The share of searches that pick the same people.")
    same_order: float | None = Field(description="And in the same order. Null for teams.")
    shared_picks: float = Field(description="The mean share of a search's picks that both have.")


class Driver(Answer):
    """How often a picked person drops out when this feature is removed.

    The 95% intervals hold for all drivers at once.
    """

    over: Over | Literal["ties"]
    feature: Feature | None = Field(description="Null for all of a person's features of that kind.")
    share: float
    low: float
    high: float


class Concentration(Answer):
    people: int = Field(description="Those who were eligible at least once.")
    never_picked: float
    never_picked_by_chance: float = Field(description="Had each search picked at random.")
    top_people: int = Field(description="1% of the people, rounded up.")
    top_share: float = Field(description="The share of all picks that went to those.")


class Group(Answer):
    by: Values
    people: int
    selection_rate: float = Field(description="Picks, over the times that a member was eligible.")
    stderr: float = Field(description="Of that rate, with people as the sample.")
    impact_ratio: float = Field(description="To the highest rate among groups of these attributes.")
    exposure: float | None = Field(description="As the rate, with place r worth 1 / log2(r + 1).")
    exposure_ratio: float | None
    eligible: float | None = Field(description="The share of searches that let a member in.")
    effort: float | None = Field(description="What its near misses need to get in, on average.")
    withheld: bool = Field(description="A few members are omitted to protect a hidden group.")


class Unknown(Answer):
    """The people who have no value for an attribute."""

    attribute: str
    people: int
    selection_rate: float | None = Field(description="Null if they are too few.")


class Measured(Answer):
    label: str
    value: float
    stderr: float = 0


class Example(Answer):
    """One decision that shows a finding."""

    text: str = Field(description="It follows the person's name.")
    name: str
    ranks: list[int] | None = optional("For a direct effect: as it is, and with another value.")
    line: int
    question: dict[str, Any] = Field(description="The request for its explanation.")


class Finding(Answer):
    kind: FindingKind
    stage: Literal["filter", "ranking"] = Field("ranking", description="`filter`: in eligibility.")
    attribute: str = Field(description='For an intersection, both, joined by " and ".')
    feature: Feature | None = optional("For a proxy.")
    group: Values = Field(description="The group that fares worse.")
    against: Values
    title: str
    text: str
    ratio: float = Field(description="Of their rates. For recourse, of the efforts, inverted.")
    ratio_without: float | None = optional("With the attribute or the feature taken away.")
    gap_share: float | None = optional("The share of the gap that removing it closes.")
    decisions_changed: float | None = optional("Share of close calls that the attribute flips.")
    measure: str = Field(description="What `values` are.")
    values: list[Measured]
    examples: list[Example]


class Absence(Answer):
    """An effect that was tested for and not found, with the limits of that test."""

    kind: FindingKind
    attribute: str
    text: str


class Assessment(Answer):
    """The review's results for one system."""

    findings: list[Finding] = []
    not_found: list[Absence] = []
    drivers: list[Driver] = []
    concentration: Concentration | None = None
    replayed: int = 0
    examined: int = 0


class GroupChange(Answer):
    by: Values
    impact_ratio: float
    other_impact_ratio: float
    clear: bool = Field(description="It gains or loses more than chance would explain.")


class Comparison(Assessment):
    """Results for the second system. Both systems' figures here come from replayed searches."""

    system: str
    ranker: str | None
    versions: Versions
    agreement: Agreement
    changes: list[GroupChange] = []


class Review(Assessment, Summarised):
    forms_teams: bool
    by: list[str]
    log: LogReport
    estimate: Estimate | None = optional("Only for a dry run, which has no other figures.")
    replay: Agreement | None = Field(None, description="Of replays with the logged results.")
    groups: list[Group] = []
    unknown: list[Unknown] = []
    hidden: list[list[str]] = Field([], description="The attributes that have hidden groups.")
    effort_unit: str | None = None
    comparison: Comparison | None = None
    people: list[Person] = Field([], description="Everyone whom this review mentions.")
    works: list[WorkInfo] = []
    probes: int = 0
    seed: int

    def rows(self) -> list[Group] | list[Driver]:
        return self.groups or self.drivers
