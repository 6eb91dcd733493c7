"""Hayes and Shah's Quine-McCluskey answer: an exact, minimised DNF for an action.

A state belongs to its most frequent action, and in a tie to each. ON is the observed states that
satisfy the condition and belong to the action, OFF is every other observed state, and unseen states
are don't-cares.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ... import progress
from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.cases import Cases
from ...logic import literals
from ...logic.formulas import Do, Formula
from ...logic.phrasing import name_of
from .separation import Separation
from .work import OutOfWork, Work

_PROOF_WORK = 400_000
_HOPELESS_PROOF_WORK = 30_000


class Baseline(NamedTuple):
    action: Do
    terms: tuple[tuple[Formula, ...], ...] | None  # None if even a greedy cover is past the work limit
    is_minimum: bool


def baselines(compiled: Compiled, actions: Sequence[Do], scope: Formula, work_units: float) -> Iterator[Baseline]:
    """One for each action. They share the work."""
    cases = compiled.including(scope).log.cases
    owned, work = cases.where(scope) & leading(cases), Work(work_units)
    for action in actions:
        progress.report(f"minimising the baseline for {action.label}")
        yield baseline(cases, action, owned & cases.doing(action.names), work)


def penalties(cases: Cases, label: str) -> list[int]:
    """Positive literals read best, and so do fluents about the action's own objects."""
    objects = set(re.split(r"[\s_(),]+", label)[1:])
    own = [not objects.isdisjoint(re.split(r"[\s_(),]+", name_of(fluent))[1:]) for fluent in cases.fluents]
    return [negative + (not is_own) for is_own in own for negative in (0, 2)]


def leading(cases: Cases) -> Array:
    """The models whose action is the most frequent in their state."""
    most = np.maximum.reduceat(cases.steps, np.flatnonzero(np.diff(cases.state_of, prepend=-1)))
    models: Array = cases.steps == most[cases.state_of]
    return models


def baseline(cases: Cases, action: Do, models: Array, work: Work) -> Baseline:
    """`models` are the leading models of the action under the condition."""
    is_on = np.zeros(len(cases.states), bool)
    is_on[cases.state_of[models]] = True
    if not is_on.any() or is_on.all():
        return Baseline(action, ((),) if is_on.any() else (), True)
    try:
        work.spend(len(cases.states) * len(cases.fluents) / 500)
        problem = Separation.of(cases, np.flatnonzero(is_on), np.flatnonzero(~is_on), penalties(cases, action.label))
        # With many states over many fluents, primes are too many to list unless the policy is simple.
        is_large = len(problem.useful) > 40 and len(cases.states) > 500
        terms, is_minimum = None, False
        with work.share(_HOPELESS_PROOF_WORK if is_large else _PROOF_WORK) as proof, suppress(OutOfWork):
            if single := problem.one_term(proof):
                terms, is_minimum = [single[0]], single[1]
            else:
                terms, is_minimum = problem.minimum(proof), True
        if terms is None:
            from .growth import greedy_cover

            terms = greedy_cover(problem, work)
    except OutOfWork:
        return Baseline(action, None, False)
    terms.sort(key=lambda term: (len(term), -problem.covers[term].bit_count(), term))
    return Baseline(
        action,
        tuple(tuple(map(cases.literal, sorted(term, key=literals.positive_first))) for term in terms),
        is_minimum,
    )
