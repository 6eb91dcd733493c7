"""Finds each row's episode, and puts the rows in the order in which they happened."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels
from ...log.dates import EARLIEST_DATE
from ..ordering import (
    changes,
    in_order,
    is_clock,
    latest_known,
    order_of,
    repeats,
    steps_filled_in,
    times_filled_in,
    within,
)

_LONG_STRETCH = 3  # rows of one episode in turn, which are more like runs end to end than like interleaving


class Signals(NamedTuple):
    """What the rows say of where they belong, in the order of the files."""

    file: Labels
    episode: Labels | None = None
    streams: Sequence[Labels] = ()  # environments, workers or runs, which may each number their own episodes
    step: Array | None = None  # NaN where blank
    time: Array | None = None
    is_last: Array | None = None
    is_first: Array | None = None
    agents: Sequence[Labels] = ()  # columns such as `model`, whose values may each have been run on every episode
    is_partitioned: bool = False  # whether the files divide the rows by a column's value
    is_in_order: bool = False  # whether each file's reader has already put its episodes in order


class Arrangement(NamedTuple):
    order: Array | None  # the rows, episode after episode; None if they already are so
    starts: Array
    names: list[str]
    numbers: Array | None  # for the rows in order; None if they count from 0
    notes: list[str]


def arrange(signals: Signals) -> Arrangement:
    if signals.is_in_order:
        signals = signals._replace(time=None)
    if signals.episode is None:
        return _by_flags(signals)
    return _by_name(signals, signals.episode)


def _by_name(signals: Signals, episode: Labels) -> Arrangement:
    """Rows with one name are one episode, unless they come from files or streams that each have such an episode."""
    episode = _filled_in(episode)
    key, prefixes = episode.codes, []
    for index, outer in enumerate([signals.file, *signals.streams]):
        if len(outer.names) < 2:
            continue
        finer = within(key, outer.codes)
        if finer.max() > bits.distinct_keys(key)[1].max() and _are_separate(signals, key, finer, is_file=index == 0):
            key = finer
            prefixes.append(outer)
    for agent in signals.agents:
        if signals.step is not None and _parts_runs(key, agent, signals.step):
            key = within(key, agent.codes)
            prefixes.append(agent)
    rounds = _rounds_by_flags(key, signals) if signals.step is None else _rounds(key, signals.step)
    if rounds is not None:
        key = within(key, rounds)
    key = _ranked(key, episode, signals, is_split=bool(prefixes) or rounds is not None)
    step = steps_filled_in(key, signals.step)
    order = order_of(key, step if step is not None else times_filled_in(key, signals.time))
    starts = np.append(np.flatnonzero(changes(in_order(key, order))), len(key))
    first = starts[:-1] if order is None else order[starts[:-1]]
    names = _with_prefixes([episode.names[code] for code in episode.codes[first].tolist()], first, prefixes, signals)
    notes = [f"some episodes share a name, so they are called {names[0]} and so on"] if prefixes else []
    if rounds is not None:
        notes.append("some episodes start again, so each later round is an episode of its own, such as 1.2")
    elif step is None and signals.time is None and len(names) < changes(key).sum() <= len(key) / _LONG_STRETCH:
        notes.append("read rows that lie apart under one name as one episode. If they are not, give each run a file")
    return Arrangement(order, starts, _made_distinct(names), None if step is None else in_order(step, order), notes)


def _with_prefixes(names: list[str], first: Array, prefixes: Sequence[Labels], signals: Signals) -> list[str]:
    """Each name after those of the file and the streams of the episode's `first` row."""
    for outer in reversed(prefixes):
        owners = [outer.names[code] if code >= 0 else "?" for code in outer.codes[first].tolist()]
        # Files that each hold one episode, named alike or after the file, need no more than their own names.
        adds_nothing = len(set(names)) == 1 or all(map(str.endswith, owners, names))
        if outer is signals.file and len(set(owners)) == len(owners) and adds_nothing:
            names = _numbers_in(owners)
        else:
            names = [f"{owner}-{name}" for owner, name in zip(owners, names, strict=True)]
    return names


