"""All that is said of a search, a team or an explanation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from exes_client.schemas.common import Provenance, Summarised, Summary
from exes_core.wording.phrases import Sentence, listed, quote
from exes_core.wording.tables import Table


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
    (main, *others), (headline, *rest) = tables, sentences
    system = result.system + (f" with {result.ranker}" if result.ranker else "")
    if first := result.reranks:
        system += f" over the first {first.depth:,} of {first.system}"
    return Description(
        topic,
        [headline, *caveats(result), *rest],
        [table.without_blank_columns() for table in (main, *(t for t in others if t.rows))],
        [
            f"System: {system}, on version {result.versions.network} of {result.network}.",
            *small_print,
        ],
    )


def summarised[R: Summarised](result: R, sentences: Iterable[Sentence]) -> R:
    codes, texts = zip(*caveats(result), *sentences, strict=True)
    result.summary = Summary(text=" ".join(texts), codes=list(codes))
    return result


def caveats(result: Provenance) -> Iterator[Sentence]:
    """How the question that was answered differs from the one that was asked."""

    def names(skills: Iterable[str], word: str = "and", most: int = 5) -> str:
        return listed([*map(quote, skills)], word, most)

    if unknown := result.unknown_skills:
        dropped = f", so {'those were' if unknown[1:] else 'that was'} left out"
        text = f"The network has no skill named {names(unknown, 'or')}"
        yield Sentence("unknown_skills", f"{text}{dropped * bool(result.dropped_skills)}.")
    if near := [skills[0] for skills in (result.suggestions or {}).values()]:
        yield Sentence("suggestions", f"Did you mean {names(near)}?")
    if result.unmet_levels:
        text = f"Nobody has {names(result.unmet_levels, 'or')} at the level asked for."
        yield Sentence("unmet_levels", text)
    if result.read_as:
        readings = [f"{quote(name)} as {names(skills)}" for name, skills in result.read_as.items()]
        yield Sentence("read_as", f"The search read {listed(readings)}.")
    if found := result.skills_from_text:
        yield Sentence(
            "skills_from_text", f"From the text, the search took {names(found, most=12)}."
        )
