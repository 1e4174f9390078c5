"""A Python function as a system."""

import pkgutil
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

from exes_client.errors import BadInput
from exes_connectors.system import CodeSystem
from exes_connectors.views import NetworkView
from exes_core.applying import edited_network, edited_query
from exes_core.inquiry import Inquiry
from exes_core.network import Network
from exes_core.probes import Outcomes, Probes
from exes_core.protocols import Traits

_BATCH = 256  # Bounds the whole-network scores that are held at once.


def import_object(path: str, folder: str | None) -> object:
    if folder is not None and folder not in sys.path:
        sys.path.append(folder)
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:
        raise BadInput(
            f"Cannot import {path!r} ({type(error).__name__}: {error}). Write it as "
            "package.module:name, importable from the current folder or installed."
        ) from error


class FunctionSystem(CodeSystem):
    """Calls `function(network, query)`, or, if batched, `function(network, query, variants)`."""

    def __init__(
        self,
        name: str,
        traits: Traits,
        network: Network,
        function: Any,
        batched: bool,
        timeout: float,
    ) -> None:
        super().__init__(name, traits, network, timeout)
        if not callable(function):
            raise BadInput(f"{name!r} must be a function, not a {type(function).__name__}.")
        self._function = function
        self._batched = batched
        self._unedited = NetworkView(network, self.roster)

    def probe(self, inquiry: Inquiry, probes: Probes) -> Outcomes:
        rows = []
        for start in range(0, len(probes), _BATCH):
            numbers = range(start, min(start + _BATCH, len(probes)))
            asked = self.worth_asking(inquiry, probes, numbers)
            answers = iter(self._answers(inquiry, probes, asked))
            rows += [
                self.outcome(next(answers), inquiry, probes.people[number], probes.top)
                if number in asked
                else self.nobody(probes.people[number], probes.top)
                for number in numbers
            ]
        return Outcomes.join(rows)

    def _answers(self, inquiry: Inquiry, probes: Probes, numbers: list[int]) -> Iterable[Any]:
        sets = [probes.sets.edits(number) for number in numbers]
        if self._batched:
            variants = [self.edits_as_json(inquiry, edits) for edits in sets]
            query = self.query_view(inquiry, inquiry.query)
            answers = self.call(lambda: list(self._function(self._unedited, query, variants)))
            if len(answers) != len(variants):
                raise self.fault(f"gave {len(answers)} answers for {len(variants)} variants")
            yield from answers
            return
        for edits in sets:
            network = NetworkView(edited_network(self.network, edits), self.roster)
            query = self.query_view(inquiry, edited_query(inquiry.query, edits))
            yield self.call(partial(self._function, network, query))
