"""One fault shows in many ways. This makes it one finding, under the sign that says most about it."""

from collections.abc import Iterable

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import conjoin
from ...logic.queries import Count
from ..witnesses import places
from .findings import Drift, Exceptions, Finding, Kind, Loops, Suspect
from .survey import Survey

_MOST_TELLING: tuple[Kind, ...] = ("loop", "change", "masked", "penalty", "order", "exception", "failure")
_CITED = 5
_SAME = 0.5
_SAME_TIME = 0.05  # of the log


def findings(survey: Survey, suspects: Iterable[Suspect]) -> list[Finding]:
    """Those that happen in the scope, the one with most steps first."""
    steps = survey.steps
    in_scope = [suspect._replace(happens=suspect.happens & survey.in_scope) for suspect in suspects]
    present = [suspect for suspect in in_scope if suspect.happens.any()]
    present.sort(key=lambda suspect: (_MOST_TELLING.index(suspect.kind), -steps.total(suspect.happens)))
    faults: list[list[Suspect]] = []
    for suspect in present:
        if fault := next((fault for fault in faults if any(_is_sign_of(steps, suspect, one) for one in fault)), None):
            fault.append(suspect)
        else:
            faults.append([suspect])
    # Whole failed episodes would outweigh the fault that they come from.
    faults.sort(
        key=lambda fault: -max(steps.total(one.happens) for one in fault if one.kind != "failure" or one is fault[0])
    )
    return [_finding(survey, *fault) for fault in faults]


def _is_sign_of(steps: Steps, sign: Suspect, fault: Suspect) -> bool:
    """Whether they share their steps or their few episodes, begin at one time, or break one rule in one way."""
    if isinstance(sign.pattern, Drift) and isinstance(fault.pattern, Drift):
        return abs(sign.pattern.since.row - fault.pattern.since.row) <= _SAME_TIME * len(steps)
    if isinstance(sign.pattern, Exceptions) and isinstance(fault.pattern, Exceptions):
        if (sign.pattern.rule, sign.pattern.instead) == (fault.pattern.rule, fault.pattern.instead):
            return True
    if _lies_in(sign.happens, fault.happens) or _lies_in(fault.happens, sign.happens):
        return True
    if steps.weights is not None:
        return False
    own, others = steps.episodes.having(sign.happens), steps.episodes.having(fault.happens)
    return _lies_in(own, others) or _lies_in(others, own)


def _lies_in(part: Array, whole: Array) -> bool:
    """Whether most of the part is in the whole, beyond what the whole's size would give."""
    by_chance = np.count_nonzero(whole) / len(whole)
    overlap = np.count_nonzero(part & whole) / np.count_nonzero(part)
    return bool(by_chance < 1 and overlap >= by_chance + _SAME * (1 - by_chance))


def _finding(survey: Survey, main: Suspect, *others: Suspect) -> Finding:
    steps = survey.steps
    query = Count(main.subject, conjoin(survey.scope, main.scope), is_share=False)
    counted = holds(steps, conjoin(query.scope, query.subject))
    rows = np.flatnonzero(main.happens & counted if (main.happens & counted).any() else main.happens)
    firsts = rows[np.diff(steps.episode_of[rows], prepend=-1) > 0]
    cited = firsts if len(firsts) >= _CITED else np.append(firsts, np.setdiff1d(rows[: 2 * _CITED], firsts))
    at = places(steps, np.sort(cited[:_CITED]))
    # A loop already says how its episodes end.
    also = tuple(other.pattern for other in others if not isinstance(main.pattern, Loops) or other.kind != "failure")
    return Finding(main.kind, main.pattern, query, steps.total(counted), at, also)
