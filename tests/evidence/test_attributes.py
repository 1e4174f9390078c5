import json
from threading import Thread

import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes_platform.http.server import bind, server_for, url_of
from tests.support.servers import Api, embedded_server, eventually, problem

KAFKA = {"query": ["kafka"], "k": 2}


def people(workspace, **filters):
    return sorted(
        each.person for each in workspace.search("acme", ["kafka"], k=6, filters=filters).results
    )


def test_only_the_named_columns_are_kept_and_the_others_are_listed(workspace):
    imported = workspace.imported
    assert (imported.attributes, imported.protected) == (
        ["grade", "hired", "manager", "site"],
        ["gender"],
    )
    assert "not used: salary band" in " ".join(imported.notes)
    export = workspace.export("acme")
    assert export.people[3].attributes == {"site": "Berlin", "grade": 4, "manager": "bo"}
    assert "gender" not in export.to_json() and "grade" not in export.skills


def test_filters_take_values_and_ranges(workspace):
    assert people(workspace, site=["BERLIN", "Lima"]) == ["bo", "cy", "di", "eli-9041"]
    assert people(workspace, site="Berlin", grade={"least": 3, "most": "4"}) == ["di"]
    assert people(workspace, hired={"least": "2023-01-01"}, grade=[1.0, 2]) == ["cy", "fay"]
    words = [
        "search",
        "acme",
        "--text",
        "kafka",
        "--filter",
        "site=Pune,Berlin",
        "--filter",
        "grade>=4",
        "--json",
    ]
    ran = CliRunner().invoke(main, words, env={"EXES_HOME": str(workspace.tenant.store.home)})
    assert [each["person"] for each in json.loads(ran.stdout)["results"]] == ["bo"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"filters": {"sight": "Pune"}}, "Did you mean 'site'"),
        ({"filters": {"site": "Berln"}}, "Did you mean 'Berlin'"),
        ({"filters": {"site": {"least": 3}}}, "needs `least` or `most`, and numbers"),
        ({"filters": {"site": "Lima", "grade": 1}}, "Nobody is eligible"),
        ({"filters": {"gender": "nonsense"}}, "protected"),
        (
            {
                "edits": [
                    {"op": "set_attribute", "person": "bo", "attribute": "gender", "value": "m"}
                ]
            },
            "protected",
        ),
        (
            {
                "edits": [
                    {"op": "set_attribute", "person": "bo", "attribute": "site", "value": "Pun"}
                ]
            },
            "'Pune'",
        ),
        ({"edits": [{"op": "remove_work", "person": "bo", "work": "Glosary"}]}, "Nearest: 'w4'"),
        ({"edits": [{"op": "remove_work", "person": "bo", "work": "w4"}]}, "had no part"),
        ({"edits": [{"op": "remove_phrase", "phrase": "lag"}]}, "no `text`"),
    ],
)
def test_bad_input_names_its_cause_or_the_nearest(workspace, asked, said):
    with pytest.raises(exes.ExesError, match=said):
        workspace.search("acme", ["kafka"], **asked)


def test_a_network_without_works_or_attributes_says_so(workspace, files):
    (files / "skills.csv").write_text(
        "person,skill,site\nana,kafka,Pune\nbo,sql,Lima\nana,sql,Lima"
    )
    with pytest.raises(exes.BadInput, match="row 4: this person has another 'site'"):
        workspace.import_network("plain", files / "skills.csv", attributes=["site"])
    workspace.import_network("plain", files / "skills.csv")
    assert workspace.search("plain", text="Any Kafka people?").skills_from_text == ["kafka"]
    for over, system, said in (
        ("works", None, "no past works"),
        ("skills", "votes", "no past works"),
        ("attributes", None, "no attributes"),
    ):
        with pytest.raises(exes.BadInput, match=said):
            workspace.explain("plain", ["kafka"], "ana", "saliency", over, system=system)


def test_someone_filtered_out_is_told_the_filter_and_their_rank_without_it(workspace):
    asked = KAFKA | {"person": "ana", "filters": {"site": ["Berlin"], "grade": {"least": 3}}}
    result = workspace.explain("acme", kind="counterfactual", over="skills", **asked)
    assert (result.decision.stage, result.decision.failed_filters, result.probes) == (
        "filter",
        ["site"],
        1,
    )
    assert result.summary.text.endswith(
        "The search was limited to site Berlin, and theirs is Pune. "
        "Without that filter they would be in the top 2, at rank 1."
    )
    for system in ("match", "votes", "cover"):
        (change,) = workspace.explain(
            "acme", kind="counterfactual", over="attributes", system=system, **asked
        ).counterfactuals
        assert [(e.attribute, e.value) for e in change.edits] == [("site", "Berlin")]
    effects = workspace.explain("acme", kind="saliency", over="attributes", **asked).attributions
    assert (effects[0].feature.attribute, effects[0].value < 0) == ("site", True)
    assert (
        workspace.explain("acme", person="ana", kind="saliency", over="attributes", **KAFKA).reason
        == "ignored_edits"
    )


