"""Each refusal that offers options is followed through the command line, once for each offer."""

import ast
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import exes_ingest
from exes.cli import main
from exes_client.errors import BadInput
from exes_platform.storage.store import Store
from tests.support.importing import pairs, profiles, write

BARE = {"a": {}, "b": {}}
GO = {"a": {"Go": 1}, "b": {"Go": 1}}
MARKUP = ["<a href=1>A</a>", "<a href=2>B</a>"]


def days(network):
    return network.works.dates.astype(str).tolist()


def names(network):
    return list(network.person_names)


def ids(network):
    return list(network.person_ids)


# The files, what to look at, and what each offer in turn should make of it.
REFUSALS = {
    "ends of collaborations": (
        "Wer,Mit,Stärke\na,b,0.5\nb,c,0.2\n",
        pairs,
        [{("a", "b"), ("b", "c")}],
    ),
    "numbered ends": ("Wer,Mit\n1,2\n2,3\n", pairs, [{("1", "2"), ("2", "3")}]),
    "one end": ("source,Partner\na,b\nb,c\n", pairs, [{("a", "b"), ("b", "c")}]),
    "a long table": (
        "Wer,Was,Stufe\na,SQL,2\na,Go,1\nb,Go,3\n",
        profiles,
        [{"a": {"SQL": 2, "Go": 1}, "b": {"Go": 3}}, BARE],
    ),
    "names": (
        "Nr,Wer\n1001,Ana\n1002,Bo\n",
        names,
        [["1001", "1002"], ["Ana", "Bo"], ["1001", "1002"]],
    ),
    "lists": ('Wer,Was\na,"x1|y1"\nb,y1\n', ids, [["a", "b"], ["x1", "y1"]]),
    "one column": ("Wer\na\nb\n", profiles, [BARE]),
    "an empty corner": (
        ",Welding,Rig\na,1,2\nb,3,\n",
        profiles,
        [
            {"a": {"Welding": 1, "Rig": 2}, "b": {"Welding": 3}},
            {"Welding": {"a": 1, "b": 3}, "Rig": {"a": 2}},
        ],
    ),
    "skills under Name": (
        "Name,Ana,Bo\nWelding,1,2\nExcel,3,\n",
        ids,
        [["Ana", "Bo"], ["Excel", "Welding"]],
    ),
    "a survey": (
        'id,Satisfaction,"Pay, it\'s fair"\na,1,2\nb,3,\n',
        profiles,
        [{"a": {"Satisfaction": 1, "Pay, it's fair": 2}, "b": {"Satisfaction": 3}}, BARE],
    ),
    "flags": (
        "id,Car,Cat\na,yes,no\nb,no,yes\n",
        profiles,
        [{"a": {"Car": 1}, "b": {"Cat": 1}}, BARE],
    ),
    "two kinds": (
        "id,Rig,Welding\na,Expert,2\n",
        profiles,
        [{"a": {"Rig": 4}}, {"a": {"Welding": 2}}, {"a": {"Rig": 4, "Welding": 2}}],
    ),
    "x and o": ("id,Rig,Welding\na,x,o\n", profiles, [{"a": {"Rig": 1}}, {"a": {"Welding": 1}}]),
    "a level with two weights": (
        "id,SQL,Go\na,3 - Expert,Expert\n",
        profiles,
        [{"a": {"SQL": 4, "Go": 4}}, {"a": {"SQL": 3, "Go": 3}}],
    ),
    "thousands": (
        'id,skill,level\na,Go,"1,500"\n',
        profiles,
        [{"a": {"Go": 1500}}, {"a": {"Go": 1.5}}],
    ),
    "days and months": (
        "id,project,date\na,P,01-02-2024\n",
        days,
        [["2024-02-01"], ["2024-01-02"]],
    ),
    "a comma in a name": (
        'title,authors\nKilns,"Vale, Ana"\nGlue,"Reed, Bo, Vale, Ana"\n',
        ids,
        [["Reed, Bo", "Vale, Ana"], ["Ana", "Bo", "Reed", "Vale"]],
    ),
    "an empty id column": (
        "id,name\n7,Ana\n,Bo\n,Cy\n",
        ids,
        [["Ana", "Bo", "Cy"], ["7"]],
    ),
    "placeholders for ids": (
        "id,email\nTBD,a@x\nTBD,b@x\n7,c@x\n",
        ids,
        [["a@x", "b@x", "c@x"], ["7"]],
    ),
    "merged cells saved as text": (
        "person,skill\na,Go\n,C\nb,Go\n,R\n",
        profiles,
        [{"a": {"Go": 1, "C": 1}, "b": {"Go": 1, "R": 1}}, GO],
    ),
    "a broken formula": (
        "person,skill\na,#N/A\nb,#N/A\nb,Go\n",
        profiles,
        [{"a": {}, "b": {"Go": 1}}],
    ),
    "lists for ids": (
        "Person,Title\nAna Vale; Bo Reed,Kilns\nBo Reed,Glue\n",
        ids,
        [["Ana Vale", "Bo Reed"], ["Ana Vale; Bo Reed", "Bo Reed"]],
    ),
    "lists for skills": (
        'person,skill\na,"Go, C"\nb,"Go, R"\n',
        profiles,
        [{"a": {"Go": 1, "C": 1}, "b": {"Go": 1, "R": 1}}, {"a": {"Go, C": 1}, "b": {"Go, R": 1}}],
    ),
    "numbers for skills": (
        "person,skill\na,17\nb,4\n",
        profiles,
        [{"a": {"17": 1}, "b": {"4": 1}}],
    ),
    "numbers in lists": ("person,skills\na,17;4\n", profiles, [{"a": {"17": 1, "4": 1}}]),
    "markup for names": ("id,name\na,{}\nb,{}\n".format(*MARKUP), names, [["a", "b"], MARKUP]),
    "a shared address": ("email,name,skill\ni@x,a,Go\ni@x,b,Go\n", ids, [["a", "b"], ["i@x"]]),
    "row numbers": ("id,name,skill\n1,a,Go\n2,a,C\n3,b,C\n", ids, [["a", "b"], ["1", "2", "3"]]),
    "levels under another header": (
        "name,skill,Own rating,Target rating\na,Go,0,2\nb,Go,3,4\n",
        profiles,
        [{"a": {}, "b": {"Go": 3}}, {"a": {"Go": 2}, "b": {"Go": 4}}, GO],
    ),
    "a level beside lists": (
        "id,skills,level\na,Go,none\nb,Go,2\n",
        profiles,
        [{"a": {}, "b": {"Go": 2}}, GO],
    ),
    "skill ids alone": ("person,skill_id\na,Go\nb,Go\n", profiles, [GO]),
    "other skill ids": (
        {"x.csv": "person,skill_id\na,1\nb,1\na,7\nb,8\nb,9\n", "skills.csv": "id,name\n1,Go\n"},
        profiles,
        [GO],
    ),
    "other people": (
        {"x.csv": "person,skill\na,Go\nb,Go\nx,C\ny,C\nz,C\n", "people.csv": "id\na\nb\n"},
        profiles,
        [GO],
    ),
    "works without members": ("project,members,tags\nP,a;b,Go\nQ,,C\nR,,C\n", profiles, [GO]),
}


