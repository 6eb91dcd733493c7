"""Puts several files' tables end to end, before their cells are parsed, so that a column is read one way in all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...log.columns import Cells, Flags, Labels, Numbers
from ..cells import labels
from ..cells.context import Context, data_row
from ..table import Table


def join(tables: Sequence[Table]) -> Table:
    """A column that some of them lack is missing there."""
    if len(tables) == 1:
        return tables[0]
    sizes = [table.size for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table.columns):
        parts = [table.columns.get(name) for table in tables]
        if all(part is None or isinstance(part, Cells) for part in parts):
            is_false = tables[0].lists_fluents and not any(isinstance(part, Numbers) for part in parts)
            filled = [part or _absent(size, is_false) for part, size in zip(parts, sizes, strict=True)]
            columns[name] = _join_cells(filled)
        else:
            columns[name] = _join_raw(name, parts, sizes)
    batch_starts = [
        start + (np.arange(table.size) if table.batch_starts is None else table.batch_starts)
        for start, table in zip(starts, tables, strict=True)
    ]
    returns = [np.full(table.size, np.nan) if table.returns is None else table.returns for table in tables]
    return Table(
        columns,
        roles={name: role for table in tables for name, role in table.roles.items()},
        unused_actions=list(dict.fromkeys(action for table in tables for action in table.unused_actions)),
        is_in_order=all(table.is_in_order for table in tables),
        batch_starts=np.concatenate(batch_starts) if any(table.batch_starts is not None for table in tables) else None,
        returns=np.concatenate(returns) if any(table.returns is not None for table in tables) else None,
        left_out={name: reason for table in tables for name, reason in table.left_out.items()},
        dropped=sum((Counter(table.dropped) for table in tables), Counter[str]()),
        notes=list(dict.fromkeys(note for table in tables for note in table.notes)),
        has_history=any(table.has_history for table in tables),
        lists_fluents=tables[0].lists_fluents,
    )


def _join_cells(parts: Sequence[Cells]) -> Cells:
    """In the narrowest kind of column that holds them all."""
    if len(flags := [part for part in parts if isinstance(part, Flags)]) == len(parts):
        missing = [np.zeros(part.size, bool) if part.missing is None else part.missing for part in flags]
        joined = Flags.of(np.concatenate([part.true for part in flags]), np.concatenate(missing))
        return replace(joined, spelling=flags[0].spelling)
    if not any(isinstance(part, Labels) for part in parts):
        return Numbers(np.concatenate([part.as_numbers().values for part in parts]))
    codes, names = [], list[str]()
    for part in (part.as_labels() for part in parts):
        codes.append(np.where(part.codes < 0, -1, part.codes.astype(np.int64) + len(names)))
        names += part.names
    return labels.in_use(labels.merged(np.concatenate(codes), names))


def _absent(size: int, is_false: bool) -> Flags:
    return Flags.of(np.zeros(size, bool), None if is_false else np.ones(size, bool))


def _join_raw(name: str, parts: list[Any], sizes: list[int]) -> Any:
    import pyarrow as pa

    from ..cells import arrow, parsing

    parts = [pa.nulls(size) if part is None else part for part, size in zip(parts, sizes, strict=True)]
    if any(isinstance(part, Cells) for part in parts):
        context = Context(data_row, [])
        return _join_cells([p if isinstance(p, Cells) else parsing.parse(name, p, context).parts[name] for p in parts])
    try:
        return pa.concat_tables([pa.table({name: part}) for part in parts], promote_options="permissive")[name]
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError):
        with arrow.errors():
            return pa.chunked_array([arrow.whole(arrow.as_text(part)) for part in parts], arrow.TEXT)
