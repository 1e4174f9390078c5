"""Do for PostgreSQL and Redis what their images would."""

import os
import shutil
import subprocess
from pathlib import Path

from deploy.local.topology import LOOPBACK, Service

INSTALL_ADVICE = "Install PostgreSQL and Redis; on Debian, `apt install postgresql redis-server`."


def find_program(name: str) -> str | None:
    # Debian keeps PostgreSQL's server programs off the PATH.
    newest_first = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    return shutil.which(name, path=os.pathsep.join([*newest_first, os.environ["PATH"]]))


def missing_programs() -> list[str]:
    return [name for name in ("postgres", "initdb", "redis-server") if not find_program(name)]


def postgres_user() -> str | None:
    """PostgreSQL refuses to run as root."""
    return "nobody" if os.geteuid() == 0 else None


def create_database(service: Service, folder: Path) -> None:
    """A cluster in the empty `folder`, with a user and a database of the same name."""
    name, user = service.environment["POSTGRES_USER"], postgres_user()
    password = folder / "password"
    password.write_text(service.environment["POSTGRES_PASSWORD"], encoding="utf-8")
    if user:
        shutil.chown(folder, user)
        shutil.chown(password, user)

    def run(program: str, *arguments: str, script: str = "") -> None:
        command = [str(find_program(program)), *arguments]
        done = subprocess.run(
            command, input=script, text=True, capture_output=True, user=user, cwd=folder
        )
        if done.returncode:
            raise ChildProcessError(f"{program} failed: {done.stderr}")

    login = [f"--username={name}", f"--pwfile={password}", "--auth=scram-sha-256"]
    run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", *login, "data")
    run("postgres", "--single", "-F", "-D", "data", "postgres", script=f"CREATE DATABASE {name}")


def local_arguments(service: Service, database_folder: Path) -> list[str]:
    """What keeps a server on loopback, on its own port and in its own folder."""
    if service.command[0] == "redis-server":
        return ["--bind", LOOPBACK, "--port", str(service.port)]
    return ["-D", str(database_folder / "data"), "-h", LOOPBACK, "-p", str(service.port), "-k", ""]
