"""Finds a policy's wide terms, each grown greedily from one ON state, a literal at a time."""

import math
from itertools import count, islice

import numpy as np

from ... import bits, progress
from ...bits import Array
from .primes import Term
from .separation import Separation
from .work import Work

_SEEDS = 3  # for each term that is kept
# A term is worth its growth if it covers this many new states. Regrouping does the rest for less, and it does better
# the more literals two states share.
_WIDE_IF_ALIKE, _WIDE_IF_UNLIKE, _ALIKE = 40, 3, 0.7
_LEAST_LOSS = 0.07  # so that a literal which loses no ON state is judged by the OFF states that it sheds
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def wide_terms(problem: Separation, work: Work) -> list[Term]:
    """Primes. Raises OutOfWork as soon as it is plain that no cover can be afforded."""
    shares = [problem.on_sets[literal].bit_count() / problem.on_count for literal in problem.useful]
    are_alike = sum(share * share for share in shares) > _ALIKE * sum(shares)
    wide = _WIDE_IF_ALIKE if are_alike else _WIDE_IF_UNLIKE
    table = np.hstack([bits.as_words(sets.view(np.uint8)) for sets in (problem.on, problem.off)])
    terms: list[Term] = []
    uncovered, attempts = problem.everything, count(1)
    while (left := uncovered.bit_count()) >= wide:
        progress.report(f"minimising the baseline: {left:,} states to cover")
        term: Term = ()
        work_before, gain = work.left, 0
        for attempt in islice(attempts, _SEEDS):
            grown = _grown(problem, table, _seed(uncovered, attempt), uncovered, work)
            gain, term = max((gain, term), ((problem.covers[grown] & uncovered).bit_count(), grown))
            if 2 * gain > left:
                break
        if gain < wide:
            break
        terms.append(term)
        uncovered &= ~problem.covers[term]
        work.require((work_before - work.left) * (left - gain) / gain)  # later terms cover less
    return terms


def _seed(states: int, attempt: int) -> int:
    """One of some states. Neighbours are alike, so each attempt looks in another place."""
    below = states & ((1 << int(attempt * _GOLDEN_RATIO % 1 * states.bit_length())) - 1)
    return 1 << ((below or states).bit_length() - 1)


def _grown(problem: Separation, table: Array, seed: int, wanted: int, work: Work) -> Term:
    """`table` has the words of each literal's ON states, and then those of its OFF states."""
    pool, first_off = bits.members(problem.literals_of(seed)), -(-problem.on_count // 64)
    start = wanted | problem.obstacles.states << 64 * first_off
    kept = table[pool] & bits.from_ints([start], 64 * table.shape[1]).view(np.uint64)
    term, on_count, off_count = [], wanted.bit_count(), problem.off_count
    while off_count:
        work.spend(len(pool) * (0.5 + (problem.on_count + problem.off_count) / 8_000))
        on, off = np.add.reduceat(np.bitwise_count(kept), [0, first_off], axis=1, dtype=np.uint32).T
        # OFF states shed for each ON state lost, both as ratios.
        best = (np.log((off_count + 0.5) / (off + 0.5)) / (np.log(on_count / on) + _LEAST_LOSS)).argmax()
        term.append(pool[best])
        on_count, off_count = int(on[best]), int(off[best])
        if on_count + off_count < kept.shape[1]:  # many words are empty by now
            (words,) = kept[best].nonzero()
            kept, first_off = kept.take(words, axis=1), int(words.searchsorted(first_off))
        kept &= kept[best].copy()
    return problem.obstacles.irredundant(term)
