"""Tests of whether a column's content bears out what its name suggests."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Cells, Flags, Labels, Numbers
from ..naming import plain

_SAMPLE = 100_000  # the first rows, which show a counter as well as all of them would
_MOSTLY = 0.6
_FEW_ROWS = 10
_IDENTIFIER_ROWS = 100
_SUCCESSES = ("success", "succeeded", "successful", "win", "won", "pass", "passed", "solved")


class Layout(NamedTuple):
    """What is known so far of the episodes."""

    episode: Array | None = None  # for each row, while the rows are in the file's order
    starts: Array | None = None  # as in `Episodes`, once they are in the order of the steps


def anything(column: Cells, layout: Layout) -> bool:
    return True


def is_flags(column: Cells, layout: Layout) -> bool:
    return isinstance(column, Flags)


def is_set_once(column: Cells, layout: Layout) -> bool:
    """A flag that no episode has twice."""
    if not isinstance(column, Flags):
        return False
    return layout.episode is None or len(bits.distinct(layout.episode[column.true])) == np.count_nonzero(column.true)


def is_numbers(column: Cells, layout: Layout) -> bool:
    return isinstance(column, Numbers)


def is_digits(column: Cells, layout: Layout) -> bool:
    """Numbers, which have been read as codes if they are too long for a float, as nanoseconds since 1970 are."""
    return all(map(str.isdecimal, column.names)) if isinstance(column, Labels) else is_numbers(column, layout)


def is_numeric(column: Cells, layout: Layout) -> bool:
    return not isinstance(column, Labels)


def is_a_discount(column: Cells, layout: Layout) -> bool:
    """Of future rewards, which is 0 at an end and otherwise one factor near 1. A price's discount is none."""
    values = bits.distinct(_first_numbers(column)) if is_numeric(column, layout) else np.array([-1])
    return len(values) <= 3 and bool(((values == 0) | (values >= 0.9) & (values <= 1)).all())


def is_whole(column: Cells, layout: Layout) -> bool:
    if isinstance(column, Labels) or is_empty(column):
        return False
    values = column.as_numbers().values
    return np.array_equal(np.floor(values), values, equal_nan=True) and not (np.abs(values) > 2**53).any()


def names_stretches(column: Cells, layout: Layout) -> bool:
    """A `run` or a `game` is no episode if it is a flag, a measurement, or one of a few words that keep coming back."""
    if not isinstance(column, Labels):
        return isinstance(column, Numbers) and is_whole(column, layout)
    stretches = 1 + np.count_nonzero(np.diff(column.codes))
    return stretches == len(column.names) or any(letter.isdigit() for name in column.names[:50] for letter in name)


def names_streams(column: Cells, layout: Layout) -> bool:
    """A few whole numbers, each with many rows."""
    values = _first_numbers(column)
    return is_whole(column, layout) and 2 * len(bits.distinct(values)) <= len(values)


def advances(column: Cells, layout: Layout) -> bool:
    """Like a clock: it seldom goes back, or never shows one episode the same time twice."""
    if isinstance(column, Labels) or len(values := _first_numbers(column)) < 2:
        return False
    change = np.diff(values)
    if np.mean(change > 0) >= _MOSTLY or (np.count_nonzero(change) > 1 and (change >= 0).all()):
        return True
    if layout.episode is None or column.missing is not None:
        return False
    episode = layout.episode[: len(values)]
    is_distinct = len(bits.distinct(episode + 1j * values)) == len(values)
    return is_distinct and len(bits.distinct(episode)) < len(values) and len(bits.distinct(values)) <= len(values) / 2


def numbers_steps(column: Cells, layout: Layout) -> bool:
    return is_whole(column, layout) and advances(column, layout)


def is_counter(column: Cells, layout: Layout) -> bool:
    if isinstance(column, Labels):
        return 2 * len(column.names) > len(column.codes)
    return advances(column, layout) or is_index(column, layout)


def is_index(column: Cells, layout: Layout) -> bool:
    """It numbers the rows, of the file or of each episode. The row of a grid repeats, even when it is sorted."""
    if not is_whole(column, layout) or len(values := _first_numbers(column)) < 2:
        return False
    change = np.diff(values)
    counts_up = ((change == 1) | (change < 0) & (values[1:] == values.min())).all() and np.mean(change == 1) > 0.95
    return bool(counts_up) or len(bits.distinct(values)) == len(values)


def is_constant_in_episodes(column: Cells, layout: Layout) -> bool:
    if layout.starts is None:
        return False
    values = _comparable(column)
    changes = np.flatnonzero((values[1:] != values[:-1]) & ~(np.isnan(values[1:]) & np.isnan(values[:-1]))) + 1
    return bool(np.isin(changes, layout.starts).all())


def tells_the_end(column: Cells, layout: Layout) -> bool:
    """It is the same throughout each episode, or has nothing to say until the last step."""
    if layout.starts is None or len(layout.starts) > layout.starts[-1]:  # episodes of one step show nothing
        return False
    before_the_end = np.delete(_comparable(column), layout.starts[1:] - 1)
    is_silent = len(bits.distinct(before_the_end[~np.isnan(before_the_end)])) <= 1
    return is_silent or is_constant_in_episodes(column, layout)


