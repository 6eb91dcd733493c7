"""The usual action over the two columns that tell most about it, and the parts of that plane where rules hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic import formulas as f
from ...logic import terms as t
from ..counting import weights_at
from .axes import Axis, Ranges, axis_of
from .kinds import kinds_of

_SAMPLED_STEPS = 5_000
_COLUMNS, _FINALISTS = 200, 6
_JUDGED_CELLS = 6
_KINDS = 64  # the rest count as one
_WORTH_DRAWING, _WORTH_FOUR_CELLS = 0.1, 0.5  # the share of the doubt about the action that two columns must remove
_MOST_OFF_THE_MAP = 0.5
_FAITHFUL = 0.6  # of the steps in a region, the share at which its whole condition must hold
_OF_ONE_STEP = (f.Flag, f.Is, f.Compare, f.Relate, f.Not, f.Or, f.And, t.Column, t.Linear)


class Side(NamedTuple):
    column: str
    axis: Axis


class Plane(NamedTuple):
    across: Side
    up: Side


class ActionMap(NamedTuple):
    """The arrays have a row for each cell going up, and a column for each going across."""

    plane: Plane
    usual: Array  # a code of `kinds_of`
    usual_steps: Array
    steps: Array
    off_the_map: int  # steps with a missing, rare or extreme value


class Region(NamedTuple):
    inside: Array  # for each point of the plane
    is_whole: bool  # whether the condition asks nothing of other columns


def choose_plane(steps: Steps, among: Array, target: Array, favoured: Sequence[str] = ()) -> Plane | None:
    """The two columns that best predict `target`, a code for each step. Favoured ones are taken if they will do."""
    rows = np.flatnonzero(among)
    size, rows = len(rows), rows[bits.spread(len(rows), _SAMPLED_STEPS)]
    judge = _Judge(target[rows], weights_at(steps, rows))
    favoured = [name for name in dict.fromkeys(favoured) if name in steps.state]
    cells, sides = {}, {}
    for name in dict.fromkeys([*favoured, *steps.state[:_COLUMNS]]):
        sample = steps.columns[name].take(rows)
        if (axis := axis_of(sample, size)) and np.mean((placed := axis.cells(sample)) < 0) <= _MOST_OFF_THE_MAP:
            if isinstance(axis, Ranges):  # fine cells would seem to tell much, by singling out stretches of an episode
                placed = placed * _JUDGED_CELLS // axis.size
            cells[name], sides[name] = placed + 1, Side(name, axis)
    ranked = sorted(cells, key=lambda name: (name not in favoured, -judge.told(cells[name])))
    wanted = min(2, sum(name in favoured for name in cells))
    told = {
        (one, other): judge.told(cells[one] * (cells[other].max() + 1) + cells[other])
        for one, other in combinations(ranked[:_FINALISTS], 2)
        if (one in favoured) + (other in favoured) == wanted
    }
    pair = sorted(max(told, key=told.__getitem__, default=()), key=steps.state.index)
    is_tiny = all(sides[name].axis.size == 2 for name in pair)
    if not pair or max(told.values()) < (_WORTH_FOUR_CELLS if is_tiny else _WORTH_DRAWING):
        return None
    return Plane(*sorted((sides[name] for name in pair), key=_uprightness))


def action_map(steps: Steps, plane: Plane, among: Array) -> ActionMap:
    across, up = (side.axis.cells(steps.columns[side.column]) for side in plane)
    is_shown = among & (across >= 0) & (up >= 0)
    shape = (plane.up.axis.size, plane.across.axis.size, _KINDS + 1)
    keys = (up * shape[1] + across) * shape[2] + np.minimum(kinds_of(steps).codes, _KINDS)
    weights = weights_at(steps, is_shown)
    counts = np.bincount(keys[is_shown], weights, int(np.prod(shape))).astype(np.int64).reshape(shape)
    named = counts[..., :_KINDS]
    return ActionMap(plane, named.argmax(-1), named.max(-1), counts.sum(-1), steps.total(among & ~is_shown))


def regions(steps: Steps, plane: Plane, conditions: Sequence[f.Formula], among: Array) -> Iterator[Region | None]:
    """Where each condition can hold, by evaluating it at points of the plane. None if that says little about it."""
    points = [side.axis.points() for side in plane]
    shape = tuple(len(column.as_labels().codes) for column in reversed(points))
    up, across = np.indices(shape).reshape(2, -1)
    columns = {plane.across.column: points[0].take(across), plane.up.column: points[1].take(up)}
    grid = replace(steps, action=Labels(np.zeros(len(up), np.int8), [""]), columns=columns, weights=None)
    for condition in conditions:
        parts = f.conjuncts(condition)
        own = [part for part in parts if _is_of_one_step(part) and set(f.columns_in(part)) <= columns.keys()]
        inside = holds(grid, f.all_of(own)).reshape(shape)
        is_whole = len(own) == len(parts)
        is_shown = inside.any() and not inside.all() and (is_whole or _is_most_of(steps, condition, own, among))
        yield Region(inside, is_whole) if is_shown else None


def _is_most_of(steps: Steps, condition: f.Formula, looser: Sequence[f.Formula], among: Array) -> bool:
    around = steps.total(among & holds(steps, f.all_of(looser)))
    return steps.total(among & holds(steps, condition)) >= _FAITHFUL * around > 0


def _is_of_one_step(formula: f.Formula) -> bool:
    return all(isinstance(part, _OF_ONE_STEP) for part in f.descendants(formula))


def _uprightness(side: Side) -> int:
    """A list of names reads best down the side, the longer the more so; then a flag, and a grid's `y` or `row`."""
    if not isinstance(side.axis, Ranges) and isinstance(side.axis.values, Labels):
        return side.axis.size
    return 1 if side.axis.size == 2 or re.search(r"(\b|_)(y|row)$", side.column.lower()) else 0


class _Judge:
    def __init__(self, target: Array, weights: Array | None) -> None:
        self._target = np.unique(target, return_inverse=True)[1]
        self._weights = None if weights is None else weights * (len(weights) / weights.sum())
        self._doubt = self._cost(self._target)[0]

    def told(self, cells: Array) -> float:
        """The share of the target's entropy that the cells remove, less what any cells would (Miller and Madow)."""
        if not self._doubt:
            return 0.0
        both, pairs = self._cost(cells.astype(np.int64) * (self._target.max() + 1) + self._target)
        alone, occupied = self._cost(cells)
        singles = int(np.count_nonzero(np.bincount(cells) == 1))  # a cell with one step proves nothing
        return 1 - (both - alone + (pairs - occupied) / 2) / self._doubt - singles / len(cells)

    def _cost(self, keys: Array) -> tuple[float, int]:
        """The nats that it takes to write the keys, and how many differ."""
        counts = np.bincount(keys, self._weights)
        counts = counts[counts > 0]
        return float(-(counts * np.log(counts / len(keys))).sum()), len(counts)
