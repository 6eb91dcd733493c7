"""Moves columns between Arrow and NumPy through their buffers, since Arrow's own conversions import pandas."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from ... import bits
from ...bits import Array
from ...errors import LogError
from ...log.columns import Flags

TEXT = pa.large_string()


@contextmanager
def errors() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except pa.ArrowException as error:
        raise LogError(f"cannot read this table: {str(error).splitlines()[0]:.300}") from error


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def without_views(column: Any) -> Any:
    """Polars holds text in views, which few of Arrow's functions take."""
    kind = _without_views(column.type)
    return column if kind == column.type else column.cast(kind)


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if is_list(kind) and _without_views(kind.value_type) != kind.value_type:
        return pa.large_list(_without_views(kind.value_type))
    return TEXT if pa.types.is_string_view(kind) else kind


def whole(column: Any) -> pa.Array:
    """In one piece."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    if column.num_chunks == 1:
        return column.chunk(0)
    if pa.types.is_dictionary(column.type):  # together, the chunks may have more values than their indices can tell
        column = column.cast(pa.dictionary(pa.int32(), column.type.value_type))
    return column.combine_chunks()


def as_text(column: Any) -> Any:
    if pa.types.is_nested(column.type):
        return texts([None if row is None else str(row) for row in column.to_pylist()])
    return column.cast(TEXT)


def to_numpy(column: Any) -> Array:
    """The values of Booleans, integers or floats. Where one is null, it is arbitrary."""
    array = whole(column)
    if pa.types.is_boolean(array.type):
        return bits.unpack(_packed(array), len(array))
    letter = "f" if pa.types.is_floating(array.type) else "u" if pa.types.is_unsigned_integer(array.type) else "i"
    values = np.frombuffer(array.buffers()[1] or b"", f"{letter}{array.type.byte_width}", array.offset + len(array))
    return values[array.offset :]


def nulls(column: Any) -> Array:
    return to_numpy(column.is_null())


def floats(column: Any) -> Array:
    """NaN where null. Single precision stays single, so that a threshold is compared as it was written."""
    if column.type == pa.float16():
        values = _halves_as_singles()[to_numpy(column).view(np.uint16)]
    else:
        if pa.types.is_decimal(column.type):  # by way of text, which rounds to the nearest
            column = column.cast(TEXT)
        values = to_numpy(column if column.type == pa.float32() else column.cast(pa.float64(), safe=False))
    return np.where(nulls(column), np.nan, values) if column.null_count else values


def may_be_rounded(column: Any) -> bool:
    """Arrow's JSON reader makes floats of whole numbers that need all of 64 bits, such as hashes."""
    return column.type == pa.float64() and bool((np.abs(floats(column)) >= 2**63).any())


def flags(column: Any) -> Flags:
    """Booleans, which Arrow already packs as `Flags` do."""
    array = whole(column)
    if array.null_count:
        return Flags.of(to_numpy(array), nulls(array))
    return Flags(len(array), _packed(array))


def encoded(column: Any) -> tuple[Array, list[Any]]:
    """Each cell's index among the distinct values, -1 where null, and those values."""
    array = whole(column if pa.types.is_dictionary(column.type) else column.dictionary_encode())
    codes = to_numpy(array.indices).astype(np.min_scalar_type(-len(array.dictionary) - 1))
    if array.null_count:
        codes[nulls(array)] = -1
    return codes, array.dictionary.to_pylist()


def repeated(text: str | None, size: int) -> pa.Array:
    indices = _numbers(np.zeros(size, np.int16), np.full(size, text is None))
    return pa.DictionaryArray.from_arrays(indices, texts([text or ""]))


def take(column: Any, rows: Array) -> Any:
    """A row of -1 gives a null."""
    return whole(column).take(_numbers(rows, rows < 0))


def array_of(values: Sequence[Any] | Array) -> pa.Array:
    """A list or a NumPy array, whose further axes become lists. Mixed types become text, as a CSV's cells are."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return _from_numpy(values)
    kinds = set(map(type, values)) - {type(None)}
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {str}:
        return texts(values)
    if kinds == {np.ndarray} and len({np.shape(value) for value in values}) == 1:
        return array_of(np.array(values))
    if kinds <= {list, tuple, set, frozenset, np.ndarray}:
        return _lists(values)
    try:
        if kinds in ({bool}, {int}, {float}, {int, float}):
            kind = float if float in kinds else kinds.pop()
            missing = np.array([value is None for value in values])
            return _numbers(np.array([0 if value is None else value for value in values], kind), missing)
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        return texts([None if value is None else str(value) for value in values])


def texts(values: Sequence[str | None] | Array) -> pa.Array:
    data = [(value or "").encode(errors="replace") for value in values]
    offsets = np.cumsum([0, *map(len, data)], dtype=np.int64)
    valid = bits.pack(np.array([value is not None for value in values], bool))
    return pa.Array.from_buffers(TEXT, len(data), list(map(pa.py_buffer, (valid, offsets, b"".join(data)))))


def _lists(values: Sequence[Any] | Array) -> pa.Array:
    rows = [() if row is None else sorted(row, key=str) if isinstance(row, set | frozenset) else row for row in values]
    offsets = _numbers(np.cumsum([0, *map(len, rows)], dtype=np.int64))
    missing = _numbers(np.array([row is None for row in values]))
    return pa.LargeListArray.from_arrays(offsets, array_of([item for row in rows for item in row]), mask=missing)


def _from_numpy(values: Array) -> pa.Array:
    if values.ndim > 1:
        if not values.size:
            return pa.nulls(len(values))
        return pa.FixedSizeListArray.from_arrays(_from_numpy(values.reshape(-1, *values.shape[2:])), values.shape[1])
    if names := values.dtype.names:
        return pa.StructArray.from_arrays([array_of(values[name]) for name in names], names)
    if values.dtype.kind in "biuf" and values.itemsize <= 8:
        return _numbers(values)
    distinct, codes = np.unique(values, return_inverse=True)
    written = np.char.decode(distinct, "utf8", "replace") if values.dtype.kind == "S" else distinct.astype(str)
    return take(texts(written.tolist()), codes)


def _numbers(values: Array, missing: Array | None = None) -> pa.Array:
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    data = bits.pack(values) if values.dtype == bool else values
    valid = pa.py_buffer(bits.pack(~missing)) if missing is not None and missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(data)])


def _packed(array: pa.Array) -> Array:
    data = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    if array.offset:
        return bits.pack(bits.unpack(data[array.offset // 8 :], array.offset % 8 + len(array))[array.offset % 8 :])
    packed = data[: (len(array) + 7) // 8]
    if len(array) % 8:  # Arrow leaves the bits past the end arbitrary
        packed = np.append(packed[:-1], packed[-1:] & (1 << len(array) % 8) - 1)
    return packed


@cache
def _halves_as_singles() -> Array:
    """Every float16, through its shortest decimal, so that 0.1 stays 0.1."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(str).astype(np.float32)
