"""Passes over the steps in order, none of which looks past the ends of an episode."""

import numpy as np

from .. import bits
from ..bits import Array
from .carries import as_words, carried
from .steps import Steps


def edge(steps: Steps, is_first: bool) -> Array:
    holds = np.zeros(len(steps), bool)
    starts = steps.episodes.starts
    holds[starts[:-1] if is_first else starts[1:] - 1] = True
    return holds


def previous(steps: Steps, values: Array, filler: object = False) -> Array:
    """Each step's value from the step before. Steps that were decided together look back from the first of them."""
    moved = np.empty_like(values)
    moved[1:] = values[:-1]
    moved[steps.episodes.starts[:-1]] = filler
    return moved if steps.batch_starts is None else moved[steps.batch_starts]


def following(steps: Steps, values: Array, filler: object = False) -> Array:
    moved = np.empty_like(values)
    moved[:-1] = values[1:]
    moved[steps.episodes.starts[1:] - 1] = filler
    return _from_batch_ends(steps, moved)


def earlier(steps: Steps, holds: Array) -> Array:
    seen = steps.episodes.seen_earlier(holds)
    return seen if steps.batch_starts is None else seen[steps.batch_starts]


def later(steps: Steps, holds: Array) -> Array:
    return _from_batch_ends(steps, carried(holds[::-1], as_words(~edge(steps, is_first=True)[::-1]))[::-1])


def in_its_batch(steps: Steps, holds: Array) -> Array:
    """Where something holds of any of the steps that were decided together."""
    if steps.batch_starts is None:
        return holds
    return np.bincount(steps.batch_starts, holds, len(steps))[steps.batch_starts] > 0


def _from_batch_ends(steps: Steps, values: Array) -> Array:
    starts = steps.batch_starts
    return values if starts is None else values[np.searchsorted(starts, starts, side="right") - 1]


def sometime(steps: Steps, holds: Array) -> Array:
    return steps.episodes.spread(steps.episodes.having(holds))


def times_so_far(steps: Steps, holds: Array) -> Array:
    running = np.cumsum(holds)
    starts = steps.episodes.starts[:-1]
    counts: Array = running - steps.episodes.spread(running[starts] - holds[starts])
    return counts


def latest_earlier(steps: Steps, holds: Array) -> Array:
    """The latest earlier step at which something holds, or -1."""
    latest = previous(steps, np.maximum.accumulate(np.where(holds, np.arange(len(steps)), -1)), -1)
    return np.where(latest >= steps.episodes.spread(steps.episodes.starts[:-1]), latest, -1)


def run_lengths(steps: Steps, values: Array) -> Array:
    """How many steps in a row, ending with each, have had the same value."""
    begins = edge(steps, is_first=True)
    begins[1:] |= values[1:] != values[:-1]
    rows = np.arange(len(steps))
    lengths: Array = rows - np.maximum.accumulate(rows * begins) + 1
    return lengths


def recurs(steps: Steps, codes: Array) -> Array:
    """Whether an earlier step of the episode had the same code."""
    keys = steps.episode_of.astype(np.int64) * (int(codes.max()) + 2) + codes + 1
    distinct, backwards = bits.distinct_keys(keys[::-1])
    is_repeat = np.ones(len(steps), bool)
    is_repeat[len(steps) - 1 - bits.representatives(backwards, len(distinct))] = False
    return is_repeat
