import threading
import time
from dataclasses import fields

import numpy as np
import pytest

import exes
from exes_client.schemas.search import SearchRequest
from exes_core.edits import NOBODY
from exes_core.probes import Outcomes, Probes
from exes_platform.cases import open_case
from tests.connecting.systems import QUERY, by_id, form, hand_written, rank, served
from tests.support.networks import random_edit_sets
from tests.support.nine import NINE
from tests.support.servers import embedded_server

SECRET = "X-Token: open sesame"
NAMES = {"system", "versions"}


@pytest.fixture
def both(workspace):
    with served(exes.endpoint(rank, workspace, auth_header=SECRET)) as url:
        workspace.connect("acme", "remote", url=url, auth_header=SECRET, batch_size=50)
        workspace.connect("acme", "local", function=rank)
        yield workspace


def test_all_nine_explanations_are_equal_as_a_function_and_over_http(both):
    ranking = both.search("acme", QUERY, k=7, system="local").results
    for kind, over, picked in NINE:
        person = ranking[3 if picked else 6].person
        local, remote = (
            both.explain("acme", QUERY, person, kind, over, k=5, system=system)
            for system in ("local", "remote")
        )
        assert local.counterfactuals or local.attributions, (kind, over, picked)
        assert local.model_dump_json(exclude=NAMES) == remote.model_dump_json(exclude=NAMES)


@pytest.mark.parametrize(
    "filters",
    [{}, {"exclude": ["p000", "p022", "p004"]}, {"candidates": ["p003", "p021", "p022", "p023"]}],
)
def test_an_endpoint_is_filtered_without_knowing_of_it(both, filters):
    query = [{"skill": "s001", "weight": 2, "least_level": 2}, "s002"]
    cases = [
        open_case(both.tenant, "acme", SearchRequest(query=query, system=system, **filters))
        for system in ("local", "remote")
    ]
    sets = random_edit_sets(0, cases[0].network, cases[0].inquiry.query, 120)
    people = np.random.default_rng(0).integers(NOBODY, 24, (120, 3), np.int32)
    local, remote = (case.system.probe(case.inquiry, Probes(sets, people, 6)) for case in cases)
    for field in fields(Outcomes):
        assert np.array_equal(getattr(local, field.name), getattr(remote, field.name)), field.name


def test_a_former_over_http_downloads_its_network_from_the_gateway(workspace, tmp_path):
    workspace.connect("acme", "local", function=form, forms_teams=True)
    with (
        embedded_server(tmp_path / "home") as api,
        exes.Client(api.url, api.key) as client,
        served(exes.endpoint(form, client, forms_teams=True)) as url,
    ):
        client.connect("acme", "remote", url=url, forms_teams=True)
        assert client.check("acme", "remote", query=QUERY).findings
        barred = workspace.team("acme", QUERY, system="local", leader="p000").members[-1].person
        local = workspace.team("acme", QUERY, system="local", leader="p000", exclude=[barred])
        remote = client.team("acme", QUERY, system="remote", leader="p000", exclude=[barred])
    assert remote.members == local.members
    assert barred not in [member.person for member in remote.members]


def test_only_an_admin_registers_a_url_and_nobody_registers_code(workspace, tmp_path):
    path = "/v1/networks/acme/systems/mine"
    with embedded_server(tmp_path / "home") as api, hand_written(by_id) as url:
        assert api.with_new_key("analyst").put(path, json={"url": url}).status_code == 403
        assert api.put(path, json={"function": "json:loads"}).status_code == 422
        assert api.put(path, json={"url": url, "auth_header": SECRET}).status_code == 200
        assert "sesame" not in api.get("/v1/networks/acme/systems").text


def test_a_wrong_auth_header_is_refused(workspace):
    with served(exes.endpoint(rank, workspace, auth_header=SECRET)) as url:
        workspace.connect("acme", "remote", url=url, auth_header="X-Token: guess")
        with pytest.raises(exes.SystemFault, match="HTTP 401"):
            workspace.search("acme", QUERY, system="remote")


