"""Rules about one person or, without one, about anyone."""

from collections.abc import Iterable, Sequence

from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.rules import Condition, Rule, RuleOptions, Rules
from exes_core.edits import FAMILIES, SKILLS
from exes_core.wording.phrases import (
    Names,
    Sentence,
    amount,
    counted,
    listed,
    percent,
    place,
    quote,
)
from exes_core.wording.tables import Cell, Table, share
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.rules.general import general_rules
from exes_explainer.kinds.rules.personal import personal_rules
from exes_explainer.study import Study

_FEW = 5
_MEANINGS = {
    "Holds": "how often the rule was right in fresh trials, with its 99% range",
    "Accounts for": "how many of the cases with that outcome the rule covers",
}


class _Rules(Kind):
    name, topic, options, findings = "rules", "Rules", RuleOptions, Rules
    budgets, most_budget = {"auto": (12_000, 500)}, 100_000
    needs_person = takes_constraints = False
    prompts, query_prompt = {None: "Rules behind it"}, "What rules does it follow?"
    reasons = {"imprecise": "No simple rule holds reliably enough."}
    subject_families, subject_options = (SKILLS,), ("precision",)
    safe_fields = {
        Rules: "rules nearest_rule",
        Condition: "has skill least_level",
        Rule: """role conditions selected precision precision_low precision_high trials exact
            coverage""",
    }

    def answer(self, study: Study) -> Findings:
        return general_rules(study) if study.request.person is None else personal_rules(study)

    def empty(self, study: Study) -> Findings:
        return Rules(rules=[])

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        firsts: dict[str, Rule] = {}
        for rule in result.rules or []:
            firsts.setdefault(rule.role, rule)
        for role, rule in firsts.items():
            yield Sentence(f"{role}_rule", f"{_phrase(rule, result)}. {_evidence(rule, result)}")

    def tables(self, result: Explanation) -> Iterable[Table]:
        rows: list[Sequence[Cell]] = [
            (
                _phrase(r, result),
                r.role,
                *map(share, (r.precision, r.precision_low, r.precision_high, r.coverage)),
            )
            for r in result.rules or filter(None, [result.nearest_rule])
        ]
        columns = ["Rule", "Kind", "Holds", "From", "To", "Accounts for"]
        title = "Rules" if result.rules else "The closest rule"
        return [Table("rules", title, columns, rows, _MEANINGS)]


RULES = _Rules()


def _condition_phrase(condition: Condition, names: Names) -> str:
    if condition.skill is None:
        verb = "works" if condition.has else "does not work"
        return f"{verb} with {names[condition.other or '']}"
    least = condition.least_level
    level = "" if least is None else f" ({amount(least, names.unit)} or more)"
    return f"{'has' if condition.has else 'lacks'} {quote(condition.skill)}{level}"


def _phrase(rule: Rule, result: Explanation) -> str:
    conditions = [_condition_phrase(each, Names.of(result)) for each in rule.conditions]
    outcome = f"{'is' if rule.selected else 'is not'} {place(result)}"
    every = listed(conditions, most=len(conditions))
    if rule.role == "general":
        who = "Anyone" if rule.selected else "Someone picked today"
        if result.leader and not rule.selected:
            who = "A member other than the leader"
        elif result.forms_teams and not rule.selected:
            who = "A present member"
        outcome = outcome if rule.selected else f"would no longer be {place(result)}"
        return f"{who} {f'who {every} ' if every else ''}{outcome}"
    if not conditions:
        return f"{result.name} {outcome} with or without each fact that was varied"
    if rule.role == "sufficient":
        return f"As long as {result.name} {every}, {result.name} {outcome}"
    some = listed(conditions, "or", most=len(conditions))
    return f"{result.name} {outcome} only so long as {result.name} {some}"


def _evidence(rule: Rule, result: Explanation) -> str:
    hits = round(rule.precision * rule.trials)
    if rule.role != "general":
        trials = f"{counted(rule.trials, 'trial')} that {'took away' if rule.selected else 'added'}"
        what = listed([FAMILIES.named(name).noun for name in result.over])
        levels = ", without changing levels" * bool(result.unit)
        return f"This held in {percent(rule.precision)} of {trials} {what} at random{levels}."
    tried = f"That held for {hits:,} of the {rule.trials:,} on whom it was tried, one at a time"
    if rule.selected:
        return f"{tried}, and {percent(rule.coverage)} of those picked meet it."
    return f"{tried}{', which is too few to say more' * (rule.trials < _FEW)}."
