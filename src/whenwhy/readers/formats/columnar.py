"""Parquet, and Arrow's own files and streams."""

from pathlib import Path

import pyarrow as pa

from ..cells import arrow
from ..table import Table
from ..tables import shaping
from . import parquet_flags


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        parquet = ParquetFile(file)
        schema, metadata = parquet.schema_arrow, parquet.metadata
        columns = shaping.by_name([(name, None) for name in schema.names])
        for index in range(metadata.num_columns):
            leaf = metadata.schema.column(index)
            if leaf.physical_type == "BOOLEAN" and leaf.path == leaf.name:
                columns[leaf.name] = parquet_flags.read(file, metadata, index)
        texts = [field.name for field in schema if arrow.is_text(field.type)]
        rest = [name for name, column in columns.items() if column is None]
        table = shaping.from_arrow(ParquetFile(file, metadata=metadata, read_dictionary=texts).read(rest))
        return Table(columns | dict(table.columns), has_fixed_columns=True)


def read_arrow(path: Path, is_stream: bool) -> Table:
    import pyarrow.ipc

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        table = (pyarrow.ipc.open_stream if is_stream else pyarrow.ipc.open_file)(file).read_all()
        table.validate(full=True)  # these files' offsets are used as they are
        return shaping.from_arrow(table)