def is_verdict(column: Cells, layout: Layout) -> bool:
    """True or false of a whole episode: the same throughout, or set only at its last step."""
    if not isinstance(column, Flags) or layout.starts is None:
        return False
    return len(layout.starts) > layout.starts[-1] or tells_the_end(column, layout)


def ends_in_a_verdict(column: Cells, layout: Layout) -> bool:
    """Words such as `success` that are about whole episodes, and not about single steps."""
    successes = successes_among(column)
    if not successes or layout.starts is None or not tells_the_end(column, layout):
        return False
    is_success = column.as_labels().among(successes)
    is_early = np.delete(is_success, layout.starts[1:] - 1).any()
    return not is_early or (is_constant_in_episodes(column, layout) and not is_success.all())


def successes_among(column: Cells) -> list[str]:
    """Those of its few words that say so."""
    words = column.names if isinstance(column, Labels) and len(column.names) < 20 else ()
    return [word for word in words if word.lower() in _SUCCESSES]


def is_reached_once(column: Cells, layout: Layout) -> bool:
    """A verdict, or a flag that goes on once in an episode. One that goes on and off is about single steps."""
    if not isinstance(column, Flags) or layout.starts is None:
        return False
    true, firsts = column.true, layout.starts[:-1]
    rises = np.append(False, true[1:] & ~true[:-1])
    flickers = true[firsts].any() or (np.add.reduceat(rises, firsts, dtype=int) > 1).any()
    return is_verdict(column, layout) or not flickers


def restarts(column: Cells, layout: Layout) -> bool:
    """It counts up by one from the same number in each episode, of which there are several."""
    if not isinstance(column, Numbers) or column.missing is not None:
        return False
    values = column.values[:_SAMPLE]
    if layout.episode is not None:
        order = np.argsort(layout.episode[:_SAMPLE], kind="stable")
        values, begins = values[order], np.diff(layout.episode[order]) != 0
    else:
        begins = values[1:] == values[0]
    return bool(begins.any() and np.where(begins, values[1:] == values[0], np.diff(values) == 1).all())


def is_given_at_the_end(column: Cells, layout: Layout) -> bool:
    """It is blank but at last steps, as the reason for an ending is."""
    if layout.starts is None or column.missing is None or 2 * len(layout.starts) > layout.starts[-1]:
        return False
    is_given = ~column.missing
    return bool(is_given.sum() == is_given[layout.starts[1:] - 1].sum() > _FEW_ROWS)


def follows_the_action(column: Cells, action: Labels) -> bool:
    """It is blank at every step of some common action, and seldom at those of another, as `defaulted` is."""
    if column.missing is None:
        return False
    taken, blank = (
        np.bincount(codes, minlength=len(action.names)) for codes in (action.codes, action.codes[column.missing])
    )
    is_common = taken > _FEW_ROWS
    return bool((is_common & (blank == taken)).any() and (is_common & (2 * blank < taken)).any())


def is_paid_by_an_action(name: str, column: Cells, action: Labels) -> bool:
    """As `Amount Paid` is: by its name it is what was done, and it is zero but for some actions."""
    if not isinstance(column, Numbers) or not re.search(r"(^|_)(\w+[^e]ed|paid|payout)(_|$)", plain(name)):
        return False
    return follows_the_action(Numbers(np.where(column.values == 0, np.nan, column.values)), action)


def is_identifier(column: Cells, actions: Array, is_named: bool = False) -> bool:
    """Different in every row. In a table of a policy, though, a column that counts up may be the one that decides."""
    if len(actions) < _IDENTIFIER_ROWS or isinstance(column, Flags):
        return False
    if isinstance(column, Labels):
        return len(column.names) == len(actions)
    if is_named and column.is_whole and len(bits.distinct(column.values)) == len(actions):
        return True
    counts_up = (np.diff(column.values[:_IDENTIFIER_ROWS]) == 1).all() and (np.diff(column.values) == 1).all()
    return bool(counts_up and np.mean(np.diff(actions) != 0) > 0.05)


def are_preferences(columns: Sequence[Cells], action: Labels) -> bool:
    """Fractions, one for each action in turn, of which the highest is mostly that of the action taken."""
    if any(not isinstance(column, Numbers) or is_whole(column, Layout()) for column in columns):
        return False
    highest = np.argmax([column.as_numbers().values[:_SAMPLE] for column in columns], axis=0)
    return bool(np.mean(highest == action.codes[:_SAMPLE]) >= _MOSTLY)


def are_one_hot(rows: Array) -> bool:
    return bool(np.isin(rows, (0, 1)).all() and (rows.sum(axis=1) == 1).all())


def is_empty(column: Cells) -> bool:
    if isinstance(column, Flags) and column.packed_missing is None:
        return False
    return column.missing is not None and bool(column.missing.all())


def _first_numbers(column: Cells) -> Array:
    values = column.as_numbers().values[:_SAMPLE]
    present: Array = values[np.isfinite(values)]
    return present


def _comparable(column: Cells) -> Array:
    if isinstance(column, Labels):
        return np.where(column.codes < 0, np.nan, column.codes)
    return column.as_numbers().values
