"""A network read from an index, in a workspace and over HTTP."""

from contextlib import contextmanager

import pytest

import exes
from tests.opensearch.directory import SHAPES, USUAL, connection, words
from tests.support.servers import embedded_server, problem

FIELDS = {
    "name_field": "name",
    "collaborators_field": "colleagues",
    "attributes": ["site"],
    "attribute_fields": {"site": "place.site"},
}


def where(node, shape=USUAL, **more):
    return {k: v for k, v in connection(node, shape, **more).items() if k != "template"}


def index(workspace, node, shape=USUAL):
    node.build("people", shape.definition, shape.documents(workspace.tenant.network("net")))


@pytest.mark.parametrize("name", ["repeated", "shards", "string", "map", "objects"])
def test_the_index_gives_back_the_network(workspace, node, name):
    index(workspace, node, SHAPES[name])
    before = node.state("people")
    workspace.import_network("copy", **where(node, SHAPES[name], **FIELDS))
    old, new = (workspace.tenant.network(each) for each in ("net", "copy"))
    for labels in ("person_ids", "person_names", "skill_names"):
        assert list(getattr(new, labels)) == list(getattr(old, labels))
    expected = old.skills.sign() if name in ("shards", "string") else old.skills
    assert (new.skills != expected).nnz == (new.collaborations != old.collaborations).nnz == 0
    assert all(new.attributes.of_person(p) == old.attributes.of_person(p) for p in range(48))
    assert node.state("people") == before


def test_named_levels_texts_and_other_spellings_survive_an_edit(workspace, node):
    documents = {
        "ana": {"skills": [{"name": "SQL", "level": "Expert"}], "bio": "Built the ledger."},
        "bo": {
            "skills": [{"name": "sql", "level": "Beginner"}],
            "bio": "Ran the ledger for years.",
        },
        "cy": {"skills": [{"name": "SQL", "level": "Advanced"}, {"name": "Go", "level": "Expert"}]},
    }
    node.build("few", {}, documents)
    fields = {"skills_field": "skills.name", "level_field": "skills.level", "text_field": "bio"}
    options = where(node, index="few", **fields)
    assert workspace.import_network("few", **options).counts.works == 2
    expert = {"constant_score": {"filter": {"term": {"skills.level.keyword": "Expert"}}}}
    template = {"query": {"bool": {"must": words(["skills.name", "bio"]), "should": expert}}}
    workspace.connect("few", "os", template=template, **options)

    def scores(*edits):
        found = workspace.search("few", ["SQL"], text="ledger", system="os", k=3, edits=edits)
        return {each.person: each.score for each in found.results}

    promotion = {"op": "set_skill_level", "person": "bo", "skill": "SQL", "level": "expert"}
    assert scores(promotion)["bo"] == pytest.approx(scores()["bo"] + 1)
    assert scores({"op": "remove_work", "person": "ana", "work": "ana#1"})["ana"] < scores()["ana"]
    assert "bo" in scores({"op": "remove_skill", "person": "bo", "skill": "SQL"})


def test_an_import_leaves_out_the_erased_and_names_its_faults(workspace, node):
    index(workspace, node)
    workspace.erase("net", "p03")
    assert workspace.import_network("net", **where(node)).counts.people == 47
    for options, cause in (
        ({"index": "nobody"}, "OpenSearch has no index 'nobody'"),
        ({"name_field": "nam"}, "no field 'nam'"),
        ({"id_field": "grade"}, "two documents"),
        ({"attributes": ["sight"]}, "sight"),
    ):
        with pytest.raises(exes.BadInput, match=cause):
            workspace.import_network("net", **where(node) | options)


def test_over_http(workspace, node, tmp_path):
    index(workspace, node)
    secret = {"auth_header": "Authorization: Basic c2VjcmV0"}
    home = workspace.tenant.store.home
    with embedded_server(home) as api, exes.Client(api.url, api.key) as client:
        assert client.import_network("copy", **where(node), **secret).counts.people == 48
        assert not any(b"c2VjcmV0" in file.read_bytes() for file in home.glob("*sqlite*"))
        client.connect("copy", "os", **connection(node), **secret)
        for path in ("networks", "networks/copy/systems", "jobs", "audit"):
            assert "c2VjcmV0" not in api.get(f"/v1/{path}").raise_for_status().text
        first = client.search("copy", ["SQL"], system="os").results[0].person
        assert client.explain(
            "copy", ["SQL"], first, "counterfactual", "skills", system="os"
        ).rows()

        (file := tmp_path / "search.json").write_text(
            '{"query": {"match": {"skills": "{{query}}"} } }'
        )
        body, path = connection(node, template=str(file)), "/v1/networks/copy/systems/path"
        assert "does not give JSON" in problem(api.put(path, json=body), 422)
        problem(api.with_new_key("analyst").put(path, json=body), 403)
        client.connect("copy", "path", **body)  # The client reads it.

        for system in ("os", "path"):
            client.disconnect("copy", system)
    assert not any(b"c2VjcmV0" in each.read_bytes() for each in home.rglob("*") if each.is_file())


def test_another_tenant_reaches_only_the_allowed_hosts(workspace, node, tmp_path):
    index(workspace, node)
    (table := tmp_path / "skills.csv").write_text("person,skill\np01,SQL\n")

    @contextmanager
    def guest_of(*hosts):
        with (
            embedded_server(workspace.tenant.store.home, system_hosts=list(hosts)) as api,
            exes.Client(api.url, api.with_new_key("admin", "guest").key) as guest,
        ):
            yield guest

    with guest_of() as guest:
        with pytest.raises(exes.BadInput, match="EXES_SYSTEM_HOSTS"):
            guest.import_network("theirs", **where(node))
        guest.import_network("theirs", table)
        with pytest.raises(exes.BadInput, match="EXES_SYSTEM_HOSTS"):
            guest.connect("theirs", "os", **connection(node))
    with guest_of(node.url.split("/")[2]) as guest:
        guest.import_network("theirs", **where(node))
        assert guest.connect("theirs", "os", **connection(node)).name == "os"
