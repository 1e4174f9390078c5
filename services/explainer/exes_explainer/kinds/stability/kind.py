"""Stability of a top k or a team."""

from collections.abc import Iterable

from exes_client.errors import BadInput
from exes_client.schemas.common import Findings
from exes_client.schemas.explanations import Explanation, ExplanationRequest
from exes_client.schemas.kinds.stability import StabilityFindings
from exes_core.edits.dispatch import edit_phrase
from exes_core.network import Network
from exes_core.wording.phrases import Names, Sentence, listed, percent
from exes_core.wording.tables import Table, share
from exes_explainer.kinds.base import Kind
from exes_explainer.kinds.counterfactual.kind import SEARCH_BUDGETS
from exes_explainer.kinds.stability.boundary import measure_stability
from exes_explainer.study import Study

_MEANINGS = {
    "Changes to flip": "the fewest that were found",
    "No fewer than": "smaller numbers were ruled out",
}


class _Stability(Kind):
    name, topic, findings = "stability", "Stability", StabilityFindings
    budgets, needs_person = {"auto": (20_000, 500), **SEARCH_BUDGETS}, False
    prompts, query_prompt = {None: "How close it was"}, "How firm is this?"
    reasons = {"no_firm_boundary": "No cut-off nearby is firm."}

    def check(self, network: Network, request: ExplanationRequest) -> None:
        if request.constraints.people is not None:
            raise BadInput(
                "`stability` changes each person in turn. Leave `constraints.people` out."
            )

    def answer(self, study: Study) -> Findings:
        return measure_stability(study)

    def background(self, result: Explanation) -> Iterable[Sentence]:
        if (stability := result.stability) is None:
            return
        names = Names.of(result)
        if stability.firmness is not None:
            picked = "The team" if result.forms_teams else f"The top {result.k}"
            changes = f"{percent(stability.firmness)} of {stability.trials:,} small random changes"
            yield Sentence("firmness", f"{picked} stayed the same under {changes}.")
        if near := [names[each.person] for each in stability.standings if each.distance == 1]:
            text = f"A single change could flip the outcome for {listed(near, most=3)}."
            yield Sentence("near_boundary", text)
        if stability.suggested_k not in (None, result.k):
            text = f"A top {stability.suggested_k} would have a firm cut-off."
            yield Sentence("suggested_k", text)

    def tables(self, result: Explanation) -> Iterable[Table]:
        names, found = Names.of(result), result.stability
        rows = [
            (
                *(each.rank, names[each.person], each.selected, each.distance, each.at_least),
                [edit_phrase(edit, names) for edit in each.edits] or None,
            )
            for each in (found.standings if found else [])
        ]
        columns = ["Rank", "Name", "Picked", "Changes to flip", "No fewer than", "For example"]
        yield Table("standings", "How close each person is", columns, rows, _MEANINGS)
        cuts = [
            (cut.k, share(cut.firmness), cut.tied) for cut in (found.boundaries if found else [])
        ]
        yield Table("boundaries", "Cut-offs nearby", ["Top", "Firmness", "Tied"], cuts)


STABILITY = _Stability()
