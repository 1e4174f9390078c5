"""Each kind of sentence of `why`, against the stored network and plain what-ifs."""

import re
from collections import Counter

import networkx as nx
import pytest

import exes
from tests.support.plain_formers import graph_of
from tests.why.conftest import GRADES, PEOPLE

HOLDING = re.compile(r"(?:(\d+) (?:project|work)s? on “(\w+)”|“(\w+)” at (\w+) level)")


class Claim:
    """One sentence, and the facts to check it by."""

    def __init__(self, asked, cause):
        self.asked, self.answer, self.cause, self.text = asked, asked.answer, cause, cause.text
        self.network = asked.workspace.tenant.network(asked.name)
        self.me, self.skill = asked.answer.person, getattr(cause.feature, "skill", None)
        self.wanted = [getattr(each, "skill", each) for each in asked.answer.query]
        self.question = {
            name: each
            for name, each in asked.question.items()
            if name not in ("budget", "constraints")
        }
        self.selected = self.answer.decision.selected
        self.team = self.answer.forms_teams and self.picked()
        self.leader = self.answer.forms_teams and self.formed().leader

    def formed(self, edits=(), **more):
        asked = self.asked
        return asked.workspace.team(asked.name, edits=list(edits), **self.question | more)

    def ranking(self, edits=()):
        question = self.question | {"k": len(PEOPLE) - 1}
        return self.asked.workspace.search(self.asked.name, edits=list(edits), **question).results

    def picked(self, edits=()):
        if not self.answer.forms_teams:
            return [each.person for each in self.ranking(edits)[: self.answer.k]]
        led = {"leader": leader} if (leader := self.formed().leader) else {}
        return [each.person for each in self.formed(edits, **led).members]

    def standing(self, edits=(), person=None):
        found = [each for each in self.ranking(edits) if each.person == (person or self.me)]
        return (found[0].score, -found[0].rank) if found else (0, -len(PEOPLE))

    def level(self, skill, person=None):
        network = self.network
        weight = network.weight(network.person(person or self.me), network.skill(skill))
        return weight and network.level_of(weight)

    def grade(self, skill, person=None):
        level = self.level(skill, person)
        return GRADES.index(level) + 1 if level in GRADES else level

    def holdings(self):
        return {a or b: int(n) if n else name for n, a, b, name in HOLDING.findall(self.text)}

    def quoted_after(self, words):
        return re.findall("“(\\w+)”", self.text.partition(words)[2])

    def colleagues(self, person=None):
        network = self.network
        return [
            network.person_ids[p] for p in network.collaborators(network.person(person or self.me))
        ]

    def steps(self, person):
        ends = map(self.network.person, (self.leader, person))
        try:
            return nx.shortest_path_length(graph_of(self.network), *ends)
        except nx.NetworkXNoPath:
            return float("inf")

    def others(self):
        """Whom it is about. A subject is not told, so for them it may be any member."""
        return self.cause.people or [each for each in self.team if each != self.me]

    def without(self, skill, *people):
        return [{"op": "remove_skill", "person": p, "skill": skill} for p in people or [self.me]]

    def unlinked(self, *people, person=None):
        return [
            {"op": "remove_collaboration", "person": person or self.me, "other": p} for p in people
        ]

    def both_unlinked(self, rival):
        theirs = set(self.colleagues(rival)) - {self.me}
        return self.unlinked(*self.colleagues()) + self.unlinked(*theirs, person=rival)

    def raised(self, skill, other):
        op = "set_skill_level" if self.level(skill) else "add_skill"
        return [{"op": op, "person": self.me, "skill": skill, "level": self.level(skill, other)}]


CHECKS = {}


def checks(*codes):
    return lambda check: CHECKS.update(dict.fromkeys(codes, check))


def assert_record(c, person=None):
    assert c.holdings()
    assert c.holdings() == {skill: c.level(skill, person) for skill in c.holdings()}


@checks("near_miss")
def _(c):
    places = -c.standing()[1] - c.answer.k
    assert f"{'one place' if places == 1 else f'{places} places'} short" in c.text


@checks("own_skills", "related_skill", "on_record")
def _(c):
    assert_record(c)
    assert not any(map(c.level, c.quoted_after("but no")))
    for skill in c.holdings():
        assert (skill in c.wanted) == (c.cause.code != "related_skill")
        assert (c.standing(c.without(skill)) < c.standing()) == (c.cause.code != "on_record")


@checks("lacks", "misses", "also_needs")
def _(c):
    assert (named := c.quoted_after(" ")) and set(named) <= set(c.wanted)
    assert not any(map(c.level, named))


