"""What only a server has: jobs, keys, subjects' tokens and the audit log."""

from collections.abc import Sequence
from typing import Unpack

from exes_client.call import Call, method, request_of
from exes_client.methods.options import (
    AuditOptions,
    ExplainOptions,
    JobListOptions,
    Json,
    Overs,
    QueryLike,
)
from exes_client.schemas.audit import AuditFilter, AuditPage
from exes_client.schemas.explanations import KindName
from exes_client.schemas.jobs import (
    Batch,
    BatchRequest,
    ExplanationJob,
    Job,
    JobFilter,
    JobPage,
    Wait,
)
from exes_client.schemas.keys import KeyInfo, KeyList, KeyRequest, NewKey, Role, Token, TokenRequest


class ServerMethods:
    @method(ExplanationJob)
    def submit(
        self,
        *,
        network: str,
        query: QueryLike,
        kind: KindName,
        person: str | None = None,
        over: Overs = None,
        **options: Unpack[ExplainOptions],
    ) -> Call[Job]:
        """Start an explanation without waiting.

        Returns: The job, whose `result` will be the explanation.
        Example: job = client.submit(network="demo", query=["sql"], person="e009", kind="advice")
        """
        asked = {"network": network, "query": query, "person": person, "kind": kind, "over": over}
        request = request_of(ExplanationJob, options, **asked)
        return Call("POST explanations", [], Job.model_validate, request)

    @method(BatchRequest)
    def submit_many(self, explanations: Sequence[Json]) -> Call[Batch]:
        """Start many explanations, which yield to single ones.

        Returns: The batch, with a job for each.
        Example: client.submit_many([{"network": "demo", "query": ["sql"], "kind": "rules"}])
        """
        request = request_of(BatchRequest, {}, explanations=explanations)
        return Call("POST batches", [], Batch.model_validate, request)

    @method(Wait)
    def job(self, job_id: str, wait: float = 0) -> Call[Job]:
        """Read a job.

        Returns: The job once it has ended, or as it stands after the wait.
        Example: client.job(job.id, wait=60)
        """
        return Call("GET jobs/{}", [job_id], Job.model_validate, request_of(Wait, {}, wait=wait))

    @method(JobFilter)
    def jobs(self, **options: Unpack[JobListOptions]) -> Call[JobPage]:
        """List jobs.

        Returns: A page of them, newest first and without their results.
        Example: client.jobs(state="failed")
        """
        return Call("GET jobs", [], JobPage.model_validate, request_of(JobFilter, options))

    @method()
    def cancel(self, job_id: str) -> Call[Job]:
        """Stop a job that has not ended.

        Returns: The job as it now stands.
        Example: client.cancel(job.id)
        """
        return Call("POST jobs/{}/cancel", [job_id], Job.model_validate)

    @method()
    def replay(self, job_id: str) -> Call[Job]:
        """Run an explanation again, on the versions that it began with.

        Returns: The new job.
        Example: client.replay(job.id)
        """
        return Call("POST jobs/{}/replay", [job_id], Job.model_validate)

    @method(KeyRequest)
    def issue_key(
        self, label: str, role: Role = "analyst", *, tenant: str | None = None
    ) -> Call[NewKey]:
        """Issue a key. An admin of `default` starts a tenant by issuing its first.

        Returns: The key, which is shown this once.
        Example: key = client.issue_key("dashboard")
        """
        request = request_of(KeyRequest, {}, label=label, role=role, tenant=tenant)
        return Call("POST keys", [], NewKey.model_validate, request)

    @method()
    def list_keys(self) -> Call[list[KeyInfo]]:
        """List the keys.

        Returns: Oldest first, revoked ones included.
        Example: client.list_keys()
        """
        return Call("GET keys", [], lambda reply: KeyList(**reply).keys)

    @method()
    def revoke_key(self, key_id: str) -> Call[None]:
        """Revoke a key, and the tokens that it issued.

        Returns: Nothing.
        Example: client.revoke_key(key.id)
        """
        return Call("DELETE keys/{}", [key_id], lambda _: None)

    @method(TokenRequest)
    def issue_token(
        self, network: str, person: str, *, minutes: float | None = None
    ) -> Call[Token]:
        """Issue a token with which one person sees explanations of themselves.

        Returns: The token, which is shown this once.
        Example: token = client.issue_token("demo", "e009", minutes=5)
        """
        request = request_of(TokenRequest, {}, person=person, minutes=minutes)
        return Call("POST networks/{}/tokens", [network], Token.model_validate, request)

    @method()
    def revoke_token(self, token_id: str) -> Call[None]:
        """End a subject's token before it expires.

        Returns: Nothing.
        Example: client.revoke_token(token.id)
        """
        return Call("DELETE tokens/{}", [token_id], lambda _: None)

    @method(AuditFilter)
    def audit(self, **options: Unpack[AuditOptions]) -> Call[AuditPage]:
        """Read who asked what about whom.

        Returns: A page of entries, newest first.
        Example: client.audit(person="e009")
        """
        return Call("GET audit", [], AuditPage.model_validate, request_of(AuditFilter, options))
