"""Send each source to its reader, and make one network of them all."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from exes_client.errors import BadInput, did_you_mean
from exes_client.schemas.imports import ImportOptions
from exes_core.network import Network
from exes_core.progress import SILENT, Progress
from exes_ingest.building.assembly import assemble
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.building.report import Report
from exes_ingest.readers import stack_exchange, xml_stream
from exes_ingest.readers.aliases import read_aliases
from exes_ingest.readers.dblp import read_dblp
from exes_ingest.readers.delimited import read_delimited
from exes_ingest.readers.documents import Documents, read_documents
from exes_ingest.readers.files import File
from exes_ingest.readers.graphs import read_graph, read_graph_file
from exes_ingest.readers.json_works import read_json_works
from exes_ingest.readers.typed_tables import read_frame, read_parquet, read_workbook
from exes_ingest.tables.headers import is_among
from exes_ingest.tables.joining import read_tables
from exes_ingest.tables.table import Table

if TYPE_CHECKING:
    import networkx
    import pandas

Source: TypeAlias = "str | os.PathLike[str] | networkx.Graph | pandas.DataFrame | Documents"

_READING = 0.8
_FORMATS = "CSV, TSV, XLSX, Parquet, JSON Lines, JSON, XML, GraphML or GEXF"


def read_sources(
    sources: Sequence[Source], options: ImportOptions, progress: Progress = SILENT
) -> tuple[Network, Report]:
    """A source is a file, a folder of files, a networkx graph or a pandas frame."""
    if not sources:
        raise BadInput("There is nothing to import. Give a file or a folder.")
    draft = NetworkDraft(options)
    tables: list[Table] = []
    paths: list[Path] = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            paths += _paths(Path(source).expanduser(), draft.report)
        else:
            tables += _read_object(source, number, draft)
    if isinstance(options.aliases, str):
        if not (files := [path for path in paths if path.name == options.aliases]):
            raise BadInput(f"The file of aliases, {options.aliases!r}, is not among the files.")
        draft.aliases = read_aliases(File(files[-1]), options.encoding)
        paths = [path for path in paths if path.resolve() != files[-1].resolve()]
    tables += _read_files(list(dict.fromkeys(paths)), draft, progress.part(0, _READING))
    _check_named_columns(tables, draft)
    progress.report("building the network", _READING)
    read_tables(tables, draft)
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


def _paths(path: Path, report: Report) -> list[Path]:
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        # A name starting with ~$ is Excel's lock on an open workbook.
        inside = sorted(each for each in path.iterdir() if not each.name.startswith((".", "~$")))
    except OSError as error:
        raise BadInput(f"{path.name} cannot be read: {error.strerror}. Check the path.") from None
    # In a folder, a .txt file is more often a note than a table.
    known = [p for p in inside if p.is_file() and File(p).extension in _READERS.keys() - {".txt"}]
    skipped = [each.name for each in inside if each not in known]
    report.drop("files", "a folder, or not a known format", len(skipped), skipped)
    if not known:
        raise BadInput(f"The folder holds no {_FORMATS} file. Name the folder that has the files.")
    return known


def _read_files(paths: list[Path], draft: NetworkDraft, progress: Progress) -> list[Table]:
    if sum(File(path).stem.lower() == "posts" for path in paths) > 1:
        raise BadInput("Each Stack Exchange site numbers its own users. Import one site at a time.")
    tables: list[Table] = []
    sizes = [path.stat().st_size + 1 for path in paths]
    total, done = sum(sizes), 0
    for path, size in zip(paths, sizes, strict=True):
        file = File(path, progress.part(done / total, (done + size) / total))
        if file.extension not in _READERS:
            raise BadInput(
                f"{file.name} is not named as a known format. Give {_FORMATS}, with its usual "
                "extension and then .gz, .bz2 or .xz if it is packed. Unpack other archives first."
            )
        tables += _READERS[file.extension](file, draft) or []
        done += size
    return tables


def _read_xml(file: File, draft: NetworkDraft) -> list[Table] | None:
    root = xml_stream.root_name(file)
    if root in ("graphml", "gexf"):
        return read_graph_file(file, root, draft)
    if root in stack_exchange.OTHER_PARTS:
        draft.report.drop("files", "not needed from a Stack Exchange dump", examples=[file.name])
    elif root in _XML_READERS:
        _XML_READERS[root](file, draft)
    else:
        raise BadInput(
            f"{file.name} is XML with the root <{root[:40]}>. Give a Stack Exchange dump, "
            "DBLP's XML, GraphML or GEXF."
        )
    return None


def _check_named_columns(tables: list[Table], draft: NetworkDraft) -> None:
    options = draft.options
    headers = draft.headers + [column.header for table in tables for column in table.columns]
    named = [name for _, name in options.named_columns()]
    for name in (
        *named,
        *options.skill_columns,
        *options.ignore_columns,
        *options.attributes,
        *options.protected,
    ):
        if not is_among(name, headers):
            hint = did_you_mean(name, headers) or " Name it as its header does."
            raise BadInput(f"No table has a column {name!r}.{hint}")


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
