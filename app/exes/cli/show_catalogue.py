"""Print what is stored."""

from exes.cli.printing import print_table, say
from exes_client.schemas.catalogue import (
    NetworkInfo,
    PeoplePage,
    SkillPage,
    SystemInfo,
    VersionInfo,
)

_VERSION_COLUMNS = ["Version", "Created", "People", "Skills", "Links", "Works"]


def show_networks(networks: list[NetworkInfo]) -> None:
    print_table(["Name", *_VERSION_COLUMNS], [(n.name, *_version_row(n)) for n in networks])


def show_network(versions: list[VersionInfo], systems: list[SystemInfo]) -> None:
    print_table(_VERSION_COLUMNS, map(_version_row, versions))
    say()
    rows = [(s.name, s.kind.replace("_", " "), _state(s), s.version) for s in systems]
    print_table(["System", "Kind", "State", "Version"], rows)


def show_skills(page: SkillPage) -> None:
    print_table(["Skill", "People"], [(skill.name, skill.people) for skill in page.skills])
    _say_next(page.next)


def show_people(page: PeoplePage) -> None:
    print_table(["Id", "Name"], [(person.person, person.name) for person in page.people])
    _say_next(page.next)


def _version_row(info: VersionInfo) -> tuple[object, ...]:
    counts = (info.people, info.skills, info.collaborations, info.works)
    return info.version, info.created.date(), *counts


def _state(system: SystemInfo) -> str:
    state = "stale" if system.stale else "ready" if system.ready else "not trained"
    return f"{state}, default" if system.default else state


def _say_next(after: str | None) -> None:
    if after is not None:
        say(f"There are more: add --after {after!r}.")
