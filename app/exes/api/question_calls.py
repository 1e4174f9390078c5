"""The questions that follow an explanation. Each is an `explain` of its own kind."""

from collections.abc import Sequence
from typing import Any, Literal

from exes.api.call import Call
from exes.api.calls import Skills, explain
from exes_client.schemas.explanations import Explanation, Over


def advise(
    network: str,
    query: Skills,
    person: str,
    *,
    queries: Sequence[Skills] | None = None,
    **options: Any,
) -> Call[Explanation]:
    """What the person can do to be picked; with more `queries`, for as many as can be."""
    return explain(network, query, person, "advice", queries=queries, **options)


def tradeoffs(network: str, query: Skills, person: str, **options: Any) -> Call[Explanation]:
    """The counterfactuals that no other beats in every respect."""
    return explain(network, query, person, "tradeoffs", **options)


def compare(
    network: str,
    query: Skills,
    person: str,
    versus: str,
    kind: Literal["saliency", "counterfactual"] = "saliency",
    over: Over | Sequence[Over] | None = None,
    **options: Any,
) -> Call[Explanation]:
    """Why the person is, or is not, above `versus`, or what would reverse that."""
    return explain(network, query, person, kind, over, versus=versus, **options)


def rules(
    network: str, query: Skills, person: str | None = None, **options: Any
) -> Call[Explanation]:
    """What suffices for a person's decision and what it needs; or rules that hold for anyone."""
    return explain(network, query, person, "rules", **options)


def data_errors(
    network: str, query: Skills, person: str | None = None, **options: Any
) -> Call[Explanation]:
    """Skills and collaborations that are probably missing, and cost someone a place."""
    return explain(network, query, person, "data_errors", **options)


def stability(
    network: str, query: Skills, person: str | None = None, **options: Any
) -> Call[Explanation]:
    """Each person's distance from flipping, and a k where the boundary is firm."""
    return explain(network, query, person, "stability", **options)
