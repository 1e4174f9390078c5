"""Jobs, keys, the audit log and erasures."""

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
# Disable planner statistics on these columns: their samples would keep erased people's ids.
_UNSAMPLED = {"jobs": "subject", "keys": "person", "pseudonyms": "person"}


def upgrade() -> None:
    _create_jobs()
    _create_keys()
    _create_audit()
    _create_erasures()
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_ANNOUNCE)
        for table, column in _UNSAMPLED.items():
            op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")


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
        *(Column(name, Text) for name in ("subject", "webhook", "webhook_url")),
        Column("webhook_tries", Integer, nullable=False),
        Column("webhook_due", Double, nullable=False),
        Column("error", JSON),
        *(Column(name, JSON, nullable=False) for name in ("people", "request")),
        Column("result", JSON),
    )
    op.create_index("jobs_queue", "jobs", ["state", "lane", "turn", "created"])
    op.create_index("jobs_listing", "jobs", ["tenant", "id"])
    op.create_index("jobs_idempotency", "jobs", ["tenant", "idempotency_key", "turn"], unique=True)
    for name in ("subject", "batch", "finished", "webhook"):
        op.create_index(f"jobs_{name}", "jobs", [name])


def _create_keys() -> None:
    op.create_table(
        "keys",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("digest", "tenant", "role", "label")),
        Column("created", Double, nullable=False),
        *(Column(name, Double) for name in ("revoked", "expires")),
        *(Column(name, Text) for name in ("issuer", "network", "person")),
    )
    op.create_index("keys_digest", "keys", ["digest"], unique=True)
    op.create_index("keys_expires", "keys", ["expires"])


def _create_audit() -> None:
    op.create_table(
        "audit",
        Column("id", Text, primary_key=True),
        Column("time", Double, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("tenant", "key_id", "role", "action")),
        *(Column(name, Text) for name in ("network", "job", "pseudonym", "versus_pseudonym")),
        Column("details", JSON, nullable=False),
    )
    op.create_index("audit_listing", "audit", ["tenant", "id"])
    op.create_index("audit_time", "audit", ["time"])
    owner = ["tenant", "network", "person"]
    op.create_table(
        "pseudonyms",
        Column("pseudonym", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in owner),
        Column("used", Double, nullable=False),
    )
    op.create_index("pseudonyms_owner", "pseudonyms", owner, unique=True)
    op.create_index("pseudonyms_used", "pseudonyms", ["used"])


def _create_erasures() -> None:
    op.create_table(
        "erasures",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("tenant", "network")),
        Column("labels", JSON, nullable=False),
        *(Column(name, Double) for name in ("closed", "finished")),
    )
    op.create_index("erasures_closed", "erasures", ["tenant", "network", "closed"])
