"""Memory and time at a million works, with their text: python -m benchmarks.many_works DATA"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import exes
from benchmarks.importing import write_copies
from benchmarks.targets.processes import run_command, server

_TEXT = "We adapt a neural translation model to low-resource languages by back-translating text."


@click.command()
@click.argument("data", type=Path)
@click.option("--copies", default=12, show_default=True)
def main(data: Path, copies: int) -> None:
    with TemporaryDirectory() as folder:
        os.environ["EXES_HOME"] = str(Path(folder, "home"))
        works = write_copies(data / "acl/works.jsonl.gz", Path(folder, "works.jsonl.gz"), copies)
        for label, words in {
            "Import": ("import", str(works), "--name", "many", "--min-works", "4"),
            "First search, which indexes": ("search", "many", "--text", _TEXT),
        }.items():
            click.echo("{}: {:.0f} s, peak {:.1f} GB".format(label, *run_command(*words)))
        workspace = exes.Workspace()
        click.echo(f"{workspace.versions('many')[-1].works:,} works")
        with server(workspace) as (client, process):
            person = client.search("many", text=_TEXT).results[4].person
            for kind in ("saliency", "counterfactual"):
                for over in ("works", "text"):
                    began = time.perf_counter()
                    client.explain("many", text=_TEXT, person=person, kind=kind, over=over)
                    click.echo(f"{kind} over {over}: {time.perf_counter() - began:.2f} s")
            click.echo(f"The server then holds {process.memory_info().rss / 2**30:.1f} GB")


if __name__ == "__main__":
    main()
