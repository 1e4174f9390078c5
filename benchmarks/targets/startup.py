"""Whole commands, from starting the process to its exit."""

import numpy as np

import exes
from benchmarks.targets.paths import verdict
from benchmarks.targets.processes import run_command
from benchmarks.thesis.tables import Row, print_table
from benchmarks.thesis.trials import trials


def report(workspace: exes.Workspace, name: str, seed: int) -> None:
    trial = next(trials(workspace, name, seed, teams=False, selected=True))
    question = [name, ", ".join(trial.query)]
    explain = ["explain", *question, "--person", trial.person, "--over", "skills", "--kind"]
    commands = [
        ("exes --help", ["--help"], 0.3),
        ("exes search", ["search", *question], 2.0),
        ("exes team", ["team", *question], None),
        ("exes explain, skill saliency", [*explain, "saliency"], None),
        ("exes explain, skill removal", [*explain, "counterfactual"], None),
    ]
    rows: list[Row] = []
    for label, words, target in commands:
        seconds = np.median([run_command(*words)[0] for _ in range(6)][1:])
        met = target and verdict(seconds < target)
        rows.append({"Command": label, "Seconds": seconds, "Target": target, "": met})
    print_table("Commands, median of 5 repeats", rows)
