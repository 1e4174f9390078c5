"""What a change would take of the person who makes it. One more work is 1."""

from exes_core.edits import ADD_COLLABORATION, ADD_WORK, SKILLS, EditTable
from exes_core.edits.dispatch import operation
from exes_core.edits.table import Row
from exes_core.levels import GRADE
from exes_core.network import Network

LONG_WAY = 3 * GRADE
"""From this effort on, an answer says that the way is long."""
_OTHERS = {ADD_COLLABORATION: 2 * GRADE, ADD_WORK: 1.0}


def effort_of(network: Network, edit: Row, before: float) -> float:
    """`before` is the present level, for an edit of a skill."""
    if edit.op in SKILLS.operations:
        return network.scale.effort(before, edit.weight)
    return _OTHERS.get(operation(edit.op), 1.0)


def present_level(network: Network, edit: Row) -> float:
    return network.weight(edit.person, edit.target) if edit.op in SKILLS.operations else 0.0


def effort_to_gain(network: Network, edits: EditTable) -> float | None:
    """None unless every edit is something that a person gains."""
    total = 0.0
    for edit in edits:
        before = present_level(network, edit)
        if edit.op not in (*SKILLS.operations, *_OTHERS) or edit.weight <= before:
            return None
        total += effort_of(network, edit, before)
    return total
