from tests.access.conftest import staff_home, trained_staff  # noqa: F401
from tests.support.fixtures import systems  # noqa: F401
