"""Every probe must equal a search of an index that was built from the edited data."""

from dataclasses import replace

import numpy as np
import pytest

from exes_client.schemas.search import SearchRequest
from exes_core.edits import (
    ADD_SKILL,
    ADD_WORK,
    NOBODY,
    REMOVE_SKILL,
    REMOVE_WORK,
    SET_ATTRIBUTE,
    SET_SKILL_LEVEL,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import edited_network, edited_query, with_implied
from exes_core.probes import UNRANKED, Probes
from exes_platform.cases import open_case
from tests.opensearch.directory import SHAPES, USUAL, Shape, connect, repeated, words
from tests.support.networks import every_edit

QUERY = ["machine learning", "Kubernetes", "SQL"]
TOP = 4


def edit_sets(case, count):
    """Most touch what the query asks for. One leaves someone without any skill."""
    network, rng = case.network, np.random.default_rng(0)
    table, asked = every_edit(network, case.inquiry.query), case.inquiry.query.known_skills(network)
    chance = (1 + 9 * np.isin(table.target, asked)) / np.bincount(table.op)[table.op]
    for _ in range(count):
        edits = table.take(rng.choice(len(table), rng.integers(1, 5), p=chance / chance.sum()))
        cells = {(each.person, each.target): row for row, each in enumerate(edits)}
        yield edits.take(np.array(list(cells.values())))
    holder = network.holders[[asked[0]]].indices[0]
    yield EditTable.of(REMOVE_SKILL, holder, network.skills_of(holder), 0)


def fresh_ranking(node, shape, case, edits, more=None):
    network, query = case.network, edited_query(case.inquiry.query, edits)
    if not query.keywords:
        return []
    definition = shape.definition
    definition["settings"].pop("max_result_window", None)
    node.build("fresh", definition, shape.documents(edited_network(network, edits)) | (more or {}))
    return node.ranking(
        "fresh", shape.query([query.name_of(k.skill, network) for k in query.keywords])
    )


def probe(case, tables, people, **options):
    ends = np.cumsum([0, *map(len, tables)])
    rows = [list(range(ends[n], ends[n + 1])) for n in range(len(tables))]
    probes = Probes.about(people, EditSets.from_lists(EditTable.join(tables), rows), top=TOP)
    return case.system.probe(case.inquiry, replace(probes, **options))


def assert_as_fresh(node, shape, case, tables, implied=lambda edits: edits, more=None):
    ids = list(case.network.person_ids)
    everyone = probe(case, tables, range(len(ids)))
    # With few people asked about, few documents are scored again.
    alone = {person: probe(case, tables, [person]) for person in range(0, len(ids), 7)}
    plainly = probe(case, tables, range(len(ids)), reference=True)
    np.testing.assert_array_equal(plainly.ranks, everyone.ranks)
    for row, edits in enumerate(tables):
        ranking = fresh_ranking(node, shape, case, implied(edits), more)
        places, scores = {p: n for n, (p, _) in enumerate(ranking, 1)}, dict(ranking)
        expected = [places.get(person, UNRANKED) for person in ids]
        np.testing.assert_allclose(everyone.scores[row], [scores.get(p, 0) for p in ids], 1e-6)
        assert everyone.ranks[row].tolist() == expected
        for person, outcomes in alone.items():
            assert outcomes.ranks[row, 0] == expected[person]
            first = [person for person, _ in ranking[:TOP] if person in ids]
            assert [ids[each] for each in outcomes.listed_for(row)] == first


def case_of(workspace, query=QUERY):
    return open_case(workspace.tenant, "net", SearchRequest(query=query, system="os"))


@pytest.mark.parametrize("name", SHAPES)
def test_edits_of_skills_collaborations_and_the_query(workspace, node, name):
    connect(workspace, node, SHAPES[name])
    before, case = node.state("people"), case_of(workspace)
    assert_as_fresh(node, SHAPES[name], case, [EditTable.join([]), *edit_sets(case, 7)])
    assert node.state("people") == before


def test_edits_of_works_and_attributes(workspace, node):
    shape = SHAPES["every field"]
    connect(workspace, node, shape)
    case = case_of(workspace)
    network = case.network
    site = network.attributes.named("site").number
    tables = [
        *(
            EditTable.of(REMOVE_WORK, person, network.works.of(person)[:2], 0)
            for person in (1, 4, 40)
        ),
        *(EditTable.of(ADD_WORK, person, 17, 1) for person in (30, 41)),
        *(EditTable.of(SET_ATTRIBUTE, [2, 3, 5], site, label) for label in (0, 1, 2)),
    ]

    def implied(edits):
        families = case.system.inner.traits.families
        rows = with_implied(network, case.inquiry.query, EditSets.single(edits).flat(), families)
        return rows.gathered(1).edits(0)

    assert_as_fresh(node, shape, case, tables, implied)


def test_new_hires_keep_their_places(workspace, node):
    connect(workspace, node)
    hires = {
        f"x{n}": {"skills": skills, "grade": 3, "active": True}
        for n, skills in enumerate([QUERY * 2, ["SQL", "Go"]])
    }
    node.add("people", hires)
    case = case_of(workspace)
    assert_as_fresh(node, USUAL, case, list(edit_sets(case, 6)), more=hires)
    assert workspace.search("net", QUERY, system="os").results[0].rank == 2


def test_a_leaver_is_not_ranked_whatever_the_edits(workspace, node):
    connect(workspace, node)
    first = workspace.search("net", QUERY, system="os").results[0].person
    node.call("DELETE", f"/people/_doc/{first}?refresh=true")
    case = case_of(workspace)
    person = case.network.person(first)
    edits = EditTable.of(REMOVE_SKILL, person, case.network.skills_of(person)[:1], 0)
    assert (probe(case, [edits, EditTable.join([])], [person, NOBODY]).ranks == UNRANKED).all()


def test_an_edit_reorders_other_people(workspace, node):
    """So the tests above would fail if others kept their live scores."""
    connect(workspace, node)
    case = case_of(workspace)
    holders = case.network.holders[[case.network.skill("SQL")]].indices
    tables = [
        EditTable.join([]),
        EditTable.of(REMOVE_SKILL, holders[:5], case.network.skill("SQL"), 0),
    ]
    others = np.setdiff1d(np.arange(case.network.n_people), holders[:5])
    before, after = probe(case, tables, others).ranks.argsort(kind="stable")
    assert (before != after).any()
    assert_as_fresh(node, USUAL, case, tables)


def test_long_fields_whose_lengths_are_rounded_and_synonyms_that_add_none(workspace, node):
    shape = Shape.plain(
        lambda skills: [*repeated(skills), "filler " * 37],
        {"type": "text", "analyzer": "synonyms", "search_analyzer": "standard"},
        words(["skills"]),
    )
    connect(workspace, node, shape)
    case = case_of(workspace, ["SQL", "Go"])
    network, tables = case.network, []
    for person in network.holders[[network.skill("SQL")]].indices[:3]:
        for skill in map(network.skill, ["k8s", "Rust"]):
            op = SET_SKILL_LEVEL if network.weight(person, skill) else ADD_SKILL
            tables += [EditTable.of(op, person, skill, level) for level in (7, 300)]
    assert_as_fresh(node, shape, case, tables)
