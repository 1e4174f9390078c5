"""One version of a network as plain JSON, for systems that run elsewhere."""

from exes_client.schemas.common import Answer


class ExportedPerson(Answer):
    id: str
    name: str
    skills: dict[str, float]


class NetworkExport(Answer):
    network: str
    version: str
    skills: list[str]
    levels: dict[str, float]
    people: list[ExportedPerson]
    collaborations: list[tuple[str, str]]
