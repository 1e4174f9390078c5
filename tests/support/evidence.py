"""Generated works of every shape, and a plain model of what editing them should give."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from exes_client.schemas.imports import ImportOptions
from exes_core.edits import ADD_WORK, REMOVE_WORK, EditSets, EditTable
from exes_ingest.building import Work
from tests.support.building import network_from_works

TOPICS = [
    "kafka",
    "spark",
    "parser",
    "tensor",
    "lattice",
    "enzyme",
    "harbour",
    "violin",
    "glacier",
    "pigment",
    "turbine",
    "orchid",
]
NEWEST = date(2026, 1, 1)


def random_works(seed, tagged, people=14, count=40):
    """Some are too large to make collaborations, and some have an answer from each member."""
    rng, works = np.random.default_rng(seed), []

    def words(most):
        return " ".join(rng.choice(TOPICS, rng.integers(1, most)))

    for number in range(count):
        members = [
            f"p{p:02}" for p in sorted(rng.choice(people, rng.integers(1, 6), replace=False))
        ]
        day = NEWEST - timedelta(int(rng.integers(900)) * (number > 1))
        tags = words(4).split() if tagged else ()
        work = Work(f"w{number:02}", members, words(3), f"{words(6)}. Of {words(4)}", tags, day)
        if number % 3 == 0:
            texts = [words(5) for _ in members]
            work = replace(work, member_days=[day] * len(members), member_texts=texts)
        works.append(work)
    return works


def built(works, people=14, **options):
    names = {f"p{p:02}": f"Person {p}" for p in range(people)}
    usual = {"max_members": 3, "skills_per_person": 4}
    return network_from_works(works, ImportOptions(**usual | options), names)


def random_work_edits(seed, network, count):
    """Each set is about a few people and works, so that its edits meet."""
    rng, rows, sets = np.random.default_rng(seed), {}, []
    works = network.works
    for _ in range(count):
        work = rng.integers(len(works))
        team = works.members[[work]].indices
        person, edits = rng.choice(team), {}
        for _ in range(rng.integers(1, 5)):
            op, who, which = [
                (REMOVE_WORK, rng.choice(team), work),
                (REMOVE_WORK, person, rng.choice(works.of(person))),
                (
                    ADD_WORK,
                    rng.choice([person, rng.integers(network.n_people)]),
                    rng.integers(len(works)),
                ),
            ][rng.integers(3)]
            edits[who, which] = (op, who, which, op == ADD_WORK)
        sets.append([rows.setdefault(edit, len(rows)) for edit in edits.values()])
    return EditSets.from_lists(EditTable.from_rows(list(rows)), sets)


def after(works, edits):
    """The source data, changed by hand."""
    changed, copies = list(works), []
    for edit in edits:
        person, work = f"p{edit.person:02}", changed[edit.target]
        if edit.op == ADD_WORK:
            model = works[edit.target]
            own = {"member_days": [NEWEST], "member_texts": model.member_texts[:1]}
            copies.append(
                replace(model, id=f"x-{model.id}-{person}", members=[person], day=NEWEST, **own)
            )
            continue
        kept = [n for n, member in enumerate(work.members) if member != person]
        columns = {name: getattr(work, name) for name in ("members", "member_days", "member_texts")}
        changed[edit.target] = replace(
            work, **{n: c and [c[at] for at in kept] for n, c in columns.items()}
        )
    return [work for work in changed if work.members] + copies


def _terms(text):
    parts = [part.split() for part in re.split(r"\.|\bOf\b", text)]
    return Counter(word for part in parts for word in part), Counter(
        pair for part in parts for pair in pairwise(part)
    )


def plain_votes(original, works, text, voting):
    """By id, from the formula in the manual, with the statistics of the original works."""

    def document(*texts, tags=()):
        parts = (part for each in (*texts, *set(tags)) for part in _terms(each))
        return sum(parts, Counter(f"#{tag}" for tag in set(tags)))

    def whole(work):
        return document(work.title, work.title, work.text, tags=work.tags)

    classes = [[*map(whole, original)], [document(t) for w in original for t in w.member_texts]]
    every, (single, pairs) = classes[0] + classes[1], _terms(text)
    asked = {
        term: count**0.5 / (1 if term in single else 2) for term, count in (single + pairs).items()
    }

    def bm25(counts, peers):
        norm = 0.9 * (0.25 + 0.75 * counts.total() / np.mean([each.total() for each in peers]))
        having = {term: sum(term in each for each in every) for term in asked}
        rarity = {
            term: np.log(1 + (len(every) - n + 0.5) / (n + 0.5)) for term, n in having.items()
        }
        return sum(w * rarity[t] * counts[t] / (counts[t] + norm) for t, w in asked.items())

    best, votes = max(bm25(each, peers) for peers in classes for each in peers), Counter()
    for work in works:
        fading = 0.5 ** ((NEWEST - work.day).days / (voting.half_life_days or np.inf))
        for at, member in enumerate(work.members):
            own = bm25(document(work.member_texts[at]), classes[1]) if work.member_texts else 0
            share = (bm25(whole(work), classes[0]) + own) / best
            votes[member] += share**voting.power * fading / len(work.members) ** 0.5
    return votes
