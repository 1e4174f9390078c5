"""Models for the built-in rankers, and plain versions of them to test the engine against."""

from dataclasses import fields

import numpy as np

from benchmarks.unit import dense_pass
from exes_core.bundle import Bundle
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.progress import SILENT
from exes_ingest.building import Work
from exes_platform.systems import SYSTEMS
from exes_ranker.rankers.gcn.definition import GCN, GcnSettings
from exes_ranker.rankers.gcn.encoding import FIRST_GRID
from exes_ranker.rankers.match.encoding import MATCH_SPREAD
from tests.support.building import network_from_works
from tests.support.networks import random_edit_sets


def random_gcn(seed, n_skills, hidden=24, embedding=6):
    """Weights so large and mixed in sign that edits switch many hidden units on and off."""
    rng = np.random.default_rng(seed)
    shapes = {
        "first": (n_skills, hidden),
        "bias": hidden,
        "second": (embedding, hidden),
        "keywords": (n_skills, embedding),
        "gains": n_skills,
        "spread": 1,
    }
    arrays = {name: rng.normal(0, 0.4, shape).astype(np.float32) for name, shape in shapes.items()}
    arrays["first"] = np.rint(arrays["first"] * FIRST_GRID) / FIRST_GRID
    arrays["gains"], arrays["spread"] = abs(arrays["gains"]), abs(arrays["spread"])
    return Bundle(arrays, {"usual_weight": 2.0})


def plain_gcn(model):
    return lambda network, query: dense_pass(network, model, query, np.float64)()


def plain_match(network, query):
    levels, own = network.skills.toarray().astype(float), np.zeros(network.n_people)
    for keyword in query.keywords:
        if keyword.skill < network.n_skills:
            held = levels[:, keyword.skill]
            own += keyword.weight * held * (held >= keyword.least)
    links = network.collaborations.toarray().astype(float)
    reach = (links.sum(axis=1) + 1) ** -0.5
    return own + MATCH_SPREAD * reach * (links @ (reach * own))


def awkward_inquiry(seed, network):
    """Weights and an unknown keyword; for some seeds a least level or ineligible people."""
    rng = np.random.default_rng(seed)
    skills = rng.choice(network.n_skills, 3, replace=False).tolist()
    keywords = (
        Keyword(skills[0], 0.3),
        Keyword(network.n_skills),
        Keyword(skills[1], 5.0, least=3.0 * (seed % 3 == 1)),
        Keyword(skills[2]),
    )
    eligible = np.packbits(rng.random(network.n_people) < 0.7).tobytes() if seed % 2 else None
    return Inquiry(Query(keywords, unknown=("unheard of",)), eligible)


def edit_sets(seed, network, inquiry, count, **options):
    known = tuple(k for k in inquiry.query.keywords if k.skill < network.n_skills)
    return random_edit_sets(seed, network, Query(known), count, **options)


def assert_identical(one, other):
    for field in fields(one):
        first, second = getattr(one, field.name), getattr(other, field.name)
        np.testing.assert_array_equal(first, second, err_msg=field.name, strict=True)
        assert first.tobytes() == second.tobytes(), field.name


def organisation(seed, people=120, works=600, fields=12):
    """Each generated work has members from one field, one of its six tags, and two common tags."""
    rng = np.random.default_rng(seed)
    made = []
    for number in range(works):
        field = rng.integers(fields)
        members = rng.choice(np.arange(field, people, fields), 2)
        tags = [f"f{field}-{rng.integers(6)}", *(f"common{n}" for n in rng.integers(4, size=2))]
        made.append(Work(f"w{number}", [f"p{member:04}" for member in members], tags=tags))
    return network_from_works(made)


def quick_gcn(network, seed=0, **options):
    settings = GcnSettings(**{"steps": 30, "hidden": 16, "embedding": 8} | options)
    return GCN.trainer.prepare(
        SYSTEMS["gcn"].trainer.train(network, settings, seed, SILENT), network
    )
