"""Tables whose cells have types: Parquet files and pandas frames."""

from typing import Any

import numpy as np
import pyarrow as pa

from exes_client.errors import BadInput, TooLarge
from exes_ingest.building.draft import NetworkDraft
from exes_ingest.cells.structures import cell_text
from exes_ingest.readers.files import MAX_LOADED, File
from exes_ingest.tables.table import Column, Table

MAX_CELLS = 200_000_000


def check_cells(label: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise TooLarge(f"{label} has over {MAX_CELLS:,} cells. Split it into several files.")


def read_parquet(file: File, draft: NetworkDraft) -> list[Table]:
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(b"".join(file.chunks(MAX_LOADED))))
        layout = parquet.metadata
        check_cells(file.name, layout.num_rows * layout.num_columns)
        groups = map(layout.row_group, range(layout.num_row_groups))
        file.check_size(sum(group.total_byte_size for group in groups), MAX_LOADED)
        table = parquet.read()
        columns = list(map(_arrow_column, table.column_names, table.columns, strict=True))
    except (pa.ArrowException, OSError) as error:
        raise BadInput(f"{file.name} is not readable Parquet ({error}). Export it again.") from None
    return [Table(file.name, file.stem, columns, np.arange(len(table)) + 1)]


def _arrow_column(name: str, cells: pa.ChunkedArray) -> Column:
    if cells.type in (pa.string(), pa.large_string()) or pa.types.is_integer(cells.type):
        return Column.of(name, cells.cast(pa.string()))
    values = cells.to_pylist()
    if pa.types.is_struct(cells.type):
        # A struct has every skill in every row, with null for those not held.
        values = [row and {k: v for k, v in row.items() if v is not None} for row in values]
    return Column.of(name, list(map(cell_text, values)))


def read_frame(frame: Any, number: int, draft: NetworkDraft) -> list[Table]:
    """Read a frame. A named or string index becomes a column.

    `frame.attrs["name"]` plays the role of a file name.
    """
    named = any(name is not None and name not in frame.columns for name in frame.index.names)
    if named or frame.index.inferred_type == "string":
        frame = frame.reset_index()
    columns = [
        Column.of(str(name), list(map(cell_text, cells.to_numpy(object, na_value=None))))
        for name, cells in frame.items()
    ]
    name = str(frame.attrs.get("name", f"frame {number}"))
    return [Table(name, name, columns, np.arange(len(frame)) + 1)]
