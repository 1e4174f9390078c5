"""Time the explanations of a real OpenSearch, and try its counterfactuals on fresh indices.

python -m benchmarks.opensearch DATA [--cases 7] [--seed 0] [--checks 100] [--rebuild] [--script]
"""

import time
from collections import defaultdict
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.prepared import prepared
from benchmarks.unit import network_and_gcn, unit_seconds
from exes_client.schemas.explanations import Explanation
from exes_connectors.views import NetworkView
from tests.support.nine import NINE
from tests.support.opensearch import opensearch

K = 10
TARGET = 60
"""For the median of each explanation, in F."""
EXPLANATIONS = [*NINE, ("why", None, True), ("why", None, False)]
FIELDS = {"skills_field": "skills", "text_field": "titles", "collaborators_field": "collaborators"}
DEFINITION = {
    "settings": {"number_of_replicas": 0},
    "mappings": {
        "properties": {
            "skills": {"type": "text"},
            "titles": {"type": "text", "analyzer": "english"},
            "collaborators": {"type": "keyword"},
            "papers": {"type": "integer"},
            "last_year": {"type": "integer"},
        }
    },
}


class Explained(NamedTuple):
    kind: str
    over: str | None
    picked: bool
    query: list[str]
    person: str
    seconds: float
    answer: Explanation


def query_for(words, favoured):
    """`favoured` is a function of `function_score` that reads collaborators."""
    match = {"query": words, "fields": ["skills^2", "titles"], "tie_breaker": 0.3}
    recent = {"range": {"last_year": {"gte": 2015}}}
    prolific = {"field_value_factor": {"field": "papers", "modifier": "log2p", "factor": 0.1}}
    query = {"bool": {"must": {"multi_match": match}, "filter": recent}}
    return {"function_score": {"query": query, "functions": [prolific, favoured]}}


def by_collaborators(documents, script):
    """A boost for having worked with one of the 10 most prolific, or a script that counts them."""
    if script:
        return {"script_score": {"script": "1 + Math.log1p(doc['collaborators'].size()) / 10"}}
    leading = sorted(documents, key=lambda person: -documents[person]["papers"])[:10]
    return {"filter": {"terms": {"collaborators": leading}}, "weight": 1.2}


def document(view, person):
    """A skill is written once for each paper that it is in."""
    works = view.works_of(person)
    return {
        "skills": [s for s, level in view.skills_of(person).items() for _ in range(int(level))],
        "titles": [work.title for work in works],
        "collaborators": view.collaborators_of(person),
        "papers": len(works),
        "last_year": max((work.date.year for work in works if work.date), default=0),
    }


def applied(documents, query, edits, usual_level):
    """The documents that the edits change, and the query, without any of the connector's code."""
    changed, query = {}, list(query)

    def put(person, field, value, times):
        source = changed.setdefault(person, dict(documents[person]))
        source[field] = [each for each in source[field] if each != value] + [value] * times

    for edit in edits:
        adds = not edit.op.startswith("remove")
        if "keyword" in edit.op:
            query = [skill for skill in query if skill != edit.skill] + [edit.skill] * adds
        elif "collaboration" in edit.op:
            put(edit.person, "collaborators", edit.other, adds)
            put(edit.other, "collaborators", edit.person, adds)
        else:
            times = int(np.ceil(edit.level or usual_level)) if adds else 0
            put(edit.person, "skills", edit.skill, times)
    return changed, query


def fresh_ranks(node, search, documents, trials, rebuild):
    """No document is ever replaced or deleted, since it would stay in the term statistics."""
    touched = {next(iter(documents)), *(person for changed, _, _ in trials for person in changed)}
    node.build("rest", DEFINITION, {p: each for p, each in documents.items() if p not in touched})
    node.call("PUT", "/rest/_block/write")
    for changed, query, person in trials:
        if rebuild:
            node.build("fresh", DEFINITION, documents | changed)
        else:
            node.delete("/fresh")
            settings = {"index.blocks.write": None, "index.number_of_replicas": 0}
            node.call("POST", "/rest/_clone/fresh", {"settings": settings})
            node.add("fresh", {p: documents[p] for p in touched} | changed)
        assert node.state("fresh")[1] == {"count": len(documents), "deleted": 0}
        ranking = [each for each, _ in node.ranking("fresh", search(" ".join(query)))]
        yield ranking.index(person) + 1 if person in ranking else None


