"""Derive skills and collaborations from works, and lay what was given explicitly over them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array

from exes_core.arrays import Floats, Texts, canonical
from exes_core.building.skills import Usage, ones, skills_from_works
from exes_core.building.terms import Terms
from exes_core.network import Network, skill_key
from exes_core.origin import Origin, Records, run_numbers
from exes_core.works import Works

# However old a work is, it still shows that the skill was held.
_LEAST_EFFORT = 1e-6


def derive(ids: Texts, names: Texts, levels: dict[str, float], origin: Origin) -> Network:
    return derive_with_queries(ids, names, levels, origin, None)[0]


def derive_with_queries(
    ids: Texts, names: Texts, levels: dict[str, float], origin: Origin, unseen: Records | None
) -> tuple[Network, csr_array]:
    """The network, and the skills in it that `unseen` works, with the same tokens, call for."""
    records = origin.records
    terms = Terms.learn(records)
    usage = Usage.of(records, terms)
    members = ones(incidence(records, len(ids)))
    effort = incidence(records, len(ids), _efforts(records, origin.recipe.half_life_days))
    derived = skills_from_works(usage, members, effort, origin.recipe)
    skill_names, skills = _overlaid_skills(origin, terms.names, derived)
    numbers = {skill_key(name): number for number, name in enumerate(skill_names)}
    term_skills = np.array([numbers.get(skill_key(name), -1) for name in terms.names], np.int32)

    def called_for(works: Usage) -> csr_array:
        called = works.called_for(term_skills >= 0, usage.rarity())
        return _moved(called, term_skills.tolist(), len(skill_names))

    works = Works(
        ids=records.ids,
        titles=records.titles,
        dates=records.dates,
        members=members,
        skills=called_for(usage),
        terms=Texts.of(
            skill_names[skill] if skill >= 0 else name
            for name, skill in zip(terms.names, term_skills.tolist(), strict=True)
        ),
        term_offsets=records.token_offsets,
        term_ids=terms.of_token[records.token_ids],
    )
    network = Network(
        person_ids=ids,
        person_names=names,
        skill_names=Texts.of(skill_names),
        skills=skills,
        collaborations=_overlaid_collaborations(origin, members),
        works=works if len(records) else None,
        levels=levels,
        origin=origin if len(records) else None,
    )
    return network, works.skills[:0] if unseen is None else called_for(Usage.of(unseen, terms))


def incidence(records: Records, n_people: int, values: Floats | None = None) -> csr_array:
    """(works, people): the sum of `values`, by default ones, over each member's contributions."""
    values = np.ones(len(records.member_ids), np.float32) if values is None else values
    cells = (run_numbers(records.member_offsets), records.member_ids)
    return canonical(coo_array((values, cells), shape=(len(records), n_people)))


def _efforts(records: Records, half_life_days: float | None) -> Floats:
    """Age counts from the newest contribution, not from today, so that a network never changes."""
    efforts = np.ones(len(records.member_ids), np.float32)
    dated = ~np.isnat(records.member_dates)
    if half_life_days is not None and dated.any():
        days = records.member_dates[dated].view(np.int64)
        efforts[dated] = np.maximum(0.5 ** ((days.max() - days) / half_life_days), _LEAST_EFFORT)
    return efforts


def _overlaid_skills(
    origin: Origin, term_names: list[str], derived: csr_array
) -> tuple[list[str], csr_array]:
    """The skills that someone holds. A given weight, or spelling, overrules a derived one."""
    names = {skill_key(name): name for name in (*term_names, *origin.skill_names)}
    numbers = {key: number for number, key in enumerate(sorted(names))}

    def aligned(table: csr_array, columns: Sequence[str]) -> csr_array:
        return _moved(table, [numbers[skill_key(name)] for name in columns], len(numbers))

    skills = _overlaid(aligned(derived, term_names), aligned(origin.skills, origin.skill_names))
    held = np.bincount(skills.indices, minlength=len(numbers)) > 0
    kept = [names[key] for key, is_held in zip(numbers, held, strict=True) if is_held]
    return kept, _moved(skills, (np.cumsum(held) - 1).tolist(), len(kept))


def _overlaid_collaborations(origin: Origin, members: csr_array) -> csr_array:
    teams = members[np.flatnonzero(np.diff(members.indptr) <= origin.recipe.max_members)]
    shared = (teams.T @ teams).tocoo()
    shared.data = (shared.row != shared.col).astype(np.float32)
    return _overlaid(canonical(shared), origin.collaborations)


def _overlaid(derived: csr_array, given: csr_array) -> csr_array:
    result = derived - derived.multiply(ones(given)) + given if derived.nnz else given.copy()
    result.data = np.maximum(result.data, 0)
    return canonical(result)


def _moved(table: csr_array, columns: list[int], width: int) -> csr_array:
    indices = np.array(columns, np.int32)[table.indices]
    return canonical(csr_array((table.data, indices, table.indptr), (table.shape[0], width)))
