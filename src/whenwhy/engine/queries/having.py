"""The groups whose measure passes a bound."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...logic.queries import Having
from ..breakdown import Breakdown
from ..extent import Extent
from .comparison import stands
from .measures import measure


class Sifted(NamedTuple):
    extent: Extent
    passing: Breakdown | None  # the furthest past the bound first; None if no group has a value
    among: int  # the groups that have a value


def evaluate(compiled: Compiled, query: Having, in_full: bool) -> Sifted:
    result = measure(compiled, query.measure, in_ranges=False)
    groups = result.groups
    if groups is None or not len(groups.values):
        return Sifted(result.extent, None, 0)
    order = np.argsort(groups.values if query.order[0] == "<" else -groups.values, kind="stable")
    passing = order[stands(groups.values[order], query.order, query.bound)]
    return Sifted(result.extent, groups.take(passing), len(order))
