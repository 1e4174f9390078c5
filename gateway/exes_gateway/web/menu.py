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
        """Whether it varies any of these families. Without `over`, skills and works count."""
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
        self.first = self.personal[0]
        """What "Why?" opens."""
        self.comparing = [
            Prompt(k.name, None, k.versus_prompt, True) for k in kinds if k.versus_prompt
        ]
        self.about_everyone = [
            Prompt(k.name, None, k.query_prompt) for k in kinds if k.query_prompt
        ]


MENU, OWN_MENU = Menu(for_subject=False), Menu(for_subject=True)
_BY_KEY = {each.key: each for each in (*MENU.about_everyone, *MENU.personal, *MENU.comparing)}


def families_for(held: Collection[str], result: Provenance) -> set[str]:
    """The families in `held` that can affect this result."""
    unread = (SKILLS, COLLABORATIONS) if result.system == TEXT_RANKER else ()
    return set(held) - {family.name for family in unread}


def prompt_named(key: str) -> Prompt:
    if key not in _BY_KEY:
        raise BadInput("No question was chosen. Go back, and pick one.")
    return _BY_KEY[key]


def title_of(request: Mapping[str, Any]) -> str:
    """A stored request's question, as the menu would put it."""
    if (kind := KINDS.get(request["kind"])) is None:  # Its extension has been removed.
        return str(request["kind"])
    if request.get("versus") or not request.get("person"):
        return (kind.versus_prompt if request.get("versus") else kind.query_prompt) or kind.name
    if None in kind.prompts:
        return kind.prompts[None]
    over = request.get("over") or []
    names = [over] if isinstance(over, str) else over
    labels = (kind.prompts.get(name, name) for name in names)
    return f"{kind.heading} {', '.join(labels)}".strip()
