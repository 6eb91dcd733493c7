"""Whether something has happened yet, for every step at once, by one long addition."""

import numpy as np

from .. import bits
from ..bits import Array

_FULL = np.uint64(2**64 - 1)


def as_words(mask: Array) -> Array:
    words: Array = bits.as_words(bits.pack(mask)[None])[0]
    return words


def carried(holds: Array, continuing: Array, is_inclusive: bool = False) -> Array:
    """Where something held at an earlier place, with no break since in the words `continuing`.

    Adding a bit to a run of ones sends a carry along the rest of the run, so one sum serves every episode at once.
    """
    here = as_words(holds)
    seeds = here & continuing
    sums = seeds + continuing
    overflows = sums < continuing
    if (passes_on := sums == _FULL).any():  # a word of ones overflows just when the one before it does
        overflows = overflows[np.maximum.accumulate(np.arange(len(sums)) * ~passes_on)]
    sums[1:] += overflows[:-1]
    carries = sums ^ seeds ^ continuing
    return bits.unpack((carries | here if is_inclusive else carries).view(np.uint8), len(holds))
