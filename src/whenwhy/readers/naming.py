"""Columns' names: comparing them, listing them, and finding those that a user chose."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from ..errors import LogError

STATE_WORD = "(?:states?|obs|observations?|s)"


class Choices(NamedTuple):
    """The columns that a user named. Each may be a `*` pattern."""

    action: Sequence[str] = ()
    state: Sequence[str] = ()
    ignore: Sequence[str] = ()
    episode: Sequence[str] = ()
    weight: Sequence[str] = ()  # --count
    names: Sequence[str] = ()  # of all the columns, for a file that has no header


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """`nextState`, `Next State` and `next_state` alike. `Order #` is `order_no`."""
    name = re.sub(r"(?<=.)#$", " no", name)
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


def whole_of(name: str) -> str:
    """The vector that `obs[2]` is a component of."""
    return re.sub(r"\[\d+\]$", "", name) if name.endswith("]") else name


def listing(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def find(patterns: Iterable[str], columns: Sequence[str], option: str) -> list[str]:
    """The columns that an option names. A vector's or a record's name stands for all its parts."""
    return list(dict.fromkeys(column for pattern in patterns for column in _find(pattern, columns, option)))


def matching(pattern: str, columns: Sequence[str]) -> list[str]:
    if pattern in columns:
        return [pattern]
    pattern = pattern.strip()
    wildcard = re.sub(r"([\[?])", r"[\1]", pattern.lower())
    return (
        [column for column in columns if fnmatchcase(column.lower(), wildcard)]
        or [column for column in columns if plain(pattern) in (plain(column), plain(whole_of(column)))]
        or [column for column in columns if column.startswith(pattern + ".")]
    )


def _find(pattern: str, columns: Sequence[str], option: str) -> list[str]:
    if found := matching(pattern, columns):
        return found
    raise LogError(f"--{option}: there is no column {pattern!r}. The columns are {listing(columns, 20)}")
