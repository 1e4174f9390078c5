"""Put a measured rule into words, with an interval for its precision."""

from collections.abc import Sequence
from typing import Literal

from scipy.special import betaincinv

from exes_client.schemas.kinds.rules import Condition, Rule, Rules
from exes_core.arrays import Bools
from exes_core.edits import COLLABORATIONS, EditTable
from exes_core.wording.phrases import percent
from exes_explainer.study import Study

DEFAULT_PRECISION = 0.95
_TAIL = 0.005


def target_of(study: Study) -> float:
    return study.request.precision or DEFAULT_PRECISION


def measured_rule(
    role: Literal["sufficient", "necessary", "general"],
    conditions: list[Condition],
    selected: bool,
    held: Bools,
    exact: bool,
    coverage: float,
) -> Rule:
    """`held` says, for probes that played no part in choosing the rule, whether it held in each.
    The interval is Clopper and Pearson's."""
    hits, misses = int(held.sum()), int((~held).sum())
    precision = hits / len(held)
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1.0
    return Rule(
        role=role,
        conditions=conditions,
        selected=selected,
        precision=precision,
        precision_low=precision if exact else low,
        precision_high=precision if exact else high,
        trials=len(held),
        exact=exact,
        coverage=coverage,
    )


def conditions_of(study: Study, edits: EditTable, *, applied: bool) -> list[Condition]:
    """What is true with these edits applied, or else what is true without them."""
    network, conditions = study.network, []
    lowest = network.skills.data.min(initial=network.usual_weight)
    links = edits.among(COLLABORATIONS.operations)
    for link, target, weight in zip(links, edits.target, edits.weight.tolist(), strict=True):
        has = bool(weight) == applied
        if link:
            conditions.append(Condition(has=has, other=study.names.person(target)))
        else:
            level = network.level_of(weight) if has and weight > lowest else None
            skill = network.skill_names[target]
            conditions.append(Condition(has=has, skill=skill, least_level=level))
    return conditions


def precise_rules(study: Study, rules: Sequence[Rule]) -> Rules:
    """Those that reached the precision, or else the nearest."""
    target = target_of(study)
    if precise := [rule for rule in rules if rule.precision >= target]:
        return Rules(rules=precise)
    study.note(
        f"No rule that was tried held in {percent(target)} of trials.",
        "Lower `precision`, or raise `max_edits` or `budget`.",
    )
    nearest = max(rules, key=lambda rule: rule.precision, default=None)
    return Rules(nearest_rule=nearest, reason="imprecise")
