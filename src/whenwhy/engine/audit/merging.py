"""One fault shows in many ways. This makes it one finding, under the sign that says most about it."""

from collections.abc import Iterable

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import conjoin
from ...logic.queries import Count
from ...readers.history import REPLY
from ..witnesses import places
from .findings import Drift, Exceptions, Finding, Kind, Lapses, Loops, Suspect
from .survey import Survey

_MOST_TELLING: tuple[Kind, ...] = ("loop", "change", "masked", "penalty", "order", "exception", "failure")
_CITED = 5
_SAME_STEPS, _SAME_EPISODES = 0.5, 0.65
_MILD = 0.25
_SAME_TIME = 0.05  # of the log


def findings(survey: Survey, suspects: Iterable[Suspect]) -> list[Finding]:
    """Those that happen in the scope, the one with most steps first."""
    steps = survey.steps
    in_scope = [suspect._replace(happens=suspect.happens & survey.in_scope) for suspect in suspects]
    present = [suspect for suspect in in_scope if suspect.happens.any()]
    present.sort(key=lambda suspect: (_MOST_TELLING.index(suspect.kind), -_weight(steps, [suspect])[0]))
    faults: list[list[Suspect]] = []
    for suspect in present:
        if fault := next((fault for fault in faults if any(_is_sign_of(steps, suspect, one) for one in fault)), None):
            fault.append(suspect)
        else:
            faults.append([suspect])
    faults.sort(key=lambda fault: _weight(steps, fault), reverse=True)
    return [_finding(survey, *fault) for fault in faults]


def _weight(steps: Steps, fault: list[Suspect]) -> tuple[float, int]:
    """Mostly its steps. Whole failed episodes would outweigh the fault that they come from."""
    main, *others = fault
    if isinstance(main.pattern, Lapses):
        habit = main.pattern.habit
        # To act without what should come first risks more than to leave something undone, or unsaid.
        weight = 1 if habit.side == "earlier" and REPLY not in (habit.action, habit.other) else _MILD
        return weight * steps.episodes.having(main.happens).sum(), habit.kept.whole
    return max(steps.total(one.happens) for one in (main, *(one for one in others if one.kind != "failure"))), 0


def _is_sign_of(steps: Steps, sign: Suspect, fault: Suspect) -> bool:
    """Whether they share their steps or their few episodes, begin at one time, or break one rule in one way."""
    match sign.pattern, fault.pattern:
        case Drift() as one, Drift() as other:
            return abs(one.since.row - other.since.row) <= _SAME_TIME * len(steps)
        case Exceptions() as one, Exceptions() as other if (one.rule, one.instead) == (other.rule, other.instead):
            return True
    if _overlap(sign.happens, fault.happens) >= _SAME_STEPS:
        return True
    having = steps.episodes.having
    return steps.weights is None and _overlap(having(sign.happens), having(fault.happens)) >= _SAME_EPISODES


def _overlap(one: Array, other: Array) -> float:
    """How much of the smaller lies in the larger, from 0 for what their sizes would give to 1 for all of it."""
    smaller, larger = sorted(map(np.count_nonzero, (one, other)))
    by_chance = larger / len(one)
    return float((np.count_nonzero(one & other) / smaller - by_chance) / (1 - by_chance)) if by_chance < 1 else 0


def _finding(survey: Survey, main: Suspect, *others: Suspect) -> Finding:
    steps = survey.steps
    query = Count(main.subject, conjoin(survey.scope, main.scope), is_share=False)
    counted = holds(steps, conjoin(query.scope, query.subject))
    rows = np.flatnonzero(main.happens & counted if (main.happens & counted).any() else main.happens)
    firsts = rows[np.diff(steps.episode_of[rows], prepend=-1) > 0]
    cited = firsts if len(firsts) >= _CITED else np.append(firsts, np.setdiff1d(rows[: 2 * _CITED], firsts))
    at = places(steps, np.sort(cited[:_CITED]))
    # A loop already says how its episodes end, and habits that are broken together are one step left out.
    said = {"failure"} if isinstance(main.pattern, Loops) else {main.kind} & {"order"}
    also = tuple(other.pattern for other in others if other.kind not in said)
    return Finding(main.kind, main.pattern, query, steps.total(counted), at, also)