def explain_each(workspace, node, search, explanations, rng):
    """Each has a new query, so nothing is cached."""
    network = workspace.tenant.network("acl")
    works = rng.permutation(np.flatnonzero(np.diff(network.works.skills.indptr) >= 5))
    for (kind, over, picked), work in zip(explanations, works, strict=False):
        skills = rng.choice(network.works.skills[[work]].indices, rng.integers(3, 6), False)
        query = [network.skill_names[skill] for skill in skills]
        ranked = node.ranking("acl", search(" ".join(query)), 2 * K)
        person = ranked[rng.integers(K) + K * (not picked)][0]
        began = time.perf_counter()
        answer = workspace.explain("acl", query, person, kind, over, system="opensearch", k=K)
        yield Explained(kind, over, picked, query, person, time.perf_counter() - began, answer)


@click.command()
@click.argument("data", type=Path)
@click.option("--cases", default=7, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--checks", default=100, show_default=True, help="Counterfactuals to try.")
@click.option("--rebuild", is_flag=True, help="Index everyone again for each, without a clone.")
@click.option("--script", is_flag=True, help="Count collaborators in a script, which is slow.")
def main(data: Path, cases: int, seed: int, checks: int, rebuild: bool, script: bool) -> None:
    workspace, rng = prepared(data, "acl"), np.random.default_rng(seed)
    network = workspace.tenant.network("acl")
    view = NetworkView(network)
    documents = {person: document(view, person) for person in view.people}
    search = partial(query_for, favoured=by_collaborators(documents, script))
    with opensearch() as node:
        node.build("acl", DEFINITION, documents)
        before, unit = node.state("acl"), unit_seconds(*network_and_gcn(data, "acl"))
        template = {"query": search("{{query}}")}
        workspace.connect(
            "acl", "opensearch", opensearch=node.url, index="acl", template=template, **FIELDS
        )
        try:
            explain = partial(explain_each, workspace, node, search, rng=rng)
            # The first round only warms up.
            explained = list(explain(EXPLANATIONS * (cases + 1)))[len(EXPLANATIONS) :]
            medians = _report_times(explained, unit)
            more = explain(cycle(each for each in NINE if each[:2] == ("counterfactual", "skills")))
            found = _sample(explained, more, checks, rng)
            left = node.scratch_indices()
        finally:
            workspace.disconnect("acl", "opensearch")
        met = {f"Every median is at most {TARGET} F": max(medians) <= TARGET}
        met["The live index is unchanged"] = node.state("acl") == before
        met["No scratch index is left"] = not left

        trials = [
            (*applied(documents, case.query, change.edits, network.usual_weight), case.person)
            for case, change in found
        ]
        held = _report_checks(found, fresh_ranks(node, search, documents, trials, rebuild))
        met[f"All of {checks} counterfactuals hold"] = held == checks
    for target, is_met in met.items():
        click.echo(f"{target}: {'yes' if is_met else 'NO'}.")
    raise SystemExit(not all(met.values()))


def _sample(explained, more, count, rng):
    """At most a fifth edit the query, since the live index answers those itself. If the cases that
    were timed give too few, the rest come from `more`."""
    found = list(_counterfactuals(explained))
    shuffled = [found[at] for at in rng.permutation(len(found))]
    of_queries = [pair for pair in shuffled if pair[0].over == "query"][: count // 5]
    of_documents = [pair for pair in shuffled if pair[0].over != "query"]
    return list(islice(chain(of_queries, of_documents, _counterfactuals(more)), count))


def _counterfactuals(explained):
    for case in explained:
        if case.kind == "counterfactual":
            yield from ((case, change) for change in case.answer.counterfactuals)


def _report_checks(found, ranks):
    """Returns how many hold."""
    rows = defaultdict(list)
    for (case, change), rank in zip(found, ranks, strict=True):
        holds = (rank is not None and rank <= K) != case.picked
        rows[case.over].append((1, holds, rank == change.rank))
    click.echo("| Counterfactuals over | Tried | Hold | Have the stated rank |")
    for over, each in rows.items():
        click.echo(f"| {over} | {' | '.join(map(str, np.sum(each, axis=0)))} |")
    return sum(holds for each in rows.values() for _, holds, _ in each)


def _report_times(explained, unit):
    """Returns the medians, in F."""
    rows, medians = defaultdict(list), []
    for kind, over, picked, _, _, seconds, answer in explained:
        answered = bool(answer.rows() if kind == "saliency" else answer.counterfactuals)
        label = ", ".join(filter(None, [kind, over, "picked" if picked else "not picked"]))
        rows[label].append((seconds / unit, answer.probes, answered))
    click.echo(f"F = {1000 * unit:.1f} ms.")
    click.echo("| Explanation | Median, in F | Slowest | Median probes | Answered |")
    for label, each in rows.items():
        times, probes, answered = np.transpose(each)
        medians.append(np.median(times))
        click.echo(
            f"| {label} | {medians[-1]:.0f} | {times.max():.0f} | {np.median(probes):.0f} | "
            f"{answered.sum():.0f} |"
        )
    return medians


if __name__ == "__main__":
    main()
