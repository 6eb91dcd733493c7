"""Whether something has happened yet, for every step at once, by arithmetic on one long integer."""

from .. import bits
from ..bits import Array


def as_integer(mask: Array) -> int:
    return int.from_bytes(bits.pack(mask).tobytes(), "little")


def carried(holds: Array, continuing: int) -> Array:
    """Where something held at an earlier place, with no break in `continuing` since.

    Adding a bit to a run of ones sends a carry along the rest of the run, so one sum serves every episode at once.
    """
    seeds = as_integer(holds) & continuing
    carries = (seeds + continuing) ^ seeds ^ continuing
    return bits.unpack(bits.from_ints([carries], len(holds))[0], len(holds))
