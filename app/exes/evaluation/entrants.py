"""Rebuild a system on a fold, training it afresh, and ask it about the test works."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from exes.evaluation.folds import Fold
from exes_client.errors import BadInput
from exes_client.schemas.common import validated
from exes_client.schemas.evaluation import Entrant
from exes_core.arrays import Ints
from exes_core.bundle import Bundle
from exes_core.definitions import SystemDefinition, SystemInputs
from exes_core.edits import EditSets
from exes_core.inquiry import Inquiry
from exes_core.probes import Probes
from exes_core.progress import Progress
from exes_core.systems import System

Lister = Callable[[Inquiry], Ints]


@dataclass(frozen=True)
class Plan:
    """An entrant that has been checked, with the plan of the ranker that it consults."""

    entrant: Entrant
    definition: SystemDefinition
    ranker: Plan | None = None
    retriever: Plan | None = None


def plan(entrant: Entrant, named: Callable[[str], SystemDefinition], default_ranker: str) -> Plan:
    name, definition = entrant.system, named(entrant.system)
    if any(getattr(definition.connection, each, None) for each in ("url", "opensearch")):
        raise BadInput(
            f"{name!r} runs elsewhere, so it cannot be rebuilt without the test works, and would "
            "see the answers. Connect it as a Python function to evaluate it."
        )
    if definition.trainer is not None:
        validated(definition.trainer.settings, entrant.options)
    elif entrant.options:
        raise BadInput(f"{name!r} is not trained here, so it takes no options. Leave them out.")
    if not definition.consults_ranker:
        if entrant.ranker is not None:
            raise BadInput(f"{name!r} consults no ranker. Leave `ranker` out.")
        below = definition.reranks
        first = plan(Entrant(system=below), named, default_ranker) if below else None
        return Plan(entrant, definition, retriever=first)
    ranker = entrant.ranker or default_ranker
    if named(ranker).forms_teams and not named(ranker).also_ranks:
        raise BadInput(f"{ranker!r} forms teams, and ranks nobody. Name another `ranker`.")
    return Plan(entrant, definition, plan(Entrant(system=ranker), named, default_ranker))


class Workshop:
    """Builds systems on one fold. A model that several entrants need is trained once."""

    def __init__(self, fold: Fold, seed: int) -> None:
        self._network, self._seed = fold.train, seed
        self._models: dict[str, Bundle] = {}

    def lister(self, plan: Plan, count: int, progress: Progress) -> Lister:
        """Gives a ranker's first `count` people, or a team of at most that size."""
        ranker = self._build(plan.ranker, progress, as_ranker=True) if plan.ranker else None
        system = self._build(
            plan, progress, ranker=ranker, as_ranker=not plan.definition.forms_teams
        )

        def listed(inquiry: Inquiry) -> Ints:
            if not system.traits.forms_teams:
                return _first(system, inquiry, count)
            if system.traits.needs_leader and ranker is not None:
                leaders = _first(ranker, inquiry, 1)
                if not len(leaders):
                    return leaders
                inquiry = replace(inquiry, leader=int(leaders[0]))
            return _first(system, replace(inquiry, team_size=count), 0)[:count]

        return listed

    def _build(self, plan: Plan, progress: Progress, **role: Any) -> System:
        if plan.retriever:
            role["retriever"] = self._build(plan.retriever, progress, as_ranker=True)
        inputs = SystemInputs(self._network, self._model(plan, progress), **role)
        return plan.definition.build(inputs)

    def _model(self, plan: Plan, progress: Progress) -> Bundle:
        trainer, key = plan.definition.trainer, plan.entrant.model_dump_json()
        if trainer is not None and key not in self._models:
            if reason := trainer.lacks(self._network):
                raise BadInput(
                    f"{plan.entrant.system!r} cannot learn once the test works are held out. "
                    f"{reason}"
                )
            settings = validated(trainer.settings, plan.entrant.options)
            self._models[key] = trainer.train(self._network, settings, self._seed, progress)
        return self._models.get(key, Bundle())


def _first(system: System, inquiry: Inquiry, top: int) -> Ints:
    return system.probe(inquiry, Probes.about([], EditSets.single(), top=top)).listed_for(0)
