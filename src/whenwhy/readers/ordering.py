"""Sorts rows by a key, which says what each belongs to, and by a clock, which is its step or its time."""

import numpy as np

from .. import bits
from ..bits import Array


def steps_filled_in(key: Array, step: Array | None) -> Array | None:
    """A blank counts on from the episode's row before it, or else from the number with which episodes begin."""
    if step is None or not np.isnan(step).any():
        return step
    order = np.argsort(key, kind="stable")
    ordered, begins = step[order].astype(np.float64), changes(key[order])
    ordered[begins & np.isnan(ordered)] = np.nanmin(step)
    latest = latest_known(np.isnan(ordered))
    filled = np.empty(len(step))
    filled[order] = ordered[latest] + np.arange(len(step)) - latest
    return filled


def times_filled_in(key: Array, time: Array | None) -> Array | None:
    """A row with no time stays behind the episode's row before it."""
    if time is None or not np.isnan(time).any():
        return time
    order = np.argsort(key, kind="stable")
    ordered = np.where(changes(key[order]) & np.isnan(time[order]), -np.inf, time[order])
    filled = np.empty(len(time))
    filled[order] = ordered[latest_known(np.isnan(ordered))]
    return filled


def order_of(key: Array, clock: Array | None) -> Array | None:
    """By key and then by the clock, with ties as in the file. None if the rows already are."""
    order = None if (key[1:] >= key[:-1]).all() else np.argsort(key, kind="stable")
    if clock is None or not _goes_back(in_order(key, order), in_order(clock, order)):
        return order
    return np.lexsort((clock, key))


def _goes_back(key: Array, clock: Array) -> bool:
    return bool(((clock[1:] < clock[:-1]) & (key[1:] == key[:-1])).any())


def repeats(key: Array, clock: Array) -> int:
    """The rows that have the key and the time of another."""
    order = order_of(key, clock)
    key, clock = in_order(key, order), in_order(clock, order)
    return int(np.count_nonzero((key[1:] == key[:-1]) & (clock[1:] == clock[:-1])))


def is_clock(key: Array, values: Array | None) -> bool:
    return values is not None and not np.isnan(values).any() and not repeats(key, values)


def within(key: Array, codes: Array) -> Array:
    """Numbers the pairs from 0, in the order of their keys."""
    return bits.distinct_keys(key.astype(np.int64) * (int(codes.max()) + 2) + codes + 1)[1]


def changes(values: Array) -> Array:
    return np.append(True, values[1:] != values[:-1])


def latest_known(is_blank: Array) -> Array:
    """For each row, the latest one up to it that is not blank."""
    return np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(is_blank))))


def in_order(values: Array, order: Array | None) -> Array:
    return values if order is None else values[order]
