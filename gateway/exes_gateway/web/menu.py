"""The questions that pages offer, and the explanation request that each stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.explanations import Explanation, Kind, Over
from exes_gateway.subjects.confinement import OPEN_OVERS

OPTIONS = ("method", "measure", "max_edits", "answers", "radius", "budget", "shared")


@dataclass(frozen=True)
class Ask:
    kind: Kind
    over: Over | None
    label: str

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.over}" if self.over else self.kind

    def gave(self, result: Explanation | None) -> bool:
        if result is None or result.kind != self.kind:
            return False
        return (self.over is None and (result.versus is not None) == (self in MENU.comparing)) or (
            result.over == [self.over] and result.versus is None
        )


@dataclass(frozen=True)
class Menu:
    about_a_person: dict[str, list[Ask]]
    comparing: list[Ask]
    about_everyone: list[Ask]


MENU = Menu(
    about_a_person={
        "What mattered?": [
            Ask("saliency", "skills", "Skills"),
            Ask("saliency", "collaborations", "Collaborations"),
            Ask("saliency", "query", "Search keywords"),
        ],
        "What would change it?": [
            Ask("counterfactual", "skills", "Different skills"),
            Ask("counterfactual", "collaborations", "Different collaborations"),
            Ask("counterfactual", "query", "A different search"),
        ],
        "Look further": [
            Ask("advice", None, "Steps to get picked"),
            Ask("tradeoffs", None, "Weigh the options"),
            Ask("rules", None, "Rules behind it"),
            Ask("data_errors", None, "Missing records"),
            Ask("stability", None, "How close it was"),
        ],
    },
    comparing=[
        Ask("saliency", None, "Why this order?"),
        Ask("counterfactual", None, "What would reverse it?"),
    ],
    about_everyone=[
        Ask("stability", None, "How firm is this?"),
        Ask("rules", None, "What rules does it follow?"),
        Ask("data_errors", None, "Could records be missing?"),
    ],
)
OWN_MENU = Menu(
    {
        heading: [ask for ask in group if ask.kind in OPEN_OVERS]
        for heading, group in MENU.about_a_person.items()
    },
    comparing=[],
    about_everyone=[],
)
_BY_KEY = {
    ask.key: ask for group in (*MENU.about_a_person.values(), MENU.comparing) for ask in group
}


def repeating(result: Explanation) -> Ask:
    """The question about one person that gave this result, or else the first."""
    asks = [ask for group in MENU.about_a_person.values() for ask in group]
    return next((ask for ask in asks if ask.gave(result)), asks[0])


def chosen(fields: Mapping[str, str]) -> dict[str, Any]:
    """The kind, `over` and options of the question that a form names."""
    ask = _BY_KEY.get(fields.get("ask", ""))
    if ask is None:
        raise BadInput("No question was chosen. Go back, and pick one.")
    options = {name: fields[name] for name in OPTIONS if name in fields}
    return {"kind": ask.kind, "over": ask.over, **options}
