import csv
import io
import re
import subprocess
import sys
from html import unescape
from itertools import combinations
from urllib.parse import unquote
from xml.etree import ElementTree

import lxml.html
import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes_gateway.api.reports import download
from exes_gateway.reports.canvas import NARROW, WIDE
from exes_gateway.reports.document import Document
from tests.support import odd_names
from tests.support.servers import problem
from tests.support.serving import closed_gate

SVG = "{http://www.w3.org/2000/svg}"
QUESTION = {
    "network": "demo",
    "query": ["kafka", "sql"],
    "person": "e014",
    "kind": "saliency",
    "over": "collaborations",
}


@pytest.fixture(scope="module")
def saliency(workspace):
    return workspace.explain(**QUESTION)


@pytest.fixture(scope="module")
def odd_results(workspace):
    person, asked = next(iter(odd_names.PEOPLE)), ("odd", odd_names.QUERY)
    return [
        workspace.search(*asked, k=6),
        workspace.team("odd", odd_names.SKILLS),
        workspace.explain(*asked, person, "saliency", ["skills", "collaborations"]),
        workspace.explain(*asked, person, "counterfactual", "skills"),
        workspace.explain(*asked, person, "stability", "skills"),
    ]


def rows_of(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), quoting=csv.QUOTE_NONNUMERIC))


def test_http_python_and_the_command_line_export_the_same(api, workspace, web_home, saliency):
    job = api.submit("/v1/explanations", QUESTION)
    api.result(job)
    for format, part in (("html", None), ("svg", "network"), ("csv", None)):
        wanted = {"format": format} | ({"part": part} if part else {})
        reply = api.get(f"/v1/jobs/{job['id']}/report", params=wanted)
        assert reply.headers["content-disposition"].startswith("attachment")
        assert (
            reply.content == exes.report(saliency, format, part=part, workspace=workspace).encode()
        )
        words = ["report", *(f"--{name}={value}" for name, value in wanted.items())]
        saved = api.get(f"/v1/jobs/{job['id']}").text
        printed = CliRunner().invoke(main, words, saved, env={"EXES_HOME": str(web_home)})
        assert printed.stdout_bytes == reply.content


def test_the_command_takes_its_format_from_the_name_and_spares_the_file_on_error(
    saliency, tmp_path
):
    path = tmp_path / "why.SVG"
    assert CliRunner().invoke(main, ["report", "-o", path], saliency.to_json()).exit_code == 0
    for text in ("", "[]", '{"state": "queued"}'):
        assert "not a result" in CliRunner().invoke(main, ["report", "-o", path], text).stderr
    assert ElementTree.parse(path).getroot().tag == f"{SVG}svg"


def test_a_report_that_cannot_be_made_says_why(api, saliency, tmp_path):
    with closed_gate(tmp_path) as question:
        job = api.submit("/v1/explanations", question)
        assert "once it has succeeded" in problem(api.get(f"/v1/jobs/{job['id']}/report"), 409)
    with pytest.raises(exes.BadInput, match="'force', 'bars', 'network'"):
        exes.report(saliency, "svg", part="pie")
    with pytest.raises(exes.BadInput, match="html, svg or csv"):
        exes.report(saliency, "pdf")


def test_csv_keeps_every_row_and_digit(saliency):
    header, *rows = rows_of(exes.report(saliency, "csv"))
    assert [row[header.index("Effect")] for row in rows] == [a.value for a in saliency.attributions]


def test_bars_are_as_long_as_their_values(saliency):
    drawn = ElementTree.fromstring(exes.report(saliency, "svg", part="bars"))
    widths = [float(bar.get("width")) for bar in drawn.findall(f"{SVG}rect[{SVG}title]")]
    values = [abs(each.value) for each in saliency.attributions[: len(widths)]]
    assert len(widths) > 3
    assert widths == pytest.approx([widths[0] * value / values[0] for value in values], abs=0.2)


def test_people_who_rank_higher_are_drawn_larger(saliency, workspace):
    drawn = ElementTree.fromstring(
        exes.report(saliency, "svg", part="network", workspace=workspace)
    )
    circles = drawn.findall(f"{SVG}circle[{SVG}title]")
    by_rank = sorted(circles, key=lambda circle: int(circle[0].text.rpartition("rank ")[2]))
    radii = [float(circle.get("r")) for circle in by_rank]
    assert radii == sorted(radii, reverse=True)
    assert radii[0] > radii[-1]


