"""Generate works whose people form communities and have heavy-tailed numbers of collaborators."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import orjson

from exes_core.arrays import offsets_of

_SKILLS = 2000
_COMMUNITY = 200
_TOPIC = 30
_OUTSIDERS = 0.12
_WORKS_A_PERSON = 1.36  # Gives about ten collaborations for each person.
_TAGS = 4


def write_works(path: Path, people: int) -> None:
    """Everyone leads a work, and joins others by an activity drawn from a Pareto distribution."""
    rng = np.random.default_rng(0)
    count = int(people * _WORKS_A_PERSON)
    activity = np.cumsum(np.minimum(1 + rng.pareto(1.4, people), 20_000))
    offsets = offsets_of(rng.integers(2, 8, count))
    leads = np.resize(rng.permutation(people), count)
    community = np.repeat(leads // _COMMUNITY, np.diff(offsets))
    bounds = np.r_[0, activity[_COMMUNITY - 1 :: _COMMUNITY], activity[-1]]
    within = rng.uniform(bounds[community], bounds[community + 1])
    anywhere = rng.uniform(0, activity[-1], len(community))
    outsider = rng.random(len(community)) < _OUTSIDERS
    members = np.searchsorted(activity, np.where(outsider, anywhere, within))
    members[offsets[:-1]] = leads
    # Neighbouring skills go together, and each community favours the start of its stretch.
    topics = rng.integers(_SKILLS, size=len(bounds))[leads // _COMMUNITY]
    tags = (topics[:, None] + (_TOPIC * rng.random((count, _TAGS)) ** 2).astype(int)) % _SKILLS
    with path.open("wb") as file:
        for work, (start, end) in enumerate(pairwise(offsets.tolist())):
            team = dict.fromkeys(members[start:end].tolist())
            record = {
                "id": f"w{work}",
                "title": "generated",
                "tags": [f"skill {tag}" for tag in tags[work].tolist()],
                "members": [{"id": f"p{person}", "name": f"Generated {person}"} for person in team],
            }
            file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