def by_profile(network, query):
    """It scores nobody without a site."""
    scores = {}
    for person in network.people:
        own = network.attributes_of(person)
        if "site" in own:
            works = sum("kafka" in work.tags for work in network.works_of(person))
            scores[person] = works + own["grade"] / 2 + 10 * (own.get("gender") == "x")
    return scores


@pytest.mark.parametrize("system", ["match", "votes", "cover", "authority", "own"])
def test_an_attribute_edit_equals_an_update(workspace, system):
    workspace.connect("acme", "own", function=by_profile)
    ask = workspace.team if system in ("cover", "authority") else workspace.search
    asked = KAFKA | {"system": system, "filters": {"site": "Berlin"}}
    seen = set()
    for person, attribute, value in (
        ("ana", "site", "Berlin"),
        ("cy", "grade", 7),
        ("ana", "site", "Lima"),
        ("bo", "site", "Lima"),
    ):
        change = {"person": person, "attribute": attribute, "value": value}
        what_if = ask("acme", edits=[change | {"op": "set_attribute"}], **asked).rows()
        workspace.update("acme", set_attributes=[change])
        assert what_if == ask("acme", **asked).rows()
        seen.add(tuple(each.person for each in what_if))
    assert len(seen) > 1


def test_a_protected_attribute_reaches_only_a_system_that_declares_it(workspace):
    listener = bind("127.0.0.1", 0)
    server = server_for(exes.endpoint(by_profile, workspace))
    Thread(target=server.run, args=[[listener]], daemon=True).start()
    eventually(lambda: server.started)
    families = ["skills", "query", "collaborations", "works", "attributes"]
    for place in ({"function": by_profile}, {"url": url_of(listener), "families": families}):
        for reads, first in (([], "ana"), (["gender"], "cy")):
            workspace.connect("acme", "own", reads=reads, **place)
            assert workspace.search("acme", system="own", **KAFKA).results[0].person == first
        for kind in ("saliency", "counterfactual"):
            result = workspace.explain(
                "acme", person="bo", kind=kind, over="attributes", system="own", **KAFKA | {"k": 3}
            )
            assert result.rows() and "gender" not in result.to_json()
        by_works = workspace.explain(
            "acme", person="ana", kind="counterfactual", over="works", system="own", **KAFKA
        )
        assert [len(each.edits) for each in by_works.counterfactuals] == [2, 2, 2]
        assert (
            workspace.explain(
                "acme", person="fay", kind="saliency", over="query", system="own", **KAFKA
            ).decision.stage
            == "retrieval"
        )
        assert workspace.check("acme", "own").passed
    server.should_exit = True
    with pytest.raises(exes.BadInput, match="Did you mean 'gender'"):
        workspace.connect("acme", "own", function=by_profile, reads=["gendr"])


def test_over_http_an_import_is_the_same_and_subjects_see_only_their_own(workspace, files, options):
    with (
        embedded_server(workspace.tenant.store.home) as api,
        exes.Client(api.url, api.key) as admin,
    ):
        assert admin.import_network("twin", files, **options).version == workspace.imported.version
        problem(
            api.with_new_key().get("/v1/networks/acme/versions/current/export?system=match"), 403
        )
        subject = Api(api.url, admin.issue_token("acme", "bo").token)
        asked = {"network": "acme", "person": "bo", "text": "kafka transactions", "k": 1}
        for kind in ("saliency", "counterfactual", "advice"):
            result = subject.explain(asked | {"kind": kind, "over": "works"})
            assert {each["work"] for each in result.get("works", [])} <= {"w0", "w3"}
            assert "ana" not in json.dumps(result).lower().replace("explana", "")
        assert (
            subject.explain(asked | {"kind": "saliency", "over": "works"})["works"][0]["link"]
            == "https://wiki.example/0"
        )
        for more in ({"filters": {"site": "Pune"}}, {"over": "text"}, {"over": "attributes"}):
            problem(
                subject.post(
                    "/v1/explanations", json=asked | {"kind": "saliency", "over": "works"} | more
                ),
                403,
            )
        shared = asked | {
            "text": "kafka like Ana Ruiz",
            "filters": {"manager": "bo"},
            "kind": "advice",
            "shared": True,
        }
        seen = subject.result(job := api.submit("/v1/explanations", shared))
        assert seen["decision"]["failed_filters"] == ["manager"]
        everything = json.dumps(seen) + subject.get(f"/jobs/{job['id']}").raise_for_status().text
        assert "Ruiz" not in everything and "eli-9041" not in everything
