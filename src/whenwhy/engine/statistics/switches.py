"""The evidence in what a target does just as a condition turns true.

Two slow series have few independent stretches, however well they agree. But if the target moves in step with the
condition time after time, that is no chance, since chance would move it the other way as often.
"""

import math

import numpy as np

from ...bits import Array

_TILTS = 2.0 ** np.arange(-4, 6)


def surprise_at_switches(condition: Array, target: Array, pieces: Array, tasks: Array | None) -> float:
    """For the target being more frequent just after the condition turns true than just before, within a piece.

    Rows are in order. The switches of one task count as one, since its episodes may replay each other.
    """
    starts = np.flatnonzero(np.append(True, (condition[1:] != condition[:-1]) | (pieces[1:] != pieces[:-1])))
    lengths = np.diff(starts, append=len(condition))
    runs = 1 + np.flatnonzero(condition[starts[1:]] & (pieces[starts[1:]] == pieces[starts[:-1]]))
    at, width = starts[runs], np.minimum(lengths[runs], lengths[runs - 1])
    hits = np.append(0, np.cumsum(target))
    votes = (hits[at + width] - 2 * hits[at] + hits[at - width]) / np.sqrt(width)
    if tasks is not None:
        votes = np.bincount(tasks[at], votes)
    if votes.sum() <= 0:
        return 0.0
    # Chernoff's bound on the chance of such a sum, were each vote's sign a coin flip.
    tilted = np.outer(_TILTS / np.abs(votes[votes != 0]).mean(), votes)
    return max(float((math.log(2) - np.logaddexp(0, -2 * tilted)).sum(axis=1).max()), 0)
