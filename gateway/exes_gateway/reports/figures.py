"""Which figures a result has, and what each says."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.counterfactual import Change
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording import phrases
from exes_core.wording.phrases import Names
from exes_explainer.kinds.saliency.wording import (
    effect_writer,
    feature_label,
    left_out,
    notable,
    outcome_phrase,
    scale,
)
from exes_gateway.reports.bar_chart import Bar, draw_bars
from exes_gateway.reports.before_after import Moves, Side, draw_moves
from exes_gateway.reports.diagrams import draw_collaborations, draw_team, people_drawn
from exes_gateway.reports.force_plot import draw_force

_MOST_SCORES = 30

Result = SearchResult | TeamResult | Explanation


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    draw: Callable[[int], str]
    """Returns the SVG for a given width."""


def figures(result: Result, ranks: Mapping[str, int]) -> list[Figure]:
    """Every figure but those of `change_figure`."""
    if isinstance(result, SearchResult):
        return list(_scores(result))
    if isinstance(result, TeamResult):
        caption = "Lines are the shortest chains of past collaborations." if result.links else ""
        if any(link.through for link in result.links):
            caption += " People in grey are not members."
        team = Figure("team", "The team", caption, partial(draw_team, result))
        return [team] if result.members else []
    return [*_saliency(result, ranks), *_firmness(result)]


def change_figure(result: Explanation, change: Change, number: int) -> Figure | None:
    """None for a result that does not say who else is picked."""
    subject, decision = result.person, result.decision
    if subject is None or decision is None or {*result.picked, *change.picked} <= {subject}:
        return None
    before, after = {subject: decision.rank}, {subject: change.rank}
    if versus := result.versus:
        before[versus.person], after[versus.person] = versus.decision.rank, change.versus_rank
    moves = Moves(
        Side(result.picked, before),
        Side(change.picked, after),
        Names.of(result),
        ranked=not result.forms_teams,
        followed=list(before),
    )
    return moves_figure(f"option-{number}", moves)


def moves_figure(name: str, moves: Moves) -> Figure:
    said = phrases.move_phrases(moves.joins, moves.leaves, moves.names)
    caption = f"{'; '.join(said)}." if said else "The same people are picked."
    return Figure(name, "Before and after", caption, partial(draw_moves, moves))


def _scores(result: SearchResult) -> Iterator[Figure]:
    first = result.results[:_MOST_SCORES]
    if bars := [Bar(f"{p.rank}. {p.name}", p.score) for p in first if p.score is not None]:
        caption = f"The first {len(bars)}, by the system's own score."
        yield Figure("scores", "Scores", caption, partial(draw_bars, bars, phrases.number))


def _saliency(result: Explanation, ranks: Mapping[str, int]) -> Iterator[Figure]:
    names, shown = Names.of(result), len(notable(result))
    bars = [
        Bar(feature_label(each, result, names), each.value, each.stderr)
        for each in result.attributions or []
    ]
    if not shown:
        return
    base, outcome = result.base_value or 0, result.outcome or 0
    ends = (
        Bar(f"With none: {outcome_phrase(base, result)}", base),
        Bar(f"With all: {outcome_phrase(outcome, result)}", outcome),
    )
    write = effect_writer(result)
    force = partial(draw_force, bars, ends, write)
    yield Figure("force", "How it adds up", scale(result), force)
    ranges = "Thin lines are 95% ranges. " * any(bar.stderr for bar in bars[:shown])
    caption = f"A bar to the right helps, and one to the left holds back. {ranges}"
    draw = partial(draw_bars, bars[:shown], write)
    yield Figure("bars", "What mattered most", f"{caption}{left_out(result)}", draw)
    if people_drawn(result):
        sized = "" if result.forms_teams and not ranks else " Larger circles rank higher."
        caption = f"Solid blue lines help, and dashed orange ones hold back.{sized}"
        draw = partial(draw_collaborations, result, ranks)
        yield Figure("network", "The collaborations that matter", caption, draw)


def _firmness(result: Explanation) -> Iterator[Figure]:
    if result.stability and result.stability.boundaries:
        bars = [Bar(f"Top {each.k}", each.firmness) for each in result.stability.boundaries]
        caption = "The share of small random changes that left the same people picked."
        draw = partial(draw_bars, bars, phrases.percent)
        yield Figure("firmness", "How firm each cut-off is", caption, draw)
