"""Graphs whose nodes are people and whose edges are collaborations."""

import io
import re
from typing import Any

import numpy as np

from exes_client.errors import BadInput
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.structures import cell_text
from exes_ingest.readers.files import MAX_LOADED, File
from exes_ingest.tables.headers import header_key, is_among
from exes_ingest.tables.table import Table, columns_of

_GEXF_ROOT = re.compile(rb"<gexf\b([^>]*)")
_ATTRIBUTES = {
    "name": ("name", "fullname", "label"),
    "skill": ("skills", "skill", "expertise", "tags", "keywords"),
}


def read_graph_file(file: File, root: str, draft: NetworkDraft) -> list[Table]:
    import networkx

    content = b"".join(file.chunks(MAX_LOADED))
    if root == "gexf":
        content = _GEXF_ROOT.sub(_in_known_namespace, content, count=1)
    data = io.BytesIO(content)
    try:
        graph = networkx.read_gexf(data) if root == "gexf" else networkx.read_graphml(data)
    except (networkx.NetworkXError, SyntaxError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{file.name} is not a readable graph ({error}). Export it again.") from None
    return read_graph(graph, file.name, draft)


def _in_known_namespace(root: re.Match[bytes]) -> bytes:
    """Replace the namespace with one that networkx knows. Nodes and edges are the same in all."""
    others = re.sub(rb"""\sxmlns\s*=\s*("[^"]*"|'[^']*')""", b"", root[1])
    return b'<gexf xmlns="http://www.gexf.net/1.2draft"' + others


def read_graph(graph: Any, label: str, draft: NetworkDraft) -> list[Table]:
    """Convert to tables of nodes, skills and edges. Row numbers are node or edge positions."""
    defaults = graph.graph.get("node_default", {})
    nodes = [(_id(node), defaults | data) for node, data in graph.nodes(data=True)]
    known = {header_key(str(key)): key for _, data in nodes for key in data}
    public = {k: key for k, key in known.items() if not is_among(str(key), draft.withheld)}
    name, skill = (_attribute(role, public, draft) for role in _ATTRIBUTES)
    named = draft.options.attributes + draft.options.protected
    kept = [key for key in known.values() if is_among(str(key), named)]
    unused = sorted(str(key) for key in known.values() if key not in (name, skill, *kept))
    draft.report.drop("node attributes", "not used", len(unused), unused)
    people = [(node, *(cell_text(data.get(key)) for key in (name, *kept))) for node, data in nodes]
    skills = [(node, cell_text(data.get(skill))) for node, data in nodes if skill is not None]
    edges = [(_id(one), _id(other)) for one, other in graph.edges()]
    return [
        Table(
            f"{label}, {part}", "", columns_of(rows, header), np.arange(len(rows)) + 1, exact=True
        )
        for part, header, rows in (
            ("nodes", ("person", "name", *map(str, kept)), people),
            ("skills", ("person", "skills"), skills),
            ("edges", ("source", "target"), edges),
        )
        if rows
    ]


def _id(node: Any) -> str:
    return " ".join(map(cell_text, node)) if isinstance(node, tuple) else cell_text(node)


def _attribute(role: str, known: dict[str, Any], draft: NetworkDraft) -> Any:
    named = [
        header_key(name) for key, name in draft.options.named_columns() if key.rstrip("s") == role
    ]
    found = next((key for key in (*named, *_ATTRIBUTES[role]) if key in known), None)
    if found is not None:
        draft.headers.append(str(known[found]))
    return known.get(found or "")
