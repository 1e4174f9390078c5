"""Data errors for one person or, without one, for everyone who came close."""

from collections.abc import Iterable
from math import ceil
from typing import Any

from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.kinds.data_errors import DataError, DataErrors
from exes_core.edits import SKILLS
from exes_core.edits.dispatch import family_of
from exes_core.wording.phrases import Names, Sentence, at_rank, percent, place
from exes_core.wording.tables import Table, share
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.data_errors.suspects import ADDITIONS, find_errors
from exes_explainer.study import Study


class _DataErrors(Kind):
    name, topic, findings = "data_errors", "Missing records", DataErrors
    operations, defaults, budgets = ADDITIONS, {"answers": 10}, {"auto": (2000, 500)}
    needs_person, subject_families = False, (SKILLS,)
    prompts, query_prompt = {None: "Missing records"}, "Could records be missing?"
    reasons = {
        "no_candidates": "Nothing looks missing from the records.",
        "no_effect": "What looks missing from the records would not help.",
    }
    safe_fields = {
        DataErrors: "data_errors",
        DataError: "person edit likelihood effect selected rank_before rank",
    }

    def answer(self, study: Study) -> Findings:
        return find_errors(study)

    def empty(self, study: Study) -> Findings:
        return DataErrors(data_errors=[])

    def sentences(self, result: Explanation) -> Iterable[Sentence]:
        names = Names.of(result)
        for error in (result.data_errors or [])[:1]:
            outcome = f"be {place(result)}" if error.selected else "come closer"
            yield Sentence(
                "possible_data_error",
                f"The records may have missed that {_fact(error, names)} "
                f"({percent(error.likelihood)} likely). If so, {names[error.person]} would "
                f"{outcome}{at_rank(error.rank)}.",
            )

    def for_subject(self, result: Explanation) -> dict[str, Any]:
        """Exact likelihoods could be solved for each colleague's part."""
        coarse = [
            error.model_copy(update={"likelihood": ceil(20 * error.likelihood) / 20})
            for error in result.data_errors or []
        ]
        return {"data_errors": coarse}

    def tables(self, result: Explanation) -> Iterable[Table]:
        names = Names.of(result)
        rows = [
            (
                _fact(error, names),
                names[error.person] if result.person is None else None,
                *map(share, (error.likelihood, error.effect)),
                *(error.rank_before, error.rank, error.selected),
            )
            for error in result.data_errors or []
        ]
        columns = ["Perhaps", "Helps", "Likelihood", "Gap closed", "Rank now", "New rank", "Picked"]
        meanings = {"Gap closed": "how much of the way to being picked it makes up"}
        return [Table("data_errors", "Records to check", columns, rows, meanings)]


DATA_ERRORS = _DataErrors()


def _fact(error: DataError, names: Names) -> str:
    return family_of(error.edit.op).fact(error.edit, names)
