"""Could new collaborations lift a hub into the top 10? Judged with a look inside `gcn`."""

import numpy as np

import exes
from benchmarks.targets.every_question import Question, request_for
from benchmarks.thesis.tables import Row
from benchmarks.thesis.trials import K
from exes_core.inquiry import Keyword
from exes_core.selection import best_first
from exes_ranker.engine.scoring import Scoring
from exes_ranker.rankers.gcn.encoding import gcn_encoding
from tests.support.storing import current_model

_HUB = 400
_LINKS = (5, 10, 20, 50, 100)
_ASKED = Question("", "explain", False, {"kind": "counterfactual", "over": "collaborations"})


def hub_row(workspace: exes.Workspace, name: str, rng: np.random.Generator, cases: int) -> Row:
    """How often linking a hub to those who would lend them the most gets them picked."""
    network = workspace.tenant.network(name)
    encoding = gcn_encoding(network, current_model(workspace.tenant.store, name, "gcn"))
    degrees, everyone = np.diff(network.collaborations.indptr), np.ones(network.n_people, bool)
    counts = dict.fromkeys(["Hubs", "`auto`, 5 links", *(f"Best {n}" for n in _LINKS)], 0)
    while counts["Hubs"] < cases:
        request = request_for(workspace, name, "gcn", _ASKED, rng)
        if degrees[hub := network.person(request["person"])] < _HUB:
            continue
        keywords = tuple(map(Keyword, sorted(map(network.skill, request["query"]))))
        lent = Scoring.of(encoding, keywords, everyone).sums.sent * (degrees + 1) / (degrees + 2)
        lent[[hub, *network.collaborators(hub)]] = -np.inf
        links = [
            {"op": "add_collaboration", "person": request["person"], "other": network.person_ids[p]}
            for p in best_first(lent, max(_LINKS))
        ]
        counts["Hubs"] += 1
        counts["`auto`, 5 links"] += bool(workspace.explain(**request).counterfactuals)
        for count in _LINKS:
            found = workspace.search(name, request["query"], k=K, edits=links[:count]).results
            counts[f"Best {count}"] += request["person"] in [each.person for each in found]
    return counts
