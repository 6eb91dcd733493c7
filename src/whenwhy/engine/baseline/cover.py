"""The cheapest choice of terms that covers a set of states. Sets are Python integers."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...bits import members
from .primes import Term
from .work import OutOfWork, Work

T = TypeVar("T")

_PROPAGATIONS_PER_UNIT = 4


def irredundant(cover: Sequence[T], covers: Mapping[T, int]) -> list[T]:
    """Drops each term that the others make unnecessary, smallest first."""
    ordered = sorted(cover, key=lambda term: covers[term].bit_count())
    after = [0]
    for term in reversed(ordered):
        after.append(after[-1] | covers[term])
    kept, before = [], 0
    for term, rest in zip(ordered, after[-2::-1], strict=True):
        if covers[term] & ~(before | rest):
            kept.append(term)
            before |= covers[term]
    return kept


def covered_twice(cover: Sequence[Term], covers: Mapping[Term, int]) -> int:
    once = twice = 0
    for term in cover:
        once, twice = once | covers[term], twice | once & covers[term]
    return twice


def cheapest(covers: Mapping[Term, int], states: int, work: Work) -> list[Term]:
    """Fewest terms, then fewest literals. Among equal terms, the earlier in `covers` wins."""
    chosen: list[Term] = []
    candidates = sorted(covers, key=len)
    while states:
        by_coverage: dict[int, Term] = {}
        for term in candidates:
            by_coverage.setdefault(covers[term] & states, term)
        by_coverage.pop(0, None)
        work.spend(len(candidates) + len(by_coverage) ** 2 / 40)
        # A term that covers no more than one as short as itself is never needed.
        undominated: list[int] = []
        for coverage in sorted(by_coverage, key=lambda c: (len(by_coverage[c]), -c.bit_count())):
            if not any(coverage & other == coverage for other in undominated):
                undominated.append(coverage)
        candidates = [by_coverage[coverage] for coverage in undominated]
        alone = states & ~covered_twice(candidates, covers)
        if not alone:
            return chosen + _max_sat(candidates, undominated, work)
        for term in candidates:
            if covers[term] & alone:
                chosen.append(term)
                states &= ~covers[term]
    return chosen


def _max_sat(terms: list[Term], coverages: list[int], work: Work) -> list[Term]:
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    clauses: dict[int, list[int]] = {}
    for number, coverage in enumerate(coverages, 1):
        for state in members(coverage):
            clauses.setdefault(state, []).append(number)
    formula = WCNF()
    formula.extend([list(clause) for clause in dict.fromkeys(map(tuple, clauses.values()))])
    per_term = len(clauses) * max(map(len, terms)) + 1  # more than any number of literals can weigh
    for number, term in enumerate(terms, 1):
        formula.append([-number], weight=per_term + len(term))

    class Budgeted(RC2):  # type: ignore[misc]
        def process_core(self) -> None:
            work.spend(60 + 4 * len(self.sels) + 20 * len(self.core))
            super().process_core()

    # python-sat only lets Ctrl-C through cleanly when it solves in a thread that can be interrupted.
    outcome: list[Any] = []

    def solve() -> None:
        try:
            outcome.append(solver.compute(expect_interrupt=True))
        except Exception:  # out of work, or RC2 asking for a core after the solver gave up
            outcome.append(None)

    with Budgeted(formula, solver="g3") as solver:
        solver.oracle.prop_budget(int(min(work.left, 1e9) * _PROPAGATIONS_PER_UNIT) + 1)
        thread = threading.Thread(target=solve)
        thread.start()
        try:
            thread.join()
        finally:
            solver.interrupt()
            thread.join()
        work.spend(solver.oracle.accum_stats()["propagations"] / _PROPAGATIONS_PER_UNIT)
    if outcome[0] is None:
        raise OutOfWork
    return [terms[number - 1] for number in outcome[0] if 0 < number <= len(terms)]
