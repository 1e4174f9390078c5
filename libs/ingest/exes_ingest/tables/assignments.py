"""Gather works from tables of projects and of who is assigned to them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from exes_core.derivation.terms import oddness
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.cells.dates import parse_date
from exes_ingest.cells.lists import label_key, split_list
from exes_ingest.tables.layouts import Layout
from exes_ingest.tables.roster import NOT_A_PERSON, Roster


@dataclass
class _Project:
    """Sets, so that the order of rows and files cannot matter."""

    spellings: set[str] = field(default_factory=set)
    members: set[int] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    tags: set[str] = field(default_factory=set)
    days: set[date] = field(default_factory=set)


def read_assignments(
    layouts: Sequence[Layout], roster: Roster, skill_names: Mapping[str, str], draft: NetworkDraft
) -> None:
    projects: defaultdict[str, _Project] = defaultdict(_Project)
    for layout in sorted(layouts, key=lambda layout: layout.kind != "works"):
        if "work" in layout:
            _describe(layout, _projects_of(layout, "work", projects), skill_names, draft)
            if "members" in layout:
                _staff(layout.exploded("members"), "work", "members", roster, projects)
            if "person" in layout:
                _staff(layout, "work", "person", roster, projects)
        if "works" in layout:
            _staff(layout.exploded("works"), "works", "person", roster, projects)
    ids = list(draft.people) if projects else []
    for project in projects.values():
        draft.works.add(
            Work(
                id=min(project.spellings, key=oddness),
                members=[ids[member] for member in project.members],
                title=min(project.titles - {""}, key=oddness, default=""),
                text=max(project.texts, default=""),
                link=max(project.links, default=""),
                tags=list(project.tags),
                day=min(project.days, default=None),
            )
        )


def _projects_of(
    layout: Layout, role: str, projects: defaultdict[str, _Project]
) -> list[_Project | None]:
    """Each row's project, which it may give by id or by title."""
    by_title = {label_key(title): each for each in projects.values() for title in each.titles}
    found: list[_Project | None] = []
    for value in layout[role].ids:
        key = label_key(value)
        if key in ("", "-", "n/a", "none"):
            found.append(None)
        elif key not in projects and key in by_title:
            found.append(by_title[key])
        else:
            projects[key].spellings.add(value)
            found.append(projects[key])
    return [found[code] for code in layout[role].codes.tolist()]


def _describe(
    layout: Layout, rows: list[_Project | None], skill_names: Mapping[str, str], draft: NetworkDraft
) -> None:
    days: list[date | None] = []
    if "date" in layout:
        days = layout.table.parsed(
            layout["date"], lambda cell: parse_date(cell, draft.options.date_format)
        )
    for row, project in enumerate(rows):
        if project is None:
            continue
        if "title" in layout:
            project.titles.add(layout["title"][row])
        if "text" in layout:
            project.texts.add(layout["text"][row])
        if "link" in layout:
            project.links.add(layout["link"][row])
        if "tags" in layout:
            tags = split_list(layout["tags"].written[layout["tags"].codes[row]])
            project.tags.update(skill_names.get(tag, tag) for tag in tags)
        elif "skill_id" in layout and layout.kind == "works":
            skill = layout["skill_id"].ids[layout["skill_id"].codes[row]]
            project.tags.add(skill_names.get(skill, skill))
        if days and (day := days[layout["date"].codes[row]]):
            project.days.add(day)


def _staff(
    layout: Layout, work: str, person: str, roster: Roster, projects: defaultdict[str, _Project]
) -> None:
    people = roster.numbers(layout, person).tolist()
    for project, member in zip(_projects_of(layout, work, projects), people, strict=True):
        if project is not None and member != NOT_A_PERSON:
            project.members.add(member)
