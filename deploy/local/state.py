"""The folder in which a local cluster's servers keep their data, and its secrets."""

import json
import secrets
from hashlib import sha256
from pathlib import Path

from deploy.local.servers import postgres_user
from deploy.local.topology import required_variables


def made_up_secrets() -> dict[str, str]:
    return {name: secrets.token_hex(24) for name in required_variables()}


def lasting_state(home: Path) -> tuple[Path, dict[str, str]]:
    """The servers' folder and the secrets, which are the same at each start."""
    folder, saved = home / "cluster", home / "cluster-secrets.json"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not saved.exists():
        saved.touch(mode=0o600)
        saved.write_text(json.dumps(made_up_secrets()), encoding="utf-8")
    if postgres_user():
        # Under root, PostgreSQL runs as a user who cannot enter the home.
        folder = Path("/var/lib/exes", sha256(bytes(home.resolve())).hexdigest()[:16])
    folder.mkdir(parents=True, exist_ok=True)
    return folder, made_up_secrets() | json.loads(saved.read_bytes())
