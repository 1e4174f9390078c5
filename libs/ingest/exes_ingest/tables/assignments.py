"""Gather works from tables of projects and of who is assigned to them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from exes_core.derivation.terms import oddness
from exes_ingest.building.draft import NetworkDraft, Work, id_from_content
from exes_ingest.cells.dates import Dates
from exes_ingest.cells.labels import NO_SKILL, label_key
from exes_ingest.cells.lists import Lists
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.roster import NOT_A_PERSON, Roster
from exes_ingest.tables.table import Column


@dataclass
class _Project:
    """Fields are sets, so that the order of rows and files does not matter."""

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
        if layout.kind == "works" and "work" not in layout:
            layout = _with_ids(layout)
        if "work" in layout:
            _describe(layout, _projects_of(layout, "work", projects), skill_names, draft)
            if "members" in layout:
                _staff(
                    roster.with_a_row_for_each(layout, "members"),
                    "work",
                    "members",
                    roster,
                    projects,
                )
            if "person" in layout:
                _staff(layout, "work", "person", roster, projects)
        if "works" in layout:
            lists = [[(name, "") for name in names] for names in _lists(layout, "works", draft)]
            _staff(layout.exploded("works", lists), "works", "person", roster, projects)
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


def _with_ids(layout: Layout) -> Layout:
    table, titles = layout.table, layout["title"]
    parts = [layout[role] for role in ("members", "person", "date", "text") if role in layout]
    ids = [id_from_content(titles[row], *(c[row] for c in parts)) for row in range(len(table))]
    table = replace(table, columns=[*table.columns, Column.of("work", ids)])
    return replace(layout, table=table, roles=layout.roles | {"work": len(table.columns) - 1})


def _lists(layout: Layout, role: str, draft: NetworkDraft) -> list[list[str]]:
    """Parse each distinct value in the column as a list."""
    read = Lists(layout[role].written, draft.options.separator).items
    lists = layout.table.parsed(layout[role], read, as_written=True)
    return [[item.name or item.id for item in items] for items in lists]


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
        dates = Dates(layout["date"].values, draft.options.date_format)
        days = layout.table.parsed(layout["date"], dates.day)
    tag_lists = _lists(layout, "tags", draft) if "tags" in layout else []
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
            tags = tag_lists[layout["tags"].codes[row]]
            project.tags.update(
                skill_names.get(tag, tag) for tag in tags if not NO_SKILL.fullmatch(tag)
            )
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
