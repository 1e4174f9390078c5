import gzip
import io

import openpyxl
import pandas as pd
import pytest

from exes_client.errors import BadInput
from tests.support.importing import PLAIN, dropped, pairs, profiles, read, version


def header_and_rows(change):
    def changed(text):
        header, *rows = text.splitlines()
        return "\n".join(change(header, rows)) + "\n"

    return changed


def each_row(change):
    return lambda text: "".join(change(line.split(",")) + "\n" for line in text.splitlines())


SAVED_AS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "split accents": lambda text: text.replace("ë", "e\u0308"),
    "title rows": lambda text: f"Name,Staff export\n\nsep=,\n{text}",
    "empty rows": lambda text: text.replace("\n", "\n\n,\n"),
    "footer": lambda text: f"{text}Total,\nExported on 3 May 2024\n",
    "upper-case header": header_and_rows(lambda header, rows: [header.upper(), *rows]),
    "reversed rows": header_and_rows(lambda header, rows: [header, *reversed(rows)]),
    "pasted twice": lambda text: text + text,
    "reversed columns": each_row(lambda cells: ",".join(reversed(cells))),
    "quotes and spaces": each_row(lambda cells: ", ".join(f'"{cell} "' for cell in cells)),
    "trailing separators": each_row(lambda cells: ",".join(cells) + ","),
}


def frames():
    return {
        name.removesuffix(".csv"): pd.read_csv(io.StringIO(text), dtype=str)
        for name, text in PLAIN.items()
    }


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def test_plain_tables_keep_ids_and_punctuation(load):
    network, _ = load(PLAIN)
    assert profiles(network) == {
        "007": {"C++": 1.5, "SQL": 3},
        "7": {"C#": 2, "SQL": 1},
        "p3": {"C": 4, "SQL": 2},
        "p4": {},
    }
    assert pairs(network) == {("007", "7"), ("7", "p3")}
    assert network.person_names[0] == "Zoë Añón"


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them_give_the_same_version(load, form):
    files = {name: SAVED_AS[form](text) for name, text in PLAIN.items()}
    assert version(load(files)[0]) == version(load(PLAIN)[0])


def test_every_table_format_gives_the_same_version(load):
    sheets = {name: [list(frame), *frame.to_numpy().tolist()] for name, frame in frames().items()}
    networks = [
        load({f"{name}.GZ": gzip.compress(text.encode()) for name, text in PLAIN.items()}),
        load({f"{name}.parquet": frame.to_parquet() for name, frame in frames().items()}),
        load({"hr.xlsx": saved(workbook(Notes=[["Read me first"]], **sheets))}),
        load({name: text.encode("cp1252") for name, text in PLAIN.items()}, encoding="latin1"),
        read(*frames().values()),
    ]
    assert {version(network) for network, _ in networks} == {version(load(PLAIN)[0])}


def test_a_workbook_id_keeps_the_zeros_that_it_shows(load):
    book = workbook(Skills=[["id", "skill"], [7, "SQL"], [8.0, "Go"]])
    book["Skills"]["A2"].number_format = "000"
    assert list(load({"hr.xlsx": saved(book)})[0].person_ids) == ["007", "8"]


def test_frames_may_have_an_index_lists_and_gaps():
    frame = pd.DataFrame({"id": [1.0, 2.0, None], "skills": [["a, b", "Go"], None, ["C"]]})
    assert profiles(read(frame.set_index("id"))[0]) == {"1": {"a, b": 1, "Go": 1}, "2": {}}


def test_spellings_of_a_skill_merge_and_keep_the_highest_level(load):
    network, report = load({"s.csv": "person,skill,level\na,SQL,1\na, sql,3\nb,SQL.,2\n"})
    assert profiles(network) == {"a": {"SQL": 3}, "b": {"SQL": 2}}
    assert dropped(report) == {("skills held", "repeated; the highest level is kept"): 1}


def test_listed_skills_are_never_capped(load):
    rows = "".join(f"a,skill {number}\n" for number in range(300))
    assert len(profiles(load({"s.csv": "person,skill\n" + rows})[0])["a"]) == 300


