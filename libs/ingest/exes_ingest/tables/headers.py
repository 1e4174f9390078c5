"""Recognise columns by their usual names, and find the row that holds them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from exes_client.schemas.imports import ImportOptions
from exes_core.cleaning import clean, skill_key

HEADER_WITHIN = 50

_WHO = "person|employee|emp|staff|user|member|author|worker|expert|personnel|consultant"
_WORK = "project|work|paper|engagement|repo|repository"
_TICKET = "issue|ticket|incident"
_SKILL = "skill|competency|competence"
# Each role's patterns, the surest first. They match `header_key`s.
_ROLES = {
    "person": (f"({_WHO})(id|number|no|nr|code)", "person|racfid|uid", "username|login"),
    "id": ("id",),
    "who": (_WHO, "teammember", "assignee|assignedto"),
    "email": ("(work)?email(address)?",),
    "name": (f"({_WHO}|full|display)name", "name", "(first|given)name(last|family|sur)name"),
    "first": ("(first|given)name",),
    "last": ("(last|family|sur)name",),
    "skill": (f"({_SKILL})(name|title)?", "technology"),
    "skills": ("skills|skillset|competencies", "expertise|(primary|secondary|key|technical)skills"),
    "skill_id": (f"({_SKILL})(id|code)",),
    "level": (f"({_SKILL}|proficiency)(level|rating)|proficiency", "level", "rating|weight|score"),
    "source": (f"source(id)?|({_WHO})(id)?[1a](id)?|from({_WHO})(id)?", "from(id)?|src"),
    "target": (f"target(id)?|({_WHO})(id)?[2b](id)?|to({_WHO})(id)?", "to(id)?|dst"),
    "collaborator": (f"(collaborator|colleague|coworker|coauthor|other({_WHO})?)(id)?",),
    "collaborators": ("collaborators|colleagues|coworkers|coauthors",),
    "work": (f"({_WORK})(id|code|number|no)", _WORK),
    "ticket": (f"({_TICKET})key", f"({_TICKET})(id|number|no)?"),
    "works": ("projects|projectids",),
    "title": (f"({_WORK})(name|title)",),
    "any_title": ("title", "(article|document|publication)title"),
    "summary": ("summary", "subject|shortdescription"),
    "text": (f"({_WORK})description|abstract",),
    "any_text": ("description",),
    "tags": (
        f"tags|({_WORK}|required)skills|skillsrequired",
        "technologies|techstack|(author)?keywords",
    ),
    "labels": ("labels|manualtags",),
    "member_ids": ("(member|author)(ids|sids?)",),
    "members": ("(team)?members|authors|participants|assignees",),
    "link": (f"({_WORK})?(link|url)",),
    "date": (f"({_WORK})?(start)?date", "(publication)?year"),
    "created": ("created(at|on|date)?|opened(at)?",),
}
_PATTERNS = [(role, pattern) for role, patterns in _ROLES.items() for pattern in patterns]
_ANY_PATTERN = re.compile("|".join(f"(?P<p{n}>{p})" for n, (_, p) in enumerate(_PATTERNS)))
# A table needs one of these, to say whom or what each row is about.
_SUBJECTS = {"person", "id", "email", "name", "last", "source", "title", "skill_id"}
# These headers could also be data, like the level Expert or the job title Consultant.
_LOOSE_SUBJECTS = {"who", "work", "members", "member_ids", "skill"}


def header_key(header: str) -> str:
    """Case, spacing, punctuation and a remark in brackets do not count."""
    return re.sub(r"\((?!s\) )[^()]*\)|[\W_]", "", skill_key(clean(header)))


def is_among(header: str, names: Iterable[str]) -> bool:
    return skill_key(clean(header)) in _keys(tuple(names))


@lru_cache(maxsize=64)
def _keys(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(skill_key(clean(name)) for name in names)


def roles_of(header: Sequence[str], options: ImportOptions) -> dict[str, int]:
    """Map each role found in the header to its column number."""
    roles: dict[str, int] = {
        role: number
        for role, wanted in options.named_columns()
        for number, name in enumerate(header)
        if is_among(name, [wanted])
    }
    set_aside = (
        options.ignore_columns + options.skill_columns + options.attributes + options.protected
    )
    found = sorted(
        (usual, name, number)
        for number, name in enumerate(header)
        if (usual := _usual_role(name[:200]))
        and number not in roles.values()
        and not is_among(name, set_aside)
    )
    for (_, role), _, number in found:
        roles.setdefault(role, number)
    return roles


def usual_role(header: str) -> str | None:
    return usual[1] if (usual := _usual_role(header[:200])) else None


@lru_cache(maxsize=2**16)
def _usual_role(header: str) -> tuple[int, str] | None:
    """The number of the first pattern that fits, and its role."""
    match = _ANY_PATTERN.fullmatch(header_key(header))
    if match is None or match.lastgroup is None or header.endswith("?"):
        return None
    number = int(match.lastgroup[1:])
    return number, _PATTERNS[number][0]


@dataclass(frozen=True, order=True)
class HeaderFit:
    roles: int
    width: int
    """How many cells are filled."""
    above: int
    """How many rows come before it."""


def best_header(rows: Sequence[Sequence[str]], options: ImportOptions) -> HeaderFit | None:
    """The first row that reads as a header, unless it is a title above a clearly better one."""
    best, widest = None, 0
    for number, row in enumerate(rows):
        roles = roles_of(row, options)
        filled = [place for place, cell in enumerate(row) if cell.strip()]
        header = HeaderFit(len(roles), len(filled), number)
        sure = bool(_SUBJECTS & roles.keys())
        loose = [roles[role] for role in _LOOSE_SUBJECTS & roles.keys()]
        likely = loose and header.width > widest and (header.roles > 1 or loose == filled[:1])
        widest = max(widest, header.width)
        if (sure or likely) and (best is None or _is_better(header, best, row, rows[best.above])):
            best = header
    return best


def _is_better(later: HeaderFit, first: HeaderFit, row: Sequence[str], top: Sequence[str]) -> bool:
    if any(cell.strip().isdigit() for cell in row):
        return False
    # A header under a row of group headings, with its first cell merged over both rows.
    if later.above == first.above + 1 and row[:1] == top[:1]:
        names = [cell for cell in row if cell]
        return len({*top} - {""}) < len({*names}) == len(names)
    if later.roles > first.roles:
        return later.width >= first.width
    return later.width >= 1.5 * first.width


def header_of(
    label: str, rows: Sequence[Sequence[str]], options: ImportOptions
) -> HeaderFit | None:
    """The header row: the plan's, the best match, or else the first nearly full-width row.

    None if there is no text.
    """
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if (plan := options.plan_for(label)) and plan.header_row and plan.header_row <= len(rows):
        above = plan.header_row - 1
        known = sum(is_among(cell, [c.header for c in plan.columns]) for cell in rows[above][:50])
        return HeaderFit(known + len(roles_of(rows[above], options)), widths[above], above)
    if best := best_header(rows, options):
        return best
    wide = max(max(widths, default=0) - 1, min(max(widths, default=0), 2), 1)
    return next((HeaderFit(0, width, n) for n, width in enumerate(widths) if width >= wide), None)
