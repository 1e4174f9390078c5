"""Decide how to read each table, and check that the decision makes sense of it."""

from collections.abc import Sequence
from dataclasses import replace

from exes_client.errors import BadInput, did_you_mean
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.levels import Levels
from exes_ingest.tables.checks import check_values
from exes_ingest.tables.headers import is_among
from exes_ingest.tables.junk import named_placeholders, without_junk
from exes_ingest.tables.layout import Layout
from exes_ingest.tables.layouts import layouts_of
from exes_ingest.tables.plans import described, plan_of
from exes_ingest.tables.reshaping import reshaped
from exes_ingest.tables.role_checks import check_roles
from exes_ingest.tables.table import Table
from exes_ingest.tables.transposing import is_named


def plan_tables(tables: Sequence[Table], draft: NetworkDraft, levels: Levels) -> list[Layout]:
    options, report = draft.options, draft.report
    _check_named_tables(tables, draft)
    shaped = [_protecting(reshaped(table, options, levels), draft) for table in tables]
    _check_named_columns([*tables, *shaped], draft)
    options = options.model_copy(update={"ignore_columns": options.ignore_columns + draft.withheld})
    layouts = layouts_of(shaped, options, levels)
    ids = named_placeholders(layouts)
    layouts = [without_junk(each, ids, options, levels, report) for each in layouts]
    names_skills = any(layout.kind == "skill names" for layout in layouts)
    for number, layout in enumerate(layouts):
        check_values(layout, options, skills_have_ids=names_skills)
        check_roles(layout, options, levels)
        report.plan.append(plan_of(layout, options))
        report.notes.insert(number, described(report.plan[-1], len(layout.table)))
    return layouts


def _protecting(table: Table, draft: NetworkDraft) -> Table:
    if not draft.withheld:
        return table
    columns = [replace(c, protected=is_among(c.header, draft.withheld)) for c in table.columns]
    return replace(table, columns=columns)


def _check_named_tables(tables: Sequence[Table], draft: NetworkDraft) -> None:
    labels = [table.label for table in tables]
    for plan in draft.options.plan:
        if labels.count(plan.table) > 1:
            raise BadInput(f"Two tables are named {plan.table!r}. To use a plan, rename one.")
    turned = draft.options.people_in_columns
    unknown = [
        name for name in turned if not any(is_named(t.label, t.topic, [name]) for t in tables)
    ]
    for name in unknown + [plan.table for plan in draft.options.plan if plan.table not in labels]:
        hint = did_you_mean(name, labels) or " Name it as the summary does."
        raise BadInput(f"No table is named {name!r}.{hint}")


def _check_named_columns(tables: Sequence[Table], draft: NetworkDraft) -> None:
    options = draft.options
    headers = draft.headers + [header for table in tables for header in table.headers]
    for name in (
        *(name for _, name in options.named_columns()),
        *options.skill_columns,
        *options.ignore_columns,
        *options.fill_down,
        *options.attributes,
        *options.protected,
    ):
        if not is_among(name, headers):
            hint = did_you_mean(name, headers) or " Name it as its header does."
            raise BadInput(f"No table has a column {name!r}.{hint}")
