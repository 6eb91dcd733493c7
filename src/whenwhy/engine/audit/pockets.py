"""Small regions in which firm rules are broken far more often than anywhere else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds, values
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Compare, Formula, Relate, all_of, unsigned
from ..rules import explain
from .firm_rules import Rulebook

LEAST_STEPS = 4
_CONCENTRATION = 6
_LEAST_RATE = 0.15
_CRISP = 0.25  # of the rate inside, at most so much just outside
_LEAST_NEIGHBOURS = 20
_MARGIN = 0.15  # of a rule's steps, those that are this near to one of its thresholds


class Pocket(NamedTuple):
    literals: tuple[Formula, ...]
    inside: Array  # for each step
    is_crisp: bool  # whether the deviations stop at its edges, as those along a boundary or in a tail do not


def pockets(log: Log, book: Rulebook) -> list[Pocket]:
    steps, total = log.steps, log.steps.total
    if total(book.deviates) < LEAST_STEPS:
        return []
    explanation = explain(log, book.deviates, book.covered & ~book.deviates)
    if not explanation.beats_chance:
        return []
    masks = [holds(steps, rule.formula) for rule in explanation.rules]
    outside = book.covered & ~np.logical_or.reduce(masks)
    background = total(outside & book.deviates) / max(total(outside), 1)
    found = []
    for rule, inside in zip(explanation.rules, masks, strict=True):
        rate = rule.steps / rule.of
        if rule.steps >= LEAST_STEPS and rate >= max(_LEAST_RATE, _CONCENTRATION * background):
            found.append(Pocket(rule.literals, inside, _is_crisp(steps, rule.literals, outside, book.deviates, rate)))
    return found


def is_at_edge(steps: Steps, literals: Sequence[Formula], target: Array) -> bool:
    """Whether nearly all of a target lies along a rule's thresholds, so that the rule is only a little off."""
    rows = np.flatnonzero(holds(steps, all_of(literals)))
    is_near = np.zeros(len(steps), bool)
    for literal in literals:
        if (distances := _distances(steps, literal, rows)) is not None:
            near = distances < np.quantile(distances, _MARGIN)
            is_near[rows[near]] = True
    return np.count_nonzero(target & is_near) >= 0.8 * np.count_nonzero(target)


def _is_crisp(steps: Steps, literals: Sequence[Formula], outside: Array, deviates: Array, rate: float) -> bool:
    size = max(np.count_nonzero(holds(steps, all_of(literals)) & deviates), _LEAST_NEIGHBOURS)
    for literal in literals:
        rows = np.flatnonzero(outside & holds(steps, all_of(other for other in literals if other != literal)))
        if (distances := _distances(steps, literal, rows)) is not None:
            rows = rows[np.argsort(distances, kind="stable")[:size]]
        if np.count_nonzero(deviates[rows]) > _CRISP * rate * len(rows) + 1:
            return False
    return True


def _distances(steps: Steps, literal: Formula, rows: Array) -> Array | None:
    """How far each of some steps is from a literal's threshold, if it has one."""
    distances: Array
    match unsigned(literal):
        case Compare(term, "<" | "<=", value):
            distances = np.abs(values(steps, term).as_numbers().values[rows] - value)
        case Relate(left, "<" | "<=", right):
            distances = np.abs(
                values(steps, left).as_numbers().values[rows] - values(steps, right).as_numbers().values[rows]
            )
        case _:
            return None
    return distances
