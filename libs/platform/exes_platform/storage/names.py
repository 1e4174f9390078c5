"""Names that are safe as parts of a path, and the home folder."""

import os
import re
from pathlib import Path

from exes_client.errors import BadInput

DEFAULT_TENANT = "default"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


def default_home() -> Path:
    return Path(os.environ.get("EXES_HOME") or "~/.exes").expanduser()


def check_name(name: str, what: str) -> str:
    """Names become folder names, so they must not be able to point elsewhere."""
    if not _NAME.fullmatch(name):
        raise BadInput(
            f"{name[:80]!r} cannot name a {what}. Use up to 64 letters, digits, '.', '_' and '-', "
            "starting with a letter or a digit."
        )
    return name


def network_prefix(tenant: str, network: str) -> str:
    return f"tenants/{check_name(tenant, 'tenant')}/{check_name(network, 'network')}/"
