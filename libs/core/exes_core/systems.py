"""A system is anything that answers probes: a ranker or a team former."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

from exes_client.errors import BadInput
from exes_client.schemas.connections import Declarations
from exes_core.edits import COLLABORATIONS, FAMILIES, KEYWORDS, SKILLS, EditSets, Family, Operation
from exes_core.edits.dispatch import family_of, operation
from exes_core.inquiry import Inquiry
from exes_core.probes import Outcomes, Probes


@dataclass(frozen=True)
class Traits:
    """What a system declares about itself."""

    forms_teams: bool = False
    families: frozenset[Family] = frozenset({SKILLS, KEYWORDS, COLLABORATIONS})
    """The edits that it can be sent. It must opt in to any other family."""
    ignores: frozenset[Operation] = frozenset()
    """Those of them that cannot change its answer."""
    cheap: bool = False
    """Whether hundreds of thousands of probes are affordable."""
    needs_leader: bool = False
    """The team grows around `Inquiry.leader`, which the caller resolves once."""
    reads_text: bool = False
    """It can answer from `Query.text` or unknown skills, so a query needs no known skill."""

    @classmethod
    def declared(cls, declarations: Declarations) -> Self:
        """Those of a customer's own system."""
        return cls(
            forms_teams=declarations.forms_teams,
            families=frozenset(map(FAMILIES.named, declarations.families)),
            ignores=frozenset(map(operation, declarations.ignores)),
            cheap=declarations.cheap,
            needs_leader=declarations.needs_leader,
            reads_text=True,
        )

    @cached_property
    def responds_to(self) -> frozenset[Operation]:
        return frozenset(op for family in self.families for op in family.operations) - self.ignores

    def admit(self, sets: EditSets) -> None:
        """Refuse an edit of another family, which the system would misread or pass over."""
        taken = sets.table.among(op for family in self.families for op in family.operations)
        if not taken.all() and len(strays := sets.indices[~taken[sets.indices]]):
            family = family_of(sets.table.op[strays[0]])
            raise BadInput(f"This system takes no edits to {family.noun}. Leave them out.")


class System(Protocol):
    """A ranker or a team former on one network version. Safe to call from several threads."""

    @property
    def traits(self) -> Traits: ...

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        """Run the system once for each edit set. A ranker's outcomes have `ranks`, and list the
        first `Probes.top` people. A former's list the team, leader first."""
