"""Who submitted each job, so that workers can be shared fairly."""

from alembic import op
from sqlalchemy import Column, Text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("jobs", Column("caller", Text, nullable=False, server_default=""))
    op.drop_index("jobs_queue")
    columns = ["state", "lane", "turn", "created", "caller", "tenant", "kind"]
    op.create_index("jobs_queue", "jobs", columns)
