"""Prepares a table's batches: flat columns of plain types, no filler rows, and a role for each column."""

import re
from collections import Counter
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits
from ..errors import LogError
from . import cells, roles


def prepared(batch: pa.RecordBatch | pa.Table, file: str, dropped: Counter[str]) -> pa.Table:
    """Nested records spread into columns such as `state.x`, and a folder named `wet=1` gives a column too."""
    table = pa.Table.from_batches([batch]) if isinstance(batch, pa.RecordBatch) else batch
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    names = table.column_names
    limits.check("columns", len(names), limits.FLUENTS)
    if len(set(names)) < len(names):
        raise LogError(f"two columns are named {next(name for name in names if names.count(name) > 1)!r}")
    table = _without_filler(pa.table([_decoded(column) for column in table.columns], names), dropped)
    for key, is_partition, value in (part.partition("=") for part in PurePath(file).parts[:-1]):
        if is_partition and key not in table.column_names and file.endswith(".parquet"):
            table = table.append_column(
                key, pa.repeat("" if value == "__HIVE_DEFAULT_PARTITION__" else value, len(table))
            )
    return table


def assign_roles(batch: pa.Table, choices: roles.Choices) -> roles.Roles:
    """By the columns' names, checked against their cells."""
    tests = {
        roles.DOUBTFUL_COUNTER: _counts_up,
        roles.DOUBTFUL_EPISODE: lambda column: not _is_boolean(column),
        roles.LAST: _is_boolean,
    }
    innocent = [
        name
        for name in batch.column_names
        for pattern, fits in tests.items()
        if re.fullmatch(pattern, roles.plain(name)) and cells.is_plain(batch[name].type) and not fits(batch[name])
    ]
    role = roles.assign(batch.column_names, choices, innocent)
    # Timestamps under any name would make every row distinct.
    times = dict.fromkeys((name for name in role.state if _is_time(batch[name])), "bookkeeping")
    role = role._replace(state=[name for name in role.state if name not in times], left_out=role.left_out | times)
    for name in role.action + role.state:
        kind = batch[name].type
        if name in role.action and cells.is_list(kind) and any(_depth(batch[other].type) > 1 for other in role.state):
            raise LogError(f"{name!r} holds a whole episode in each row: save one row for each step")
        while cells.is_list(kind):
            kind = kind.value_type
        if not cells.is_plain(kind):
            raise LogError(f"the column {name!r} holds {batch[name].type}: convert it, or leave it out with --ignore")
    return role


def _depth(kind: pa.DataType) -> int:
    return 1 + _depth(kind.value_type) if cells.is_list(kind) else 0


def _counts_up(column: pa.ChunkedArray) -> bool:
    advance = np.diff(cells.numbers(column.combine_chunks()).astype(float))
    if np.isnan(advance).all():
        return bool(2 * pc.count_distinct(column.cast(pa.string())).as_py() > len(column))
    return bool(np.mean(advance > 0) >= 0.6 or (len(set(advance.cumsum())) > 2 and not (advance < 0).any()))


def _is_boolean(column: pa.ChunkedArray) -> bool:
    names = {name.lower() for name in cells.labels(column.combine_chunks()).names}
    return names <= cells.TRUTHS.keys()


def _is_time(column: pa.ChunkedArray) -> bool:
    text = column[0].as_py() if pa.types.is_string(column.type) else None
    return pa.types.is_temporal(column.type) or bool(text and re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", text))


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        values = [chunk.dictionary.cast(pa.large_string()).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(values, pa.large_string())
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _without_filler(batch: pa.Table, dropped: Counter[str]) -> pa.Table:
    """A text table without its blank rows, or the headers that joining files leaves in it."""
    if not all(pa.types.is_string(kind) for kind in batch.schema.types):
        return batch
    for is_header in (False, True):
        rows = np.arange(len(batch))
        for name in batch.column_names:
            if len(rows):
                same = pc.equal(pc.utf8_trim(batch[name].take(rows), " \t\ufeff"), name if is_header else "")
                rows = rows[same.to_numpy() == 1]
        if len(rows):
            batch = batch.take(np.delete(np.arange(len(batch)), rows))
            dropped.update({"a repeated header": len(rows)} if is_header else {})
    return batch
