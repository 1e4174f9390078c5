"""What services know of each other."""

from dataclasses import dataclass
from typing import Protocol

from exes_core.arrays import Floats, Ints
from exes_core.edits import ALL_OPS, Op
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes


@dataclass(frozen=True)
class Traits:
    """What a system declares about itself."""

    forms_teams: bool = False
    responds_to: frozenset[Op] = ALL_OPS
    cheap: bool = False
    """Whether hundreds of thousands of probes are affordable."""
    needs_leader: bool = False
    """The team grows around `Inquiry.leader`, which the caller resolves once."""
    reads_text: bool = False
    """It can answer from `Query.text` or unknown skills, so a query needs no known skill."""


class System(Protocol):
    """A ranker or a team former on one network version. Safe to call from several threads."""

    @property
    def traits(self) -> Traits: ...

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """Run the system once for each edit set."""


class Ranker(System, Protocol):
    """Its outcomes have `ranks`, and list the first `Probes.top` people."""


class TeamFormer(System, Protocol):
    """Its outcomes list the team, leader first, and have no `ranks`."""


class Pruner(Protocol):
    """Knows which edits are plausible on one network version, without asking any system."""

    def skill_similarity(self, skills: Ints) -> Floats:
        """(n_skills,) in [0, 1]: how near each skill's meaning is to the mean of `skills`."""

    def skill_likelihood(self, people: Ints) -> Floats:
        """(people, n_skills) in [0, 1]: how well each skill fits each person's other skills."""

    def link_likelihood(self, people: Ints, others: Ints) -> Floats:
        """(pairs,) in [0, 1]: how likely `people[i]` and `others[i]` are to collaborate."""

    def likely_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        """Two (people, count) arrays: each person's likeliest new collaborators, likeliest first
        and padded with `NOBODY`, and their likelihoods."""

    def missing_skills(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        """As `likely_links`, for skills that each person probably has but the network lacks."""

    def missing_links(self, people: Ints, count: int) -> tuple[Ints, Floats]:
        """As `likely_links`, for collaborations that probably took place but are not recorded."""
