"""What the explainer may ask about which edits are plausible."""

from typing import Protocol

from exes_core.arrays import Floats, Ints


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
