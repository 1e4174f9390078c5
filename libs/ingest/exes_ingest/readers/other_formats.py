"""Recognise unsupported formats, so that the error can name the format and a fix."""

import re

from exes_client.errors import BadInput
from exes_ingest.readers.files import File

FORMATS = "CSV, TSV, XLSX, Parquet, JSON Lines, JSON, XML, GraphML or GEXF"
_AS_TABLE = "Export the papers as CSV or Excel instead."
_AS_XLSX = "Save it as .xlsx or CSV."
_BY_CONTENT = {
    r"FN (Clarivate|Thomson|ISI)|PT [A-Z]\r?\n": f"a Web of Science tagged export. {_AS_TABLE}",
    r"TY  - ": f"a RIS file. {_AS_TABLE}",
    r"PMID- ": f"a PubMed tagged export. {_AS_TABLE}",
    r"(%.*\s+)*@\w+\{": f"BibTeX. {_AS_TABLE}",
    r"#\*|\d+\s+#\*|#index": "AMiner's tagged text, of versions 1 to 9. Use version 12.",
    r"BEGIN:VCARD": "a vCard file. Export the contacts as CSV instead.",
    r"(?i:<!doctype html|<html|<table)": f"a web page. Open it in a spreadsheet. {_AS_XLSX}",
    r"<\?xml": "XML. Give it the extension .xml.",
    r'\[?\s*\{\s*"': "JSON. Give it the extension .json.",
    r"%PDF": "a PDF file. Export the data as CSV instead.",
    r"PK\x03\x04": "a workbook or a zip file. Give it the extension .xlsx or .zip.",
    r"\xd0\xcf\x11\xe0": f"an old Excel workbook, or has a password. {_AS_XLSX}",
}
_BY_EXTENSION = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), _AS_XLSX),
    **dict.fromkeys((".tar", ".tgz", ".rar", ".zst"), "Unpack it first."),
    **dict.fromkeys((".ris", ".bib", ".nbib", ".ciw"), _AS_TABLE),
    **dict.fromkeys((".gml", ".net", ".gephi", ".dot"), "Export the graph as GraphML or GEXF."),
}


def refuse_other_content(file: File) -> None:
    """Raise if a file with a table's extension holds some other format."""
    start = next(file.chunks(), b"")[:2000].removeprefix(b"\xef\xbb\xbf").decode("latin-1").lstrip()
    for pattern, cause in _BY_CONTENT.items():
        if re.match(pattern, start):
            raise BadInput(f"{file.name} is not a table that can be read: it is {cause}")


def unknown_format(file: File) -> BadInput:
    if remedy := _BY_EXTENSION.get(file.extension):
        return BadInput(f"{file.name} is in a format that is not read, {file.extension}. {remedy}")
    return BadInput(
        f"{file.name} is not named as a known format. Give {FORMATS}, with its usual extension. "
        "It may be packed as .zip, .7z, .gz, .bz2 or .xz."
    )
