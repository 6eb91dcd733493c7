"""Small regions in which firm rules are broken far more often than anywhere else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...bits import Array
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Formula, all_of, atoms
from ..statistics.chance import needed
from .firm_rules import FirmRule, Rulebook, distances_from
from .rates import surprise_of
from .regions import Literals, regions
from .scan import densest

LEAST_STEPS = 4
_CONCENTRATION = 4
_LEAST_RATE = 0.08
_CHOICES = 1_000  # for each of a pocket's first few literals
_FREE_LITERALS = 3
_LEAST_COVERAGE = 0.3
_LEAST_NEIGHBOURS = 20


class Pocket(NamedTuple):
    rule: FirmRule  # the one that is broken most there
    literals: tuple[Formula, ...]
    inside: Array  # for each step


def pockets(log: Log, book: Rulebook) -> list[Pocket]:
    steps, kept = log.steps, book.covered & ~book.deviates
    if steps.total(book.deviates) < LEAST_STEPS or book.coverage < _LEAST_COVERAGE:
        return []
    found = _dense(steps, book, regions(log, book.deviates, kept))
    # What that search spent its rules on, such as a blurred boundary, must not hide a smaller pocket.
    blurred = [rule.margin for rule in book.rules if book.is_blurred(rule, book.covered)]
    rest = outside_of(steps, blurred + [pocket.inside for pocket in found])
    box = densest(steps, book.deviates & rest, kept & rest)
    if _is_dense(book, box, rest & ~box, 2):
        found += _dense(steps, book, regions(log, book.deviates & box, kept)[:1])
    return found


def outside_of(steps: Steps, masks: Sequence[Array]) -> Array:
    outside: Array = ~np.logical_or.reduce([np.zeros(len(steps), bool), *masks])
    return outside


def _dense(steps: Steps, book: Rulebook, candidates: Sequence[Literals]) -> list[Pocket]:
    masks = [holds(steps, all_of(literals)) for literals in candidates]
    outside = outside_of(steps, masks)
    found = []
    for literals, inside in zip(candidates, masks, strict=True):
        if _is_dense(book, inside, outside, len(list(atoms(all_of(literals))))):
            rule = max(book.rules, key=lambda rule: steps.total(rule.inside & inside & book.deviates))
            found.append(Pocket(rule, literals, inside))
    return found


def _is_dense(book: Rulebook, inside: Array, outside: Array, literals: int) -> bool:
    there, elsewhere = book.broken(inside), book.broken(outside)
    return (
        there.part >= LEAST_STEPS
        and there.share >= max(_LEAST_RATE, _CONCENTRATION * elsewhere.share)
        and surprise_of(there, elsewhere) > needed(_CHOICES ** min(literals, _FREE_LITERALS))
    )


def spill(steps: Steps, pocket: Pocket, target: Array, among: Array) -> float:
    """The highest rate of a target just past any edge of the pocket. One such step is put down to chance."""
    size, rates = max(np.count_nonzero(pocket.inside & target), _LEAST_NEIGHBOURS), [0.0]
    for literal in pocket.literals:
        others = all_of(other for other in pocket.literals if other != literal)
        rows = np.flatnonzero(among & ~pocket.inside & holds(steps, others))
        if (distances := distances_from(steps, literal, rows)) is not None:
            rows = rows[np.argsort(distances, kind="stable")[:size]]
        rates.append((int(target[rows].sum()) - 1) / max(len(rows), 1))
    return max(rates)
