"""The tables as they are today. A change needs a new file in `migrations/versions`.

Times are seconds since the epoch, by the database's clock.
"""

from sqlalchemy import JSON, Column, Double, Index, Integer, MetaData, Table, Text

metadata = MetaData()

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("network", Text, nullable=False),
    Column("subject", Text),
    Column("lane", Integer, nullable=False),
    Column("batch", Text),
    Column("turn", Integer, nullable=False),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("request_id", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("stage", Text),
    Column("progress", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("crashes", Integer, nullable=False),
    # Queued: when it may start. Running: when its lease ends.
    Column("due", Double, nullable=False),
    Column("created", Double, nullable=False),
    Column("started", Double),
    Column("finished", Double),
    Column("webhook", Text),
    Column("webhook_url", Text),
    Column("webhook_tries", Integer, nullable=False),
    Column("webhook_due", Double, nullable=False),
    Column("error", JSON(none_as_null=True)),
    # The large columns come last, so that SQLite reads the others without passing them.
    Column("people", JSON, nullable=False),
    Column("request", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    # The id of the submitting key. All of a tenant's subjects count as a single caller.
    Column("caller", Text, nullable=False, server_default=""),
    # For a part of a long job, that job's id.
    Column("parent", Text),
    Index("jobs_parent", "parent", "turn", "state"),
    # A covering index, so that a claim can skip a caller's backlog without reading rows.
    Index("jobs_queue", "state", "lane", "turn", "created", "caller", "tenant", "kind"),
    Index("jobs_listing", "tenant", "id"),
    Index("jobs_order", "tenant", "network", "kind", "state", "created"),
    Index("jobs_subject", "subject"),
    Index("jobs_batch", "batch"),
    Index("jobs_idempotency", "tenant", "idempotency_key", "turn", unique=True),
    Index("jobs_finished", "finished"),
    Index("jobs_webhook", "webhook"),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("tenant", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
    # Only a subject's token has these.
    Column("issuer", Text),
    Column("network", Text),
    Column("person", Text),
    Column("expires", Double),
    Index("keys_digest", "digest", unique=True),
    Index("keys_expires", "expires"),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("tenant", Text, nullable=False),
    Column("key_id", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("network", Text),
    Column("job", Text),
    Column("pseudonym", Text),
    Column("versus_pseudonym", Text),
    Column("details", JSON, nullable=False),
    Index("audit_listing", "tenant", "id"),
    Index("audit_time", "time"),
)

pseudonyms = Table(
    "pseudonyms",
    metadata,
    Column("pseudonym", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("network", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("used", Double, nullable=False),
    Index("pseudonyms_owner", "tenant", "network", "person", unique=True),
    Index("pseudonyms_used", "used"),
)

erasures = Table(
    "erasures",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("network", Text, nullable=False),
    Column("labels", JSON, nullable=False),
    Column("closed", Double),
    Column("finished", Double),
    Index("erasures_closed", "tenant", "network", "closed"),
)

catalogues = Table(
    "catalogues",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("network", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("body", Text, nullable=False),
)

# One row with a random id, which ties a home to its cluster's database.
identity = Table("identity", metadata, Column("id", Text, primary_key=True))
