import shutil

import pytest

import exes
from exes_client.errors import Damaged
from tests.support.erasing import ID, QUERY, files_with_traces, works_file
from tests.support.servers import embedded_server, problem
from tests.support.storing import zero_4_kb


@pytest.fixture
def works(tmp_path):
    (tmp_path / "works.jsonl").write_bytes(works_file())
    return tmp_path / "works.jsonl"


def damage(home, pattern, how=zero_4_kb):
    paths = list(home.glob(f"tenants/default/staff/{pattern}"))
    for path in paths:
        how(path)
    shutil.rmtree(home / "cache", ignore_errors=True)
    return paths[0].name


def found(home, **options):
    return exes.Workspace(home).search("staff", QUERY, **options).results


def test_a_damaged_cache_changes_no_answer(staff_home):
    expected = found(staff_home, system="gcn")
    for path in (staff_home / "cache").iterdir():
        zero_4_kb(path)
    assert found(staff_home, system="gcn") == expected


@pytest.mark.parametrize("how", [zero_4_kb, lambda path: path.unlink()])
def test_a_damaged_version_is_named_and_importing_again_repairs_it(staff_home, works, how):
    later = exes.Workspace(staff_home).update("staff", add_people=[{"id": "new"}]).version
    expected = found(staff_home, system="gcn")
    name = damage(staff_home, "snapshot-*", how)
    with embedded_server(staff_home) as api:
        reply = api.post("/v1/networks/staff/search", json={"query": QUERY})
        assert f"tenants/default/staff/{name}" in problem(reply, 500)
    exes.Workspace(staff_home).import_network("staff", works)
    assert found(staff_home, system="gcn", versions={"network": later}) == expected


def test_a_damaged_model_is_named_and_importing_again_leaves_it_out(staff_home, works):
    damage(staff_home, "model-*")
    with pytest.raises(Damaged, match="model-"):
        found(staff_home, system="gcn")
    notes = exes.Workspace(staff_home).import_network("staff", works).notes
    assert "The model gcn was damaged, and is left out. Train it again." in notes
    assert found(staff_home)


def test_a_damaged_catalogue_gives_way_to_its_spare(staff_home):
    expected = found(staff_home)
    damage(
        staff_home, "catalogue.json", lambda p: p.write_text(p.read_text().replace("gcn", "gnc"))
    )
    assert found(staff_home) == expected
    exes.Workspace(staff_home).update("staff", add_people=[{"id": "new"}])
    assert "gnc" not in (staff_home / "tenants/default/staff/catalogue.json").read_text()


@pytest.mark.parametrize("pattern", ["*.zst", "*"])
def test_one_damaged_network_leaves_the_others_working(staff_home, works, pattern):
    workspace = exes.Workspace(staff_home)
    workspace.import_network("alumni", works)
    damage(staff_home, pattern)
    workspace = exes.Workspace(staff_home)
    assert "alumni" in [each.name for each in workspace.networks()]
    assert workspace.search("alumni", QUERY).results
    assert workspace.erase("alumni", ID).versions_rewritten == 1
    with pytest.raises(Damaged):
        workspace.search("staff", QUERY)
    workspace.delete("staff")
    workspace.import_network("staff", works)
    assert found(staff_home)


def test_an_erasure_deletes_what_it_cannot_read(staff_home):
    workspace = exes.Workspace(staff_home)
    middle = workspace.update("staff", add_people=[{"id": ID, "name": "Zorblax"}]).version
    damage(staff_home, "delta-*")
    (staff_home / "works.jsonl").write_bytes(works_file())
    workspace.import_network("staff", staff_home / "works.jsonl")
    (staff_home / "works.jsonl").unlink()
    assert f"Version {middle} was damaged" in workspace.erase("staff", ID).notes[0]
    assert files_with_traces(staff_home) == []
    assert found(staff_home)


def test_a_missing_catalogue_forgets_neither_the_history_nor_who_was_erased(staff_home, works):
    erased = exes.Workspace(staff_home).erase("staff", ID).version
    damage(staff_home, "catalogue.json", lambda path: path.unlink())
    workspace = exes.Workspace(staff_home)
    assert [each.version for each in workspace.networks()] == [erased]
    assert workspace.import_network("staff", works).version == erased


def test_an_erasure_saves_a_damaged_current_version_from_the_cache(staff_home):
    zero_4_kb(next(staff_home.rglob("snapshot-*")))
    assert exes.Workspace(staff_home).erase("staff", ID).versions_rewritten == 1
    assert found(staff_home)


def test_someone_who_is_only_in_a_damaged_version_can_be_erased(staff_home):
    workspace = exes.Workspace(staff_home)
    first = workspace.versions("staff")[0].version
    workspace.update("staff", add_people=[{"id": "newcomer"}])
    damage(staff_home, "delta-*")
    result = exes.Workspace(staff_home).erase("staff", "newcomer")
    assert (result.version, result.versions_deleted) == (first, 1)
