"""Parquet, and Arrow's own files and streams."""

from pathlib import Path

import pyarrow as pa

from ..cells import arrow
from ..table import Table
from ..tables import shaping


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        schema = ParquetFile(file).schema_arrow
        texts = [field.name for field in schema if arrow.is_text(field.type)]
        return shaping.from_arrow(ParquetFile(file, read_dictionary=texts).read())._replace(has_fixed_columns=True)


def read_arrow(path: Path, is_stream: bool) -> Table:
    import pyarrow.ipc

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        table = (pyarrow.ipc.open_stream if is_stream else pyarrow.ipc.open_file)(file).read_all()
        table.validate(full=True)  # these files' offsets are used as they are
        return shaping.from_arrow(table)
