"""Finds rules one at a time: a beam search among a pool of literals, then the best form of each literal in its rule."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...bits import Array
from ...logic.formulas import Formula
from ...logic.terms import Column, Term
from .beam import Aim, best_conjunction
from .candidates.cuts import best_cut, best_range, hull
from .candidates.linear import best_sum
from .candidates.pool import Pool
from .candidates.sets import acts_as_code, best_sets
from .literals import (
    VALUE_LENGTH,
    Conjunction,
    conditions,
    is_cut,
    is_difference,
    is_set,
    is_sum,
    length,
    rule_length,
    term_of,
    without,
)

_REFINEMENTS = 3
_SET_TERMS = 12
_COVERED_WEIGHT = 1e-4  # of a row that another rule has, so that a rule is as wide as it can be


class Search:
    """With `is_rich`, it also looks for weighted sums, and for sets of whole numbers."""

    def __init__(self, pool: Pool, is_rich: bool) -> None:
        self.pool, self.sample, self.is_rich = pool, pool.sample, is_rich
        self.has_sums = is_rich and len(pool.summable) > 1
        self._best_rules: dict[tuple[bytes, Aim], Conjunction] = {}
        self._sums: dict[tuple[bytes, float], Term | None] = {}

    def worth(self, rule: Conjunction, open_rows: Array, aim: Aim) -> float:
        hits, misses = self.sample.weigh(self.sample.inside(rule) & open_rows).tolist()
        return float(hits - aim.harm * misses - aim.price * rule_length(rule))

    def best_rule(self, open_rows: Array, aim: Aim) -> Conjunction:
        """The rule that is worth most among some rows, as far as the search can tell. It may be worth nothing."""
        if self.sample.weigh(open_rows)[0] <= aim.price:
            return ()
        key = open_rows.tobytes(), aim
        if key not in self._best_rules:
            fitted = self._sum(open_rows, aim)
            sums = self.cuts([fitted], open_rows, open_rows, aim) if fitted else []
            starts = [self._beam([*self._proposals(open_rows, aim), *sums], open_rows, aim)]
            # A sum that is poor alone may be the first of two that fence the target in.
            starts += [(cut,) for cut in sums]
            rules = [self.refined(start, open_rows, aim) for start in dict.fromkeys(starts)]
            self._best_rules[key] = max(rules, key=lambda rule: self.worth(rule, open_rows, aim))
        return self._best_rules[key]

    def refined(self, rule: Conjunction, open_rows: Array, aim: Aim) -> Conjunction:
        """The rule after each literal has been fitted to the others, until none changes."""
        for _ in range(_REFINEMENTS):
            before = self.sample.inside(rule)
            for literal in rule:
                rule = self._best_of(rule, self._replacing(rule, literal, open_rows, aim), open_rows, aim)
            longer = [(*rule, literal) for literal in self._additions(rule, open_rows, aim)]
            rule = self._best_of(rule, longer, open_rows, aim)
            if np.array_equal(before, self.sample.inside(rule)):
                break
        return rule

    @cached_property
    def _lengths(self) -> list[float]:
        return [length(literal) for literal in self.pool.shortlist[0]]

    @cached_property
    def _set_terms(self) -> list[Term]:
        terms = dict.fromkeys(filter(None, map(term_of, self.pool.shortlist[0])))
        sample = self.sample
        chosen = [term for term in terms if sample.is_category(term) or (self.is_rich and acts_as_code(sample, term))]
        return chosen[:_SET_TERMS]

    def _proposals(self, open_rows: Array, aim: Aim) -> Iterator[Formula]:
        """Literals that the pool cannot hold in advance, since they depend on which rows are left."""
        region = self.sample.mask(open_rows)
        hits, misses = self.sample.weigh(open_rows)
        for term in self._set_terms:
            # Values that merely lean to the target may make a good rule together with another literal.
            for harm in (aim.harm, hits / max(misses, 1)):
                yield from best_sets(self.sample, term, region, harm, aim.price * VALUE_LENGTH, aim.is_strict)
        gains = self.sample.hits - aim.harm * self.sample.misses
        for term in self.fine_terms:
            yield from best_range(self.sample, term, region, gains)
            yield from hull(self.sample, term, region)

    def _beam(self, proposed: list[Formula], open_rows: Array, aim: Aim) -> Conjunction:
        literals, sets = self.pool.shortlist
        literals, sets = literals + proposed, np.vstack([sets, *map(self.sample.where, proposed)])
        prices = aim.price * np.array([*self._lengths, *map(length, proposed)])
        return tuple(literals[index] for index in best_conjunction(self.sample, sets, prices, open_rows, aim))

    def _best_of(self, rule: Conjunction, others: list[Conjunction], open_rows: Array, aim: Aim) -> Conjunction:
        """A tie goes to the earliest of the others."""
        fitting = [other for other in others if conditions(other) <= aim.longest]
        return max([*fitting, rule], key=lambda other: self.worth(other, open_rows, aim)) if fitting else rule

    def _replacing(self, rule: Conjunction, literal: Formula, open_rows: Array, aim: Aim) -> list[Conjunction]:
        others = without(rule, literal)
        inside = self.sample.inside(others)
        term = term_of(literal)
        found: list[Formula] = []
        if term is not None and is_set(literal) and term in self._set_terms:
            found += self._sets([term], inside & open_rows, aim)
        if term is not None and is_cut(literal):
            # A relation gives way to a threshold on the difference only if that is worth its greater length.
            found += self.cuts([term], inside, open_rows, aim)
            may_be_sum = is_sum(literal) or not (is_difference(term) or any(map(is_sum, rule)))
            if may_be_sum and (fitted := self._sum(inside & open_rows, aim)):
                found += self.cuts([fitted], inside, open_rows, aim)
        shorter = [others] if others else []
        return shorter + [(*others, other) for other in found if other not in rule]

    def _additions(self, rule: Conjunction, open_rows: Array, aim: Aim) -> list[Formula]:
        whole = self.sample.inside(rule)
        inside = whole & open_rows
        if not rule or not self.sample.weigh(inside)[1]:
            return []
        terms = [term for literal in rule if is_cut(literal) and (term := term_of(literal))]
        found: list[Formula] = []
        if conditions(rule) < aim.longest:
            literals, sets = self.pool.shortlist
            found += self._sets(self._set_terms, inside, aim)
            if literals:
                found.append(literals[int((self.sample.weigh(inside & sets) @ (1, -aim.harm)).argmax())])
            # The pool's cuts may all miss a narrow region.
            terms += [*self.fine_terms, *filter(None, [self._sum(inside, aim)])]
        found += self.cuts(list(dict.fromkeys(terms)), whole, open_rows, aim)
        return [literal for literal in found if literal not in rule]

    @cached_property
    def fine_terms(self) -> list[Term]:
        """The numbers with too many values for the pool to have every cut."""
        return [Column(name) for name in self.pool.summable if not self.sample.is_coarse(Column(name))]

    def _sets(self, terms: list[Term], rows: Array, aim: Aim) -> list[Formula]:
        region, price = self.sample.mask(rows), aim.price * VALUE_LENGTH
        return [
            found for term in terms for found in best_sets(self.sample, term, region, aim.harm, price, aim.is_strict)
        ]

    def cuts(self, terms: list[Term], inside: Array, open_rows: Array, aim: Aim) -> list[Formula]:
        if not terms:
            return []
        sample = self.sample
        gains = (sample.hits - aim.harm * sample.misses) * np.where(sample.mask(open_rows), 1, _COVERED_WEIGHT)
        region = sample.mask(inside)
        return [cut for term in terms if (cut := best_cut(sample, term, region, gains))]

    def _sum(self, rows: Array, aim: Aim) -> Term | None:
        if not self.has_sums:
            return None
        key = rows.tobytes(), aim.harm
        if key not in self._sums:
            self._sums[key] = best_sum(self.sample, self.pool.summable, self.sample.mask(rows), aim.harm, aim.price)
        return self._sums[key]
