"""A search in words."""

from collections.abc import Iterator
from dataclasses import replace

from exes_client.schemas.search import SearchResult
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import Sentence, tie_breaker
from exes_core.wording.tables import Table


def describe_search(result: SearchResult) -> Description:
    rows = [(each.rank, each.person, each.name, each.score) for each in result.results]
    table = Table("ranking", "Ranking", ["Rank", "Id", "Name", "Score"], rows)
    # Its columns are the same whether or not the system gives scores.
    if any(each.matches_nothing for each in result.results):
        marked = [
            (*row, "nothing" if each.matches_nothing else None)
            for row, each in zip(rows, result.results, strict=True)
        ]
        table = replace(table, columns=[*table.columns, "Matches"], rows=marked)
    return replace(describe(result, "Ranking", search_sentences(result), [table]), tables=[table])


def search_sentences(result: SearchResult) -> Iterator[Sentence]:
    if not result.results:
        yield Sentence("nobody_picked", "The search picks nobody.")
        return
    first, count = result.results[0], len(result.results)
    unmatched = sum(each.matches_nothing for each in result.results)
    if unmatched == count:
        yield Sentence(
            "nobody_matches",
            f"None of the top {count:,} matches what was asked for, so their order means nothing.",
        )
        return
    where = "ranks first" if first.rank == 1 else f"is the first shown, at rank {first.rank:,},"
    yield Sentence("ranked", f"{first.name} {where} in the top {result.results[-1].rank:,}.")
    if unmatched:
        verb = "matches" if unmatched == 1 else "match"
        yield Sentence("match_nothing", f"{unmatched:,} of them {verb} nothing that was asked for.")
    if tie := result.tie:
        places = "place" if tie.places == 1 else f"{tie.places:,} places"
        text = f"{tie.people:,} people tie for the last {places}"
        yield Sentence("tie", f"{text}, so {tie_breaker(result)} decided who is in.")
