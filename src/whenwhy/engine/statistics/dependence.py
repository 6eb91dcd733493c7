"""How many steps are worth one independent step, given that steps come in runs, episodes and tasks.

Two unrelated series agree by chance far more where both change slowly. Each is split into its variation at every
scale, and the variance of their agreement is what shuffling the pieces of each scale among themselves would give.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...bits import Array

# Neighbouring scales are not quite independent, so that the sum over scales falls short by up to this factor.
_OVERLAP = 1.5
_LONG_RUNS = 4


def design_effect(one: Array, other: Array, groupings: Sequence[Array], horizon: float, across_time: bool) -> float:
    """The variance of `one @ other` over what it would be for independent rows. At least 1.

    Both have a mean of zero. The other arguments are as in `Chance`.
    """
    independent = float(one @ one) * float(other @ other) / len(one)
    if not independent:
        return 1.0
    in_runs = 1.0
    if horizon:
        in_runs += _OVERLAP * (_variance_in_runs(one, other, horizon, across_time) / independent - 1)
    if horizon == math.inf and in_runs > _LONG_RUNS:  # unmarked episodes may still show in where `one` changes
        groupings = [*groupings, np.cumsum(np.append(False, (one[1:] > 0) != (one[:-1] > 0)))]
    variances = [_variance_in_groups(one, other, groups) for groups in groupings]
    if across_time:
        # A change is not held against itself in full. This mean of the two variances gives the tails of a t test.
        residual = other - float(one @ other) / float(one @ one) * one
        without = (_variance_in_groups(one, residual, groups) for groups in groupings)
        variances = [
            _logarithmic_mean(whole, max(left, independent)) for whole, left in zip(variances, without, strict=True)
        ]
    return max(1.0, in_runs, *(variance / independent for variance in variances))


def _logarithmic_mean(larger: float, smaller: float) -> float:
    return (larger - smaller) / math.log(larger / smaller) if larger > 1.001 * smaller else larger


def _variance_in_runs(one: Array, other: Array, horizon: float, across_time: bool) -> float:
    """The scales are those of the Haar wavelet: the differences between neighbouring blocks of 1, 2, 4, ... rows."""
    variance, block, slope = 0.0, 1, float(one @ other) / float(one @ one)
    noise = [0.0, 0.0]  # the variance that chance gives `other` at each scale so far
    while len(one) > 1:
        if len(one) % 2:
            one, other = np.append(one, one.dtype.type(0)), np.append(other, other.dtype.type(0))
        one_change, other_change = one[::2] - one[1::2], other[::2] - other[1::2]
        if block <= horizon:
            noise.append(_noise(other_change - slope * one_change if across_time else other_change, block))
        elif across_time:
            noise.append(max(noise[-2:]))
        else:  # past the horizon, only drift that `one` does not explain is put down to chance
            noise.append(max(*noise[-2:], _noise(other_change - slope * one_change, block)))
        variance += float(one_change @ one_change) / (2 * block) * noise[-1]
        one, other, block = one[::2] + one[1::2], other[::2] + other[1::2], 2 * block
    return variance


def _noise(changes: Array, block: int) -> float:
    return float(changes @ changes) / (2 * block) / len(changes)


def _variance_in_groups(one: Array, other: Array, groups: Array) -> float:
    """Groups are shuffled only among those of about their size, since a long one weighs more on both sides."""
    sizes = np.bincount(groups)
    present = slice(None) if sizes.all() else np.flatnonzero(sizes)
    sizes = sizes[present]
    one_between, other_between = (np.bincount(groups, series)[present] ** 2 / sizes for series in (one, other))
    band = (np.log(sizes) / math.log(3)).astype(int)
    between = np.bincount(band, one_between) * np.bincount(band, other_between) / np.maximum(np.bincount(band), 1)
    within = (one @ one - one_between.sum()) * (other @ other - other_between.sum()) / max(len(one) - len(sizes), 1)
    # One degree of freedom went on the mean.
    return float(between.sum() * len(sizes) / max(len(sizes) - 1, 1) + within)
