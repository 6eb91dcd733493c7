"""Habits of order, such as verifying before a refund, and the episodes that break them."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ....bits import Array
from ....log import groups, order
from ....log.evaluation import holds
from ....log.steps import Steps
from ....logic.formulas import FALSE, Do, Formula, Not, Timed
from ....readers.history import PREVIOUS_ACTION
from ...counting import by_action, largest
from ..findings import Habit, Lapses, Suspect
from ..pockets import LEAST_STEPS
from ..rates import Ratio, commonest
from ..survey import Survey, time_outs

_ACTIONS = 40
_LEAST_EPISODES = 20
_FIRM = 0.9
_SINGLE = 0.25  # of the episodes, at least so many take the other action just once
_GAP = 5  # and this many times as many as never take it
_BRANCH = 0.7
_DELIBERATE = 0.2  # of the lapses, those in episodes with no random move


def habits(steps: Steps) -> list[Habit]:
    """Those that are seldom or never broken. Of a chain, only the links are listed."""
    table = _Occurrences(steps)
    found = []
    for side in ("earlier", "later"):
        keeps = {(action, other): kept for action in table.actions for other, kept in table.firm(action, side)}
        for (action, other), kept in keeps.items():
            links = (
                (action, middle) for middle in table.actions if (middle, other) in keeps and (action, middle) in keeps
            )
            if not any(keeps[link].part <= kept.part for link in links):
                found.append(Habit(steps.action.names[action], side, steps.action.names[other], kept))
    return found


def kept_at(habit: Habit) -> Formula:
    """What holds at a step with the habit's action, if it is kept."""
    return Timed(habit.side, Do.one(habit.other))


def find(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    for habit in habits(steps):
        if habit.kept.part < habit.kept.whole and (happens := _lapses(survey, habit)).any():
            # Only how an episode began can say where it happens: later states merely show that it did.
            is_first, is_lapsed = order.edge(steps, is_first=True), order.sometime(steps, happens)
            where = survey.locate(is_first & is_lapsed, is_first & ~is_lapsed)
            yield Suspect("order", Lapses(habit, where), Do.one(habit.action), Not(kept_at(habit)), happens)


def _lapses(survey: Survey, habit: Habit) -> Array:
    """The steps that break a habit, but for those that the state, another path or a random move accounts for."""
    steps, having = survey.steps, survey.steps.episodes.having
    does, is_kept = holds(steps, Do.one(habit.action)), holds(steps, kept_at(habit))
    happens: Array = does & ~is_kept & _is_out_of_line(survey)
    if habit.side == "later":
        happens &= ~_is_cut_short(steps)
    if not happens.any() or _is_a_branch(steps, habit, happens, does):
        return np.zeros_like(happens)
    lapses = int(having(happens).sum())
    chances = ~is_kept if habit.side == "earlier" else order.earlier(steps, does)
    if survey.is_beyond_noise(lapses, steps.total(chances & order.sometime(steps, does))):
        return happens
    happens &= ~order.sometime(steps, survey.maybe_random)
    return happens if having(happens).sum() >= max(LEAST_STEPS, _DELIBERATE * lapses) else np.zeros_like(happens)


def _is_out_of_line(survey: Survey) -> Array:
    """The steps of episodes that leave the firm rules or end oddly. In the others, the state called for each action."""
    steps, book = survey.steps, survey.rulebook
    if PREVIOUS_ACTION in steps.state:  # such rules are themselves only the order
        return np.ones(len(steps), bool)
    is_last = order.edge(steps, is_first=False)
    seldom_ends = by_action(steps, is_last) <= (1 - _FIRM) * groups.sums(steps.action)
    return order.sometime(steps, book.deviates | ~book.covered | (is_last & seldom_ends[steps.action.codes]))


def _is_cut_short(steps: Steps) -> Array:
    """The steps of episodes that stopped before they could keep a habit."""
    episodes = steps.episodes
    last = steps.action.codes[episodes.starts[1:] - 1]
    is_suspect = np.arange(len(episodes)) == len(episodes) - 1  # where the recording stopped
    if episodes.success is not None:
        is_suspect |= episodes.success == 0
    is_cut = is_suspect & (last != commonest(last))
    if episodes.ending is not None:
        is_cut |= episodes.ending.among(["unfinished"])
    stopped: Array = episodes.spread(is_cut) | holds(steps, time_outs(steps) or FALSE)
    return stopped


def _is_a_branch(steps: Steps, habit: Habit, happens: Array, does: Array) -> bool:
    """Whether those episodes take an action of their own in place of the one that they leave out."""
    episodes = steps.episodes
    breaks, has_action = episodes.having(happens), episodes.having(does)
    for code in np.flatnonzero(by_action(steps, episodes.spread(breaks)) >= _BRANCH * breaks.sum()).tolist():
        if steps.action.names[code] not in (habit.action, habit.other):
            takes = episodes.having(steps.action.codes == code) & has_action
            if np.count_nonzero(takes & breaks) >= _BRANCH * max(breaks.sum(), takes.sum()):
                return True
    return False


class _Occurrences:
    """Where each of the commonest actions first and last occurs in each episode."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        totals = groups.sums(steps.action)
        self.actions = [code for code in largest(totals, _ACTIONS) if totals[code] >= _LEAST_EPISODES]
        self.rows = {code: np.flatnonzero(steps.action.codes == code) for code in self.actions}
        # For each episode, how many steps with the action come before it.
        self.passed = {
            code: np.searchsorted(rows, steps.episodes.starts).astype(np.int32) for code, rows in self.rows.items()
        }

    def firm(self, action: int, side: Literal["earlier", "later"]) -> Iterator[tuple[int, Ratio]]:
        """The actions that nearly always come before the first, or after the last, of this one."""
        passed = self.passed[action]
        episodes = np.flatnonzero(np.diff(passed))
        if len(episodes) < _LEAST_EPISODES:
            return
        at = self.rows[action][passed[episodes] if side == "earlier" else passed[episodes + 1] - 1]
        if side == "earlier" and self.steps.batch_starts is not None:
            at = self.steps.batch_starts[at]
        for other in self.actions:
            if other == action or np.count_nonzero(np.diff(self.passed[other])[episodes]) < _FIRM * len(episodes):
                continue
            so_far = np.searchsorted(self.rows[other], at)
            times = (
                so_far - self.passed[other][episodes]
                if side == "earlier"
                else self.passed[other][episodes + 1] - so_far
            )
            never, once = int((times == 0).sum()), int((times == 1).sum())
            # A move that is made any number of times is at times not made at all, and that breaks nothing.
            if never <= (1 - _FIRM) * len(times) and once >= max(_SINGLE * len(times), _GAP * never):
                yield other, Ratio(len(times) - never, len(times))
