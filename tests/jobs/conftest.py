from contextlib import closing

import pytest

from exes_platform.database.engine import Database


@pytest.fixture
def database(tmp_path):
    with closing(Database.in_folder(tmp_path)) as opened:
        opened.migrate()
        yield opened
