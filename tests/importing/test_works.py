import json
import random
from datetime import date
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array

from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from exes_core.network import Network
from exes_ingest.building import Work, hold_out
from tests.support.building import network_from_arrays, network_from_works
from tests.support.importing import dropped, json_lines, pairs, profiles, random_works, version
from tests.support.storing import saved_and_read


@pytest.mark.parametrize("seed", range(3))
def test_tags_and_collaborations_equal_a_plain_count(seed):
    works = [work for work in random_works(seed) if work.tags]
    expected = {member: {} for work in works for member in work.members}
    for work in works:
        for member in work.members:
            for tag in work.tags:
                expected[member][tag] = expected[member].get(tag, 0) + 1
    network = network_from_works(works)
    assert profiles(network) == expected
    assert pairs(network) == {p for work in works for p in combinations(sorted(work.members), 2)}


def test_word_forms_merge_and_empty_words_are_no_skills():
    text = "In this paper we propose to parse graphs in C++ (https://example.org/code). It parses."
    network = network_from_works([Work("w", ["a"], "Parsing Pre-trained Graphs", text)])
    assert set(profiles(network)["a"]) == {"parsing", "pre-trained", "graphs", "c++"}
    works = network.works
    assert [works.terms[term] for term in works.term_ids[:3]] == [
        "parsing",
        "pre-trained",
        "graphs",
    ]


def test_text_gives_the_asked_mean_of_skills_within_the_asked_vocabulary():
    works = [work for work in random_works(0, 400) if not work.tags]
    network = network_from_works(works, ImportOptions(skills_per_person=8, max_words=40))
    assert network.skills.nnz / network.n_people == pytest.approx(8, abs=0.5)
    assert network.n_skills <= 40


def test_a_repository_name_gives_no_skills():
    network = network_from_works([Work("1", ["ana"], "ana/parser"), Work("2", ["bo"], tags=["go"])])
    assert profiles(network) == {"ana": {}, "bo": {"go": 1}}


def test_only_the_most_used_tags_stay_if_asked():
    works = [Work("1", ["a"], tags=["x", "y"]), Work("2", ["b"], tags=["y"])]
    assert list(network_from_works(works, ImportOptions(max_tags=1)).skill_names) == ["y"]


def test_a_half_life_counts_from_the_newest_work():
    works = [Work(str(day), ["a"], tags=["go"], day=date(2020, 1, day)) for day in (1, 11, 21)]
    network = network_from_works(works, ImportOptions(half_life_days=10))
    assert profiles(network) == {"a": {"go": 1.75}}


def test_bots_and_crowds_do_not_become_hubs(load):
    members = ["dependabot[bot]", "renovate-bot", "talbot", {"id": "jo-bot", "name": "Jo Bot"}]
    crowd = {"id": "crowd", "tags": ["go"], "members": [f"p{n}" for n in range(60)]}
    files = {"w.jsonl": json_lines({"id": 1, "members": members}, crowd)}
    network, report = load(files)
    assert pairs(network) == {("jo-bot", "talbot")}
    assert profiles(network)["p0"] == {"go": 1}
    assert dropped(report) == {
        ("people", "bots (see keep_bots)"): 2,
        ("works' collaborations", "more than 50 members (see max_members)"): 1,
    }
    assert load(files, keep_bots=True, max_members=60)[0].n_collaborations == 6 + 60 * 59 // 2


def test_min_works_and_drop_people_leave_people_out(load):
    teams = (["a", "b", "x"], ["a", "x"], ["c"])
    files = {"w.jsonl": json_lines(*({"id": n, "members": m} for n, m in enumerate(teams)))}
    network, report = load(files, min_works=2, drop_people=["x"])
    assert list(network.person_ids) == ["a"]
    assert dropped(report) == {
        ("people", "named in drop_people"): 1,
        ("people", "fewer than 2 works"): 2,
        ("works", "every member was left out"): 1,
    }
    with pytest.raises(BadInput, match="Nobody has 3 works; the most is 2"):
        load(files, min_works=3)