@pytest.mark.parametrize(
    "text",
    [
        "Employee ID,Skill Name,Proficiency\na,SQL,Expert\na,Go,beginner\nb,Go,Expert\nb,C,None\n",
        "id,Team,Age,SQL,Go,C\na,Technology,31,Expert,Beginner,\nb,Sales,45,n/a,EXPERT,0\n",
        "id,Skill 1,Level 1,Skill 2,Level 2\na,SQL,Expert,Go,Beginner\nb,Go,Expert,,\n",
        "Expert,SQL,Go\na,4 - Expert,1 - Beginner\nb,0 - NA,Expert (4)\n",
    ],
)
def test_long_wide_and_numbered_layouts_agree(load, text):
    network, _ = load({"export.csv": text})
    assert profiles(network) == {"a": {"SQL": 4, "Go": 1}, "b": {"Go": 4}}
    assert network.levels == {"Beginner": 1, "Expert": 4}


@pytest.mark.parametrize(
    "cell", ["SQL; Go", "SQL|Go", '"SQL, Go"', '"SQL\nGo"', "\"['SQL', 'Go']\""]
)
def test_a_cell_may_list_skills(load, cell):
    network, _ = load({"s.csv": f"First name,Last name,Skills\nAna,Ruiz,{cell}\n"})
    assert profiles(network) == {"Ana Ruiz": {"SQL": 1, "Go": 1}}


def test_a_skill_in_a_matrix_may_share_a_name_with_a_role(load):
    network, _ = load({"m.csv": "Name,SQL,Go,Technology,Projects\nAna,1,2,3,4\n"})
    assert profiles(network) == {"Ana": {"SQL": 1, "Go": 2, "Technology": 3, "Projects": 4}}


def test_a_project_s_name_is_not_a_person(load):
    files = {
        "a.csv": "project_id,employee_id\n1,a\n",
        "b.csv": "project_id,name,skills\n1,Pay,Go\n",
    }
    assert profiles(load(files)[0]) == {"a": {"Go": 1}}


def test_a_number_beside_each_person_is_not_taken_for_a_skill(load):
    network, report = load({"people.csv": "id,name,cohort\na,Ana,1\nb,Bo,2\n"})
    assert network.n_skills == 0
    assert "not used: cohort" in report.notes[0]


def test_tables_join_by_id_even_where_the_ids_overlap(load):
    network, report = load(
        {
            "employee.csv": "id,name,salary,project_id\n1,Ana,70000,1\n2,Bo,1,1\n3,Cy,2,2\n",
            "skills.csv": "id,name,category\n1,Java,Code\n2,SEO,Sales\n3,Cobol,Code\n",
            "employee_skills.csv": "employee_id,skill_id,level\n1,2,3\n2,1,2\n3,9,1\n",
            "projects.csv": "id,name,description\n1,Pay,Java services\n2,Ads,\n3,Idle,\n",
        }
    )
    assert profiles(network) == {"1": {"SEO": 3}, "2": {"Java": 2}, "3": {}}
    assert pairs(network) == {("1", "2")}
    assert list(network.works.titles) == ["Pay", "Ads"]
    assert network.works.skills[[0]].indices.tolist() == [network.skill("java")]
    assert dropped(report) == {
        ("rows", "the skill id has no name"): 1,
        ("skills", "listed, but given to nobody"): 1,
        ("works", "no members"): 1,
    }


@pytest.mark.parametrize(
    "text",
    [
        "employee_id,project,technologies,start_date\n"
        "a,Atlas,Go,02/03/2024\nb,atlas,SQL,09/03/2024\nb,Moon,Go,\n",
        "project,members,tags,date\nAtlas,a;b,Go;SQL,02/03/2024\nMoon,b,Go,\n",
    ],
)
def test_assignments_become_works(load, text):
    network, _ = load({"export.csv": text}, date_format="%d/%m/%Y")
    assert profiles(network) == {"a": {"Go": 1, "SQL": 1}, "b": {"Go": 2, "SQL": 1}}
    assert pairs(network) == {("a", "b")}
    assert network.works.dates.astype(str).tolist() == ["2024-03-02", "NaT"]


def test_other_tables_may_name_people_and_strangers_are_reported(load):
    links = "person,colleagues\nbo lind,P3;Di Park\np3,p99\np3,p3\n"
    network, report = load({"people.csv": PLAIN["people.csv"], "links.csv": links})
    assert pairs(network) == {("7", "p3"), ("7", "p4")}
    assert dropped(report) == {
        ("rows", "not one person in people.csv"): 1,
        ("collaborations", "with oneself"): 1,
    }
    assert report.dropped[0].examples == ["links.csv, row 3"]


