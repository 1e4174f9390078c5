"""What is stored: networks, their versions, systems, people and skills.

A list comes wrapped in an object, so that it can gain fields.
"""

import datetime
from typing import Literal

from pydantic import Field, JsonValue

from exes_client.schemas.common import Answer, AttributeValue, Name, Person, Request, optional


class VersionInfo(Answer):
    version: str
    created: datetime.datetime
    people: int
    skills: int
    collaborations: int
    works: int
    former: list[str] = Field([], description="Its ids before erasures. They still name it.")


class NetworkInfo(VersionInfo):
    name: str


class SystemInfo(Answer):
    name: str
    kind: Literal["ranker", "team_former"]
    ready: bool
    default: bool
    version: str | None
    stale: bool = Field(description="It was trained on an earlier version of the network.")
    notes: list[str] | None = optional("What connecting it found, such as noise.")


class PageRequest(Request):
    limit: int = Field(1000, ge=1, le=5000, description="The most on a page.")
    after: Name | None = Field(None, description="The `next` of the page before.")
    contains: Name | None = Field(
        None,
        description="Only those whose name holds this. For people: its words in any order, "
        "with or without accents.",
    )


class SkillInfo(Answer):
    name: str
    people: int


class SkillPage(Answer):
    skills: list[SkillInfo]
    next: str | None

    def rows(self) -> list[SkillInfo]:
        return self.skills


class PeoplePage(Answer):
    people: list[Person]
    namesakes: dict[str, str] | None = optional(
        "With `contains`: by id, the strongest skills of those who share their name with anyone."
    )
    next: str | None

    def rows(self) -> list[Person]:
        return self.people


class TrainRequest(Request):
    system: Name | None = Field(None, description="By default, all that the defaults need.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds the training.")
    options: dict[str, JsonValue] = Field({}, description="Settings of the named system.")


class TrainedModel(Answer):
    name: str
    version: str
    metrics: dict[str, float]


class TrainResult(Answer):
    network: str
    version: str
    models: list[TrainedModel]
    default_ranker: str
    notes: list[str]


class NetworkList(Answer):
    networks: list[NetworkInfo]


class VersionList(Answer):
    versions: list[VersionInfo]


class SystemList(Answer):
    systems: list[SystemInfo]


class ExportedPerson(Answer):
    id: str
    name: str
    skills: dict[str, float]
    attributes: dict[str, AttributeValue] = {}


class ExportedMember(Answer):
    id: str
    date: datetime.date | None = None
    text: str = Field("", description="Their own part of the work.")
    link: str = ""


class ExportedWork(Answer):
    id: str
    title: str
    text: str
    date: datetime.date | None
    link: str
    tags: list[str]
    members: list[ExportedMember] = Field(description="Once for each time that they contributed.")


class ExportRequest(Request):
    system: Name | None = Field(None, description="Add the protected attributes that it reads.")


class NetworkExport(Answer):
    network: str
    version: str
    skills: list[str]
    levels: dict[str, float]
    people: list[ExportedPerson]
    collaborations: list[tuple[str, str]]
    works: list[ExportedWork] = []
    attributes: list[str] = []
    aliases: dict[str, str] = {}
    notes: list[str] = []
