"""Keeps a table's distinct rows while its batches stream past, so memory follows them and not the steps."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits
from ..bits import Array
from .build import narrow
from .cells import is_list

_BUFFERED_CELLS = 4_000_000
_PROBED_CELLS = (500, 100_000)


class DistinctRows:
    def __init__(self) -> None:
        self.table: pa.Table = None
        self.occurrences = np.zeros(0, np.int64)
        self._order: list[Array] = []
        self._pending: list[pa.Table] = []
        self._pending_rows = 0

    def add(self, batch: pa.Table) -> None:
        self._pending.append(batch)
        self._pending_rows += len(batch)
        # Each merge reads the kept rows again, so it waits for twice as many new ones.
        if self._pending_rows > max(_BUFFERED_CELLS // batch.num_columns, 2 * len(self.occurrences)):
            self._merge()

    def finish(self) -> Array:
        """For every row that was added, its place in `table`."""
        if self._pending:
            self._merge()
        return np.concatenate(self._order)

    def _merge(self) -> None:
        kept = len(self.occurrences)
        rows = pa.concat_tables(
            [self.table] * (kept > 0) + self._pending, promote_options="permissive"
        ).combine_chunks()
        self._pending, self._pending_rows = [], 0
        places, size = _number_rows(rows)
        limits.check("distinct rows", size, limits.MODELS, "Leave out columns that make every row unique.")
        if size < len(rows):  # the kept rows come first, so they keep their numbers
            new = np.flatnonzero(np.diff(np.maximum.accumulate(places[kept:].clip(kept - 1)), prepend=kept - 1)) + kept
            rows = pa.concat_tables([self.table] * (kept > 0) + [rows.take(new)], promote_options="permissive")
        self.table = rows
        self.occurrences = np.pad(self.occurrences, (0, size - kept)) + np.bincount(places[kept:], minlength=size)
        self._order.append(narrow(places[kept:], size))


def _number_rows(rows: pa.Table) -> tuple[Array, int]:
    """Numbers rows in order of first appearance, by hashing one mixed-radix key per row."""
    key, capacity = np.zeros(len(rows), np.uint64), 1
    digits, digits_capacity = np.zeros(len(rows), np.uint8), 1  # a byte at a time is several times faster

    def append(codes: Array, size: int) -> None:
        nonlocal key, capacity
        if capacity * size >= 2**64:
            dense, capacity = _encode(pa.array(key))
            key = dense.astype(np.uint64)
        key *= np.uint64(size)
        np.add(key, codes, out=key, casting="unsafe", dtype=np.uint64)
        capacity *= size

    for column in rows.columns:
        codes, size = _encode(column.combine_chunks())
        if size == len(rows):
            return np.arange(size), size
        if size > 255:
            append(codes, size)
            continue
        if digits_capacity * size > 256:
            append(digits, digits_capacity)
            digits[:], digits_capacity = 0, 1
        digits *= np.uint8(size)
        digits += codes.astype(np.uint8, copy=False)
        digits_capacity *= size
    append(digits, digits_capacity)
    return _encode(pa.array(key))


def _encode(cells: pa.Array) -> tuple[Array, int]:
    if pa.types.is_boolean(cells.type) and not cells.null_count and len(cells) > 2:
        packed = np.frombuffer(cells.buffers()[1], np.uint8)
        return np.unpackbits(packed, count=cells.offset + len(cells), bitorder="little")[cells.offset :], 2
    if pa.types.is_null(cells.type):
        return np.zeros(len(cells), np.uint8), 1
    if not is_list(cells.type) and all(
        len(cells) > size and pc.count_distinct(cells[-size:]).as_py() > 0.99 * size for size in _PROBED_CELLS
    ):
        return np.arange(len(cells)), len(cells)  # hashing measurements that seldom repeat would take gigabytes
    if is_list(cells.type):
        if is_list(cells.type.value_type) or pa.types.is_floating(cells.type.value_type):
            return np.arange(len(cells)), len(cells)  # measurements seldom repeat, and equal states meet later
        cells = pc.binary_join(cells.cast(pa.list_(pa.string())), "\x1f")
        if cells.null_count:  # one missing item hides the rest of its list
            return np.arange(len(cells)), len(cells)
    encoded = cells.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), len(encoded.dictionary)
