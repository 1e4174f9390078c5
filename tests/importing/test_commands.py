import json

import pytest
from click.testing import CliRunner

from exes.cli import main
from exes.importing import import_network
from exes_client.errors import Cancelled
from exes_client.schemas.imports import ImportOptions
from exes_core.progress import Progress
from exes_platform.storage.store import Store
from exes_platform.tenants import Tenant
from tests.support.importing import PLAIN, profiles, write


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def exes(store):
    runner = CliRunner(env={"EXES_HOME": str(store.home)})
    return lambda *arguments, stdin=None: runner.invoke(main, list(map(str, arguments)), stdin)


def current(store):
    return store.read_network("hr", store.catalogue("hr").entry().version)


def test_import_prints_counts_and_what_it_left_out(exes, tmp_path):
    folder = write(tmp_path / "in", PLAIN | {"README.md": "Notes"})
    result = json.loads(exes("import", folder, "--name", "hr", "--json").stdout)
    assert result["counts"] == {
        "people": 4,
        "skills": 4,
        "skills_held": 6,
        "collaborations": 2,
        "works": 0,
        "people_without_skills": 1,
        "people_without_collaborators": 1,
    }
    printed = exes("import", folder, "--name", "hr").stdout
    assert result["version"] in printed
    assert "README.md" in printed


def test_a_role_can_have_another_header_in_each_table(exes, store, tmp_path):
    folder = write(tmp_path / "in", {"a.csv": "Wer,skill,level\nx,Go,top\n", "b.csv": "MA\nx\ny\n"})
    options = ("--column", "person=Wer", "--column", "person=MA", "--level", "top=9")
    assert exes("import", folder, "--name", "hr", *options).exit_code == 0
    assert profiles(current(store)) == {"x": {"Go": 9}, "y": {}}


def test_data_without_skills_says_what_it_lacks(exes, tmp_path):
    links = write(tmp_path, PLAIN) / "collaborations.csv"
    assert "has no skills" in exes("import", links, "--name", "hr").stdout


def test_a_failed_import_leaves_nothing_behind(exes, store, tmp_path):
    folder = write(tmp_path / "in", PLAIN | {"skills.csv": "person,skill,level\n7,Go,?\n"})
    result = exes("import", folder, "--name", "hr")
    assert result.exit_code == 1
    assert "skills.csv, row 2" in result.stderr
    assert not store.home.exists()


def test_an_import_cancelled_while_saving_leaves_no_network(store, tmp_path):
    class Cancelling(Progress):
        def report(self, stage, fraction):
            if stage == "saving":
                raise Cancelled("Stopped.")

    with pytest.raises(Cancelled):
        import_network(
            Tenant(store), "hr", ImportOptions(), Cancelling(), write(tmp_path / "in", PLAIN)
        )
    assert not (store.home / "tenants/default/hr").exists()


def test_update_takes_options_and_json_and_keeps_the_old_version(exes, store, tmp_path):
    exes("import", write(tmp_path / "in", PLAIN), "--name", "hr")
    first = store.catalogue("hr").entry().version
    work = json.dumps({"add_works": [{"id": "w", "members": ["p4"], "tags": ["Go"]}]})
    options = ("--set-level", "p4", "SQL", "2.5", "--remove-person", "p3")
    assert exes("update", "hr", "-", *options, stdin=work).exit_code == 0
    assert profiles(current(store))["p4"] == {"Go": 1, "SQL": 2.5}
    assert (current(store).n_people, store.read_network("hr", first).n_people) == (3, 4)


def test_a_misspelt_change_is_refused(exes):
    result = exes("update", "hr", "-", stdin='{"add_skill": []}')
    assert "Did you mean 'add_skills'" in result.stderr
