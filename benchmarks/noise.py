"""Do the counterfactuals of a noisy system hold without the noise?

python -m benchmarks.noise DATA [--cases 60] [--seed 0]
"""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from benchmarks.prepared import prepared
from benchmarks.scorers import holders
from tests.connecting.scorers import levels


def noisy_systems(rng, calls: Counter) -> dict[str, dict]:
    """Each score gets fresh normal noise, whose standard deviation is the question's `context`."""

    def function(network, query):
        calls["probes"] += 1
        return holders(network, query) + rng.normal(0, query.context or 0, len(network.people))

    def ranks(network, query):
        return [network.people[each] for each in np.argsort(-function(network, query))[:1000]]

    def scorer(profiles, query):
        return levels(profiles, query) + rng.normal(0, query.context or 0, len(profiles))

    return {
        "scores": {"function": function},
        "ranks": {"function": ranks},
        "scorer": {"scorer": scorer},
    }


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=60, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(data: Path, cases: int, seed: int) -> None:
    workspace, calls = prepared(data, "acl"), Counter()
    network = workspace.tenant.network("acl")
    workspace.connect("acl", "steady", scorer=levels)
    called = np.flatnonzero(np.diff(network.works.skills.indptr) >= 5)
    click.echo(
        "| System | Answered | Toss-ups | Answers | Hold | Also flip | Probes: median, most |"
    )
    for name, connection in noisy_systems(np.random.default_rng(seed), calls).items():
        workspace.connect("acl", name, **connection)
        rng, counts, probes = np.random.default_rng(seed), Counter(), []
        for work in rng.choice(called, cases, replace=False):
            skills = rng.choice(network.works.skills[[work]].indices, rng.integers(3, 6), False)
            query = [network.skill_names[skill] for skill in skills]
            ranked = workspace.search("acl", query, k=30, system="steady").results
            each, deviation = ranked[rng.integers(30)], (ranked[0].score - ranked[19].score) / 10
            calls.clear()
            answer = workspace.explain(
                "acl",
                query,
                each.person,
                "counterfactual",
                "skills",
                system=name,
                context=deviation,
            )
            probes.append(calls["probes"] or answer.probes)
            counts["answered"] += bool(answer.counterfactuals)
            counts["toss-ups"] += answer.decision.noise.toss_up
            for change in answer.counterfactuals:
                after = workspace.search("acl", query, system="steady", edits=change.edits).results
                picked = each.person in [found.person for found in after]
                counts["answers"] += 1
                counts["hold"] += (holds := picked != answer.decision.selected)
                counts["flip"] += holds and picked != (each.rank <= 10)
        cells = [counts[key] for key in ("answered", "toss-ups", "answers", "hold", "flip")]
        click.echo(
            f"| {name} | {' | '.join(map(str, cells))} | {np.median(probes):.0f}, {max(probes)} |"
        )


if __name__ == "__main__":
    main()