def test_the_least_endpoint_will_do(workspace):
    with hand_written(by_id) as url:
        workspace.connect("acme", "remote", url=url)
        found = workspace.search("acme", QUERY, k=2, system="remote", exclude=["p000"]).results
        answer = workspace.explain(
            "acme", QUERY, "p020", "counterfactual", "query", system="remote"
        )
    assert [(each.person, each.score) for each in found] == [("p001", None), ("p002", None)]
    assert (answer.decision.rank, answer.counterfactuals) == (21, [])


@pytest.mark.parametrize("filters", [{}, {"exclude": ["p000"]}])
def test_ties_are_counted_for_an_endpoint_that_gives_only_scores(workspace, filters):
    def in_fives(ask):
        scores = [-(int(person[1:]) // 5) for person in ask["people"]]
        return altered(scores=scores)(ask)

    with hand_written(in_fives) as url:
        workspace.connect("acme", "remote", url=url)
        asked = {"k": 6 if filters else 7, "system": "remote", **filters}
        ranking = workspace.search("acme", QUERY, **asked)
        answer = workspace.explain("acme", QUERY, "p008", "counterfactual", "query", **asked)
    assert dict(ranking.tie) == dict(answer.decision.tie) == {"people": 5, "places": 2}


def altered(**changes):
    def answer(ask):
        return {"outcomes": [each | changes for each in by_id(ask)["outcomes"]]}

    return answer


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda ask: {"outcomes": []}, "gave 0 outcomes for 1 variants"),
        (lambda ask: {"results": []}, "broke the protocol at outcomes"),
        (lambda ask: (500, {}), "answered HTTP 500"),
        (lambda ask: (307, {"Location": "/elsewhere"}), "answered HTTP 307"),
        (lambda ask: time.sleep(0.5) or by_id(ask), "timed out"),
        (altered(ranks=[]), "gave 0 ranks for 1 people"),
        (altered(ranks=[0]), "greater than or equal to 1"),
        (altered(ranks=[99]), "rank 99 among 24"),
        (altered(scores=[float("nan")]), "finite number, not nan"),
        (altered(scores=[None]), "score null"),
        (altered(top=["p000"]), "listed 1 people"),
        (altered(top=["Ana", "Bo", "Cy"]), "named 'Ana'"),
        (altered(ranks=[1]), "contradict"),
    ],
)
def test_a_bad_reply_is_blamed_on_the_system(workspace, answer, message):
    with hand_written(answer) as url:
        timeout = 0.1 if message == "timed out" else 30
        workspace.connect("acme", "remote", url=url, timeout=timeout, retries=0)
        with pytest.raises(exes.SystemFault, match=f"The system 'remote' .*{message}"):
            workspace.explain("acme", QUERY, "p020", "saliency", "query", system="remote")


def test_a_retry_waits_as_long_as_it_is_told(workspace):
    arrivals = []

    def busy_at_first(ask):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": 1}) if len(arrivals) == 1 else by_id(ask)

    with hand_written(busy_at_first) as url:
        workspace.connect("acme", "remote", url=url)
        assert workspace.search("acme", QUERY, system="remote").results
    assert arrivals[1] - arrivals[0] >= 1


def test_batch_size_concurrency_and_rate_are_kept(workspace):
    slots, sizes, crowded = threading.Semaphore(2), [], []

    def watched(ask):
        sizes.append(len(ask["variants"]))
        if slots.acquire(blocking=False):
            time.sleep(0.05)
            slots.release()
        else:
            crowded.append(ask)
        return by_id(ask)

    def probe(url, **limits):
        workspace.connect("acme", "remote", url=url, batch_size=3, **limits)
        case = open_case(workspace.tenant, "acme", SearchRequest(query=QUERY, system="remote"))
        sets = random_edit_sets(0, case.network, case.inquiry.query, 30, largest=1)
        started = time.monotonic()
        case.system.probe(case.inquiry, Probes.about([1], sets))
        return time.monotonic() - started

    with hand_written(watched) as url:
        probe(url, concurrency=2)
        assert (max(sizes), crowded) == (3, []) and sizes.count(3) >= 8
        assert probe(url, concurrency=8, requests_per_second=15) >= 9 / 15
