"""Every kind of question, and the checks that each one's declarations imply."""

from collections.abc import Iterator

from exes_client.errors import BadInput, quoted
from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.kinds.counterfactual import Constraints
from exes_core.edits import COLLABORATIONS, FAMILIES, SKILLS, Family
from exes_core.edits.dispatch import family_of, operation, operations
from exes_core.registry import Registry
from exes_core.wording.phrases import listed
from exes_explainer.kinds.advice.kind import ADVICE
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.counterfactual.kind import COUNTERFACTUAL
from exes_explainer.kinds.data_errors.kind import DATA_ERRORS
from exes_explainer.kinds.rules.kind import RULES
from exes_explainer.kinds.saliency.kind import SALIENCY
from exes_explainer.kinds.stability.kind import STABILITY
from exes_explainer.kinds.tradeoffs.kind import TRADEOFFS
from exes_explainer.kinds.why.kind import WHY

KINDS = Registry[Kind]("exes.kinds", "kind of question")
KINDS.built_in += [WHY, SALIENCY, COUNTERFACTUAL, ADVICE, TRADEOFFS, RULES, DATA_ERRORS, STABILITY]


def families_of(request: ExplanationRequest) -> list[Family]:
    """What `over` names, in a fixed order."""
    over = [request.over] if isinstance(request.over, str) else request.over
    named = [FAMILIES.named(name) for name in over] if over else [SKILLS, COLLABORATIONS]
    return [family for family in FAMILIES.values() if family in named]


def kind_of(request: ExplanationRequest) -> Kind:
    """Refuses a request that does not suit its kind, whatever the network."""
    kind = KINDS.named(request.kind)
    kind.options_of(request)
    if fault := next(_faults(kind, request), None):
        raise BadInput(fault)
    return kind


def _faults(kind: Kind, request: ExplanationRequest) -> Iterator[str]:
    name, families, limits = f"`{kind.name}`", families_of(request), request.constraints
    if request.person is None and (kind.needs_person or request.observed_rank):
        yield "`person` is required. Name whom this is about."
    if request.over is None and kind.plain and request.versus is None:
        yield f"`over` is required. Give {listed(list(FAMILIES), 'or')}."
    if request.versus is not None and request.versus == request.person:
        yield "`versus` is the person themselves. Name someone else."
    for field, value in request:
        owners = [each.name for each in KINDS.values() if _owns(each, field)]
        if value is not None and owners and kind.name not in owners:
            yield f"`{field}` is only for {listed(owners)}. Leave it out."
    for family in set(families).difference(kind.families or families):
        yield f"{name} keeps the {family.name} as it is. Leave `{family.name}` out of `over`."
    if request.method not in kind.budgets:
        yield f"{name} has no method `{request.method}`. Use {listed(list(kind.budgets), 'or')}."
    if not kind.takes_constraints and limits != Constraints():
        yield f"The kind {name} takes no constraints. Leave them out."
    if (request.budget or 0) > kind.most_budget:
        yield f"Give {kind.name} a budget of {kind.most_budget:,} or less."
    if request.radius and not kind.takes_radius:
        yield f"{name} changes only a person's own facts. Leave `radius` out."
    named = limits.operations or []
    for label in [*limits.forbidden_operations, *limits.costs.operations]:
        operation(label)
    if strays := [label for label in named if family_of(label) not in families]:
        yield (
            f"The constraints allow {quoted(strays)}, but `over` is "
            f"{quoted(f.name for f in families)}. Widen `over`, or leave those operations out."
        )
    own = sorted(op.label for op in kind.operations or operations())
    if strays := [label for label in named if label not in own]:
        yield f"{name} uses only {quoted(own)}. Leave {quoted(strays)} out."


def _owns(kind: Kind, field: str) -> bool:
    return field in kind.options.model_fields or (field == "versus" and kind.takes_versus)
