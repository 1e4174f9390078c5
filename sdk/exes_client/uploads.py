"""Turn the sources of an import into files to send."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any

from pydantic_core import to_json

from exes_client.errors import BadInput


def files_to_upload(sources: Sequence[Any], opened: ExitStack) -> Iterator[tuple[str, IO[bytes]]]:
    sent: set[Path] = set()
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            if not path.exists():
                raise BadInput(f"There is no file or folder {str(path)!r}.")
            for file in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
                if file.is_file() and file.resolve() not in sent:
                    sent.add(file.resolve())
                    yield file.name, opened.enter_context(file.open("rb"))
        elif isinstance(source, tuple):
            yield source[0], BytesIO(source[1])
        elif hasattr(source, "to_csv"):
            yield _frame(source, number)
        else:
            yield f"graph-{number}.graphml", _graphml(source)


def log_to_upload(log: Any) -> tuple[str, bytes]:
    """Convert searches (dicts or a frame's rows) to a JSON Lines file: its name and bytes."""
    if hasattr(log, "to_csv"):
        text = log.to_json(orient="records", lines=True, date_format="iso")
    elif isinstance(log, Iterable) and not isinstance(log, Mapping | bytes):
        text = "".join(f"{to_json(each, fallback=_plain).decode()}\n" for each in log)
    else:
        raise BadInput("Give the log as a path, a list of searches or a frame.")
    return "searches.jsonl", text.encode()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _frame(frame: Any, number: int) -> tuple[str, BytesIO]:
    """Convert a frame to CSV. Its name is kept, since it tells what a bare `id` column means."""
    name = frame.attrs.get("name", f"frame-{number}")
    keeps_index = any(level is not None and level not in frame for level in frame.index.names)
    if keeps_index or frame.index.inferred_type == "string":
        frame = frame.reset_index()
    return f"{name}.csv", BytesIO(frame.to_csv(index=False).encode())


def _graphml(graph: Any) -> BytesIO:
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise BadInput(f"Cannot import a {type(graph).__name__}. Give a path, a frame or a graph.")
    flat = networkx.Graph(graph.edges())
    for node, attributes in graph.nodes(data=True):
        flat.add_node(node, **{str(key): _scalar(value) for key, value in attributes.items()})
    file = BytesIO()
    networkx.write_graphml(flat, file)
    file.seek(0)
    return file


def _scalar(value: Any) -> str:
    """GraphML has no lists, but the import reads skills from a JSON object."""
    if isinstance(value, list | tuple | set):
        value = dict.fromkeys(map(str, value))
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    return "" if value is None else str(value)
