"""A probe about a hub touches much of the network, so fewer are affordable."""

import numpy as np

from exes_core.edits import COLLABORATIONS
from exes_explainer.study import Study

# Past either, a probe about the person is no longer cheap.
_MOST_COLLABORATORS = 400
_MOST_ONWARD_LINKS = 20_000


def crowding_of(study: Study, adds: bool) -> float:
    """How many times more of the network the study's probes touch than a cheap probe does.
    Forming a team weighs up its members' collaborators, whatever was edited."""
    network, offsets = study.network, study.network.collaborations.indptr
    people = list(study.picked) if study.traits.forms_teams else []
    if study.request.person is not None and not all(f.on_query for f in study.families):
        people.append(study.focus.person)
    if COLLABORATIONS in study.families and adds and not study.selected:
        people.append(int(np.diff(offsets).argmax()))  # A new collaborator can be anyone.
    crowding = 1.0
    for others in map(network.collaborators, people):
        onward = int((offsets[others + 1] - offsets[others]).sum())
        crowding = max(crowding, len(others) / _MOST_COLLABORATORS, onward / _MOST_ONWARD_LINKS)
    return crowding
