"""Tables as people lay them out, and as other programs export them."""

import pandas as pd
import pytest

from exes_client.errors import BadInput
from tests.support.importing import dropped, pairs, profiles, read
from tests.support.spellings import xlsx

HELD = {
    "Kay": {"Rig": 1, "Welding": 2},
    "Mo": {"Rig": 3, "Welding": 5},
    "Di": {"Rig": 4, "Welding": 2},
}
MATRIX = [["Name", "Rig", "Welding"], *([p, *each.values()] for p, each in HELD.items())]


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "cells", "reason"),
    [
        ("Mentor", ["yes", "no", "yes"], "yes and no among numbers"),
        ("Risk", ["Low", "High", "Low"], "low to high among numbers"),
        ("Gesamt", [3, 8, 6], "a total of the others"),
        ("Schnitt", [1.5, 4, 3], "a total of the others"),
        ("Alter", [31, 45, 52], "numbers on another scale"),
        ("On sick leave", [1, 0, 0], "sensitive"),
    ],
)
def test_a_column_of_another_kind_is_no_skill_unless_named(load, header, cells, reason):
    files = {
        "x.csv": text([*row, cell] for row, cell in zip(MATRIX, [header, *cells], strict=True))
    }
    network, report = load(files)
    assert profiles(network) == HELD
    assert f"not used: {header} ({reason})" in report.notes[0]
    assert header in load(files, skill_columns=["Rig", header])[0].skill_names


def test_the_summary_names_every_column(load):
    headers = [f"{word} {n}" for word in ("Craft", "Remark") for n in range(60)]
    files = {"skills.csv": text([["id", *headers], ["a", *[2] * 60, *["text"] * 60]])}
    assert all(header in load(files)[1].notes[0] for header in headers[::59])


def test_small_numbers_among_many_other_facts_are_not_taken_for_skills(load):
    rows = [["name", "Town", "Car", "Pet", "Rooms", "Bikes"], ["Kay", "Ely", "Van", "Cat", 3, 2]]
    with pytest.raises(BadInput, match="nothing shows that they are skills"):
        load({"x.csv": text(rows)})


@pytest.mark.parametrize(
    "footer",
    [
        [[], ["Prepared by the office"]],
        [["See www.example.org"], ["thank you"]],
        [[], ["Legend"], [1, "Beginner"], [2, "Expert"]],
        [[], *([f"Step {n}: do it"] for n in range(25))],
    ],
)
def test_a_footer_names_nobody(load, footer):
    for extension, content in ((".csv", text(MATRIX + footer)), xlsx(MATRIX + footer)):
        assert profiles(load({f"x{extension}": content})[0]) == HELD


def test_someone_without_skills_at_the_end_is_no_footer(load):
    assert profiles(load({"x.csv": text([*MATRIX, ["Ed Moss", "", ""]])})[0]) == HELD | {
        "Ed Moss": {}
    }


def test_merged_cells_hold_for_all_their_rows(load):
    rows = [
        ["Person", "Skill", "Level"],
        ["Kay", "Rig", 1],
        [None, "Welding", 2],
        ["Mo", "Rig", None],
    ]
    network, _ = load({"x.xlsx": xlsx(rows, ["A2:A3", "C3:C4"])[1]})
    assert profiles(network) == {"Kay": HELD["Kay"], "Mo": {"Rig": 2}}


def test_a_row_of_groups_may_stand_over_the_skills(load):
    rows = [["Name", "Crafts", None], [None, "Rig", "Welding"], *MATRIX[1:]]
    assert profiles(load({"x.xlsx": xlsx(rows, ["A1:A2", "B1:C1"])[1]})[0]) == HELD


def test_people_in_columns_may_have_sections_and_totals(load):
    rows = [["Skill", *HELD, "Total"], ["Crafts"], ["Rig", 1, 3, 4, 8], ["Welding", 2, 5, 2, 9]]
    assert profiles(load({"x.xlsx": xlsx([*rows, ["Total", 3, 8, 6, 17]])[1]})[0]) == HELD


def test_error_cells_are_left_out_and_reported(load):
    rows = "person,skill,level\na,Go,2\na,C,#DIV/0!\nb,#N/A,1\n#REF!,Go,1\nc,Go,1\n"
    network, report = load({"x.csv": rows})
    assert profiles(network) == {"a": {"Go": 2}, "b": {}, "c": {"Go": 1}}
    errors = {what: n for (what, reason), n in dropped(report).items() if "error" in reason}
    assert errors == {"rows": 1, "cells": 2}


