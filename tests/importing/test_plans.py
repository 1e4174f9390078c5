"""A dry run's plan can be edited and passed back."""

import json

import pytest
from click.testing import CliRunner

from exes import Client, Workspace
from exes.cli import main
from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from tests.support.importing import PLAIN, profiles, read, version, write
from tests.support.servers import embedded_server

STAFF = "Staff list\nid,Site,SQL,Go,Desk,Gender,Faith\nkay,Ely,1,2,3,f,x1\nmo,Rye,4,,1,m,x2\n"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home")


@pytest.fixture
def staff(tmp_path):
    return write(tmp_path / "in", {"staff.csv": STAFF}) / "staff.csv"


def edited(plan, **roles):
    columns = [c | {"roles": roles.get(c["header"], c["roles"])} for c in plan["columns"]]
    return [plan | {"columns": columns}]


def samples(result):
    return {column.header: column.samples for column in result.plan[0].columns if column.samples}


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (PLAIN, {}),
        (
            {"x.csv": "Liste\nWer;Was;Stufe\na;Go;2\n"},
            {"columns": {"person": "Wer", "skill": "Was"}},
        ),
        ({"x.csv": "Name,Kay,Mo\nSQL,1,2\nGo,3,\n"}, {"people_in_columns": ["x"]}),
        (
            {"x.csv": "First name,Last name,Skill 1,Skill 2,Site\nK,L,Go,C,Ely\n"},
            {"protected": ["Site"]},
        ),
        ({"x.csv": "Title,Authors,Author(s) ID\nGears,Lind K.; Park D.,1; 2\n"}, {}),
        ({"skills.csv": "id,name\n1,Go\n", "x.csv": "person,skill_id\na,1\n"}, {}),
    ],
)
def test_a_plan_alone_repeats_its_reading(load, files, options):
    network, report = load(files, **options)
    again, repeated = load(files, plan=report.plan)
    assert (version(again), repeated.plan) == (version(network), report.plan)


def test_the_command_takes_back_what_it_printed(workspace, staff, tmp_path):
    def exes(*options):
        arguments = ["import", str(staff), "--name", "t", *options]
        return CliRunner(env={"EXES_HOME": str(tmp_path / "home")}).invoke(main, arguments)

    assert "Ely · Rye" in exes("--dry-run").stdout
    printed = json.loads(exes("--dry-run", "--json").stdout)
    printed["plan"] = edited(printed["plan"][0], Desk=[], Site=["attribute"], Faith=["protected"])
    (tmp_path / "plan.json").write_text(json.dumps(printed))
    result = json.loads(exes("--plan", str(tmp_path / "plan.json"), "--json").stdout)
    assert (result["attributes"], result["protected"]) == (["Site"], ["Faith"])
    assert profiles(workspace.tenant.network("t")) == {"kay": {"SQL": 1, "Go": 2}, "mo": {"SQL": 4}}
    assert "not valid JSON" in exes("--plan", str(staff)).stderr


def test_a_column_that_is_new_since_the_plan_is_not_read(load):
    plan = load({"x.csv": "id,SQL,Go\na,1,2\n"})[1].plan
    network, report = load({"x.csv": "id,Go,C,SQL\na,2,3,1\n"}, plan=plan)
    assert profiles(network) == {"a": {"SQL": 1, "Go": 2}}
    assert "C (not in the plan)" in report.notes[0]


@pytest.mark.parametrize(
    ("roles", "changes", "message"),
    [
        ({"id": []}, {}, "needs a column with the role person"),
        ({"Site": ["person"]}, {}, "two columns the role person"),
        ({"Desk": ["level"]}, {}, "needs a column with the role skill"),
        ({"Site": ["skill"], "Faith": ["skills"]}, {}, "both the roles skill and skills"),
        ({"Site": ["members"]}, {}, "which no table of people has"),
        ({}, {"table": "stuff.csv"}, "No table is named 'stuff.csv'.*'staff.csv'"),
        ({}, {"header_row": 3}, "the column 'id', which the table lacks"),
    ],
)
def test_a_wrong_plan_is_refused(workspace, staff, roles, changes, message):
    plan = workspace.import_network("t", staff, dry_run=True).plan[0].model_dump()
    with pytest.raises(BadInput, match=message):
        workspace.import_network("t", staff, plan=edited(plan | changes, **roles))


def test_samples_show_nothing_protected_sensitive_or_erased(workspace, staff):
    shown = workspace.import_network("t", staff, dry_run=True, protected=["faith"])
    assert list(samples(shown)) == ["id", "Site", "SQL", "Go", "Desk"]
    assert "kay" not in ImportOptions(plan=shown.plan).model_dump_json()
    assert workspace.import_network("t", staff, protected=["faith"]).plan is None
    assert "Faith" not in samples(workspace.import_network("t", staff, dry_run=True))
    workspace.erase("t", "kay")
    assert not samples(workspace.import_network("t", staff, dry_run=True))


def test_a_skill_with_commas_is_searched_as_it_is_written(workspace, tmp_path):
    skill = '"Oil, Gas, and Mining"'
    rows = f"person,skill,level\na,{skill},2\nb,Oil,5\nc,Go,1\nd,{skill},1\n"
    workspace.import_network("t", write(tmp_path / "in", {"x.csv": rows}))
    arguments = ["search", "t", "Oil, Gas, and Mining>=2, Go", "-k", "2", "--json"]
    found = json.loads(
        CliRunner(env={"EXES_HOME": str(tmp_path / "home")}).invoke(main, arguments).stdout
    )
    assert {each["person"] for each in found["results"]} == {"a", "c"}
    assert not found.get("unknown_skills")


def test_files_of_one_name_each_have_their_plan(tmp_path):
    first = write(tmp_path / "a", {"x.csv": "person,skill\na,Go\n"})
    second = write(tmp_path / "b", {"x.csv": "person,skill,level\nb,Go,3\n"})
    network, _ = read(first, second, plan=read(first, second)[1].plan)
    assert profiles(network) == {"a": {"Go": 1}, "b": {"Go": 3}}


def test_a_column_that_was_protected_never_becomes_a_skill(workspace, staff):
    workspace.import_network("t", staff, protected=["Desk"])
    assert workspace.import_network("t", staff).counts.skills == 2
    plan = workspace.import_network("t", staff, dry_run=True).plan[0].model_dump()
    with pytest.raises(BadInput, match="would show the protected column 'Desk'"):
        workspace.import_network("t", staff, plan=edited(plan, Desk=["name"]))


def test_a_refusal_neither_quotes_nor_offers_a_protected_column(load):
    with pytest.raises(BadInput, match="skill=Fach") as refusal:
        load({"x.csv": "Wer,Kaste,Fach\na,secret,Go\n"}, protected=["Kaste"])
    assert "secret" not in str(refusal.value)


def test_a_plan_goes_over_http_and_an_erasure_takes_its_samples(tmp_path, staff):
    with embedded_server(tmp_path / "server") as api, Client(api.url, api.key) as client:
        (plan,) = client.import_network("t", staff, dry_run=True).plan
        assert plan.columns[0].samples == ["kay", "mo"]
        assert client.import_network("t", staff, plan=[plan]).counts.skills == 3
        changed = edited(plan.model_dump(), Desk=[])
        assert client.import_network("t", staff, plan=changed).counts.skills == 2
        client.erase("t", "kay")
        jobs = [job for job in client.jobs().jobs if job.kind == "import"]
        assert len(jobs) == 3
        assert not any('"kay"' in api.get(f"/v1/jobs/{job.id}").text for job in jobs)
