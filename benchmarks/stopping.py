"""How long heavy questions run past a deadline, and past a cancel.

python -m benchmarks.stopping DATA [--seconds 1]
"""

import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import click

from benchmarks.prepared import prepared
from exes_client.errors import Cancelled
from exes_core.progress import SILENT, Progress

_LARGEST = {"max_edits": 12, "answers": 100, "budget": 20_000_000}
_QUESTIONS = [
    {"kind": "saliency", "over": "collaborations", "radius": 6, "threshold": 0, "budget": 100_000},
    {"kind": "saliency", "over": "skills", "radius": 3, "budget": 100_000},
    {"kind": "saliency", "over": "skills", "method": "kernel", "budget": 100_000},
    {"kind": "counterfactual", "over": "skills", "method": "exhaustive", **_LARGEST},
    {"kind": "counterfactual", "over": "collaborations", "radius": 6, **_LARGEST},
    {
        "kind": "counterfactual",
        "over": "query",
        "method": "beam",
        "beam_width": 1000,
        "beam_features": 1000,
        **_LARGEST,
    },
    {"kind": "advice", **_LARGEST},
    {"kind": "tradeoffs", "radius": 3, **_LARGEST},
    {"kind": "rules", "budget": 100_000},
    {"kind": "stability", "person": None, "budget": 1_000_000},
]


class _Cancelling(Progress):
    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    def report(self, stage: str, fraction: float) -> None:
        self.check()

    def check(self) -> None:
        if time.monotonic() > self._at:
            raise Cancelled("Cancelled.")


def _own(network, query):
    return network.skill_matrix @ [skill in query for skill in network.skills]


@click.command()
@click.argument("data", type=Path)
@click.option("--seconds", default=1.0, show_default=True)
def main(data: Path, seconds: float) -> None:
    workspace, worst = prepared(data, "acl"), {"deadline": 0.0, "cancel": 0.0}
    workspace.connect("acl", "own", function=_own)
    skills = sorted(workspace.skills("acl", limit=5000).skills, key=lambda each: -each.people)
    systems = [("gcn", 3), ("gcn", 200), ("own", 3), ("authority", 200), ("bfs", 200)]
    for (system, size), question, way in product(systems, _QUESTIONS, worst):
        query = [each.name for each in skills[:size]]
        workspace.progress = SILENT
        person = workspace.search("acl", query, k=30).results[0 if "radius" in question else -1]
        asked = {"query": query, "person": person.person, "system": system} | question
        if way == "cancel":
            workspace.progress = _Cancelling(seconds)
        began = time.monotonic()
        with suppress(Cancelled):
            workspace.explain("acl", **asked, deadline=seconds if way == "deadline" else None)
        worst[way] = max(worst[way], over := time.monotonic() - began - seconds)
        if over > 1:
            click.echo(f"{over:.1f} s past the {way}: {system}, {size} skills, {question}")
    click.echo(f"At worst, in {len(systems) * len(_QUESTIONS)} questions: {worst}")


if __name__ == "__main__":
    main()
