"""List, change and train networks, and connect systems to them."""

from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from exes_client.call import Call, method, request_of
from exes_client.methods.options import (
    CheckOptions,
    ConnectOptions,
    EvaluateOptions,
    PageOptions,
    ReadingOptions,
    ReviewOptions,
    UpdateOptions,
)
from exes_client.schemas.catalogue import (
    ExportRequest,
    NetworkExport,
    NetworkInfo,
    NetworkList,
    PageRequest,
    PeoplePage,
    SkillPage,
    SystemInfo,
    SystemList,
    TrainRequest,
    TrainResult,
    VersionInfo,
    VersionList,
)
from exes_client.schemas.connections import CheckRequest, CheckResult, Code, Endpoint
from exes_client.schemas.erasure import ErasureRequest, ErasureResult, Readmission
from exes_client.schemas.evaluation import EvaluationRequest, EvaluationResult
from exes_client.schemas.imports import ImportOptions, ImportResult, UpdateRequest
from exes_client.schemas.reviews import Review, ReviewRequest
from exes_client.templates import template_text
from exes_client.uploads import log_to_upload


class Networks:
    @method()
    def networks(self) -> Call[list[NetworkInfo]]:
        """List the networks.

        Returns: Each at its current version.
        Example: workspace.networks()
        """
        return Call("GET networks", [], lambda reply: NetworkList(**reply).networks)

    @method()
    def versions(self, network: str) -> Call[list[VersionInfo]]:
        """List a network's versions.

        Returns: Oldest first; the last is current.
        Example: workspace.versions("demo")
        """
        return Call("GET networks/{}/versions", [network], lambda r: VersionList(**r).versions)

    @method()
    def systems(self, network: str) -> Call[list[SystemInfo]]:
        """List the rankers and team formers, built in and connected.

        Returns: Each with whether it is `ready`, and whether it is the `default`.
        Example: workspace.systems("demo")
        """
        return Call("GET networks/{}/systems", [network], lambda r: SystemList(**r).systems)

    @method(PageRequest)
    def skills(self, network: str, **options: Unpack[PageOptions]) -> Call[SkillPage]:
        """List a network's skills.

        Returns: A page of them, each with how many people hold it.
        Example: workspace.skills("demo", contains="data")
        """
        page = request_of(PageRequest, options)
        return Call("GET networks/{}/skills", [network], SkillPage.model_validate, page)

    @method(PageRequest)
    def people(self, network: str, **options: Unpack[PageOptions]) -> Call[PeoplePage]:
        """List a network's people.

        Returns: A page of ids and names.
        Example: workspace.people("demo", limit=10)
        """
        page = request_of(PageRequest, options)
        return Call("GET networks/{}/people", [network], PeoplePage.model_validate, page)

    @method(ExportRequest)
    def export(
        self, network: str, version: str | None = None, *, system: str | None = None
    ) -> Call[NetworkExport]:
        """Read a whole version, by default the current one.

        Returns: Its people, skills, collaborations, works and attributes.
        Example: workspace.export("demo")
        """
        parts, request = (
            [network, version or "current"],
            request_of(ExportRequest, {}, system=system),
        )
        return Call(
            "GET networks/{}/versions/{}/export", parts, NetworkExport.model_validate, request
        )

    @method(ImportOptions)
    def import_network(
        self, network: str, *sources: Any, **options: Unpack[ReadingOptions]
    ) -> Call[ImportResult]:
        """Make a network, or its next version, from files, an OpenSearch index, or both.

        Returns: The version, its counts, and what was left out.
        Example: workspace.import_network("acme", "skills.csv", drop_people=["admin"])
        """
        if isinstance(file := options.get("aliases"), str | PathLike):
            sources, options["aliases"] = (*sources, file), Path(file).name
        request, parse = request_of(ImportOptions, options), ImportResult.model_validate
        return Call("POST networks/{}/imports", [network], parse, request, True, sources)

    @method(UpdateRequest)
    def update(self, network: str, **changes: Unpack[UpdateOptions]) -> Call[ImportResult]:
        """Change a network, making its next version. Removals come before additions.

        Returns: The version, its counts, and what was left out.
        Example: workspace.update("acme", add_skills=[{"person": "ana", "skill": "Go"}])
        """
        request, parse = request_of(UpdateRequest, changes), ImportResult.model_validate
        return Call("POST networks/{}/updates", [network], parse, request, is_job=True)

    @method(TrainRequest)
    def train(
        self, /, network: str, system: str | None = None, *, seed: int = 0, **settings: Any
    ) -> Call[TrainResult]:
        """Train one model, or all that the defaults need.

        Returns: The models with what was measured of them, and the default ranker.
        Example: workspace.train("acme")
        """
        request = request_of(TrainRequest, {}, system=system, seed=seed, options=settings)
        return Call(
            "POST networks/{}/trainings", [network], TrainResult.model_validate, request, True
        )

    @method(ErasureRequest)
    def erase(self, network: str, person: str) -> Call[ErasureResult]:
        """Take a person out of every version, model and job, and keep them out of later imports.

        Returns: The current version, and how much was changed.
        Example: workspace.erase("acme", "bo")
        """
        request, parse = request_of(ErasureRequest, {}, person=person), ErasureResult.model_validate
        return Call("POST networks/{}/erasures", [network], parse, request, is_job=True)

    @method(Readmission)
    def readmit(self, network: str, person: str) -> Call[None]:
        """Let imports and updates bring an erased person in again. It restores nothing.

        Returns: Nothing.
        Example: workspace.readmit("acme", "bo")
        """
        request = request_of(Readmission, {}, person=person)
        return Call("POST networks/{}/readmissions", [network], lambda _: None, request)

    @method(Code, Endpoint)
    def connect(
        self, network: str, system: str, **options: Unpack[ConnectOptions]
    ) -> Call[SystemInfo]:
        """Connect your own system, by `scorer`, `scorer_url`, `function`, `module`, `url` or
        `opensearch`. A `template` is a file, its text, or a dict.

        Code that is named by its import path is stored. An object lasts as long as the workspace.

        Returns: The system, as `systems` lists it.
        Example: workspace.connect("acme", "mine", function=lambda network, query: network.people)
        """
        route, parse = "PUT networks/{}/systems/{}", SystemInfo.model_validate
        if (template := options.get("template")) is not None:
            options["template"] = template_text(template)
        if any(options.get(name) is not None for name in ("url", "scorer_url", "opensearch")):
            return Call(route, [network, system], parse, request_of(Endpoint, options))
        code = {key: each for key, each in options.items() if callable(each)}
        request = request_of(Code, options | {key: f"<object {id(c)}>" for key, c in code.items()})
        refusal = (
            "A server takes only a `url` or a `scorer_url`, or `opensearch`. Serve the function, "
            "as with `exes.endpoint`, or run `exes connect` on the server."
        )
        return Call(route, [network, system], parse, request, False, [*code.values()], refusal)

    @method(CheckRequest)
    def check(
        self, network: str, system: str, **options: Unpack[CheckOptions]
    ) -> Call[CheckResult]:
        """Test that a system can be explained.

        Returns: Whether it `passed`, and a finding for each check.
        Example: workspace.check("acme", "mine")
        """
        request, parse = request_of(CheckRequest, options), CheckResult.model_validate
        return Call("POST networks/{}/systems/{}/checks", [network, system], parse, request)

    @method()
    def disconnect(self, network: str, system: str) -> Call[None]:
        """Forget a connected system.

        Returns: Nothing.
        Example: workspace.disconnect("acme", "mine")
        """
        return Call("DELETE networks/{}/systems/{}", [network, system], lambda _: None)

    @method(EvaluationRequest)
    def evaluate(self, network: str, **options: Unpack[EvaluateOptions]) -> Call[EvaluationResult]:
        """Measure how well systems find the members of held-out works. Only a workspace can.

        Returns: Recall, MAP, MRR and NDCG, for each system and for some baselines.
        Example: workspace.evaluate("demo", systems=["match"], run_folds=1)
        """
        request, parse = request_of(EvaluationRequest, options), EvaluationResult.model_validate
        refusal = "A server does not evaluate. Run `exes evaluate` there."
        return Call("POST networks/{}/evaluations", [network], parse, request, local_only=refusal)

    @method(ReviewRequest)
    def review(
        self, network: str, log: Any = None, **options: Unpack[ReviewOptions]
    ) -> Call[Review]:
        """Review a system over many searches: what decides, who is picked, and why groups differ.

        Returns: Its `findings`, `groups` and `drivers` or, for a dry run, its `estimate`.
        Example: workspace.review("demo", searches=20)
        """
        is_file = log is None or isinstance(log, str | PathLike)
        attached = [] if log is None else [log if is_file else log_to_upload(log)]
        request, parse = request_of(ReviewRequest, options), Review.model_validate
        return Call("POST networks/{}/reviews", [network], parse, request, True, attached)

    @method()
    def delete(self, network: str, version: str | None = None) -> Call[None]:
        """Delete a network with all its versions or, if one is named, only that version.

        Returns: Nothing.
        Example: workspace.delete("acme")
        """
        if version is None:
            return Call("DELETE networks/{}", [network], lambda _: None)
        return Call("DELETE networks/{}/versions/{}", [network, version], lambda _: None)
