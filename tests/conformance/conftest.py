"""Every built-in system, and each form of every connector, on one small stored network."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import GraphSAGE

import exes
from exes_core.arrays import offsets_of
from exes_core.definitions import SystemInputs
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.ranking.ranker import Rescoring, Scores, ScoringRanker
from exes_core.systems import Traits
from exes_platform.publishing import publish
from exes_platform.systems import SYSTEMS, definitions
from tests.connecting.scorers import levels, scoring_app, whole_profiles
from tests.connecting.systems import served
from tests.support.networks import spread_match
from tests.support.rankers import organisation
from tests.support.serving import plain
from tests.support.storing import current_model


def in_order(network, query):
    order = np.argsort(-plain(network, query), kind="stable")
    return [network.people[row] for row in order[:20]]


def best_holders(network, query):
    open_ones = (
        [(weight, p) for p, weight in network.holders_of(skill).items() if p not in query.exclude]
        for skill in query
    )
    return {max(each)[1] for each in open_ones if each}


def batched(network, query, variants):
    """Own levels of the query's skills."""
    answers = []
    for edits in variants:
        asked, held = set(query), {person: network.skills_of(person) for person in network.people}
        for edit in edits:
            if "keyword" in edit["op"]:
                asked ^= {edit["skill"]}
            elif "skill" in edit:
                held[edit["person"]][edit["skill"]] = edit.get("weight", 0)
        answers.append({p: sum(own.get(skill, 0) for skill in asked) for p, own in held.items()})
    return answers


def sage(network):
    torch.manual_seed(0)
    return GraphSAGE(len(network.skills), 8, num_layers=2).double()


class Rescorer(ScoringRanker):
    """All that a new ranker has to write."""

    def __init__(self, inputs):
        super().__init__(inputs.network, Traits())

    def score(self, inquiry, variants, reference):
        for edits in variants:
            edited = edited_network(self.network, edits), edited_query(inquiry.query, edits)
            yield Scores(spread_match(*edited).astype(float))

    def rescore(self, inquiry, sets):
        before, people, scores = spread_match(self.network, inquiry.query), [], []
        for number in range(len(sets)):
            after = spread_match(edited_network(self.network, sets.edits(number)), inquiry.query)
            people.append(np.flatnonzero(after != before).astype(np.int32))
            scores.append(after[people[-1]])
        offsets = offsets_of([len(each) for each in people])
        return Rescoring(offsets, np.concatenate(people), np.concatenate(scores))


CODE = {
    "function": {"function": plain},
    "ids in order": {"function": in_order},
    "batched function": {"function": batched, "batched": True},
    "team function": {"function": best_holders, "forms_teams": True},
    "module": {"module": sage},
    "scorer": {"scorer": levels},
    "scorer of whole profiles": {"scorer": whole_profiles},
}
SERVED = {"endpoint": "function", "ids endpoint": "ids in order", "team endpoint": "team function"}
VARIANTS = {
    "gcn through torch": ("gcn", {"device": "cpu"}),
    **{
        f"{name} as a ranker": (name, {"as_ranker": True})
        for name, d in SYSTEMS.items()
        if d.also_ranks
    },
}
NAMES = [*SYSTEMS, *VARIANTS, *CODE, *SERVED, "scorer endpoint", "rescoring"]


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    workspace = exes.Workspace(tmp_path_factory.mktemp("conformance"))
    publish(workspace.tenant.store, "net", organisation(0, people=36, works=150, fields=4))
    workspace.train("net", "gcn", steps=5, hidden=8, embedding=4)
    workspace.train("net", "vbnn", steps=5)
    for name, connection in CODE.items():
        workspace.connect("net", name.replace(" ", "-"), **connection)
    with ExitStack() as servers:
        for name, twin in SERVED.items():
            teams = "forms_teams" in CODE[twin]
            app = exes.endpoint(CODE[twin]["function"], workspace, forms_teams=teams)
            url = servers.enter_context(served(app))
            workspace.connect("net", name.replace(" ", "-"), url=url, forms_teams=teams)
        url = servers.enter_context(served(scoring_app(whole_profiles)))
        workspace.connect("net", "scorer-endpoint", scorer_url=url)
        yield workspace


@pytest.fixture(scope="session")
def network(workspace):
    return workspace.tenant.network("net")


@pytest.fixture(scope="session", params=NAMES)
def build(request, workspace, network):
    """Builds the system on a network. An endpoint knows only the stored one, so on any other the
    function behind it stands in."""
    store, label = workspace.tenant.store, request.param
    catalogue = store.catalogue("net")
    entry, offered = catalogue.entry(), definitions(workspace.tenant, "net", catalogue)

    def on(edited):
        name, role = VARIANTS.get(label, (label, {}))
        name = (name if edited is network else SERVED.get(name, name)).replace(" ", "-")
        inputs = SystemInputs(edited, stored_as=("net", entry.version), **role)
        if name == "rescoring":
            return Rescorer(inputs)
        if name in entry.models:
            inputs = replace(inputs, model=current_model(store, "net", name))
        return offered[name].build(replace(inputs, ranker=Rescorer(inputs)))

    return on


@pytest.fixture(scope="session")
def system(build, network):
    return build(network)
