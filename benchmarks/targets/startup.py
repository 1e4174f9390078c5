"""Whole commands, from starting the process to its exit."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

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
    print_table("`exes demo` in a new home, with nothing compiled", [_first_run()])


def _first_run() -> Row:
    with TemporaryDirectory() as folder:
        fresh = {"EXES_HOME": f"{folder}/home", "NUMBA_CACHE_DIR": f"{folder}/kernels"}
        command, began = [sys.executable, "-u", "-m", "exes", "demo"], time.perf_counter()
        with subprocess.Popen(command, env=os.environ | fresh, stdout=subprocess.PIPE) as demo:
            lines = [(time.perf_counter() - began, line) for line in demo.stdout]
    asked = next(at for at, (_, line) in enumerate(lines) if line.startswith(b"Why"))
    first = lines[asked + 1][0]
    return {"First `why`, s": first, "": verdict(first < 20), "The whole tour, s": lines[-1][0]}
