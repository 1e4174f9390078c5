"""The saliency rows of tables 4.2, 4.3, 4.5 and 4.6."""

from collections.abc import Sequence

from benchmarks.thesis import published
from benchmarks.thesis.bench import Bench, Run
from benchmarks.thesis.tables import Row, mean
from benchmarks.thesis.trials import Trial

# Two steps is as far as anything can reach the person through a two-layer GCN.
_UNPRUNED = {"radius": 2, "threshold": 0}


def saliency_rows(bench: Bench, trials: Sequence[Trial], over: str) -> list[Row]:
    network = trials[0].network
    asked = {"kind": "saliency", "over": over}
    runs = [bench.run(trial, asked) for trial in trials]
    rows = [{"Method": "auto"} | _effort(runs)]
    if over != "query":
        whole = [bench.run(trial, asked | _UNPRUNED) for trial in trials]
        for count in (1, 5):
            shares = (
                mean(feature in non_zero(truth) for feature in non_zero(run)[:count])
                for run, truth in zip(runs, whole, strict=True)
            )
            rows[0][f"Precision@{count}"] = mean(share for share in shares if share is not None)
        rows.append({"Method": "unpruned"} | _effort(whole))
    figures = published.SALIENCY[bool(trials[0].leader), over][published.COLUMN[network]]
    names = ("Mean s", "Size", "Precision@1", "Precision@5")
    rows.append({"Method": "thesis"} | dict(zip(names, figures, strict=True)))
    return [{"Network": network, "Over": over} | row for row in rows]


def non_zero(run: Run) -> list[frozenset[str]]:
    """Largest first, the features whose 95% interval leaves out zero. An estimate is hardly ever
    exactly zero, so the thesis's plain test would pass everything."""
    return [
        frozenset(dict(each.feature).values())
        for each in run.result.attributions or []
        if abs(each.value) > 1.96 * each.stderr + 1e-12
    ]


def _effort(runs: Sequence[Run]) -> Row:
    return {
        "Mean s": mean(run.seconds for run in runs),
        "Features": mean(len(run.result.attributions or []) for run in runs),
        "Size": mean(len(non_zero(run)) for run in runs),
    }
