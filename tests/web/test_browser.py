"""The first three tests are the case studies of the thesis (section 4.4), on generated people."""

import json
import re
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import exes
from exes_core.wording.typed import join_commas
from tests.support import odd_names
from tests.support.pages import STAFF
from tests.support.serving import closed_gate

QUERY = ["kafka", "data pipelines", "sql"]
SEARCH = "/search?" + urlencode({"network": "demo", "skills": ", ".join(QUERY)})
PHONE = {"width": 320, "height": 700}


def sign_in(page, key):
    page.get_by_label("Key or personal token").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


@pytest.fixture
def page(stranger, api):
    stranger.goto("/")
    sign_in(stranger, api.key)
    return stranger


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def ask(page, api, name):
    """Press a question, wait for its page, and return the result behind that."""
    press(page, name)
    expect(page.locator("#questions")).to_be_visible()
    return exes.Explanation.model_validate(api.result({"id": page.url.rpartition("/")[2]}))


def pick(page, label, typed):
    """Take the first suggestion, by keyboard."""
    page.get_by_label(label, exact=True).focus()
    page.keyboard.press("End")
    page.keyboard.insert_text(typed)
    expect(page.get_by_role("listbox").get_by_role("option").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def figure(page, label):
    return page.get_by_role("img", name=re.compile(f"^{label}")).first


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_why_the_eleventh_missed_the_top_ten(page, api, workspace):
    eleventh = workspace.search("demo", QUERY, k=11).results[-1]
    with page.expect_navigation():
        page.get_by_label("Network").select_option("demo")
    for typed in ("kaf", "data pi", "sql"):
        pick(page, "Skills, separated by commas", typed)
    page.keyboard.press("Enter")
    expect(page.locator(".cut + li")).to_contain_text(eleventh.name)

    assert ask(page, api, f"Why not {eleventh.name}?").kind == "why"
    skills = ask(page, api, "Skills")
    expect(page.locator("h1")).to_have_text(f"{eleventh.name} is not in the top 10, at rank 11.")
    expect(figure(page, "Force plot")).to_be_visible()
    expect(figure(page, "Bars")).to_contain_text(skills.attributions[0].feature.skill)

    links = ask(page, api, "Collaborations")
    ranks = {p.person: p.rank for p in workspace.search("demo", QUERY, k=200).results}
    strongest = links.attributions[0]
    other = next(p for p in dict(strongest.feature).values() if p != eleventh.person)
    diagram = figure(page, "Collaborations and their effects")
    expect(diagram).to_contain_text(f"rank {ranks[other]}")
    # Dashes, and not colour alone, mark what holds someone back.
    assert (diagram.locator("line").first.get_attribute("stroke-dasharray") is None) == (
        strongest.value > 0
    )


def test_what_would_bring_in_the_nineteenth(page, api, workspace):
    person = workspace.search("demo", QUERY, k=19).results[-1]
    page.goto(SEARCH)
    pick(page, "Ask about anyone", person.name)
    assert ask(page, api, "Explain").person == person.person

    for question in ("Different skills", "A different search"):
        best = ask(page, api, question).counterfactuals[0]
        first = page.locator(".option").first
        expect(first).to_contain_text(f"put them in the top 10, at rank {best.rank}.")
        expect(first).to_contain_text(best.edits[0].skill)
        expect(figure(page, "Before and after")).to_contain_text(person.name)

    first.get_by_role("link", name="Try it as a what-if").click()
    expect(page.locator("h1")).to_have_text(
        f"{person.name} would be picked, at rank {best.rank} instead of 19."
    )


def test_which_collaborations_keep_someone_on_a_team(page, api, workspace):
    query = ["kafka", "tableau", "terraform"]
    leader = workspace.search("demo", ["kafka"], system="match").results[0]
    team = workspace.team("demo", query, leader=leader.person, ranker="match")
    page.goto("/team?network=demo")
    page.get_by_label("Skills, separated by commas").fill(", ".join(query) + ",")
    pick(page, "Leader", leader.name)
    page.get_by_label("Ranker for ties").select_option("match")
    press(page, "Form team")
    for member in team.members:
        expect(figure(page, "The team")).to_contain_text(member.name)

    ask(page, api, f"Why {member.name}?")
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Most what-ifs").fill("2000")
    result = ask(page, api, "Different collaborations")
    names, best = {p.person: p.name for p in result.people}, result.counterfactuals[0]
    assert (result.leader, result.parameters.budget) == (leader.person, 2000)
    first = page.locator(".option").first
    expect(first).to_contain_text("stops working with")
    expect(first.locator(".caption")).to_contain_text(names[best.joins[0]])
    expect(first.locator(".caption")).to_contain_text(re.compile(f"{member.name}.* leave"))

    first.get_by_role("link", name="Try it as a what-if").click()
    expect(page.locator("h1")).to_have_text(f"{member.name} would no longer be picked.")
    expect(page.get_by_role("img", name=re.compile("^The team"))).to_have_count(2)


def test_the_editor_adds_and_undoes_changes_on_a_phone(page, workspace):
    page.set_viewport_size(PHONE)
    first = workspace.search("demo", ["kafka"]).results[0]
    page.goto("/search?network=demo&skills=kafka")
    assert fits(page)
    page.get_by_role("link", name="Try a what-if").click()
    page.get_by_label("What if").select_option("remove_skill")
    expect(page.get_by_label("Level")).to_be_hidden()
    pick(page, "Person", first.name)
    pick(page, "Skill", "kafka")
    press(page, "Add this change")
    edit = {"op": "remove_skill", "person": first.person, "skill": "kafka"}
    after = workspace.search("demo", ["kafka"], k=200, edits=[edit]).results
    rank = next(each.rank for each in after if each.person == first.person)
    expect(page.locator("h1")).to_contain_text(f"at rank {rank}")
    assert fits(page)
    page.get_by_role("link", name="Undo").click()
    expect(page.locator("h1")).to_contain_text("Try a change")


def test_a_link_leads_through_sign_in_to_progress_and_then_the_answer(stranger, api, tmp_path):
    with closed_gate(tmp_path) as question:
        job = api.running(api.submit("/v1/explanations", question))
        stranger.goto(f"/jobs/{job['id']}")
        sign_in(stranger, api.key)
        expect(stranger.get_by_role("progressbar")).to_be_visible()
    expect(stranger.locator("h1")).to_contain_text("in the top 3")
    assert stranger.evaluate("document.cookie") == ""
    press(stranger, "Sign out")
    stranger.goto("/jobs")
    expect(stranger.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_link_from_another_site_needs_no_second_sign_in(page, api):
    page.goto("about:blank")
    page.set_content(f'<a href="{api.url}/jobs">A link in a mail</a>')
    page.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Jobs")


def test_a_leader_can_be_replaced_without_javascript(browser, api, workspace):
    first, second = workspace.search("demo", ["kafka"], k=2).results
    with browser.new_context(base_url=api.url, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"/team?network=demo&skills=kafka&leader={first.person}")
        sign_in(page, api.key)
        page.get_by_label("Leader", exact=True).fill(second.name)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="A team of")).to_contain_text(second.name)


