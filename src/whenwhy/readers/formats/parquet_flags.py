"""Takes a Boolean column's bits straight from a Parquet file's pages.

Arrow decodes them one at a time and packs them again, which is most of the cost of reading a large log. This reads only
the plain case, a column with no nulls whose pages hold nothing but packed bits, and leaves any other to Arrow.
"""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

_CODECS = {"UNCOMPRESSED": None, "SNAPPY": "snappy", "ZSTD": "zstd", "GZIP": "gzip"}
_DATA_PAGE, _PLAIN, _RLE = 0, 0, 3  # as parquet.thrift numbers them
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12  # the types of Thrift's compact protocol


def read(file: pa.NativeFile, metadata: Any, index: int) -> pa.ChunkedArray | None:
    """The column at this index among the file's leaves, or None if it is not the plain case."""
    has_levels = metadata.schema.column(index).max_definition_level > 0
    pages: list[pa.Array] = []
    try:
        for group in range(metadata.num_row_groups):
            chunk = metadata.row_group(group).column(index)
            data = memoryview(file.read_at(chunk.total_compressed_size, chunk.data_page_offset))
            pages += _pages(data, _CODECS[chunk.compression], has_levels)
    except (ValueError, LookupError, TypeError, OSError, OverflowError, RecursionError):
        return None
    column = pa.chunked_array(pages, pa.bool_())
    return column if len(column) == metadata.num_rows else None


def _pages(data: memoryview, codec: str | None, has_levels: bool) -> Iterator[pa.Array]:
    while data:
        header, data = _struct(data)
        kind, size, stored = header[1], header[2], header[3]
        count, encoding, level_encoding = header[5][1], header[5][2], header[5][3]
        _require(kind == _DATA_PAGE and encoding in (_PLAIN, _RLE) and 0 < size <= count + 100 and stored > 0)
        page, data = data[:stored], data[stored:]
        if codec:
            page = memoryview(pa.decompress(page, size, codec, asbytes=True))
        if has_levels:  # their length, then one run that repeats "present" for every row
            run, rest = _varint(page[4:])
            _require(level_encoding == _RLE and run == count << 1 and rest[0] == 1)
            page = page[4 + int.from_bytes(page[:4], "little") :]
        if encoding == _RLE:  # their length, then one run of packed bytes
            run, page = _varint(page[4:])
            _require(run == len(page) << 1 | 1)
        _require(len(page) == (count + 7) // 8)
        yield pa.Array.from_buffers(pa.bool_(), count, [None, pa.py_buffer(page)])


def _require(is_plain: bool) -> None:
    if not is_plain:
        raise ValueError("not the plain case")


def _struct(data: memoryview) -> tuple[dict[int, Any], memoryview]:
    """A Thrift struct's integers and structs by their field numbers, and the bytes after it."""
    fields: dict[int, Any] = {}
    number = 0
    while data[0]:
        step, kind = divmod(data[0], 16)
        _require(step > 0)
        number, data = number + step, data[1:]
        if kind == _STRUCT:
            fields[number], data = _struct(data)
        elif kind in _INTEGERS:
            zigzag, data = _varint(data)
            fields[number] = (zigzag >> 1) ^ -(zigzag & 1)
        elif kind == _BINARY:
            length, data = _varint(data)
            data = data[length:]
        else:
            _require(kind in _BOOLEANS)
    return fields, data[1:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for index, byte in enumerate(data[:10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, data[index + 1 :]
    raise ValueError("a number is cut short")
