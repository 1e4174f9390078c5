from dataclasses import replace

import pytest

from exes_client.errors import ExesError
from exes_client.schemas.imports import ImportOptions, UpdateRequest
from exes_ingest.building import Work
from exes_ingest.building.updating import updated
from tests.support.building import network_from_works
from tests.support.importing import PLAIN, pairs, profiles, random_works, version


def change(network, **changes):
    return updated(network, UpdateRequest(**changes))[0]


def test_an_update_equals_importing_the_changed_tables(load):
    network = change(
        load(PLAIN)[0],
        add_people=[{"id": "p5", "name": "Eve"}, {"id": "7", "name": "Bo"}],
        remove_people=["p3"],
        add_skills=[
            {"person": "p5", "skill": " sql", "level": 2},
            {"person": "7", "skill": "SQL", "level": 4},
            {"person": "007", "skill": "SQL"},
        ],
        remove_skills=[{"person": "7", "skill": "c#"}],
        add_collaborations=[{"person": "p5", "other": "7"}],
        remove_collaborations=[{"person": "7", "other": "007"}],
    )
    expected = {
        "people.csv": "id,name\n007,Zoë Añón\n7,Bo\np4,Di Park\np5,Eve\n",
        "skills.csv": "person,skill,level\n007,SQL,3\n007,C++,1.5\n7,SQL,4\np5,SQL,2\n",
        "collaborations.csv": "source,target\n7,p5\n",
    }
    assert version(network) == version(load(expected)[0])


@pytest.mark.parametrize("seed", range(3))
def test_an_update_equals_importing_the_changed_works(seed):
    works, options = random_works(seed), ImportOptions(skills_per_person=4, max_members=3)
    everyone = {member: "" for work in works for member in work.members}
    network = change(
        network_from_works(works[:40], options, everyone),
        remove_works=[work.id for work in works[:10]],
        add_works=[
            {"id": w.id, "title": w.title, "abstract": w.text, "tags": w.tags, "members": w.members}
            for w in works[40:]
        ],
    )
    assert version(network) == version(network_from_works(works[10:], options, everyone))


def test_removing_someone_equals_their_never_having_been_there():
    works = random_works(4)
    without = [replace(work, members=set(work.members) - {"p3"}) for work in works]
    network = change(network_from_works(works), remove_people=["p3"])
    assert version(network) == version(network_from_works(without))


def test_what_was_derived_stays_removed_until_it_is_added_again():
    skill, pair = [{"person": "a", "skill": "go"}], [{"person": "b", "other": "a"}]
    network = network_from_works([Work("1", ["a", "b"], tags=["go"])])
    network = change(network, remove_skills=skill, remove_collaborations=pair)
    network = change(network, add_works=[{"id": "2", "members": ["a", "b"], "tags": ["go"]}])
    assert (profiles(network), pairs(network)) == ({"a": {}, "b": {"go": 2}}, set())
    network = change(network, add_skills=skill, add_collaborations=pair)
    assert (profiles(network)["a"], pairs(network)) == ({"go": 2}, {("a", "b")})


def test_a_removed_person_leaves_no_trace():
    name = "Quillon Vëxmoor"
    works = [
        Work("qv8841-notes", ["qv8841", "b"], f"{name}'s parser", "Ask Vëxmoor, or QV8841."),
        Work("2", ["b"], "qv8841/parser", tags=["qv8841-tools", "QuillonVëxmoor", "go"]),
        Work("3", ["b"], f"In honour of {name.upper()}", "As Quillon showed, lattices help."),
        Work("4", ["qv8841"], "Alone"),
    ]
    network = network_from_works(works, names={"qv8841": name})
    network = change(network, add_skills=[{"person": "b", "skill": f"The {name} method"}])
    network, report = updated(network, UpdateRequest(remove_people=["qv8841"]))
    bundle = network.to_bundle()
    stored = b"".join(array.tobytes() for array in bundle.arrays.values()).decode(errors="ignore")
    everything = f"{stored}{bundle.meta}{report.dropped}{report.notes}".casefold()
    assert [word for word in ("qv8841", "quillon", "xmoor") if word in everything] == []
    assert set(profiles(network)["b"]) == {"parser", "ask", "go", "honour", "lattices"}
    assert list(network.works.ids) == ["2", "3", "removed-1"]


def test_a_name_that_is_also_a_common_skill_takes_nothing_from_others():
    works = [Work(str(n), [f"p{n}"], "Ruby 7 tips", tags=["ruby"]) for n in range(3)]
    network = network_from_works(works, names={"7": "Ruby"})
    network, report = updated(network, UpdateRequest(remove_people=["7"]))
    assert version(network) == version(network_from_works(works))
    assert "also a word or skill" in report.notes[0]


def test_one_update_can_replace_a_person(load):
    network = change(load(PLAIN)[0], remove_people=["7"], add_people=[{"id": "7", "name": "New"}])
    assert (profiles(network)["7"], pairs(network), network.person_names[1]) == ({}, set(), "New")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "The update is empty"),
        ({"remove_people": ["p33"]}, "No person has the id 'p33'. Nearest: 'p3'"),
        ({"remove_people": ["007", "7", "p3", "p4"]}, "would have no people"),
        ({"remove_works": ["w"]}, "no past works"),
        ({"remove_skills": [{"person": "p4", "skill": "SQL"}]}, "does not have 'SQL'"),
        ({"remove_collaborations": [{"person": "p4", "other": "7"}]}, "do not collaborate"),
        ({"add_collaborations": [{"person": "7", "other": "7"}]}, "with themselves"),
        ({"add_skills": [{"person": "x", "skill": "Go"}]}, "No person has the id 'x'"),
        ({"add_skills": [{"person": "7", "skill": " "}]}, "is blank"),
        ({"add_skills": [{"person": "7", "skill": "Go", "level": "guru"}]}, "No level is named"),
        ({"add_works": [{"id": "w", "members": ["7"]}] * 2}, "has the id 'w' already"),
        (
            {"remove_people": ["7"], "add_skills": [{"person": "7", "skill": "Go"}]},
            "removes '7' and also adds",
        ),
    ],
)
def test_a_change_that_cannot_apply_is_refused(load, changes, message):
    with pytest.raises(ExesError, match=message):
        change(load(PLAIN)[0], **changes)
