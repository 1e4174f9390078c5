"""A review's sentences, tables and small print."""

from collections.abc import Iterator

from exes_client.schemas.reviews import Assessment, Review
from exes_core.wording.descriptions import Description, describe
from exes_core.wording.phrases import listed
from exes_core.wording.tables import Table, share, shown
from exes_reviewer.analysis.hiding import LEAST
from exes_reviewer.phrases import group_label, rate_text
from exes_reviewer.phrases import two_places as two
from exes_reviewer.wording import driver_label, names_in, review_sentences, system_names

_SCOPE = (
    "This describes how the system behaved on these searches. It does not say whether that is fair "
    "or justified, and claims compliance with no law."
)


def describe_review(review: Review) -> Description:
    tables = [
        *[_groups(review)] * bool(review.groups),
        _drivers(review, review, "drivers", "What decides"),
        *_of_the_comparison(review),
        Table(
            "not_found",
            "Looked for, and not found",
            ["Check"],
            [[each.text] for each in review.not_found],
        ),
        Table(
            "skipped",
            "Lines that were skipped",
            ["Cause", "Count", "Lines"],
            [[s.cause, s.count, listed([*map(str, s.lines)], most=20)] for s in review.log.skipped],
        ),
    ]
    return describe(review, "Review", review_sentences(review), tables, _small_print(review))


def _groups(review: Review) -> Table:
    needs = f"{(review.effort_unit or '').capitalize()}s to get in"
    filtered = any(each.eligible not in (None, 1) for each in review.groups)
    rows = [
        [
            group_label(each.by) + " *" * each.withheld,
            each.people,
            share(each.eligible) if filtered else None,
            shown(each.selection_rate, rate_text),
            shown(each.impact_ratio, two),
            shown(each.exposure_ratio, two),
            shown(each.effort, two),
        ]
        for each in review.groups
    ]
    rows += (
        [
            f"{each.attribute} unknown",
            each.people,
            None,
            shown(each.selection_rate, rate_text),
            *[None] * 3,
        ]
        for each in review.unknown
    )
    columns = ["Group", "People", "Eligible", "Selection rate", "Ratio", "Exposure", needs]
    meanings = {
        "Eligible": "the share of searches whose filters let them in",
        "Selection rate": "how often they are picked when eligible",
        "Ratio": "to the highest rate",
        "Exposure": "the same ratio, with higher places counting more",
        needs: "the mean for near misses",
    }
    return Table("groups", "Who is picked", columns, rows, meanings)


def _drivers(review: Review, part: Assessment, name: str, title: str) -> Table:
    names = names_in(review)
    rows = [[driver_label(d, names), *map(share, (d.share, d.low, d.high))] for d in part.drivers]
    meanings = {"Picks lost": "without it", "At most": "the two bound a 95% interval"}
    return Table(name, title, ["Feature", "Picks lost", "At least", "At most"], rows, meanings)


def _of_the_comparison(review: Review) -> Iterator[Table]:
    if other := review.comparison:
        ours, theirs = system_names(review)
        rows = [
            [
                group_label(c.by),
                shown(c.impact_ratio, two),
                shown(c.other_impact_ratio, two),
                c.clear,
            ]
            for c in other.changes
        ]
        columns = ["Group", f"With {ours}", f"With {theirs}", "Beyond chance"]
        yield Table("comparison", "Ratio to the highest rate, in replays", columns, rows)
        yield _drivers(review, other, "other_drivers", f"What decides for {theirs}")


def _small_print(review: Review) -> Iterator[str]:
    log = review.log
    if log.first:
        what = "log runs" if log.source == "log" else "works run"
        yield f"The {what} from {log.first} to {log.last}."
    if not review.estimate:
        yield (
            f"{review.replayed:,} were replayed and {review.examined:,} examined for causes, in "
            f"{review.probes:,} probes, with the seed {review.seed}."
        )
    if review.hidden:
        yield (
            f"Groups of under {LEAST} people are hidden. A group marked * leaves out a few of its "
            "members, so that a hidden one cannot be worked out by subtraction."
        )
    yield _SCOPE
