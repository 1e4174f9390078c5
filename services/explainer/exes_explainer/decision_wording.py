"""A decision in words, with the filter, stage, noise or tie behind it."""

from collections.abc import Iterator

from exes_client.schemas.explanations import Decision, Explanation, Filtering, Noise, Versus
from exes_core.definitions import TEXT_RANKER
from exes_core.wording.phrases import (
    Sentence,
    at_rank,
    place,
    tie_breaker,
    wanted_phrase,
    work_noun,
)
from exes_explainer.voice import Voice


def decision_sentences(result: Explanation, v: Voice) -> Iterator[Sentence]:
    if result.decision is None:
        picked = "team" if result.forms_teams else f"top {result.k}"
        yield Sentence("whole_query", f"This is about the {picked} as a whole.")
    elif result.versus is not None:
        yield from _comparison(result, result.decision, result.versus)
    else:
        for code, text in _own(result, result.decision, v):
            yield Sentence(code, v.sentence(text))


def filtering_of(result: Explanation) -> Filtering | None:
    return result.decision.without_filters if result.decision and not result.versus else None


def _comparison(result: Explanation, decision: Decision, versus: Versus) -> Iterator[Sentence]:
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


def _own(result: Explanation, decision: Decision, v: Voice) -> Iterator[Sentence]:
    if (noise := decision.noise) and noise.toss_up:
        runs = f"{noise.picked_in} of {noise.runs} runs of the same search"
        yield Sentence("toss_up", f"It is a toss-up: {v.name} {v.is_} {place(result)} in {runs}.")
    else:
        code, no = ("picked", "") if decision.selected else ("not_picked", " not")
        yield Sentence(
            code, f"{v.name} {v.is_}{no} {place(result)}{at_rank(decision.rank, result.k)}."
        )
        yield from _noise(noise, decision.selected)
    yield from _stage(result, decision, v)
    if filtering := decision.without_filters:
        yield from _filters(result, filtering, v)
    if decision.matches_nothing and result.system == TEXT_RANKER:
        text = f"None of {v.their} {work_noun(result.unit)}s matches what was asked for."
        yield Sentence("matches_nothing", text)
    elif decision.matches_nothing:
        yield Sentence("matches_nothing", f"{v.they} match nothing that was asked for.")
    if tie := decision.tie:
        side = f"in {v.their} favour" if decision.selected else f"against {v.them}"
        others, by = tie.people - 1, tie_breaker(result)
        text = (
            f"{v.they} scored the same as {others:,} other {'person' if others == 1 else 'people'}"
        )
        yield Sentence("tie", f"{text}, and not all could be picked. The tie went {side}, by {by}.")


def _noise(noise: Noise | None, usual: bool) -> Iterator[Sentence]:
    if noise:
        runs = f"{noise.picked_in if usual else noise.runs - noise.picked_in} of {noise.runs} runs"
        if noise.toss_up:
            yield Sentence("toss_up", f"It is a toss-up, though: that was so in only {runs}.")
        else:
            yield Sentence("noisy", f"The system's answers vary, and that was so in {runs}.")


def _stage(result: Explanation, decision: Decision, v: Voice) -> Iterator[Sentence]:
    first = result.reranks
    if decision.stage == "retrieval" and not first:
        yield Sentence("not_retrieved", f"The search did not return {v.them} at all.")
    elif first and decision.stage == "retrieval":
        text = (
            f"A first pass picks {first.depth:,} people for a closer look, and left {v.them} out."
        )
        yield Sentence("not_retrieved", text)
    elif first and decision.stage == "ranking":
        text = f"{v.they} made the shortlist of {first.depth:,}, so its final ordering decided."
        yield Sentence("reranked", text)


def _filters(result: Explanation, filtering: Filtering, v: Voice) -> Iterator[Sentence]:
    for each in filtering.failed:
        text = f"The search was limited by {each.attribute}, which left {v.them} out."
        if each.wanted is not None:
            own = f"{v.theirs} is {each.value}"
            if each.value is None:
                own = f"{v.they} have none on record"
            limit = f"{each.attribute} {wanted_phrase(each.wanted)}"
            text = f"The search was limited to {limit}, and {own}."
        yield Sentence("filtered_out", text)
    lifted = "that filter" if len(filtering.failed) == 1 else "those filters"
    outcome = f"{'be' if filtering.selected else 'still not be'} {place(result)}"
    text = f"Without {lifted} {v.they} would {outcome}{at_rank(filtering.rank)}."
    yield Sentence("without_filters", text)
