from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput, NotFound
from exes_client.schemas.common import validated
from exes_client.schemas.search import SearchRequest
from exes_core.edits.dispatch import describe_edits, resolve_edits
from exes_core.inquiry import Inquiry, Keyword
from exes_core.resolving import resolve_k, resolve_query
from exes_core.screening import Screening
from tests.support.networks import inquiry_for, network_of, random_edit_sets, random_network

NETWORK = replace(
    network_of([[1, 0], [0, 3], [1, 1]], [(0, 1)]), levels={"Novice": 1.0, "Expert": 3.0}
)


def request(**fields):
    return validated(SearchRequest, {"query": ["s000"]} | fields)


def test_a_query_ignores_case_and_repeats_and_keeps_unknown_skills():
    asked = [" S001", "cobol", "s001", {"skill": "s000", "weight": 2, "least_level": "expert"}]
    query = resolve_query(NETWORK, request(query=asked))
    assert query.keywords == (Keyword(1), Keyword(2), Keyword(0, 2, 3))
    assert query.name_of(2, NETWORK) == "cobol"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ([], "empty"),
        (["  "], "empty"),
        (["s00l"], "Did you mean .*'s001'"),
        (["s000", {"skill": "s000", "weight": 2}], "twice"),
        ([{"skill": "s000", "least_level": "guru"}], "'Novice', 'Expert'"),
    ],
)
def test_a_bad_query_says_what_to_do(query, message):
    with pytest.raises(BadInput, match=message):
        resolve_query(NETWORK, request(query=query))


def test_a_system_that_reads_text_needs_no_known_skill():
    query = resolve_query(
        NETWORK, request(query=[], text="How?", context={"a": 1}), reads_text=True
    )
    assert (query.text, query.context) == ("How?", {"a": 1})


def test_exclusion_wins_over_candidacy():
    bits = Screening.of(
        NETWORK, request(candidates=["p000", "p002"], exclude=["p000"])
    ).eligible_bits()
    assert Inquiry(None, bits).eligible(3).tolist() == [False, False, True]
    with pytest.raises(BadInput, match="Nobody is eligible"):
        Screening.of(NETWORK, request(candidates=[])).eligible_bits()


def test_an_unknown_person_is_answered_with_the_nearest_by_id_or_name():
    with pytest.raises(NotFound, match=r"Nearest: 'p002' \(Person 2\)"):
        NETWORK.person("person 2")


def test_the_default_k_shrinks_to_fit():
    assert [resolve_k(None, people, people) for people in (1, 5, 500)] == [1, 3, 10]
    for k in (0, 6):
        with pytest.raises(BadInput, match="from 1 to 5"):
            resolve_k(k, 5, 5)


def skill_edit(op, skill, **more):
    return {"op": op, "person": "p000", "skill": skill} | more


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([skill_edit("add_skill", "s000")], "already has"),
        ([skill_edit("remove_skill", "s001")], "does not have"),
        ([skill_edit("set_skill_level", "s000")], "needs a `level`"),
        ([{"op": "add_collaboration", "person": "p001", "other": "p000"}], "already collaborate"),
        ([{"op": "add_collaboration", "person": "p001", "other": "p001"}], "themselves"),
        ([{"op": "remove_keyword", "skill": "s001"}], "query does not have"),
        (
            [skill_edit("remove_skill", "s000"), skill_edit("set_skill_level", "s000", level=2)],
            "change the same thing",
        ),
    ],
)
def test_a_contradictory_edit_is_refused(edits, message):
    with pytest.raises(BadInput, match=message):
        resolve_edits(NETWORK, inquiry_for(0).query, request(edits=edits).edits)


def test_described_edits_resolve_to_themselves():
    network, query = random_network(1), inquiry_for(1, 2).query
    sets = random_edit_sets(1, network, query, 40)
    for edits in map(sets.edits, range(len(sets))):
        again = resolve_edits(network, query, describe_edits(network, query, edits))
        assert all(map(np.array_equal, vars(again).values(), vars(edits).values(), strict=True))


def test_a_mistyped_option_is_named():
    with pytest.raises(BadInput, match=r"'exlude' is not an option\. Did you mean 'exclude'"):
        request(exlude=[])
