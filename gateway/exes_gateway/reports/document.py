"""A result's sentences, tables and figures, in page order, and its exports."""

import base64
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from exes_client.errors import BadInput, quoted
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.counterfactual import Counterfactual
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording import phrases
from exes_core.wording.descriptions import Description
from exes_core.wording.tables import Table, cell_text, is_number
from exes_core.wording.typed import join_commas
from exes_explainer.kinds.counterfactual.wording import MINIMALITY, change_phrases, flip_phrase
from exes_explainer.kinds.registry import KINDS
from exes_explainer.wording import describe_explanation
from exes_gateway.reports.canvas import NARROW, WIDE, with_heading
from exes_gateway.reports.figures import Figure, Result, change_figure, figures
from exes_gateway.reports.labels import file_stem, search_phrase, told_apart
from exes_gateway.reports.plain_words import (
    readable_notes,
    readable_small_print,
    reworded,
    system_title,
)
from exes_gateway.reports.spreadsheet import to_csv
from exes_ranker.wording import describe_search
from exes_teamformer.wording import describe_team

Format = Literal["html", "svg", "csv"]
_DESCRIBERS: dict[type, Callable[[Any], Description]] = {
    SearchResult: describe_search,
    TeamResult: describe_team,
    Explanation: describe_explanation,
}


def _counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {plural}" if plural and count != 1 else phrases.counted(count, noun)


TEMPLATES = Environment(
    loader=PackageLoader("exes_gateway.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {"WIDE": WIDE, "NARROW": NARROW}
TEMPLATES.filters |= {"cell": cell_text, "system_title": system_title, "reworded": reworded}
TEMPLATES.filters |= {"readable": readable_notes, "counted": _counted, "typed": join_commas}
TEMPLATES.tests |= {"numeric": is_number}
STYLE = TEMPLATES.get_template("report.css").render()


def inline_source(text: str) -> str:
    """The Content-Security-Policy hash that allows this inline style or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@dataclass(frozen=True)
class Option:
    """One counterfactual."""

    change: Counterfactual
    steps: list[str]
    outcome: str
    facts: list[str]
    figure: Figure | None


class Exports(ABC):
    """Base class for results that can be exported as HTML, SVG or CSV."""

    template = "report.html"
    topic: str
    headline: str
    search: str
    file_stem: str

    @abstractmethod
    def all_tables(self) -> list[Table]: ...

    @abstractmethod
    def all_figures(self) -> list[Figure]: ...

    def export(self, format: Format, part: str | None = None) -> str:
        """`part` names a figure or a table. By default it is the first."""
        if format == "html":
            if part is not None:
                raise BadInput("The HTML report holds every part. Leave `part` out.")
            report = TEMPLATES.get_template(self.template)
            return report.render(document=self, style=STYLE, source=inline_source(STYLE))
        if format == "csv":
            return to_csv(_named(self.all_tables(), part, "table"), self.search)
        if format == "svg":
            svg = _named(self.all_figures(), part, "figure").draw(WIDE)
            return with_heading(svg, self.headline, f"{self.topic} · {self.search}")
        raise BadInput(f"No format is named {format!r}. Give html, svg or csv.")


class Document(Exports):
    def __init__(self, result: Result, ranks: Mapping[str, int] | None = None) -> None:
        self.result, describe = result, _DESCRIBERS[type(result)]
        named = told_apart(result)
        self.explanation = named if isinstance(named, Explanation) else None
        said = describe(named)
        self.topic, self.statements = said.topic, said.sentences
        self.headline, *self.sentences = (each.text for each in said.sentences)
        # Search and team tables already show ids, so namesakes need no suffix there.
        self.tables = (said if self.explanation or named is result else describe(result)).tables
        self.search, self.file_stem = search_phrase(named), file_stem(result, said.topic)
        self.notes = readable_notes(result.notes)
        self.small_print = list(map(readable_small_print, said.small_print))
        self.figures = figures(named, ranks or {})

    @property
    def is_brief(self) -> bool:
        """Whether its sentences are the whole answer."""
        return self.explanation is not None and not KINDS.named(self.explanation.kind).detailed

    @cached_property
    def options(self) -> list[Option]:
        if (result := self.explanation) is None:
            return []
        return [
            _option(result, change, number)
            for number, change in enumerate(result.counterfactuals or [], 1)
        ]

    def all_tables(self) -> list[Table]:
        said = [(each.text,) for each in self.statements]
        return [Table("answer", "The answer", ["Answer"], said)] * self.is_brief + self.tables

    def all_figures(self) -> list[Figure]:
        return [*self.figures, *(option.figure for option in self.options if option.figure)]


def _option(result: Explanation, change: Counterfactual, number: int) -> Option:
    facts = [f"{phrases.percent(change.plausibility)} plausible", MINIMALITY[change.minimality]]
    if change.cost != len(change.edits):
        facts.append(f"costs {phrases.number(change.cost)}")
    return Option(
        change,
        change_phrases(change, phrases.Names.of(result)),
        f"This would {flip_phrase(result, change)}.",
        facts + ["rests on a tie"] * bool(change.tie),
        change_figure(result, change, number),
    )


def _named[Part: (Figure, Table)](parts: list[Part], name: str | None, noun: str) -> Part:
    if not parts:
        raise BadInput(f"This result has no {noun}. Ask for html or csv.")
    for part in parts:
        if name in (None, part.name):
            return part
    raise BadInput(f"No {noun} is named {name!r}. There are: {quoted(p.name for p in parts)}.")
