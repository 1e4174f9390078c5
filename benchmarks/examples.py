"""The PostgreSQL and MiniLM examples on ACL: times, and whether answers hold when records change.

python -m benchmarks.examples DATA [--cases 4] [--seed 0]
"""

import time
from pathlib import Path

import click
import numpy as np
import psycopg

from benchmarks.prepared import prepared
from examples import neural_search, postgres_search
from tests.support.examples import changed_by, fill_table, neural_top, postgres_top, skills_of
from tests.support.pgvector import pgvector_server


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=4, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(data: Path, cases: int, seed: int) -> None:
    workspace, rng = prepared(data, "acl"), np.random.default_rng(seed)
    network, skills = workspace.tenant.network("acl"), skills_of(workspace, "acl")
    texts = [network.works.titles[work] for work in rng.choice(len(network.works.titles), cases)]
    with pgvector_server() as address, psycopg.connect(address, autocommit=True) as database:
        fill_table(postgres_search, database, skills)
        neural_search.embedded(list(map(neural_search.biography, skills.values())))
        postgres_search.connect(workspace, "acl", database)
        neural_search.connect(workspace, "acl")
        tops = {
            "hybrid": lambda changed, text, k: postgres_top(
                postgres_search, database, changed, text, k
            ),
            "neural": lambda changed, text, k: neural_top(neural_search, skills | changed, text, k),
        }
        click.echo(
            "| System | Questions answered | Answers | Hold | Search, s | Counterfactual, s |"
        )
        for system, top in tops.items():
            searches, explanations, answered, held = [], [], 0, []
            for text in texts:
                began = time.perf_counter()
                workspace.search("acl", text=text, system=system)
                searches.append(time.perf_counter() - began)
                for person in np.array(top({}, text, 20))[rng.integers([0, 10], [10, 20])]:
                    began = time.perf_counter()
                    answer = workspace.explain(
                        "acl", [], str(person), "counterfactual", "skills", text=text, system=system
                    )
                    explanations.append(time.perf_counter() - began)
                    answered += bool(answer.counterfactuals)
                    for each in answer.counterfactuals:
                        after = top(changed_by(network, skills, each.edits), text, 10)
                        held.append((person in after) != answer.decision.selected)
            times = f"{np.median(searches):.1f} | {np.median(explanations):.1f}"
            click.echo(
                f"| {system} | {answered} of {2 * cases} | {len(held)} | {sum(held)} | {times} |"
            )


if __name__ == "__main__":
    main()
