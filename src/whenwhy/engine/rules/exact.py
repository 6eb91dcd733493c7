"""Exact descriptions: rules that hold at every step of the target, and at no other."""

from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ..baseline.separation import Separation, is_small
from ..baseline.work import OutOfWork, Work
from .beam import Aim, price_for
from .candidates.pool import Pool
from .literals import Conjunction, conditions, is_set, is_sum, length, term_of, total_length, without
from .search import Search
from .significance import STRAY_STEPS
from .tidying import tidied

SHORT = 2  # literals: a description that nothing richer could improve
_NEARLY_PURE_HARM = 6.0
_SHARE_BESIDE_THRESHOLDS = 0.3  # of the work, where the greedy search will have its turn too
_MOST_RULES_WITH_SUMS = 4
_TIE_BREAK = 1e-3  # the price of a literal, in steps, where only exactness counts


class Room(NamedTuple):
    """How large an exact description may be, and how much work may go into proving one smallest."""

    rules: int
    literals: int
    length: float  # in all, counted in plain literals
    work: int


SCREEN, IN_FULL = Room(14, 5, 50, 20_000), Room(40, 8, 150, 200_000)


def exact_rules(search: Search, room: Room) -> list[Conjunction]:
    """The shortest description of the sample that was found to fit, or no rules."""
    pool = search.pool
    # Among many states a proof seldom ends, so it is tried only where the greedy search finds that something fits.
    greedy = cache(partial(_greedy_exact_cover, search, room))
    if not is_small(int(search.sample.state_of.max()) + 1, len(pool.literals)) and not greedy():
        return []
    found = None if search.is_rich else _smallest_cover(pool, room)
    # Among flags alone, nothing is shorter than the smallest cover, and nothing fits if it does not.
    has_only_flags = not any(map(term_of, pool.literals))
    is_final = found is not None and (has_only_flags or 0 < total_length(found) <= SHORT)
    descriptions = [found] if is_final else [found, greedy()]
    tidy = (tidied(search.sample, rules, harm=1) for rules in descriptions if rules)
    return min((rules for rules in tidy if _said_length(rules) <= room.length), key=total_length, default=[])


def _smallest_cover(pool: Pool, room: Room) -> list[Conjunction] | None:
    """The fewest exact rules, then the fewest literals; no rules if none fit. None if neither is quickly proven."""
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
        work = Work(room.work * (_SHARE_BESIDE_THRESHOLDS if any(map(term_of, literals)) else 1))
        single = problem.one_term(work)
        if single and len(single[0]) <= room.literals:
            return [tuple(literals[index] for index in single[0])]
        terms = problem.minimum(work, room.literals, room.rules) or []
        return [tuple(literals[index] for index in term) for term in terms]
    return None


def _greedy_exact_cover(search: Search, room: Room) -> list[Conjunction]:
    """Exact rules, the widest first, if they fit. Unlike `_smallest_cover`, it searches thresholds and sets."""
    sample = search.sample
    price = _TIE_BREAK * sample.scales[0]
    all_hits = sample.weigh(sample.everywhere)[0]
    # A threshold is first placed where a few mistakes are allowed, or a rule would shrink to avoid them.
    lenient = Aim(_NEARLY_PURE_HARM, price, room.literals, is_strict=True)
    strict = lenient._replace(harm=2 * all_hits / sample.scales[1])
    rules: list[Conjunction] = []
    while left := sample.weigh(open_rows := sample.outside(rules))[0]:
        rule = search.refined(
            search.best_rule(open_rows, lenient._replace(price=price_for(sample, left))), open_rows, strict
        )
        hits, misses = sample.weigh(sample.inside(rule) & open_rows)
        if misses or not hits:
            rule = search.best_rule(open_rows, strict)
            hits, misses = sample.weigh(sample.inside(rule) & open_rows)
        # Later rules will be no wider, and a few of all the rules may turn out to be redundant.
        if not rule or misses or hits * (_most_rules([*rules, rule], room) + 2 - len(rules)) < left:
            return []
        # The rest would be fences around stray steps, which no judge accepts.
        if hits <= STRAY_STEPS * sample.scales[0] and left > 2 * hits and not sample.names_cases(rule):
            return []
        rules.append(rule)
        if _said_length(rules) > room.length + room.literals:
            return []
    for rule in reversed(rules):
        others = [other for other in rules if other != rule]
        rules = others + _shortened(search, rule, sample.outside(others), strict)
    for rule in sorted(rules, key=lambda rule: sample.weigh(sample.inside(rule))[0]):
        if not sample.weigh(sample.outside(others := [other for other in rules if other != rule]))[0]:
            rules = others
    return rules if len(rules) <= _most_rules(rules, room) else []


def _most_rules(rules: list[Conjunction], room: Room) -> int:
    """Enough sums can trace any table, and a reader learns nothing from them."""
    has_sums = any(is_sum(literal) for rule in rules for literal in rule)
    return _MOST_RULES_WITH_SUMS if has_sums else room.rules


def _said_length(rules: list[Conjunction]) -> float:
    """A long set takes little room, since it is cut short when it is said."""
    return sum(1 if is_set(literal) else length(literal) for rule in rules for literal in rule)


def _shortened(search: Search, rule: Conjunction, open_rows: Array, strict: Aim) -> list[Conjunction]:
    """The rule, if it is needed, without any literal that only makes up for a misplaced threshold."""
    if not search.sample.weigh(open_rows)[0]:
        return []
    for literal in reversed(rule):
        wider = without(rule, literal)
        shorter = search.refined(wider, open_rows, strict._replace(longest=conditions(wider)))
        inside = search.sample.inside(shorter)
        is_exact = not search.sample.weigh(open_rows & ~inside)[0] and not search.sample.weigh(inside)[1]
        if is_exact and len(shorter) < len(rule):
            return _shortened(search, shorter, open_rows, strict)
    return [rule]
