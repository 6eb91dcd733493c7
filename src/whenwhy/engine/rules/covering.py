"""Sets of rules: a few that say most of what there is to say, or enough to be exact."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ..baseline.separation import Separation
from ..baseline.work import OutOfWork, Work
from .literals import Conjunction, term_of, total_length, without
from .pool import Pool
from .sample import Sample
from .search import Aim, Search
from .significance import without_flukes

MOST_RULES, MOST_LITERALS = 5, 4  # of an explanation that is not exact
_PRICE = 0.004  # of a literal, as a share of the target's steps
_LEAST_PRECISION = 0.25  # that a rule for a very rare target should have
_NEARLY_PURE_HARM = 6.0
_TIE_BREAK = 1e-3  # the price of a literal, in steps, where only exactness counts


class Room(NamedTuple):
    """How large an exact description may be, and how much work may go into proving one smallest."""

    rules: int
    literals: int
    work: int


SCREEN, IN_FULL = Room(10, 5, 20_000), Room(40, 8, 200_000)


def usual_aims(sample: Sample) -> list[Aim]:
    """A rule should be right well more often than the base rate. Failing that, a weaker lean is still news."""
    hits, misses = sample.weigh(sample.everywhere).tolist()
    base = hits / (hits + misses)
    precision = _LEAST_PRECISION + (1 - 2 * _LEAST_PRECISION) * base
    precisions = [precision, base] if precision > base + 0.02 else [base]
    return [Aim(least / (1 - least), _PRICE * hits, MOST_LITERALS) for least in precisions]


def worth(sample: Sample, rules: list[Conjunction], aim: Aim) -> float:
    hits, misses = sample.weigh(sample.everywhere & ~sample.outside(rules)).tolist()
    return float(hits - aim.harm * misses - aim.price * total_length(rules))


def is_exact(sample: Sample, rules: list[Conjunction]) -> bool:
    outside = sample.outside(rules)
    return not sample.weigh(outside)[0] and not sample.weigh(sample.everywhere & ~outside)[1]


def rough_cover(search: Search, aim: Aim) -> list[Conjunction]:
    """Rules that are each worth their length."""
    sample = search.sample
    rules: list[Conjunction] = []

    def kept(rule: Conjunction, open_rows: Array) -> list[Conjunction]:
        rule = without_flukes(sample, rule, open_rows)
        return [rule] if rule and search.worth(rule, open_rows, aim) > 0 else []

    while len(rules) < MOST_RULES and sample.weigh(open_rows := sample.outside(rules))[0] > aim.price:
        if not (found := kept(search.best_rule(open_rows, aim), open_rows)):
            break
        rules += found
    # Each rule was chosen before the later ones existed, so it gets a second look.
    for rule in rules[:-1]:
        others = [other for other in rules if other != rule]
        open_rows = sample.outside(others)
        again = [search.refined(rule, open_rows, aim), search.best_rule(open_rows, aim)]
        rules = others + kept(max(again, key=lambda other: search.worth(other, open_rows, aim)), open_rows)
    return rules


def smallest_cover(pool: Pool, room: Room) -> list[Conjunction]:
    """The fewest exact rules, then the fewest literals, if they fit and that is quickly proven."""
    sample = pool.sample
    if not pool.literals:
        return []
    states, rows = np.unique(sample.state_of, return_index=True)
    rows = rows[states >= 0]
    on, off = rows[sample.hits[rows] > 0], rows[sample.misses[rows] > 0]
    literals, sets = (pool.literals, pool.sets) if len(on) <= room.rules else pool.shortlist
    is_coarse = [sample.is_coarse(term_of(literal)) for literal in literals]
    literals = [literal for literal, is_kept in zip(literals, is_coarse, strict=True) if is_kept]
    holds = bits.unpack(sets[is_coarse].view(np.uint8), len(sample.is_row))
    penalty = [pool.awkwardness(literal) for literal in literals]
    problem = Separation(bits.pack(holds[:, on]), bits.pack(holds[:, off]), len(on), len(off), penalty)
    with suppress(OutOfWork):
        work = Work(room.work)
        single = problem.one_term(work)
        if single and len(single[0]) <= room.literals:
            return [tuple(literals[index] for index in single[0])]
        terms = problem.minimum(work, room.literals, room.rules) or []
        return [tuple(literals[index] for index in term) for term in terms]
    return []


def greedy_exact_cover(search: Search, room: Room) -> list[Conjunction]:
    """Exact rules, the widest first, if they fit. Unlike `smallest_cover`, it searches thresholds and sets."""
    sample = search.sample
    price = _TIE_BREAK * sample.scales[0]
    all_hits = sample.weigh(sample.everywhere)[0]
    # A threshold is first placed where a few mistakes are allowed, or a rule would shrink to avoid them.
    lenient = Aim(_NEARLY_PURE_HARM, price, room.literals, is_strict=True)
    strict = lenient._replace(harm=2 * all_hits / sample.scales[1])
    rules: list[Conjunction] = []
    while left := sample.weigh(open_rows := sample.outside(rules))[0]:
        rule = search.refined(search.best_rule(open_rows, lenient._replace(price=_PRICE * left)), open_rows, strict)
        hits, misses = sample.weigh(sample.inside(rule) & open_rows)
        if misses or not hits:
            rule = search.best_rule(open_rows, strict)
            hits, misses = sample.weigh(sample.inside(rule) & open_rows)
        # Later rules will be no wider, and a few of all the rules may turn out to be redundant.
        if not rule or misses or hits * (room.rules + 2 - len(rules)) < left:
            return []
        rules.append(rule)
    rules = _irredundant(sample, rules)
    return rules if len(rules) <= room.rules else []


def _irredundant(sample: Sample, rules: list[Conjunction]) -> list[Conjunction]:
    """Exact rules, without any literal or rule that they can do without."""
    widened = []
    for rule in rules:
        for literal in rule:
            if not sample.weigh(sample.inside(without(rule, literal)))[1]:
                rule = without(rule, literal)
        widened.append(rule)
    kept = list(dict.fromkeys(widened))
    for rule in sorted(kept, key=lambda rule: sample.weigh(sample.inside(rule))[0]):
        if is_exact(sample, others := [other for other in kept if other != rule]):
            kept = others
    return kept
