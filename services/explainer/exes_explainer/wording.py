"""An explanation in words: what every kind says, around what its own kind adds."""

from collections.abc import Iterator

from exes_client.schemas.explanations import Decision, Explanation, Filtering, Noise
from exes_core.definitions import TEXT_RANKER
from exes_core.edits import FAMILIES
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import (
    Sentence,
    at_rank,
    counted,
    listed,
    place,
    tie_breaker,
    wanted_phrase,
)
from exes_core.wording.tables import Link, Table
from exes_explainer.kinds.registry import KINDS
from exes_explainer.kinds.saliency.wording import notable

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
    return describe(
        result,
        topic,
        explanation_sentences(result),
        [*kind.tables(result), _works(result)],
        small_print,
    )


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
        tried = f"{space.examined:,} {'was' if space.examined == 1 else 'were'} tried alone"
        yield f"{space.description} Of {counted(space.edits, 'such edit')}, {tried}."
    yield f"{counted(result.probes, 'probe')}, by the method {result.method}, seed {result.seed}."


def explanation_sentences(result: Explanation) -> Iterator[Sentence]:
    kind = KINDS.named(result.kind)
    yield from _decision(result)
    yield from kind.background(result)
    if result.reason and not (result.reason == "not_eligible" and _filtering(result)):
        yield Sentence(result.reason, {**_REASONS, **kind.reasons}[result.reason])
    yield from kind.sentences(result)
    if result.partial and result.reason != "deadline":
        yield Sentence("partial", "Time ran out, so this is the best answer found until then.")


def _filtering(result: Explanation) -> Filtering | None:
    return result.decision.without_filters if result.decision and not result.versus else None


def _filter_sentences(result: Explanation, filtering: Filtering) -> Iterator[Sentence]:
    for each in filtering.failed:
        text = f"The search was limited by {each.attribute}, which left them out."
        if each.wanted is not None:
            own = "they have none on record" if each.value is None else f"theirs is {each.value}"
            limit = f"{each.attribute} {wanted_phrase(each.wanted)}"
            text = f"The search was limited to {limit}, and {own}."
        yield Sentence("filtered_out", text)
    lifted = "that filter" if len(filtering.failed) == 1 else "those filters"
    outcome = f"{'be' if filtering.selected else 'still not be'} {place(result)}"
    yield Sentence(
        "without_filters", f"Without {lifted} they would {outcome}{at_rank(filtering.rank)}."
    )


def _noise(noise: Noise | None, usual: bool) -> Iterator[Sentence]:
    if noise:
        runs = f"{noise.picked_in if usual else noise.runs - noise.picked_in} of {noise.runs} runs"
        if noise.toss_up:
            yield Sentence("toss_up", f"It is a toss-up, though: that was so in only {runs}.")
        else:
            yield Sentence("noisy", f"The system's answers vary, and that was so in {runs}.")


def _stage(result: Explanation, decision: Decision) -> Iterator[Sentence]:
    first = result.reranks
    if decision.stage == "retrieval" and not first:
        yield Sentence("not_retrieved", "The search did not return them at all.")
    elif first and decision.stage != "filter":
        shortlist = f"the {first.depth:,} whom the first search found for a closer look"
        if decision.stage == "retrieval":
            yield Sentence("not_retrieved", f"They were not among {shortlist}, so that decided.")
        else:
            yield Sentence("reranked", f"They were among {shortlist}, and the closer look decided.")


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
        yield from _noise(versus.noise, versus.ahead)
        if versus.tied:
            yield Sentence("tie", f"Their scores are equal, so {tie_breaker(result)} decided.")
    else:
        code, verb = ("picked", "is") if decision.selected else ("not_picked", "is not")
        if (noise := decision.noise) and noise.toss_up:
            runs = f"{noise.picked_in} of {noise.runs} runs"
            text = (
                f"It is a toss-up: {result.name} is {place(result)} in {runs} of the same search."
            )
            yield Sentence("toss_up", text)
        else:
            yield Sentence(code, f"{result.name} {verb} {place(result)}{at_rank(decision.rank)}.")
            yield from _noise(noise, decision.selected)
        yield from _stage(result, decision)
        if filtering := decision.without_filters:
            yield from _filter_sentences(result, filtering)
        if decision.matches_nothing:
            subject = "None of their works matches what" if result.system == TEXT_RANKER else ""
            text = f"{subject or 'They match nothing that'} was asked for."
            yield Sentence("matches_nothing", text)
        if tie := decision.tie:
            yield Sentence(
                "tie", f"{tie.people:,} people tied, so {tie_breaker(result)} decided who is in."
            )
