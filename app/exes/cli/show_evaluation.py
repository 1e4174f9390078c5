"""Print an evaluation."""

from exes.cli.printing import print_table, say
from exes_client.schemas.evaluation import EvaluationResult, SystemQuality


def show_evaluation(result: EvaluationResult) -> None:
    split = (
        f"since {result.since}" if result.since else f"{result.folds_run} of {result.folds} folds"
    )
    say(f"{result.queries:,} held-out works of {result.network} ({split})", "bold")
    for column, first in enumerate(result.systems[0].quality):
        rows = []
        for system in result.systems:
            at = system.quality[column]
            figures = (at.recall, at.recall_stderr, at.map, at.mrr, at.ndcg)
            rows.append((_label(system), *(f"{figure:.3f}" for figure in figures)))
        say()
        print_table([f"At k = {first.k}", "Recall", "±", "MAP", "MRR", "NDCG"], rows)
    largest = result.systems[0].quality[-1].k
    for system in result.systems:
        if system.kind == "team_former" and system.mean_listed < largest:
            say(f"The teams of {_label(system)} hold {system.mean_listed:.1f} people on average.")
    if result.skipped:
        say(f"Skipped {result.skipped:,} works that call for no skill known in their fold.")
    for note in result.notes:
        say(note, "yellow")


def _label(system: SystemQuality) -> str:
    options = ", ".join(f"{key}={value}" for key, value in system.options.items())
    ranker = f" with {system.ranker}" if system.ranker else ""
    return f"{system.system}{ranker}{f' ({options})' if options else ''}"
