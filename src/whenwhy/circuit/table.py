"""Counts from the table of cases, for what the circuit does not carry."""

from collections.abc import Iterable

import numpy as np

from .. import bits
from ..bits import Array
from ..log.cases import Cases
from ..logic import literals

_WORDS_AT_ONCE = 1 << 16  # which stay in the processor's cache


class Table:
    """Sets of models, as rows of words. A count costs a word for every 64 models, for each variable."""

    def __init__(self, cases: Cases) -> None:
        self._having = bits.transpose(cases.assignments(), cases.variables)
        self._everything = self.chosen(np.ones(len(cases.steps), bool))
        # Steps are summed a binary digit at a time.
        places = range(int(cases.steps.max()).bit_length())
        self._with_digit = [self.chosen(cases.steps & (1 << place) != 0) for place in places]

    @staticmethod
    def chosen(mask: Array) -> Array:
        words: Array = bits.as_words(bits.pack(mask[None]))[0]
        return words

    def satisfying(self, cube: Iterable[int]) -> Array:
        models = self._everything.copy()
        for code in cube:
            true = self._having[literals.variable(code)]
            models &= true if literals.is_positive(code) else ~true
        return models

    def count(self, models: Array, in_steps: bool = False) -> tuple[int, Array]:
        """As `Circuit.count`."""
        total, by_variable = 0, np.zeros(len(self._having), np.int64)
        rows = max(1, _WORDS_AT_ONCE // len(models))
        for place, having_digit in enumerate(self._with_digit if in_steps else [self._everything]):
            counted = models & having_digit
            total += int(bits.count(counted)) << place
            for first in range(0, len(by_variable), rows):
                by_variable[first : first + rows] += bits.count(self._having[first : first + rows] & counted) << place
        return total, by_variable
