import shutil

import pytest

import exes
from exes.importing import import_network
from exes_client.schemas.imports import ImportOptions
from exes_core.progress import SILENT

QUERY = ["kafka", "sql"]


@pytest.fixture
def workspace(demo_home, tmp_path):
    return exes.Workspace(shutil.copytree(demo_home / "tenants", tmp_path / "tenants").parent)


def test_models_carry_over_to_a_new_version_and_say_that_they_are_stale(workspace):
    newcomer = [{"person": "new", "skill": skill, "level": 30} for skill in [*QUERY, "zig"]]
    workspace.update(
        "demo", add_people=[{"id": "new"}], add_skills=newcomer, remove_people=["e001"]
    )
    result = workspace.search("demo", QUERY, k=200, system="gcn")
    assert "new" in [found.person for found in result.results]
    assert "stale" in result.notes[0]
    assert workspace.explain("demo", QUERY, "new", "counterfactual", "collaborations").probes
    workspace.train("demo", "gcn", steps=2, hidden=4, embedding=4)
    assert not workspace.search("demo", QUERY, system="gcn").notes


def test_an_answer_can_be_had_again_after_updates_and_training(workspace):
    subject = ("demo", QUERY, "e002", "counterfactual", "skills")
    before = workspace.explain(*subject, system="gcn")
    workspace.train("demo", "gcn", steps=2, hidden=4, embedding=4)
    workspace.train("demo", "embedding", words=1000, seed=1)
    workspace.update("demo", remove_people=["e002"])
    assert workspace.explain(*subject, system="gcn", versions=before.versions) == before


@pytest.mark.parametrize("listing", ["skills", "people"])
def test_pages_list_everything_once(workspace, listing):
    page_of = getattr(workspace, listing)
    pages = [page_of("demo", limit=7, contains="A")]
    while pages[-1].next:
        pages.append(page_of("demo", limit=7, contains="A", after=pages[-1].next))
    expected = [row for row in page_of("demo").rows() if "a" in row.name.lower()]
    assert [row for page in pages for row in page.rows()] == expected


def test_a_search_says_when_ids_decided_the_last_place(tmp_path):
    (tmp_path / "skills.csv").write_text("person,skill\na,sql\nb,sql\nc,sql\nd,go\n")
    workspace = exes.Workspace(tmp_path / "home")
    workspace.import_network("few", tmp_path / "skills.csv")
    assert dict(workspace.search("few", ["sql"], k=2).tie) == {"people": 3, "places": 2}
    assert workspace.search("few", ["sql"], k=3).tie is None


def test_an_import_job_that_runs_again_does_not_undo_a_later_update(tmp_path):
    (tmp_path / "skills.csv").write_text("person,skill\na,sql\nb,go\n")
    workspace = exes.Workspace(tmp_path / "home")
    attempt = (workspace.tenant, "few", ImportOptions(), SILENT, tmp_path / "skills.csv")
    first = import_network(*attempt, job="j1")
    updated = workspace.update("few", remove_people=["b"])
    assert import_network(*attempt, job="j1").version == first.version
    assert workspace.versions("few")[-1].version == updated.version
