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
    if not len(sets):
        return ()
    all_hits, all_misses = sample.weigh(open_rows).tolist()
    base = all_hits / (all_hits + all_misses)
    beam: list[Indices] = [()]
    inside, sizes, paid = open_rows[None], np.array([all_hits + all_misses]), np.zeros(1)
    best: Indices = ()
    numbers = np.arange(len(sets))  # of the literals that may still help
    most, width = -math.inf, max(_BEAM, _FIRST_LEVEL_WORDS // sets.size)
    for _ in range(aim.longest):
        weights = sample.weigh(inside[:, None] & sets)
        hits, misses = weights[..., 0], weights[..., 1]
        size, costs = hits + misses, paid[:, None] + prices
        is_narrower = (size < sizes[:, None] * (1 - 1e-12)) & (hits > 0)
        worth = np.where(is_narrower, hits - aim.harm * misses - costs, -np.inf)
        parent, last = divmod(int(worth.argmax()), len(sets))
        if worth[parent, last] > most:
            best, most = (*beam[parent], int(numbers[last])), worth[parent, last]
        # Worth alone would lose a rare target, whose rules only pay off with their last literal.
        promise = (hits - base * size) / np.sqrt(size + 1)
        # No longer rule can be worth more than all the hits of this one.
        may_grow = is_narrower & (hits - costs - aim.price > most)
        parents, lasts = may_grow.nonzero()
        if not len(parents):
            break
        chosen: dict[Indices, int] = {}
        for scores, count in (worth, _BEAM), (promise, width):
            chosen |= _top(scores[may_grow], beam, parents, numbers[lasts], count)
        parents, lasts = parents[list(chosen.values())], lasts[list(chosen.values())]
        beam, inside, width = list(chosen), inside[parents] & sets[lasts], _BEAM
        sizes, paid = size[parents, lasts], costs[parents, lasts]
        may_help = may_grow.any(axis=0)
        sets, prices, numbers = sets[may_help], prices[may_help], numbers[may_help]
    return best


def _top(scores: Array, beam: list[Indices], parents: Array, lasts: Array, count: int) -> dict[Indices, int]:
    """The best few of some extensions of the beam's rules by a last literal, each with its place among them."""
    near = min(3 * count, len(scores))  # one rule can be reached from several parents
    (places,) = (scores >= np.partition(scores, -near)[-near]).nonzero()
    places = places[(-scores[places]).argsort(kind="stable")]
    top: dict[Indices, int] = {}
    for place, parent, last in zip(places.tolist(), parents[places].tolist(), lasts[places].tolist(), strict=True):
        top.setdefault(tuple(sorted((*beam[parent], last))), place)
        if len(top) == count:
            break
    return top
