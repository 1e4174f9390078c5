from exes.workspace import Workspace
from tests.support.servers import problem
from tests.support.serving import QUERY


def test_a_search_answers_as_the_library_does(api):
    library = Workspace(api.gateway.settings.home)
    expected = library.search("acme", QUERY, k=5).model_dump(mode="json")
    assert api.post("/v1/networks/acme/search", json={"query": QUERY, "k": 5}).json() == expected


def test_edits_make_a_team_a_what_if(api):
    edits = [{"op": "add_skill", "person": "p001", "skill": skill} for skill in QUERY]
    asked = {"query": QUERY, "leader": "p001"}
    assert len(api.post("/v1/networks/acme/teams", json=asked).json()["members"]) > 1
    team = api.post("/v1/networks/acme/teams", json=asked | {"edits": edits}).json()
    assert [member["person"] for member in team["members"]] == ["p001"]


def test_skills_and_people_come_in_pages(api):
    for listing, total in (("skills", 12), ("people", 30)):
        names, page = [], {"limit": 7}
        while page.get("after", "") is not None:
            answer = api.get(f"/v1/networks/acme/{listing}", params=page).json()
            names += [item["name"] for item in answer[listing]]
            page["after"] = answer["next"]
        assert len(names) == len(set(names)) == total


def test_networks_versions_and_systems_are_listed(api):
    (network,) = api.get("/v1/networks").json()["networks"]
    (version,) = api.get("/v1/networks/acme/versions").json()["versions"]
    assert network == version | {"name": "acme", "people": 30}
    ready = {s["name"]: s["ready"] for s in api.get("/v1/networks/acme/systems").json()["systems"]}
    assert (ready["match"], ready["gcn"], ready["plain"]) == (True, False, True)


def test_training_is_a_job_and_is_checked_at_submission(api):
    trained = api.result(api.submit("/v1/networks/acme/trainings", {"system": "embedding"}))
    assert [model["name"] for model in trained["models"]] == ["embedding"]
    assert "works" in problem(api.post("/v1/networks/acme/trainings", json={"system": "gcn"}), 422)
