"""SIGKILL each part of the cluster while jobs flow, then account for every job.

python -m benchmarks.cluster.faults [--jobs 500] [--rounds 2]
"""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

import click
import httpx
import psycopg
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from benchmarks.cluster.setting import beside, small_cluster
from deploy.local.cluster import LocalCluster
from exes.workspace import Workspace
from exes_platform.publishing import publish
from tests.support.networks import random_network
from tests.support.servers import Api, eventually
from tests.support.serving import question

VICTIMS = (
    "job-worker",
    "probe-worker",
    "interactive-worker",
    "ranker",
    "teamformer",
    "pruning",
    "explainer",
    "gateway",
    "redis",
    "postgres",
    "storage",
)
SETTINGS = {"EXES_LEASE_SECONDS": "3", "EXES_FAN_OUT_SECONDS": "0"}
NETWORK = "changing"
QUESTIONS = [
    question(network=NETWORK, system="slow", person=person, kind=kind, over=over, budget=12)
    for person in ("p002", "p005")
    for kind in ("saliency", "counterfactual")
    for over in ("skills", "query", "collaborations")
]
# The database itself records each write that ends a job, or alters one that has ended. Only
# an erasure may do that, to an update, and without changing how it ended.
_AUDIT = """
CREATE TABLE endings (id text);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END $$;
CREATE TRIGGER note_ending AFTER UPDATE ON jobs FOR EACH ROW
WHEN ((NEW.finished IS NOT NULL OR OLD.finished IS NOT NULL) AND (NEW.kind <> 'update'
  OR (OLD.state, OLD.finished) IS DISTINCT FROM (NEW.state, NEW.finished)))
EXECUTE FUNCTION note_ending();
"""


@dataclass(frozen=True)
class Account:
    accepted: int
    created: int
    correct: int
    ended_once: int
    attempted_again: int
    errors: list[str]
    changes_hold: bool
    """The network ended as its updates and erasures should leave it."""

    @property
    def balances(self) -> bool:
        return (
            self.changes_hold and self.accepted == self.created == self.correct == self.ended_once
        )


def fault_run(cluster: LocalCluster, jobs: int, rounds: int = 1) -> Account:
    """Each kill comes while a job is running and a share of the rest is being submitted."""
    expected = _expected(cluster)
    first = expected[0]["versions"]["network"]
    victims = VICTIMS * rounds
    ((before,),) = _sql(cluster, "SELECT count(*) FROM jobs")
    _sql(cluster, _AUDIT)
    with Api(cluster.url, cluster.key) as api, ThreadPoolExecutor(1) as feeder:
        submitted = []
        for turn, victim in enumerate(victims):
            share = range(jobs * turn // len(victims), jobs * (turn + 1) // len(victims))
            submitted += [feeder.submit(_submit, api, number, first) for number in share]
            eventually(lambda: _call(api, "GET", "/v1/jobs?state=running")["jobs"], seconds=120)
            cluster.kill(victim)
            time.sleep(0.5)
            cluster.restore()
            if turn + 1 < len(victims):
                submitted[-1].result()
        ended = [_call(api, "GET", f"/v1/jobs/{job.result()}?wait=120") for job in submitted]
        changes_hold = _changes_hold(api, jobs)
    endings = dict(_sql(cluster, "SELECT id, count(*) FROM endings GROUP BY id"))
    return Account(
        accepted=len(ended),
        created=_sql(cluster, "SELECT count(*) FROM jobs")[0][0] - before,
        correct=sum(
            job["result"] == expected[n % len(expected)]
            if _kind(n) == "explanation"
            else job["state"] == "succeeded"
            for n, job in enumerate(ended)
        ),
        ended_once=sum(endings.get(job["id"]) == 1 for job in ended),
        attempted_again=sum(job["attempts"] > 1 for job in ended),
        errors=[job["error"]["detail"] for job in ended if job["error"]],
        changes_hold=changes_hold,
    )


def _expected(cluster: LocalCluster) -> list[dict[str, Any]]:
    with beside(cluster):
        workspace = Workspace(cluster.folder / "expecting")
        publish(workspace.tenant.store, NETWORK, random_network(1))
        answers = [workspace.explain(**asked) for asked in QUESTIONS]
    return [answer.model_dump(mode="json") for answer in answers]


def _kind(number: int) -> str:
    return "update" if number % 10 == 3 else "erasure" if number % 30 == 18 else "explanation"


def _submit(api: Api, number: int, first: str) -> str:
    """Each update adds someone and raises one level. An erasure takes the latest newcomer."""
    level = {"person": "p010", "skill": "s001", "level": 10 + number}
    path, asked = {
        "explanation": (
            "explanations",
            QUESTIONS[number % len(QUESTIONS)] | {"versions": {"network": first}},
        ),
        "update": (
            f"networks/{NETWORK}/updates",
            {"add_people": [{"id": f"new-{number}"}], "add_skills": [level]},
        ),
        "erasure": (f"networks/{NETWORK}/erasures", {"person": f"new-{number - 5}"}),
    }[_kind(number)]
    return str(_call(api, "POST", f"/v1/{path}", asked, f"fault-{number}")["id"])


def _changes_hold(api: Api, jobs: int) -> bool:
    """Each update made one version, in order, with every newcomer so far who was not erased."""
    updates = [number for number in range(jobs) if _kind(number) == "update"]
    staying = [n for n in updates if n + 5 >= jobs or _kind(n + 5) != "erasure"]
    found, versions = [], f"/v1/networks/{NETWORK}/versions"
    for each in _call(api, "GET", versions)["versions"][1:]:
        people = {
            p["id"]: p for p in _call(api, "GET", f"{versions}/{each['version']}/export")["people"]
        }
        found.append((people["p010"]["skills"]["s001"], {p for p in people if p.startswith("new")}))
    return found == [(10 + n, {f"new-{m}" for m in staying if m <= n}) for n in updates]


def _is_outage(error: BaseException) -> bool:
    refused = isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 503
    return refused or isinstance(error, httpx.TransportError)


@retry(retry=retry_if_exception(_is_outage), wait=wait_fixed(0.2), stop=stop_after_delay(180))
def _call(api: Api, method: str, path: str, body: Any = None, key: str = "unused") -> Any:
    reply = api.request(method, path, json=body, headers={"idempotency-key": key})
    return reply.raise_for_status().json()


def _sql(cluster: LocalCluster, statement: str) -> list[Any]:
    with psycopg.connect(cluster.services["gateway"].environment["EXES_DATABASE_URL"]) as database:
        cursor = database.execute(statement)
        return cursor.fetchall() if cursor.description else []


@click.command()
@click.option("--jobs", default=500, show_default=True)
@click.option("--rounds", default=2, show_default=True, help="How often each part is killed.")
def main(jobs: int, rounds: int) -> None:
    with small_cluster({}, SETTINGS) as cluster:
        account = fault_run(cluster, jobs, rounds)
    click.echo(f"{len(VICTIMS) * rounds} kills: {asdict(account)}")
    raise SystemExit(not account.balances)


if __name__ == "__main__":
    main()
