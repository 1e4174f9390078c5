"""Use a new container, and fail if that compiles anything. image.sh runs this inside it."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
from numba.core import event

from deploy.image.warm import ask_everything, train_all
from exes import Client, Workspace


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    print(f"{step}: {time.monotonic() - start:.1f} s", flush=True)
    # Every process leaves what it compiles here.
    compiled = sorted(path.stem for path in Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbi"))
    require(not compiled, f"That compiled {compiled}. Have deploy/image/warm.py ask the same.")


def use_server() -> None:
    key = secrets.token_hex()
    settings = os.environ | {"EXES_API_KEY": key, "EXES_LOG_LEVEL": "WARNING"}
    command = ["exes", "serve", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stdout or [] if "serving at" in line).split()[-1]
            httpx.get(f"{url}/readyz").raise_for_status()
            page = httpx.get(url, follow_redirects=True).text
            require("sign in" in page.lower(), "The web app is missing.")
            with Client(url, key) as client:
                person = client.search("demo", ["kafka"]).results[-1].person
                answer = client.explain("demo", ["kafka"], person, "saliency", "skills")
                require(answer.attributions, "The explanation is empty.")
                require(client.team("demo", ["kafka", "sql"]).members, "The team is empty.")
        finally:
            server.terminate()
    require(server.returncode == 0, f"The server ended with status {server.returncode}.")


def ask_what_the_build_did_not(workspace: Workspace) -> None:
    """Other options, an updated network and one from tables could each need other array types."""
    workspace.update("demo", add_skills=[{"person": "e009", "skill": "react"}])
    train_all(workspace, "demo")
    query = [{"skill": "react", "weight": 2}, {"skill": "kubernetes", "least_level": 2}, "python"]
    answered = ask_everything(workspace, "demo", query, exclude=["e001"])

    draw = Random(0).randrange
    skills = (f"p{n % 300},s{draw(40)},{1 + draw(5)}" for n in range(1500))
    links = (f"p{n % 300},p{draw(300)}" for n in range(900))
    with TemporaryDirectory() as folder:
        Path(folder, "skills.csv").write_text("\n".join(["person,skill,level", *skills]))
        Path(folder, "collaborations.csv").write_text("\n".join(["source,target", *links]))
        workspace.import_network("tables", folder)
    workspace.train("tables")
    answered += ask_everything(workspace, "tables", ["s1", "s2", "s3"])
    print(f"{answered} questions were answered.")


def main() -> None:
    require(os.getuid() == 10001, f"The image runs as user {os.getuid()}.")
    require(os.statvfs("/").f_flag & os.ST_RDONLY, "The root file system is writable.")
    with timed("exes demo"):
        tour = subprocess.check_output(["exes", "demo"])
        require(b"would be in the top 5" in tour, "The demo explained nothing.")
    with timed("exes serve"):
        use_server()
    # Functions that are not cached, such as a dependency's, leave no file.
    with timed("Every system"), event.install_recorder("numba:compile") as recorder:
        ask_what_the_build_did_not(Workspace())
    compiled = {str(each.data["dispatcher"]) for _, each in recorder.buffer}
    require(not compiled, f"That compiled {sorted(compiled)}, which no cache holds.")
    print("The image served as its own user on a read-only root, and compiled nothing.")


if __name__ == "__main__":
    main()
