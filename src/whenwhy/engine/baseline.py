"""Hayes and Shah's Quine-McCluskey answer: an exact, minimised DNF for an action.

A state belongs to its most frequent action, and in a tie to each. ON is the observed states that
satisfy the condition and belong to the action, OFF is every other observed state, and unseen states
are don't-cares.
"""

import re
from contextlib import suppress

import numpy as np

from ..bits import Array
from ..language.question import Actions
from ..logs.log import Log
from .findings import Baseline
from .separation import Separation
from .work import OutOfWork, Work

_PROOF_WORK = 400_000
_HOPELESS_PROOF_WORK = 30_000
_SHRINKING_WORK = 300_000


def penalties(log: Log, action: Actions) -> list[int]:
    """Positive literals read best, and so do fluents about the action's own objects."""
    objects = set(re.split(r"[\s_(),]+", action.label)[1:])
    own = [not objects.isdisjoint(re.split(r"[\s_(),]+", fluent)[1:]) for fluent in log.fluents]
    return [negative + (not is_own) for is_own in own for negative in (0, 2)]


def leading(log: Log) -> Array:
    """The models whose action is the most frequent in their state."""
    most = np.maximum.reduceat(log.steps, np.flatnonzero(np.diff(log.state_of, prepend=-1)))
    models: Array = log.steps == most[log.state_of]
    return models


def baseline(log: Log, action: Actions, models: Array, work: Work) -> Baseline:
    """`models` are the leading models of the action under the condition."""
    is_on = np.zeros(len(log.states), bool)
    is_on[log.state_of[models]] = True
    if not is_on.any() or is_on.all():
        return Baseline(action, ((),) if is_on.any() else (), True)
    try:
        work.spend(len(log.states) * len(log.fluents) / 500)
        problem = Separation(log, np.flatnonzero(is_on), np.flatnonzero(~is_on), penalties(log, action))
        # With many states over many fluents, primes are too many to list unless the policy is simple.
        is_large = len(problem.useful) > 40 and len(log.states) > 500
        terms, is_minimum = None, False
        with work.share(_HOPELESS_PROOF_WORK if is_large else _PROOF_WORK) as proof, suppress(OutOfWork):
            if single := problem.one_term(proof):
                terms, is_minimum = [single[0]], single[1]
            else:
                terms, is_minimum = problem.minimum(proof), True
        if terms is None:
            from .growth import greedy_cover
            from .regrouping import shrink

            before = work.left
            terms = greedy_cover(problem, work)
            with work.share(_SHRINKING_WORK + 1.5 * (before - work.left)) as extra:
                terms = shrink(problem, terms, extra)
    except OutOfWork:
        return Baseline(action, None, False)
    terms.sort(key=lambda term: (len(term), -problem.covers[term].bit_count(), term))
    return Baseline(
        action, tuple(tuple(map(log.literal, sorted(term, key=lambda c: (c & 1, c)))) for term in terms), is_minimum
    )
