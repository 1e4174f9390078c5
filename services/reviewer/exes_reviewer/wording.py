"""A review in sentences."""

from collections.abc import Iterator
from itertools import islice

from exes_client.schemas.reviews import Driver, Estimate, Finding, Review
from exes_core.edits import ATTRIBUTES
from exes_core.wording.phrases import Names, Sentence, counted, listed, percent, quote
from exes_reviewer.analysis.closing import LEAST_EXAMINED
from exes_reviewer.phrases import feature_phrase, people_of, searches
from exes_reviewer.phrases import two_places as two

_POOR_AGREEMENT = _WIDE_GAP = 0.8
_FEW_EXAMINED = 100


def review_sentences(review: Review) -> Iterator[Sentence]:
    if review.estimate:
        yield Sentence("estimate", _estimate(review, review.estimate))
    else:
        yield Sentence("headline", _headline(review))
    yield from context_sentences(review)
    yield from (Sentence(each.kind, each.text) for each in all_findings(review))
    yield from overall_sentences(review)
    yield from comparison_sentences(review)


def _asked(review: Review, count: int) -> str:
    return counted(count, "team") if review.forms_teams else searches(count)


def _headline(review: Review) -> str:
    asked = _asked(review, review.log.searches)
    if not review.by:
        return f"What decided the picks in {asked}."
    other = review.comparison
    if other and (review.findings or other.findings):
        counts = (counted(len(each.findings), "finding") for each in (review, other))
        ours, theirs = (
            f"{n} for {name}" for n, name in zip(counts, system_names(review), strict=True)
        )
        return f"{ours} and {theirs}, in {asked}."
    if review.findings:
        by = listed([each for each in review.by if any(each in f.group for f in review.findings)])
        return f"{counted(len(review.findings), 'finding')} about {by} in {asked}."
    ratios = {n: [g.impact_ratio for g in review.groups if [*g.by] == [n]] for n in review.by}
    if not (compared := [name for name in review.by if ratios[name][1:]]):
        return f"Groups by {listed(review.by, 'or')} could not be compared in {asked}."
    if wide := [name for name in compared if min(ratios[name]) < _WIDE_GAP]:
        return f"Rates differ by {listed(wide)} in {asked}, but that could be chance."
    return f"No clear difference by {listed(compared, 'or')} in {asked}."


def all_findings(review: Review) -> list[Finding]:
    """All findings. In a comparison, both systems' findings, each labelled with its system."""
    if (other := review.comparison) is None:
        return review.findings
    return [
        each.model_copy(update={n: f"With {name}: {getattr(each, n)}" for n in ("title", "text")})
        for part, name in zip((review, other), system_names(review), strict=True)
        for each in part.findings
    ]


def _estimate(review: Review, cost: Estimate) -> str:
    seconds = max(round(cost.seconds), 1)
    unit, size = (
        ("hour", 3600) if seconds > 7200 else ("minute", 60) if seconds > 90 else ("second", 1)
    )
    return (
        f"This review would make {counted(cost.replayed, 'replay')} and examine "
        f"{cost.examined:,} of them, in at most {cost.probes:,} probes: about "
        f"{counted(round(seconds / size), unit)} for one worker."
    )


def context_sentences(review: Review) -> Iterator[Sentence]:
    """What the figures rest on."""
    log = review.log
    if log.source == "works":
        yield Sentence(
            "no_log",
            "There was no log, so the questions were sampled from recent works. That favours the "
            "people who did those works, so real searches may differ.",
        )
    if bad := sum(each.count for each in log.skipped):
        yield Sentence("skipped", f"{counted(bad, 'line')} of the log could not be used.")
    if replay := review.replay:
        source = "The rates are those of the logged results"
        if log.with_results < log.searches:
            source = (
                f"The rates use the logged results of {log.with_results:,}, and replays of the rest"
            )
        text = f"{source}. A replay picks the same people in {percent(replay.same_people)} of cases"
        if replay.same_people < 1:
            text += f", and shares {percent(replay.shared_picks)} of the picks"
        if replay.same_people < _POOR_AGREEMENT:
            text += ". So the causes, which come from replays, may not be those of the logged picks"
        yield Sentence("replay", f"{text}.")
    if not review.estimate and not log.with_results and review.replayed < log.searches:
        yield Sentence("sampled", f"The figures rest on a sample of {review.replayed:,}.")
    if not review.estimate and review.examined < min(_FEW_EXAMINED, log.searches):
        text = f"Only {review.examined} could be examined for causes, so those figures are rough."
        yield Sentence("few_examined", text)


