"""Answer one request: settle the decision, hand over to its kind, and assemble the result."""

from collections.abc import Iterator
from contextlib import suppress

from exes_client.errors import BadInput, Conflict
from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Decision, Explanation, ExplanationRequest, Parameters
from exes_core.adapting import innermost
from exes_core.case import Case
from exes_core.edits import ATTRIBUTES, COLLABORATIONS, REMOVE_WORK, SKILLS, WORKS, Family
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.pruner import Pruner
from exes_core.resolving import resolve_query
from exes_core.wording.descriptions import summarised
from exes_explainer.counterfactuals.restrictions import Restrictions
from exes_explainer.crowding import crowding_of
from exes_explainer.deadlines import LAST_GRACE, Overdue, first_answer, stopping
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.registry import KINDS, families_of, kind_of
from exes_explainer.prober import Unsteady
from exes_explainer.shapley.games import Unfinished
from exes_explainer.stages import with_cause
from exes_explainer.study import NoAnswer, Study
from exes_explainer.wording import RELATIVE_TO, explanation_sentences


def check(network: Network, request: ExplanationRequest) -> None:
    """Refuse a bad request before any probe is spent on it."""
    kind = kind_of(request)
    for person in filter(None, [request.person, request.versus]):
        network.person(person)
    query = resolve_query(network, request, reads_text=True)
    for family in families_of(request):
        family.check(network, query)
    Restrictions.of(network, query, request.constraints)
    kind.check(network, request)


def answer(
    case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress
) -> Explanation:
    kind = KINDS[request.kind]
    families = _families(case, request, kind)
    defaults = {**(families[0].defaults if len(families) == 1 else {}), **kind.defaults}
    unset = {name: v for name, v in defaults.items() if name not in request.model_fields_set}
    request = request.model_copy(update=unset)
    progress = progress.until(request.deadline)
    try:
        return _answer(case, pruner, request, progress, noisy=False)
    except Unsteady:
        if not case.system.traits.may_vary:
            raise
    return _answer(case, pruner, request, progress, noisy=True)


def _answer(
    case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress, noisy: bool
) -> Explanation:
    kind = KINDS[request.kind]
    with first_answer(progress):
        study = _open_study(case, pruner, request, kind, progress, noisy)
        if study.traits.may_vary and not noisy and not progress.out_of_time():
            study.main.confirm_unedited()  # Noise is best found before the budget is spent.
        study.to_subject = request.shared and kind.addresses_subjects
        decision = None if request.person is None else _decision(study)
    names, person, leader = study.names, study.focus.person, case.inquiry.leader
    plain = kind.plain and request.versus is None
    with stopping(progress, LAST_GRACE + study.main.first_seconds):
        found = _findings(study, kind, decision, plain)
    study.notes += _on_what_was_not_varied(study)
    if study.late:
        study.notes.append("The deadline passed, so this is the best answer found until then.")
    # The result repeats the constraints, so it mentions whomever they name.
    limits = request.constraints
    named = [*(limits.people or []), *limits.forbidden_people, *limits.costs.people]
    names.people(map(case.network.person, named))
    names.add(Restrictions.of(case.network, case.inquiry.query, limits).forbidden_edits)
    used = {name: getattr(request, name) for name in Parameters.model_fields}
    used |= dict(kind.options_of(request))
    used |= {"budget": study.budget + study.set_aside, "radius": study.radius}
    result = Explanation(
        **dict(case.provenance) | {"notes": study.notes},
        **{name: v for part in (kind.empty(study), found) for name, v in part if v is not None},
        person=decision and names.person(person),
        name=decision and case.network.person_names[person],
        query=request.query,
        kind=kind.name,
        over=[family.name for family in study.families],
        k=case.inquiry.team_size if study.traits.forms_teams else case.k,
        forms_teams=study.traits.forms_teams,
        leader=None if leader is None else names.person(leader),
        decision=decision,
        versus=study.versus,
        picked=names.people(study.picked),
        probes=study.used + (study.repeats.used if study.repeats else 0),
        method=request.method,
        seed=request.seed,
        parameters=Parameters(**used),
        partial=study.late,
        relative_to=None if plain else RELATIVE_TO,
        people=names.everyone(),
        works=names.works(person) or None,
        levels=names.levels() or None,
        unit=(unit := case.network.scale.unit),
        usual_level=case.network.level_of(case.network.usual_weight) if unit else None,
    )
    return summarised(result, explanation_sentences(result))


