"""Refuse a bad request before any probe is spent on it."""

from exes_client.errors import BadInput, quoted
from exes_client.schemas.explanations import ExplanationRequest
from exes_core.network import Network
from exes_core.resolving import resolve_query
from exes_explainer.counterfactuals.space import OPS_OVER
from exes_explainer.edits.rules import Rules
from exes_explainer.kinds.advice import kind as advice
from exes_explainer.kinds.data_errors import kind as data_errors

_OWN_OPERATIONS = {
    "advice": set(advice.TEMPLATES),
    "data_errors": {op.label for op in data_errors.OPS},
}


def check(network: Network, request: ExplanationRequest) -> None:
    for person in filter(None, [request.person, request.versus]):
        network.person(person)
    Rules.of(network, resolve_query(network, request, reads_text=True), request.constraints)
    for query in request.queries or []:
        more = request.model_copy(update={"query": query, "text": None})
        resolve_query(network, more, reads_text=True)
    _check_operations(request)
    _check_reach(request)
    _check_wording(request)


def _check_operations(request: ExplanationRequest) -> None:
    named = request.constraints.operations or []
    suited = {op.label for over in request.overs for op in OPS_OVER[over]}
    if strays := [op for op in named if op not in suited]:
        raise BadInput(
            f"The constraints allow {quoted(strays)}, but `over` is {quoted(request.overs)}. "
            "Widen `over`, or leave those operations out."
        )
    own = _OWN_OPERATIONS.get(request.kind, suited)
    if strays := [op for op in named if op not in own]:
        raise BadInput(
            f"`{request.kind}` uses only {quoted(sorted(own))}. Leave {quoted(strays)} out."
        )


def _check_reach(request: ExplanationRequest) -> None:
    if request.kind in ("saliency", "counterfactual", "tradeoffs"):
        return
    if request.radius:
        raise BadInput(f"`{request.kind}` changes only a person's own facts. Leave `radius` out.")
    if request.kind == "stability" and request.constraints.people is not None:
        raise BadInput("`stability` changes each person in turn. Leave `constraints.people` out.")


def _check_wording(request: ExplanationRequest) -> None:
    for op, template in (request.wording or {}).items():
        known = ["other"] if op == "add_collaboration" else ["skill", "level"]
        if strays := [name for name in advice.PLACEHOLDER.findall(template) if name not in known]:
            raise BadInput(
                f"The wording of {op} has the placeholder {quoted(strays)}. Use {quoted(known)}."
            )
