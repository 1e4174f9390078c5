"""The manual's examples run as they are written, and its links lead somewhere.

A page's `sh` and `python` blocks run in order, in an empty folder, with a copy of the demo network.
A block whose fence says `not-run`, as in "```sh not-run", is left out. One whose first line is a
comment like `# ranking.py` is saved under that name. An `output` block is part of what the one
before it prints.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from exes.cli import main
from tests.support.servers import ADMIN_KEY, embedded_server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCES = ("sh", "python", "sh not-run", "python not-run")
SERVER = "http://127.0.0.1:8000"


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def run_shell(script):
    """Plain `exes` commands run in this process, to save their start-up. The rest needs bash."""
    lines = [line for line in script.replace("\\\n", " ").splitlines() if line.strip()]
    if not all(re.fullmatch(r"exes [^|<>$]*", line) for line in lines):
        subprocess.run(["bash", "-euo", "pipefail", "-c", script], check=True)
        return
    for line in lines:
        ran = CliRunner().invoke(main, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert ran.exit_code == 0, f"{line}\n{ran.output}"
        print(ran.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, demo_home, tmp_path, monkeypatch, capfd):
    home = shutil.copytree(demo_home, tmp_path / "home", ignore=shutil.ignore_patterns("*sqlite*"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EXES_HOME", str(home))
    monkeypatch.setenv("EXES_API_KEY", ADMIN_KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with ExitStack() as stack:
        url, names = None, {"__name__": "example"}
        for language, code in blocks(page):
            assert language in FENCES or not re.search("^exes ", code, re.M), f"Not run: {code}"
            printed = " ".join(capfd.readouterr().out.split())
            assert language != "output" or " ".join(code.split()) in printed
            if language not in ("sh", "python"):
                continue
            addresses = code.replace(SERVER, "").replace("https://qa.example/", "")
            assert not re.search(r"://|localhost", addresses), "Mark it not-run."
            if SERVER in code:
                url = url or stack.enter_context(embedded_server(home)).url
                code = code.replace(SERVER, url)
            if saved := re.match(r"# (\w+\.py)\n", code):
                Path(saved[1]).write_text(code, encoding="utf-8")
            elif language == "sh":
                run_shell(code)
            else:
                exec(code, names)


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[n + 1].content for n, each in enumerate(parsed) if each.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_relative_links_resolve():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for inline in (child for token in tokens(page) for child in token.children or []):
            link = inline.attrs.get("href") or inline.attrs.get("src")
            if link and "://" not in link:
                path, _, anchor = link.partition("#")
                target = page.parent / (path or page.name)
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken
