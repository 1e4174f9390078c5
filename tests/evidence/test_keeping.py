"""Works' text, dates and links through imports, updates, export and erasure."""

from datetime import date, timedelta

import numpy as np
import pytest

import exes
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.retrieval.index import WorkIndex
from exes_ingest.building import Work
from exes_platform.publishing import publish
from exes_ranker.rankers.votes.calibration import voting_for
from tests.support.building import network_from_works
from tests.support.evidence import TOPICS, built, random_works
from tests.support.servers import embedded_server

POSTS = """<posts>
<row Id="1" PostTypeId="1" OwnerUserId="7" CreationDate="2020-01-01" Title="Slow joins" Tags="|sql|"
  Body="&lt;p&gt;My zeppelin table &amp;amp; more&lt;/p&gt;"/>
<row Id="2" PostTypeId="2" OwnerUserId="8" ParentId="1" CreationDate="2020-01-03"
  Body="&lt;p&gt;Add a covering index.&lt;/p&gt;"/>
<row Id="3" PostTypeId="2" OwnerUserId="9" ParentId="1" CreationDate="2020-01-02"
  Body="Try partitioning."/>
<row Id="4" PostTypeId="2" OwnerUserId="8" ParentId="1" CreationDate="2020-01-04"
  Body="Or vacuum it."/>
</posts>"""


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "dba.example.com").mkdir()
    (folder / "Posts.xml").write_text(POSTS)
    workspace = exes.Workspace(tmp_path / "home")
    workspace.import_network("site", folder)
    return workspace


def test_each_member_of_a_thread_is_found_by_their_own_answer(site):
    (work,) = site.export("site").works
    assert (work.text, work.link, str(work.date)) == (
        "My zeppelin table & more",
        "https://dba.example.com/q/1",
        "2020-01-01",
    )
    assert [(m.id, m.text) for m in work.members] == [
        ("8", "Add a covering index."),
        ("8", "Or vacuum it."),
        ("9", "Try partitioning."),
    ]
    for text, person, post in (("vacuum", "8", 2), ("partitioning", "9", 3)):
        first = site.search("site", text=text).results[0]
        assert (first.person, first.matches_nothing) == (person, False)
        result = site.explain("site", text=text, person=person, kind="saliency", over="works", k=1)
        assert [(each.title, each.link) for each in result.works] == [
            ("Slow joins", f"https://dba.example.com/q/{post}")
        ]


def test_an_update_adds_text_and_every_version_reads_back_whole(site):
    before = site.export("site")
    member = {"id": "7", "text": "Use a hash join.", "link": "https://dba.example.com/a/6"}
    site.update(
        "site",
        add_works=[
            {"id": "0", "title": "Plans", "text": "Why nested loops?", "members": [member, "9"]}
        ],
    )
    site.update("site", add_people=[{"id": "1"}])
    fresh = exes.Workspace(site.tenant.store.home)
    assert fresh.export("site", before.version) == before
    assert fresh.export("site").works[1:] == before.works
    assert fresh.search("site", text="hash join", k=1).results[0].person == "7"


def test_erasure_takes_a_persons_answers_and_questions_from_the_index_too(site):
    def finds(word):
        return not site.search("site", text=word).results[0].matches_nothing

    assert finds("zeppelin") and finds("vacuum")
    site.erase("site", "7")
    site.erase("site", "8")
    assert (finds("zeppelin"), finds("vacuum"), finds("partitioning")) == (False, False, True)


def test_erasure_takes_a_name_out_of_text_attributes_and_jobs(workspace):
    home = workspace.tenant.store.home
    with embedded_server(home) as api, exes.Client(api.url, api.key) as admin:
        change = {"person": "fay", "attribute": "manager", "value": "eli-9041"}
        work = {
            "id": "w9",
            "link": "https://wiki.example/eli-marsh",
            "members": [{"id": "fay", "text": "Thanks, Eli Marsh"}],
        }
        admin.update("acme", set_attributes=[change], add_works=[work])
        asked = {
            "network": "acme",
            "query": ["kafka"],
            "person": "ana",
            "kind": "saliency",
            "over": "query",
        }
        job = api.submit("/v1/explanations", asked | {"filters": {"manager": "eli-9041"}})
        api.result(job)
        assert not admin.search("acme", text="marsh").results[0].matches_nothing
        admin.erase("acme", "eli-9041")
        assert api.job(job)["error"]["code"] == "erased"
        assert admin.search("acme", text="marsh").results[0].matches_nothing
        for version in admin.versions("acme"):
            text = admin.export("acme", version.version).to_json().lower()
            assert "marsh" not in text and "9041" not in text and "until [removed] tuned" in text
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"marsh" not in stored and b"eli-9041" not in stored


def test_works_stored_without_their_text_are_still_searched_by_their_words(tmp_path):
    network = network_from_works(
        [Work("w1", ["ana"], "Notes", "glacier melt"), Work("w2", ["bo"], "Notes")]
    )
    bundle = network.to_bundle()
    bundle.arrays = {name: array for name, array in bundle.arrays.items() if "texts" not in name}
    workspace = exes.Workspace(tmp_path)
    publish(workspace.tenant.store, "old", Network.from_bundle(bundle))
    found = workspace.search("old", text="melting", k=2).results
    assert [(each.person, each.matches_nothing) for each in found] == [("ana", False), ("bo", True)]


def test_an_index_of_many_segments_scores_as_one_does(monkeypatch):
    query = Query((), text="kafka spark glacier")
    whole = WorkIndex.of(built(random_works(0, True))).scores([query])
    monkeypatch.setattr("exes_core.retrieval.indexing._SEGMENT_BYTES", 200)
    assert (
        WorkIndex.of(built(random_works(0, True))).scores([query]) == whole
    ).all() and whole.any()


@pytest.mark.parametrize("turnover", [False, True])
def test_votes_fade_quickly_only_where_that_finds_the_latest_members(turnover):
    rng = np.random.default_rng(0)
    works = []
    for day in range(600):
        topic, cohort = rng.integers(3), day // 150 if turnover else rng.integers(4)
        member = f"p{topic}-{cohort}-{rng.integers(4)}"
        works.append(
            Work(f"w{day}", [member], TOPICS[topic], day=date(2020, 1, 1) + timedelta(day))
        )
    network = network_from_works(works)
    assert ((voting_for(network, WorkIndex.of(network)).half_life_days or 9999) <= 730) == turnover
