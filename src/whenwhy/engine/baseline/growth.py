"""A first cover where the minimum is out of reach: primes grown greedily, a batch at a time."""

import numpy as np

from ... import bits, progress
from ...bits import Array
from . import cover
from .primes import Term
from .separation import Separation
from .work import OutOfWork, Work

_BATCH = 48
_BATCH_WORDS = 400_000


def greedy_cover(problem: Separation, work: Work) -> list[Term]:
    """Irredundant, and made of primes. Raises OutOfWork as soon as no cover can be afforded."""
    covers, uncovered = problem.covers, problem.everything
    random = np.random.RandomState(0)  # its stream, unlike Generator's, is fixed for good
    terms: list[Term] = []
    pool: dict[Term, int] = {}
    while uncovered:
        before, left = uncovered.bit_count(), work.left
        progress.report(f"minimising the baseline: {before:,} states to cover")
        pool |= {term: covers[term] for term in _grow(problem, uncovered, random, work)}
        work.spend(len(pool) * (0.3 + problem.on_count / 20_000))
        gains = sorted(((states & uncovered).bit_count(), -len(term), term) for term, states in pool.items())
        shortlist = [term for _, _, term in gains[-_BATCH:]]
        while uncovered:
            gain, _, term = max(((covers[term] & uncovered).bit_count(), -len(term), term) for term in shortlist)
            if gain < 0.6 * gains[-1][0]:
                break
            terms.append(term)
            uncovered &= ~covers[term]
        # Later batches cover less, so if even this pace runs out of work, stop now.
        if uncovered.bit_count() / (before - uncovered.bit_count()) * (left - work.left) > work.left:
            raise OutOfWork
    return cover.irredundant(terms, covers)


def _grow(problem: Separation, uncovered: int, random: np.random.RandomState, work: Work) -> list[Term]:
    states, fluents = bits.positions(uncovered), len(problem.on) // 2
    holds = bits.unpack(problem.on.view(np.uint8), problem.on_count)
    wanted, unwanted = bits.as_words(bits.pack(holds[:, states])), problem.off
    words = fluents * (wanted.shape[1] + unwanted.shape[1])
    size = max(1, min(_BATCH, 2 * len(states), _BATCH_WORDS // words))
    rows = holds.T[np.resize(random.permutation(states), size)]
    # A seed with unknown values has fewer literals; repeating its first one keeps the batch square.
    literals = np.array([np.resize(np.flatnonzero(row), fluents) for row in rows])
    on, off = wanted[literals], unwanted[literals]
    on_inside, off_inside = (np.full((size, 1, sets.shape[2]), ~np.uint64(0)) for sets in (on, off))
    on_count, off_count = np.full((size, 1), len(states)), np.full((size, 1), problem.off_count)
    terms: list[list[int]] = [[] for _ in range(size)]
    growing = np.arange(size)
    while len(growing):
        work.spend(100 + len(growing) * (words + 20 * fluents) / 400)
        on_kept, off_kept = bits.count(on & on_inside), bits.count(off & off_inside)
        # OFF states shed for each ON state lost, both as ratios; the jitter varies a batch's terms.
        score = np.log((off_count + 0.5) / (off_kept + 0.5)) / (np.log(on_count / on_kept) + 0.07)
        best: tuple[Array, Array] = (
            np.arange(len(growing)),
            (score * random.uniform(0.8, 1, score.shape)).argmax(axis=1),
        )
        for index, literal in zip(growing.tolist(), literals[best].tolist(), strict=True):
            terms[index].append(literal)
        on_inside &= on[best][:, None]
        off_inside &= off[best][:, None]
        on_count, off_count = on_kept[best][:, None], off_kept[best][:, None]
        if not (goes_on := off_count[:, 0] > 0).all():
            growing, literals, on, off, on_inside, off_inside, on_count, off_count = (
                array[goes_on] for array in (growing, literals, on, off, on_inside, off_inside, on_count, off_count)
            )
    return [problem.obstacles.irredundant(term) for term in terms]
