from itertools import count

import pytest

from tests.support.importing import read, write


@pytest.fixture
def load(tmp_path):
    """Write files to a new folder and read it: gives the network and the report."""
    folders = count()
    return lambda files, **options: read(write(tmp_path / str(next(folders)), files), **options)
