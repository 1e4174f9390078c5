import pytest

from tests.support.rankers import organisation, quick_gcn


@pytest.fixture(scope="session")
def company():
    return organisation(seed=0)


@pytest.fixture(scope="session")
def trained(company):
    return quick_gcn(company)
