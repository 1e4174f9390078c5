"""Run every entrant and baseline over the folds."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from exes.evaluation.baselines import baselines_for
from exes.evaluation.entrants import Plan, Workshop, plan
from exes.evaluation.folds import (
    DEFAULT_FOLDS,
    Fold,
    make_fold,
    random_folds,
    rows_of,
    time_split,
    without_dates,
)
from exes.evaluation.metrics import per_query, summarise
from exes_client.errors import BadInput
from exes_client.schemas.evaluation import (
    Entrant,
    EvaluationRequest,
    EvaluationResult,
    SystemQuality,
)
from exes_core.arrays import Bools, Ints
from exes_core.definitions import TEXT_RANKER
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.progress import Progress
from exes_platform.systems import SYSTEMS, default_former, definition_named, definitions
from exes_platform.tenants import Tenant


def evaluate(
    tenant: Tenant, network_name: str, request: EvaluationRequest, progress: Progress
) -> EvaluationResult:
    """Each test work's skills are a query, and its members are the right answer."""
    catalogue = tenant.store.catalogue(network_name)
    entry = catalogue.entry()
    network = tenant.network(network_name, entry.version)
    if network.works is None:
        raise BadInput(
            f"{network_name!r} has no past works, so there is nothing to test against. "
            "Import it with its projects, papers or threads."
        )
    named = partial(definition_named, definitions(tenant, network_name, catalogue))
    default = TEXT_RANKER if request.queries == "text" else entry.default_ranker
    plans = [
        plan(Entrant(system=e) if isinstance(e, str) else e, named, default)
        for e in request.systems or [default, default_former(network)]
    ]
    folds, since = request.folds or DEFAULT_FOLDS, None
    if request.split == "time":
        tested, held, since = time_split(network.works, request.since)
        folds, masks = 1, [(tested, held)]
    else:
        masks = [(mask, mask) for mask in random_folds(network.works, folds, request.seed)]
    masks = masks[: request.run_folds]
    members, listed, skipped = _run(network, masks, plans, request, progress)
    cutoffs = sorted(set(request.k))
    everyone: list[Plan | str] = [*plans, *baselines_for(request.split)]
    return EvaluationResult(
        network=network_name,
        version=entry.version,
        split=request.split,
        folds=folds,
        folds_run=len(masks),
        since=since,
        seed=request.seed,
        queries=len(members),
        skipped=skipped,
        systems=[
            _quality(who, lists, members, cutoffs)
            for who, lists in zip(everyone, listed, strict=True)
        ],
        notes=_notes(plans, int((masks[0][1] & ~masks[0][0]).sum())),
    )


def _run(
    network: Network,
    masks: list[tuple[Bools, Bools]],
    plans: list[Plan],
    request: EvaluationRequest,
    progress: Progress,
) -> tuple[list[Ints], list[list[Ints]], int]:
    """The members of each test work, whom each system lists for it, and the works skipped."""
    members: list[Ints] = []
    listed: list[list[Ints]] = [[] for _ in (*plans, *baselines_for(request.split))]
    skipped = 0
    for number, (tested, held) in enumerate(masks):
        stretch = progress.part(number / len(masks), (number + 1) / len(masks))
        stretch.report(f"holding out fold {number + 1} of {len(masks)}", 0)
        fold = make_fold(network, tested, held, request.max_queries, request.seed)
        fold = fold if request.split == "time" else without_dates(fold)
        skipped += fold.skipped
        if fold.titles:
            members += rows_of(fold.members)
            for lists, more in zip(listed, _ask(fold, plans, request, stretch), strict=True):
                lists.extend(more)
    if not members:
        raise BadInput(
            "No test work calls for a skill that the other works give anyone, so there is no query "
            "to ask. Import works with tags, titles or abstracts."
        )
    return members, listed, skipped


def _ask(
    fold: Fold, plans: list[Plan], request: EvaluationRequest, progress: Progress
) -> Iterator[list[Ints]]:
    workshop = Workshop(fold, request.seed)
    count = min(max(request.k), fold.train.n_people)
    for number, entrant in enumerate(plans):
        stretch = progress.part(number / len(plans), (number + 1) / len(plans))
        lister, lists = workshop.lister(entrant, count, stretch.part(0, 0.8)), []
        queries = fold.queries(request.queries, entrant.definition.reads_text)
        for done, query in enumerate(queries):
            stretch.report(f"asking {entrant.entrant.system}", 0.8 + 0.2 * done / len(queries))
            lists.append(lister(Inquiry(query)))
        yield lists
    for baseline in baselines_for(request.split).values():
        yield baseline(fold, count)


def _quality(
    who: Plan | str, listed: list[Ints], members: list[Ints], cutoffs: list[int]
) -> SystemQuality:
    quality = summarise(per_query(listed, members, cutoffs), cutoffs)
    size = float(np.mean([len(people) for people in listed]))
    if isinstance(who, str):
        return SystemQuality(system=who, kind="baseline", quality=quality, mean_listed=size)
    return SystemQuality(
        system=who.entrant.system,
        kind="team_former" if who.definition.forms_teams else "ranker",
        ranker=who.ranker.entrant.system if who.ranker else None,
        options=who.entrant.options,
        quality=quality,
        mean_listed=size,
    )


def _notes(plans: list[Plan], undated: int) -> list[str]:
    names = [part.entrant.system for whole in plans for part in (whole, whole.ranker) if part]
    notes = [
        f"{name!r} saw each fold's network, but was not retrained. If it has learnt from these "
        "works, its figures are too high."
        for name in dict.fromkeys(names)
        if name not in SYSTEMS
    ]
    if undated:
        notes.append(f"{undated} works have no date, so they were neither trained nor tested on.")
    return notes