def test_placeholders_are_no_people_and_no_skills(load):
    files = {"x.csv": "id,skills,colleagues\nNan,Go;N/A;nan,TBD\nNa,character(0),Nan\nvacant,C,\n"}
    network, _ = load(files)
    assert (profiles(network), pairs(network)) == ({"Nan": {"Go": 1}, "Na": {}}, {("Na", "Nan")})


def test_a_short_row_is_left_out_only_if_its_cells_have_moved(load):
    network, report = load({"x.csv": "id,skill,level\na,Go,2\nb,Expert\nc,Go\nd,C,1\n"})
    assert profiles(network) == {"a": {"Go": 2}, "c": {"Go": 1}, "d": {"C": 1}}
    assert report.dropped[0].examples == ["x.csv, row 3"]
    assert "row 4 has fewer cells" in " ".join(report.notes)


def test_a_stray_separator_in_every_row_is_no_index_column(load):
    with pytest.raises(BadInput, match="3 cells under 2 headers"):
        load({"x.csv": "id,name\n1,Lind, Kay\n2,Park, Di\n"})


def test_a_frame_s_index_of_names_can_be_the_people():
    frame = pd.DataFrame(HELD).T
    assert profiles(read(frame, columns={"person": "index"})[0]) == HELD


def test_tickets_are_works_of_their_assignees(load):
    header = ["Summary", "Project key", "Assignee", "Priority", "Labels", "Labels", "Created"]
    rows = [
        ["Fix it", "X", '"Lind, Kay"', "High", "go", "sql", "03/Apr/21 9:05 AM"],
        ["Fix it", "X", "Mo", "Low", "go", "", "04/Apr/21 9:05 AM"],
    ]
    network, _ = load({"x.csv": text([header, *rows])})
    assert profiles(network) == {"Lind, Kay": {"go": 1, "sql": 1}, "Mo": {"go": 1}}
    assert (len(network.works), pairs(network)) == (2, set())


def test_papers_take_their_authors_ids_and_names(load):
    rows = 'Authors,Author(s) ID,Title\n"Lind, K., Park, D.",11;22;,Gears\nLind K.,33;,Cams\n'
    network, _ = load({"x.csv": rows})
    assert list(network.person_names) == ["Lind, K.", "Park, D.", "Lind K."]
    assert profiles(network) == {"11": {"gears": 1}, "22": {"gears": 1}, "33": {"cams": 1}}


@pytest.mark.parametrize("columns", [{}, {"work": "Title"}])
def test_papers_of_one_title_link_nobody(load, columns):
    network, _ = load({"x.csv": "Title,Authors\nGears,a;b\nGears,c\n"}, columns=columns)
    assert (pairs(network), profiles(network)["c"]) == ({("a", "b")}, {"gears": 1})


@pytest.mark.parametrize(
    "rows",
    [
        [*MATRIX, ["Team average", 2.7, 3], ["Max", 4, 5], ["Target", 3, 3]],
        [MATRIX[0], ["User ID", "Rigs", "Welds"], *MATRIX[1:]],
        [["Name", "How good? [Rig]", "How good? [Welding]"], *MATRIX[1:]],
        [["Skill", "Level", "Required", *HELD], ["Rig", 1, 3, 1, 3, 4], ["Welding", 2, 3, 2, 5, 2]],
    ],
)
def test_rows_and_columns_about_nobody(load, rows):
    assert profiles(load({"x.csv": text(rows)})[0]) == HELD


def test_several_columns_of_skills_are_all_lists(load):
    network, _ = load({"x.csv": 'id,Primary Skills,Secondary Skills\na,"Go, C",R\n'})
    assert profiles(network) == {"a": {"Go": 1, "C": 1, "R": 1}}


def test_a_heading_across_the_table_is_nobody(load):
    content = xlsx([MATRIX[0], ["Night Shift"], *MATRIX[1:]], ["A2:C2"])[1]
    assert profiles(load({"x.xlsx": content})[0]) == HELD


