"""Do for PostgreSQL, Redis and the S3 server what their images would."""

import os
import shutil
import subprocess
from pathlib import Path

from deploy.local.topology import COMPOSE_FILE, LOOPBACK, Service, free_ports

INSTALL_ADVICE = "On Debian, `deploy/ci.sh` installs them."


def find_program(name: str) -> str | None:
    # Debian keeps PostgreSQL's server programs off the PATH.
    newest_first = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    installed_by_ci = str(COMPOSE_FILE.parent / ".tools/s3/bin")
    folders = [*newest_first, os.environ["PATH"], installed_by_ci]
    return shutil.which(name, path=os.pathsep.join(folders))


def missing_programs(*more: str) -> list[str]:
    needed = ("postgres", "initdb", "redis-server", *more)
    return [name for name in needed if not find_program(name)]


def postgres_user() -> str | None:
    """PostgreSQL refuses to run as root."""
    return "nobody" if os.geteuid() == 0 else None


def create_database(service: Service, folder: Path) -> None:
    """A cluster in `folder`, unless it has one, with a user and a database of the same name."""
    if (folder / "data").exists():
        return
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

    shutil.rmtree(folder / "new", ignore_errors=True)
    login = [f"--username={name}", f"--pwfile={password}", "--auth=scram-sha-256"]
    run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", *login, "new")
    run("postgres", "--single", "-F", "-D", "new", "postgres", script=f"CREATE DATABASE {name}")
    password.unlink()
    (folder / "new").rename(folder / "data")


def local_arguments(service: Service, folder: Path) -> list[str]:
    """What keeps a server on loopback, on its own port and in its own folder."""
    if service.command[0] == "redis-server":
        return ["--bind", LOOPBACK, "--port", str(service.port)]
    if service.command[0] == "postgres":
        return ["-D", str(folder / "data"), "-h", LOOPBACK, "-p", str(service.port), "-k", ""]
    parts = [
        f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
    ]
    ports = zip([*parts, "s3.port.grpc"], free_ports(len(parts) + 1), strict=True)
    sockets = [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
    own = [f"-dir={folder}", f"-s3.ip.bind={LOOPBACK}", f"-s3.port={service.port}", *sockets]
    return [*own, *(f"-{name}={port}" for name, port in ports)]
