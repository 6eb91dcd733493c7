"""The search's terms as formulas, in which several denials of one column's categories are a single set."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from ... import bits
from ...bits import Array
from ...log.cases import Cases
from ...logic import literals
from ...logic.formulas import Formula, Is, Not, any_of
from ...logic.terms import Term


class Writer:
    def __init__(self, cases: Cases, on: Array) -> None:
        self._cases, self._on = cases, on
        self._literal = cache(cases.literal)
        self._values: dict[Term, list[int]] = defaultdict(list)
        for index, fluent in enumerate(cases.fluents):
            if isinstance(fluent, Is):
                self._values[fluent.term].append(index)

    def literals(self, term: Iterable[int], covered: int) -> tuple[Formula, ...]:
        """`covered` is the set of the ON states in which the term holds."""
        plain: list[Formula] = []
        denied: dict[Term, list[Formula]] = {}
        for literal in map(self._literal, sorted(term, key=literals.positive_first)):
            if isinstance(literal, Not) and isinstance(literal.part, Is):
                denied.setdefault(literal.part.term, []).append(literal.part)
            else:
                plain.append(literal)
        return (*plain, *(self._shorter_set(category, values, covered) for category, values in denied.items()))

    def _shorter_set(self, category: Term, denied: list[Formula], covered: int) -> Formula:
        """Says either which values the covered states have, or which they do not."""
        if len(denied) > 1:
            fluents, values = self._cases.fluents, self._values[category]
            has_value = bits.unpack(self._cases.states[self._on[bits.positions(covered)]], len(fluents))[:, values]
            present = np.flatnonzero(has_value.any(axis=0)).tolist()
            # Of a column outside the state, only the values that a question names are fluents.
            if len(present) <= len(denied) and has_value.any(axis=1).all():
                return any_of(fluents[values[index]] for index in present)
        return Not(any_of(denied))
