import numpy as np
import pytest
import torch
from torch.nn.functional import normalize
from torch_geometric.nn import GraphSAGE, SAGEConv

from exes_client.schemas.search import SearchRequest
from exes_core.probes import Probes
from exes_platform.cases import open_case
from tests.connecting.systems import QUERY
from tests.support.networks import PlainRanker, random_edit_sets

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


class Scorer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = SAGEConv(8, 8, aggr="max")

    def forward(self, x, edge_index, query):
        return self.conv(x, edge_index) @ query


def plain_scores(model, network, query):
    x = torch.tensor(network.skills.toarray()).double()
    wanted = torch.zeros(8).double()
    for keyword in query.keywords:
        wanted[keyword.skill] = keyword.weight
        x[:, keyword.skill] *= x[:, keyword.skill] >= keyword.least
    edges = torch.tensor(np.stack(network.collaborations.nonzero())).long()
    with torch.no_grad():
        if isinstance(model, Scorer):
            return model(x, edges, wanted)
        return normalize(model(x, edges)) @ normalize(model(wanted[None], edges[:, :0]))[0]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("make", [lambda: GraphSAGE(8, 6, 2, aggr="max"), Scorer])
@pytest.mark.parametrize("query", [QUERY, [{"skill": "s001", "least_level": 3}, "s002"]])
def test_a_module_under_edits_equals_itself_on_a_rebuilt_network(workspace, make, query, device):
    torch.manual_seed(0)
    model, twin = make().double(), make().double()
    twin.load_state_dict(model.state_dict())
    workspace.connect("acme", "mine", module=model, device=device)
    case = open_case(workspace.tenant, "acme", SearchRequest(query=query, system="mine"))
    probes = Probes.about([0, 5], random_edit_sets(0, case.network, case.inquiry.query, 60))
    plain = PlainRanker(case.network, lambda n, q: plain_scores(twin, n, q))
    got, expected = (system.probe(case.inquiry, probes) for system in (case.system, plain))
    assert np.array_equal(got.ranks, expected.ranks)
    assert workspace.check("acme", "mine").passed
