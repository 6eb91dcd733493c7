"""The commonest runs of actions."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...circuit.compiled import Compiled
from ...log import groups
from ...log.columns import Labels
from ...log.steps import Steps
from ...logic.queries import Sequences
from ..extent import Extent
from ..inquiry import Inquiry
from ..outlines import Fold, fold

_SHOWN = 6
_CONTEXT = 3  # actions before or after, unless a length is asked for


class Run(NamedTuple):
    folds: tuple[Fold, ...]  # none at the start or the end of an episode
    times: int


class Runs(NamedTuple):
    extent: Extent
    runs: tuple[Run, ...]  # the commonest first
    kinds: int
    total: int
    adjacent: tuple[Run, ...] = ()  # the single actions just before or after


def evaluate(compiled: Compiled, query: Sequences, in_full: bool) -> Runs:
    is_whole = query.side == "whole" and query.length is None
    inquiry = Inquiry(compiled, query.subject, query.scope, "episodes" if is_whole else "steps")
    steps, most = inquiry.steps, None if in_full else _SHOWN
    steps.require_order()
    if is_whole:
        return Runs(inquiry.extent, *_whole_episodes(steps, steps.episodes.having(inquiry.in_matches), most))
    rows, length = np.flatnonzero(inquiry.in_matches), min(query.length or _CONTEXT, len(steps))
    if query.side == "whole":
        rows = rows[rows + length <= steps.episodes.starts[steps.episodes.of(rows) + 1]]
        return Runs(inquiry.extent, *_around(steps, rows, range(length), most))
    offsets, nearest = (
        (range(-length, 0), range(-1, 0)) if query.side == "before" else (range(1, length + 1), range(1, 2))
    )
    return Runs(inquiry.extent, *_around(steps, rows, offsets, most), _around(steps, rows, nearest, most)[0])


def _whole_episodes(steps: Steps, chosen: Array, most: int | None) -> tuple[tuple[Run, ...], int, int]:
    starts, codes, data = steps.episodes.starts, steps.action.codes, steps.action.codes.tobytes()
    firsts, ends = ((codes.itemsize * edges[chosen]).tolist() for edges in (starts[:-1], starts[1:]))
    times = Counter(data[first:end] for first, end in zip(firsts, ends, strict=True))
    runs = tuple(
        Run(fold(Labels(np.frombuffer(key, codes.dtype), steps.action.names)), count)
        for key, count in times.most_common(most)
    )
    return runs, len(times), len(firsts)


def _around(steps: Steps, rows: Array, offsets: range, most: int | None) -> tuple[tuple[Run, ...], int, int]:
    """The actions at some offsets from each row, as far as its episode goes."""
    if not len(rows):
        return (), 0, 0
    episodes = steps.episodes.of(rows)
    starts, ends = steps.episodes.starts[episodes], steps.episodes.starts[episodes + 1]

    def actions_at(offset: int) -> Labels:
        at = rows + offset
        codes = np.where((starts <= at) & (at < ends), steps.action.codes.take(at, mode="clip"), -1)
        return Labels(codes, steps.action.names)

    _, first, times = np.unique(
        groups.distinct(map(actions_at, offsets), len(rows)), return_index=True, return_counts=True
    )
    runs = []
    for kind in np.lexsort((first, -times))[:most]:
        at = first[kind]
        span = np.arange(max(starts[at], rows[at] + offsets.start), min(ends[at], rows[at] + offsets.stop))
        runs.append(Run(fold(steps.action.take(span)), int(times[kind])))
    return tuple(runs), len(times), len(rows)