def attempt(folder, home, options):
    arguments = ["import", str(folder), "--name", "t", *options]
    return CliRunner(env={"EXES_HOME": str(home)}).invoke(main, arguments)


def files_of(case):
    return case if isinstance(case, dict) else {"x.csv": case}


@pytest.mark.parametrize("name", REFUSALS)
def test_each_offer_gives_the_network_that_it_describes(tmp_path, name):
    files, look, expected = REFUSALS[name]
    folder, home = write(tmp_path / "in", files_of(files)), tmp_path / "home"
    refusal = attempt(folder, home, [])
    assert refusal.exit_code == 1 and not home.exists()
    found = []
    for line in refusal.stderr.partition("that fit:\n")[2].splitlines():
        followed = attempt(folder, home, shlex.split(line, comments=True))
        assert followed.exit_code == 0, (line, followed.stderr)
        found.append(look(Store(home).read_network("t")))
    assert found == expected, refusal.stderr


def test_every_refusal_with_offers_is_among_them(load):
    written = {
        (path, call.lineno)
        for path in Path(exes_ingest.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "unsure"
    }
    reached = set()

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_name == "unsure":
            reached.add((Path(frame.f_back.f_code.co_filename), frame.f_back.f_lineno))

    sys.setprofile(note)
    try:
        for files, _, _ in REFUSALS.values():
            with pytest.raises(BadInput):
                load(files_of(files))
    finally:
        sys.setprofile(None)
    assert reached == written


def test_a_header_stays_text_in_an_offer(tmp_path):
    folder = write(tmp_path / "in", {"x.csv": "$(rm x) # 'y'\na\nb\n"})
    offer = attempt(folder, tmp_path / "home", []).stderr.splitlines()[-1]
    assert shlex.split(offer, comments=True) == ["--column", "person=$(rm x) # 'y'"]
    assert offer.strip().startswith("--column 'person=$(")
