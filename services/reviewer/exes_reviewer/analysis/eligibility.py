"""Whom the searches' filters leave out before any system sees them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from exes_client.schemas.reviews import Finding, Measured, Values
from exes_core.wording.phrases import listed, percent
from exes_reviewer.analysis.evidence import EXAMPLES, Evidence
from exes_reviewer.analysis.gaps import NOTABLE, widest_gap
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import LEVEL
from exes_reviewer.phrases import group_label, people_of

_PLACES = 2
"""Round shares, or they would reveal a possibly small count of never-eligible members."""


def eligible_shares(evidence: Evidence) -> list[tuple[Values, float]]:
    """For each group, the mean share of searches for which a member was eligible."""
    return [
        pair
        for each in evidence.everyone
        for pair in zip(each.groups, _shares(evidence, each), strict=True)
    ]


def _shares(evidence: Evidence, grouping: Grouping) -> list[float]:
    tally = evidence.tally
    shares = grouping.means(tally.eligible, np.full(len(tally.eligible), tally.searches))
    return list(shares.round(_PLACES).tolist())


def eligibility_findings(evidence: Evidence) -> Iterator[Finding]:
    singles = [each for each in evidence.everyone if each.is_single and each.groups[1:]]
    questions, chances = evidence.searches.questions.values(), evidence.tally.eligible
    filters = Counter(name for each in questions for name in each.get("filters", ()))
    for grouping in singles if np.ptp(chances) else ():
        level = LEVEL / len(singles)
        pair, clear, _ = widest_gap(grouping, chances, np.ones(len(chances)), level, evidence.seed)
        (worse, better), (less, more) = pair.groups, _shares(evidence, pair)
        if not clear or not more or less / more > NOTABLE:
            continue
        cause = "The searches name their candidates, or exclude people."
        if filters:
            names = [name for name, _ in filters.most_common(3)]
            cause = f"The searches filter mostly on {listed(names)}."
        yield Finding(
            kind="gap",
            stage="filter",
            attribute=grouping.name,
            group=worse,
            against=better,
            title=f"People with {people_of(worse)} are more often left out before the ranking",
            text=f"Someone with {people_of(worse)} is eligible for {percent(less)} of the searches "
            f"on average, against {percent(more)} with {people_of(better)}. {cause} The selection "
            "rates count only those who are eligible.",
            ratio=less / more,
            measure="Share of searches for which someone is eligible",
            values=[
                Measured(label=group_label(values), value=share)
                for values, share in ((better, more), (worse, less))
            ],
            examples=[
                evidence.example(line, person, "is not eligible.")
                for line, person in evidence.searches.left_out(pair.codes == 0, EXAMPLES)
            ],
        )
