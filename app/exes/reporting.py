"""Export a result as an HTML, SVG or CSV file."""

from exes.workspace import Workspace
from exes_client.schemas.reviews import Review
from exes_gateway.reports.document import Document, Format
from exes_gateway.reports.figures import Result
from exes_gateway.reports.ranks import Ranks
from exes_gateway.reports.review import ReviewDocument
from exes_ranker.service import search


def report(
    result: Result | Review,
    format: Format = "html",
    *,
    part: str | None = None,
    workspace: Workspace | None = None,
) -> str:
    """A result as one self-contained HTML page, an SVG figure or a CSV table.

    Parameters:
        result: What `search`, `team`, `explain` or `review` returned.
        format: html, svg or csv.
        part: The name of the figure or the table. By default it is the first.
        workspace: One that holds the network, so that a diagram can rank people past the top k.

    Returns: The file's text.
    Example: Path("why.html").write_text(exes.report(explanation), encoding="utf-8")
    """
    if isinstance(result, Review):
        return ReviewDocument(result).export(format, part)
    ranks = Ranks(workspace.tenant, search).drawn_in(result) if workspace else {}
    return Document(result, ranks).export(format, part)
