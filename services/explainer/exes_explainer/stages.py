"""What stood behind a decision before any ranking: a filter, or no match at all."""

from dataclasses import replace
from itertools import chain

from exes_client.schemas.explanations import Decision, FailedFilter, Filtering
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry
from exes_core.interpretation import matching_nothing
from exes_core.probes import Probes
from exes_core.screening import Filter, Screening
from exes_explainer.study import Study


def with_cause(study: Study, decision: Decision) -> Decision:
    case, person = study.case, study.focus.person
    if study.traits.zero_is_no_match and not study.traits.forms_teams:
        # That rests on their own works alone, so a subject may know it too.
        alone = Probes.about([person], EditSets.single())
        scores = case.system.probe(Inquiry(case.inquiry.query), alone).scores
        decision.matches_nothing = scores is not None and bool(scores[0, 0] == 0)
    elif decision.selected and not study.traits.forms_teams and not study.request.shared:
        asked = study.network, case.inquiry.query, study.traits
        (decision.matches_nothing,) = matching_nothing(*asked, [person], [decision.score])
    if decision.failed_filters and case.screening and case.screening.is_listed(person):
        decision.without_filters = _without_filters(study, case.screening)
    return decision


def _without_filters(study: Study, screening: Screening) -> Filtering:
    case, criterion, failed = (
        study.case,
        study.main.criterion,
        screening.failed_by(study.focus.person),
    )
    inquiry = replace(case.inquiry, eligible_bits=screening.eligible_bits(without=failed))
    reading = criterion.read(case.system.probe(inquiry, criterion.probes(EditSets.single())))[0]
    return Filtering(
        failed=[_described(study, each) for each in failed],
        selected=bool(reading["selected"]),
        rank=study.rank_of(reading["rank"]),
    )


def _described(study: Study, failed: Filter) -> FailedFilter:
    network, attribute = study.network, failed.attribute
    # A subject is shown nobody else, and an attribute such as `manager` names people.
    if (
        study.request.shared
        and not set(attribute.texts).isdisjoint(chain(network.person_ids, network.person_names))
        and isinstance(attribute.values[0], str)
    ):
        return FailedFilter(attribute=attribute.name, wanted=None, value=None)
    own = attribute.value(network.kept_attributes().label_of(study.focus.person, attribute))
    return FailedFilter(attribute=attribute.name, wanted=failed.wanted, value=own)