def test_ranks_from_a_different_search_are_not_drawn(workspace):
    first = workspace.search("demo", QUESTION["query"]).results[0].person
    filtered = workspace.explain(**QUESTION, exclude=[first])
    assert exes.report(filtered, workspace=workspace) == exes.report(filtered)


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_people_in_a_diagram_do_not_overlap_or_leave_it(saliency, workspace, width):
    skills = [skill.name for skill in workspace.skills("demo").skills[::5]]
    for result in (saliency, workspace.team("demo", skills), workspace.team("demo", ["sql"])):
        drawn = ElementTree.fromstring(Document(result).figures[-1].draw(width))
        circles = drawn.findall(f"{SVG}circle[{SVG}title]")
        places = [complex(float(each.get("cx")), float(each.get("cy"))) for each in circles]
        assert all(0 < at.real < width and 0 < at.imag < int(drawn.get("height")) for at in places)
        assert all(abs(one - other) > 55 for one, other in combinations(places, 2))


def test_odd_names_stay_text_in_reports_and_figures(odd_results):
    for result in odd_results:
        page = lxml.html.fromstring(exes.report(result))
        assert not page.xpath("//script | //img | //link | //*[@href or @src or @onload]")
        assert any(name in page.text_content() for name in odd_names.PEOPLE.values())
        drawn = ElementTree.fromstring(exes.report(result, "svg"))
        tags = {element.tag.removeprefix(SVG) for element in drawn.iter()}
        assert tags <= {"svg", "g", "rect", "text", "title", "line", "circle", "polygon"}


def test_no_csv_cell_is_a_formula(odd_results):
    cells = [cell for r in odd_results for row in rows_of(exes.report(r, "csv")) for cell in row]
    assert "'=cmd|'/c calc'!A0" in cells
    pieces = [piece for cell in cells if isinstance(cell, str) for piece in cell.split(";")]
    assert not [piece for piece in pieces if piece.strip().startswith(tuple("=+-@"))]


def test_characters_that_xml_forbids_do_not_break_a_figure(workspace):
    result = workspace.search("demo", ["sql"])
    result.results[0].name = "Nul\x00 Bell\x07 \uffff"
    assert "Nul\ufffd" in "".join(ElementTree.fromstring(exes.report(result, "svg")).itertext())


def test_reports_need_no_server():
    code = "import sys, exes; exes.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "starlette", "sqlalchemy", "torch"} & set(loaded)


def test_every_export_states_its_search_and_has_a_telling_name(api):
    asked = {"network": "staff", "skills": "SQL>=Beginner", "filters": "site=Pune", "k": 2}
    for format in ("html", "svg", "csv"):
        reply = api.get("/search", params=asked | {"format": format})
        assert "SQL>=Beginner · site Pune · top 2" in unescape(reply.text)
        assert reply.headers["content-disposition"].endswith(
            f'"exes-ranking-sql-beginner.{format}"'
        )
    job = api.submit(
        "/v1/explanations", {"network": "staff", "query": ["Go"], "person": "p1", "kind": "why"}
    )
    said = api.result(job)["summary"]["text"]
    reply = api.get(f"/v1/jobs/{job['id']}/report", params={"format": "csv"})
    assert reply.headers["content-disposition"].endswith('"exes-why-jose-diaz-go.csv"')
    assert " ".join(answer for answer, _ in rows_of(reply.text)[1:]) == said


def test_a_file_name_holds_no_markup_and_keeps_other_scripts(workspace, odd_results):
    in_chinese = workspace.search("demo", ["sql", '数据库"\r\n/..'])
    for result in (*odd_results, in_chinese):
        header = download(Document(result), "csv", None).headers["content-disposition"]
        assert re.fullmatch(
            r"attachment; filename=\"[a-z0-9-]+\.csv\"(; filename\*=UTF-8''[\w%.-]+)?", header
        )
    assert unquote(header).endswith("exes-ranking-sql-数据库.csv")
