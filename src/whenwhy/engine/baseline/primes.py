"""Prime implicants without the unseen states.

A term covers no OFF state exactly when, for each, it has a literal that the state breaks. So the
primes through an ON state are the minimal hitting sets of its differences from the OFF states.
Sets of states and of literals are Python integers.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...bits import members
from .work import OutOfWork, Work

Term = tuple[int, ...]


class Obstacles:
    """The OFF states, as the set of them in which each literal holds."""

    def __init__(self, holds: Sequence[int], states: int) -> None:
        self.holds, self.states = holds, states
        self._breaks: dict[int, int] = {}
        self._step_cost = 1.5 + states.bit_length() / 20_000

    @cached_property
    def _bytes(self) -> list[bytes]:
        """Testing one bit of a huge integer would copy it."""
        return [holds.to_bytes(self.states.bit_length() // 8 + 1, "little") for holds in self.holds]

    def inside(self, term: Sequence[int]) -> int:
        states = self.states
        for literal in term:
            states &= self.holds[literal]
        return states

    def irredundant(self, term: Sequence[int]) -> Term:
        """Drops each literal that the others make unnecessary, earliest first."""
        after = [self.states]
        for literal in reversed(term):
            after.append(after[-1] & self.holds[literal])
        kept, before = [], self.states
        for literal, rest in zip(term, after[-2::-1], strict=True):
            if before & rest:
                kept.append(literal)
                before &= self.holds[literal]
        return tuple(sorted(kept))

    def primes(self, literals: int, work: Work, longest: int | None = None) -> Iterator[Term]:
        """Every minimal set of these literals that leaves out all the states, once each (MMCS)."""
        forced = self._forced(literals, work)
        limit = literals.bit_count() if longest is None else longest
        # Each entry: the term, the states still inside it, the literals it may take, and for each
        # of its free literals the states that only that one leaves out.
        stack: list[tuple[Term, int, int, list[int]]] = [(forced, self.inside(forced), literals, [])]
        while stack:
            term, inside, candidates, critical = stack.pop()
            if not inside and len(term) <= limit:
                yield tuple(sorted(term))
            elif len(term) < limit:
                options = self._fewest_options(inside, candidates, work)
                work.spend(self._step_cost * (2 + options.bit_count()))
                candidates &= ~options
                for literal in members(options):
                    holds = self.holds[literal]
                    if len(term) + 1 < limit or not inside & holds:
                        still = [states & holds for states in critical]
                        if all(still):
                            stack.append(((*term, literal), inside & holds, candidates, [*still, inside & ~holds]))
                    candidates |= 1 << literal

    def _completed(self, start: Term, pool: list[int], penalty: Sequence[int]) -> Term:
        """A short prime, out of literals that together leave out every state."""
        term = list(start)
        inside = self.inside(term)
        while inside:
            term.append(min(pool, key=lambda literal: ((inside & self.holds[literal]).bit_count(), penalty[literal])))
            inside &= self.holds[term[-1]]
        return self.irredundant(term)

    def smallest(self, literals: int, penalty: Sequence[int], work: Work) -> tuple[Term, bool] | None:
        """The fewest of these literals that leave out every state, and whether that is proven."""
        pool = members(literals)
        if self.inside(pool):
            return None
        forced = self._forced(literals, Work(math.inf))
        found = [self._completed(forced, pool, penalty)]
        is_proven = False
        try:
            for size in range(len(forced), len(found[0]) + 1):
                is_proven = size == len(found[0])  # what is left is to choose among equals
                for term in self.primes(literals, work, size):
                    found.append(term)
                    is_proven = True
                if is_proven:
                    break
        except OutOfWork:
            pass
        return min(found, key=lambda term: (len(term), sum(penalty[literal] for literal in term), term)), is_proven

    def _forced(self, literals: int, work: Work) -> Term:
        """The literals that alone leave out some state."""
        pool = members(literals)
        work.spend(self._step_cost * len(pool) / 4)
        once = twice = 0
        for literal in pool:
            broken = self.states & ~self.holds[literal]
            once, twice = once | broken, twice | once & broken
        return tuple(literal for literal in pool if once & ~twice & ~self.holds[literal])

    def _fewest_options(self, inside: int, candidates: int, work: Work) -> int:
        """Of the first few states inside, the one with the fewest ways to leave it out."""
        best = candidates
        for _ in range(6):
            state = inside.bit_length() - 1
            if state not in self._breaks:
                work.spend(len(self.holds) / 5)
                byte, bit = divmod(state, 8)
                self._breaks[state] = sum(1 << i for i, holds in enumerate(self._bytes) if not holds[byte] >> bit & 1)
            options = self._breaks[state] & candidates
            if options.bit_count() < best.bit_count():
                best = options
            inside ^= 1 << state
            if not inside or best.bit_count() < 2:
                break
        return best
