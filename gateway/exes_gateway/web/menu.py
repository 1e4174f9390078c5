"""The questions that pages offer, and the explanation request that each stands for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.common import Provenance
from exes_client.schemas.explanations import Explanation
from exes_core.definitions import TEXT_RANKER
from exes_core.edits import COLLABORATIONS, SKILLS, WORKS
from exes_explainer.kinds.registry import KINDS

OPTIONS = ("method", "measure", "max_edits", "answers", "radius", "budget", "shared")


@dataclass(frozen=True)
class Prompt:
    kind: str
    over: str | None
    label: str
    compares: bool = False

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.over}" if self.over else self.kind

    def suits(self, families: Collection[str]) -> bool:
        """Whether it varies any of these. Left to choose, a kind varies what people have."""
        allowed = KINDS[self.kind].families
        usual = (each.name for each in (SKILLS, WORKS) if allowed is None or each in allowed)
        return not set([self.over] if self.over else usual).isdisjoint(families)

    def gave(self, result: Explanation | None) -> bool:
        if result is None or (result.kind, result.versus is not None) != (self.kind, self.compares):
            return False
        return self.over is None or result.over == [self.over]


class Menu:
    def __init__(self, for_subject: bool) -> None:
        kinds = [kind for kind in KINDS.values() if kind.subject_families or not for_subject]
        self.about_a_person: dict[str, list[Prompt]] = {}
        for kind in kinds:
            own = {None, *(family.name for family in kind.subject_families)}
            offered = (each for each in kind.prompts.items() if each[0] in own or not for_subject)
            prompts = (Prompt(kind.name, over, label) for over, label in offered)
            self.about_a_person.setdefault(kind.heading, []).extend(prompts)
        self.personal = [prompt for group in self.about_a_person.values() for prompt in group]
        self.comparing = [
            Prompt(k.name, None, k.versus_prompt, True) for k in kinds if k.versus_prompt
        ]
        self.about_everyone = [
            Prompt(k.name, None, k.query_prompt) for k in kinds if k.query_prompt
        ]


MENU, OWN_MENU = Menu(for_subject=False), Menu(for_subject=True)
_BY_KEY = {each.key: each for each in (*MENU.about_everyone, *MENU.personal, *MENU.comparing)}


def families_for(held: Collection[str], result: Provenance) -> set[str]:
    """Of those that the network has, the ones that can bear on this result."""
    unread = (SKILLS, COLLABORATIONS) if result.system == TEXT_RANKER else ()
    return set(held) - {family.name for family in unread}


def repeating(result: Explanation) -> Prompt:
    """The question about one person that gave this result, or else the first."""
    return next((prompt for prompt in MENU.personal if prompt.gave(result)), MENU.personal[0])


def chosen(fields: Mapping[str, str]) -> dict[str, Any]:
    """The kind, `over` and options of the question that a form names."""
    prompt = _BY_KEY.get(fields.get("ask", ""))
    if prompt is None:
        raise BadInput("No question was chosen. Go back, and pick one.")
    options = {name: fields[name] for name in OPTIONS if name in fields}
    return {"kind": prompt.kind, "over": prompt.over, **options}
