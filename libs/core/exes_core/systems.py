"""A system is anything that answers probes: a ranker or a team former."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Protocol, Self

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code, Declarations
from exes_core.edits import (
    ATTRIBUTES,
    COLLABORATIONS,
    FAMILIES,
    KEYWORDS,
    SKILLS,
    TEXT,
    WORKS,
    EditSets,
    Family,
    Operation,
)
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
    zero_is_no_match: bool = False
    """It gives 0 to exactly those whom nothing in the query points to."""
    most_query_probes: float = inf
    """A limit on the default budget for edits of the query, if only those are costly."""
    may_vary: bool = False
    """The same probe might get another answer."""

    @classmethod
    def declared(cls, declarations: Declarations) -> Self:
        """Those of a customer's own system."""
        if declarations.rerank:  # What it declares holds for its scorer alone.
            return cls.declared(Code(scorer=declarations.rerank, cheap=declarations.cheap))
        plain = declarations.sees_edited_records
        usual = cls.families | ({WORKS, ATTRIBUTES, TEXT} if plain else set())
        named = declarations.families
        return cls(
            forms_teams=declarations.forms_teams,
            families=usual if named is None else frozenset(map(FAMILIES.named, named)),
            ignores=frozenset(map(operation, declarations.ignores)),
            cheap=declarations.cheap,
            may_vary=True,
            needs_leader=declarations.needs_leader,
            reads_text=not (declarations.skills_only or getattr(declarations, "module", None)),
        )

    @cached_property
    def responds_to(self) -> frozenset[Operation]:
        return frozenset(op for family in self.families for op in family.operations) - self.ignores

    def around(self, **own: Any) -> Traits:
        """Those of a team former that passes its edits on to a ranker with these."""
        families = self.families & {SKILLS, KEYWORDS, COLLABORATIONS, WORKS, ATTRIBUTES, TEXT}
        passed_on: dict[str, Any] = {
            "cheap": self.cheap,
            "may_vary": self.may_vary,
            "reads_text": self.reads_text,
            "most_query_probes": self.most_query_probes,
        }
        return Traits(True, families, **passed_on | own)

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
