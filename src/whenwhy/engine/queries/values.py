"""Which values something takes."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...log import dates, groups
from ...log.columns import Labels, Numbers, as_written
from ...logic.formulas import TRUE
from ...logic.queries import Values
from .. import breakdown
from ..breakdown import Breakdown
from ..counting import weights_at
from ..extent import Extent
from ..inquiry import Inquiry


class Spread(NamedTuple):
    """Of a number."""

    lowest: float
    median: float
    highest: float


class Taken(NamedTuple):
    extent: Extent
    groups: Breakdown  # the commonest first
    spread: Spread | None


def evaluate(compiled: Compiled, query: Values, in_full: bool) -> Taken:
    inquiry = Inquiry(compiled, TRUE, query.scope, query.unit)
    cells, among = breakdown.observations(inquiry, query.term)
    rows = breakdown.present(among, cells)
    weights = weights_at(inquiry.steps, rows)
    spread = None
    if isinstance(cells, Numbers):
        known = cells.values[rows]
        labels = Numbers(known).as_labels()
        labels = dates.as_moments(labels) if dates.holds_dates(inquiry.steps, query.term) else labels
        if len(known):
            spread = Spread(*map(as_written, (known.min(), groups.overall("median", known, weights), known.max())))
    else:
        every = cells.as_labels()
        labels = Labels(every.codes[rows], every.names)
    counts = groups.sums(labels, weights).astype(np.int64)
    found = breakdown.occurring(labels.names, counts, np.where(counts, counts.sum(), 0), counts)
    return Taken(inquiry.extent, found.take(np.argsort(-found.values, kind="stable")), spread)
