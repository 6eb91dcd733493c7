"""Whether a share or a mean changes over the log, or along a number: from where, and from what to what."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...bits import Array, spread
from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...log import groups
from ...log.columns import Labels
from ...log.evaluation import values
from ...logic.formulas import TRUE, Do, Formula
from ...logic.queries import Count, Statistic, Trend, subject_of
from ...logic.terms import EPISODE
from ..extent import Extent
from ..inquiry import Inquiry
from ..statistics.chance import MANY_EPISODES, Chance
from ..statistics.searches import Change, change_point, levels, rounded, threshold
from ..witnesses import Place, places

_DEPTH = 2  # each side of the main change may have one of its own
_LEVELS = 6
_MOST_ACTIONS = 6
_SAMPLED_ROWS = 20_000


class Stretch(NamedTuple):
    start: Place | float | None  # where it begins: a step, or a value of the number. None for the first.
    value: float
    size: int  # in the measure's unit


class Result(NamedTuple):
    extent: Extent
    subject: Formula  # whose share is followed; of all the actions, the one that changes most
    stretches: tuple[Stretch, ...]  # between the changes; none if there is no value
    halves: tuple[Stretch, ...]  # before and after the main change, or the middle if there is none
    is_by_episode: bool  # changes are sought only between episodes

    @property
    def moves(self) -> list[float]:
        return [later.value - earlier.value for earlier, later in pairwise(self.stretches)]


def evaluate(compiled: Compiled, query: Trend, in_full: bool) -> Result:
    measure = query.measure
    if measure.by is not None:
        raise QuestionError("I follow one number at a time. Ask about one group, with 'when'.")
    if isinstance(measure, Statistic) and measure.function not in ("mean", "median", "total"):
        raise QuestionError("I can follow a share, a mean or a median. Ask about one of those.")
    inquiry = Inquiry(compiled, subject_of(measure), measure.scope, measure.unit)
    series = _Series(inquiry, query)
    if not series.among.any():
        return Result(inquiry.extent, inquiry.subject, (), (), series.is_by_episode)
    cuts = series.cuts(series.among, _DEPTH)
    halves = series.stretches(cuts[:1] or series.middle())
    return Result(inquiry.extent, series.subject, series.stretches(sorted(cuts)), halves, series.is_by_episode)


class _Series:
    """A measure's number and its position for each row, which is a step or an episode."""

    def __init__(self, inquiry: Inquiry, query: Trend) -> None:
        steps, measure = inquiry.steps, query.measure
        self.steps, self.subject = steps, inquiry.subject
        self.is_along_time = query.along in (None, EPISODE)
        self.is_median = isinstance(measure, Statistic) and measure.function == "median"
        if self.is_along_time:
            steps.require_order()
        self.is_by_episode = measure.unit == "episodes" or len(steps.episodes) >= MANY_EPISODES

        if measure.unit == "episodes":
            in_scope = np.flatnonzero(inquiry.in_scope)
            self.rows = in_scope[np.diff(steps.episode_of[in_scope], prepend=-1) > 0]
            self.chance = Chance.of_episodes(steps).at(steps.episode_of[self.rows])
            self.among = np.ones(len(self.rows), bool)
        else:
            self.rows = np.arange(len(steps))
            self.chance = Chance.of_steps(steps, across_time=self.is_along_time)
            self.among = inquiry.in_scope
        self.starts = steps.episodes.starts[:-1] if self.is_by_episode and measure.unit == "steps" else None
        self.position = self.rows
        if query.along is not None and not self.is_along_time:
            self.position = values(steps, query.along).as_numbers().values[self.rows]
            self.among = self.among & np.isfinite(self.position)

        self.tried = 1
        if isinstance(measure, Statistic):
            self.numbers = values(steps, measure.term).as_numbers().values[self.rows]
            self.among = self.among & np.isfinite(self.numbers)
        elif measure.unit == "episodes" and self.subject != TRUE:
            self.numbers = steps.episodes.having(inquiry.in_matches)[steps.episode_of[self.rows]]
        elif self.subject != TRUE:
            self.numbers = inquiry.in_subject
        else:
            self._follow_an_action(measure, list(inquiry.extent.scope_actions)[:_MOST_ACTIONS])

    def _follow_an_action(self, measure: Count, names: Sequence[str]) -> None:
        """With no subject, the question is whether the agent behaves differently."""
        if measure.unit == "episodes":
            raise QuestionError("Say what to follow over the episodes, such as their length or an action.")

        def surprise(name: str) -> float:
            change = self._change(self.steps.action.among([name]), self.among)
            return round(change.evidence.surprise, 6) if change else 0.0

        name = max(names, key=surprise)
        self.subject, self.numbers, self.tried = Do.one(name), self.steps.action.among([name]), len(names)

    def _change(self, target: Array, among: Array) -> Change | None:
        if self.is_along_time:
            return change_point(self.chance, target, among, self.starts)
        return threshold(self.chance, target, self.position, among)

    def cuts(self, among: Array, depth: int) -> list[float]:
        """The positions at which the numbers change by more than chance, the main one first."""
        if not depth or not among.any():
            return []
        is_share = self.numbers.dtype == bool
        targets = [self.numbers] if is_share else [self.numbers >= cut for cut in levels(self.numbers[among], _LEVELS)]
        changes = [change for target in targets if (change := self._change(target, among))]
        best = max(changes, key=lambda change: change.evidence.surprise, default=None)
        if best is None or not best.evidence.beats(self.tried * len(targets) * 2 ** (_DEPTH - depth)):
            return []
        cut = self._rounded(self.position[best.row], among)
        sides = among & (self.position < cut), among & (self.position >= cut)
        return [cut, *(inner for side in sides for inner in self.cuts(side, depth - 1))]

    def middle(self) -> list[float]:
        """The cut into two halves, if there is one."""
        positions = self.position[self.among]
        if self.is_along_time and self.starts is not None:
            positions = self.starts[self.steps.episodes.of(positions)]
        return [self._rounded(cut, self.among) for cut in levels(positions, 2)]

    def _rounded(self, cut: float, among: Array) -> float:
        if self.is_along_time:
            return cut
        positions = self.position[among]
        return rounded(
            np.sort(np.append(positions[spread(len(positions), _SAMPLED_ROWS)], [positions.min(), cut])), cut
        )

    def stretches(self, cuts: Sequence[float]) -> tuple[Stretch, ...]:
        edges = np.array(cuts, self.position.dtype)
        parts = Labels(np.searchsorted(edges, self.position[self.among], side="right"), ("",) * (len(cuts) + 1))
        weights = None if self.chance.weights is None else self.chance.weights[self.among]
        numbers = self.numbers[self.among].astype(float)
        found = groups.aggregate("median" if self.is_median else "mean", numbers, parts, weights)
        starts = [None, *(places(self.steps, edges) if self.is_along_time else cuts)]
        sizes = groups.sums(parts, weights)
        return tuple(
            Stretch(start, float(value), int(size)) for start, value, size in zip(starts, found, sizes, strict=True)
        )
