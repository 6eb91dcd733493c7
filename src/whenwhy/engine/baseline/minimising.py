"""From an action to its ON and OFF states, and to the smallest cover that the work allows.

A state belongs to its most frequent action, and in a tie to each. ON is the observed states that
satisfy the condition and belong to the action, OFF is every other observed state, and unseen states
are don't-cares.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ... import bits, progress
from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.cases import Cases
from ...logic import literals
from ...logic.formulas import Do, Formula
from ..objects import objects_of
from . import cover
from .coded import coded_terms, tied_states
from .primes import Term
from .separation import Separation, is_small
from .sets import Writer
from .work import OutOfWork, Work

_PROOF_WORK, _BRIEF_PROOF_WORK = 400_000, 30_000
_FEW_TERMS = 12


class Baseline(NamedTuple):
    action: Do
    terms: tuple[tuple[Formula, ...], ...] | None  # None if even a greedy cover is past the work limit
    is_minimum: bool


def baselines(compiled: Compiled, actions: Sequence[Do], scope: Formula, work_units: float) -> Iterator[Baseline]:
    """One for each action. They share the work."""
    cases = compiled.including(scope).log.cases
    owned, work = cases.where(scope) & _leading(cases), Work(work_units)
    for action in actions:
        progress.report(f"minimising the baseline for {action.label}")
        yield _baseline(cases, action, owned & cases.doing(action.names), work)


def penalties(cases: Cases, label: str) -> list[int]:
    """Positive literals read best, and so do fluents about the action's own objects."""
    objects = objects_of(label)
    is_foreign = np.array([objects.isdisjoint(objects_of(name)) for name in cases.names[: len(cases.fluents)]])
    costs: list[int] = literals.interleaved(is_foreign.astype(int), is_foreign + 2).tolist()
    return costs


def _leading(cases: Cases) -> Array:
    """The models whose action is the most frequent in their state."""
    models: Array = cases.steps == np.maximum.reduceat(cases.steps, cases.first_models)[cases.state_of]
    return models


def _baseline(cases: Cases, action: Do, models: Array, work: Work) -> Baseline:
    """`models` are the leading models of the action under the condition."""
    is_on = np.zeros(len(cases.states), bool)
    is_on[cases.state_of[models]] = True
    if not is_on.any() or is_on.all():
        return Baseline(action, ((),) if is_on.any() else (), True)
    try:
        covers, is_minimum = _cover(cases, is_on, penalties(cases, action.label), work)
    except OutOfWork:
        return Baseline(action, None, False)
    terms = sorted(cover.irredundant(list(covers), covers), key=lambda term: (len(term), -covers[term].bit_count()))
    if cases.coded:  # the search does not try every set of such a column's values
        is_minimum = len(terms) == len(terms[0]) == 1
    return Baseline(action, tuple(terms), is_minimum)


def _cover(cases: Cases, is_on: Array, penalty: list[int], work: Work) -> tuple[dict[tuple[Formula, ...], int], bool]:
    """Each term with the set of the ON states that it covers, and whether they are proven minimum."""
    work.spend(len(cases.states) * cases.width / 500)
    is_tied = tied_states(cases, is_on)
    plain = np.flatnonzero(is_on & ~is_tied)
    on = np.append(plain, np.flatnonzero(is_tied))
    writer, covers, is_minimum = Writer(cases, on), {}, False
    if len(plain):
        problem = Separation.of(cases, plain, np.flatnonzero(~is_on), penalty)
        terms, is_minimum = _smallest_cover(problem, work)
        covers = {writer.literals(term, problem.covers[term]): problem.covers[term] for term in sorted(terms)}
    for term, sets, states in coded_terms(cases, is_on, is_tied, penalty, work):
        (covered,) = bits.to_ints(bits.pack(states[None, on]))
        covers[*writer.literals(term, covered), *sets] = covered
    return covers, is_minimum


def _smallest_cover(problem: Separation, work: Work) -> tuple[list[Term], bool]:
    """The best that the work allows, and whether it is proven minimum."""
    is_easy = is_small(problem.on_count + problem.off_count, len(problem.useful))
    with work.share(_PROOF_WORK if is_easy else _BRIEF_PROOF_WORK) as proof:
        if single := problem.one_term(proof):
            return [single[0]], single[1]
    if is_easy and (minimum := _proven(problem, work, _PROOF_WORK)):
        return minimum, True
    terms = _greedy_cover(problem, work)
    if not is_easy and len(terms) <= _FEW_TERMS and (minimum := _proven(problem, work, _BRIEF_PROOF_WORK)):
        return minimum, True
    return terms, False


def _proven(problem: Separation, work: Work, units: float) -> list[Term] | None:
    with work.share(units) as proof, suppress(OutOfWork):
        return problem.minimum(proof)
    return None


def _greedy_cover(problem: Separation, work: Work) -> list[Term]:
    """Made of primes."""
    from .growth import wide_terms
    from .regrouping import regrouped

    terms = wide_terms(problem, work)
    if len(terms) > _FEW_TERMS or problem.uncovered(terms):
        return regrouped(problem, terms, work)
    return terms
