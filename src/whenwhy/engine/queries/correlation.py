"""How closely two numbers go together."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...logic.formulas import TRUE
from ...logic.queries import Correlation
from .. import breakdown
from ..counting import weights_at
from ..extent import Extent
from ..inquiry import Inquiry


class Correlated(NamedTuple):
    extent: Extent
    value: float | None  # None if either never varies
    size: int  # the steps or episodes that have both


def evaluate(compiled: Compiled, query: Correlation, in_full: bool) -> Correlated:
    inquiry = Inquiry(compiled, TRUE, query.scope, query.unit)
    (one, among), (other, _) = (breakdown.observations(inquiry, term) for term in (query.one, query.other))
    rows = breakdown.present(among, one, other)
    pairs = np.array([cells.as_numbers().values[rows] for cells in (one, other)], float)
    weights = weights_at(inquiry.steps, rows)
    size = pairs.shape[1] if weights is None else int(weights.sum())
    if size < 2 or not np.isfinite(pairs).all() or not np.ptp(pairs, axis=1).all():
        return Correlated(inquiry.extent, None, size)
    spread = np.cov(pairs, fweights=weights)
    return Correlated(inquiry.extent, float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1])), size)
