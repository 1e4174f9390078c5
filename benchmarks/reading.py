"""Print fresh answers of `why` for someone to judge, each with the facts to check it by.

python -m benchmarks.reading DATA [--cases 100] [--seed 0]
"""

from itertools import cycle, islice, product
from pathlib import Path

import click
import numpy as np

from benchmarks.prepared import everyday_networks
from tests.support.subjects import as_subject


def question(workspace, name: str, rng, team: bool) -> dict:
    """Skills of one work or one person or, for some searches, a work's title."""
    network = workspace.tenant.network(name)
    if not team and network.works and name != "demo" and rng.random() < 0.4:
        return {"query": [], "text": network.works.titles[rng.integers(len(network.works))]}
    table = network.works.skills if network.works else network.skills
    sources = rng.choice(np.flatnonzero(np.diff(table.indptr) >= 2), 1 + 2 * team)
    skills = np.unique(table[sources].indices)
    skills = rng.choice(skills, min(len(skills), rng.integers(2, 4) + 2 * team), replace=False)
    return {"query": [network.skill_names[skill] for skill in skills]}


def case(workspace, name: str, rng, team: bool) -> tuple[dict, str]:
    """A question, and someone who was picked, came near, or has one of its skills."""
    network, asked = workspace.tenant.network(name), question(workspace, name, rng, team)
    if not team:
        found = workspace.search(name, k=min(40, network.n_people), **asked).results
        return asked, found[min(int(rng.exponential(12)), len(found) - 1)].person
    formed = workspace.team(name, **asked)
    asked["system"] = formed.system
    if rng.random() < 0.35:
        return asked, formed.members[rng.integers(len(formed.members))].person
    holders = network.holders[[network.skill(each) for each in asked["query"]]].indices
    return asked, network.person_ids[rng.choice(holders)]


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(data: Path, cases: int, seed: int) -> None:
    (workspace, names), rng = everyday_networks(data), np.random.default_rng(seed)
    kinds = cycle(product((True, False), (False, True), names))
    for number, (own, team, name) in enumerate(islice(kinds, cases), 1):
        asked, person = case(workspace, name, rng, team)
        full = workspace.why(name, person=person, **asked)
        answer = as_subject(workspace, name, person=person, **asked) if own else full
        network, wanted = workspace.tenant.network(name), asked.get("text") or asked["query"]
        levels = {
            s: network.weight(network.person(person), network.skill(s)) for s in asked["query"]
        }
        reader = "the person" if own else "a recruiter"
        click.echo(
            f"{number}. {name}, {'team' if team else 'search'} for {wanted}; read by {reader}"
        )
        click.echo(
            f"   Facts: {full.name}, rank {full.decision.rank}, picked {full.decision.selected}"
        )
        named = {skill: network.level_of(weight) for skill, weight in levels.items()}
        click.echo(f"   of {len(full.picked)}, levels {named}")
        click.echo(f"   ANSWER: {' '.join([answer.summary.text, *answer.notes])}")


if __name__ == "__main__":
    main()
