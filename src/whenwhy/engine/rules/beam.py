"""What a rule is worth, and a beam search for the conjunction that is worth most."""

import math
from typing import NamedTuple

import numpy as np

from ...bits import Array
from .sample import Sample

_PRICE_SHARE, _PRICE_OF_NOISE = 0.001, 0.04
_BEAM = 6
_FIRST_LEVEL_WORDS = 100_000  # of work, to find pairs of literals that tell nothing alone

Indices = tuple[int, ...]


class Aim(NamedTuple):
    """What a rule is worth: its steps of the target, less `harm` for each of the rest and `price` for each literal."""

    harm: float
    price: float
    longest: int
    is_strict: bool = False


def price_for(sample: Sample, hits: float) -> float:
    """Of a literal, given the steps to explain: a share of them, and of how much their number varies by chance."""
    return _PRICE_SHARE * hits + _PRICE_OF_NOISE * math.sqrt(hits * sample.scales[0])


def best_conjunction(sample: Sample, sets: Array, prices: Array, open_rows: Array, aim: Aim) -> Indices:
    """Of literals that hold in these sets and have these prices. Among equals, the shorter and the earlier win."""
    all_hits, all_misses = sample.weigh(open_rows)
    base = all_hits / (all_hits + all_misses)
    beam: list[Indices] = [()]
    inside, sizes, paid = open_rows[None], np.array([all_hits + all_misses]), np.zeros(1)
    best: Indices = ()
    most, width = -math.inf, max(_BEAM, _FIRST_LEVEL_WORDS // max(sets.size, 1))
    for _ in range(aim.longest):
        weights = sample.weigh(inside[:, None] & sets)
        hits, misses = weights[..., 0], weights[..., 1]
        size, costs = hits + misses, paid[:, None] + prices
        is_narrower = (size < sizes[:, None] * (1 - 1e-12)) & (hits > 0)
        if not is_narrower.any():
            break
        worth = np.where(is_narrower, hits - aim.harm * misses - costs, -np.inf)
        parent, last = divmod(int(worth.argmax()), len(sets))
        if worth[parent, last] > most:
            best, most = (*beam[parent], last), worth[parent, last]
        # Worth alone would lose a rare target, whose rules only pay off with their last literal.
        promise = (hits - base * size) / np.sqrt(size + 1)
        # No longer rule can be worth more than all the hits of this one.
        may_grow = is_narrower & (hits - costs - aim.price > most)
        chosen = _top(worth, may_grow, beam, _BEAM) | _top(promise, may_grow, beam, width)
        if not chosen:
            break
        parents, lasts = np.array(list(chosen.values())).T
        beam, inside, width = list(chosen), inside[parents] & sets[lasts], _BEAM
        sizes, paid = size[parents, lasts], costs[parents, lasts]
    return best


def _top(scores: Array, is_allowed: Array, beam: list[Indices], width: int) -> dict[Indices, tuple[int, int]]:
    """The best few extensions of the beam's rules, each with its parent and its new literal."""
    allowed = np.flatnonzero(is_allowed)
    values = scores.ravel()[allowed]
    if len(values) > 3 * width:  # one rule can be reached from several parents
        is_near_top = values >= np.partition(values, -3 * width)[-3 * width]
        allowed, values = allowed[is_near_top], values[is_near_top]
    top: dict[Indices, tuple[int, int]] = {}
    for index in allowed[np.argsort(-values, kind="stable")].tolist():
        parent, last = divmod(index, scores.shape[1])
        top.setdefault(tuple(sorted((*beam[parent], last))), (parent, last))
        if len(top) == width:
            break
    return top
