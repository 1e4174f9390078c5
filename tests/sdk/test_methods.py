"""Each public method lists and describes its parameters, and its example runs."""

import inspect
import re
import shutil
from pathlib import Path

import pytest

import exes
from exes_client.methods.networks import Networks
from exes_client.methods.questions import Questions
from exes_client.methods.server import ServerMethods
from exes_client.schemas.audit import AuditFilter
from exes_client.schemas.catalogue import PageRequest
from exes_client.schemas.connections import CheckRequest, Code, Endpoint
from exes_client.schemas.evaluation import EvaluationRequest
from exes_client.schemas.imports import ImportOptions, UpdateRequest
from exes_client.schemas.jobs import ExplanationJob, JobFilter
from exes_client.schemas.search import SearchRequest
from exes_client.schemas.teams import TeamRequest
from tests.support.servers import embedded_server

METHODS = {
    name: method
    for group in (Questions, Networks, ServerMethods)
    for name, method in vars(group).items()
    if not name.startswith("_")
}
REQUESTS = {
    "search": [SearchRequest],
    "team": [TeamRequest],
    "explain": [ExplanationJob],
    "submit": [ExplanationJob],
    "skills": [PageRequest],
    "import_network": [ImportOptions],
    "update": [UpdateRequest],
    "connect": [Code, Endpoint],
    "check": [CheckRequest],
    "evaluate": [EvaluationRequest],
    "jobs": [JobFilter],
    "audit": [AuditFilter],
}


@pytest.mark.parametrize("name", REQUESTS)
def test_every_field_of_a_request_is_a_named_parameter(name):
    fields = {field for request in REQUESTS[name] for field in request.model_fields}
    assert fields <= set(inspect.signature(METHODS[name]).parameters)


@pytest.mark.parametrize("name", METHODS)
def test_a_docstring_has_every_parameter_the_result_and_an_example(name):
    parameters = list(inspect.signature(METHODS[name]).parameters.values())[1:]
    for heading in [*(f"    {each.name}" for each in parameters), "Returns", "Example"]:
        assert re.search(rf"^{heading}: \S", METHODS[name].__doc__, re.M), heading
    # A model's settings are its own, so only `train` can take keywords that are not listed.
    assert name == "train" or all(each.kind != each.VAR_KEYWORD for each in parameters)


def test_the_examples_run(demo_home, tmp_path, monkeypatch):
    home = shutil.copytree(demo_home, tmp_path / "home", ignore=shutil.ignore_patterns("*sqlite*"))
    monkeypatch.chdir(tmp_path)
    Path("skills.csv").write_text("person,skill\nana,SQL\nbo,Go\ncy,SQL\nadmin,SQL\n")
    with embedded_server(home) as api, exes.Client(api.url, api.key) as client:
        names = {"workspace": exes.Workspace(home), "client": client}
        for name, method in sorted(METHODS.items(), key=lambda each: each[0] == "delete"):
            (example,) = re.findall("^Example: (.*)", method.__doc__, re.M)
            assert f".{name}(" in example
            exec(example, names)


def test_a_deadline_holds_in_a_workspace_and_on_a_server(demo_home):
    asked = ("demo", ["kafka", "sql"], "e100", "counterfactual", "skills")
    with embedded_server(demo_home) as api, exes.Client(api.url, api.key) as client:
        for each in (exes.Workspace(demo_home), client):
            assert each.explain(*asked, deadline=1e-9).partial
            assert not each.explain(*asked, deadline=120).partial
            with pytest.raises(exes.BadInput, match="Did you mean 'deadline'"):
                each.explain(*asked, dead_line=5)


def test_a_workspace_refuses_what_only_a_job_can_do(demo_home):
    with pytest.raises(exes.BadInput, match="Use a client"):
        exes.Workspace(demo_home).advise("demo", ["sql"], "e100", shared=True)


def test_the_async_clients_methods_are_coroutine_functions():
    assert all(inspect.iscoroutinefunction(getattr(exes.AsyncClient, name)) for name in METHODS)
