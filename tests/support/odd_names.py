"""A generated network whose ids, names and skills look like markup, SQL and formulas."""

import csv

SKILLS = [
    "<img src=x onerror=alert(1)>",
    '=hyperlink("a", "b")',
    "'; drop table jobs; --",
    "</text><script>alert(2)</script>",
    "{{ 7 * 7 }}",
]
PEOPLE = {
    'a"><b>&x=1': "<script>alert(3)</script>",
    "=1+1": "=cmd|'/c calc'!A0",
    "../../c?d#e": '"><svg onload=alert(4)>',
    "@d": "+Robert'); DROP TABLE keys;--",
    "e": "]]></title><a href=x>&amp;",
    "f": "-2+3 {% raw %};=4",
}
QUERY = SKILLS[:2]


def import_odd(workspace, folder):
    ids = list(PEOPLE)
    held = [(person, SKILLS[(n + more) % 5]) for n, person in enumerate(ids) for more in (0, 2)]
    pairs = [(person, ids[n - back]) for n, person in enumerate(ids) for back in (1, 2)]
    tables = {
        "people": [("id", "name"), *PEOPLE.items()],
        "skills": [("person", "skill"), *held],
        "collaborations": [("source", "target"), *pairs],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    workspace.import_network("odd", folder)
