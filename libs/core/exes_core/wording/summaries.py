"""The summary of a result: a few sentences, each under a stable code."""

from collections.abc import Iterator

from exes_client.schemas.common import Provenance, Summary
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording.findings import Sentence, findings
from exes_core.wording.phrases import at_rank, counted, listed, place, quote

Result = SearchResult | TeamResult | Explanation


def summarise(result: Result) -> Summary:
    said = sentences(result)
    return Summary(text=" ".join(each.text for each in said), codes=[each.code for each in said])


def sentences(result: Result) -> list[Sentence]:
    """The first is the headline."""
    if isinstance(result, SearchResult):
        said = _search(result)
    else:
        said = _team(result) if isinstance(result, TeamResult) else _explanation(result)
    return [*said, *_unknown(result)]


def _search(result: SearchResult) -> Iterator[Sentence]:
    if not result.results:
        yield Sentence("nobody_picked", "The search picks nobody.")
        return
    first, count = result.results[0], len(result.results)
    yield Sentence("ranked", f"{first.name} ranks first in the top {count:,}.")
    if tie := result.tie:
        places = "place" if tie.places == 1 else f"{tie.places:,} places"
        text = f"{tie.people:,} people tie for the last {places}"
        yield Sentence("tie", f"{text}, so their ids decided who is in.")


def _team(result: TeamResult) -> Iterator[Sentence]:
    if not result.members:
        yield Sentence("nobody_picked", "No team was formed.")
        return
    leader = next((f", led by {member.name}," for member in result.members if member.leader), "")
    team = f"A team of {len(result.members):,}{leader}"
    if missing := result.missing_skills:
        asked = len(result.coverage)
        covered = f"{asked - len(missing)} of the {counted(asked, 'skill')}"
        yield Sentence("team_incomplete", f"{team} covers {covered}.")
        yield Sentence("missing_skills", f"No member has {listed([*map(quote, missing)], 'or')}.")
    else:
        yield Sentence("team_complete", f"{team} covers every skill.")
    if (cost := result.communication_cost) and cost.diameter:
        apart = f"No two members are more than {counted(cost.diameter, 'step')} apart."
        yield Sentence("connected", "All have worked together." if cost.diameter == 1 else apart)
    elif len(result.groups) > 1:
        text = f"The members form {len(result.groups)} groups that no past work joins."
        yield Sentence("disconnected", text)


def _explanation(result: Explanation) -> Iterator[Sentence]:
    yield from _decision(result)
    yield from findings(result)
    if result.partial and result.reason != "deadline":
        yield Sentence("partial", "Time ran out, so this is the best answer found until then.")


def _decision(result: Explanation) -> Iterator[Sentence]:
    decision, versus = result.decision, result.versus
    if decision is None:
        picked = "team" if result.forms_teams else f"top {result.k}"
        yield Sentence("whole_query", f"This is about the {picked} as a whole.")
    elif versus is not None:
        ranks = [each.rank for each in (decision, versus.decision)]
        against = f", at rank {ranks[0]:,} against {ranks[1]:,}" if all(ranks) else ""
        verb = "is picked over" if result.forms_teams else "ranks above"
        if not versus.ahead:
            verb = "is not picked over" if result.forms_teams else "does not rank above"
        code = "ahead" if versus.ahead else "not_ahead"
        yield Sentence(code, f"{result.name} {verb} {versus.name}{against}.")
        if versus.tied:
            yield Sentence("tie", "Their scores are equal, so their ids decided the order.")
    else:
        code, verb = ("picked", "is") if decision.selected else ("not_picked", "is not")
        yield Sentence(code, f"{result.name} {verb} {place(result)}{at_rank(decision.rank)}.")
        if tie := decision.tie:
            yield Sentence("tie", f"{tie.people:,} people tied, so their ids decided who is in.")


def _unknown(result: Provenance) -> Iterator[Sentence]:
    if unknown := result.unknown_skills:
        names = listed([*map(quote, unknown)], "or")
        yield Sentence("unknown_skills", f"The network has no skill named {names}.")
