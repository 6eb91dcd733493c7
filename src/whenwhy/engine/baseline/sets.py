"""Categories in a baseline: what the search says of one column becomes a single set of its values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from ... import bits
from ...bits import Array
from ...log.cases import Cases
from ...log.columns import natural_key
from ...logic import literals
from ...logic.formulas import Formula, Is, Missing, Not, any_of
from ...logic.terms import Column, Term
from .separation import Separation


def needs_coded_columns(cases: Cases, is_on: Array) -> bool:
    """Whether some ON state and some OFF state differ in no fluent."""
    if not cases.coded:
        return False
    pattern = bits.distinct_rows(bits.extended(cases.states, len(cases.fluents), []))[1]
    return bool(np.isin(pattern[is_on], pattern[~is_on]).any())


def with_coded_columns(cases: Cases, on: Array, off: Array, penalty: Sequence[int]) -> tuple[Separation, list[str]]:
    """The problem with more literals, for the columns that have no fluents, and the column of each of those.

    A column has its digits, which tell any two values apart, and a literal for the values that no OFF state has.
    """
    never_off = np.array([~np.isin(column.codes, column.codes[off]) for column in cases.coded.values()])
    on_sets, off_sets = (
        np.vstack([cases.literal_sets(states, with_digits=True), bits.as_words(bits.pack(never_off[:, states]))])
        for states in (on, off)
    )
    columns = [name for name, _ in cases.digits for _ in (True, False)] + list(cases.coded)
    least_natural = [max(penalty, default=0) + 1] * len(columns)
    return Separation(on_sets, off_sets, len(on), len(off), [*penalty, *least_natural]), columns


class Writer:
    """Turns the search's terms into formulas. `coded` has the column of each literal past those of the fluents."""

    def __init__(self, cases: Cases, on: Array, coded: Sequence[str]) -> None:
        self._cases, self._on = cases, on
        self._coded = dict(enumerate(coded, literals.of(len(cases.fluents))))
        self._literal = cache(cases.literal)
        self._values: dict[Term, list[int]] = defaultdict(list)
        for index, fluent in enumerate(cases.fluents):
            if isinstance(fluent, Is):
                self._values[fluent.term].append(index)

    def literals(self, term: Iterable[int], covered: int) -> tuple[Formula, ...]:
        """`covered` is the set of the ON states in which the term holds."""
        plain: list[Formula] = []
        denied: dict[Term, list[Formula]] = {}
        columns: dict[str, None] = {}
        for code in sorted(term, key=literals.positive_first):
            if code in self._coded:
                columns[self._coded[code]] = None
            elif isinstance(literal := self._literal(code), Not) and isinstance(literal.part, Is):
                denied.setdefault(literal.part.term, []).append(literal.part)
            else:
                plain.append(literal)
        if not columns and not denied:
            return tuple(plain)
        states = self._on[bits.positions(covered)]
        sets = [self._coded_set(name, states) for name in columns]
        sets += [self._shorter_set(category, values, states) for category, values in denied.items()]
        return (*sets, *plain)

    def _shorter_set(self, category: Term, denied: list[Formula], states: Array) -> Formula:
        """Says either which values these states have, or which they do not."""
        fluents, values = self._cases.fluents, self._values[category]
        has_value = bits.unpack(self._cases.states[states], len(fluents))[:, values]
        present = np.flatnonzero(has_value.any(axis=0)).tolist()
        # Of a column outside the state, only the values that a question names are fluents.
        if len(denied) >= max(2, len(present)) and has_value.any(axis=1).all():
            return any_of(fluents[values[index]] for index in present)
        return Not(any_of(denied))

    def _coded_set(self, name: str, states: Array) -> Formula:
        column = self._cases.coded[name]
        codes = np.unique(column.codes[states]).tolist()
        values = sorted((column.names[code] for code in codes if code >= 0), key=natural_key)
        options: list[Formula] = [Is(Column(name), value) for value in values]
        if codes[0] < 0:
            options.append(Missing(name))
        return any_of(options)
