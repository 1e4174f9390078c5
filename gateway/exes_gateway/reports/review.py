"""A review's sentences, tables and figures, in page order, and its exports."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from exes_client.schemas.reviews import Finding, Review
from exes_core.wording.phrases import Sentence, percent
from exes_core.wording.tables import Table
from exes_gateway.reports.bar_chart import Bar, draw_bars
from exes_gateway.reports.document import Exports
from exes_gateway.reports.figures import Figure
from exes_gateway.reports.plain_words import readable_notes, readable_small_print, system_title
from exes_reviewer import wording
from exes_reviewer.describing import describe_review
from exes_reviewer.examples import command_for, nameless_sentence_of, sentence_of
from exes_reviewer.phrases import group_label, rate_text, two_places

_MOST_BARS = 10
_WHISKERS = " Lines are 95% intervals."


@dataclass(frozen=True)
class Section:
    """One plain statement, with its chart."""

    title: str
    text: str
    figure: Figure | None
    examples: tuple[tuple[str, str | None], ...] = ()
    """Each example with the command that explains it, or None if the example is anonymous."""


class ReviewDocument(Exports):
    template = "review_report.html"

    def __init__(self, review: Review, for_a_page: bool = False) -> None:
        """Exported files get shared, so they omit names that would reveal a person's group."""
        said = describe_review(review)
        self.result, self.topic, self.headline = review, said.topic, said.sentences[0].text
        self.search = f"{system_title(review.system)} on {review.network}"
        self.file_stem = f"review-{review.network}-{review.system}".lower()
        self.sentences = [each.text for each in wording.context_sentences(review)]
        self.notes = readable_notes(review.notes)
        self.small_print = list(map(readable_small_print, said.small_print))
        self.tables = said.tables
        self.sections = [
            *(
                _finding(each, number, for_a_page)
                for number, each in enumerate(wording.all_findings(review), 1)
            ),
            *_comparison(review),
            *_drivers(review),
            *_spread(review),
        ]

    def all_tables(self) -> list[Table]:
        return self.tables

    def all_figures(self) -> list[Figure]:
        return [each.figure for each in self.sections if each.figure]


def _text(sentences: Iterable[Sentence]) -> str:
    return " ".join(each.text for each in sentences)


def _finding(finding: Finding, number: int, named: bool) -> Section:
    bars = [Bar(each.label, each.value, each.stderr) for each in finding.values]
    caption = f"{finding.measure}.{_WHISKERS * any(bar.stderr for bar in bars)}"
    draw = partial(
        draw_bars,
        bars,
        percent
        if finding.measure.startswith("Share")
        else rate_text
        if finding.kind == "gap"
        else two_places,
    )
    examples = tuple(
        (sentence_of(each), command_for(each))
        if named or finding.kind == "proxy"
        else (nameless_sentence_of(each), None)
        for each in finding.examples
    )
    figure = Figure(f"finding-{number}", finding.title, caption, draw)
    return Section(finding.title, finding.text, figure, examples)


def _comparison(review: Review) -> Iterator[Section]:
    if other := review.comparison:
        ours, theirs = wording.system_names(review)
        changes = sorted(other.changes, key=lambda c: (len(c.by), not c.clear))[: _MOST_BARS // 2]
        bars = [
            Bar(f"{group_label(each.by)}, with {name}", ratio)
            for each in changes
            for name, ratio in ((ours, each.impact_ratio), (theirs, each.other_impact_ratio))
        ]
        title, caption = f"Compared with {theirs}", "Ratio to the highest selection rate."
        figure = Figure("comparison", title, caption, partial(draw_bars, bars, two_places))
        yield Section(title, _text(wording.comparison_sentences(review)), figure if bars else None)


def _drivers(review: Review) -> Iterator[Section]:
    names, title = wording.names_in(review), "What drives the picks"
    bars = [
        Bar(wording.driver_label(each, names), each.share, span=(each.low, each.high))
        for each in review.drivers[:_MOST_BARS]
    ]
    caption = f"The share of picks that would be lost without it.{_WHISKERS}"
    figure = Figure("drivers", title, caption, partial(draw_bars, bars, percent))
    if text := _text(wording.driver_sentences(review)):
        yield Section(title, text, figure if bars else None)


def _spread(review: Review) -> Iterator[Section]:
    if spread := review.concentration:
        bars = [
            Bar("People never picked", spread.never_picked),
            Bar("The same, if picks were random", spread.never_picked_by_chance),
            Bar("Picks that go to the top 1%", spread.top_share),
        ]
        title, draw = "How widely the picks are spread", partial(draw_bars, bars, percent)
        figure = Figure("spread", title, "Shares of the eligible people, and of the picks.", draw)
        yield Section(title, _text(wording.spread_sentences(review)), figure)
