"""Refuse a bad request before any probe is spent on it."""

from exes_core.errors import BadInput, quoted
from exes_core.network import Network
from exes_core.resolving import resolve_query
from exes_core.schemas.explanations import ExplanationRequest
from exes_explainer.edits.rules import Rules
from exes_explainer.edits.space import OPS_OVER


def check(network: Network, request: ExplanationRequest) -> None:
    network.person(request.person)
    Rules.of(network, resolve_query(network, request, reads_text=True), request.constraints)
    suited = {op.label for over in request.overs for op in OPS_OVER[over]}
    if strays := [op for op in request.constraints.operations or [] if op not in suited]:
        raise BadInput(
            f"The constraints allow {quoted(strays)}, but `over` is {quoted(request.overs)}. "
            "Widen `over`, or leave those operations out."
        )
