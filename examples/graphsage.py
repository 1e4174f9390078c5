"""Explain a PyG model as it is: here GraphSAGE with max aggregation.

Run: python examples/graphsage.py [cpu|cuda]
Or:  exes connect demo --system sage --module examples.graphsage:trained
"""

import sys
import tempfile

import torch
from torch.nn.functional import cross_entropy, normalize
from torch_geometric.nn import GraphSAGE


def trained(network):
    """Your own would load its weights. This one learns to find people from half their skills."""
    torch.manual_seed(0)
    x = torch.tensor(network.skill_matrix.toarray())
    edge_index = torch.stack([torch.tensor(ends) for ends in network.adjacency.nonzero()]).long()
    model = GraphSAGE(len(network.skills), 32, num_layers=2, aggr="max")
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(40):
        queries = normalize(model(x.sign() * (torch.rand_like(x) < 0.5), edge_index[:, :0]))
        people = normalize(model(x, edge_index))
        optimiser.zero_grad()
        cross_entropy(10 * queries @ people.T, torch.arange(len(x))).backward()
        optimiser.step()
    return model


def main(home, device):
    import exes
    from exes.demo import import_demo

    workspace = exes.Workspace(home)
    import_demo(workspace)
    workspace.connect("demo", "sage", module=trained, device=device)
    query = ["kafka", "spark"]
    missed = workspace.search("demo", query, k=11, system="sage").results[-1]
    answer = workspace.explain(
        "demo", query, missed.person, "counterfactual", "collaborations", system="sage"
    )
    print(f"What would put {missed.name} (generated) in the top 10:")
    print(answer.to_pandas().to_string(index=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, sys.argv[1] if sys.argv[1:] else "cpu")
