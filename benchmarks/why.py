"""`why`: its time and probes, whether it finds a plan where one exists, and agreement over seeds.

python -m benchmarks.why DATA [--cases 40] [--seed 0] [--part time|plans|seeds]
"""

import time
from collections import Counter, defaultdict
from itertools import combinations, cycle, islice
from pathlib import Path

import click
import numpy as np

from benchmarks.prepared import everyday_networks
from benchmarks.reading import case
from benchmarks.unit import network_and_gcn, unit_seconds
from exes_explainer.kinds.saliency.summary import named
from tests.connecting.scorers import levels
from tests.support.subjects import as_subject


def timing(workspace, data: Path, cases: int, rng) -> None:
    unit, taken = unit_seconds(*network_and_gcn(data, "acl")), defaultdict(list)
    workspace.connect("acl", "scorer", scorer=levels)
    for turn in range(2 * cases + 4):
        asked, person = case(workspace, "acl", rng, team := bool(turn % 2))
        ways = {"team" if team else "text" if "text" in asked else "skills": {}}
        if asked["query"]:
            ways["team over a scorer" if team else "scorer"] = {
                "ranker" if team else "system": "scorer"
            }
        for way, options in ways.items():
            began = time.perf_counter()
            answer = workspace.why("acl", person=person, **asked | options)
            words = len(answer.summary.text.split())
            taken[way] += [((time.perf_counter() - began) / unit, answer.probes, words)] * (
                turn > 3
            )
    click.echo(
        f"F = {1000 * unit:.1f} ms\n| Question | Cases | Median, p95 in F | Probes | Words |"
    )
    for way, rows in taken.items():
        times, probes, words = np.array(rows).T
        cells = "{:.1f}, {:.1f}".format(*np.percentile(times, [50, 95]))
        counts = f"{np.median(probes):.0f}, most {probes.max():.0f} | most {words.max():.0f}"
        click.echo(f"| {way} | {len(rows)} | {cells} | {counts} |")


def plans(workspace, names: list[str], cases: int, rng) -> None:
    """A plan is known to exist if `why` gives one, or any of three far longer searches does."""
    counts: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for name, team in islice(cycle((n, t) for n in names for t in (False, True)), 2 * cases):
        asked, person = case(workspace, name, rng, team)
        if (answer := as_subject(workspace, name, person=person, **asked)).decision.selected:
            continue
        own = {"over": answer.over, "max_edits": 3, "answers": 1, **asked}
        given = any(len(each.edits) <= 3 for each in answer.counterfactuals)
        exists = given or any(
            as_subject(workspace, name, person=person, kind=kind, **own | options).counterfactuals
            for kind, options in (
                ("counterfactual", {"budget": 400_000}),
                ("counterfactual", {"method": "exhaustive", "budget": 200_000}),
                ("advice", {}),
            )
        )
        count = counts["team" if team else "search", name]
        count.update(cases=1, exists=bool(exists), given=bool(exists and answer.counterfactuals))
    click.echo("| Question | Network | Not picked | A plan exists | One is given |")
    for (question, name), count in sorted(counts.items()):
        click.echo(
            f"| {question} | {name} | {count['cases']} | {count['exists']} | {count['given']} |"
        )


def seeds(workspace, names: list[str], cases: int, rng) -> None:
    counts: dict[str, Counter] = defaultdict(Counter)
    for name, over in islice(
        cycle((n, o) for n in names for o in ("skills", "collaborations")), cases
    ):
        asked, person = case(workspace, name, rng, team=False)
        if "text" in asked:
            over = "works"
        elif not workspace.tenant.network(name).n_collaborations:
            over = "skills"
        runs = [
            workspace.explain(name, person=person, kind="saliency", over=over, seed=seed, **asked)
            for seed in range(5)
        ]
        said = {frozenset((each.label, each.value > 0) for each in named(run)) for run in runs}
        words = {workspace.why(name, person=person, seed=s, **asked).summary.text for s in (0, 1)}
        count = counts[over]
        count.update(cases=1, agree=len(said) == 1, why=len(words) == 1, named=bool(named(runs[0])))
        count.update(sampled=not runs[0].exact, measure=len({run.measure for run in runs}) == 1)
        for one, other in combinations([{a.label: a for a in run.attributions} for run in runs], 2):
            for a, b in ((one[key], other[key]) for key in one.keys() & other.keys()):
                if error := np.hypot(a.stderr, b.stderr):
                    count.update(pairs=1, within=abs(a.value - b.value) <= 1.96 * error)
    for over, count in counts.items():
        click.echo(f"{over}: { {key: int(value) for key, value in count.items()} }")


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=40, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--part", type=click.Choice(["time", "plans", "seeds"]), default="time")
def main(data: Path, cases: int, seed: int, part: str) -> None:
    (workspace, names), rng = everyday_networks(data), np.random.default_rng(seed)
    if part == "time":
        timing(workspace, data, cases, rng)
    else:
        (plans if part == "plans" else seeds)(workspace, names, cases, rng)


if __name__ == "__main__":
    main()
