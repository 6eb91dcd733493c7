"""A change over time: from which episode, where, and from what to what."""

from collections.abc import Iterator

import numpy as np

from ....bits import Array
from ....log import groups
from ....log.evaluation import holds
from ....log.log import Log
from ....log.steps import Steps
from ....logic.formulas import TRUE, Compare, Do, Formula, Not, all_of, conjoin
from ....logic.terms import EPISODE, STEP
from ...counting import by_action
from ...statistics.chance import Chance
from ...statistics.searches import Change, change_point
from ...witnesses import places
from ..changes import Changes, are_apart
from ..findings import Drift, Suspect
from ..pockets import pockets
from ..rates import Ratio, chance_across_time
from ..survey import Survey

_ENDS = 5  # the first and the last fifth of the log are compared
_LATE = 0.65  # of the way through the log
_LEAST_STEPS = 100
_SETTLED = 0.8  # of the steps; where firm rules cover fewer, the whole log is a region too
_SHIFT = 0.25  # of a region's steps
_PARTS = 20
_TRIED = 100  # regions are picked for how they end, so each stands for many


def find(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    if len(steps) < _LEAST_STEPS or 1 < len(steps.episodes) < _ENDS:
        return
    chance, claimed = chance_across_time(steps), np.zeros(len(steps), bool)
    found = []
    for where, action in dict.fromkeys(_regions(survey)):
        inside = holds(steps, where) & survey.rulebook.among
        if point := _turning_point(steps, chance, inside, action):
            found.append((point, where, inside))
    # Of regions that overlap, the one that fits the change best has the most evidence.
    for point, where, inside in sorted(found, key=lambda entry: -entry[0].evidence.surprise):
        if not (inside & claimed).any() and (suspect := _suspect(survey.log, where, inside, point.row)):
            claimed |= inside
            yield suspect


def _regions(survey: Survey) -> Iterator[tuple[Formula, int]]:
    """Where the share of an action may have moved."""
    steps, book = survey.steps, survey.rulebook
    rows, part = np.arange(len(steps)), len(steps) // _ENDS
    for change in Changes(survey.log, rows < part, rows >= len(steps) - part, is_thorough=False).turns:
        yield change.formula, steps.action.index[change.new]
    # What began late fills only part of its region, and stands out better in the last part alone.
    for rule, literals, inside in survey.pockets + pockets(survey.log, book.within(rows >= len(steps) * _LATE)):
        own = [literal for literal in rule.literals if not holds(steps, literal)[inside].all()]
        yield all_of([*own, *literals]), rule.action
    yield from ((rule.formula, rule.action) for rule in book.rules)
    if book.coverage < _SETTLED:
        yield TRUE, int(groups.sums(steps.action).argmax())


def _turning_point(steps: Steps, chance: Chance, inside: Array, action: int) -> Change | None:
    does, starts = steps.action.codes == action, steps.episodes.starts[:-1] if len(steps.episodes) > 1 else None
    # An action that is about as common in every part has no point to look for.
    parts = np.array_split(does[inside], min(_PARTS, int(inside.sum())))
    point = (
        change_point(chance, does, inside, starts) if np.ptp([part.mean() for part in parts]) >= _SHIFT / 2 else None
    )
    return point if point and point.evidence.beats(_TRIED) else None


def _suspect(log: Log, where: Formula, inside: Array, row: int) -> Suspect | None:
    steps, codes = log.steps, log.steps.action.codes
    if len(steps.episodes) > 1:
        row = int(steps.episodes.starts[steps.episode_of[row]])
    is_later = np.arange(len(steps)) >= row
    earlier, later = by_action(steps, inside & ~is_later), by_action(steps, inside & is_later)
    gains = later / later.sum() - earlier / earlier.sum()
    if np.abs(gains).max() < _SHIFT or are_apart(log, inside & is_later, inside & ~is_later):
        return None
    old, new = int(gains.argmin()), int(gains.argmax())
    before, after = (Ratio(int(counts[new]), int(counts.sum())) for counts in (earlier, later))
    names = steps.action.names
    pattern = Drift(places(steps, np.array([row]))[0], where, names[old], names[new], before, after)
    happens = inside & is_later & (codes == new)
    return Suspect("change", pattern, Do.one(names[new]), conjoin(where, _since(steps, row, is_later)), happens)


def _since(steps: Steps, row: int, is_later: Array) -> Formula:
    """A condition for the later steps, if their episodes or they themselves are numbered in order."""
    place = places(steps, np.array([row]))[0]
    if len(steps.episodes) == 1:
        since = Not(Compare(STEP, "<", float(place.step)))
    elif place.episode.isdecimal():
        since = Not(Compare(EPISODE, "<", float(place.episode)))
    else:
        return TRUE
    return since if np.array_equal(holds(steps, since), is_later) else TRUE
