import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from exes_client.schemas.imports import ImportOptions, UpdateRequest
from exes_ingest.building.updating import updated
from exes_platform.storage.deltas import difference, patched
from tests.support.building import network_from_works
from tests.support.importing import random_works
from tests.support.networks import random_network
from tests.support.storing import saved_and_read

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
NETWORKS = st.one_of(
    st.builds(random_network, st.integers(0, 3), st.integers(6, 12), st.integers(2, 8)),
    st.builds(
        lambda seed, start, end: network_from_works(random_works(seed)[start:end]),
        *(st.integers(0, 1), st.integers(0, 5), st.integers(40, 45)),
    ),
)


@quick
@given(NETWORKS, NETWORKS)
def test_a_delta_gives_back_any_network_from_any_other(old, new):
    old, new = old.to_bundle(), new.to_bundle()
    delta = saved_and_read(difference(old, new))
    assert patched(old, delta).content_hash() == new.content_hash()


def test_arrays_that_a_later_release_adds_are_kept():
    old, new = random_network(0).to_bundle(), random_network(0, people=31).to_bundle()
    old.arrays |= {"same": np.arange(3), "gone": np.ones(2), "changed": np.eye(2)}
    new.arrays |= {"same": np.arange(3), "added": np.ones(2, bool), "changed": np.eye(3)}
    assert patched(old, saved_and_read(difference(old, new))).content_hash() == new.content_hash()


@quick
@given(st.integers(0, 2**32))
def test_an_update_that_leaves_the_works_alone_equals_deriving_afresh(seed):
    rng = np.random.default_rng(seed)
    options = ImportOptions(skills_per_person=4, max_members=3, max_words=30)
    network = network_from_works(random_works(seed % 3), options)
    names = ["Go", "go", "TAG1", "tag2", "Topic3", "topic70", "Rust"]
    for turn in range(8):
        people = list(network.person_ids)
        one, other = rng.choice(len(people), 2, replace=False)
        held, linked = network.skills_of(one), network.collaborators(one)
        choices = [
            {"add_people": [{"id": f"p{rng.integers(40)}x", "name": f"N{turn}"}]},
            {"add_skills": [{"person": people[one], "skill": rng.choice(names), "level": 2}]},
            {"add_collaborations": [{"person": people[one], "other": people[other]}]},
            *(
                {"remove_skills": [{"person": people[one], "skill": network.skill_names[s]}]}
                for s in held[:2]
            ),
            *(
                {"remove_collaborations": [{"person": people[one], "other": people[p]}]}
                for p in linked[:1]
            ),
        ]
        request = UpdateRequest(**choices[rng.integers(len(choices))])
        # Having something to scrub, even what is nowhere, takes the long way.
        slow = updated(network, request, ["nobody-at-all"])[0]
        network = updated(network, request)[0]
        assert network.to_bundle().content_hash() == slow.to_bundle().content_hash()
