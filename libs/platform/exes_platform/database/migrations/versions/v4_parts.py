"""The job that each part of a long job belongs to."""

from alembic import op
from sqlalchemy import Column, Text

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.add_column("jobs", Column("parent", Text))
    op.create_index("jobs_parent", "jobs", ["parent", "turn", "state"])
