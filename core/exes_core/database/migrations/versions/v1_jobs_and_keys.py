"""Jobs and keys."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, Text

revision = "1"
down_revision = None

_ANNOUNCE = """
CREATE FUNCTION announce_job() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN PERFORM pg_notify('exes_jobs', OLD.id); RETURN NULL; END $$;
CREATE TRIGGER announce_job AFTER DELETE OR UPDATE OF state, progress, webhook ON jobs
FOR EACH ROW EXECUTE FUNCTION announce_job();
"""


def upgrade() -> None:
    _create_jobs()
    _create_keys()
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_ANNOUNCE)


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("tenant", "kind", "network")),
        *(Column(name, Text, nullable=False) for name in ("state", "request_id")),
        *(Column(name, Text) for name in ("batch", "idempotency_key", "fingerprint", "stage")),
        *(Column(name, Integer, nullable=False) for name in ("lane", "turn")),
        *(Column(name, Integer, nullable=False) for name in ("attempts", "crashes")),
        *(Column(name, Double, nullable=False) for name in ("progress", "due", "created")),
        *(Column(name, Double) for name in ("started", "finished")),
        *(Column(name, Text) for name in ("webhook", "webhook_url")),
        Column("webhook_tries", Integer, nullable=False),
        Column("webhook_due", Double, nullable=False),
        Column("error", JSON),
        *(Column(name, JSON, nullable=False) for name in ("people", "request")),
        Column("result", JSON),
    )
    op.create_index("jobs_queue", "jobs", ["state", "lane", "turn", "created"])
    op.create_index("jobs_listing", "jobs", ["tenant", "id"])
    op.create_index("jobs_idempotency", "jobs", ["tenant", "idempotency_key", "turn"], unique=True)
    for name in ("batch", "finished", "webhook"):
        op.create_index(f"jobs_{name}", "jobs", [name])


def _create_keys() -> None:
    op.create_table(
        "keys",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("digest", "tenant", "role", "label")),
        Column("created", Double, nullable=False),
        Column("revoked", Double),
    )
    op.create_index("keys_digest", "keys", ["digest"], unique=True)
