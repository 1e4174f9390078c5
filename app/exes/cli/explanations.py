"""Print an explanation, with bars for saliency."""

from exes.cli.printing import print_table, say, show_description, show_table
from exes_client.schemas.explanations import Explanation
from exes_core.wording.tables import Table
from exes_explainer.kinds.registry import KINDS
from exes_explainer.kinds.saliency.wording import left_out, notable, scale
from exes_explainer.wording import describe_explanation

_BAR = 12


def show_explanation(result: Explanation) -> None:
    def show(table: Table) -> None:
        return (
            _show_effects(result, table)
            if table.name == "effects" and table.rows
            else show_table(table)
        )

    if not KINDS.named(result.kind).detailed:
        say("\n".join([result.summary.text, *result.notes]))
        return
    show_description(describe_explanation(result), result.notes, show)


def _show_effects(result: Explanation, table: Table) -> None:
    values = [each.value for each in notable(result)]
    largest = max(map(abs, values), default=1)
    bars = [("+" if v > 0 else "-") * max(1, round(_BAR * abs(v) / largest)) for v in values]
    rows = [(label, bar, *rest) for (label, *rest), bar in zip(table.rows, bars, strict=False)]
    if rows:
        say(f"\n{scale(result)}")
        print_table([table.columns[0], "", *table.columns[1:]], rows)
    if rest := left_out(result):
        say(rest)
