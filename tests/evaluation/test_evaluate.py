import json
from datetime import date

import numpy as np
import pytest
from click.testing import CliRunner

import exes
from exes.cli.questions import team
from exes.cli.systems import evaluate
from exes.evaluation.entrants import plan
from exes.evaluation.folds import random_folds, time_split
from exes.evaluation.metrics import per_query
from exes_client.errors import BadInput, NotFound
from exes_client.schemas.connections import Endpoint
from exes_client.schemas.evaluation import Entrant
from exes_core.progress import SILENT
from exes_ingest.building import Work
from exes_platform.publishing import publish
from exes_platform.systems import connected
from tests.support.building import network_from_works
from tests.support.guilds import guild_network, guild_works
from tests.support.networks import random_network

QUICK_VBNN = {"system": "vbnn", "options": {"steps": 80}}


def workspace_with(network):
    workspace = exes.Workspace()
    publish(workspace.tenant.store, "net", network, SILENT)
    return workspace


def recalls(result):
    return {system.system: system.quality[-1].recall for system in result.systems}


def test_metrics_equal_their_definitions():
    listed = [np.array([7, 3, 9, 4]), np.array([], int)]
    values = per_query(listed, [np.array([3, 4, 5]), np.array([1])], [1, 4])
    ndcg = (1 / np.log2(3) + 1 / np.log2(5)) / (1 + 1 / np.log2(3) + 1 / np.log2(4))
    np.testing.assert_allclose(values[0], [[0, 0, 0, 0], [2 / 3, (1 / 2 + 2 / 4) / 3, 1 / 2, ndcg]])
    assert not values[1].any()


def test_every_work_is_tested_in_exactly_one_fold():
    assert (np.sum(random_folds(guild_network().works, 7, seed=3), axis=0) == 1).all()


def test_a_time_split_trains_only_on_the_dated_past():
    works = guild_network([Work("undated", ["g0p0"], tags=["g0t0"])]).works
    tested, held, since = time_split(works, None)
    assert since == date(2008, 1, 1)
    assert works.dates[~held].max() < works.dates[tested].min()
    assert (held & ~tested).sum() == 1


def test_the_defaults_stand_beside_both_baselines():
    result = workspace_with(guild_network()).evaluate("net", k=[5], max_queries=10)
    assert list(recalls(result)) == ["match", "bfs", "popularity", "nearest past works"]
    assert (result.folds_run, result.queries) == (5, 50)
    assert recalls(result)["match"] == recalls(result)["nearest past works"] == 1
    assert recalls(result)["popularity"] < 0.6
    assert list(result.to_pandas()["system"]) == list(recalls(result))


def test_trained_systems_are_retrained_and_repeatable():
    workspace = workspace_with(guild_network())
    request = {"systems": [QUICK_VBNN, "cover"], "k": [5], "run_folds": 1, "seed": 4}
    result = workspace.evaluate("net", **request)
    assert recalls(result)["vbnn"] > 0.9 and recalls(result)["cover"] > 0.9
    assert result == workspace.evaluate("net", **request)


def test_nothing_of_a_test_work_reaches_any_system():
    """The late works' members have no other history, so only a leak could find them."""
    late = [
        Work(f"late{n}", [f"z{n}a", f"z{n}b"], tags=["g0t0", f"own{n}"], day=date(2020, 1, 1))
        for n in range(8)
    ]
    workspace = workspace_with(network_from_works([*guild_works(), *late]))
    assert workspace.search("net", ["own3"], k=1).results[0].person == "z3a"
    systems = ["match", "bfs", "cover", "diameter", "authority", QUICK_VBNN]
    result = workspace.evaluate("net", systems=systems, split="time", since="2020-01-01")
    assert result.queries == 8 and set(recalls(result).values()) == {0}


def test_an_endpoint_is_refused_since_it_would_see_the_answers():
    blueprint = connected("remote", Endpoint(url="http://127.0.0.1/never-called"), None)
    with pytest.raises(BadInput, match="would see the answers"):
        plan(Entrant(system="remote"), lambda _: blueprint, "match")


def test_a_users_function_is_evaluated_with_a_warning():
    workspace = workspace_with(guild_network())
    workspace.connect("net", "mine", function=lambda network, query: [f"g0p{n}" for n in range(5)])
    result = workspace.evaluate("net", systems=["mine"], k=[5], run_folds=1)
    assert recalls(result)["mine"] == recalls(result)["popularity"] > 0
    assert "not retrained" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"systems": ["bsf"]}, NotFound, "Did you mean 'bfs'"),
        ({"systems": [{"system": "match", "ranker": "gcn"}]}, BadInput, "consults no ranker"),
        ({"systems": [{"system": "bfs", "ranker": "cover"}]}, BadInput, "ranks nobody"),
        ({"systems": [{"system": "bfs", "options": {"steps": 1}}]}, BadInput, "takes no options"),
        ({"systems": [{"system": "vbnn", "options": {"stpes": 1}}]}, BadInput, "mean 'steps'"),
        ({"split": "time", "folds": 3}, BadInput, "has no folds"),
        ({"split": "time", "since": "1990-01-01"}, BadInput, "run from 2000-01-01"),
        ({"since": "2005-01-01"}, BadInput, "belongs to a time split"),
    ],
)
def test_a_bad_request_says_what_is_wrong(options, error, message):
    with pytest.raises(error, match=message):
        workspace_with(guild_network()).evaluate("net", **options)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (random_network(0), {}, "no past works"),
        (network_from_works(guild_works(3)), {}, "too few for 5 folds"),
        (network_from_works(guild_works(1)), {"split": "time"}, "two or more dates"),
        (network_from_works(Work(str(n), ["a"], tags=[f"t{n}"]) for n in range(5)), {}, "no query"),
    ],
)
def test_a_network_that_cannot_be_tested_says_why(network, options, message):
    with pytest.raises(BadInput, match=message):
        workspace_with(network).evaluate("net", **options)


def test_the_commands_print_tables_and_json():
    workspace_with(guild_network())
    entrant = '{"system": "cover", "ranker": "match"}'
    arguments = ["net", "--system", entrant, "--split", "time", "-k", "2,5"]
    printed = CliRunner().invoke(evaluate, arguments).stdout
    assert "cover with match" in printed and "since 2008-01-01" in printed
    answer = json.loads(CliRunner().invoke(evaluate, [*arguments, "--json"]).stdout)
    assert [at["k"] for at in answer["systems"][0]["quality"]] == [2, 5]
    printed = CliRunner().invoke(team, ["net", "g0t0, g1t0", "--leader", "g0p1"]).stdout
    assert "g0p1 (leader)" in printed and "covers 'g1t0'" in printed
