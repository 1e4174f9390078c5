"""Send each source to its reader, and make one network of them all."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from exes_core.network import Network
from exes_core.progress import SILENT, Progress
from exes_ingest.building.assembly import assemble
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.building.report import Report
from exes_ingest.doubts import accepting, unsure
from exes_ingest.readers import archives, stack_exchange, xml_stream
from exes_ingest.readers.aliases import read_aliases
from exes_ingest.readers.dblp import read_dblp
from exes_ingest.readers.delimited import read_delimited
from exes_ingest.readers.documents import Documents, read_documents
from exes_ingest.readers.files import File, naming_faults
from exes_ingest.readers.graphs import read_graph, read_graph_file
from exes_ingest.readers.json_works import read_json_works
from exes_ingest.readers.other_formats import FORMATS, unknown_format
from exes_ingest.readers.typed_tables import read_frame, read_parquet
from exes_ingest.readers.workbooks import read_workbook
from exes_ingest.tables.joining import read_tables
from exes_ingest.tables.plans import with_planned_attributes
from exes_ingest.tables.table import Table

if TYPE_CHECKING:
    import networkx
    import pandas

type Source = str | os.PathLike[str] | networkx.Graph | pandas.DataFrame | Documents

_READING = 0.8


def read_sources(
    sources: Sequence[Source],
    options: ImportOptions,
    progress: Progress = SILENT,
    protected: Collection[str] = (),
) -> tuple[Network, Report]:
    """A source is a file, a folder or archive of files, a networkx graph or a pandas frame.

    `protected` has the attributes that the network protects already.
    """
    if not sources:
        raise BadInput("There is nothing to import. Give a file or a folder.")
    draft = NetworkDraft(with_planned_attributes(options))
    draft.withheld += protected
    tables: list[Table] = []
    files: dict[object, File] = {}
    with ExitStack() as closing:
        for number, source in enumerate(sources, 1):
            if isinstance(source, str | os.PathLike):
                files |= _files(Path(source).expanduser(), draft.report, closing)
            else:
                tables += _read_object(source, number, draft)
        if isinstance(options.aliases, str):
            if not (
                named := [key for key, f in files.items() if Path(f.name).name == options.aliases]
            ):
                raise BadInput(f"The file of aliases, {options.aliases!r}, is not among the files.")
            draft.aliases = read_aliases(files.pop(named[-1]), options.encoding)
        tables += _read_files(list(files.values()), draft, progress.part(0, _READING))
    progress.report("building the network", _READING)
    read_tables(tables, draft)
    _check_members(draft)
    return assemble(draft), draft.report


def _read_object(source: Source, number: int, draft: NetworkDraft) -> list[Table]:
    if isinstance(source, Documents):
        return read_documents(source, draft)
    if hasattr(source, "adjacency"):
        return read_graph(source, f"graph {number}", draft)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return read_frame(source, number, draft)
    raise BadInput(
        f"Source {number} is a {type(source).__name__}. "
        "Give a path, a networkx graph or a pandas frame."
    )


def _files(path: Path, report: Report, closing: ExitStack) -> dict[object, File]:
    """The files at a path, keyed by resolved path, so that one given twice is read once."""
    paths = [path]
    if path.is_dir():
        with naming_faults(path.name, "Check the path."):
            inside = {each.name + "/" * each.is_dir(): each for each in sorted(path.iterdir())}
        paths = [inside[name] for name in _with_data("The folder", report, list(inside), True)]
    found: dict[object, File] = {}
    for each in paths:
        if (file := File.at(each)).extension in archives.EXTENSIONS:
            packed = archives.files_in(file, partial(_with_data, file.name, report), closing)
            found |= {(each.resolve(), part.name): part for part in packed}
        else:
            found[each.resolve()] = file
    return found


def _with_data(holder: str, report: Report, names: list[str], unpack: bool = False) -> list[str]:
    def of_kind(extensions: Collection[str]) -> list[str]:
        return [
            n for n in names if not n.endswith("/") and File(n, BytesIO, 0).extension in extensions
        ]

    # A name starting with ~$ is Excel's lock on an open workbook.
    names = [
        name for name in names if not any(part.startswith((".", "~$")) for part in Path(name).parts)
    ]
    # Use .txt files and archives only if there is nothing else: they are often notes or copies.
    known = of_kind(_READERS.keys() - {".txt"}) or of_kind(
        archives.EXTENSIONS if unpack else [".txt"]
    )
    if not known:
        raise BadInput(f"{holder} holds no {FORMATS} file. Name the one that has the files.")
    skipped = sorted(set(names) - set(known))
    report.drop("files", "a folder, or not a known format", len(skipped), skipped)
    needless = [name for name in known if Path(name).name in stack_exchange.OTHER_FILES]
    report.drop("files", stack_exchange.NOT_NEEDED, len(needless), needless)
    return [name for name in known if name not in needless]


def _read_files(files: list[File], draft: NetworkDraft, progress: Progress) -> list[Table]:
    if sum((file.stem.lower(), file.extension) == ("posts", ".xml") for file in files) > 1:
        raise BadInput("Each Stack Exchange site numbers its own users. Import one site at a time.")
    tables: list[Table] = []
    uses = Counter(file.name for file in files)
    files = [replace(f, name=f"{f.source}/{f.name}") if uses[f.name] > 1 else f for f in files]
    total, done = sum(file.size + 1 for file in files), 0
    for file in files:
        if file.extension not in _READERS:
            raise unknown_format(file)
        part = progress.part(done / total, (done := done + file.size + 1) / total)
        tables += _READERS[file.extension](replace(file, progress=part), draft) or []
    return tables


def _read_xml(file: File, draft: NetworkDraft) -> list[Table] | None:
    root = xml_stream.root_name(file)
    if root in ("graphml", "gexf"):
        return read_graph_file(file, root, draft)
    if root in stack_exchange.OTHER_PARTS:
        draft.report.drop("files", stack_exchange.NOT_NEEDED, examples=[file.name])
    elif root in _XML_READERS:
        _XML_READERS[root](file, draft)
    else:
        raise BadInput(
            f"{file.name} is XML with the root <{root[:40]}>. Give a Stack Exchange dump, "
            "DBLP's XML, GraphML or GEXF."
        )
    return None


def _check_members(draft: NetworkDraft) -> None:
    empty, kept = draft.report.count("works", "no members"), len(draft.works)
    # If skills are listed explicitly, dropping projects with no members loses nothing.
    if empty > kept > 0 and not draft.skills and "lost_rows" not in draft.options.accept:
        raise unsure(
            f"{empty:,} of the {empty + kept:,} works have no members, and would be lost.",
            [accepting("lost_rows", "import the rest")],
        )


_XML_READERS = {
    "dblp": read_dblp,
    "posts": stack_exchange.read_posts,
    "users": stack_exchange.read_users,
}
# A reader either fills the draft, or returns tables to be read once all are known.
_READERS: dict[str, Callable[[File, NetworkDraft], list[Table] | None]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_works),
    **dict.fromkeys((".xml", ".graphml", ".gexf"), _read_xml),
    ".parquet": read_parquet,
}
