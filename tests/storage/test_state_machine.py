"""Imports, updates, trainings, deletions and erasures, with crashes, beside a plain model."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import exes
from tests.support.erasing import unpacked_file
from tests.support.storing import current_model

IDS = [f"person-{letter}" for letter in "abcd"]
PEOPLE, SKILLS = st.sampled_from(IDS), st.sampled_from(["Go", "SQL", "R"])
CRASHES = st.one_of(st.none(), st.integers(0, 12), st.integers(0, 60))
ALWAYS = frozenset({("keeper", "C"), ("other", "C")})
LINK = "source,target\nkeeper,other\n"


class Crash(BaseException):
    pass


@dataclass(frozen=True)
class Version:
    held: frozenset
    """(person, skill). Everyone has a skill."""
    trained: bool = False


class Network(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(mkdtemp(prefix="exes-states-"))
        self.home = self.folder / "home"
        self.reader = exes.Workspace(self.home)
        self.versions, self.erased, self.ids = [], set(), {}

    def teardown(self):
        shutil.rmtree(self.folder)

    def crashed(self, at, action):
        """Run it in a new workspace, which dies at its write number `at` and cleans nothing up."""
        writes, dead = count(), []

        def mortal(real):
            def write(*arguments, **options):
                if dead or next(writes) == at:
                    dead.append(True)
                    raise Crash
                return real(*arguments, **options)

            return write

        with (
            patch.multiple(
                os,
                **{
                    n: mortal(getattr(os, n))
                    for n in ("fsync", "rename", "replace", "unlink", "rmdir")
                },
            ),
            patch("exes_platform.storage.catalogue_files._TURN_SECONDS", 0),
            suppress(Crash),
        ):
            action(exes.Workspace(self.home))
        return bool(dead)

    def stored(self):
        if not self.reader.networks():
            return []
        found = []
        for entry in self.reader.tenant.store.catalogue("net").versions:
            people = self.reader.export("net", entry.version).people
            held = frozenset((person.id, skill) for person in people for skill in person.skills)
            assert len(people) == len({person for person, _ in held})
            found.append(Version(held, "links" in entry.models))
            self.ids[entry.version] = held
        return found

    def change(self, crash, action, after):
        """All or nothing."""
        before = self.versions
        self.versions = self.stored() if self.crashed(crash, action) else after
        assert self.versions in (before, after)

    def with_current(self, held):
        held = frozenset(cell for cell in held if cell[0] not in self.erased)
        kin = [*self.versions[-1:], *(each for each in self.versions if each.held == held)]
        others = [each for each in self.versions if each.held != held]
        return [*others, Version(held, any(each.trained for each in kin))]

    @initialize()
    def start(self):
        self.import_({(IDS[0], "Go"), (IDS[1], "SQL")}, None)

    @rule(cells=st.sets(st.tuples(PEOPLE, SKILLS), max_size=5), crash=CRASHES)
    def import_(self, cells, crash):
        tables = {
            "s.csv": "person,skill\n" + "".join(f"{p},{s}\n" for p, s in cells | ALWAYS),
            "c.csv": LINK,
        }
        for name, text in tables.items():
            (self.folder / name).write_text(text)
        paths = [self.folder / name for name in tables]
        self.change(
            crash, lambda w: w.import_network("net", *paths), self.with_current(cells | ALWAYS)
        )

    @precondition(lambda self: self.versions)
    @rule(person=PEOPLE, skill=SKILLS, leaving=st.none() | PEOPLE, crash=CRASHES)
    def update(self, person, skill, leaving, crash):
        held = self.versions[-1].held
        gone = {leaving} & {each for each, _ in held}
        changes = {
            "add_people": [{"id": person}],
            "add_skills": [{"person": person, "skill": skill}],
        }
        after = self.with_current(
            {cell for cell in held if cell[0] not in gone} | {(person, skill)}
        )
        self.change(crash, lambda w: w.update("net", remove_people=list(gone), **changes), after)

    @precondition(lambda self: self.versions)
    @rule(crash=CRASHES)
    def train(self, crash):
        after = [*self.versions[:-1], Version(self.versions[-1].held, trained=True)]
        self.change(crash, lambda w: w.train("net", "links", steps=1, dimensions=2), after)

    @precondition(lambda self: len(self.versions) > 1)
    @rule(place=st.integers(0, 9), crash=CRASHES)
    def delete_version(self, place, crash):
        place %= len(self.versions)
        version = self.reader.versions("net")[place].version
        after = self.versions[:place] + self.versions[place + 1 :]
        self.change(crash, lambda w: w.delete("net", version), after)

    @precondition(lambda self: len(self.versions) > 2)
    @rule(crash=CRASHES)
    def delete_network(self, crash):
        self.change(crash, lambda w: w.delete("net"), [])

    @precondition(lambda self: any(each.held - ALWAYS for each in self.versions))
    @rule(place=st.integers(0, 9), crash=CRASHES)
    def erase(self, place, crash):
        people = sorted({person for each in self.versions for person, _ in each.held - ALWAYS})
        person = people[place % len(people)]
        old_ids = {each.version: self.ids[each.version] for each in self.reader.versions("net")}
        if self.crashed(crash, lambda w: w.erase("net", person)):
            with suppress(exes.NotFound):  # It may have died with nothing left to do.
                self.crashed(None, lambda w: w.erase("net", person))
        self.erased.add(person)

        def without(held):
            return frozenset(cell for cell in held if cell[0] != person)

        rest = [Version(without(each.held), each.trained) for each in self.versions]
        self.versions = [
            v for n, v in enumerate(rest) if v.held not in [w.held for w in rest[n + 1 :]]
        ]
        for old, held in old_ids.items():
            people = self.reader.export("net", old).people
            assert {(each.id, skill) for each in people for skill in each.skills} == without(held)
        for path in self.home.rglob("*"):
            if path.is_file() and path.name != "reserve":
                assert person.encode() not in unpacked_file(path.read_bytes()), path

    @precondition(lambda self: self.erased)
    @rule()
    def readmit(self):
        self.erased.remove(person := min(self.erased))
        self.crashed(None, lambda w: w.readmit("net", person))

    @rule()
    def lose_the_cache(self):
        shutil.rmtree(self.home / "cache", ignore_errors=True)
        self.reader = exes.Workspace(self.home)

    @invariant()
    def matches_the_model(self):
        assert self.stored() == self.versions
        if self.versions and self.versions[-1].trained:
            vectors = current_model(self.reader.tenant.store, "net", "links").arrays["vectors"]
            assert len(vectors) == len({person for person, _ in self.versions[-1].held})


TestNetwork = Network.TestCase
TestNetwork.settings = settings(
    max_examples=25, stateful_step_count=25, deadline=None, derandomize=True, database=None
)
