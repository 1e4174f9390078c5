"""The examples that need downloaded models, against their own systems on changed records."""

import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

import exes
from examples import neural_search, postgres_search
from exes.demo import import_demo
from tests.support.examples import changed_by, fill_table, neural_top, postgres_top, skills_of
from tests.support.pgvector import pgvector_server

TEXT = "Our Kafka pipeline is slow"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = exes.Workspace(tmp_path_factory.mktemp("home"))
    import_demo(workspace)
    return workspace


@pytest.fixture(scope="module")
def address():
    with pgvector_server() as address:
        yield address


def assert_explained(workspace, system, people, top):
    """`top(changed)` runs the system itself."""
    network, skills = workspace.tenant.network("demo"), skills_of(workspace, "demo")
    asked = {"text": TEXT, "system": system}
    assert [each.person for each in workspace.search("demo", **asked).results] == top({})
    assert workspace.check("demo", system, text=TEXT).passed
    stages = []
    for person in people:
        answer = workspace.explain("demo", [], person, "counterfactual", "skills", **asked)
        assert answer.counterfactuals and answer.decision.selected == (person in top({}))
        for each in answer.counterfactuals:
            after = top(changed_by(network, skills, each.edits))
            assert (person in after) != answer.decision.selected
        stages.append(answer.decision.stage)
    return stages


def test_minilm_with_a_cross_encoder(workspace):
    neural_search.connect(workspace, "demo")
    skills = skills_of(workspace, "demo")
    near = neural_top(neural_search, skills, TEXT, 12)
    far = workspace.search("demo", text=TEXT, system="minilm", k=35).results[-1].person
    top = lambda changed: neural_top(neural_search, skills | changed, TEXT)  # noqa: E731
    stages = assert_explained(workspace, "neural", [near[2], near[11], far], top)
    assert stages == ["ranking", "ranking", "retrieval"]


def test_postgres_with_pgvector(workspace, address):
    with psycopg.connect(address, autocommit=True) as database:
        fill_table(postgres_search, database, skills_of(workspace, "demo"))
        postgres_search.connect(workspace, "demo", database)
        near = postgres_top(postgres_search, database, {}, TEXT, 15)
        top = lambda changed: postgres_top(postgres_search, database, changed, TEXT)  # noqa: E731
        assert_explained(workspace, "hybrid", [near[2], near[14]], top)


@pytest.mark.parametrize("example", [neural_search, postgres_search])
def test_each_runs_as_a_program_with_a_short_connection(workspace, address, example, monkeypatch):
    source = Path(example.__file__).read_text()
    assert source.partition("# The connection.")[2].partition("if __name__")[0].count("\n") < 20
    monkeypatch.setenv("EXES_HOME", str(workspace.tenant.store.home))
    arguments = ["demo", TEXT, *[address] * (example is postgres_search)]
    said = subprocess.check_output([sys.executable, example.__file__, *arguments], text=True)
    assert "is in the top 10" in said and "is not in the top 10" in said
