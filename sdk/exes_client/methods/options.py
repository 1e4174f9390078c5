"""Keyword options, typed for editors and type checkers. The request models document them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, TypedDict

from exes_client.schemas.common import QuerySkill, Versions
from exes_client.schemas.edits import Edit, OperationName, Over
from exes_client.schemas.jobs import State
from exes_client.schemas.kinds.counterfactual import Constraints
from exes_client.schemas.kinds.saliency import Measure
from exes_client.schemas.plans import TablePlan

Json = Mapping[str, Any]
QueryLike = Sequence[str | QuerySkill | Json]
Overs = Over | Sequence[Over] | None


class QueryOptions(TypedDict, total=False):
    k: int | None
    system: str | None
    text: str | None
    filters: Json
    context: Any
    candidates: Sequence[str] | None
    exclude: Sequence[str]
    versions: Versions | Json


class SearchOptions(QueryOptions, total=False):
    edits: Sequence[Edit | Json]


class FormerOptions(QueryOptions, total=False):
    leader: str | None
    ranker: str | None


class TeamOptions(SearchOptions, FormerOptions):
    pass


class QuestionOptions(FormerOptions, total=False):
    seed: int
    budget: int | None
    deadline: float | None
    observed_rank: int | None
    answers: int
    max_edits: int
    shared: bool
    webhook: str | None


class ChangeOptions(QuestionOptions, total=False):
    method: str
    beam_width: int
    beam_features: int
    constraints: Constraints | Json


class CompareOptions(ChangeOptions, total=False):
    radius: int | None
    threshold: float
    measure: Measure


class ExplainOptions(CompareOptions, total=False):
    versus: str | None
    queries: Sequence[QueryLike] | None
    wording: Mapping[str, str] | None
    precision: float | None


class PagingOptions(TypedDict, total=False):
    limit: int
    after: str | None


class PageOptions(PagingOptions, total=False):
    contains: str | None


class JobListOptions(PagingOptions, total=False):
    state: State
    kind: str
    network: str
    batch: str


class AuditOptions(PagingOptions, total=False):
    person: str
    pseudonym: str
    network: str
    action: str
    key_id: str


class IndexOptions(TypedDict, total=False):
    opensearch: str
    index: str
    skills_field: str
    level_field: str
    skills_separator: str
    id_field: str
    name_field: str
    text_field: str
    collaborators_field: str
    attribute_fields: Mapping[str, str]
    auth_header: str


class ReadingOptions(IndexOptions, total=False):
    min_works: int
    max_members: int
    skills_from: str
    skills_per_person: int
    max_words: int
    max_tags: int
    half_life_days: float
    drop_people: Sequence[str]
    keep_bots: bool
    columns: Mapping[str, str | Sequence[str]]
    skill_columns: Sequence[str]
    ignore_columns: Sequence[str]
    levels: Mapping[str, float]
    attributes: Sequence[str]
    protected: Sequence[str]
    aliases: Mapping[str, str] | str | PathLike[str]
    link_format: str
    sheets: Sequence[str]
    date_format: str
    decimal_mark: str
    separator: str
    names: str
    people_in_columns: Sequence[str]
    fill_down: Sequence[str]
    accept: Sequence[str]
    plan: Sequence[TablePlan | Json]
    encoding: str
    dry_run: bool


class UpdateOptions(TypedDict, total=False):
    add_people: Sequence[Json]
    remove_people: Sequence[str]
    add_skills: Sequence[Json]
    remove_skills: Sequence[Json]
    add_collaborations: Sequence[Json]
    remove_collaborations: Sequence[Json]
    add_works: Sequence[Json]
    remove_works: Sequence[str]
    set_attributes: Sequence[Json]
    add_aliases: Sequence[Json]
    remove_aliases: Sequence[str]


class ConnectOptions(IndexOptions, total=False):
    scorer: str | Callable[..., Any]
    scorer_url: str
    url: str
    function: str | Callable[..., Any]
    module: str | Callable[..., Any]
    forms_teams: bool
    needs_leader: bool
    families: Sequence[Over]
    ignores: Sequence[OperationName]
    reads: Sequence[str]
    skills_only: bool
    cheap: bool
    revision: str
    rerank: str
    depth: int
    asked_skills_only: bool
    timeout: float
    folder: str
    batched: bool
    device: str
    template: str | PathLike[str] | Json
    skills_repeated: bool
    batch_size: int
    concurrency: int
    requests_per_second: float
    retries: int


class CheckOptions(TypedDict, total=False):
    query: QueryLike
    text: str
    context: Any
    seed: int


class EvaluateOptions(TypedDict, total=False):
    systems: Sequence[str | Json]
    k: Sequence[int]
    queries: Literal["skills", "text", "both"]
    split: Literal["folds", "time"]
    folds: int
    run_folds: int
    since: date | str
    max_queries: int
    seed: int


class ReviewOptions(TypedDict, total=False):
    by: str | Sequence[str]
    system: str
    ranker: str
    versions: Versions | Json
    versus: str | Json
    teams: bool
    k: int
    searches: int
    budget: int
    seed: int
    encoding: str
    dry_run: bool
