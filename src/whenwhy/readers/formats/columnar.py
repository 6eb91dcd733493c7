"""Parquet, and Arrow's own files and streams."""

from pathlib import Path

import pyarrow as pa

from ...errors import LogError
from ..cells import arrow
from ..table import Table
from ..tables import shaping

_MANY_FLAGS = 20_000_000  # cells, past which Polars saves more time than importing it takes


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        parquet = ParquetFile(file)
        schema, metadata = parquet.schema_arrow, parquet.metadata
        columns = shaping.by_name([(name, None) for name in schema.names])
        flags = [field.name for field in schema if pa.types.is_boolean(field.type)]
        if len(flags) * metadata.num_rows > _MANY_FLAGS:
            columns |= _flags(path, flags)
        texts = [field.name for field in schema if arrow.is_text(field.type)]
        rest = [name for name, column in columns.items() if column is None]
        table = shaping.from_arrow(ParquetFile(file, metadata=metadata, read_dictionary=texts).read(rest))
        return Table(columns | dict(table.columns), has_fixed_columns=True)


def _flags(path: Path, names: list[str]) -> dict[str, pa.Array]:
    """Polars copies Booleans as the bits that they are, over ten times faster than Arrow, which decodes each."""
    import polars

    try:
        frame = polars.read_parquet(path.absolute(), glob=False, hive_partitioning=False, columns=names)
    except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise LogError(f"cannot read this table: {str(error).splitlines()[0]:.300}") from error
    return {column.name: column.to_arrow() for column in frame}


def read_arrow(path: Path, is_stream: bool) -> Table:
    import pyarrow.ipc

    with arrow.errors(), pa.OSFile(bytes(path)) as file:
        table = (pyarrow.ipc.open_stream if is_stream else pyarrow.ipc.open_file)(file).read_all()
        table.validate(full=True)  # these files' offsets are used as they are
        return shaping.from_arrow(table)
