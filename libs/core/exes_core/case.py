"""A question bound to the network and system that will answer it."""

from dataclasses import dataclass

from exes_client.schemas.common import Provenance
from exes_core.inquiry import Inquiry, Query
from exes_core.network import Network
from exes_core.screening import Screening
from exes_core.systems import System


@dataclass(frozen=True)
class Case:
    network: Network
    system: System
    inquiry: Inquiry
    """With the leader resolved, where the system needs one."""
    k: int
    """The size of the top k. Team formers read `inquiry.team_size` instead."""
    provenance: Provenance
    screening: Screening | None = None
    for_leader: Case | None = None
    """The search whose first person became the leader, if none was named."""

    def provenance_under(self, edited: Query) -> Provenance:
        """A what-if that drops words may also drop skills that were found in them."""
        found = [self.network.skill_names[skill] for skill in edited.known_skills(self.network)]
        changes = {"skills_from_text": found or None} if self.inquiry.query.from_text else {}
        return self.provenance.model_copy(update=changes)
