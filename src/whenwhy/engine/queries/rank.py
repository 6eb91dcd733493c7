"""Which is most, least, best or worst."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...logic.queries import Rank
from ..breakdown import Breakdown
from ..extent import Extent
from .measures import measure


class Ranked(NamedTuple):
    extent: Extent
    groups: Breakdown | None  # from the place that is asked for, downwards; None if none has a value
    winners: int  # how many of them answer the question


def evaluate(compiled: Compiled, query: Rank, in_full: bool) -> Ranked:
    result = measure(compiled, query.measure, in_ranges=False)
    groups = result.groups
    if groups is None or np.isnan(groups.values).all():
        return Ranked(result.extent, None, 0)
    order = np.argsort(groups.values if query.is_lowest else -groups.values, kind="stable")
    groups = groups.take(order[~np.isnan(groups.values[order])])
    if query.place > len(groups.values):
        raise QuestionError(f"There are only {len(groups.values):,} to rank.")
    ties = np.flatnonzero(np.isclose(groups.values, groups.values[query.place - 1], rtol=1e-12, atol=0))
    groups = groups.take(np.arange(ties[0], len(groups.values)))
    return Ranked(result.extent, groups, min(query.size or len(ties), len(groups.values)))