@checks("below_least")
def _(c):
    assert_record(c)
    assert c.grade(c.skill) < (3 if c.asked.name == "grades" else 2)
    assert c.text.endswith(("asks for Advanced.", "asks for 2 projects."))


@checks("colleagues")
def _(c):
    if c.asked.own:
        assert c.selected and c.me not in c.picked(c.unlinked(*c.colleagues()))
        assert not any(map(c.level, c.wanted))
        return
    holders = [each for each in c.colleagues() if c.level(c.skill, each)]
    assert c.cause.people == holders and ("on record" not in c.text or not c.level(c.skill))
    assert (f"{len(holders)} colleagues" if holders[1:] else holders[0].upper()) in c.text
    assert c.standing(c.without(c.skill, *holders)) < c.standing()


@checks("own_work")
def _(c):
    works = c.network.works
    scores = {
        works.ids[each]: c.standing(
            [{"op": "remove_work", "person": c.me, "work": works.ids[each]}]
        )[0]
        for each in works.of(c.network.person(c.me))
    }
    assert scores[c.cause.feature.work] == pytest.approx(min(scores.values()))
    assert min(scores.values()) < c.standing()[0] and c.cause.feature.work in c.text
    records, work = c.network.origin.records, works.number(c.cause.feature.work)
    whole = " ".join([records.titles[work], records.texts[work], *records.tags_of(work)])
    for word in c.quoted_after("which mentions"):
        assert word in whole and word in c.question["text"]


@checks("no_works")
def _(c):
    assert not len(c.network.works.of(c.network.person(c.me)))


@checks("attribute")
def _(c):
    attributes = c.network.attributes
    site = attributes.numbered(0)
    in_pune = site.value(attributes.label_of(c.network.person(c.me), site)) == "Pune"
    assert c.answer.system == "site" and ("counts for" in c.text) == in_pune


@checks("reads_nothing")
def _(c):
    assert c.answer.system == "id"


@checks("rival_skill")
def _(c):
    rival = c.picked()[-1]
    assert_record(c, rival)
    assert rival.upper() in c.text
    ahead = [skill for skill in c.wanted if c.grade(skill, rival) > c.grade(skill)]
    matched = [edit for skill in ahead for edit in c.raised(skill, rival)]
    assert set(ahead) & set(c.holdings()) and c.standing(matched) > c.standing()
    assert not re.search("also", c.text) or c.me not in c.picked(matched)
    assert not any(c.level(skill, rival) for skill in c.quoted_after("but no"))

    def lead(edits=()):
        return c.standing([*matched, *edits])[0] - c.standing([*matched, *edits], rival)[0]

    if "less would do" in c.text:
        (plan,) = c.answer.counterfactuals
        assert c.standing(plan.edits)[1] > c.standing(plan.edits, rival)[1]
    assert "a tie" not in c.text or lead() <= 0
    assert "worked with" not in c.text or lead(c.both_unlinked(rival)) > lead()
    for skill in c.quoted_after("gets credit for"):
        assert skill not in c.wanted and lead(c.without(skill, rival)) > lead()
    if "specialists" in c.text:
        others = [s for s in c.network.skill_names if c.level(s) and s not in c.wanted]
        assert lead([edit for skill in others for edit in c.without(skill)]) > lead()


@checks("rival_colleagues", "rival_work")
def _(c):
    rival = c.picked()[-1]
    edits = c.both_unlinked(rival)
    if c.cause.feature:
        edits = [{"op": "remove_work", "person": rival, "work": c.cause.feature.work}]
    assert rival.upper() in c.text and c.standing(edits)[1] > c.standing(edits, rival)[1]


@checks("ranked_first", "named_leader")
def _(c):
    first = c.asked.workspace.search(c.asked.name, c.asked.question["query"]).results[0].person
    assert c.me == c.leader == c.asked.question.get("leader", first)
    assert ("leader" in c.asked.question) == (c.cause.code == "named_leader")


@checks("leader_ranks_first")
def _(c):
    assert c.leader == c.asked.workspace.search(c.asked.name, c.wanted).results[0].person


@checks("has_all_too")
def _(c):
    assert all(map(c.level, c.wanted)) and len(c.team) == 1


@checks("as_leader")
def _(c):
    raised = [
        {"op": "set_skill_level" if c.level(skill) else "add_skill", "person": c.me, "skill": skill}
        | {"level": level}
        for skill, level in c.holdings().items()
    ]
    assert c.leader != c.me and not c.answer.counterfactuals
    if not re.search("each of|all at", c.text):
        found = c.asked.workspace.search(c.asked.name, c.wanted, edits=raised).results
        assert raised and found[0].person == c.me


