"""The observed states that come closest to something, each by the facts in which it differs.

A flag or a category that differs counts as 1, and a number by its gap, up to 1 for two standard deviations. A missing
value is as far from anything as a value can be, and is never given a value.
"""

from collections.abc import Callable

import numpy as np

from .. import bits
from ..bits import Array
from ..log import groups
from ..log.columns import Cells, Numbers
from ..log.evaluation import truth, values
from ..log.log import Log
from ..log.states import fact_at
from ..log.steps import Steps
from ..logic.formulas import Compare, Flag, Formula, Is, Missing, Unknown, conjuncts, negate, push_negations, unsigned
from ..logic.terms import Column
from .witnesses import Case, case, identify, varying_state

_ANCHORS = 50
_COMPARED_CELLS = 30_000_000


def nearest(log: Log, scope: Array, candidates: Array, most: int) -> tuple[Case, ...]:
    """The candidate steps closest to some step of the scope."""
    steps, names = log.steps, varying_state(log)
    anchors = _one_of_each(log, scope, _ANCHORS)
    rows = _one_of_each(log, candidates, max(100, _COMPARED_CELLS // (len(anchors) * max(1, len(names)))))
    distances = np.zeros((len(rows), len(anchors)), np.float32)
    for name in names:
        distances += _gaps(steps.columns[name], rows, anchors)

    def differences(index: int) -> tuple[Formula, ...]:
        pair = rows[[index]], anchors[[distances[index].argmin()]]
        theirs, ours = ({name: fact_at(steps, name, int(at[0])) for name in names} for at in pair)
        differing = [name for name in names if theirs[name] != ours[name]]
        differing.sort(
            key=lambda name: (-_gaps(steps.columns[name], *pair).item(), theirs[name] != unsigned(theirs[name]))
        )
        return tuple(theirs[name] for name in differing)

    return _closest(log, rows, distances.min(axis=1), differences, most, candidates)


def nearest_to(log: Log, condition: Formula, candidates: Array, most: int) -> tuple[Case, ...]:
    """The candidate steps that come closest to meeting a condition."""
    steps, parts = log.steps, conjuncts(push_negations(condition))
    rows = _one_of_each(log, candidates, _COMPARED_CELLS // (100 * len(parts)))
    truths = [truth(steps, part) for part in parts]
    distances = np.zeros(len(rows), np.float32)
    for part, known in zip(parts, truths, strict=True):
        atom, gap = unsigned(part), np.ones(len(rows))
        if isinstance(atom, Compare) and isinstance(numbers := values(steps, atom.term), Numbers):
            gap = _scaled(numbers, numbers.values[rows] - atom.value)
        distances += np.where(known.true[rows], 0, np.maximum(gap, 1e-6))

    def differences(index: int) -> tuple[Formula, ...]:
        row = int(rows[index])
        unmet = [(part, known) for part, known in zip(parts, truths, strict=True) if not known.true[row]]
        return tuple(dict.fromkeys(_instead(steps, part, row, bool(known.possible[row])) for part, known in unmet))

    return _closest(log, rows, distances, differences, most, candidates)


def _instead(steps: Steps, part: Formula, row: int, is_unknown: bool) -> Formula:
    """What holds at a step in place of a part of the condition."""
    match unsigned(part):
        case Flag(name) | Missing(name) | Is(Column(name)) | Compare(Column(name)):
            return fact_at(steps, name, row)
        case atom:
            return Unknown(atom) if is_unknown else negate(part)  # type: ignore[arg-type]


def _closest(
    log: Log, rows: Array, distances: Array, differences: Callable[[int], tuple[Formula, ...]], most: int, among: Array
) -> tuple[Case, ...]:
    """The closest few that differ in different ways."""
    found: dict[tuple[Formula, ...], int] = {}
    for index in np.argsort(distances, kind="stable")[: 40 * most].tolist():
        found.setdefault(differences(index), int(rows[index]))
        if len(found) == most:
            break
    alike = {facts: identify(log, row)[1] for facts, row in found.items()}
    return tuple(case(log.steps, facts, same[among[same]]) for facts, same in alike.items())


def _one_of_each(log: Log, among: Array, most: int) -> Array:
    """The first step with each state among some, or an even spread of those."""
    rows = np.flatnonzero(among)
    rows = rows[bits.spread(len(rows), 10 * max(most, 1_000))]
    kinds = groups.distinct((log.steps.columns[name].take(rows) for name in varying_state(log)), len(rows))
    rows = rows[np.sort(np.unique(kinds, return_index=True)[1])]
    return rows[bits.spread(len(rows), most)]


def _gaps(column: Cells, rows: Array, anchors: Array) -> Array:
    if isinstance(column, Numbers):
        return _scaled(column, column.values[rows, None] - column.values[anchors])
    theirs, ours = (column.take(at).as_labels().codes for at in (rows, anchors))
    differ: Array = (theirs[:, None] != ours) | (ours < 0)
    return differ.astype(np.float32)


def _scaled(column: Numbers, gaps: Array) -> Array:
    sample = column.values[bits.spread(len(column.values), 10_000)]
    sample = sample[np.isfinite(sample)].astype(float)
    scale = 2 * float(sample.std()) if len(sample) else 0
    scaled: Array = np.fmin(np.abs(gaps) / (scale or 1), 1)
    return scaled
