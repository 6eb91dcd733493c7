"""Any question whose condition never holds: which part of it never does, what comes closest, and what rules say."""

from typing import NamedTuple

import numpy as np

from ... import bits
from ...circuit.compiled import Compiled
from ...log.evaluation import holds
from ...logic import queries
from ...logic.formulas import TRUE, Do, Formula, conjuncts, push_negations, unsigned
from ..baseline.primes import Obstacles
from ..baseline.work import Work
from ..extent import Extent
from ..inquiry import Inquiry
from ..nearest import nearest_to
from ..patterns import rules_for
from ..points import Point
from ..rules import Rule
from ..witnesses import Case
from . import recourse
from .choices import EXPLAINED_ACTIONS

_WORK = 200_000


class Guess(NamedTuple):
    """A rule of the whole log that the situation meets, or would if its open literals held."""

    action: Do
    rule: Rule
    open_literals: tuple[Formula, ...]


class Unobserved(NamedTuple):
    extent: Extent
    impossible: tuple[Formula, ...]  # a smallest part of the condition that never holds
    is_smallest: bool
    cases: tuple[Case, ...]
    guesses: tuple[Guess, ...]
    ways: tuple[recourse.Way, ...]  # if the question is what would have to change


def evaluate(compiled: Compiled, query: queries.Query, in_full: bool) -> Unobserved:
    inquiry = Inquiry(compiled, queries.subject_of(query), queries.scope_of(query), queries.unit_of(query))
    parts = conjuncts(push_negations(inquiry.scope))
    cases = inquiry.extent.compiled.log.cases
    met = np.array([cases.where(part) for part in parts], bool).reshape(len(parts), len(cases.steps))
    obstacles = Obstacles(bits.to_ints(bits.pack(met)), (1 << met.shape[1]) - 1)
    chosen, is_smallest = obstacles.smallest((1 << len(parts)) - 1, [0] * len(parts), Work(_WORK)) or ((), False)
    is_recourse = isinstance(query, queries.Recourse)
    candidates = inquiry.in_subject if is_recourse else holds(inquiry.steps, TRUE)
    has_nearest = inquiry.unit == "steps" and bool(parts) and candidates.any()
    return Unobserved(
        inquiry.extent,
        tuple(parts[index] for index in chosen),
        is_smallest,
        nearest_to(inquiry.log, inquiry.scope, candidates, 20 if in_full else 3) if has_nearest else (),
        _guesses(inquiry) if isinstance(query, queries.Choices | queries.Claim | queries.Why | queries.Count) else (),
        recourse.ways(inquiry, Point(inquiry.steps, inquiry.scope).truth, in_full) if is_recourse else (),
    )


def _guesses(inquiry: Inquiry) -> tuple[Guess, ...]:
    """Rules that the situation meets, or else those that it still may. It must bear on a rule for that to count."""
    point = Point(inquiry.steps, inquiry.scope)
    if not point.is_possible or not point.is_pinned or not isinstance(unsigned(inquiry.subject), Do | type(TRUE)):
        return ()
    everywhere, guesses = holds(inquiry.steps, TRUE), []
    for action in map(Do.one, list(inquiry.compiled.by_action(inquiry.compiled.whole))[:EXPLAINED_ACTIONS]):
        for rule in rules_for(inquiry, action, False, among=everywhere).rules:
            truths = [point.truth(literal) for literal in rule.literals]
            if False not in truths and True in truths:
                unsettled = (literal for literal, is_true in zip(rule.literals, truths, strict=True) if not is_true)
                guesses.append(Guess(action, rule, tuple(unsettled)))
    return tuple([guess for guess in guesses if not guess.open_literals] or guesses)
