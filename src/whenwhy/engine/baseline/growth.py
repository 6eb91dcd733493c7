"""Finds a policy's wide terms, each grown greedily from one ON state, a literal at a time."""

import math
from itertools import count, islice

from ... import bits, progress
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
    terms: list[Term] = []
    uncovered, attempts = problem.everything, count(1)
    while (left := uncovered.bit_count()) >= wide:
        progress.report(f"minimising the baseline: {left:,} states to cover")
        term: Term = ()
        work_before, gain = work.left, 0
        for attempt in islice(attempts, _SEEDS):
            grown = _grown(problem, _seed(uncovered, attempt), uncovered, work)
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


def _grown(problem: Separation, seed: int, wanted: int, work: Work) -> Term:
    pool = bits.members(problem.literals_of(seed))
    on, off = problem.on_sets, problem.obstacles.holds
    term: list[int] = []
    unwanted = problem.obstacles.states
    while unwanted:
        work.spend(len(pool) * (0.5 + (problem.on_count + problem.off_count) / 8_000))
        on_count, off_count = wanted.bit_count(), unwanted.bit_count()
        scores = {}
        for literal in pool:
            # OFF states shed for each ON state lost, both as ratios.
            if (off_kept := (unwanted & off[literal]).bit_count()) < off_count:
                loss = math.log(on_count / (wanted & on[literal]).bit_count())
                scores[literal] = math.log((off_count + 0.5) / (off_kept + 0.5)) / (loss + _LEAST_LOSS)
        pool = list(scores)
        term.append(best := max(pool, key=scores.__getitem__))
        wanted, unwanted = wanted & on[best], unwanted & off[best]
    return problem.obstacles.irredundant(term)
