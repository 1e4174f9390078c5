"""The Pareto set over cost, plausibility, robustness, disruption and generality."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.counterfactual import Counterfactual, Merits
from exes_client.schemas.kinds.tradeoffs import Tradeoffs, Weighing
from exes_core.edits import COLLABORATIONS, KEYWORDS, SKILLS, EditSets
from exes_core.wording.phrases import Sentence
from exes_core.wording.tables import Table
from exes_explainer.counterfactuals.results import goal_of, results_of, run_method
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import open_space, usual_ops
from exes_explainer.kinds.counterfactual.kind import SEARCH_BUDGETS, Searching
from exes_explainer.kinds.tradeoffs.merits import (
    disruption_of,
    generality_of,
    peers_of,
    robustness_of,
    undominated,
)
from exes_explainer.study import Study

_MOST_COMPARED = 100
_MOST_PEERS = 10


class _Tradeoffs(Searching):
    name, topic, findings = "tradeoffs", "Trade-offs", Tradeoffs
    families = subject_families = (SKILLS, KEYWORDS, COLLABORATIONS)
    budgets = {"auto": (20_000, 500), **SEARCH_BUDGETS}
    takes_radius, prompts = True, {None: "Weigh the options"}
    safe_fields = Searching.safe_fields | {
        Tradeoffs: "counterfactuals space nearest_miss weighing",
        Counterfactual: Searching.safe_fields[Counterfactual] + " merits",
        Merits: "robustness disruption generality",
        Weighing: "compared trials",
    }

    def answer(self, study: Study) -> Findings:
        request, focus, prober = study.request, study.focus, study.main
        ops = study.heeded(usual_ops(study, focus, study.selected))
        study.allow(prober, study.left * 3 // 5)
        space = open_space(prober, focus, ops, study.selected, request.radius, request.constraints)
        # Each candidate needs a few probes of what the search leaves.
        wanted = min(8 * request.answers, _MOST_COMPARED, max(1, study.budget // 60))
        search = Search(prober, space, replace(goal_of(request), answers=wanted))
        if not (found := run_method(search, focus, request)):
            return results_of(study, search, found, ops)
        sets = EditSets.from_lists(space.edits, [each.rows for each in found]).compact()
        peers = peers_of(study, min(_MOST_PEERS, study.left // 3 // (len(sets) + 1)))
        generality = generality_of(study, sets, peers)
        robustness, trials = robustness_of(study, sets)
        disruption = disruption_of(study, sets)
        gains = [[-each.cost, each.plausibility] for each in found]
        front = np.flatnonzero(undominated(np.c_[gains, robustness, -disruption, generality]))
        results = results_of(study, search, [found[row] for row in front], ops)
        for row, counterfactual in zip(front, results.counterfactuals or [], strict=False):
            counterfactual.merits = Merits(
                robustness=robustness[row],
                disruption=disruption[row],
                generality=generality[row] if len(peers) else None,
            )
        similar = study.names.people(peers)
        weighing = Weighing(compared=len(sets), trials=trials, similar_people=similar)
        return Tradeoffs(**dict(results), weighing=weighing)

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        yield from super().sentences(result)
        if (count := len(result.counterfactuals or [])) > 1:
            yield Sentence("tradeoffs", f"Of the {count} options, none is best in every way.")

    def tables(self, result: Explanation) -> Iterable[Table]:
        """All the options side by side come first."""
        options, *others = super().tables(result)
        return [replace(options, leads=result.weighing is not None), *others]


TRADEOFFS = _Tradeoffs()
