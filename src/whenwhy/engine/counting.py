"""Small steps that many counts share."""

import numpy as np

from ..bits import Array
from ..log import groups
from ..log.evaluation import values
from ..log.steps import Steps
from ..logic.terms import STATE


def largest(amounts: Array, most: int | None = None) -> list[int]:
    """The places of the greatest amounts that are above 0, in order. A tie goes to the earlier."""
    (places,) = (amounts > 0).nonzero()
    chosen: list[int] = places[np.argsort(-amounts[places], kind="stable")[:most]].tolist()
    return chosen


def weights_at(steps: Steps, rows: Array | slice) -> Array | None:
    return None if steps.weights is None else steps.weights[rows]


def by_action(steps: Steps, rows: Array) -> Array:
    """Each action's steps among some rows, or in a mask."""
    return groups.sums(steps.action.take(rows), weights_at(steps, rows)).astype(np.int64)


def state_codes(steps: Steps) -> Array:
    """A whole number from 0 for each step, alike only where the raw state is."""
    codes: Array = values(steps, STATE).as_labels().codes.astype(np.int64) + 1
    return codes
