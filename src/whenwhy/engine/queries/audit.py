"""Runs the detectors that a log has the columns for."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from ...circuit.compiled import Compiled
from ...log.steps import Role, Steps
from ...logic.queries import Audit
from ...readers.history import CALL_FAILED
from ..audit import merging
from ..audit.detectors import drift, exceptions, failures, habits, loops, mishaps
from ..audit.findings import Finding, Suspect
from ..audit.survey import Survey
from ..extent import Extent
from ..inquiry import Inquiry

Search = Literal["loops", "exceptions", "changes", "penalties", "masks", "calls", "failures", "habits"]

_DETECTORS: dict[Search, Callable[[Survey], Iterator[Suspect]]] = {
    "loops": loops.find,
    "exceptions": exceptions.find,
    "changes": drift.find,
    "penalties": mishaps.penalties,
    "masks": mishaps.masked,
    "calls": mishaps.failed_calls,
    "failures": failures.find,
    "habits": habits.find,
}
_FOCUSED: dict[str, tuple[Search, ...]] = {
    "all": tuple(_DETECTORS),
    "loops": ("loops",),
    "exceptions": ("exceptions", "habits"),
}


class Audited(NamedTuple):
    extent: Extent
    findings: tuple[Finding, ...]
    searches: tuple[Search, ...]  # those that were made


def evaluate(compiled: Compiled, query: Audit, in_full: bool) -> Audited:
    survey = Survey(compiled.log, query.scope)
    if query.focus == "loops":
        survey.steps.require_order()
    searches = tuple(search for search in _FOCUSED[query.focus] if _is_possible(survey.steps, search))
    suspects = [suspect for search in searches for suspect in _DETECTORS[search](survey)]
    return Audited(Inquiry(compiled, scope=query.scope).extent, tuple(merging.findings(survey, suspects)), searches)


def _is_possible(steps: Steps, search: Search) -> bool:
    has_order = steps.weights is None
    match search:
        case "loops":
            return has_order and steps.episodes.lengths.max() > 1
        case "exceptions":
            return True
        case "changes":
            return has_order
        case "penalties":
            return bool(steps.having_role(Role.REWARD))
        case "masks":
            return bool(mishaps.masks_of(steps))
        case "calls":
            return CALL_FAILED in steps.columns
        case "failures":
            return has_order and failures.bad_episodes(steps) is not None
        case "habits":
            return has_order and 1 < len(steps.episodes) < len(steps)
