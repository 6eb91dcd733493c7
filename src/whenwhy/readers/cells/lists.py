"""Cells that are lists: vectors, sets of true fluents, or names whose order matters."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import bits, limits
from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Flags
from . import arrow, labels
from .context import Context, Parsed

_VECTOR = re.compile(r"(?:array|tensor)?[\[(]+([^\[\]()]*)\]*(?:, *dtype=[\w.]+)?[\])]")
_NAMES = re.compile(r"""[\[({] *(("[^"]*"|'[^']*')[, ]*)*[\])}]|set\(\)""")
_TRUTHS = {"true": 1.0, "false": 0.0, "none": np.nan, "null": np.nan}


class _Items(NamedTuple):
    values: pa.Array
    row: Array  # of each value
    sizes: Array  # of each row


def parse(name: str, column: Any, context: Context, parse_part: Callable[[str, Any, Context], Parsed]) -> Parsed:
    items = _items(arrow.whole(column))
    if arrow.is_numeric(items.values.type):
        _check_width(name, items.sizes, context)
    elif not arrow.is_text(items.values.type):
        raise LogError(f"the column {name!r} holds {column.type}: convert it, or leave it out with --ignore")
    else:
        codes, names = arrow.encoded(items.values)
        if not _order_matters(items, codes, names, context.actions):
            return _as_sets(items, codes, names, arrow.nulls(column))
    width = int(items.sizes.max(initial=0))
    limits.check(f"components in {name!r}", width, limits.FLUENTS, "Leave it out with --ignore.")
    limits.check("cells (rows times columns)", width * len(items.sizes), limits.CELLS)
    starts = np.cumsum(items.sizes) - items.sizes
    parts: dict[str, Cells] = {}
    for index in range(width):
        component = arrow.take(items.values, np.where(index < items.sizes, starts + index, -1))
        parts |= parse_part(f"{name}[{index}]" if width > 1 else name, component, context).parts
    return Parsed(parts or {name: Flags.of(items.sizes > 0, items.sizes == 0)})


def vector_in(word: str) -> list[float] | None:
    """The numbers in a lower-case word such as `[0.1 2.]` or `array([1, 2])`."""
    match = _VECTOR.fullmatch(re.sub(r"np\.\w+\(([^()]*)\)|\][\s,]*\[", r"\1 ", word))
    # A half-open interval is a category, and (2.5) is an accountant's negative number.
    if not match or (word[0], word[-1]) in (("(", "]"), ("[", ")")) or re.fullmatch(r"\([\d.]+\)", word):
        return None
    try:
        return [_TRUTHS[item] if item in _TRUTHS else float(item) for item in re.findall(r"[^\s,;]+", match[1])]
    except ValueError:
        return None


def is_cut_short(word: str) -> bool:
    return "..." in word and vector_in(word.replace("...", "")) is not None


def names_in(text: str) -> list[str] | None:
    """The names in a text such as `['wet', 'dark']`."""
    if not _NAMES.fullmatch(text):
        return None
    return [double or single for double, single in re.findall(r""""([^"]*)"|'([^']*)'""", text)]


def sizes_of(lists: Any) -> Array:
    return np.where(arrow.nulls(lists), 0, arrow.to_numpy(pc.list_value_length(lists)))


def _items(lists: pa.Array) -> _Items:
    """Lists within lists are read as one."""
    values, row = lists, np.arange(len(lists))
    while arrow.is_list(values.type):
        values, row = values.flatten(), np.repeat(row, sizes_of(values))
    return _Items(values, row, np.bincount(row, minlength=len(lists)))


def _check_width(name: str, sizes: Array, context: Context) -> None:
    width = int(np.bincount(sizes[sizes > 0], minlength=1).argmax())
    if (odd := (sizes != width) & (sizes > 0)).any():
        row = int(odd.argmax())
        cause = f"{name!r} has {sizes[row]} numbers here and {width} elsewhere"
        raise LogError(f"{context.locate(row)}: {cause}. Pad it, or --ignore it")


def _order_matters(items: _Items, codes: Array, names: list[str], actions: Array | None) -> bool:
    """A set may be written in any order, so a list is one unless it repeats a name or its order tells something."""
    keys = items.row * (len(names) + 1) + codes + 1
    if (np.diff(keys) > 0).all() or any("(" in name for name in names):
        return False
    if (np.diff(np.sort(keys)) == 0).any():
        return True
    # Sums of random numbers stand for each row's set and for its order.
    rng, starts = np.random.default_rng(0), np.cumsum(items.sizes) - items.sizes
    of_name, of_place = (
        rng.integers(2**63, size=size, dtype=np.uint64) for size in (len(names) + 1, items.sizes.max())
    )
    as_set, as_list = np.zeros((2, len(starts)), np.uint64)
    np.add.at(as_set, items.row, of_name[codes])
    np.add.at(as_list, items.row, of_name[codes] * of_place[np.arange(len(codes)) - starts[items.row]])
    sets, orders = len(bits.distinct(as_set)), len(bits.distinct(as_list))
    if sets == orders or np.ptp(items.sizes) == 0 or actions is None:
        return bool(sets < orders and np.ptp(items.sizes) == 0)
    chosen = actions.astype(np.uint64)
    return (
        len(bits.distinct(as_set + chosen)) > sets and len(bits.distinct(as_list + chosen)) == orders <= len(starts) / 2
    )


def _as_sets(items: _Items, codes: Array, texts: list[str], missing: Array) -> Parsed:
    fluents = labels.merged(codes, [text.strip() or None for text in texts])
    limits.check("fluents", len(fluents.names), limits.FLUENTS)
    limits.check("cells (rows times columns)", len(fluents.names) * len(missing), limits.CELLS)
    is_named = fluents.codes >= 0
    row = items.row[is_named]
    packed = np.zeros((len(fluents.names), (len(missing) + 7) // 8), np.uint8)
    np.bitwise_or.at(packed, (fluents.codes[is_named], row // 8), (1 << row % 8).astype(np.uint8))
    unknown = Flags.of(missing).packed if missing.any() else None
    parts: dict[str, Cells] = {
        name: Flags(len(missing), true, unknown) for name, true in zip(fluents.names, packed, strict=True)
    }
    return Parsed(parts, is_set=True)
