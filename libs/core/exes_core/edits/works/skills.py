"""The skills that people would have if their works were edited.

They are derived as an import derives them, but with its vocabulary held fixed. So only the edited
people's skills change.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from exes_core.arrays import Array, Bools, Ints, canonical, values_at
from exes_core.bundle import Bundle
from exes_core.computed import VOCABULARY
from exes_core.derivation.contributions import efforts_of, incidence, newest_day
from exes_core.derivation.skill_extraction import TermUsage, Vocabulary, ones, skills_from_works
from exes_core.derivation.terms import UNUSED, Terms
from exes_core.edits.skills.operations import ADD_SKILL, REMOVE_SKILL, SET_SKILL_LEVEL
from exes_core.edits.table import EditTable, SetRows
from exes_core.network import Network


def skill_changes(network: Network, edits: SetRows, adding: Bools) -> SetRows:
    """`edits` are work edits, and `adding` says which of them add."""
    assert network.origin is not None and network.works is not None
    origin, learnt = (
        network.origin,
        network.origin.computed.get(VOCABULARY, partial(_learn, network)),
    )
    # Each edited person of each set is derived as one more person.
    keys, cases = np.unique(edits.sets << 32 | edits.table.person, return_inverse=True)
    sets, people = keys >> 32, (keys & 0xFFFFFFFF).astype(np.int32)
    involved = np.union1d(network.works.of_people[np.unique(people)].indices, edits.table.target)
    records, works = origin.records.take(involved), np.searchsorted(involved, edits.table.target)
    efforts = efforts_of(records, origin.recipe.half_life_days, learnt.meta["newest"])
    effort = incidence(records, network.n_people, efforts)[:, people]

    def cells(rows: Bools) -> csr_array:
        return csr_array(
            (np.ones(rows.sum(), np.float32), (works[rows], cases[rows])), effort.shape
        )

    # A copy is a work of its own, so the copies follow the works as further rows.
    effort = canonical(vstack([effort - effort.multiply(cells(~adding)), cells(adding)]))
    usage = TermUsage.of(records, Terms(network.works.terms, learnt.arrays["of_token"]))
    twice = TermUsage(*(vstack([table] * 2, format="csr") for table in vars(usage).values()))
    vocabulary = Vocabulary(learnt.arrays["tags"], learnt.arrays["words"], learnt.meta["threshold"])
    derived, _ = skills_from_works(twice, ones(effort), effort, origin.recipe, vocabulary)

    def as_skills(table: csr_array, name: str) -> csr_array:
        cells, skills = table.tocoo(), learnt.arrays[name]
        kept = skills[cells.col] != UNUSED
        at = cells.row[kept], skills[cells.col[kept]]
        return csr_array((cells.data[kept], at), (len(people), network.n_skills))

    after, before = as_skills(derived, "term_skills"), network.skills[people]
    differing = ones(canonical(after - before))
    given = ones(as_skills(origin.skills[people], "given_skills"))
    case, skill = (differing - differing.multiply(given)).nonzero()
    old, new = (values_at(table, case, skill) for table in (before, after))
    op = np.where(old == 0, ADD_SKILL, np.where(new == 0, REMOVE_SKILL, SET_SKILL_LEVEL))
    return SetRows(sets[case], EditTable.of(op, people[case], skill, new))


def _learn(network: Network) -> Bundle:
    assert network.origin is not None
    records, recipe = network.origin.records, network.origin.recipe
    terms = Terms.learn(records)
    usage, members = TermUsage.of(records, terms), ones(incidence(records, network.n_people))
    _, vocabulary = skills_from_works(
        usage, members, members, recipe, Vocabulary.learn(usage, recipe)
    )

    def skills(names: Sequence[str]) -> Ints:
        found = map(network.find_skill, names)
        return np.array([UNUSED if skill is None else skill for skill in found], np.int32)

    arrays: dict[str, Array] = {
        "tags": vocabulary.tags,
        "words": vocabulary.words,
        "of_token": terms.of_token,
    }
    arrays |= {
        "term_skills": skills(terms.names),
        "given_skills": skills(network.origin.skill_names),
    }
    return Bundle(arrays, {"threshold": vocabulary.threshold, "newest": newest_day(records)})
