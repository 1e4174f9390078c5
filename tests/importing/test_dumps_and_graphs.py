import gzip
import io
import json
import zipfile

import networkx as nx
import pytest

from exes_client.errors import BadInput, TooLarge
from exes_ingest.readers import delimited, files
from tests.support.importing import PLAIN, dropped, pairs, profiles, read, version, write

POSTS = """\ufeff<?xml version="1.0" encoding="utf-8"?>\r
<posts>
<row Id="9" PostTypeId="2" ParentId="2" OwnerUserId="20" CreationDate="2021-01-11T09:00:00.1"/>
<row Id="1" PostTypeId="1" OwnerUserId="10" Title="Joins?" Tags="&lt;sql&gt;&lt;c#&gt;"
     CreationDate="2020-01-01T00:00:00"/>
<row Id="2" PostTypeId="1" Title="Views?" Tags="|sql|"/>
<row Id="3" PostTypeId="1" OwnerUserId="10" Title="Anyone?" Tags="|cobol|"/>
<row Id="4" PostTypeId="2" ParentId="1" OwnerUserId="20" CreationDate="2021-01-01T00:00:00"/>
<row Id="5" PostTypeId="2" ParentId="1" OwnerUserId="30" CreationDate="2021-01-11T00:00:00"/>
<row Id="6" PostTypeId="2" ParentId="1" OwnerUserId="30" CreationDate="2021-01-11T00:00:00"/>
<row Id="7" PostTypeId="2" ParentId="1" OwnerUserId="-1"/>
<row Id="8" PostTypeId="2" ParentId="1"/>
<row Id="10" PostTypeId="2" ParentId="99" OwnerUserId="30"/>
<row Id="11" PostTypeId="5" OwnerUserId="30"/>
</posts>"""
USERS = """<users><row Id="-1" DisplayName="Community"/><row Id="20" DisplayName="Sam"/>
<row Id="30" DisplayName="Sam"/><row Id="40" DisplayName="Lurker"/></users>"""
DBLP = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp><article key="a/1"><author>J&uuml;rgen Roe 0001</author><author>Zoë Doe</author>
<title>On <i>sparse</i> graphs.</title><year>2014</year></article>
<proceedings key="p/1"><editor>Zoë Doe</editor><title>Volume</title></proceedings>
<www key="homepages/1"><author>Zoë Doe</author><title>Home Page</title></www></dblp>"""


def test_answerers_are_experts_weighted_by_their_answers(load):
    network, report = load({"Posts.xml": POSTS, "Users.xml": USERS, "Votes.xml": "<votes/>"})
    assert profiles(network) == {
        "10": {},
        "20": {"c#": 1, "sql": 2},
        "30": {"c#": 2, "sql": 2},
        "40": {},
    }
    assert list(network.person_names) == ["10", "Sam", "Sam", "Lurker"]
    assert pairs(network) == {("20", "30")}
    assert dropped(report) == {
        ("answers", "the site's own account"): 1,
        ("answers", "no owner"): 1,
        ("answers", "their question is not in the dump"): 1,
        ("posts", "neither question nor answer"): 1,
        ("questions", "no answer with an owner"): 1,
        ("people", "the site's own account"): 1,
        ("files", "not needed from a Stack Exchange dump"): 1,
    }


def test_an_answer_ages_from_its_own_date(load):
    network, _ = load({"Posts.xml": POSTS}, half_life_days=10, min_works=1)
    assert profiles(network) == {"20": {"c#": 0.5, "sql": 1.5}, "30": {"c#": 2, "sql": 2}}


def test_dblp_reads_without_its_dtd(load):
    network, report = load({"dblp.xml.gz": gzip.compress(DBLP.encode("latin-1"))})
    assert list(network.person_ids) == ["Jürgen Roe 0001", "Zoë Doe"]
    assert network.person_names[0] == "Jürgen Roe"
    assert list(network.works.titles) == ["On sparse graphs."]
    assert set(dropped(report).values()) == {1}
    assert len(report.dropped) == 2


def test_aminer_takes_fields_of_study_or_else_the_indexed_abstract(load):
    abstract = {"InvertedIndex": {"trees": [1], "splay": [0]}}
    papers = [
        {"id": 1, "authors": [{"id": 7, "name": "Roe"}], "fos": [{"name": "Vision", "w": 0.4}]},
        {"id": 2, "authors": [{"id": 8, "name": "Doe"}], "indexed_abstract": abstract},
    ]
    network, _ = load({"v12.json": json.dumps(papers)})
    assert profiles(network) == {"7": {"Vision": 1}, "8": {"splay": 1, "trees": 1}}


def test_records_may_straddle_chunks(load, monkeypatch):
    works = [{"id": n, "title": "Zoë's ], {parser}", "members": [f"p{n}"]} for n in range(9)]
    forms = [
        {"w.json": json.dumps(works, ensure_ascii=False, indent=1)},
        {"w.jsonl": "\r\n".join(map(json.dumps, works))},
    ]
    expected = version(load(forms[1])[0])
    monkeypatch.setattr(files, "MB", 7)
    assert {version(load(form)[0]) for form in forms} == {expected}


def test_graphs_give_the_same_version_as_tables(load, tmp_path):
    expected = load(PLAIN)[0]
    graph = nx.MultiDiGraph([("7", "007"), ("007", "7"), ("7", "p3")])
    for (person, skills), name in zip(
        profiles(expected).items(), expected.person_names, strict=True
    ):
        graph.add_node(person, name=name, skills=skills)
    assert version(read(graph)[0]) == version(expected)
    for _, data in graph.nodes(data=True):
        data["skills"] = json.dumps(data["skills"])
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nx.write_gexf(graph, tmp_path / "g.gexf")
    for name in ("g.graphml", "g.gexf"):
        assert version(read(tmp_path / name)[0]) == version(expected)


def test_an_option_names_the_attribute_with_skills():
    graph = nx.Graph()
    graph.add_node(1, topics="SQL, Go")
    assert profiles(read(graph, columns={"skill": "topics"})[0]) == {"1": {"SQL": 1, "Go": 1}}


@pytest.mark.parametrize("root", ["dblp", "posts", "graphml", "gexf"])
def test_xml_that_defines_entities_is_refused(load, tmp_path, root):
    secret = write(tmp_path, {"secret.txt": "hidden"}) / "secret.txt"
    text = f'<!DOCTYPE {root} [<!ENTITY x SYSTEM "{secret.as_uri()}">]><{root}>&x;</{root}>'
    with pytest.raises(BadInput, match="defines XML entities"):
        load({"x.xml": text})


def test_a_dtd_is_never_read(load, tmp_path):
    dtd = write(tmp_path, {"own.dtd": '<!ENTITY x "hidden">'}) / "own.dtd"
    record = '<article key="1"><author>A&x;</author></article>'
    network, _ = load({"x.xml": f'<!DOCTYPE dblp SYSTEM "{dtd}"><dblp>{record}</dblp>'})
    assert list(network.person_ids) == ["A"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("Posts.xml", POSTS[:400], "is not well-formed XML.* line"),
        ("x.xml", "", "is (empty|not well-formed)"),
        ("x.xml", "<html/>", "is XML with the root <html>"),
        ("x.gexf", "<gexf/>", "is not a readable graph"),
        ("x.json", '[{"id": 1, "members": ["a"]}, {"id"', "record 2: not valid JSON"),
        ("x.json", '[{"id": 1, "members": ["a"]}', "record 2: not valid JSON"),
        ("x.json", "[] []", "goes on after its array ends"),
        pytest.param("x.json", "[" * 10**5, "record 1: .*nested too deeply", id="deep"),
        ("x.xlsx", "id,name", "is not a readable workbook"),
        ("x.parquet", "id,name", "is not readable Parquet"),
        ("x.csv.gz", gzip.compress(b"id,name\n1,A\n", mtime=0)[:-9], "cannot be read"),
        ("x.pdf", "%PDF", "is not named as a known format"),
    ],
)
def test_a_broken_file_is_named_without_its_folder(tmp_path, name, content, message):
    with pytest.raises(BadInput, match=f"^{name},? {message}") as caught:
        read(write(tmp_path, {name: content}) / name)
    assert str(tmp_path) not in str(caught.value)


def test_a_file_that_unpacks_beyond_reason_is_refused(load, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_ALLOWED", 1000)
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * 10**6)
    for packed in ({"x.jsonl.gz": gzip.compress(b"\n" * 10**6)}, {"x.xlsx": book.getvalue()}):
        with pytest.raises(TooLarge, match="unpacks to over 200 times"):
            load(packed)


def test_a_table_past_the_size_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_LOADED", 10)
    with pytest.raises(TooLarge, match="Split it"):
        load(PLAIN)


def test_every_node_is_a_person_and_defaults_count():
    graph = nx.Graph([("Total", "N/A"), ("N/A", "ldap: cy 2")], node_default={"skills": "Go"})
    graph.add_node("b", skills={"name": 2, "C": 1}, label="secret")
    network, _ = read(graph, protected=["label"])
    assert profiles(network) == {
        **{node: {"Go": 1} for node in ("Total", "N/A", "ldap: cy 2")},
        "b": {"name": 2, "C": 1},
    }
    assert len(pairs(network)) == 2 and "secret" not in network.person_names
