"""Parse a hit's explanation into a formula that can be evaluated with other term statistics.

The engine does all the matching, and scores whatever depends on the document alone. Only BM25's
`idf` and `avgdl` depend on the rest of the index, so only they are recomputed.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.errors import Unreproducible

_WEIGHT = re.compile(r"weight\((.*) in \d+\) \[\w+\], result of:", re.DOTALL)
_PHRASE = re.compile(r'"(.*)"(~\d+)?', re.DOTALL)
_EXACT_LENGTHS, _LENGTH_BITS = 24, 4
_TIE_BREAKER = re.compile(r"max plus (\S+) times others of")

Combine = Callable[[list[float]], float]
_COMBINE: dict[str, Combine] = {
    "sum of": math.fsum,
    "product of": math.prod,
    "max of": max,
    "min of": min,
    "avg of": lambda values: math.fsum(values) / len(values),
}


class Match(NamedTuple):
    """A unit with its own idf: a term, a phrase or a set of synonyms."""

    field: str
    terms: tuple[str, ...]
    is_phrase: bool


class Weights(Protocol):
    def of(self, shard: int, match: Match) -> tuple[float, float]:
        """The match's idf, and its field's average length."""


class Bm25(NamedTuple):
    match: Match
    boost: float
    frequency: float
    k1: float
    b: float
    length: float


class Branch(NamedTuple):
    combine: Combine
    parts: list[Node]


Node = float | Bm25 | Branch


class Tree(NamedTuple):
    root: Node
    shard: int

    @classmethod
    def of(cls, hit: Json, shard: int) -> Tree:
        root = _node(hit["_explanation"])
        return cls(float(hit["_score"]) if isinstance(root, float) else root, shard)

    def score(self, weights: Weights) -> float:
        return _value(self.root, self.shard, weights)

    def matches(self) -> set[Match]:
        return {leaf.match for leaf in _leaves(self.root)}

    def resized(self, field: str, old: int, new: int) -> Tree | None:
        """The tree with the field's length set to `new`, or None if it does not show `old`."""
        shown = {leaf.length for leaf in _leaves(self.root) if leaf.match.field == field}
        # A field without norms shows 1, whatever its length.
        if shown - {_as_stored(old)} or (shown and old == 1):
            return None
        return Tree(_resized(self.root, field, _as_stored(new)), self.shard)


def reported_statistics(explanation: Json) -> tuple[int, int, float] | None:
    """BM25's `n`, `N` and `avgdl` from a term query's explanation, or None if it has none."""
    found = dict(_named_values(explanation))
    return (int(found["n"]), int(found["N"]), found["avgdl"]) if "avgdl" in found else None


def _named_values(explanation: Json) -> Iterator[tuple[str, float]]:
    yield explanation["description"].partition(",")[0], explanation["value"]
    for each in explanation.get("details", ()):
        yield from _named_values(each)


def _value(node: Node, shard: int, weights: Weights) -> float:
    if isinstance(node, Bm25):
        match, boost, frequency, k1, b, length = node
        idf, average = weights.of(shard, match)
        return boost * idf * frequency / (frequency + k1 * (1 - b + b * length / average))
    if isinstance(node, Branch):
        return node.combine([_value(part, shard, weights) for part in node.parts])
    return node


def _leaves(node: Node) -> Iterator[Bm25]:
    if isinstance(node, Bm25):
        yield node
    elif isinstance(node, Branch):
        for part in node.parts:
            yield from _leaves(part)


def _as_stored(length: int) -> int:
    """Round a length as Lucene does to store it in one byte."""
    excess = max(length - _EXACT_LENGTHS, 0)
    lost = max(excess.bit_length() - _LENGTH_BITS, 0)
    return length - excess + (excess >> lost << lost)


def _resized(node: Node, field: str, length: int) -> Node:
    if isinstance(node, Branch):
        return Branch(node.combine, [_resized(part, field, length) for part in node.parts])
    return (
        node._replace(length=length)
        if isinstance(node, Bm25) and node.match.field == field
        else node
    )


def _node(explanation: Json) -> Node:
    said, value = explanation["description"], float(explanation["value"])
    details = explanation.get("details", [])
    if weight := _WEIGHT.fullmatch(said):
        return (
            value if "score(Boolean" in details[0]["description"] else _bm25(weight[1], details[0])
        )
    if said.startswith("script score function"):
        return value  # The explanation lists `_score` even if the script ignores it.
    parts = list(map(_node, details))
    varying = [at for at, part in enumerate(parts) if not isinstance(part, float)]
    if not varying:
        return value
    if said.startswith("Score based on"):
        raise Unreproducible(
            "`nested` explains only its best child's BM25 score. Score by a constant or a function"
        )
    if tie := _TIE_BREAKER.match(said):
        share = float(tie[1])
        return Branch(lambda values: (1 - share) * max(values) + share * math.fsum(values), parts)
    for ending, combine in _COMBINE.items():
        if said.rstrip(":").endswith(ending):
            return Branch(combine, parts)
    if len(varying) > 1:
        raise Unreproducible(f"it combines scores in an unknown way, {said[:60]!r}")
    # Assume a constant factor, as in `boosting`. If that is wrong, the parity check fails.
    inner = details[varying[0]]["value"]
    return Branch(math.prod, [parts[varying[0]], value / inner if inner else 0.0])


def _bm25(label: str, score: Json) -> Bm25:
    factors = {each["description"].partition(",")[0]: each for each in score.get("details", ())}
    inputs = factors.get("tf", {}).get("details", ())
    named = {each["description"].partition(",")[0]: each["value"] for each in inputs}
    if "avgdl" not in named or "idf" not in factors:
        raise Unreproducible("a field has a similarity other than BM25 or boolean")
    boost = factors["boost"]["value"] if "boost" in factors else 1.0
    match = _match(label, factors["idf"])
    return Bm25(match, boost, inputs[0]["value"], named["k1"], named["b"], named["dl"])


def _match(label: str, idf: Json) -> Match:
    if label.startswith("Synonym("):
        field, _, rest = label[len("Synonym(") : -1].partition(":")
        return Match(field, tuple(rest.split(f" {field}:")), False)
    field, _, rest = label.partition(":")
    if not idf["description"].startswith("idf, sum of"):
        return Match(field, (rest,), False)
    phrase = _PHRASE.fullmatch(rest)
    terms = tuple(term for term in phrase[1].split(" ") if term != "?") if phrase else ()
    if len(terms) != len(idf["details"]) or "(" in rest:
        raise Unreproducible("it scores spans, or a phrase with synonyms in it")
    return Match(field, terms, True)
