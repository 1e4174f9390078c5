"""The small print of a result: what it is about, what it leaves out, and what produced it."""

from exes_client.schemas.explanations import RELATIVE_TO, Explanation
from exes_client.schemas.teams import TeamResult
from exes_core.wording.findings import notable
from exes_core.wording.phrases import counted, listed, measure_phrase, outcome_phrase
from exes_core.wording.summaries import Result

_TOPICS = {
    "saliency": "Effects of {over}",
    "counterfactual": "Changes to {over}",
    "advice": "Advice",
    "tradeoffs": "Trade-offs",
    "rules": "Rules",
    "data_errors": "Missing records",
    "stability": "Stability",
}


def topic(result: Result) -> str:
    if not isinstance(result, Explanation):
        return "Team" if isinstance(result, TeamResult) else "Ranking"
    over = listed(["keywords" if over == "query" else over for over in result.over])
    return "Comparison" if result.versus else _TOPICS[result.kind].format(over=over)


def scale(result: Explanation) -> str:
    """How to read a saliency's values."""
    base, outcome = (outcome_phrase(v or 0, result) for v in (result.base_value, result.outcome))
    ends = f"Without any of these factors: {base}. With all of them: {outcome}."
    if result.base_value == result.outcome:
        ends = "Together, these factors cancel out."
    shared = any(each.through_collaborators for each in result.attributions or [])
    whose = " A skill counts whether they or a collaborator has it." * shared
    return f"{ends} The numbers are {measure_phrase(result)}.{whose}"


def left_out(result: Explanation) -> str:
    """What became of the factors that are not notable, or '' if there are none."""
    rest = (result.attributions or [])[len(notable(result)) :]
    zeros = sum(not each.value for each in rest)
    counts = {
        "smaller": len(rest) - zeros,
        "with no effect": zeros,
        "not examined": result.unexamined.count if result.unexamined else 0,
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return f"Other factors: {listed(parts)}." if parts else ""


def small_print(result: Result) -> list[str]:
    system = result.system + (f" with {result.ranker}" if result.ranker else "")
    lines = [f"By {system}, on version {result.versions.network} of {result.network}."]
    if isinstance(result, TeamResult) and result.links and (cost := result.communication_cost):
        lines.append(
            f"Communication cost: diameter {cost.diameter}, sum of distances "
            f"{cost.sum_of_distances}, spanning tree {cost.spanning_tree}."
        )
    if isinstance(result, Explanation):
        if space := result.space:
            edits = counted(space.edits, "such edit")
            tried = f"{space.examined:,} {'was' if space.examined == 1 else 'were'} tried alone"
            lines.append(f"{space.description} Of {edits}, {tried}.")
        probes = counted(result.probes, "probe")
        lines += [f"{probes}, by the method {result.method}, seed {result.seed}.", RELATIVE_TO]
    return lines
