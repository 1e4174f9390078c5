"""Logs as they are saved, bad lines, and having no log."""

import gzip
import json
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

import exes
from exes.cli import main
from exes.demo import import_demo
from exes_client.errors import Cancelled
from exes_reviewer.examples import command_for


@pytest.fixture
def logged(small):
    return [
        line | {"time": f"2026-11-{day:02}T09:00:00Z", "results": [small.ids[p] for p in picks]}
        for day, (line, picks) in enumerate(zip(small.log, small.rankings(), strict=True), 1)
    ]


def as_lines(log):
    return "".join(f"{json.dumps(line)}\n" for line in log)


def as_table(log, between=",", joiner="; ", header="query,filters,time,results"):
    rows = [
        [joiner.join(each["query"]), "".join(f"site={v}" for v in each.get("filters", {}).values()),
         each["time"], joiner.join(each["results"])]
        for each in log
    ]  # fmt: skip
    return pd.DataFrame(rows, columns=header.split(",")).to_csv(index=False, sep=between)


SPELLINGS = {
    "a.jsonl": lambda log: as_lines(log).encode(),
    "windows.log": lambda log: as_lines(log).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "a.jsonl.gz": lambda log: gzip.compress(as_lines(log).encode()),
    "array.json": lambda log: json.dumps(log, indent=2).encode(),
    "typed.jsonl": lambda log: as_lines(e | {"query": ", ".join(e["query"])} for e in log).encode(),
    "answers.jsonl": lambda log: as_lines(
        each | {"results": [{"person": p, "rank": 1} for p in each["results"]]} for each in log
    ).encode(),
    "a.csv": lambda log: as_table(log).encode(),
    "excel.csv": lambda log: as_table(log, ";", ", ", "Skills,Filters, Date,RESULTS").encode(
        "utf-8-sig"
    ),
    "a.tsv": lambda log: as_table(log, "\t", "|").encode("utf-16"),
    "titled.csv": lambda log: f"sep=;\nSearches in November\n{as_table(log, ';')}".encode(),
    "nulls.csv": lambda log: as_table(log).replace(",,", ",NULL,").encode(),
    "compact.jsonl": lambda log: as_lines(
        {"filters": []} | each | {"time": each["time"][:10].replace("-", "")} for each in log
    ).encode(),
    "pandas.csv": lambda log: pd.DataFrame(log).to_csv().encode(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_log_reads_the_same_however_it_is_saved(workspace, logged, tmp_path, name):
    (path := tmp_path / name).write_bytes(SPELLINGS[name](logged))
    options = {"by": "gender", "system": "theirs", "budget": 500}
    review, expected = (workspace.review("org", each, **options) for each in (path, logged))
    assert (review.groups[0].selection_rate, review.log, review.replay, review.notes) == (
        *(expected.groups[0].selection_rate, expected.log, expected.replay),
        [],
    )
    assert review.replay.same_order == 1 and str(review.log.last) == "2026-11-24"


def test_a_frame_is_a_log(workspace, logged):
    reviews = (workspace.review("org", e, system="theirs") for e in (pd.DataFrame(logged), logged))
    assert next(reviews) == next(reviews)


def test_logged_results_give_the_rates_and_a_replay_says_how_far_it_agrees(
    workspace, small, logged
):
    women = [each for each, gender in zip(small.ids, small.gender, strict=True) if gender == "f"]
    log = [{"query": each["query"], "results": [*women[:11], "a leaver"]} for each in logged]
    review = workspace.review("org", log, by="gender", system="theirs")
    assert [each.impact_ratio for each in review.groups] == [1, 0]
    assert review.replay.same_people == 0 and review.replay.shared_picks < 0.2
    assert "may not be those of the logged picks" in review.summary.text
    assert any("24 of the 288 logged picks" in note for note in review.notes)


def test_bad_lines_are_listed_by_number_and_skipped(workspace, logged, tmp_path):
    bad = {
        '{"query": ["skill 01"': "not valid JSON",
        "[1]": "not a JSON object",
        '{"k": 3}': "no `query` or `text`",
        '{"query": ["skill 01"], "k": "ten"}': "k: ",
        '{"query": ["skill 01"], "k": 5000}': "k is 5000",
        '{"query": ["juggling"], "filters": {"site": "Atlantis"}}': "Nobody's 'site'",
        '{"query": ["skill 01"], "filter": {"site": "Pune"}}': "'filter' is no field",
        '{"query": ["skill 01"], "results": ["e00001", "e00001"]}': "twice",
        '{"query": ["skill 01"], "leader": "e00001"}': "is of a team",
        '{"query": ["skill 01"], "person": "e00001", "rank": 1}': "holds one result",
    }
    (path := tmp_path / "log.jsonl").write_text(as_lines(logged[:20]) + "\n".join(bad))
    review = workspace.review("org", path, system="theirs")
    assert review.log.searches == 20 and "10 lines of the log" in review.summary.text
    causes = {line: each.cause for each in review.log.skipped for line in each.lines}
    assert all(cause in causes[line] for line, cause in enumerate(bad.values(), 21))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"query": ["skill 01"]}\nx\ny\n', "2 of 3 lines.*Line 2: It is not valid"),
        ("a.jsonl", "", "has no searches"),
        ("a.csv", "who,what\na,b\n", "needs a column headed `query` or `text`"),
        (
            "a.csv",
            "query,results\nskill 01,Ana Vale\n",
            "not this network's ids, such as 'Ana Vale'",
        ),
        ("a.csv", "query,system\nskill 01,theirs\nskill 01,match\n", "several systems"),
        ("a.csv", 'query,k\ngolf,3\n"golf,3\ngolf,3\n', "after row 2.*quote"),
        ("a.csv", "query,rank,results\ngolf,1,e00001\ngolf,2,e00002\n", "holds one result"),
        ("a.csv", "search_id,query,who\n7,golf,a\n7,golf,b\n7,golf,c\n", "holds one result"),
        ("a.xlsx", "", "Save it as CSV"),
    ],
)
def test_a_log_that_is_mostly_bad_is_refused(workspace, small, tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(exes.BadInput, match=message):
        workspace.review("org", path)


def test_a_search_that_the_system_fails_on_is_skipped_but_a_broken_system_is_not(workspace, small):
    def fussy(profiles, query):
        return [1 / (query.context != "odd") for _ in profiles]

    workspace.connect("org", "fussy", scorer=fussy)
    odd = [each | {"context": "odd"} for each in small.log]
    (skipped,) = workspace.review("org", small.log + odd[:1], system="fussy").log.skipped
    assert skipped.lines == [25] and "ZeroDivisionError" in skipped.cause
    with pytest.raises(exes.SystemFault, match=r"Line \d+: .*ZeroDivisionError"):
        workspace.review("org", odd, system="fussy")


def test_progress_rises_and_can_cancel(workspace, small):
    class Stopping(exes.Progress):
        def report(self, stage, fraction):
            seen.append(fraction)
            if stage.startswith("examining") and fraction > 0.6:
                raise Cancelled("enough")

    seen, workspace.progress = [], Stopping()
    with pytest.raises(Cancelled):
        workspace.review("org", small.log, system="theirs")
    assert seen == sorted(seen) and len(set(seen)) > 6


@pytest.mark.parametrize("system", ["match", "votes", "bfs", "cover"])
def test_without_a_log_it_asks_about_recent_works(workspace, system):
    import_demo(workspace)
    review = workspace.review("demo", system=system, searches=25)
    assert (review.log.source, review.log.searches) == ("works", 25)
    assert review.log.first.year == 2025 and "no_log" in review.summary.codes
    assert ("works" if system == "votes" else "skills") in [each.over for each in review.drivers]


def test_a_network_without_works_needs_a_log(workspace, small):
    with pytest.raises(exes.BadInput, match="Give a log"):
        workspace.review("org")


def test_the_command_prints_it_and_its_examples_run(workspace, small, tmp_path, monkeypatch):
    monkeypatch.setenv("EXES_HOME", str(workspace.tenant.store.home))
    workspace.connect(
        "org", "unfair", scorer="tests.support.organisations:unfair", reads=["gender"]
    )
    (path := tmp_path / "log.jsonl").write_text(
        as_lines(e | {"system": "unfair"} for e in small.log)
    )

    def run(*words, **options):
        done = CliRunner().invoke(main, words, **options)
        assert done.exit_code == 0, done.output
        return done.stdout

    asked = "review", "org", str(path), "--by", "gender"
    assert "This review would make 24 replays" in run(*asked, "--dry-run")
    printed, saved = run(*asked, "-o", str(tmp_path / "r.html")), run(*asked, "--json")
    assert run("report", input=saved) == (tmp_path / "r.html").read_text()
    direct = next(f for f in exes.Review.model_validate_json(saved).findings if f.kind == "direct")
    for example in direct.examples:
        assert command_for(example) in printed
        why = json.loads(run(*shlex.split(command_for(example))[1:], "--json"))
        assert why["decision"]["rank"] == example.ranks[0]
        assert example.question["person"] not in (tmp_path / "r.html").read_text()
    assert "Generated person" not in (tmp_path / "r.html").read_text()


def test_a_skill_that_nobody_has_is_noted(workspace, small):
    log = [*small.log, {"query": ["Cobol"], "position": "Clerk"}]
    notes = workspace.review("org", log, system="theirs").notes
    assert (
        "In 1 search, a skill is asked for that nobody has on record, most often 'Cobol'." in notes
    )


@pytest.mark.parametrize("time", ["3 Nov 2026", "2026/11/03", 1793700000, 1793700000000, "46329"])
def test_a_time_is_read_rightly_or_not_at_all(workspace, small, time):
    log = [{"query": ["golf"], "time": time}]
    review = workspace.review("org", log, dry_run=True)
    assert str(review.log.first) == "2026-11-03" or (time == "46329" and "times" in review.notes[0])
