"""How often, and how many."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...logic.formulas import TRUE
from ...logic.queries import Count
from .. import breakdown
from ..breakdown import Breakdown
from ..extent import Extent
from ..inquiry import Inquiry


class Counted(NamedTuple):
    extent: Extent
    value: float | None  # None for a share of nothing
    groups: Breakdown | None


def evaluate(compiled: Compiled, query: Count, in_full: bool, in_ranges: bool = True) -> Counted:
    inquiry = Inquiry(compiled, query.subject, query.scope, query.unit)
    matches, scope = inquiry.extent.size
    value = matches if not query.is_share else matches / scope if scope else None
    return Counted(inquiry.extent, value, _groups(inquiry, query, in_ranges))


def _groups(inquiry: Inquiry, query: Count, in_ranges: bool) -> Breakdown | None:
    """With no subject, a share is that of the whole scope. With one, it is the subject's rate within the group."""
    if query.by is None:
        return None
    labels = breakdown.labels_of(inquiry.steps, query.by, in_ranges)
    sizes = breakdown.sizes(inquiry, labels, breakdown.scope_mask(inquiry))
    if query.subject == TRUE:
        counts, wholes = sizes, np.full(len(sizes), inquiry.extent.size[1])
    else:
        counts, wholes = breakdown.sizes(inquiry, labels, inquiry.in_matches), sizes
    values = counts / np.maximum(wholes, 1) if query.is_share else counts
    return breakdown.occurring(labels.names, values, wholes * (sizes > 0), counts)
