"""Searches, teams and explanations."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from exes_client.call import Call, method, request_of
from exes_client.errors import BadInput
from exes_client.methods.options import (
    ChangeOptions,
    CompareOptions,
    ExplainOptions,
    Json,
    Overs,
    QueryLike,
    QuestionOptions,
    SearchOptions,
    TeamOptions,
)
from exes_client.schemas.explanations import Explanation, KindName
from exes_client.schemas.jobs import ExplanationJob
from exes_client.schemas.kinds.counterfactual import Constraints
from exes_client.schemas.search import SearchRequest, SearchResult
from exes_client.schemas.teams import TeamRequest, TeamResult


class Questions:
    @method(SearchRequest)
    def search(
        self, network: str, query: QueryLike | None = None, **options: Unpack[SearchOptions]
    ) -> Call[SearchResult]:
        """Rank the experts for a query.

        Returns: The top k in order, with their scores.
        Example: workspace.search("demo", ["kafka", "sql"], k=5)
        """
        request = request_of(SearchRequest, options, query=query)
        return Call("POST networks/{}/search", [network], SearchResult.model_validate, request)

    @method(TeamRequest)
    def team(
        self, network: str, query: QueryLike | None = None, **options: Unpack[TeamOptions]
    ) -> Call[TeamResult]:
        """Form a team for a query.

        Returns: The members, what each covers, and how they are connected.
        Example: workspace.team("demo", ["kafka", "dashboards"], leader="e001")
        """
        request = request_of(TeamRequest, options, query=query)
        return Call("POST networks/{}/teams", [network], TeamResult.model_validate, request)

    @method(ExplanationJob)
    def explain(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        kind: KindName | None = None,
        over: Overs = None,
        **options: Unpack[ExplainOptions],
    ) -> Call[Explanation]:
        """Say why someone was or was not picked, or what would change that.

        Returns: The decision, a `summary`, and the kind's `attributions` or `counterfactuals`.
        Example: workspace.explain("demo", ["kafka"], "e009", "saliency", "skills", deadline=5)
        """
        return _question(network, query, person, kind, options, over=over)

    @method(ExplanationJob)
    def why(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        constraints: Constraints | Json | None = None,
        **options: Unpack[QuestionOptions],
    ) -> Call[Explanation]:
        """Say in a few plain sentences why someone was or was not picked, and what to do next.

        Returns: The answer in `summary.text`, its `reasons`, and the step in `counterfactuals`.
        Example: workspace.why("demo", ["kafka", "sql"], "e009").summary.text
        """
        return _question(network, query, person, "why", options, over=over, constraints=constraints)

    @method(ExplanationJob)
    def advise(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        queries: Sequence[QueryLike] | None = None,
        wording: Mapping[str, str] | None = None,
        **options: Unpack[ChangeOptions],
    ) -> Call[Explanation]:
        """Say what someone can do to be picked; with more `queries`, for as many as can be.

        Returns: The `gap` to those picked, and `counterfactuals` with `steps` in words.
        Example: workspace.advise("demo", ["kafka", "sql"], "e009")
        """
        return _question(
            network, query, person, "advice", options, over=over, queries=queries, wording=wording
        )

    @method(ExplanationJob)
    def tradeoffs(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        radius: int | None = None,
        **options: Unpack[ChangeOptions],
    ) -> Call[Explanation]:
        """Weigh the changes that would flip a decision.

        Returns: The `counterfactuals` that no other beats in every respect, with their `merits`.
        Example: workspace.tradeoffs("demo", ["kafka", "sql"], "e009")
        """
        return _question(network, query, person, "tradeoffs", options, over=over, radius=radius)

    @method(ExplanationJob)
    def compare(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        versus: str | None = None,
        kind: KindName = "saliency",
        over: Overs = None,
        **options: Unpack[CompareOptions],
    ) -> Call[Explanation]:
        """Say why one person is, or is not, above another, or what would reverse that.

        Returns: Both decisions, and `attributions` or `counterfactuals` for their order.
        Example: workspace.compare("demo", ["kafka", "sql"], "e009", "e002")
        """
        if versus is None:
            raise BadInput("`versus` is required. Name whom to compare them with.")
        return _question(network, query, person, kind, options, over=over, versus=versus)

    @method(ExplanationJob)
    def rules(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        precision: float | None = None,
        **options: Unpack[QuestionOptions],
    ) -> Call[Explanation]:
        """Find what a person's decision needs and what suffices for it; or rules for anyone.

        Returns: The `rules`, each with its measured precision.
        Example: workspace.rules("demo", ["kafka", "sql"], "e009")
        """
        return _question(network, query, person, "rules", options, over=over, precision=precision)

    @method(ExplanationJob)
    def data_errors(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        constraints: Constraints | Json | None = None,
        **options: Unpack[QuestionOptions],
    ) -> Call[Explanation]:
        """Find skills and collaborations that are probably missing, and cost someone a place.

        Returns: The `data_errors`, by likelihood and effect. By default there are up to 10.
        Example: workspace.data_errors("demo", ["kafka", "sql"])
        """
        return _question(
            network, query, person, "data_errors", options, over=over, constraints=constraints
        )

    @method(ExplanationJob)
    def stability(
        self,
        network: str,
        query: QueryLike | None = None,
        person: str | None = None,
        *,
        over: Overs = None,
        **options: Unpack[ChangeOptions],
    ) -> Call[Explanation]:
        """Say how firm the top k, or the team, is.

        Returns: The `stability`: each person's distance from flipping, and a k that is firm.
        Example: workspace.stability("demo", ["kafka", "sql"], k=5)
        """
        return _question(network, query, person, "stability", options, over=over)


def _question(
    network: str,
    query: QueryLike | None,
    person: str | None,
    kind: str | None,
    options: Json,
    **own: Any,
) -> Call[Explanation]:
    asked = {"network": network, "query": query, "person": person, "kind": kind}
    request = request_of(ExplanationJob, options, **asked, **own)
    return Call("POST explanations", [], Explanation.model_validate, request, is_job=True)
