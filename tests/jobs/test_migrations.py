import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from exes_client.errors import Conflict
from exes_platform.database.tables import metadata


def test_the_migrations_build_the_tables_that_the_code_expects(database):
    database.migrate()
    with database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(Conflict, match="newer ExES"):
        database.migrate()
