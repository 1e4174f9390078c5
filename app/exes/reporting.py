"""A result as a file to hand to someone."""

from typing import TYPE_CHECKING

from exes_core.wording.summaries import Result
from exes_gateway.reports.document import Document, Format
from exes_gateway.reports.ranks import ranks_for

if TYPE_CHECKING:
    from exes.workspace import Workspace


def report(
    result: Result,
    format: Format = "html",
    *,
    part: str | None = None,
    workspace: "Workspace | None" = None,
) -> str:
    """A search, team or explanation as one self-contained HTML page, an SVG figure or a CSV table.

    `part` names the figure or the table; by default it is the first. With a `workspace` that holds
    the network, a diagram also shows the ranks of people outside the top k.

    Example:
        Path("why.html").write_text(exes.report(explanation), encoding="utf-8")
    """
    ranks = ranks_for(workspace.operations, result) if workspace else {}
    return Document(result, ranks).export(format, part)