def _by_flags(signals: Signals) -> Arrangement:
    """Within each file and stream, an episode ends at a flag or where the steps start again."""
    step, time = signals.step, signals.time
    key = signals.file.codes
    if signals.is_partitioned and is_clock(np.zeros_like(key), step if step is not None else time):
        key = np.zeros_like(key)
    file = key
    for stream in signals.streams:
        key = within(key, stream.codes)
    clock = None
    if is_clock(key, step):
        clock = step
    elif step is None and time is not None and np.nanmin(time, initial=np.inf) > EARLIEST_DATE:
        clock = times_filled_in(key, time)
    order = order_of(key, clock)
    begins = changes(in_order(key, order))
    if signals.is_first is not None:
        begins |= in_order(signals.is_first, order)
    if signals.is_last is not None:
        begins[1:] |= in_order(signals.is_last, order)[:-1]
    if step is not None:
        ordered = in_order(step, order)
        known = np.flatnonzero(~np.isnan(ordered))
        advance, is_lowest = np.diff(ordered[known]), ordered[known[1:]] == np.nanmin(ordered)
        # Where several agents share each step, later numbers repeat too. Otherwise a repeat is an episode of one step.
        repeats_begin = not ((advance == 0) & ~is_lowest).any() and (advance < 0).any()
        begins[known[1:][(advance < 0) | (advance == 0) & repeats_begin]] = True
        step = steps_filled_in(np.cumsum(begins), ordered)
    starts = np.append(np.flatnonzero(begins), len(begins))
    if order is not None and signals.streams and clock is None:
        order, starts, step = _as_they_began(order, starts, step)
    owners = file[starts[:-1] if order is None else order[starts[:-1]]]
    names = list(map(str, range(len(owners))))
    if owners.max() > owners.min():
        sizes, numbers = np.bincount(owners), np.arange(len(owners)) - np.searchsorted(owners, owners)
        files = _numbers_in(signals.file.names) if sizes.max() == 1 else signals.file.names
        names = [files[o] if sizes[o] == 1 else f"{files[o]}-{n}" for o, n in zip(owners, numbers, strict=True)]
    return Arrangement(order, starts, _made_distinct(names), step, [])


def _as_they_began(order: Array, starts: Array, step: Array | None) -> tuple[Array, Array, Array | None]:
    """Environments that run side by side take turns in the file, and so do their episodes."""
    firsts, lengths = order[starts[:-1]], np.diff(starts)
    moved = np.argsort(np.repeat(firsts, lengths), kind="stable")
    return order[moved], np.cumsum([0, *lengths[np.argsort(firsts)]]), None if step is None else step[moved]


def _numbers_in(files: Sequence[str]) -> list[str]:
    """The file `episode_007` holds episode 7."""
    numbers = [re.sub(r"(?i)^ep(?:isode)?[_-]?0*(\d+)$", r"\1", file) for file in files]
    return numbers if len(set(numbers)) == len(numbers) else list(files)


def _filled_in(episode: Labels) -> Labels:
    """A spreadsheet's merged cell names only the first row of its episode. Other blanks make up one episode, `?`."""
    if episode.missing is None:
        return episode
    if not episode.missing[0] and np.count_nonzero(~episode.missing) == len(episode.names):
        return episode.take(latest_known(episode.missing))
    return Labels(np.where(episode.missing, len(episode.names), episode.codes.astype(np.int64)), [*episode.names, "?"])


