"""What could a subject work out? Two networks differ only in one colleague's skills. Wherever
the subject's decision is the same in both, so must be all that they are shown."""

import numpy as np
import pytest

from exes_platform.publishing import publish
from exes_platform.storage.store import Store
from tests.support.networks import network_of
from tests.support.servers import Api, embedded_server

ME, COLLEAGUE, LACKED, OWN = "p000", 1, ["s003", "s004"], "s000"
NOT_ABOUT_PEOPLE = ("network", "versions")


def staff(colleagues, theirs):
    rng = np.random.default_rng(3)
    skills = rng.integers(1, 9, (120, 8)) * (rng.random((120, 8)) < 0.4)
    skills[: colleagues + 1] = 0
    skills[0, :2], skills[COLLEAGUE, 3:5] = (4, 1), theirs
    links = [(0, other) for other in range(1, colleagues + 1)]
    return network_of(skills, links + [(p, p + 1) for p in range(10, 119, 2)])


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for colleagues in (1, 3):
        for name, theirs in (("has", (8, 6)), ("lacks", (0, 0))):
            publish(Store(home), f"{name}{colleagues}", staff(colleagues, theirs))
    with embedded_server(home, subject_questions=1000) as server:
        yield server


def seen_in_both(api, colleagues, asked, by_subject=True):
    seen = []
    for network in (f"has{colleagues}", f"lacks{colleagues}"):
        token = api.post(f"/v1/networks/{network}/tokens", json={"person": ME}).json()["token"]
        with Api(api.url, token if by_subject else api.key) as asker:
            result = asker.explain({"network": network, "person": ME, "system": "match"} | asked)
        seen.append({name: value for name, value in result.items() if name not in NOT_ABOUT_PEOPLE})
    return seen


@pytest.mark.parametrize("colleagues", [1, 3])
@pytest.mark.parametrize("query", [LACKED[:1], LACKED, [OWN, *LACKED]])
@pytest.mark.parametrize(
    "asked",
    [
        {"kind": "saliency", "over": "query"},
        {"kind": "saliency", "over": "query", "measure": "rank"},
        {"kind": "saliency", "over": "skills"},
        {"kind": "saliency", "over": "collaborations"},
        {"kind": "counterfactual", "over": "query", "answers": 100},
        {
            "kind": "counterfactual",
            "over": "query",
            "constraints": {"operations": ["remove_keyword"]},
        },
    ],
)
def test_no_score_rank_or_effect_tells_what_a_colleague_has(api, colleagues, query, asked):
    asked = asked | {"query": query, "k": 5}
    has, lacks = seen_in_both(api, colleagues, asked)
    assert has == lacks
    has, lacks = (each["decision"] for each in seen_in_both(api, colleagues, asked, False))
    assert has["score"] > lacks["score"] and has["rank"] < lacks["rank"]


def test_missing_records_are_not_guessed_from_one_colleague(api):
    has, lacks = seen_in_both(api, 1, {"kind": "data_errors", "query": LACKED})
    assert has == lacks and has["reason"] == "too_few_colleagues"


def test_a_rank_cannot_be_found_by_guessing_it(api):
    asked = {"network": "has1", "query": LACKED, "system": "match"}
    ranking = api.post("/v1/networks/has1/search", json={"query": LACKED, "k": 120}).json()
    rank = 1 + [each["person"] for each in ranking["results"]].index(ME)
    asked |= {"person": ME, "kind": "saliency", "over": "query", "shared": True}
    for guess, state in ((rank, "succeeded"), (rank + 1, "succeeded"), (3, "failed")):
        job = api.job(api.submit("/v1/explanations", asked | {"observed_rank": guess}), 60)
        assert job["state"] == state and str(rank) not in (job["error"] or {}).get("detail", "")


def test_a_near_miss_keeps_its_rank_where_colleagues_are_pooled(api):
    asked = {"kind": "saliency", "over": "skills", "query": [OWN], "k": 20}
    (true, _), (pooled, _), (alone, _) = (
        seen_in_both(api, *case, asked, by_subject)
        for *case, by_subject in ((3, False), (3, True), (1, True))
    )
    assert 20 < true["decision"]["rank"] == pooled["decision"]["rank"]
    assert alone["decision"]["rank"] is None
