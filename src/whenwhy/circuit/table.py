"""Counts from the table of cases, for what the circuit does not carry."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..log.cases import Cases
from ..logic import literals

_WORD = 64
_WORDS_AT_ONCE = 1 << 16  # which stay in the processor's cache


class _Part(NamedTuple):
    """Some models, in some of the table's words, that each count for their word's weight."""

    words: Array | slice
    models: Array
    weights: Array


class Table:
    """Sets of models, as rows of words. A count costs a word for every 64 models, for each variable."""

    def __init__(self, cases: Cases) -> None:
        # In order of their steps, most words hold models with the same steps. The excess is summed bit by bit.
        self._order = np.argsort(bits.narrowed(cases.steps), kind="stable")
        self._having = bits.transpose(cases.assignments(self._order), cases.variables)
        steps = cases.steps[self._order]
        least = steps[::_WORD]
        excess = steps - least.repeat(_WORD)[: len(steps)]
        self._everything = _as_set(steps > 0)
        self._model_parts = [_Part(slice(None), self._everything, np.ones_like(least))]
        self._step_parts = [_Part(slice(None), self._everything, least)]
        for place in range(int(excess.max()).bit_length()):
            models = _as_set(excess & (1 << place) != 0)
            words = np.flatnonzero(models) if np.count_nonzero(models) < len(models) / 4 else slice(None)
            self._step_parts.append(_Part(words, models[words], np.full(len(models), 1 << place)[words]))

    def chosen(self, mask: Array) -> Array:
        return _as_set(mask[self._order])

    def satisfying(self, cube: Iterable[int]) -> Array:
        models = self._everything.copy()
        for code in cube:
            true = self._having[literals.variable(code)]
            models &= true if literals.is_positive(code) else ~true
        return models

    def count(self, models: Array, in_steps: bool = False) -> tuple[int, Array]:
        """As `Circuit.count`."""
        total, by_variable = 0, np.zeros(len(self._having), np.int64)
        block = max(1, _WORDS_AT_ONCE // len(models))
        for words, part, weights in self._step_parts if in_steps else self._model_parts:
            counted = models[words] & part
            total += int(np.bitwise_count(counted) @ weights)
            for first in range(0, len(by_variable), block):
                rows = slice(first, first + block)
                by_variable[rows] += np.bitwise_count(self._having[rows, words] & counted) @ weights
        return total, by_variable


def _as_set(mask: Array) -> Array:
    words: Array = bits.as_words(bits.pack(mask[None]))[0]
    return words
