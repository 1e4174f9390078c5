"""A review for someone who may not see groups."""

from typing import Any

from exes_client.schemas.reviews import Review
from exes_core.wording.descriptions import summarised
from exes_reviewer.wording import review_sentences

_OF_A_SYSTEM = {"system", "ranker", "versions", "drivers", "concentration", "replayed", "examined"}
_OF_A_REVIEW = {"network", "reranks", "forms_teams", "log", "estimate", "replay", "works", "seed"}
_NOTE = "This review also compares groups, which only an admin sees."


def without_groups(result: dict[str, Any]) -> dict[str, Any]:
    """Remove group results, by copying only an allow-list of fields."""
    if not result["by"]:
        return result
    kept = {name: result[name] for name in result.keys() & (_OF_A_SYSTEM | _OF_A_REVIEW)}
    if other := result["comparison"]:
        kept["comparison"] = {name: other[name] for name in _OF_A_SYSTEM | {"agreement"}}
    # Examples are chosen by group, so keep only the people that a driver names.
    features = [
        each["feature"] or {} for part in (result, other) if part for each in part["drivers"]
    ]
    named = {each.get(end) for each in features for end in ("person", "other")}
    people = [each for each in result["people"] if each["person"] in named]
    review = Review(**kept, by=[], people=people, notes=[*result["notes"], _NOTE])
    return summarised(review, review_sentences(review)).model_dump(mode="json")
