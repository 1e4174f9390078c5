"""Catalogues, the database's identity, and the order of a network's jobs."""

import secrets

from alembic import op
from sqlalchemy import Column, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "catalogues",
        *(Column(name, Text, primary_key=True) for name in ("tenant", "network")),
        *(Column(name, Text, nullable=False) for name in ("stamp", "body")),
    )
    identity = op.create_table("identity", Column("id", Text, primary_key=True))
    op.bulk_insert(identity, [{"id": secrets.token_hex(16)}])
    op.create_index("jobs_order", "jobs", ["tenant", "network", "kind", "state", "created"])
