"""Deduplicate profiles for a scorer that reads only the query's skills.

People with the same levels of those skills score the same, so each combination is sent once.
"""

from collections.abc import Sequence

from exes_connectors.scorer.profiles import Profile


class AskedProfile(Profile):
    def __init__(self, person: str, skills: dict[str, float]) -> None:
        self.id, self.skills = person, skills
        self.attributes, self.works, self.collaborators = {}, [], []


def narrowed(profiles: Sequence[Profile], asked: Sequence[str]) -> tuple[list[Profile], list[int]]:
    """One profile for each distinct combination of levels, and each input's index among them."""
    places: dict[tuple[float | None, ...], int] = {}
    distinct: list[Profile] = []
    groups = []
    for profile in profiles:
        levels = tuple(map(profile.skills.get, asked))
        groups.append(places.setdefault(levels, len(distinct)))
        if groups[-1] == len(distinct):
            held = {name: level for name, level in zip(asked, levels, strict=True) if level}
            distinct.append(AskedProfile(profile.id, held))
    return distinct, groups
