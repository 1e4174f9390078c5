"""Derive skills and collaborations from works, then override them with explicit data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Ints, Texts, canonical
from exes_core.cleaning import skill_key
from exes_core.derivation.contributions import efforts_of, incidence, newest_day
from exes_core.derivation.skill_extraction import TermUsage, Vocabulary, ones, skills_from_works
from exes_core.derivation.terms import UNUSED, Terms
from exes_core.network import Network
from exes_core.origin import Origin, Records
from exes_core.works import Works


class Derivation:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        records, n_people = origin.records, origin.skills.shape[0]
        self._terms = Terms.learn(records)
        self._usage = TermUsage.of(records, self._terms)
        self._members = ones(incidence(records, n_people))
        recipe, usage = origin.recipe, self._usage
        efforts = efforts_of(records, recipe.half_life_days, newest_day(records))
        effort, vocabulary = incidence(records, n_people, efforts), Vocabulary.learn(usage, recipe)
        derived, _ = skills_from_works(usage, self._members, effort, recipe, vocabulary)
        self._skill_names, self._skills = _overlaid_skills(origin, self._terms.names, derived)
        self._numbers = {skill_key(name): n for n, name in enumerate(self._skill_names)}
        self._term_skills = self._skills_named(self._terms.names)

    def network(self, ids: Texts, names: Texts, levels: dict[str, float]) -> Network:
        has_works = bool(len(self._origin.records))
        return Network(
            person_ids=ids,
            person_names=names,
            skill_names=Texts.of(self._skill_names),
            skills=self._skills,
            collaborations=_overlaid_collaborations(self._origin, self._members),
            works=self._works() if has_works else None,
            levels=levels,
            origin=self._origin if has_works else None,
        )

    def queries(self, unseen: Records) -> csr_array:
        """The skills that held-out works call for. `unseen` must use the origin's token list."""
        terms, is_skill = self._terms.of_token, self._term_skills != UNUSED
        skills = np.append(self._term_skills, UNUSED)[terms]
        # A word that no remaining work uses may still name a skill that was given.
        new = np.flatnonzero(terms == UNUSED)
        skills[new] = self._skills_named(unseen.tokens.take(new))
        known = self._usage.rarity()
        rarity = np.full(len(self._skill_names), known.max(initial=1))
        rarity[self._term_skills[is_skill]] = known[is_skill]
        usage = TermUsage.of(unseen, Terms(self._skill_names, skills))
        return canonical(usage.called_for(np.ones(len(rarity), bool), rarity))

    def _skills_named(self, names: Sequence[str]) -> Ints:
        return np.array([self._numbers.get(skill_key(name), UNUSED) for name in names], np.int32)

    def _works(self) -> Works:
        records, skills = self._origin.records, self._term_skills.tolist()
        called = self._usage.called_for(self._term_skills != UNUSED, self._usage.rarity())
        return Works(
            ids=records.ids,
            titles=records.titles,
            dates=records.dates,
            members=self._members,
            skills=_moved(called, skills, len(self._skill_names)),
            terms=Texts.of(
                name if skill == UNUSED else self._skill_names[skill]
                for name, skill in zip(self._terms.names, skills, strict=True)
            ),
            term_offsets=records.token_offsets,
            term_ids=self._terms.of_token[records.token_ids],
        )


def with_given(
    old: Network, numbers: Ints, origin: Origin, ids: Texts, names: Texts
) -> Network | None:
    """A shortcut for `Derivation` when the works are unchanged. None if a full one is needed.

    `numbers` renumbers the old people. An explicit value that overrode a derived one must still be
    in `origin`, since the derived one is not stored.
    """
    assert old.origin is not None and old.works is not None
    to_new = csr_array(
        (np.ones(len(numbers), np.float32), (numbers, range(len(numbers)))),
        (len(ids), len(numbers)),
    )
    spelled = [old.find_skill(name) for name in old.origin.skill_names]
    cells = old.origin.skills.tocoo()
    columns = np.array([UNUSED if skill is None else skill for skill in spelled], int)[cells.col]
    held = columns != UNUSED
    hiding = csr_array((cells.data[held], (cells.row[held], columns[held])), old.skills.shape)
    derived = canonical(to_new @ _without(old.skills, hiding))
    skill_names, skills = _overlaid_skills(origin, list(old.skill_names), derived)
    # If a term becomes or stops being a skill, or is respelt, every work's skills may change.
    changed = set(skill_names).symmetric_difference(old.skill_names)
    changed |= set(old.origin.skill_names).difference(origin.skill_names)
    if changed and not set(map(skill_key, changed)).isdisjoint(map(skill_key, old.works.terms)):
        return None
    places = {name: number for number, name in enumerate(skill_names)}
    moves = [places.get(name, UNUSED) for name in old.skill_names]
    shared = to_new @ _without(old.collaborations, old.origin.collaborations) @ to_new.T
    return replace(
        old,
        person_ids=ids,
        person_names=names,
        skill_names=Texts.of(skill_names),
        skills=skills,
        collaborations=_overlaid(canonical(shared), origin.collaborations),
        works=replace(
            old.works,
            members=_moved(old.works.members, numbers.tolist(), len(ids)),
            skills=_moved(old.works.skills, moves, len(skill_names)),
        ),
        origin=origin,
    )


def _overlaid_skills(
    origin: Origin, term_names: Sequence[str], derived: csr_array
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
    result = _without(derived, given) + given if derived.nnz else given.copy()
    result.data = np.maximum(result.data, 0)
    return canonical(result)


def _without(table: csr_array, cells: csr_array) -> csr_array:
    return table - table.multiply(ones(cells))


def _moved(table: csr_array, columns: list[int], width: int) -> csr_array:
    indices = np.array(columns, np.int32)[table.indices]
    return canonical(csr_array((table.data, indices, table.indptr), (table.shape[0], width)))