def overall_sentences(review: Review) -> Iterator[Sentence]:
    yield from driver_sentences(review)
    yield from spread_sentences(review)


def driver_sentences(review: Review) -> Iterator[Sentence]:
    names, families = names_in(review), [d for d in review.drivers if not d.feature]
    if own := [f"{_lacking(d.over)}, {percent(d.share)}" for d in families if d.over != "ties"]:
        text = (
            f"{own[0]} of those picked would lose their place{''.join(f'; {e}' for e in own[1:])}."
        )
        yield Sentence("families", text[0].upper() + text[1:])
    elif review.examined:
        yield Sentence("no_drivers", "No pick was lost by taking away any one kind of feature.")
    singles = (
        f"{driver_label(d, names)} ({percent(d.share)})" for d in review.drivers if d.feature
    )
    if (most := list(islice(singles, 3))) and review.examined >= LEAST_EXAMINED:
        yield Sentence("drivers", f"The single things that most often decided: {listed(most)}.")
    for each in (d for d in families if d.over == "ties"):
        yield Sentence("ties", f"{percent(each.share)} of picks won only on a tie of scores.")


def _lacking(family: str) -> str:
    if family == ATTRIBUTES.name:
        return "with other values of their attributes (which filters may test)"
    return f"without their {family}"


def spread_sentences(review: Review) -> Iterator[Sentence]:
    if spread := review.concentration:
        who = "person" if spread.top_people == 1 else f"{spread.top_people:,} people"
        yield Sentence(
            "concentration",
            f"{percent(spread.never_picked)} of the {spread.people:,} eligible people were never "
            f"picked, where picking at random would leave {percent(spread.never_picked_by_chance)}"
            f". The top 1%, the most picked {who}, got {percent(spread.top_share)} of all picks.",
        )


def comparison_sentences(review: Review) -> Iterator[Sentence]:
    if (other := review.comparison) is None:
        return
    ours, theirs = system_names(review)
    yield Sentence(
        "comparison",
        f"{theirs[0].upper()}{theirs[1:]} shares {percent(other.agreement.shared_picks)} of its "
        f"picks with {ours}, over {_asked(review, other.agreement.searches)}.",
    )
    moved = [each for each in other.changes if each.clear and len(each.by) == 1]
    moved.sort(key=lambda each: -abs(each.other_impact_ratio - each.impact_ratio))
    for each in moved[:3]:
        if two(each.impact_ratio) != two(each.other_impact_ratio):
            yield Sentence(
                "change",
                f"For people with {people_of(each.by)}, the ratio to the highest rate is "
                f"{two(each.impact_ratio)} with {ours}, and {two(each.other_impact_ratio)} with "
                f"{theirs}.",
            )
    if other.changes and not any(each.clear for each in other.changes):
        yield Sentence("no_change", "No group gains or loses by it more than by chance.")


def system_names(review: Review) -> tuple[str, str]:
    """Distinct names for the two systems that are compared."""
    assert review.comparison is not None
    ours, theirs = (
        quote(each.system) + (f" with {quote(each.ranker)}" if each.ranker else "")
        for each in (review, review.comparison)
    )
    return (ours, theirs) if ours != theirs else ("the first version", "the second version")


def names_in(review: Review) -> Names:
    return Names(review.people, review.works)


def driver_label(driver: Driver, names: Names) -> str:
    if driver.feature:
        return feature_phrase(driver.feature, names)
    return "a tie of scores" if driver.over == "ties" else f"all their {driver.over}"