def test_a_second_header_that_repeats_its_words_names_no_skills(load):
    rows = [["Name", "SQL", None, "Go", None], [None, *["Level", "Wish"] * 2], ["Kay", 1, 5, 2, 5]]
    content = xlsx(rows, ["A1:A2", "B1:C1", "D1:E1"])[1]
    assert profiles(load({"x.xlsx": content})[0]) == {"Kay": {"SQL": 1, "Go": 2}}


@pytest.mark.parametrize(
    ("keys", "last"),
    [(["Kay Lind", "Mo"], "Ana de la Cruz Vega Sol"), (["E 101", "E 102"], "E 103")],
)
def test_people_without_skills_after_a_gap_are_kept(load, keys, last):
    rows = [["name", "skills"], *([key, "Go"] for key in keys), [], [last, ""]]
    assert last in profiles(load({"x.csv": text(rows)})[0])


def test_a_small_team_s_skill_that_happens_to_be_a_sum_is_kept(load):
    network, _ = load({"skills.csv": "id,Rig,Saw,Total Rewards\na,3,1,2\nb,2,1,1\nc,4,2,2\n"})
    assert network.n_skills == 3


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("number,title,author,assignee,labels\n1,Fix,boss,kay,go\n", {"kay"}),
        ('Title,Assignees,Labels\nFix,"kay, mo",go\n', {"kay", "mo"}),
        ('Author,Title\n"Lind, Kay; Park, Di",Gears\n"Park, Di",Cams\n', {"Lind, Kay", "Park, Di"}),
        ("AU\tTI\tID\nLind, K; Park, D\tGears\tSTEEL\n", {"Lind, K", "Park, D"}),
        (
            'Title,Authors\nGears,"Lind K, Li C."\nCams,"Li C, Lind K; The Group"\n',
            {"Lind K", "Li C", "The Group"},
        ),
    ],
)
def test_the_people_of_tickets_and_papers(load, content, expected):
    assert set(load({"x.csv": content})[0].person_ids) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Name,Kay,Mo,Di\nKay,0,1,0\nMo,1,0,1\nDi,0,1,0\n", "adjacency matrix"),
        ("Kay,Mo\nMo,Di\nDi,Ed\n", "seems to have no header"),
        ("Name,Mon,Tue,Wed\nKay,8,7,8\n", "nothing shows that they are skills"),
        ("Skill,Kay,Mo,Di\nSQL,1,2,Good\nGo,1,2,Good\nC,1,2,1\n", "'Good' is not a known level"),
        ("skill,Go,SQL\nKay,1,3\nMo,2,\n", "--column person=skill"),
        ("Name,Person\nKay,Yes\nMo,Yes\n", "look like flags"),
        pytest.param(f'id,skills\na,"{"x" * 200_000}"\n', "a cell has over 131,072", id="long"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(load, content, message):
    with pytest.raises(BadInput, match=message):
        load({"x.csv": content})


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("person,skill\nKay,Go\nGap,Go\nMean,C\n", {"Kay", "Gap", "Mean"}),
        ("Name,Title,Assigned To,Skills\nKay,Chef,Ely,Go\n", {"Kay"}),
        ("client,id,name\nTarget,p1,Kay\nGap,p2,Mo\n", {"p1", "p2"}),
        (
            "Name,SQL,Go\nKay,1,2\nGap,2,2\nMax,1,1\nDi,1,1\nMin,2,1\n",
            {"Kay", "Gap", "Max", "Di", "Min"},
        ),
        ("id,name\nNA,Nia Ali\nKL,Kay Lind\n", {"NA", "KL"}),
        (
            'id,name\nauth0|1,"Vega Sol, Ana Maria"\nauth0|2,"Lind, Kay, PhD"\n',
            {"auth0|1", "auth0|2"},
        ),
        ("employee_id,name,skill\n1,山田花子,Go\n1,佐藤花子,C\n", {"1"}),
    ],
)
def test_people_who_only_look_like_junk_are_kept(load, content, kept):
    assert set(load({"x.csv": content})[0].person_ids) == kept


def test_an_id_that_reads_as_a_placeholder_is_kept_in_every_table(load):
    files = {
        "people.csv": "id,name\nNA,Nia Ali\nMO,Mo\n",
        "x.csv": "person,skill\nNA,Go\nTBD,C\nMO,C\n",
    }
    assert profiles(load(files)[0]) == {"MO": {"C": 1}, "NA": {"Go": 1}}
