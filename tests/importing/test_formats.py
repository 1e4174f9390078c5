"""Archives, the quirks of dumps, and formats that are not read."""

import json

import pytest

from exes_client.errors import BadInput, TooLarge
from exes_ingest.readers import files
from tests.support.importing import PLAIN, dropped, pairs, profiles, read, version, write
from tests.support.spellings import seven_zipped, xlsx, zipped

POSTS = """<posts><row Id="1" PostTypeId="1" Title="Why&#x1B;so?&#xD83D;" Tags="|go|"/>
<row Id="2" PostTypeId="2" ParentId="1" OwnerUserId="7" Body="a&#11;b&#xA;c"/></posts>"""


@pytest.mark.parametrize(("extension", "pack"), [(".7z", seven_zipped), (".zip", zipped)])
def test_a_dump_imports_as_downloaded(load, extension, pack):
    dump = pack(
        {"Posts.xml": POSTS, "PostHistory.xml": "never opened", "__MACOSX/._Posts.xml": "x"}
    )
    network, report = load({f"go.stackexchange.com{extension}": dump})
    assert profiles(network) == {"7": {"go": 1}}
    assert list(network.origin.records.links) == ["https://go.stackexchange.com/q/1"]
    assert dropped(report) == {("files", "not needed from a Stack Exchange dump"): 1}


def test_control_characters_become_spaces_wherever_a_chunk_ends(load, monkeypatch):
    whole = load({"Posts.xml": POSTS})[0]
    assert list(whole.works.titles) == ["Why so?"]
    for size in (3, 7, 16):
        monkeypatch.setattr(files, "MB", size)
        assert version(load({"Posts.xml": POSTS})[0]) == version(whole)


def test_an_archive_beside_its_unpacked_files_is_not_read_again(load):
    network, report = load(PLAIN | {"old.zip": zipped({"people.csv": "id\nzed\n"})})
    assert version(network) == version(load(PLAIN)[0])
    assert report.dropped[0].examples == ["old.zip"]


@pytest.mark.parametrize(("name", "pack"), [("x.7z", seven_zipped), ("x.zip", zipped)])
def test_an_archive_writes_nothing_and_has_limits(load, tmp_path, monkeypatch, name, pack):
    load({name: pack({"deep/er/people.csv": "id\na\n", ".old/people.csv": "unread"})})
    assert [path.name for path in tmp_path.rglob("*.*")] == [name]
    monkeypatch.setattr(files, "ALWAYS_ALLOWED", 1000)
    with pytest.raises(TooLarge, match="unpacks to over 200 times"):
        load({name: pack({"x.jsonl": "\n" * 10**7})})


def test_dblp_s_other_names_are_one_person_and_its_pools_nobody(load):
    def record(tag, key, *authors, more=""):
        inside = "".join(f"<author>{each}</author>" for each in authors)
        return f'<{tag} key="{key}"{more}>{inside}<title>Gears</title></{tag}>'

    records = [
        record("www", "homepages/1", "Kay Lind 0002", "K. Lind", "Kay Moss"),
        record("article", "a/1", "K. Lind", "Wei Li", "Di Park"),
        record("article", "a/2", "Kay Moss", "Wei Li 0001"),
        record("www", "homepages/2", "Wei Li", more=' publtype="disambiguation"'),
        record("www", "homepages/3"),
        record("www", "www/tool", "Di Park", "Wei Li 0001"),
    ]
    network, report = load({"dblp.xml": f"<dblp>{''.join(records)}</dblp>"})
    assert pairs(network) == {("Di Park", "Kay Lind 0002"), ("Kay Lind 0002", "Wei Li 0001")}
    assert list(network.person_names) == ["Di Park", "Kay Lind", "Wei Li"]
    assert report.dropped[-1].examples == ["Wei Li"]


@pytest.mark.parametrize(
    "namespace", ["", ' xmlns="http://www.gephi.org/gexf"', " xmlns='http://gexf.net/1.2'"]
)
def test_gexf_is_read_in_any_namespace(load, namespace):
    graph = '<graph><nodes><node id="a" label="A"/><node id="b" label="B"/></nodes><edges>'
    graph += '<edge id="0" source="a" target="b"/></edges></graph>'
    assert pairs(load({"g.gexf": f"<gexf{namespace}>{graph}</gexf>"})[0]) == {("a", "b")}


@pytest.mark.parametrize(
    "paper",
    [
        {"id": "x", "authors": ["7"], "abstract": "gears"},
        {"_id": "x", "authors": [{"_id": "7", "name": "Kay"}], "fos": ["gears"]},
        {"paperId": "x", "authors": [{"authorId": "7", "name": "Kay"}], "title": "Gears"},
        {
            "id": "x",
            "authorships": [{"author": {"id": "7", "display_name": "Kay"}}],
            "abstract_inverted_index": {"gears": [0]},
        },
    ],
)
def test_one_paper_in_the_layouts_of_bibliographies(load, paper):
    assert profiles(load({"x.json": json.dumps(paper, indent=1)})[0]) == {"7": {"gears": 1}}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.txt", "\ufeffFN Thomson Reuters\nVR 1.0\nAU Lind, K\n", "Web of Science tagged export"),
        ("x.txt", "TY  - JOUR\nAU  - Lind, K\n", "a RIS file"),
        ("x.txt", "#*Gears\n#@Kay Lind,Di Park\n", "AMiner's tagged text"),
        ("x.txt", '{"id": 1, "authors": []}\n', "JSON. Give it the extension"),
        (
            "x.txt",
            "Dear all,\nhere is the list that you asked for, at last, in full.\nBye\n",
            "not a table",
        ),
        ("x.csv", "<html><table>", "a web page"),
        pytest.param("x.csv", xlsx([["id"]])[1], "a workbook", id="workbook"),
        ("x.xlsx", b"\xd0\xcf\x11\xe0....", "old Excel workbook, or has a password"),
        ("x.ods", "", "not read, .ods. Save it as .xlsx"),
        ("x.tar.gz", "", "not read, .tar. Unpack it"),
        ("x.json", '[{"_id": "a", "year": NumberInt(2001)}]', "version 13"),
        ("x.json", '[{"name": "Kay", "skills": ["Go"]}]', "first record has 'name', 'skills'"),
        ("x.json", '{\n "nodes": [],\n "links": []\n}', "a graph as GraphML"),
        ("x.json", '{\n "id": 1,\n "members": ["a"\n', "record 1: not valid JSON"),
        pytest.param("x.zip", zipped({"a.pdf": ""}), "holds no CSV", id="no data"),
        pytest.param("x.zip", zipped(PLAIN)[:-30], "not a readable archive", id="cut zip"),
        pytest.param("x.7z", seven_zipped(PLAIN)[:-30], "not a readable archive", id="cut 7z"),
        pytest.param("x.7z", seven_zipped(PLAIN, password="p"), "has a password", id="locked"),
    ],
)
def test_what_is_not_read_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(BadInput, match=f"^{name}.*{cause}"):
        read(write(tmp_path, {name: content}) / name)
