import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from exes.cli import main
from exes_core.wording.typed import parse_query
from tests.support.nine import NINE
from tests.support.servers import embedded_server


@pytest.fixture
def exes(demo_home):
    def run(*words, home=demo_home):
        return CliRunner().invoke(main, words, env={"EXES_HOME": str(home)}, catch_exceptions=False)

    return run


def test_a_query_is_read_as_typed():
    assert parse_query(' c++,, "risk, credit" , sql>=Expert^2, go>=3,') == [
        "c++",
        "risk, credit",
        {"skill": "sql", "least_level": "Expert", "weight": 2},
        {"skill": "go", "least_level": 3},
    ]


@pytest.mark.parametrize("system", ["gcn", "match"])
def test_all_nine_explanations_print_what_http_returns(exes, demo_home, system):
    question = {"query": ["kafka", "sql"], "system": system}
    typed = ("demo", "kafka, sql", "--system", system)
    ranking = json.loads(exes("search", *typed, "-k", "12", "--json").stdout)
    with embedded_server(demo_home) as api:
        assert api.post("/v1/networks/demo/search", json=question | {"k": 12}).json() == ranking
        for kind, over, picked in NINE:
            person = ranking["results"][7 if picked else 11]["person"]
            words = ("explain", *typed, "--person", person, "--kind", kind, "--over", over)
            printed = json.loads(exes(*words, "--json").stdout)
            subject = {"network": "demo", "person": person, "kind": kind, "over": over}
            assert printed == api.explain(question | subject)
            # Under `match`, someone's own skills keep them in whatever collaborations they lose.
            if (system, kind, over, picked) != ("match", "counterfactual", "collaborations", True):
                assert printed.get("attributions") or printed["counterfactuals"]
            assert printed["name"] in exes(*words).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["search", "dmeo", "sql"], "Did you mean 'demo'"),
        (["search", "demo", "kafak"], "Did you mean 'kafka'"),
        (["search", "demo", "sql", "-k", "0"], "Give a k from 1 to"),
        (["search", "demo", "sql", "--system", "gnc"], "Did you mean 'gcn'"),
        (["search", "demo", "sql", "--system", "bfs"], "forms teams"),
        (["team", "demo", "sql", "--system", "vbnn"], "exes train demo --system vbnn"),
        (["search", "demo", "sql", "--edit", '{"op": "add_keyword", "skill": "SQL"}'], "already"),
        (["search", "demo", "sql", "--edit", "{}"], "edits.0.op: Field required"),
        (
            ["advise", "demo", "sql", "--person", "e001", "--over", "x"],
            "Error: No family of edits is named 'x'",
        ),
        (["train", "demo", "--system", "links", "--set", "stesp=3"], "Did you mean 'steps'"),
        (["connect", "demo", "--system", "gcn", "--function", "json:loads"], "built in"),
        (["connect", "demo", "--system", "mine"], "exactly one of"),
    ],
)
def test_bad_input_is_one_clear_line(exes, words, message):
    result = exes(*words)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_repeated_list_option_adds_to_the_list(exes):
    def found(*words):
        ranking = json.loads(exes("search", "demo", "sql", *words, "--json").stdout)
        return [each["person"] for each in ranking["results"]]

    first, second, third, fourth, *_ = found()
    assert found("--exclude", first, "--exclude", f"{second},{third}")[0] == fourth


@pytest.mark.parametrize(
    ("words", "status"), [(["--exclude", "e001"], 0), (["--system", "bfs", "--leader", "e001"], 1)]
)
def test_saliency_with_nothing_to_value_still_has_a_base_value(exes, words, status):
    asked = ("--person", "e001", "--kind", "saliency", "--over", "skills", "--json")
    result = json.loads(exes("explain", "demo", "sql", *asked, *words).stdout)
    assert (result["attributions"], result["base_value"], result["outcome"]) == ([], status, status)


def test_five_people_without_collaborations_need_no_options(exes, tmp_path):
    rows = ["a,sql", "b,sql", "b,go", "c,go", "d,rust", "e,\x1b[31m[bold]red"]
    (tmp_path / "skills.csv").write_text("\n".join(["person,skill", *rows]))
    home = tmp_path / "home"
    assert exes("import", str(tmp_path / "skills.csv"), "--name", "few", home=home).exit_code == 0
    assert "Skipped links" in exes("train", "few", home=home).stdout
    listed = exes("skills", "few", home=home).stdout
    assert "[bold]red" in listed
    assert "\x1b" not in listed
    assert json.loads(exes("search", "few", "sql, go", "--json", home=home).stdout)["k"] == 3
    assert exes("team", "few", "sql, rust", home=home).exit_code == 0
    for kind, over, picked in NINE:
        subject = ("--person", "b" if picked else "d", "--kind", kind, "--over", over)
        assert exes("explain", "few", "sql, go", *subject, home=home).exit_code == 0


def test_help_loads_no_library_but_click():
    code = "import sys, exes.cli; exes.cli.main(['-h'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "rich", "fastapi"} & set(loaded)


def test_the_demo_runs_and_leaves_a_real_network_of_that_name_alone(exes, tmp_path):
    (tmp_path / "skills.csv").write_text("person,skill\na,sql\n")
    exes("import", str(tmp_path / "skills.csv"), "--name", "demo", home=tmp_path)
    printed = exes("demo", home=tmp_path).stdout
    assert "demo-generated" in printed
    assert printed.count("Why not ") == 3
    assert "is not in the top 5, at rank 6." in printed and "is not on the team." in printed
    assert len(json.loads(exes("people", "demo", "--json", home=tmp_path).stdout)["people"]) == 1
