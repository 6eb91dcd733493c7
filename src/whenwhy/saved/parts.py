"""Arrays in one block of bytes, and values in a JSON header, each checked as it is read back."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from .. import bits
from ..bits import Array

T = TypeVar("T")
Reference = list[Any]  # an array's type, its offset in the block, and its shape

_ALIGNMENT = 8
_TYPES = {"|u1", "|i1", "<i2", "<i4", "<i8", "<f2", "<f4", "<f8"}


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


class Store:
    """Gathers arrays. A zip member for each would make a log with thousands of columns slow to open."""

    def __init__(self) -> None:
        self._parts: list[Array] = []
        self._size = 0

    def put(self, array: Array | None) -> Reference | None:
        if array is None:
            return None
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        reference = [array.dtype.str, self._size, array.shape]
        padding = -array.nbytes % _ALIGNMENT
        self._parts += [array.ravel().view(np.uint8), np.zeros(padding, np.uint8)]
        self._size += array.nbytes + padding
        return reference

    def put_narrowed(self, whole_numbers: Array | None) -> Reference | None:
        return None if whole_numbers is None else self.put(bits.narrowed(whole_numbers))

    def data(self) -> Array:
        return np.concatenate(self._parts)


class Block:
    """Gives back a store's arrays. A length of None in a shape may be any."""

    def __init__(self, data: Array) -> None:
        require(data.dtype == np.uint8 and data.ndim == 1, "its data is no block of bytes")
        self._data = data

    def packed(self, reference: Reference, *shape: int | None) -> Array:
        require(reference[0] == "|u1", "some bits are not packed in bytes")
        return self._array(reference, "u", shape)

    def floats(self, reference: Reference, size: int) -> Array:
        return self._array(reference, "f", (size,))

    def integers(self, reference: Reference, size: int | None, least: int, below: int) -> Array:
        """In the type in which they were saved."""
        values = self._array(reference, "iu", (size,))
        require(len(values) and least <= int(values.min()) and int(values.max()) < below, "a number is out of range")
        return values

    def starts(self, reference: Reference, size: int | None, below: int) -> Array:
        """Where each of some stretches begins. The first is at 0, and none is empty."""
        starts = self.integers(reference, size, 0, below).astype(np.intp)
        require(starts[0] == 0 and (starts[1:] > starts[:-1]).all(), "some stretches are out of order")
        return starts

    def _array(self, reference: Reference, kinds: str, shape: tuple[int | None, ...]) -> Array:
        name, offset, lengths = reference[0], typed(reference[1], int), typed(reference[2], tuple[int, ...])
        require(name in _TYPES and np.dtype(name).kind in kinds, "an array has the wrong type")
        fits = all(found >= 0 and wanted in (None, found) for wanted, found in zip(shape, lengths, strict=True))
        require(fits, "an array has the wrong shape")
        return np.frombuffer(self._data, name, math.prod(lengths), offset).reshape(lengths)


def names(value: Any) -> list[str]:
    """Distinct texts. There may be millions."""
    require(isinstance(value, list) and set(map(type, value)) <= {str}, "a name is no text")
    require(len(set(value)) == len(value), "a name is there twice")
    return list(value)


def typed(value: Any, kind: type[T]) -> T:
    """A JSON value as a plain type, or as tuples, mappings and named tuples of those."""
    arguments = get_args(kind)
    result: Any
    if get_origin(kind) in (dict, Mapping):
        result = {key: typed(item, arguments[1]) for key, item in value.items()}
    elif get_origin(kind) is tuple:
        require(isinstance(value, list), "a list is missing")
        kinds = [arguments[0] for _ in value] if arguments[-1] is ... else arguments
        result = tuple(typed(item, inner) for item, inner in zip(value, kinds, strict=True))
    elif issubclass(kind, tuple):
        fields = get_type_hints(kind)
        given = value if isinstance(value, dict) else dict(zip(fields, typed(value, list), strict=False))
        result = kind(**{name: typed(item, fields[name]) for name, item in given.items()})
    else:
        require(type(value) is kind, f"{value!r:.40} is no {kind.__name__}")
        result = value
    return result  # type: ignore[no-any-return]
