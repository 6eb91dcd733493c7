"""Steps or episodes that match."""

from typing import NamedTuple

import numpy as np

from ...circuit.compiled import Compiled
from ...logic.queries import Examples
from ..extent import Extent
from ..inquiry import Inquiry
from ..outlines import Outline, outlines
from ..witnesses import Case, witnesses

_SHOWN, _CASES_IN_FULL = 5, 1_000


class Found(NamedTuple):
    extent: Extent
    cases: tuple[Case, ...] = ()
    episodes: tuple[str, ...] = ()  # all that match, or as many as were asked for
    outlines: tuple[Outline, ...] = ()  # of the first few


def evaluate(compiled: Compiled, query: Examples, in_full: bool) -> Found:
    inquiry = Inquiry(compiled, query.subject, query.scope, query.unit)
    if query.unit == "steps":
        most = min(query.size or (_CASES_IN_FULL if in_full else _SHOWN), _CASES_IN_FULL)
        return Found(inquiry.extent, witnesses(inquiry.log, inquiry.in_matches, most))
    episodes = inquiry.steps.episodes
    chosen = np.flatnonzero(episodes.having(inquiry.in_matches))[: query.size]
    shown = chosen if in_full or query.size else chosen[:_SHOWN]
    return Found(inquiry.extent, (), tuple(episodes.names[at] for at in chosen), outlines(inquiry.steps, shown))
