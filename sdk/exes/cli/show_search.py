"""Print a ranking."""

from exes.cli.printing import print_notes, print_table, say
from exes_core.schemas.search import SearchResult


def show_search(result: SearchResult) -> None:
    say(f"Top {result.k} in {result.network}, by {result.system}", "bold")
    rows = [(found.rank, found.person, found.name, found.score) for found in result.results]
    print_table(["Rank", "Id", "Name", "Score"], rows)
    if tie := result.tie:
        say(f"{tie.people} people tie for the last {tie.places} of these places; ids decided.")
    print_notes(result)
