"""The one test of whether a condition and a target go together more than chance would have them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log import order
from ...log.steps import Role, Steps
from .dependence import design_effect
from .sorting import is_sorted_table
from .switches import surprise_at_switches
from .tables import Tables

FALSE_ALARM = 0.02  # the most that chance may pass, over a whole search
MANY_EPISODES = 8  # enough to learn from the episodes themselves how much they differ
_EPISODES_IN_HORIZON = 2
_STRETCHES_IN_LOG = 12
_SLOW = 3  # an overcount past which the switches of a condition may tell more than its steps
_BEYOND_DOUBT = 100.0
_CLEAR_HABIT = 8.0  # the surprise past which a target is known to repeat itself
_NO_PREVIOUS = 2  # beside 0 and 1 for the previous step's target


class Evidence(NamedTuple):
    surprise: float  # chance gives as much with a probability of at most exp(-surprise)
    excess: float  # the steps with both condition and target, less those that chance would give

    def beats(self, tried: float = 1) -> bool:
        """Whether it is more than chance, in either direction, as the best of so many patterns."""
        return self.surprise > needed(tried)

    def raises(self, tried: float = 1) -> bool:
        """Whether it is more than chance, and the condition makes the target more frequent."""
        return self.excess > 0 and self.beats(tried)


NO_EVIDENCE = Evidence(0.0, 0.0)


def needed(tried: float) -> float:
    """The surprise that the best of so many patterns must pass."""
    return math.log(max(tried, 1)) - math.log(FALSE_ALARM)


@dataclass(frozen=True, eq=False)
class Chance:
    """How the rows of a log, its steps or its episodes, depend on each other. By default they do not."""

    episodes: Array | None = None  # for each row
    tasks: Array | None = None
    horizon: float = 0  # runs are expected to be shorter than this
    across_time: bool = False  # the condition is a stretch of the log, so that drift is the very thing sought
    is_first: Array | None = None  # the rows with no previous step, if a target may just be repeating itself
    weights: Array | None = None

    @classmethod
    def of_steps(cls, steps: Steps, *, across_time: bool = False) -> "Chance":
        """`across_time` is for a condition that is itself a stretch of the log, such as its later part or its file.

        One long run would explain any such pattern, so runs are then taken to be short beside the log.
        """
        if steps.weights is not None:
            return cls(weights=steps.weights)
        episodes, tasks = steps.episodes, tasks_of(steps)
        has_many = len(episodes) >= MANY_EPISODES
        horizon = _EPISODES_IN_HORIZON * len(steps) / len(episodes) if has_many else math.inf
        tasks = None if tasks is None else episodes.spread(tasks)
        if across_time:
            horizon = min(horizon, max(len(steps) / _STRETCHES_IN_LOG, 2))
            return cls(steps.episode_of if has_many else None, tasks, horizon, across_time=True)
        if steps.remembered("is a sorted table", lambda: is_sorted_table(steps)):
            return cls()
        by_episode = steps.episode_of if len(episodes) > 1 else None
        return cls(by_episode, tasks, horizon, is_first=order.edge(steps, is_first=True))

    @classmethod
    def of_episodes(cls, steps: Steps) -> "Chance":
        return cls(tasks=tasks_of(steps))

    def at(self, rows: Array | slice) -> "Chance":
        """The same for some of the rows, which are in order."""
        whole = self.episodes, self.tasks, self.is_first, self.weights
        episodes, tasks, is_first, weights = (None if each is None else each[rows] for each in whole)
        if episodes is not None:  # numbered afresh, so that a test costs no more for those that are left out
            episodes = np.cumsum(np.diff(episodes, prepend=episodes[:1]) != 0)
        return Chance(episodes, tasks, self.horizon, self.across_time, is_first, weights)

    def test(
        self,
        condition: Array,
        target: Array,
        among: Array | None = None,
        strata: Array | None = None,
        before: Array | None = None,
    ) -> Evidence:
        """The evidence that two masks go together, `among` some rows. Linear in the rows.

        With `strata`, small whole numbers, only rows of the same stratum are compared with each other. `before` is
        the target at each row's previous step, for rows that were picked with `at`.
        """
        if before is None and self.is_first is not None:
            before = np.roll(target, 1)
        if among is not None and not among.all():
            rows = np.flatnonzero(among)
            strata, before = (None if each is None else each[rows] for each in (strata, before))
            return self.at(rows).test(condition[rows], target[rows], None, strata, before)

        tables = Tables.of(condition, target, strata, self.weights)
        evidence = Evidence(tables.common_surprise(), float(tables.excess.sum()))
        # What falls short even for independent rows needs no second look.
        if not evidence.beats() or (self.episodes is None and self.tasks is None and not self.horizon):
            return evidence
        surprise = evidence.surprise / self._overcount(condition, target, strata, tables)
        if self.is_first is not None and before is not None:
            if surprise < min(evidence.surprise / _SLOW, _BEYOND_DOUBT):
                in_step = self._at_switches(condition, target if evidence.excess > 0 else ~target, strata)
                surprise = max(surprise, min(in_step - math.log(2), evidence.surprise))
            if surprise > needed(1):
                history = np.where(self.is_first, np.uint8(_NO_PREVIOUS), before)
                surprise = min(surprise, _beyond_repeating(condition, target, history, strata))
        return evidence._replace(surprise=surprise)

    def _overcount(self, condition: Array, target: Array, strata: Array | None, tables: Tables) -> float:
        """The factor by which the tables overstate the evidence."""
        rows = slice(None) if strata is None else np.flatnonzero(tables.is_informative[strata])
        table = 0 if strata is None else strata[rows]
        one, other = (
            holds[rows] - (counts / np.maximum(tables.size, 1)).astype(np.float32)[table]
            for holds, counts in ((condition, tables.condition), (target, tables.target))
        )
        groupings = [groups[rows] for groups in (self.episodes, self.tasks) if groups is not None]
        effect = design_effect(one, other, groupings, self.horizon, self.across_time)
        # Each stratum spends a whole run on its own rates, and has at least two.
        spent = min(int(np.count_nonzero(tables.is_informative)) * (effect - 1) / len(one), 0.5)
        return effect / (1 - spent)

    def _at_switches(self, condition: Array, target: Array, strata: Array | None) -> float:
        pieces = np.zeros(len(target), np.int64) if self.episodes is None else self.episodes.astype(np.int64)
        rows: Array | slice = slice(None)
        if strata is not None:
            rows, pieces = np.argsort(strata, kind="stable"), pieces * (int(strata.max()) + 1) + strata
        return surprise_at_switches(condition[rows], target[rows], pieces[rows], self.at(rows).tasks)


def _beyond_repeating(condition: Array, target: Array, history: Array, strata: Array | None) -> float:
    """The surprise that is left once the previous step's target is known, if the target repeats itself.

    An agent that blindly keeps going east is often in the east, so its place foretells an action that ignores it.
    """
    base = np.uint8(0) if strata is None else 4 * strata.astype(np.intp)
    is_first = history & _NO_PREVIOUS
    habit = Tables.of(history == 1, target, base + is_first + condition, None)
    if habit.excess.sum() <= 0 or habit.common_surprise() < _CLEAR_HABIT:
        return math.inf
    return Tables.of(condition, target, base + history, None).common_surprise()


def tasks_of(steps: Steps) -> Array | None:
    """Each episode's task, as a small whole number, if there are several tasks and some episodes share one."""
    for name in steps.having_role(Role.TASK):
        codes = steps.columns[name].take(steps.episodes.starts[:-1]).as_labels().codes
        # An episode with no task shares it with no other.
        distinct, tasks = np.unique(np.where(codes < 0, -1 - np.arange(len(codes)), codes), return_inverse=True)
        if 1 < len(distinct) < len(codes):
            return tasks
    return None
