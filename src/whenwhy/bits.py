"""Boolean matrices packed eight columns to a byte, column 0 in the lowest bit."""

from collections.abc import Iterable, Sequence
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


def narrowed(values: Array) -> Array:
    """In the smallest signed type that holds them, for arrays with an entry for every step."""
    extreme = min(int(values.min(initial=0)), -1 - int(values.max(initial=0)))
    return values.astype(np.min_scalar_type(extreme), copy=False)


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
    counts: Array = np.bitwise_count(words).sum(axis=-1, dtype=np.uint32).astype(np.int64)
    return counts


def distinct_rows(packed: Array) -> tuple[Array, Array]:
    """The distinct rows in the order of their bytes, and each row's place among them."""
    places, count = ranks(((byte, 256) for byte in packed.T), len(packed))
    return packed.take(representatives(places, count), axis=0), places


def ranks(digits: Iterable[tuple[Array, int]], size: int) -> tuple[Array, int]:
    """Each row's place among the distinct rows, in order, and their number. A row has a digit of each given radix."""
    keys, capacity = np.zeros(size, np.int64), 1
    for values, radix in digits:
        if not _leaves_room(capacity * radix, size):
            distinct, keys = distinct_keys(keys)
            capacity = len(distinct)
            if capacity == size:  # no further digit can split anything
                return keys, size
        keys *= radix
        keys += values
        capacity *= radix
    distinct, keys = distinct_keys(keys)
    return keys, len(distinct)


def distinct(values: Array) -> Array:
    """`np.unique`, made to sort. Its hash table is quick for narrow codes, but eighty times slower for many values."""
    found: Array = np.unique(values) if values.itemsize <= 2 else np.unique(values, return_counts=True)[0]
    return found


def distinct_keys(keys: Array) -> tuple[Array, Array]:
    """`np.unique` with its inverse, for whole numbers from 0, and several times quicker."""
    capacity = int(keys.max(initial=0)) + 1
    if capacity <= 4 * len(keys):
        is_present = np.zeros(capacity, bool)
        is_present[keys] = True
        return np.flatnonzero(is_present), (is_present.cumsum() - 1).take(keys)
    if not len(keys) or not _leaves_room(capacity, len(keys)):
        return np.unique(keys, return_inverse=True)
    # Sorting numbers is far quicker than sorting their positions, so each key takes its position along.
    room = len(keys).bit_length()
    ordered = np.left_shift(keys, room, dtype=np.int64, casting="unsafe")
    ordered |= np.arange(len(keys), dtype=np.min_scalar_type(-len(keys)))
    ordered.sort()
    places, distinct, count = np.empty(len(keys), np.int64), [], 0
    for start in range(0, len(keys), _CHUNK):
        part = ordered[start : start + _CHUNK]
        values, is_new = part >> room, np.empty(len(part), bool)
        is_new[0] = start == 0 or ordered[start - 1] >> room != values[0]
        np.not_equal(values[1:], values[:-1], out=is_new[1:])
        places[part & ((1 << room) - 1)] = is_new.cumsum() + (count - 1)
        distinct.append(values[is_new])
        count += len(distinct[-1])
    return np.concatenate(distinct), places


def _leaves_room(capacity: int, size: int) -> bool:
    """Whether a key and its position fit in one signed word."""
    return capacity << size.bit_length() <= 2**63


def representatives(groups: Array, size: int) -> Array:
    """The last position of each of `size` groups."""
    found = np.empty(size, np.intp)
    for start in range(0, len(groups), _CHUNK):
        part = groups[start : start + _CHUNK]
        found[part] = np.arange(start, start + len(part))
    return found


def to_ints(packed: Array) -> list[int]:
    """Each row as a Python integer, for searches that visit one set at a time."""
    data, size = packed.tobytes(), packed.shape[1] * packed.itemsize
    return [int.from_bytes(data[row * size : (row + 1) * size], "little") for row in range(len(packed))]


def from_ints(masks: list[int], width: int) -> Array:
    size = (width + 7) // 8
    data = b"".join(mask.to_bytes(size, "little") for mask in masks)
    return np.frombuffer(data, np.uint8).reshape(len(masks), size)


def members(mask: int) -> list[int]:
    """The positions of an integer's set bits, in order."""
    found = []
    while mask:
        found.append(highest := mask.bit_length() - 1)
        mask ^= 1 << highest
    return found[::-1]


def positions(mask: int) -> Array:
    """`members`, for a large set."""
    return np.flatnonzero(unpack(from_ints([mask], mask.bit_length())[0], mask.bit_length()))


def spread(size: int, most: int) -> Array:
    """At most `most` of `size` positions, in order. Always the same ones, and with no period to alias."""
    if size <= most:
        return np.arange(size)
    turns = np.arange(most) * 0.6180339887498949
    places = np.sort(((turns - np.floor(turns)) * size).astype(np.int64))
    return places[np.diff(places, prepend=-1) > 0]


OF_BYTE = unpack(np.arange(256, dtype=np.uint8)[:, None], 8).astype(np.int64)
