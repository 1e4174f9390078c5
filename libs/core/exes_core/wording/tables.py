"""A result's detail as tables, for a terminal, a page or a spreadsheet alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from exes_client.schemas.explanations import Change, Counterfactual, Explanation
from exes_client.schemas.questions import Gap, Stability
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording import phrases
from exes_core.wording.cells import Cell, shown
from exes_core.wording.phrases import Names, change_phrases, edit_phrase
from exes_core.wording.summaries import Result

MINIMALITY = {
    "proven": "proven smallest",
    "irreducible": "every part needed",
    "unchecked": "size not checked",
}


_MEANINGS = {
    "Own": "the part of the effect that comes from their own skill",
    "Via others": "the part that comes from their collaborators'",
    "Plausibility": "how well the change fits what is on record",
    "Robustness": "how often it still works after small changes elsewhere",
    "Disruption": "how much everyone else moves",
    "Generality": "how often it works for similar people",
    "Holds": "how often the rule was right in fresh trials, with its 99% range",
    "Accounts for": "how many of the cases with that outcome the rule covers",
    "Gap closed": "how much of the way to being picked it makes up",
    "Changes to flip": "the fewest that were found",
    "No fewer than": "smaller numbers were ruled out",
}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def legend(self) -> str:
        return " ".join(f"{name}: {_MEANINGS[name]}." for name in self.columns if name in _MEANINGS)

    def without_blank_columns(self) -> "Table":
        kept = [n for n in range(len(self.columns)) if any(row[n] is not None for row in self.rows)]
        if not kept:
            return self
        rows = [[row[n] for n in kept] for row in self.rows]
        return replace(self, columns=[self.columns[n] for n in kept], rows=rows)


def tables(result: Result) -> list[Table]:
    """The first is the main one, and is there even without rows."""
    if isinstance(result, SearchResult):
        rows = [(each.rank, each.person, each.name, each.score) for each in result.results]
        return [Table("ranking", "Ranking", ["Rank", "Id", "Name", "Score"], rows)]
    if isinstance(result, TeamResult):
        main, *others = _team(result)
    else:
        main, *others = _explanation(result, Names(result.people))
    return [main.without_blank_columns(), *(t.without_blank_columns() for t in others if t.rows)]


def leads(table: Table, result: Result) -> bool:
    """Advice starts from the gap, and trade-offs from all the options side by side."""
    weighed = isinstance(result, Explanation) and result.weighing is not None
    return table.name == "gap" or (table.name == "changes" and weighed)


def _team(result: TeamResult) -> Iterator[Table]:
    members = [
        (
            member.person,
            f"{member.name} (leader)" if member.leader else member.name,
            ", ".join(member.covers),
            member.probability,
            member.uncertainty,
        )
        for member in result.members
    ]
    yield Table("members", "Members", ["Id", "Name", "Covers", "Probability", "±"], members)
    names = Names(result.members)
    links = [
        (names[link.person], names[link.other], ", ".join(s.name for s in link.through) or None)
        for link in result.links
    ]
    yield Table("connections", "Connections", ["Member", "Reaches", "Through"], links)


def _explanation(result: Explanation, names: Names) -> Iterator[Table]:
    if result.kind == "saliency":
        yield _effects(result, names)
    elif result.kind == "rules":
        yield _rules(result, names)
    elif result.kind == "data_errors":
        yield _data_errors(result, names)
    elif result.stability:
        yield from _stability(result.stability, names)
    else:
        yield _changes("changes", "Changes", result.counterfactuals or [], result, names)
    if result.nearest_miss:
        yield _changes("nearest_miss", "The closest attempt", [result.nearest_miss], result, names)
    if result.gap:
        yield _gap(result.gap)
    asked = [(phrases.query_phrase(q.query), q.selected, q.rank) for q in result.queries or []]
    yield Table("searches", "The searches today", ["Search", "Picked", "Rank"], asked)


def _share(share: float | None) -> Cell:
    return shown(share, phrases.percent)


def _effects(result: Explanation, names: Names) -> Table:
    write = phrases.effect_writer(result)
    rows = [
        (
            phrases.feature_label(each, result, names),
            shown(each.value, write),
            shown(each.stderr or None, lambda stderr: write(stderr).lstrip("+")),
            shown(each.own, write),
            shown(each.through_collaborators, write),
        )
        for each in result.attributions or []
    ]
    columns = ["Factor", "Effect", "Std. error", "Own", "Via others"]
    return Table("effects", "Effects", columns, rows)


def _changes(
    name: str, title: str, changes: Sequence[Change], result: Explanation, names: Names
) -> Table:
    columns = ["Change", "New rank", "Other's rank", "Team", "Searches won", "Plausibility", "Cost"]
    columns += ["Robustness", "Disruption", "Generality", "Size"]
    teams = result.forms_teams
    costed = any(change.cost != len(change.edits) for change in changes)
    rows = [
        (
            change_phrases(change, names),
            change.rank,
            change.versus_rank,
            phrases.move_phrases(change.joins, change.leaves, names) if teams else None,
            sum(each.selected for each in change.queries) if change.queries else None,
            _share(change.plausibility),
            change.cost if costed else None,
            *_verdict(change),
        )
        for change in changes
    ]
    return Table(name, title, columns, rows)


def _verdict(change: Change) -> list[Cell]:
    if not isinstance(change, Counterfactual):
        return [None] * 4
    merits = dict(change.merits).values() if change.merits else [None] * 3
    size = MINIMALITY[change.minimality] + (", on a tie" if change.tie else "")
    return [*map(_share, merits), size]


def _gap(gap: Gap) -> Table:
    rows = [
        (
            each.skill,
            each.asked,
            "none" if each.level is None else phrases.level_phrase(each.level),
            f"{each.picked_holders} of {gap.picked}",
            None if each.picked_level is None else phrases.level_phrase(each.picked_level),
        )
        for each in gap.skills
    ]
    columns = ["Skill", "Asked for", "Own level", "Picked who have it", "Their usual level"]
    return Table("gap", "Compared with those picked", columns, rows)


def _rules(result: Explanation, names: Names) -> Table:
    rules = result.rules or [*filter(None, [result.nearest_rule])]
    rows: list[Sequence[Cell]] = [
        (
            phrases.rule_phrase(rule, result, names),
            rule.role,
            *map(_share, (rule.precision, rule.precision_low, rule.precision_high, rule.coverage)),
        )
        for rule in rules
    ]
    columns = ["Rule", "Kind", "Holds", "From", "To", "Accounts for"]
    return Table("rules", "Rules" if result.rules else "The closest rule", columns, rows)


def _data_errors(result: Explanation, names: Names) -> Table:
    rows = [
        (
            phrases.fact_phrase(error.edit, names),
            names[error.person] if result.person is None else None,
            _share(error.likelihood),
            _share(error.effect),
            error.rank_before,
            error.rank,
            error.selected,
        )
        for error in result.data_errors or []
    ]
    columns = ["Perhaps", "Helps", "Likelihood", "Gap closed", "Rank now", "New rank", "Picked"]
    return Table("data_errors", "Records to check", columns, rows)


def _stability(stability: Stability, names: Names) -> Iterator[Table]:
    standings = [
        (
            each.rank,
            names[each.person],
            each.selected,
            each.distance,
            each.at_least,
            [edit_phrase(edit, names) for edit in each.edits] or None,
        )
        for each in stability.standings
    ]
    columns = ["Rank", "Name", "Picked", "Changes to flip", "No fewer than", "For example"]
    yield Table("standings", "How close each person is", columns, standings)
    boundaries = [(each.k, _share(each.firmness), each.tied) for each in stability.boundaries]
    yield Table("boundaries", "Cut-offs nearby", ["Top", "Firmness", "Tied"], boundaries)
