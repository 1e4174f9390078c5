"""Find the features without which a person would not have been picked."""

import numpy as np

from exes_core.adapting import innermost
from exes_core.edits import ATTRIBUTES, COLLABORATIONS, SKILLS, WORKS, EditSets, EditTable, Family
from exes_core.edits.focus import Focus
from exes_core.edits.works.operations import own_works
from exes_core.probes import Probes
from exes_reviewer.probing.records import Pick
from exes_reviewer.probing.trial import Trial

_BRANCHES = 3


def judge(trial: Trial, focus: Focus, allowance: int) -> Pick:
    """Find a pick's decisive features: remove them in sets, and split any set that loses it."""
    stop, person = trial.probes + allowance, focus.person
    pick, owned = Pick(person, _won_on_a_tie(trial, person), [], []), _features(trial, focus)
    waiting = list(owned.values())
    if WORKS in owned and WORKS not in innermost(trial.case.system).traits.families:
        # The system sees works only as skills and links. Removing them all would repeat those
        # tests, so try only the most relevant work.
        waiting.remove(works := owned.pop(WORKS))
        waiting.append(works.take(slice(1)))
    while waiting := waiting[: stop - trial.probes]:
        lost = ~trial.decisions([person] * len(waiting), waiting).picked
        needed = [edits for edits, is_lost in zip(waiting, lost, strict=True) if is_lost]
        pick.families.extend(family.name for family, edits in owned.items() if edits in needed)
        pick.features.extend((int(e.op[0]), int(e.target[0])) for e in needed if len(e) == 1)
        waiting = sorted((part for edits in needed for part in _split(edits, focus)), key=len)
    return pick


def _won_on_a_tie(trial: Trial, person: int) -> bool:
    found = trial.ask(Probes.about([person], EditSets.single()))
    if found.ties is None:
        return False
    behind = found.ties[0, 0, 1]
    return bool(behind if found.ranks is None else found.ranks[0, 0] + behind > trial.case.k)


def _features(trial: Trial, focus: Focus) -> dict[Family, EditTable]:
    """For each family that the system responds to, the edits that remove the person's features."""
    network, person, heeded = focus.network, focus.person, trial.case.system.traits.responds_to
    owned = {
        SKILLS: EditTable.of(SKILLS.removal, person, focus.own_skills, 0),
        COLLABORATIONS: EditTable.of(
            COLLABORATIONS.removal, person, network.collaborators(person), 0
        ),
    }
    if network.works:
        owned[WORKS] = own_works(focus)[0]
    if network.attributes:
        owned[ATTRIBUTES] = ATTRIBUTES.features(focus, 0, 0).players.edits
    return {
        family: each for family, each in owned.items() if len(each) and family.removal in heeded
    }


def _split(edits: EditTable, focus: Focus) -> list[EditTable]:
    """Split the edits, isolating the likeliest: query skills, or the most relevant work."""
    rows = np.arange(len(edits))
    if len(rows) == 1:
        return []
    if edits.op[0] == SKILLS.removal and (asked := np.isin(edits.target, focus.asked)).any():
        parts = [*rows[asked, None], rows[~asked]]
    elif edits.op[0] == WORKS.removal:
        parts = np.array_split(rows, [1, 1 + len(rows) // _BRANCHES])
    else:
        parts = np.array_split(rows, _BRANCHES)
    return [edits.take(part) for part in parts if len(part)]