def test_a_running_job_can_be_cancelled(page, api, tmp_path):
    with closed_gate(tmp_path) as question:
        job = api.running(api.submit("/v1/explanations", question))
        page.goto("/jobs")
        page.locator(".jobs a").first.click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("h1")).to_have_text("This explanation was cancelled")
    assert api.job(job)["state"] == "cancelled"


def test_names_that_look_like_markup_stay_text(page, api):
    page.goto(
        "/search?" + urlencode({"network": "odd", "skills": join_commas(odd_names.QUERY[:1])})
    )
    page.get_by_label("Skills, separated by commas").fill(odd_names.QUERY[0] + ",")
    pick(page, "Skills, separated by commas", "hyperl")
    press(page, "Search")
    assert set(page.locator(".who").all_inner_texts()) == set(odd_names.PEOPLE.values())
    person, name = next(iter(odd_names.PEOPLE.items()))
    pick(page, "Ask about anyone", "<script")
    for question in ("Explain", "Collaborations", "Different skills"):
        result = ask(page, api, question)
        assert (result.person, result.query) == (person, odd_names.QUERY)
        expect(page.locator("h1")).to_contain_text(name)
        assert page.locator("main :is(script, img, b, [onload])").count() == 0
    page.get_by_role("link", name="Try it as a what-if").first.click()
    expect(page.locator("h1")).to_contain_text(name)


def test_a_subject_asks_about_themselves_and_sees_nobody_else(stranger, api, workspace):
    everyone = workspace.people("demo").people
    me = workspace.search("demo", QUERY, k=11).results[-1]
    token = api.post("/v1/networks/demo/tokens", json={"person": me.person}).json()["token"]
    stranger.set_viewport_size(PHONE)
    stranger.goto("/")
    sign_in(stranger, token)
    stranger.get_by_label("Skills, separated by commas").fill("kafka, data pipelines,")
    pick(stranger, "Skills, separated by commas", "sql")
    why = ask(stranger, api, "Why?")
    expect(stranger.locator(".verdict")).to_contain_text(why.summary.text, use_inner_text=True)
    assert why.summary.text.startswith("You are not in the top 10, at rank 11.")
    for question in ("Collaborations", "Steps to get picked"):
        ask(stranger, api, question)
        expect(stranger.locator("h1")).to_contain_text("not in the top 10, at rank 11.")
        shown = stranger.content()
        assert {p.name for p in everyone if p.name in shown} <= {me.name}
        assert fits(stranger)


