import asyncio
import inspect
import json
import socket
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest

import exes
from tests.support.servers import embedded_server

QUERY = ["kafka", "sql"]


@pytest.fixture(scope="module")
def workspace(demo_home):
    return exes.Workspace(demo_home)


@pytest.fixture(scope="module")
def api(demo_home):
    with embedded_server(demo_home) as api:
        yield api


@pytest.fixture
def client(api):
    with exes.Client(api.url, api.key) as client:
        yield client


def test_the_exports_are_these():
    assert " ".join(exes.__all__) == (
        "AsyncClient BadInput Client ExesError Explanation Job NetworkView NotFound Profile "
        "Progress Query Review SearchResult SystemFault TeamResult Workspace endpoint report"
    )
    assert all(getattr(exes, name).__name__ == name for name in exes.__all__)


def test_both_clients_have_every_method_of_a_workspace():
    def methods(cls):
        found = inspect.getmembers(cls, inspect.isfunction)
        return {(name, str(inspect.signature(m))) for name, m in found if name[0] != "_"}

    assert methods(exes.Workspace) <= methods(exes.Client) & methods(exes.AsyncClient)
    assert {name for name, _ in methods(exes.Client) ^ methods(exes.AsyncClient)} == {
        "close",
        "aclose",
    }


def test_the_client_loads_no_numerical_library():
    code = "import sys, exes; exes.Client, exes.AsyncClient; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numba", "scipy", "pandas"} & set(loaded)


@pytest.mark.parametrize(
    "ask",
    [
        lambda api: api.networks(),
        lambda api: api.versions("demo"),
        lambda api: api.systems("demo"),
        lambda api: api.skills("demo", contains="a/b", limit=2),
        lambda api: api.people("demo", after="e010", limit=3),
        lambda api: api.export("demo"),
        lambda api: api.search("demo", QUERY, edits=[{"op": "add_keyword", "skill": "dbt"}]),
        lambda api: api.team("demo", QUERY, leader="e001"),
        lambda api: api.explain("demo", QUERY, "e001", "counterfactual", ["query"], k=3),
    ],
)
def test_all_three_give_the_same_answer(ask, workspace, client, api):
    async def ask_async():
        async with exes.AsyncClient(api.url, api.key) as other:
            return await ask(other)

    assert ask(workspace) == ask(client) == asyncio.run(ask_async())


def test_errors_arrive_as_their_own_class(client):
    with pytest.raises(exes.NotFound, match="Nearest: 'e001'"):
        client.explain("demo", QUERY, "E001", "saliency", "query")
    with pytest.raises(exes.ExesError, match="rank") as failed_job:
        client.explain("demo", QUERY, "e001", "saliency", "query", observed_rank=200)
    assert failed_job.value.status == 409
    with pytest.raises(exes.BadInput, match="Did you mean 'exclude'"):
        client.search("demo", QUERY, exlude=[])
    with pytest.raises(exes.BadInput, match="only a `url`"):
        client.connect("demo", "mine", function=len)


def test_a_server_that_is_down_is_said_to_be():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        client = exes.Client(f"http://127.0.0.1:{unanswered.getsockname()[1]}", "key", retries=1)
        with pytest.raises(exes.ExesError, match="No answer from"):
            client.networks()


def test_a_job_can_be_submitted_listed_and_replayed(client):
    job = client.submit(network="demo", query=QUERY, person="e001", kind="saliency", over="query")
    result = client.job(job.id, wait=60).result
    assert job.id in [listed.id for listed in client.jobs(state="succeeded").jobs]
    assert client.job(client.replay(job.id).id, wait=60).result == result
    assert exes.Explanation(**result).attributions


def test_results_convert_to_json_pandas_and_shap(workspace):
    ranking = workspace.search("demo", QUERY)
    assert ranking.to_pandas()["rank"].tolist() == list(range(1, 11))
    answer = workspace.explain("demo", QUERY, ranking.results[0].person, "saliency", "query")
    assert exes.Explanation(**json.loads(answer.to_json())) == answer
    values = answer.to_shap()
    assert sorted(values.feature_names) == QUERY
    assert values.values.tolist() == answer.to_pandas()["value"].tolist()
    assert values.base_values + values.values.sum() == pytest.approx(answer.outcome)
    nothing = workspace.explain("demo", QUERY, "e001", "saliency", "query", exclude=["e001"])
    assert nothing.to_shap().values.tolist() == []


def test_uploads_and_updates_make_the_same_versions_as_in_process(tmp_path):
    graph = nx.Graph([("007", "b")])
    nx.set_node_attributes(graph, {"007": ["C#", "SQL"], "b": {"sql": 2}}, "skills")
    frame = pd.DataFrame({"person": ["007", "b"], "skill": ["C++", "C"]})
    frame.to_csv(tmp_path / "skills.csv", index=False)
    workspace = exes.Workspace(tmp_path / "here")
    with embedded_server(tmp_path / "there") as api, exes.Client(api.url, api.key) as client:
        for source in (graph, frame, tmp_path / "skills.csv"):
            here, there = (each.import_network("acme", source) for each in (workspace, client))
            assert here.version == there.version
        names = pd.DataFrame({"id": ["007", "b"], "name": ["Billing", "Search"]})
        names.attrs["name"] = "projects"
        here, there = (each.import_network("named", frame, names) for each in (workspace, client))
        assert (here.version, here.counts) == (there.version, there.counts)
        here, there = (each.update("acme", remove_people=["b"]) for each in (workspace, client))
        assert here.version == there.version
        assert client.train("acme").default_ranker == "match"
