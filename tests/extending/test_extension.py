"""A package from outside adds an edit family and a kind, each by one entry point."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import exes
from tests.support.servers import ADMIN_KEY, Api, problem
from tests.support.serving import QUERY, question, stock

ROOT = Path(__file__).parents[2]
EXTENSION = ROOT / "examples" / "extension"
SEARCH = "/v1/networks/acme/search"


def install(folder):
    """Write what pip would, from the example's own declarations."""
    declared = tomllib.loads((EXTENSION / "pyproject.toml").read_text())["project"]["entry-points"]
    info = folder / "exes_leave-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: exes-leave\nVersion: 0.1.0\n")
    (info / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n{name} = {target}\n"
            for group, points in declared.items()
            for name, target in points.items()
        )
    )


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = tmp_path_factory.mktemp("extended")
    stock(home)
    install(home)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, (home, EXTENSION, ROOT))),
        "EXES_HOME": str(home),
        "EXES_API_KEY": ADMIN_KEY,
        "EXES_WARM": "0",
        "EXES_SYSTEMS": """{
            "plain": {"function": "tests.support.serving:plain"},
            "aware": {"function": "tests.support.serving:plain", "families": ["skills", "leave"]}
        }""",
    }
    command = [sys.executable, "-m", "exes", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            with Api(server.stdout.readline().split()[-1]) as api:
                yield api
        finally:
            server.terminate()


def top(api, k, edits=(), system="aware"):
    asked = {"query": QUERY, "k": k, "system": system, "edits": list(edits)}
    return [each["person"] for each in api.post(SEARCH, json=asked).json()["results"]]


def leave(person):
    return {"op": "go_on_leave", "person": person}


def test_its_edits_make_a_what_if_for_a_system_that_opts_in(api):
    first = top(api, 1)[0]
    assert first not in top(api, 3, [leave(first)])
    asked = {"query": QUERY, "system": "aware"}
    refused = api.post(SEARCH, json=asked | {"edits": [leave(first) | {"days": 3}]})
    assert "'days' is not an option" in problem(refused, 422)
    refused = api.post(SEARCH, json=asked | {"edits": [{"op": "go_on_leaf", "person": first}]})
    assert "Did you mean 'go_on_leave'" in problem(refused, 422)


@pytest.mark.parametrize("system", ["plain", "match"])
def test_any_other_system_refuses_them_or_says_that_it_does_not_read_them(api, system):
    refused = api.post(SEARCH, json={"query": QUERY, "system": system, "edits": [leave("p001")]})
    assert "takes no edits to presence" in problem(refused, 422)
    result = api.explain(question(system=system, kind="counterfactual", over="leave"))
    assert result["reason"] == "ignored_edits"


def test_its_counterfactuals_are_those_of_brute_force(api):
    everyone = top(api, 30)
    person = everyone[3]
    flips = {other for other in everyone if person in top(api, 3, [leave(other)])}
    asked = question(system="aware", person=person, kind="counterfactual", over="leave")
    with exes.Client(api.url, api.key) as client:
        result = client.explain(**asked, answers=30, max_edits=1)
    assert flips and {each.edits[0].person for each in result.counterfactuals} == flips
    assert "goes on leave" in result.summary.text


def test_its_features_get_shapley_values(api):
    result = api.explain(question(system="aware", person="p020", over="leave", measure="score"))
    values = {each["feature"]["person"]: each["value"] for each in result["attributions"]}
    asked = {"query": QUERY, "k": 30, "system": "aware"}
    for person, value in values.items():  # The ranker adds up, so a value is the effect alone.
        ranking = api.post(SEARCH, json=asked | {"edits": [leave(person)]}).json()["results"]
        without = next(each["score"] for each in ranking if each["person"] == "p020")
        assert value == pytest.approx(result["decision"]["score"] - without)
    assert any(values.values())


def test_its_kind_has_options_findings_words_and_a_button(api):
    ranking = top(api, 6)
    asked = question(kind="rivals", over=None, person=ranking[5])
    job = api.submit("/v1/explanations", asked | {"places": 2})
    result = api.result(job)
    assert (result["rivals"], result["parameters"]["places"]) == (ranking[3:5], 2)
    assert result["summary"]["text"].endswith("They have 2 rivals just ahead.")
    assert api.get(f"/v1/jobs/{job['id']}/report?format=csv").text.count("Person") == 2
    assert "Who is just ahead?" in api.get(f"/jobs/{job['id']}").text
    assert "places" in problem(api.post("/v1/explanations", json=asked | {"places": 0}), 422)
    assert "'places'" in problem(api.post("/v1/explanations", json=question(places=2)), 422)


def test_a_subject_sees_only_the_fields_that_the_kind_lists(api):
    ranking = top(api, 6)
    token = api.post("/v1/networks/acme/tokens", json={"person": ranking[5]}).json()["token"]
    with Api(api.url, token) as subject:
        result = subject.explain(question(kind="rivals", over=None, person=ranking[5], places=2))
        closed = question(system="aware", person=ranking[5], over="leave")
        problem(subject.post("/v1/explanations", json=closed), 403)
    assert result["rival_count"] == 2
    assert not [other for other in ranking[:5] if other in str(result)]
