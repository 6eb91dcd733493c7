"""The three kinds of column. Each has one value, or none, for every step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import bits
from ..bits import Array
from ..logic.phrasing import number_text

_COUNTABLE_RANGE = 1 << 20  # whole numbers within it are told apart without being sorted


@dataclass(frozen=True, eq=False)
class Flags:
    """True or false, packed eight steps to a byte, since a log may have thousands of such columns."""

    size: int
    packed: Array  # false where missing
    packed_missing: Array | None = None
    spelling: tuple[str, str] = ("false", "true")  # as the log writes them

    @classmethod
    def of(cls, true: Array, missing: Array | None = None) -> "Flags":
        if missing is None or not missing.any():
            return cls(len(true), bits.pack(true))
        return cls(len(true), bits.pack(true & ~missing), bits.pack(missing))

    @property
    def true(self) -> Array:
        return bits.unpack(self.packed, self.size)

    @property
    def missing(self) -> Array | None:
        return None if self.packed_missing is None else bits.unpack(self.packed_missing, self.size)

    def at(self, row: int) -> bool | None:
        byte, bit = divmod(row, 8)
        if self.packed_missing is not None and self.packed_missing[byte] >> bit & 1:
            return None
        return bool(self.packed[byte] >> bit & 1)

    def take(self, rows: Array) -> "Flags":
        missing = None if self.packed_missing is None else self._picked(self.packed_missing, rows)
        return replace(Flags.of(self._picked(self.packed, rows), missing), spelling=self.spelling)

    def _picked(self, packed: Array, rows: Array) -> Array:
        if 64 * len(rows) > self.size:
            return bits.unpack(packed, self.size)[rows]
        picked: Array = packed[rows >> 3] >> (rows & 7) & 1 == 1  # quicker than unpacking, for a few rows
        return picked

    def as_numbers(self) -> "Numbers":
        missing = self.missing
        return Numbers(self.true.astype(np.float32) if missing is None else np.where(missing, np.nan, self.true))

    def as_labels(self) -> "Labels":
        missing = self.missing
        codes = self.true.view(np.int8)
        return Labels(codes if missing is None else np.where(missing, np.int8(-1), codes), self.spelling)


@dataclass(frozen=True, eq=False)
class Numbers:
    """Floats at the log's own precision, NaN where missing. A timestamp is in seconds."""

    values: Array

    @cached_property
    def missing(self) -> Array | None:
        missing: Array = np.isnan(self.values)
        return missing if missing.any() else None

    @cached_property
    def is_whole(self) -> bool:
        return not (np.floor(self.values) < self.values).any()

    def as_dates(self) -> "Labels":
        """For timestamps, in UTC. The time of day is kept only where some have one."""
        moments = self.as_labels()
        seconds = np.array([float(name) for name in moments.names]).astype("datetime64[s]")
        is_midnight = (seconds == seconds.astype("datetime64[D]")).all()
        return Labels(moments.codes, np.datetime_as_string(seconds, "D" if is_midnight else "s").tolist())

    def take(self, rows: Array) -> "Numbers":
        return Numbers(self.values[rows])

    def as_numbers(self) -> "Numbers":
        return self

    def as_labels(self) -> "Labels":
        lowest, highest = float(self.values.min(initial=np.inf)), float(self.values.max(initial=-np.inf))
        if 0 <= highest - lowest < _COUNTABLE_RANGE and self.is_whole:
            offsets, codes = bits.distinct_keys((self.values - lowest).astype(np.int64))
            present = (offsets + lowest).astype(self.values.dtype)
        else:
            distinct, codes = np.unique(self.values, return_inverse=True)
            present = distinct[~np.isnan(distinct)]
            codes[codes >= len(present)] = -1
        return Labels(codes, LazyNames(len(present), lambda at: _text(present[at])))


@dataclass(frozen=True, eq=False)
class Labels:
    """Categories, as signed indices into their names; -1 where missing."""

    codes: Array
    names: Sequence[str]

    @cached_property
    def missing(self) -> Array | None:
        missing: Array = self.codes < 0
        return missing if missing.any() else None

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names)}

    def among(self, names: Sequence[str]) -> Array:
        """Where the value is one of these."""
        codes = [self.index[name] for name in names if name in self.index]
        if len(codes) == 1:
            matches: Array = self.codes == codes[0]
            return matches
        chosen = np.zeros(len(self.names) + 1, bool)
        chosen[codes] = True
        return chosen.take(self.codes)

    def paired(self, other: "Labels") -> "Labels":
        """Named as in "ppo, 4". Missing where either is."""
        size, is_known = len(other.names), (self.codes >= 0) & (other.codes >= 0)
        pairs, known = bits.distinct_keys(self.codes[is_known].astype(np.int64) * size + other.codes[is_known])
        codes = np.full(len(self.codes), -1, np.int32)
        codes[is_known] = known
        return Labels(
            codes, LazyNames(len(pairs), lambda at: f"{self.names[pairs[at] // size]}, {other.names[pairs[at] % size]}")
        )

    def take(self, rows: Array) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def as_numbers(self) -> Numbers:
        """A code such as `state = 381` can be compared too. A name that is no number is missing."""
        numbers = [float(name) if _NUMBER.fullmatch(name) else np.nan for name in self.names]
        return Numbers(np.array([*numbers, np.nan])[self.codes])

    def as_labels(self) -> "Labels":
        return self


Cells = Flags | Numbers | Labels


class LazyNames(Sequence[str]):
    """Names made on demand, since a column may have millions of values and an answer says a few."""

    def __init__(self, size: int, name: Callable[[int], str]) -> None:
        self._indices, self._name = range(size), name

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._indices[index]
        return list(map(self._name, chosen)) if isinstance(chosen, range) else self._name(chosen)


_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@lru_cache(maxsize=1 << 14)  # a search sorts the same categories time after time
def natural_key(name: str) -> tuple[list[str], str]:
    """Sorts b2 before b10."""
    return [part.rjust(20, "0") if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())], name


def rounded_sums(sums: Array, values: Array) -> Array:
    """Without the error that adding these values leaves, so that ten times 0.1 is 1. Whole numbers have none."""
    sizes = np.maximum(np.abs(sums), np.nanmax(np.abs(values), initial=0))
    with np.errstate(all="ignore"):
        scale = 10.0 ** (np.finfo(values.dtype).precision - 1 - np.ceil(np.log10(sizes)) + (values.itemsize < 8))
        rounded: Array = np.where(np.isfinite(scale) & (scale >= 1), np.round(sums * scale) / scale, sums)
    return rounded


def as_written(number: np.floating[Any]) -> float:
    """Through its shortest decimal, so that a float32 0.7 stays 0.7."""
    return float(str(number))


def _text(number: np.floating[Any]) -> str:
    return number_text(as_written(number))