def _open_study(
    case: Case,
    pruner: Pruner,
    request: ExplanationRequest,
    kind: Kind,
    progress: Progress,
    noisy: bool,
) -> Study:
    cheap, costly = kind.budgets[request.method]
    traits, families = case.system.traits, _families(case, request, kind)
    limits = [f.most_coalitions if kind.only_removes else f.most_probes for f in families]
    limits += [traits.most_query_probes] * any(family.on_query for family in families)
    if request.method == "auto":
        cheap, costly = (int(min(each, *limits)) for each in (cheap, costly))
    budget = request.budget or (cheap if traits.cheap else costly)
    study = Study(case, pruner, request, families, budget, progress, noisy)
    affordable = max(int(cheap / crowding_of(study, adds=not kind.only_removes)), costly)
    if affordable < study.budget and request.budget is None:
        if kind.detailed:
            study.note(
                "Each change here reaches very many people, so fewer were tried than usual.",
                f"The default budget was {affordable:,} probes instead of {budget:,}. Set `budget` "
                "to examine more.",
            )
        study.budget = study.main.budget = affordable
    return study


def _families(case: Case, request: ExplanationRequest, kind: Kind) -> list[Family]:
    """Left to choose, it varies works for a system that reads nothing else of people."""
    heeded = case.system.traits.responds_to
    only_works = REMOVE_WORK in heeded and heeded.isdisjoint(
        SKILLS.operations + COLLABORATIONS.operations
    )
    if request.over is None and only_works and WORKS in (kind.families or [WORKS]):
        return [WORKS]
    linked = request.over is not None or case.network.n_collaborations
    return [each for each in families_of(request) if linked or each is not COLLABORATIONS]


def _decision(study: Study) -> Decision:
    focus, observed = study.focus, study.request.observed_rank
    if not len(focus.own_skills) and not len(study.network.collaborators(focus.person)):
        study.notes.append(
            "This person has no skills or collaborations on record, so the system knew nothing "
            "about them."
        )
    decision = with_cause(study, study.decision_of(focus.person, study.main))
    if observed is not None and study.traits.forms_teams:
        raise BadInput("A team has no ranks. Leave `observed_rank` out.")
    if observed is not None and not _is_as_observed(study, decision, observed):
        unknown = "elsewhere" if study.request.shared else "nowhere"
        found = f"at {decision.rank}" if decision.rank else unknown
        raise Conflict(
            f"The system ranks this person {found}, not at {observed}, so this would explain "
            "a different decision. Pass the `versions`, query and filters of the search you saw."
        )
    return decision


def _on_what_was_not_varied(study: Study) -> Iterator[str]:
    name, own = study.case.provenance.system, innermost(study.case.system).traits
    if study.request.shared:
        return
    if WORKS in study.families and own.reads_text and WORKS not in own.families:
        yield (
            f"{name!r} was sent only the skills and collaborations that follow from works. If it "
            "reads the works themselves, connect it with `works` among its families."
        )
    if ATTRIBUTES in study.families and any(
        each.protected for each in study.network.attributes or ()
    ):
        yield "Protected attributes are never varied, so this says nothing of their effect."


def _is_as_observed(study: Study, decision: Decision, rank: int) -> bool:
    """As far as may be known: were private ranks compared too, a subject could guess at them."""
    if study.request.shared and rank > study.last_rank:
        return decision.rank is None and decision.selected == (rank <= study.case.k)
    return decision.rank is not None and study.main.could_rank(rank)


def _findings(study: Study, kind: Kind, decision: Decision | None, plain: bool) -> Findings:
    if decision and study.request.versus is None and (foregone := _foregone(study, kind, decision)):
        return foregone
    try:
        found = kind.answer(study)
    except NoAnswer as cause:
        found = Findings(reason=cause.reason)
    except Overdue:
        study.note_late()
        return Findings(reason="deadline")
    except Unfinished:
        if study.late:
            return Findings(reason="deadline")
        return study.nothing("budget", "The budget is too small for this question. Raise it.")
    if not study.late:
        with suppress(Overdue):
            study.main.confirm_unedited()
    if plain and not study.request.shared and study.main.used > 1 and study.main.saw_no_change:
        study.note("No change that was tried moved this person's outcome at all.")
    return found


def _foregone(study: Study, kind: Kind, decision: Decision) -> Findings | None:
    """Why the request itself, and not the system, made the decision, if it did."""
    if decision.without_filters and ATTRIBUTES in study.families:
        return None
    if decision.without_filters:
        return Findings(reason="not_eligible")
    if not decision.eligible:
        return study.nothing(
            "not_eligible",
            "This person is not eligible: `candidates` or `exclude` left them out, so no change "
            "to skills, query or collaborations would get them picked.",
        )
    if (
        study.focus.person == study.case.inquiry.leader
        and decision.selected
        and not kind.explains_leaders
    ):
        return study.nothing(
            "leader",
            "This person is the leader, and so a member by definition. Name another `leader` to "
            "ask why they would be picked.",
        )
    return None
