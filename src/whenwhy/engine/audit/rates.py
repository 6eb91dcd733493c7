"""Counts of steps out of others, and the evidence that one rate is above another."""

from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.steps import Steps
from ..statistics.chance import MANY_EPISODES, Chance
from ..statistics.tables import surprise_in

_VAST = 1_000_000


class Ratio(NamedTuple):
    part: int
    whole: int

    @classmethod
    def of(cls, steps: Steps, target: Array, among: Array) -> "Ratio":
        return cls(steps.total(target & among), steps.total(among))

    @classmethod
    def known(cls, rate: float) -> "Ratio":
        """So large a sample that it leaves no doubt about its rate."""
        return cls(round(rate * _VAST), _VAST)

    @property
    def share(self) -> float:
        return self.part / self.whole if self.whole else 0.0


def surprise_of(higher: Ratio, lower: Ratio) -> float:
    """In nats, if every step were independent, as random moves are."""
    if higher.share <= lower.share:
        return 0.0
    return surprise_in(higher.whole + lower.whole, higher.whole, higher.part + lower.part, higher.part)


def chance_across_time(steps: Steps) -> Chance:
    """To compare two stretches of a log in one region. Its steps are as independent as their episodes, if many."""
    chance = Chance.of_steps(steps, across_time=True)
    return (
        Chance(chance.episodes, chance.tasks)
        if len(steps.episodes) >= MANY_EPISODES and steps.weights is None
        else chance
    )


def commonest(codes: Array) -> int:
    return int(np.bincount(codes).argmax())
