"""The rankers on offer, which an entry point hands to the platform."""

from exes_core.definitions import SystemDefinition, lazy
from exes_ranker.rankers.gcn.definition import GCN

RANKERS = [
    GCN,
    SystemDefinition(
        "match", lazy("exes_ranker.rankers.match.encoding:build"), title="Skill match"
    ),
    SystemDefinition(
        "votes",
        lazy("exes_ranker.rankers.votes.ranker:build"),
        also_forms_teams=True,
        reads_text=True,
        needs_works=True,
        title="Past works",
    ),
]
