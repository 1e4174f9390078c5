"""The sensitivity analysis of figure 4.1."""

from collections.abc import Mapping

from benchmarks.thesis.attributions import non_zero
from benchmarks.thesis.counterfactuals import Study, effort
from benchmarks.thesis.precision import precision
from benchmarks.thesis.tables import Row, mean

_SHOWN = ("Answers", "Probes", "Median s", "Precision")


def sweep_rows(studies: Mapping[tuple[str, bool], Study]) -> list[Row]:
    removal, query, addition = (
        studies["skills", True],
        studies["query", False],
        studies["skills", False],
    )
    settings = [
        *((removal, "b", "beam_width", value, "beam") for value in (5, 15, 30, 60)),
        *((query, "t", "beam_features", value, "beam") for value in (2, 5, 10, 40)),
        *((addition, "d", "radius", d, method) for method in ("beam", "auto") for d in (0, 1, 2)),
    ]
    rows = []
    for study, letter, option, value, method in settings:
        runs = study.runs({"method": method, option: value})
        # Only baseline N has every radius within it.
        figures = effort(runs) | precision(
            runs, study.baseline_n if letter == "d" else study.exhaustive
        )
        setting = {"Method": method, "Setting": f"{letter} = {value}"}
        rows.append(study.label | setting | {name: figures[name] for name in _SHOWN})
    return rows + [_threshold_row(removal, threshold) for threshold in (0.02, 0.1, 0.3, 0.6)]


def _threshold_row(study: Study, threshold: float) -> Row:
    runs = study.runs({"kind": "saliency", "over": "collaborations", "threshold": threshold})
    return study.label | {
        "Kind": "collaboration saliency",
        "Method": "auto",
        "Setting": f"τ = {threshold}",
        "Probes": mean(run.result.probes for run in runs),
        "Median s": effort(runs)["Median s"],
        "Size": mean(len(non_zero(run)) for run in runs),
    }
