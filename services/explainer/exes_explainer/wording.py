"""An explanation in words: what every kind says, around what its own kind adds."""

from collections.abc import Iterator
from dataclasses import replace

from exes_client.schemas.explanations import Explanation
from exes_core.edits import FAMILIES
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import Sentence, counted, listed
from exes_core.wording.tables import Link, Table
from exes_explainer.decision_wording import decision_sentences, filtering_of
from exes_explainer.kinds.registry import KINDS
from exes_explainer.kinds.saliency.wording import notable
from exes_explainer.voice import Voice

RELATIVE_TO = (
    "This describes how the system behaves on this version of the network, and not anyone's merit."
)
_REASONS = {
    "not_eligible": "The search was limited to other people, so nothing about {them} counted.",
    "leader": "They lead the team, and so are on it whatever else changes.",
    "ignored_edits": "This system does not look at what was asked about, so that played no part.",
    "no_features": "Nothing of this kind near them has any bearing on it.",
    "budget": "Nothing was found in the time allowed. A longer search might find something.",
    "deadline": "Time ran out before anything was found.",
    "too_few_colleagues": "So few colleagues are involved that their effect is kept private.",
    "already_selected": "They are already picked, so no change is needed.",
}


def describe_explanation(result: Explanation) -> Description:
    kind, small_print = KINDS.named(result.kind), list[str]()
    over = listed([FAMILIES.named(name).noun for name in result.over])
    if result.probes:  # A subject is not told how much work it took.
        small_print += _work_done(result)
    elif result.space:
        small_print.append(result.space.description)
    small_print.append(RELATIVE_TO)
    topic = "Comparison" if result.versus else kind.topic.format(over=over)
    tables = [*kind.tables(result), _works(result)]
    said = describe(result, topic, explanation_sentences(result), tables, small_print)
    # A system's name and a version's id mean nothing to a subject.
    return said if result.probes else replace(said, small_print=small_print)


def _works(result: Explanation) -> Table:
    """Those that the findings show. A saliency also mentions the many that it left unexamined."""
    changes = [*(result.counterfactuals or []), *filter(None, [result.nearest_miss])]
    parts = [
        *(each.feature for each in notable(result)),
        *(edit for each in changes for edit in each.edits),
    ]
    known = {each.work: each for each in result.works or []}
    works = [
        known[work]
        for work in dict.fromkeys(getattr(each, "work", "") for each in parts)
        if work in known
    ]
    rows = [
        (
            each.title or each.work,
            str(each.date) if each.date else None,
            Link(each.link) if each.link else None,
        )
        for each in works
    ]
    return Table("works", "The works", ["Title", "Date", "Link"], rows)


def _work_done(result: Explanation) -> Iterator[str]:
    if space := result.space:
        tried = f"{space.examined:,} {'was' if space.examined == 1 else 'were'} tried one at a time"
        yield f"{space.description} Of {counted(space.edits, 'possible edit')}, {tried}."
    asked = counted(result.probes, "what-if")
    yield f"The system was asked {asked}. Method: {result.method}. Seed: {result.seed}."


def explanation_sentences(result: Explanation) -> list[Sentence]:
    kind, v = KINDS.named(result.kind), Voice.of(result.name, result.to_subject)
    sentences = [*decision_sentences(result, v), *kind.background(result)]
    if result.reason and not (result.reason == "not_eligible" and filtering_of(result)):
        text = {**_REASONS, **kind.reasons}[result.reason].format(**v._asdict())
        sentences.append(Sentence(result.reason, text))
    sentences += kind.sentences(result)
    if result.partial and result.reason != "deadline":
        text = "Time ran out, so this is the best answer found until then."
        sentences.append(Sentence("partial", text))
    return kind.shortened(result, sentences)