def _are_separate(signals: Signals, key: Array, finer: Array, is_file: bool) -> bool:
    """Whether the rows of an episode's name that `finer` tells apart are different episodes."""
    if signals.is_in_order:
        return is_file
    if signals.step is not None:
        return repeats(finer, signals.step) < repeats(key, signals.step)
    if is_file:
        sizes = np.bincount(signals.file.codes)
        are_even = len(sizes) > 2 and not np.ptp(sizes[:-1]) and sizes[-1] <= sizes[0] and key.max() > key.min()
        is_cut_by_size = (np.diff(key[changes(key)]) > 0).all() and (are_even or finer.max() >= 2 * len(sizes) - 1)
        return not is_cut_by_size and not (signals.is_partitioned and is_clock(key, signals.time))
    if signals.is_last is not None:
        return bool(np.bincount(key[signals.is_last]).max(initial=0) > 1)
    return bool(2 * (finer.max() + 1) <= len(key))


def _parts_runs(key: Array, outer: Labels, step: Array) -> bool:
    """Whether each of its values has, under an episode's name, a whole run from the first step on."""
    finer = within(key, outer.codes)
    are_whole = np.count_nonzero(step == np.nanmin(step)) == finer.max() + 1
    return bool(are_whole) and repeats(finer, step) < repeats(key, step)


def _rounds(key: Array, step: Array) -> Array | None:
    """How often each row's episode has started again, as when a second run is appended to a file."""
    if order_of(key, step) is None or not repeats(key, step):
        return None
    order = np.argsort(key, kind="stable")
    ordered, begins = step[order], changes(key[order])
    falls = np.append(False, np.diff(ordered) < 0) & ~begins
    if not falls.any() or (ordered[falls] != ordered[latest_known(~begins)][falls]).any():
        return None
    return _counted_within(falls, begins, order)


def _rounds_by_flags(key: Array, signals: Signals) -> Array | None:
    """With no steps or times, an episode starts again if its name comes back after its end and other episodes."""
    if signals.is_last is None or signals.time is not None or signals.is_partitioned or order_of(key, None) is None:
        return None
    order = np.argsort(key, kind="stable")
    begins = changes(key[order])
    comes_back = np.append(False, np.diff(order) > 1) & ~begins
    has_ended = np.append(False, signals.is_last[order][:-1])
    # Interleaved or shuffled rows mostly come back before their episode's one end.
    if has_ended[comes_back].sum() <= comes_back.sum() / 2 or np.bincount(key[signals.is_last]).max() < 2:
        return None
    return _counted_within(comes_back, begins, order)


def _counted_within(events: Array, begins: Array, order: Array) -> Array:
    """For each row, how many there have been in its episode. Both masks are for the rows in `order`."""
    counts = np.empty(len(order), np.int64)
    counts[order] = np.cumsum(events) - np.cumsum(events)[latest_known(~begins)]
    return counts


def _ranked(key: Array, episode: Labels, signals: Signals, is_split: bool) -> Array:
    """Episodes are in the order of their dates, else of their numbers if those count them, else of the file."""
    heads = np.flatnonzero(changes(key))
    keys, first = np.unique(key[heads], return_index=True)
    first = heads[first]
    numbers = _serial_numbers(Labels(episode.codes[first], episode.names))
    positions = [first]
    if not is_split and not signals.is_in_order and np.ptp(numbers) <= 2 * len(keys):
        positions.append(numbers)
    if signals.time is not None and np.nanmin(signals.time, initial=np.inf) > EARLIEST_DATE:
        earliest = np.full(int(keys[-1]) + 1, np.inf)
        np.fmin.at(earliest, key, signals.time)
        positions.append(earliest[keys])
    rank = np.zeros(int(keys[-1]) + 1, np.int32)
    rank[keys[np.lexsort(positions)]] = np.arange(len(keys))
    ranks: Array = rank[key]
    return ranks


def _serial_numbers(names: Labels) -> Array:
    """The 7 of `ep7`, if all the names begin alike. NaN for a name that has no such number."""
    prefix = names.names[0].rstrip("0123456789")
    bare = [name.removeprefix(prefix) for name in names.names] if prefix else names.names
    return Labels(names.codes, bare).as_numbers().values


def _made_distinct(names: list[str]) -> list[str]:
    if len(set(names)) == len(names):
        return names
    times, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if times[name] == 1 else f"run{seen[name]}-{name}")
    return distinct
