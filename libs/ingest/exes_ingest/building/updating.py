"""Make a new network from an old one and a list of changes."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from itertools import compress

import numpy as np
from scipy.sparse import triu

from exes_client.errors import BadInput, NotFound, did_you_mean
from exes_client.schemas.imports import Collaboration, ImportOptions, NewMember, UpdateRequest
from exes_core.arrays import Bools, Ints
from exes_core.attributes import value_text
from exes_core.cleaning import clean, skill_key
from exes_core.network import Network
from exes_core.origin import DENIED
from exes_ingest.building.assembly import assemble
from exes_ingest.building.draft import NetworkDraft, Work
from exes_ingest.building.report import Report
from exes_ingest.building.scrubbing import Scrubber
from exes_ingest.cells.dates import parse_date


def updated(
    network: Network, request: UpdateRequest, scrub: Sequence[str] = ()
) -> tuple[Network, Report]:
    """Apply an update, deriving skills and collaborations again with the import's settings.

    `scrub` lists extra ids and names to remove from all text, such as a person's former names.
    """
    if not scrub and not any(changes for _, changes in request):
        raise BadInput("The update is empty. Name something to add or remove.")
    update = _Update(network, request, scrub)
    same_works = network.origin and not (
        scrub
        or request.remove_people
        or request.add_works
        or request.remove_works
        or request.add_aliases
    )
    if not same_works:
        update.carry_works()
    update.add_people_and_works()
    update.carry_skills()
    update.carry_collaborations()
    update.carry_attributes()
    update.carry_aliases()
    return assemble(update.draft, network if same_works else None), update.draft.report


class _Update:
    """People keep their old numbers in the draft, and new ones follow."""

    def __init__(self, network: Network, request: UpdateRequest, scrub: Sequence[str]) -> None:
        self.network, self.request = network, request
        self.given = network.origin or network
        self.draft = NetworkDraft(
            ImportOptions(**asdict(network.origin.recipe) if network.origin else {})
        )
        self.draft.levels.update(network.levels)
        self.draft.removed = sorted({network.person(each) for each in request.remove_people})
        ids = list(network.person_ids)
        for person in self.draft.removed:
            # Rename to an impossible id (with a line break), so that the real id can be added
            # again.
            ids[person] = f"\n{person}"
        self.draft.list_people(ids, list(network.person_names))
        self.scrubber = Scrubber(network, self.draft.removed, scrub)
        if self.scrubber.kept:
            self.draft.report.notes.append(
                "A removed id or name is also a word or skill that others use, and stays as such."
            )

    def carry_works(self) -> None:
        origin = self.network.origin
        numbers = {work: n for n, work in enumerate(origin.records.ids)} if origin else {}
        for work in self.request.remove_works:
            if work not in numbers:
                self.network.past_works().number(work)
        if origin:
            kept = np.ones(len(numbers), bool)
            kept[[numbers[work] for work in self.request.remove_works]] = False
            self.draft.works.extend(
                self.scrubber.records(origin.records.take(np.flatnonzero(kept)))
            )

    def add_people_and_works(self) -> None:
        for person in self.request.add_people:
            person_id = _cleaned(person.id)
            self.draft.list_people([person_id], [""])
            if person.name:
                self.draft.listed[person_id] = clean(person.name)
        for work in self.request.add_works:
            if _cleaned(work.id) in self.draft.works:
                raise BadInput(
                    f"A work has the id {work.id!r} already. To replace it, also remove it."
                )
            members = [NewMember(id=m) if isinstance(m, str) else m for m in work.members]
            for member in members:
                self.draft.meet(_cleaned(member.id), clean(member.name or ""))
            year = date(work.year, 1, 1) if work.year else None
            day = parse_date(work.date) if work.date else year
            own = any(member.text or member.link or member.date for member in members)
            self.draft.works.add(
                Work(
                    id=clean(work.id),
                    members=[clean(member.id) for member in members],
                    title=clean(work.title),
                    text=work.abstract,
                    tags=list(map(clean, work.tags)),
                    day=day,
                    link=clean(work.link),
                    member_days=[parse_date(m.date) if m.date else day for m in members]
                    if own
                    else None,
                    member_texts=[member.text for member in members] * own,
                    member_links=[clean(member.link) for member in members] * own,
                )
            )

    def carry_skills(self) -> None:
        network, draft = self.network, self.draft
        draft.skill_names.of(self.given.skill_names)
        spellings = {skill_key(n): n for n in (*network.skill_names, *self.given.skill_names)}
        changes: dict[tuple[int, int], float] = {}

        def number_of(name: str) -> int:
            if (known := network.find_skill(name)) is not None:  # It may be an alias.
                name = network.skill_names[known]
            return draft.skill_names[spellings.setdefault(skill_key(name), name)]

        works = np.bincount(
            network.works.members.indices if network.works else np.empty(0, int),
            minlength=network.n_people,
        )
        for removal in self.request.remove_skills:
            person = network.person(removal.person)
            if network.skill(removal.skill) not in network.skills_of(person):
                raise BadInput(
                    f"{removal.person!r} does not have {removal.skill!r}. Leave that removal out."
                )
            changes[person, number_of(removal.skill)] = DENIED if works[person] else 0
        for addition in self.request.add_skills:
            person, name = self._person(addition.person), _cleaned(addition.skill)
            weight = self._old_weight(person, name) or network.usual_weight
            level = addition.level
            changes[person, number_of(name)] = weight if level is None else network.weight_of(level)
        old = self.given.skills.tocoo()
        kept = ~self.scrubber.names_someone(self.given.skill_names)[old.col]
        draft.report.drop("skills held", "named after a removed person", np.count_nonzero(~kept))
        kept &= ~_among(old.row, old.col, list(changes))
        draft.skills.append((old.row[kept], old.col[kept], old.data[kept]))
        changes = {cell: weight for cell, weight in changes.items() if weight}
        draft.skills.append((*_ends(list(changes)), np.array(list(changes.values()), np.float32)))

    def _old_weight(self, person: int, name: str) -> float:
        skill = self.network.find_skill(name)
        if skill is None or person >= self.network.n_people:
            return 0
        return self.network.weight(person, skill)

    def carry_collaborations(self) -> None:
        network = self.network
        removed = []
        for pair in self.request.remove_collaborations:
            one, other = sorted((network.person(pair.person), network.person(pair.other)))
            if other not in network.collaborators(one):
                raise BadInput(
                    f"{pair.person!r} and {pair.other!r} do not collaborate. Leave that pair out."
                )
            removed.append((one, other))
        added = list(map(self._pair, self.request.add_collaborations))
        old = triu(self.given.collaborations, format="coo")
        kept = ~_among(old.row, old.col, removed + added)
        given, denied = kept & (old.data > 0), kept & (old.data < 0)
        self.draft.collaborations += [(old.row[given], old.col[given]), _ends(added)]
        self.draft.denied_collaborations.append((old.row[denied], old.col[denied]))
        if network.works:
            one_end, other_end = _ends(sorted(set(removed) - set(added)))
            works = network.works.members.T.tocsr()
            shared = works[one_end].multiply(works[other_end]).sum(axis=1) > 0
            self.draft.denied_collaborations.append((one_end[shared], other_end[shared]))

    def carry_attributes(self) -> None:
        columns, attributes = self.draft.attributes, self.network.attributes
        for attribute in attributes or ():
            assert attributes is not None
            gone = self.scrubber.values_of(attribute)
            values = attributes.column(attribute).items()
            columns[attribute.name] = {person: text for person, text in values if text not in gone}
            self.draft.protected |= {attribute.name} if attribute.protected else set()
        for change in self.request.set_attributes:
            column = columns[self.network.kept_attributes().named(change.attribute).name]
            column.pop(person := self._person(change.person), None)
            if change.value is not None and (text := value_text(change.value)):
                column[person] = text

    def carry_aliases(self) -> None:
        network, old = self.network, self.network.aliases
        gone = {skill_key(alias) for alias in compress(old, self.scrubber.names_someone(list(old)))}
        for alias in self.request.remove_aliases:
            if skill_key(alias) not in map(skill_key, old):
                raise NotFound(f"No alias is named {alias!r}.{did_you_mean(alias, old)}")
            gone.add(skill_key(alias))
        gone.update(skill_key(each.alias) for each in self.request.add_aliases)
        self.draft.aliases = {
            alias: skill for alias, skill in old.items() if skill_key(alias) not in gone
        }
        new_skills = {skill_key(each.skill) for each in self.request.add_skills}
        new_skills |= {skill_key(tag) for work in self.request.add_works for tag in work.tags}
        for each in self.request.add_aliases:
            if skill_key(each.skill) not in new_skills:
                network.skill(each.skill)
            self.draft.aliases[_cleaned(each.alias)] = each.skill

    def _pair(self, pair: Collaboration) -> tuple[int, int]:
        one, other = sorted((self._person(pair.person), self._person(pair.other)))
        if one == other:
            raise BadInput(f"{pair.person!r} cannot collaborate with themselves. Name two people.")
        return one, other

    def _person(self, person_id: str) -> int:
        if clean(person_id) not in self.draft.people:
            self.network.person(person_id)
            raise BadInput(f"The update removes {person_id!r} and also adds to them. Keep one.")
        return self.draft.people[clean(person_id)]


def _cleaned(name: str) -> str:
    if not clean(name):
        raise BadInput("An id or a skill in the update is blank. Fill it in.")
    return clean(name)


def _ends(cells: Sequence[tuple[int, int]]) -> tuple[Ints, Ints]:
    rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
    return rows, columns


def _among(rows: Ints, columns: Ints, cells: Sequence[tuple[int, int]]) -> Bools:
    def keys(rows: Ints, columns: Ints) -> Ints:
        return rows.astype(np.int64) << 32 | columns

    return np.isin(keys(rows, columns), keys(*_ends(cells)))