def test_named_levels_from_an_upload_to_a_what_if_on_a_phone(page, tmp_path):
    page.set_viewport_size(PHONE)
    (tmp_path / "staff.csv").write_text(STAFF, encoding="utf-8")
    page.goto("/import")
    page.get_by_label("Files", exact=True).set_input_files(tmp_path / "staff.csv")
    page.get_by_label("Name of the network").fill("uploaded")
    page.get_by_label("Columns to keep for filters").fill("site")
    assert fits(page)
    press(page, "Preview")
    expect(page.locator("main")).to_contain_text("Beginner, Intermediate, Advanced, Expert")
    assert fits(page)
    press(page, "Import as shown")
    expect(page.locator("h1")).to_have_text("uploaded has been imported")

    page.goto("/search?network=demo")
    page.get_by_label("Skills, separated by commas").fill("SQL>=Intermediate")
    with page.expect_navigation():
        page.get_by_label("Network").select_option("uploaded")
    expect(page.get_by_label("Skills, separated by commas")).to_have_value("SQL>=Intermediate")
    page.get_by_label("Filters").fill("site=Pune")
    page.get_by_label("How many to pick").fill("1")
    press(page, "Search")
    page.get_by_role("button", name="Why not Bo Reed?").dblclick()
    expect(page.locator("h1")).to_have_text("Bo Reed is not in first place, at rank 2.")
    expect(page.locator("[aria-current] .line")).to_have_text("SQL: Intermediate")
    assert fits(page)
    assert len(page.request.get("/v1/jobs?network=uploaded&kind=explanation").json()["jobs"]) == 1

    page.get_by_role("link", name="Try a what-if").click()
    for level in ("Expert", "Beginner"):
        page.get_by_label("What if").select_option("set_skill_level")
        page.get_by_label("Person").fill("")
        pick(page, "Person", "diaz jose")
        pick(page, "Skill", "sq")
        page.get_by_label("Level").fill(level)
        press(page, "Add this change")
    expect(page.locator(".steps li")).to_have_text([re.compile("from Expert to Beginner")])
    expect(page.locator("h1")).to_have_text("Bo Reed would be picked, at rank 1 instead of 2.")


def test_an_analyst_shares_an_answer_and_its_link_signs_the_employee_in(page):
    page.set_viewport_size(PHONE)
    page.goto("/search?network=staff&skills=SQL&k=2&filters=site%3DPune")
    page.get_by_role("link", name="Bo Reed").click()
    assert fits(page)
    for button in ("Why, or why not?", "Share with Bo Reed", "Make a sign-in link"):
        press(page, button)
    link = page.get_by_label("The link").input_value()
    assert fits(page)
    press(page, "Sign out")
    page.goto(link)
    assert "#" not in page.url
    press(page, "Sign in")
    expect(page.locator("h1")).to_have_text("You are in the top 2, at rank 2.")
    assert "José" not in page.content()


def test_a_connected_system_that_fails_or_hangs_gets_a_plain_page(browser, api, workspace):
    with moody_scorer() as scorer, browser.new_context(base_url=api.url) as context:
        workspace.connect("staff", "theirs", scorer_url=scorer.url, timeout=0.5)
        page = context.new_page()
        page.goto(address := "/search?network=staff&skills=SQL&k=2&system=theirs")
        sign_in(page, api.key)
        alert = page.get_by_role("alert")
        for mood in ("fails", "hangs"):
            page.goto(address)
            scorer.mood = mood
            press(page, "Why not Bo Reed?")
            expect(alert).to_contain_text("failed, or did not answer in time")
            assert "{" not in page.locator("main").inner_text()
            scorer.mood = None
            press(page, "Ask again")
            expect(page.locator("h1")).to_have_text("Bo Reed is not in the top 2, at rank 3.")
        scorer.mood = "fails"
        page.goto(address.replace("SQL", "Go"))
        expect(alert).to_contain_text("tell whoever runs it")
        expect(page.get_by_label("Skills, separated by commas")).to_have_value("Go")


def test_a_review_is_estimated_and_run_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto("/review?network=demo")
    log = "query,k\n" + "kafka; sql,5\ndashboards,5\n" * 3
    page.get_by_label("Log of searches").set_input_files(
        {"name": "log.csv", "mimeType": "text/csv", "buffer": log.encode()}
    )
    for button, headline in (
        ("Estimate the cost", "This review would make 6 replays"),
        ("Run the review", "What decided the picks in 6 searches."),
    ):
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.get_by_role("button", name=button).click()
        expect(page.locator("h1")).to_contain_text(headline, timeout=60_000)
    expect(page.get_by_role("heading", name="What drives the picks")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@contextmanager
def moody_scorer():
    """Sums levels, unless its `mood` is that it "fails" or "hangs"."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if server.mood == "hangs":
                return time.sleep(0.8)
            scores = [each["skills"].get("SQL", 0) for each in sent["profiles"]]
            self.send_response(400 if server.mood else 200)
            self.end_headers()
            reply = {"error": "index missing"} if server.mood else {"scores": scores}
            return self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mood, server.url = None, f"http://127.0.0.1:{server.server_port}/"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