@checks("must_outdo")
def _(c):
    (plan,) = c.answer.counterfactuals
    least = {"level": GRADES[0] if c.asked.name != "projects" else 1}
    start = [dict(each) | least for each in plan.edits if each.op == "add_skill"]
    links = [each for each in plan.edits if each.op == "add_collaboration" and not c.asked.own]
    assert start and c.me not in c.picked(start + links)


@checks("covers")
def _(c):
    assert_record(c)
    if "nobody else" in c.text:
        alone = re.findall("“(\\w+)”", c.text.partition("nobody else")[0])
        assert not any(c.level(skill, other) for skill in alone for other in c.others())
    if "every skill" in c.text:
        assert c.team == [c.me] and all(map(c.level, c.wanted))


@checks("near_leader")
def _(c):
    assert c.me not in c.picked(c.unlinked(c.leader))


@checks("connects")
def _(c):
    inside = set(c.colleagues()) & set(c.team)
    assert f"link {len(inside)} of" in c.text and not any(map(c.level, c.wanted))
    assert c.me not in c.picked(c.unlinked(*inside))


@checks("leader_covers_all", "one_covers_all")
def _(c):
    (member,) = c.team
    assert all(c.level(skill, member) for skill in c.wanted)
    assert (member == c.leader) == ("leader" in c.text)


@checks("covered")
def _(c):
    assert_record(c)
    members = [c.leader] if "leader" in c.text else set(c.others()) - {c.leader}
    assert any(all(c.level(skill, each) for skill in c.holdings()) for each in members)


@checks("also_covered")
def _(c):
    assert (named := c.quoted_after(" "))
    assert all(c.level(skill) and any(c.level(skill, each) for each in c.team) for skill in named)


@checks("usual_level")
def _(c):
    top, named = c.picked(), c.quoted_after(" ")
    for skill, level in c.holdings().items():
        least = GRADES.index(level) + 1 if level in GRADES else level
        assert 2 * sum(c.grade(skill, each) >= least for each in top) > len(top)
    for skills in [[skill] for skill in named] or [c.wanted]:
        own, *theirs = (sum(c.grade(skill, each) for skill in skills) for each in [c.me, *top])
        assert 2 * sum(each > own for each in theirs) > len(top)
    assert not (c.asked.own and c.holdings())


@checks("keywords")
def _(c):
    assert c.asked.name == "words"


@checks("depth_counts")
def _(c):
    (plan,) = c.answer.counterfactuals
    rest = [each for each in plan.edits if getattr(each, "skill", None) != c.cause.feature.skill]
    assert c.level(c.cause.feature.skill) and len(rest) < len(plan.edits)
    if not any(getattr(each, "other", None) == "(unnamed)" for each in rest):
        assert c.me not in c.picked(rest)


@checks("not_near_leader")
def _(c):
    (plan,) = c.answer.counterfactuals
    others = [each for each in plan.edits if getattr(each, "other", None) is None]
    link = {"op": "add_collaboration", "person": c.me, "other": c.leader}
    assert c.leader not in c.colleagues()
    if len(others) == len(plan.edits) - 1:
        assert c.me in set(c.picked([*others, link])) - set(c.picked(others))


@checks("uncovered")
def _(c):
    assert_record(c)
    assert not any(c.level(skill, each) for skill in c.holdings() for each in c.team)
    assert ("limited to 1" in c.text) == ("k" in c.asked.question)
    assert "no chain" not in c.text or c.steps(c.me) == float("inf")


@checks("nearer")
def _(c):
    steps = [c.steps(each) for each in c.others() if each != c.leader]
    assert min(steps) < c.steps(c.me) and ("worked with the leader" not in c.text or 1 in steps)


@checks("broader")
def _(c):
    theirs = [s for s in c.wanted for each in c.others() if c.level(s, each) and not c.level(s)]
    assert theirs and set(c.quoted_after(" has ")) <= set(theirs)


@checks("stronger")
def _(c):
    (skill,) = c.quoted_after(" ")
    assert any(c.grade(skill, each) > c.grade(skill) > 0 for each in c.others())
    if not c.asked.own:
        assert_record(c, *c.others())


@checks("next_in_line")
def _(c):
    held = [(s, each) for s in c.wanted for each in c.others() if c.level(s) and c.level(s, each)]
    assert any(c.me in c.picked(c.without(*each)) for each in held)


