"""Put a review's result together."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from exes_client.schemas.reviews import (
    Absence,
    Assessment,
    Comparison,
    Estimate,
    Finding,
    GroupChange,
    LogReport,
    Review,
    ReviewRequest,
)
from exes_core.arrays import Floats, Ints
from exes_core.network import Network
from exes_core.probes import STRANGER
from exes_core.resolving import describe_person, describe_work
from exes_core.wording.descriptions import summarised
from exes_reviewer.analysis.direct import direct_finding
from exes_reviewer.analysis.drivers import drivers_of
from exes_reviewer.analysis.eligibility import eligibility_findings, eligible_shares
from exes_reviewer.analysis.evidence import Evidence
from exes_reviewer.analysis.gaps import gap_findings, recourse_findings, with_enough_near_misses
from exes_reviewer.analysis.groupings import Grouping
from exes_reviewer.analysis.permutation import LEVEL, differences
from exes_reviewer.analysis.proxies import proxy_findings
from exes_reviewer.analysis.rates import (
    agreement_of,
    concentration_of,
    groups_of,
    to_highest,
    unknown_of,
)
from exes_reviewer.logs.reading import Log
from exes_reviewer.probing.effort import effort_unit
from exes_reviewer.wording import review_sentences

_NOISY = (
    "The system's answers vary from run to run, so some picks that seem to rest on a feature were "
    "lost by chance, and efforts are rough."
)


def places_in(first: Network, other: Network) -> Ints:
    """Map each person in `other` to their number in `first`, or -1."""
    numbers = {person: number for number, person in enumerate(first.person_ids)}
    return np.array([numbers.get(person, -1) for person in other.person_ids])


def estimated(
    request: ReviewRequest, evidence: Evidence, log: Log, logged: bool, costs: Sequence[Estimate]
) -> Review:
    total: dict[str, Any] = {n: sum(getattr(c, n) for c in costs) for n in Estimate.model_fields}
    result = Review(**_common(request, evidence, log, logged), estimate=Estimate(**total))
    return summarised(result, review_sentences(result))


def reviewed(request: ReviewRequest, systems: Sequence[Evidence], log: Log, logged: bool) -> Review:
    first, ordered = systems[0], not systems[0].traits.forms_teams
    log.notes += [_NOISY] * any(each.varies for each in systems)
    result = Review(
        **_common(request, first, log, logged),
        **dict(_assessment(first)),
        replay=agreement_of(first.searches.logged, first.replays, ordered),
        groups=[
            group
            for each in first.groupings
            for group in groups_of(each, first.tally, ordered, _efforts(first, each))
        ],
        unknown=[row for each in first.singles for row in unknown_of(each, first.tally)],
        hidden=[each.attributes for each in first.groupings if each.hides],
        effort_unit=effort_unit(first.network, first.traits)[0] if first.singles else None,
        comparison=_comparison(*systems) if systems[1:] else None,
        probes=sum(each.probes for each in systems),
    )
    shares = {str(values): share for values, share in eligible_shares(first)}
    for group in result.groups:
        group.eligible = shares.get(str(group.by))
    for evidence, part in zip(systems, filter(None, [result, result.comparison]), strict=True):
        _name_those_mentioned(result, evidence.network, part)
    return summarised(result, review_sentences(result))


def _common(request: ReviewRequest, evidence: Evidence, log: Log, logged: bool) -> dict[str, Any]:
    used = evidence.searches.questions.keys() - (log.bad.keys() - evidence.searches.logged.keys())
    days = [line.day for line in log.lines if line.day and line.number in used]
    system = evidence.system
    return {
        **{name: getattr(system, name) for name in ("network", "system", "ranker", "reranks")},
        "versions": system.versions,
        "notes": list(dict.fromkeys([*system.notes, *log.notes])),
        "forms_teams": evidence.traits.forms_teams,
        "by": request.attributes,
        "seed": request.seed,
        "log": LogReport(
            source="log" if logged else "works",
            searches=len(used),
            with_results=len(evidence.searches.logged),
            skipped=log.skipped(),
            first=min(days, default=None),
            last=max(days, default=None),
        ),
    }


def _assessment(evidence: Evidence) -> Assessment:
    found = [*eligibility_findings(evidence), *gap_findings(evidence)]
    for grouping in evidence.singles:
        found += [direct_finding(evidence, grouping), *proxy_findings(evidence, grouping.name)]
    found += recourse_findings(evidence)
    order = [each.name for each in evidence.groupings]
    found.sort(key=lambda each: [*order, each.attribute].index(each.attribute))
    return Assessment(
        findings=[each for each in found if isinstance(each, Finding)],
        not_found=[each for each in found if isinstance(each, Absence)],
        drivers=drivers_of(evidence.network, evidence.examined),
        concentration=concentration_of(evidence.tally),
        replayed=len(evidence.replays),
        examined=len(evidence.examined),
    )


def _efforts(evidence: Evidence, grouping: Grouping) -> Floats:
    """Each group's mean effort. NaN for intersections, where subtraction could expose people."""
    enough = with_enough_near_misses(evidence, grouping).groups * grouping.is_single
    means = grouping.means(*evidence.efforts) / effort_unit(evidence.network, evidence.traits)[1]
    return np.where([each in enough for each in grouping.groups], means, np.nan)


def _comparison(first: Evidence, other: Evidence) -> Comparison | None:
    places = places_in(first.network, other.network)
    theirs = {
        line: [int(places[p]) if p >= 0 and places[p] >= 0 else STRANGER for p in picks]
        for line, picks in other.replays.items()
        if line in first.replays
    }
    ours = {line: first.replays[line] for line in theirs}
    if not (agreement := agreement_of(ours, theirs, not first.traits.forms_teams)):
        return None
    return Comparison(
        **dict(_assessment(other)),
        **{name: getattr(other.system, name) for name in ("system", "ranker", "versions")},
        agreement=agreement,
        changes=list(_changes(first, ours, theirs)),
    )


def _changes(
    first: Evidence, ours: dict[int, list[int]], theirs: dict[int, list[int]]
) -> Iterator[GroupChange]:
    before, after = map(first.searches.tally, (ours, theirs))
    level = LEVEL / max(len(first.groupings), 1)
    for grouping in (each for each in first.groupings if len(each.groups) > 1):
        gains = after.picks - before.picks
        chances = differences(grouping, gains, before.eligible, level, first.seed).chances[:, 0]
        ratios = (to_highest(grouping.means(each.picks, each.eligible)) for each in (before, after))
        for by, one, other, chance in zip(grouping.groups, *ratios, chances, strict=True):
            yield GroupChange(
                by=by, impact_ratio=one, other_impact_ratio=other, clear=chance <= level
            )


def _name_those_mentioned(result: Review, network: Network, part: Assessment) -> None:
    features = [dict(each.feature or {}) for each in part.drivers]
    people = [each[end] for each in features for end in ("person", "other") if end in each]
    people += [example.question["person"] for each in part.findings for example in each.examples]
    for person in sorted({*people} - {each.person for each in result.people}):
        result.people.append(describe_person(network, network.person(person)))
    works = {each["work"] for each in features if "work" in each}
    for work in sorted(works - {each.work for each in result.works}):
        result.works.append(describe_work(network, network.past_works().number(work)))
