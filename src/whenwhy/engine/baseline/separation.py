"""The problem of telling ON states from OFF states with a DNF, and its exact solution."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ... import bits
from ...bits import Array
from ...log.cases import Cases
from . import cover
from .primes import Obstacles, Term
from .work import Work

_FEW_STATES, _FEW_LITERALS = 500, 40
_VERY_FEW_LITERALS = 24  # so few that listing the primes through every state at once is quickest


def is_small(states: int, literals: int) -> bool:
    """With many states over many literals, primes are too many to list unless the policy is simple."""
    return states <= _FEW_STATES or literals <= _FEW_LITERALS


class _Coverage(dict[Term, int]):
    """The ON states that each term covers, worked out on first use."""

    def __init__(self, on: Obstacles) -> None:
        self._on = on

    def __missing__(self, term: Term) -> int:
        self[term] = self._on.inside(term)
        return self[term]


class Separation:
    """`on` and `off` have a packed row for each literal: the ON and the OFF states in which it holds.

    `penalty` ranks the literals by how naturally they read, to choose among equal covers.
    """

    def __init__(self, on: Array, off: Array, on_count: int, off_count: int, penalty: Sequence[int]) -> None:
        self.on_count, self.off_count, self.penalty = on_count, off_count, penalty
        self.on, self.off = on, off
        self.everything = (1 << on_count) - 1
        self.obstacles = Obstacles(bits.to_ints(off), (1 << off_count) - 1)
        self.on_sets = bits.to_ints(on)
        self.covers = _Coverage(Obstacles(self.on_sets, self.everything))

    @classmethod
    def of(cls, cases: Cases, on: Array, off: Array, penalty: Sequence[int]) -> "Separation":
        """Of two lists of states, by the literals of the fluents."""
        return cls(cases.literal_sets(on), cases.literal_sets(off), len(on), len(off), penalty)

    @cached_property
    def useful(self) -> list[int]:
        """The literals that can help; of those that hold in the same states, the most natural."""
        distinct: dict[tuple[int, int], int] = {}
        for literal in sorted(range(len(self.penalty)), key=self.penalty.__getitem__):
            on, off = self.on_sets[literal], self.obstacles.holds[literal]
            if on and off != self.obstacles.states:
                distinct.setdefault((on, off), literal)
        return sorted(distinct.values())

    def literals_of(self, states: int) -> int:
        """The useful literals that hold in all of these ON states."""
        return sum(1 << literal for literal in self.useful if self.on_sets[literal] & states == states)

    def uncovered(self, terms: Iterable[Term]) -> int:
        states = self.everything
        for term in terms:
            states &= ~self.covers[term]
        return states

    def one_term(self, work: Work) -> tuple[Term, bool] | None:
        """The shortest single term that separates, if any does, and whether it is proven shortest."""
        return self.obstacles.smallest(self.literals_of(self.everything), self.penalty, work)

    def minimum(self, work: Work, longest: int | None = None, most: int | None = None) -> list[Term] | None:
        """The minimum cover, or None if it takes more than `most` terms of `longest` literals.

        It covers some seed states with all their primes at hand, which bounds the whole from below.
        While that leaves states uncovered, some of them become seeds.
        """
        primes: dict[Term, None] = {}
        seeds, uncovered = 0, self.everything
        batch = self.on_count if len(self.useful) <= _VERY_FEW_LITERALS and most is None else 2
        chosen: list[Term] = []
        while uncovered:
            for _ in range(batch):
                if not uncovered:
                    break
                seed = 1 << (uncovered.bit_length() - 1)
                work.spend(len(self.useful) * (0.1 + self.on_count / 100_000))
                found = list(self.obstacles.primes(self.literals_of(seed), work, longest))
                if not found:
                    return None
                work.spend(len(found) * (2 + self.on_count / 10_000))
                primes |= dict.fromkeys(found)
                seeds |= seed
                uncovered &= ~seed
                if batch < self.on_count:  # the next seed should need a different term
                    uncovered &= ~max((self.covers[term] for term in found), key=int.bit_count)
            widest_first = sorted(primes, key=lambda term: (-self.covers[term].bit_count(), self.cost(term)))
            chosen = cover.cheapest({term: self.covers[term] for term in widest_first}, seeds, work)
            if most is not None and len(chosen) > most:
                return None
            uncovered, batch = self.uncovered(chosen), batch + 2
        return self._most_natural(chosen, list(primes))

    def cost(self, term: Term) -> tuple[int, int, Term]:
        return len(term), sum(self.penalty[literal] for literal in term), term

    def _most_natural(self, chosen: list[Term], primes: list[Term]) -> list[Term]:
        for index, term in enumerate(chosen):
            needed = self.covers[term] & ~cover.covered_twice(chosen, self.covers)
            chosen[index] = min((other for other in primes if self.covers[other] & needed == needed), key=self.cost)
        return chosen