@checks("next_step", "would_lose")
def _(c):
    (change,) = c.answer.counterfactuals
    assert {each.person for each in change.edits} == {c.me}
    assert c.selected == (c.cause.code == "would_lose")
    levels = {
        each.skill: each.level or c.answer.usual_level
        for each in change.edits
        if each.op in ("add_skill", "set_skill_level")
    }
    if alike := re.search(r"(\d+) projects? on each of|all at (\w+)", c.text):
        assert set(levels.values()) == {alike[2] or int(alike[1])}
    elif "in each of" in c.text:
        assert c.holdings().items() <= levels.items()
    else:
        assert c.holdings() == levels
        now = [str(c.level(skill)).removesuffix(".0") for skill in levels if c.level(skill)]
        assert sorted(re.findall(r"(?:instead of|\(now) (\w+)", c.text)) == sorted(now)
    if not any(getattr(each, "other", None) == "(unnamed)" for each in change.edits):
        assert (c.me in c.picked(change.edits)) != c.selected
        for rival in re.findall(r"place to Person (\w+)", c.text):
            assert rival.lower() in set(c.picked(change.edits)) - set(c.team)
        for rival in re.findall(r"(?:in place of|afresh, without) Person (\w+)", c.text):
            assert rival.lower() in set(c.team) - set(c.picked(change.edits))
        for skill in c.quoted_after("who now cover"):
            holders = {each for each in c.team if c.level(skill, each)}
            assert holders and holders.isdisjoint(c.picked(change.edits))
        for rank in re.findall(r"rank (\d+)", c.text):
            assert int(rank) == min(-c.standing(change.edits)[1], len(PEOPLE))


@checks("like_the_best")
def _(c):
    count, works = int(re.search(r"With (\w+) new", c.text.replace("one", "1"))[1]), c.network.works
    own = [works.ids[each] for each in works.of(c.network.person(c.me))]
    edits = [{"op": "add_work", "person": c.me, "work": w} for w in works.ids if w not in own]
    edits.sort(key=lambda edit: c.standing([edit]), reverse=True)
    assert c.me in c.picked(edits[:count])


@checks("no_plan")
def _(c):
    assert not c.selected and not c.answer.counterfactuals
    if not c.answer.forms_teams and c.answer.system != "votes":
        for skill in c.wanted:
            best = max(PEOPLE, key=lambda person: c.grade(skill, person))
            if c.grade(skill, best) > c.grade(skill):
                assert c.me not in c.picked(c.raised(skill, best))


@pytest.mark.parametrize("code", CHECKS)
def test_each_kind_of_sentence_is_true(answers, code):
    made = [
        (each, cause) for each in answers for cause in each.answer.reasons if cause.code == code
    ]
    assert made
    for asked, cause in made[:: max(1, len(made) // 40)]:
        print(asked.question, asked.answer.person, asked.answer.summary.text)
        CHECKS[code](Claim(asked, cause))


def test_no_kind_of_sentence_goes_unchecked(answers):
    assert {cause.code for each in answers for cause in each.answer.reasons} <= set(CHECKS)


def test_a_sentence_s_own_what_if_can_be_replayed(answers):
    made = [(each, cause) for each in answers for cause in each.answer.reasons if cause.edits]
    for asked, cause in made[::10]:
        claim = Claim(asked, cause)
        assert (claim.me in claim.picked(cause.edits)) == cause.selected
        assert cause.rank in (None, -claim.standing(cause.edits)[1] if cause.rank else None)


def test_answers_are_short_and_free_of_our_own_words(answers):
    for each in answers:
        text = " ".join([each.answer.summary.text, *each.answer.notes])
        assert len(each.answer.summary.text.split()) <= 90
        assert not re.search(r"probe|budget|gcn|bfs|\w_\w|[{}]|possibilities", text)
        if each.own:
            assert "Person P" not in text and text.startswith("You are")


def test_the_words_are_the_same_for_every_seed(answers):
    for each in [each for each in answers if not each.own][::25]:
        again = each.workspace.why(each.name, person=each.answer.person, seed=7, **each.question)
        assert again.summary.text == each.answer.summary.text


def test_most_who_are_left_out_get_a_next_step(answers):
    given = Counter(
        (
            each.answer.forms_teams,
            bool({"next_step", "like_the_best"} & set(each.answer.summary.codes)),
        )
        for each in answers
        if each.own
        and not each.answer.decision.selected
        and each.answer.system not in ("id", "undeclared")
    )
    assert all(given[team, True] > 2 * given[team, False] for team in (False, True)), given


def test_namesakes_are_told_apart(tmp_path):
    (tmp_path / "staff.csv").write_text("id,name,skills\na1,Ana Vale,sql\na2,Ana Vale,go\n")
    workspace = exes.Workspace(tmp_path / "home")
    workspace.import_network("staff", tmp_path / "staff.csv")
    text = workspace.why("staff", ["sql"], "a2", system="cover").summary.text
    assert "Ana Vale (a1) has every skill" in text and "Ana Vale (a2) is missing" in text
