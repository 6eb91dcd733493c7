"""Boolean matrices packed eight columns to a byte, column 0 in the lowest bit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CHUNK = 1 << 16  # entries whose temporary arrays stay in the processor's cache


def pack(matrix: Array) -> Array:
    return np.packbits(matrix, axis=-1, bitorder="little")


def unpack(packed: Array, width: int) -> Array:
    return np.unpackbits(packed, axis=-1, count=width, bitorder="little").view(bool)


def column(packed: Array, index: int) -> Array:
    truths: Array = packed[:, index >> 3] & (1 << (index & 7)) != 0
    return truths


def set_one_each(packed: Array, columns: Array) -> None:
    """Sets one column in each row, or none where it is negative."""
    rows = np.flatnonzero(columns >= 0)
    packed[rows, columns[rows] >> 3] |= (1 << (columns[rows] & 7)).astype(np.uint8)


def extended(packed: Array, width: int, columns: Sequence[Array]) -> Array:
    """The first `width` columns, followed by some more."""
    whole, rest = divmod(width, 8)
    wider = np.zeros((len(packed), (width + len(columns) + 7) // 8), np.uint8)
    wider[:, :whole] = packed[:, :whole]
    if rest:
        wider[:, whole] = packed[:, whole] & ((1 << rest) - 1)
    for index, truths in enumerate(columns, width):
        wider[:, index >> 3] |= truths.view(np.uint8) << (index & 7)
    return wider


def narrowed(indices: Array) -> Array:
    """In the smallest signed type that holds them, for arrays with an entry for every step."""
    return indices.astype(np.min_scalar_type(-1 - int(indices.max(initial=0))), copy=False)


def gathered(table: Array, indices: Array) -> Array:
    """`table[indices]`, without first widening every index to 64 bits."""
    found = np.empty(len(indices), table.dtype)
    for start in range(0, len(indices), _CHUNK):
        found[start : start + _CHUNK] = table.take(indices[start : start + _CHUNK])
    return found


def as_words(packed: Array) -> Array:
    """The same rows, padded to at least one whole 64-bit word each."""
    padded = np.zeros((len(packed), max(8, (packed.shape[1] + 7) & ~7)), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)


def transpose(packed: Array, width: int) -> Array:
    """One row of words per column."""
    columns = np.empty((width, (len(packed) + 7) // 8), np.uint8)
    for index, byte in enumerate(packed.T[: (width + 7) // 8]):
        block = columns[index * 8 : index * 8 + 8]
        block[:] = pack(np.ascontiguousarray(byte) & (1 << np.arange(len(block), dtype=np.uint8))[:, None])
    return as_words(columns)


def count(words: Array) -> Array:
    """The number of set bits in each row."""
    counts: Array = np.bitwise_count(words).sum(axis=-1, dtype=np.int64)
    return counts


def row_order(packed: Array) -> Array:
    """The permutation that sorts rows by their bytes."""
    words = as_words(packed).view(">u8").astype(np.uint64)
    return np.argsort(words[:, 0]) if words.shape[1] == 1 else np.lexsort(words.T[::-1])


def distinct_rows(packed: Array) -> tuple[Array, Array]:
    """The distinct rows in order, and each row's place among them."""
    order = row_order(packed)
    words = as_words(packed)[order]
    is_new = np.append(True, (words[1:] != words[:-1]).any(axis=1))
    places = np.empty(len(order), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return packed[order[is_new]], places


def distinct_keys(keys: Array) -> tuple[Array, Array]:
    """`distinct_rows`, for whole numbers. Those in a narrow range are counted, which is far quicker than sorting."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.bincount(keys) > 0
    return np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[keys]


def representatives(groups: Array, size: int) -> Array:
    """The last position of each of `size` groups."""
    found = np.empty(size, np.intp)
    for start in range(0, len(groups), _CHUNK):
        part = groups[start : start + _CHUNK]
        found[part] = np.arange(start, start + len(part))
    return found


def to_ints(packed: Array) -> list[int]:
    """Each row as a Python integer, for searches that visit one set at a time."""
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def from_ints(masks: list[int], width: int) -> Array:
    size = (width + 7) // 8
    data = b"".join(mask.to_bytes(size, "little") for mask in masks)
    return np.frombuffer(data, np.uint8).reshape(len(masks), size)


def members(mask: int) -> list[int]:
    """The positions of an integer's set bits, in order."""
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


def positions(mask: int) -> Array:
    """`members`, for a large set."""
    return np.flatnonzero(unpack(from_ints([mask], mask.bit_length())[0], mask.bit_length()))


def spread(size: int, most: int) -> Array:
    """At most `most` of `size` positions, in order. Always the same ones, and with no period to alias."""
    if size <= most:
        return np.arange(size)
    return np.unique((np.arange(most) * 0.6180339887498949 % 1 * size).astype(np.int64))


OF_BYTE = unpack(np.arange(256, dtype=np.uint8)[:, None], 8).astype(np.int64)
