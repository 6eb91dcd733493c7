"""How much each fluent tells about the action."""

import numpy as np

from .. import bits
from ..bits import Array
from .log import Log


def entropy(counts: Array) -> Array:
    """Of each column of counts, in bits, times the column's total."""

    def spread(values: Array) -> Array:
        terms: Array = values * np.log2(np.maximum(values, 1))
        return terms

    result: Array = spread(counts.sum(axis=0)) - spread(counts).sum(axis=0)
    return result


def information(log: Log, models: Array, classes: Array, weights: Array) -> Array:
    """The share of the uncertainty about the class of these models that each fluent removes."""
    classes = bits.distinct_keys(classes)[1]
    totals = np.bincount(classes, weights)[:, None]
    states, offsets = log.state_of[models], classes * 256
    left = np.zeros(8 * log.states.shape[1])
    for index, byte in enumerate(log.states.T):
        true = np.bincount(offsets + byte[states], weights, 256 * len(totals)).reshape(-1, 256) @ bits.OF_BYTE
        left[8 * index : 8 * index + 8] = entropy(true) + entropy(totals - true)
    before = float(entropy(totals)[0])
    # Rounded so that fluents which tell the same tie, whatever the order of the sums.
    return np.round(1 - left[: len(log.fluents)] / before, 9) if before > 1e-9 else np.zeros(len(log.fluents))
