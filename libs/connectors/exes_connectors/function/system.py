"""Calls `function(network, query)`, or, if batched, `function(network, query, variants)`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeSystem
from exes_connectors.pacing import Pace
from exes_connectors.views import NetworkView
from exes_core.definitions import SystemInputs
from exes_core.edits import EditTable
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry

_MOST_VARIANTS = 256
_CALL_SECONDS = 5


class FunctionSystem(CodeSystem):
    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        super().__init__(name, code, loaded, inputs)
        self._view = NetworkView(self.network, self.roster)
        self._pace = Pace(1, _MOST_VARIANTS, min(_CALL_SECONDS, code.timeout / 4))

    def answers(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Any]:
        if self.code.batched:
            for span in self._pace.batches(len(variants)):
                yield from self._batch(inquiry, variants[span])
            return
        for edits in variants:
            network = NetworkView(edited_network(self.network, edits), self.roster)
            query = self.query_view(inquiry, edited_query(inquiry.query, edits))
            yield self.call(partial(self.loaded, network, query))

    def _batch(self, inquiry: Inquiry, variants: list[EditTable]) -> list[Any]:
        sent = [self.edits_as_json(inquiry, edits) for edits in variants]
        query = self.query_view(inquiry, inquiry.query)
        answers = self.call(lambda: list(self.loaded(self._view, query, sent)))
        if len(answers) != len(variants):
            raise self.fault(f"gave {len(answers)} answers for {len(variants)} variants")
        return answers
