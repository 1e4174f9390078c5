"""Print any result."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click
from pydantic import BaseModel

from exes.cli.printing import print_table, say, show_description
from exes_client.schemas.catalogue import (
    NetworkInfo,
    PeoplePage,
    SkillPage,
    SystemInfo,
    TrainResult,
    VersionInfo,
)
from exes_client.schemas.connections import CheckResult
from exes_client.schemas.erasure import ErasureResult
from exes_client.schemas.evaluation import EvaluationResult, SystemQuality
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.imports import ImportResult, SampledPerson
from exes_client.schemas.keys import KeyList, NewKey
from exes_client.schemas.plans import ColumnPlan
from exes_client.schemas.reviews import Review
from exes_client.schemas.search import SearchResult
from exes_client.schemas.teams import TeamResult
from exes_core.wording.phrases import counted
from exes_ranker.wording import describe_search
from exes_teamformer.wording import describe_team

_VERSION_COLUMNS = ["Version", "Created", "People", "Skills", "Links", "Works"]


def show(result: Any, as_json: bool = False) -> None:
    match result:
        case BaseModel() if as_json:
            click.echo(result.model_dump_json(indent=2))
        case SearchResult():
            show_description(describe_search(result), result.notes)
        case TeamResult():
            show_description(describe_team(result), result.notes)
        case Explanation():
            from exes.cli.explanations import show_explanation

            show_explanation(result)
        case Review():
            from exes.cli.review_printing import show_review

            show_review(result)
        case ImportResult():
            _import(result)
        case TrainResult():
            _training(result)
        case EvaluationResult():
            _evaluation(result)
        case ErasureResult():
            versions, jobs = (
                counted(result.versions_rewritten, "version"),
                counted(result.jobs_erased, "job"),
            )
            left = f" {result.network} is now at version {result.version}." * bool(result.version)
            say("\n".join([f"Erased from {versions}, and {jobs} emptied.{left}", *result.notes]))
        case NewKey():
            say(result.key)
        case _:
            print_table(*_listing(result))
            if after := getattr(result, "next", None):
                say(f"There are more: add --after {after!r}.")


def _listing(result: Any) -> tuple[list[str], Iterable[Sequence[object]]]:
    match result:
        case CheckResult(findings=findings):
            return ["Check", "Result", "Detail"], (
                (f.check, "ok" if f.passed else "FAILED", f.detail) for f in findings
            )
        case KeyList(keys=keys):
            rows = ((k.id, k.tenant, k.role, k.label, k.revoked and k.revoked.date()) for k in keys)
            return ["Id", "Tenant", "Role", "Label", "Revoked"], rows
        case SkillPage(skills=skills):
            return ["Skill", "People"], ((skill.name, skill.people) for skill in skills)
        case PeoplePage(people=people, namesakes=dict(namesakes)):
            return ["Id", "Name", "Knows"], (
                (person.person, person.name, namesakes.get(person.person)) for person in people
            )
        case PeoplePage(people=people):
            return ["Id", "Name"], ((person.person, person.name) for person in people)
        case [SystemInfo(), *_]:
            return ["System", "Kind", "State", "Version"], map(_system_row, result)
        case [] | [NetworkInfo(), *_]:
            return ["Name", *_VERSION_COLUMNS], ((n.name, *_version_row(n)) for n in result)
    return _VERSION_COLUMNS, map(_version_row, result)


def _version_row(info: VersionInfo) -> tuple[object, ...]:
    counts = (info.people, info.skills, info.collaborations, info.works)
    return info.version, info.created.date(), *counts


def _system_row(system: SystemInfo) -> tuple[object, ...]:
    state = "stale" if system.stale else "ready" if system.ready else "not trained"
    return (
        system.name,
        system.kind.replace("_", " "),
        state + ", default" * system.default,
        system.version,
    )


def _import(result: ImportResult) -> None:
    done = "is now" if result.sample is None else "was not changed. This import would put it"
    say(f"{result.name} {done} at version {result.version}.", "bold")
    print_table(["", "count"], [(name.replace("_", " "), n) for name, n in result.counts])
    if result.levels:
        say(f"\nLevels: {', '.join(f'{name} = {n:g}' for name, n in result.levels.items())}.")
    for label, names in (("Attributes", result.attributes), ("Protected", result.protected)):
        if names:
            say(f"{label}: {', '.join(names)}.")
    for table in result.plan or ():
        say(f"\n{table.table}, as a table of {table.holds}:", "bold")
        print_table(["Column", "Read as", "Such as"], map(_column_row, table.columns))
    if result.sample:
        say("\nSome people, as read:", "bold")
        print_table(["Id", "Name", "Skills", "Attributes"], map(_sample_row, result.sample))
    if result.dropped:
        say("\nLeft out:", "bold")
    for each in result.dropped:
        examples = f" Such as: {'; '.join(each.examples[:3])}" if each.examples else ""
        say(f"{each.count:>9,} {each.what}: {each.reason}.{examples}")
    if result.notes:
        say()
    for note in result.notes:
        say(note)


def _column_row(column: ColumnPlan) -> tuple[str, ...]:
    unused = f"not used: {column.reason}" if column.reason else "not used"
    return column.header, ", ".join(column.roles) or unused, " · ".join(column.samples)


def _sample_row(each: SampledPerson) -> tuple[object, ...]:
    def pairs(values: Mapping[str, object]) -> str:
        return ", ".join(name if v == "" else f"{name}: {v}" for name, v in values.items())

    return each.person, each.name, pairs(each.skills), pairs(each.attributes)


def _training(result: TrainResult) -> None:
    for model in result.models:
        metrics = ", ".join(f"{name} {value:g}" for name, value in model.metrics.items())
        say(f"Trained {model.name}" + (f" ({metrics})." if metrics else "."))
    for note in result.notes:
        say(note)
    say(f"The default ranker of {result.network} is {result.default_ranker}.")


def _evaluation(result: EvaluationResult) -> None:
    split = (
        f"since {result.since}" if result.since else f"{result.folds_run} of {result.folds} folds"
    )
    say(f"{result.queries:,} held-out works of {result.network} ({split})", "bold")
    for column, first in enumerate(result.systems[0].quality):
        rows = []
        for system in result.systems:
            at = system.quality[column]
            figures = (at.recall, at.recall_stderr, at.map, at.mrr, at.ndcg)
            rows.append((_label(system), *(f"{figure:.3f}" for figure in figures)))
        say()
        print_table([f"At k = {first.k}", "Recall", "±", "MAP", "MRR", "NDCG"], rows)
    largest = result.systems[0].quality[-1].k
    for system in result.systems:
        if system.kind == "team_former" and system.mean_listed < largest:
            say(f"The teams of {_label(system)} hold {system.mean_listed:.1f} people on average.")
    if result.skipped:
        say(f"Skipped {result.skipped:,} works that call for no skill known in their fold.")
    for note in result.notes:
        say(note, "yellow")


def _label(system: SystemQuality) -> str:
    options = ", ".join(f"{key}={value}" for key, value in system.options.items())
    ranker = f" with {system.ranker}" if system.ranker else ""
    return f"{system.system}{ranker}{f' ({options})' if options else ''}"