def test_options_name_columns_and_levels(load):
    files = {"a.csv": "Wer;Was;Stufe\nx;SQL;Profi\nx;Go;keine\n", "b.csv": "Von;Zu\nx;y\n"}
    columns = {"person": "wer", "skill": "Was", "level": "Stufe", "source": "Von", "target": "Zu"}
    network, _ = load(files, columns=columns, levels={"Profi": 5, "keine": 0})
    assert profiles(network) == {"x": {"SQL": 5}, "y": {}}
    assert network.levels == {"Profi": 5}


def test_options_choose_the_skills_of_a_wide_table(load):
    files = {"m.csv": "id,SQL,Go,Desk\na,1,2,3\n"}
    assert profiles(load(files, ignore_columns=["desk"])[0]) == {"a": {"SQL": 1, "Go": 2}}
    assert profiles(load(files, skill_columns=["go"])[0]) == {"a": {"Go": 2}}
    with pytest.raises(BadInput, match=r"No table has a column 'Dsk'.*'Desk'"):
        load(files, ignore_columns=["Dsk"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "x.csv is empty"),
        ("Wer,Was,Stufe\nAna,SQL,Expert\n", "x.csv has no column .* row 1 has 'Wer'"),
        ("Ana,SQL,Expert\nBo,Go,Expert\n", "x.csv has no column"),
        ("id,name\n1,A\n2,Zoë\n".encode("cp1252"), "x.csv, line 3: .*--encoding"),
        ("id,name\n1,A\n".encode("utf-16-le"), "x.csv.* encoding"),
        ("id,name\n1,A\n\n2,Lind, Bo\n", "x.csv, row 4: 3 cells under 2 headers"),
        ('id,name\n1,"Ana\n2,Bo\n', "x.csv, row 2: a quote is not closed"),
        ("id,name\n1,Ana\n1,Bo\n", "x.csv, row 3: '1' is also on row 2"),
        ("name,SQL,Go\nAna,1,2\nAna,2,3\n", "x.csv, row 3: 'Ana' is also on row 2"),
        ("Title\n\nperson,skill,level\na,C,1\na,Go,guru\n", "row 5, column 'level': 'guru'"),
        ("person,skill,level\na,C,-1\n", "row 2, column 'level'"),
        pytest.param(f"person,skill,level\na,C,{'1' * 10**5}x", "not a known level", id="long"),
        ("person,skill,level\na,C,NaN\n", "row 2, column 'level'"),
        ("person;skill;level\na;C;1,5\na;Go;1.250\n", "row 3, .*thousands"),
        ("id,SQL,Go\na,1,2\nb,2x,1\nc,2,2\n", "row 3, column 'SQL'"),
        ("id,SQL,Go\na,3 - Expert,Expert\n", "'Expert' is 4 here and 3 elsewhere"),
        ("person,project,date\na,X,01/02/2024\n", "row 2, column 'date'.*--date-format"),
        ("person,skill\n4.10012E+11,Go\n", "row 2, column 'person'.*rounded"),
        ("person,skill_id\na,S1\n", "gives skills by id, and no table names them"),
        ("source,weight\na,1\n", "nor both a source and a target"),
        ("person,skill\na," + "x" * 1001, "over 1000 characters"),
    ],
)
def test_a_fault_is_named_with_its_place(load, content, message):
    with pytest.raises(BadInput, match=message):
        load({"x.csv": content})


def test_tables_whose_ids_do_not_match_are_refused(load):
    with pytest.raises(BadInput, match=r"skills.csv, row 2: 'E1' is not one person in people.csv"):
        load(PLAIN | {"skills.csv": "person,skill\nE1,SQL\nE2,SQL\n"})


def test_a_semicolon_in_one_skill_does_not_make_lists_of_the_column(tmp_path):
    path = tmp_path / "skills.csv"
    path.write_text('person,skill\na,x; DROP TABLE people\na,"risk, credit"\nb,Go\n')
    network, report = read(path)
    assert profiles(network)["a"] == {"x; DROP TABLE people": 1, "risk, credit": 1}
    assert "--column skills=skill" in report.notes[-1]
    assert "risk" in profiles(read(path, columns={"skills": ["skill"]})[0])["a"]
    path.write_text("person,skill\na,SQL; Go\nb,Go\n")
    assert profiles(read(path)[0]) == {"a": {"SQL": 1, "Go": 1}, "b": {"Go": 1}}
