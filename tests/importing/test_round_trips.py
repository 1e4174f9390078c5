"""Random networks read back equal from every layout, spelling and format."""

import json
import random
from datetime import date, timedelta
from itertools import combinations, product

import pytest

from tests.support import spellings as s
from tests.support.importing import json_lines, pairs, profiles

SKILLS = ["SQL", "C++", "C#", "R&D", "Node.js", "Löten", "機械学習", "CI/CD", "3D printing"]
SKILLS += ["Health, Safety and Environment", "Tax (EU)", "O'Neil method", "ISO 9001"]
NAMES = ["Ana Vale", "Vale, Bo", "Zoë O'Hara", "李 娜", "Jan van der Berg", "Di Frost Jr."]


def staff(seed):
    rng = random.Random(seed)
    form = rng.choice(["e{}", "00{}", "{}", "user.{}@example.org"])
    names = {form.format(n + 200): rng.choice(NAMES) for n in range(rng.randint(4, 12))}
    held = {
        person: {
            skill: rng.choice([1, 2, 2.5, 3, 4, 5])
            for skill in rng.sample(SKILLS, rng.randint(2, 5))
        }
        for person in names
    }
    return rng, names, held, set(rng.sample(list(combinations(sorted(names), 2)), 5))


def saved(tables, rng, form):
    files = {}
    for name, rows in tables.items():
        extension, content = s.TABLE_FORMATS[form](rows)
        files[name + extension] = content
    return rng.choice(list(s.PACKINGS.values()))(files)


@pytest.mark.parametrize(("layout", "form"), list(product(s.SKILL_LAYOUTS, s.TABLE_FORMATS)))
def test_people_skills_and_collaborations(load, layout, form):
    for spelling, number in s.NUMBERS.items():
        rng, names, held, links = staff(f"{layout}{form}{spelling}")
        listing = rng.choice(list(s.LISTS.values()))
        colleagues = [[p, listing([b for a, b in sorted(links) if a == p])] for p in names]
        tables = {
            "people": [["id", "Full name"], *map(list, names.items())],
            "skills": s.SKILL_LAYOUTS[layout](held, number),
            "links": rng.choice(
                [[["from", "to"], *sorted(links)], [["person", "colleagues"], *colleagues]]
            ),
        }
        network, _ = load(saved(tables, rng, form))
        assert (profiles(network), pairs(network)) == (held, links), spelling
        assert dict(zip(network.person_ids, network.person_names, strict=True)) == names


@pytest.mark.parametrize("spelling", s.LISTS)
def test_lists_of_skills(load, spelling):
    for form in s.TABLE_FORMATS:
        rng, _, held, _ = staff(f"{spelling}{form}")
        rows = [["id", "skills"], *([p, s.LISTS[spelling](list(e))] for p, e in held.items())]
        network, _ = load(saved({"staff": rows}, rng, form))
        assert profiles(network) == {p: dict.fromkeys(each, 1) for p, each in held.items()}


@pytest.mark.parametrize(("kind", "spelling"), list(product(["gexf", "graphml"], s.MAPS)))
def test_graphs(load, kind, spelling):
    _, names, held, links = staff(kind + spelling)
    network, _ = load(s.graph_file(kind, names, held, links, s.MAPS[spelling]))
    assert (profiles(network), pairs(network)) == (held, links)


def works_of(network):
    works = network.works
    return sorted(
        (
            works.titles[n],
            sorted(network.person_ids[p] for p in works.members[[n]].indices),
            sorted(network.skill_names[skill] for skill in works.skills[[n]].indices),
            works.dates[n].item(),
        )
        for n in range(len(works))
    )


@pytest.mark.parametrize(("spelling", "day_form"), list(product(s.LISTS, s.DATES)))
def test_works(load, spelling, day_form):
    rng, listing = random.Random(spelling + day_form), s.LISTS[spelling]
    # The 28th settles the order of days and months.
    days = [date(2001, 1, 28) + timedelta(n * rng.randrange(1000)) for n in range(8)]
    works = [
        (
            f"Study {n % 6}",
            sorted(rng.sample(NAMES, rng.randint(2, 3))),
            sorted(rng.sample(SKILLS, 2)),
            day,
        )
        for n, day in enumerate(days)
    ]
    rows = [[t, listing(who), listing(tags), day.strftime(day_form)] for t, who, tags, day in works]
    records = [{"title": t, "authors": m, "tags": k, "date": str(day)} for t, m, k, day in works]
    assigned = [[p, f"w{n}", row[0], *row[2:]] for n, row in enumerate(rows) for p in works[n][1]]
    tables = [
        [["Title", "Authors", "Keywords", "Date"], *rows],
        [
            ["project_id", "project_name", "members", "tags", "date"],
            *([f"w{n}", *r] for n, r in enumerate(rows)),
        ],
        [["person", "project_id", "project_name", "tags", "date"], *assigned],
    ]
    for files in (
        *(saved({"export": table}, rng, rng.choice(list(s.TABLE_FORMATS))) for table in tables),
        {"w.jsonl": json_lines(*records)},
        {"w.json": json.dumps({"count": 8, "results": records}, indent=rng.choice([None, 2]))},
        {"w.json": "\n".join(json.dumps(each, indent=2) for each in records)},
    ):
        assert works_of(load(files)[0]) == sorted(works)
