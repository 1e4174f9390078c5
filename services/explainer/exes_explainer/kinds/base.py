"""A kind of question, and all that is particular to it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from exes_client.schemas.common import Findings, Request, validated
from exes_client.schemas.explanations import MAX_BUDGET, Explanation, ExplanationRequest, Method
from exes_core.edits import COLLABORATIONS, REMOVE_COLLABORATION, SKILLS, Family, Operation
from exes_core.network import Network
from exes_core.wording.phrases import Sentence
from exes_core.wording.tables import Table
from exes_explainer.study import Study


class Kind(ABC):
    name: str
    topic: str
    """Heads a page. `{over}` stands for what was varied."""
    options: type[Request] = Request
    """Its own fields of a request, beside those that every kind takes."""
    defaults: Mapping[str, Any] = {}
    """Where they differ from the request's own."""
    findings: type[Findings]
    families: tuple[Family, ...] | None = (SKILLS, COLLABORATIONS)
    """What `over` may name. None for any family."""
    operations: Collection[Operation] | None = None
    """What its constraints may name, if not all of those families' operations."""
    budgets: Mapping[Method, tuple[int, int]]
    """For each of its methods: the default for cheap probes, and for costly ones."""
    most_budget = MAX_BUDGET
    needs_person, takes_constraints, takes_radius, takes_versus = True, True, False, False
    plain = False
    """Whether it explains the decision itself, and so needs `over` unless it compares."""
    only_removes = False
    picks_families = False
    """Whether, without `over`, it is left to choose even for a subject."""
    explains_leaders = addresses_subjects = False
    detailed = True
    """Whether a terminal shows its tables and method too, and not only its summary."""

    heading = "Look further"
    prompts: Mapping[str | None, str] = {}
    """The web app's buttons about a person, by `over`."""
    versus_prompt: str | None = None
    query_prompt: str | None = None
    reasons: Mapping[str, str] = {}
    """A sentence for each `reason` of its own."""

    subject_families: tuple[Family, ...] = ()
    """What a subject may ask it about. With none, it is closed to subjects."""
    subject_options: tuple[str, ...] = ()
    safe_fields: dict[type[BaseModel], str] = {}
    """The fields of its findings and their parts that a subject may see. The rest stay hidden."""

    def check(self, network: Network, request: ExplanationRequest) -> None:  # noqa: B027
        """Refuse, without probing, what could only fail later."""

    @abstractmethod
    def answer(self, study: Study) -> Findings:
        """May raise `NoAnswer`, and `Unfinished` once the budget or the deadline is spent."""

    def empty(self, study: Study) -> Findings:
        """What its findings hold wherever `answer` gives nothing."""
        return Findings()

    def background(self, result: Explanation) -> Iterable[Sentence]:
        """What the summary says before any `reason`."""
        return ()

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        """What it says after that."""
        return ()

    def shortened(self, result: Explanation, sentences: list[Sentence]) -> list[Sentence]:
        """Of all that could be said, what is."""
        return sentences

    @abstractmethod
    def tables(self, result: Explanation) -> Iterable[Table]:
        """The main one first, even if it has no rows."""

    def confine(self, request: ExplanationRequest) -> dict[str, Any]:
        """Changes to a subject's request, so that only their own facts are varied."""
        if not self.takes_constraints:
            return {"radius": 0}
        barred = sorted({*request.constraints.forbidden_operations, REMOVE_COLLABORATION.label})
        own = {"people": [request.person], "forbidden_operations": barred}
        return {"radius": 0, "constraints": request.constraints.model_copy(update=own)}

    def for_subject(self, result: Explanation) -> dict[str, Any]:
        """Changes to a result, made before its unsafe fields are dropped."""
        return {}

    def findings_in(self, result: Explanation) -> Any:
        return self.findings.model_validate(dict(result))

    def options_of(self, request: ExplanationRequest) -> Any:
        """Refuses an option that no kind knows."""
        own = {name: value for name, value in request if name in self.options.model_fields}
        return validated(
            self.options, own | (request.model_extra or {}), type(request).model_fields
        )
