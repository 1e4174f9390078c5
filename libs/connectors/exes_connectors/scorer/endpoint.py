"""Posts profiles to a stateless HTTP endpoint."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel, FiniteFloat

from exes_client.schemas.connections import Endpoint
from exes_connectors.endpoint.caller import EndpointCaller
from exes_connectors.scorer.profiles import Profile
from exes_connectors.scorer.system import ScorerSystem
from exes_connectors.views import Query
from exes_core.arrays import Floats
from exes_core.definitions import SystemInputs
from exes_core.edits import ATTRIBUTES, COLLABORATIONS, SKILLS, WORKS

_FIELDS = {
    SKILLS: "skills",
    ATTRIBUTES: "attributes",
    WORKS: "works",
    COLLABORATIONS: "collaborators",
}
_EMPTY: dict[str, Any] = {"skills": {}, "attributes": {}, "works": [], "collaborators": []}


class _Reply(BaseModel):
    scores: list[FiniteFloat]


class EndpointScorer(EndpointCaller, ScorerSystem):
    def __init__(self, name: str, endpoint: Endpoint, loaded: object, inputs: SystemInputs) -> None:
        EndpointCaller.__init__(self, name, endpoint, inputs.network)
        self.start(endpoint)
        self._fields = [
            field for family, field in _FIELDS.items() if family in self.traits.families
        ]

    def ask(self, profiles: Sequence[Profile], query: Query) -> Floats:
        replies = self.post_in_batches(profiles, partial(self._body, query=query))
        parts = (self.checked(self.parse(_Reply, reply).scores, batch) for batch, reply in replies)
        return np.concatenate([np.zeros(0), *parts])

    def _body(self, profiles: Sequence[Profile], query: Query) -> bytes:
        sent = [
            {"id": profile.id, **_EMPTY, **{name: getattr(profile, name) for name in self._fields}}
            for profile in profiles
        ]
        body = {"query": list(query), "text": query.text, **query.extras(), "profiles": sent}
        return orjson.dumps(body, default=dict)