def test_order_and_layout_of_works_do_not_change_the_version(load):
    records = [
        {"id": w.id, "title": w.title, "abstract": w.text, "tags": w.tags, "members": w.members}
        for w in random_works(1)
    ]
    mixed = [r | {"tags": r["tags"][::-1], "members": r["members"][::-1]} for r in records]
    random.Random(0).shuffle(mixed)
    forms = [
        {"w.jsonl": json_lines(*records)},
        {"w.json": json.dumps(mixed, indent=1).encode("utf-16")},
        {
            "a.jsonl": json_lines(*mixed[:9]),
            "b.ndjson": json_lines(*mixed[5:]).replace("\n", "\r\n"),
        },
    ]
    assert {version(load(files)[0]) for files in forms} == {
        version(network_from_works(random_works(1)))
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "b", ', "line 3, column .*not valid JSON"),
        ('{"members": ["a"]}', 'line 3: the work has no "id"'),
        ('{"id": "b", "members": "a"}', 'line 3: "members" is not a list'),
        ('{"id": "b", "members": ["a"], "year": "soon"}', "line 3: 'soon' is not a date"),
        ('{"id": "b", "members": [{"id": ["a"]}]}', 'line 3: "id" must be text'),
        ('{"id": "a", "members": ["other"]}', "line 3: Two different works have the id 'a'"),
        ('{"id": 12345678901234567890123}', 'line 3: "id" is a number too long'),
        ("7", "line 3: this is not a JSON object"),
    ],
)
def test_a_bad_work_is_named_by_its_line(load, line, message):
    with pytest.raises(BadInput, match=f"w.jsonl, {message}"):
        load({"w.jsonl": '{"id": "a", "members": ["a"]}\n\n' + line})


@pytest.mark.parametrize("seed", range(3))
def test_holding_out_equals_never_having_seen_the_works(seed):
    works = sorted(random_works(seed), key=lambda work: work.id)
    options = ImportOptions(max_members=3, max_words=30, max_tags=5, skills_per_person=4)
    network = Network.from_bundle(saved_and_read(network_from_works(works, options).to_bundle()))
    held = np.random.default_rng(seed).random(len(works)) < 0.4
    split = hold_out(network, held)
    everyone = dict.fromkeys(network.person_ids, "")
    fresh = network_from_works([works[w] for w in np.flatnonzero(~held)], options, everyone)
    assert profiles(split.train) == profiles(fresh)
    assert pairs(split.train) == pairs(fresh)
    assert list(split.train.works.terms) == list(fresh.works.terms)
    assert (split.train.works.skills != fresh.works.skills).nnz == 0
    assert (split.members != network.works.members[np.flatnonzero(held)]).nnz == 0


def test_held_works_ask_only_for_known_skills_and_given_tables_stay():
    works = [
        Work("1", ["a"], tags=["go"]),
        Work("2", ["a", "c"], tags=["Go", "secret", "sql"]),
    ]
    skills, links = csr_array([[0], [2], [0]]), np.array([[0, 1]])
    network = network_from_arrays(list("abc"), list("ABC"), ["SQL"], skills, links, works)
    split = hold_out(network, np.array([False, True]))
    assert profiles(split.train) == {"a": {"go": 1}, "b": {"SQL": 2}, "c": {}}
    assert pairs(split.train) == {("a", "b")}
    assert split.queries.toarray().tolist() == [[1, 1]]
    assert hold_out(network, np.array([True, True])).train.works is None


def test_a_network_without_works_cannot_be_split():
    network = network_from_arrays(["a"], ["A"], ["x"], csr_array([[1]]), np.empty((0, 2), int))
    with pytest.raises(BadInput, match="no works"):
        hold_out(network, np.array([], bool))
