"""All that is said of a search, a team or an explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from exes_client.schemas.common import Provenance, Summarised, Summary
from exes_core.wording.phrases import Sentence, listed, quote
from exes_core.wording.tables import Table

R = TypeVar("R", bound=Summarised)


@dataclass(frozen=True)
class Description:
    topic: str
    sentences: list[Sentence]
    """The first is the headline."""
    tables: list[Table]
    """The first is the main one, and is there even without rows."""
    small_print: list[str]


def describe(
    result: Provenance,
    topic: str,
    sentences: Iterable[Sentence],
    tables: Iterable[Table],
    small_print: Iterable[str] = (),
) -> Description:
    main, *others = tables
    system = result.system + (f" with {result.ranker}" if result.ranker else "")
    return Description(
        topic,
        [*sentences, *_unknown(result)],
        [table.without_blank_columns() for table in (main, *(t for t in others if t.rows))],
        [f"By {system}, on version {result.versions.network} of {result.network}.", *small_print],
    )


def summarised(result: R, sentences: Iterable[Sentence]) -> R:
    codes, texts = zip(*sentences, *_unknown(result), strict=True)
    result.summary = Summary(text=" ".join(texts), codes=list(codes))
    return result


def _unknown(result: Provenance) -> Iterator[Sentence]:
    if unknown := result.unknown_skills:
        names = listed([*map(quote, unknown)], "or")
        yield Sentence("unknown_skills", f"The network has no skill named {names}.")
