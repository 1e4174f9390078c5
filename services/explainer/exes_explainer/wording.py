"""An explanation in words: what every kind says, around what its own kind adds."""

from collections.abc import Iterator

from exes_client.schemas.explanations import Explanation
from exes_core.edits import FAMILIES
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import Sentence, at_rank, counted, listed, place
from exes_explainer.kinds.registry import KINDS

RELATIVE_TO = (
    "This describes how the system behaves on this version of the network, and not anyone's merit."
)
_REASONS = {
    "not_eligible": "The search left them out from the start, so nothing else counted.",
    "leader": "They lead the team, and so are on it whatever else changes.",
    "ignored_edits": "This system does not look at what was asked about, so that played no part.",
    "no_features": "Nothing of this kind near them has any bearing on it.",
    "budget": "Nothing was found, but there were too many possibilities to try them all.",
    "deadline": "Time ran out before anything was found.",
    "too_few_colleagues": "So few colleagues are involved that their effect is kept private.",
    "already_selected": "They are already picked, so there is nothing to make up.",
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
    return describe(result, topic, explanation_sentences(result), kind.tables(result), small_print)


def _work_done(result: Explanation) -> Iterator[str]:
    if space := result.space:
        tried = f"{space.examined:,} {'was' if space.examined == 1 else 'were'} tried alone"
        yield f"{space.description} Of {counted(space.edits, 'such edit')}, {tried}."
    yield f"{counted(result.probes, 'probe')}, by the method {result.method}, seed {result.seed}."


def explanation_sentences(result: Explanation) -> Iterator[Sentence]:
    kind = KINDS.named(result.kind)
    yield from _decision(result)
    yield from kind.background(result)
    if result.reason:
        yield Sentence(result.reason, {**_REASONS, **kind.reasons}[result.reason])
    yield from kind.sentences(result)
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
