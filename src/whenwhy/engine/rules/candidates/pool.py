"""The literals that a search starts from, with the rows at which each holds."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from ....bits import Array
from ....log.columns import Flags
from ....logic.formulas import Flag, Formula, Missing, negate
from ....logic.terms import Column
from ..literals import columns_of
from ..sample import Sample
from .cuts import starting_cuts
from .sets import single_values, special_numbers

_MOST_LITERALS = 400  # that a beam looks at
_ALL_CUTS, _MOST_CUTS, _FEWEST_CUTS = 120, 16, 6  # to start from: of all the columns, and of one
_SUMMED_COLUMNS = 10

Awkwardness = Callable[[Formula], int]


class Pool:
    """Literals that read most naturally come first, and win ties."""

    def __init__(self, sample: Sample, atoms: Iterable[Formula], awkwardness: Awkwardness) -> None:
        self.sample, self.awkwardness = sample, awkwardness
        self.atoms = list(atoms)
        signed = sorted((literal for atom in self.atoms for literal in (atom, negate(atom))), key=awkwardness)
        distinct: dict[bytes, Formula] = {}
        for literal in signed:
            distinct.setdefault(sample.where(literal).tobytes(), literal)
        for useless in (sample.everywhere, np.zeros_like(sample.everywhere)):
            distinct.pop(useless.tobytes(), None)
        self.literals = list(distinct.values())
        self.sets = np.frombuffer(b"".join(distinct), np.uint64).reshape(-1, len(sample.everywhere))

    @cached_property
    def _leans(self) -> Array:
        """How much each literal tells alone."""
        all_hits, all_misses = self.sample.weigh(self.sample.everywhere)
        hits, misses = (self.sample.weigh(self.sets) / (all_hits, all_misses)).T
        leans: Array = np.abs(hits - misses) / np.sqrt((hits + misses) * (2 - hits - misses) + 1e-3)
        return leans

    @cached_property
    def _by_columns(self) -> list[list[int]]:
        """The literals of each column, or pair of columns, from the one that tells most."""
        groups: dict[tuple[str, ...], list[int]] = {}
        for index in np.argsort(-self._leans, kind="stable").tolist():
            groups.setdefault(columns_of(self.literals[index]), []).append(index)
        return list(groups.values())

    @cached_property
    def shortlist(self) -> tuple[list[Formula], Array]:
        """The literals of the columns that tell most, and their sets."""
        if len(self.literals) <= _MOST_LITERALS:
            return self.literals, self.sets
        chosen = sorted([index for group in self._by_columns for index in group][:_MOST_LITERALS])
        return [self.literals[index] for index in chosen], self.sets[chosen]

    @cached_property
    def summable(self) -> list[str]:
        """The numbers that tell most, in the log's order."""
        quantities = self.sample.quantities
        ranked = dict.fromkeys(name for group in self._by_columns for name in columns_of(self.literals[group[0]]))
        best = set([name for name in ranked if name in quantities][:_SUMMED_COLUMNS])
        return [name for name in quantities if name in best]


def plain_atoms(sample: Sample) -> Iterator[Formula]:
    """About one column each."""
    cuts = int(np.clip(_ALL_CUTS // max(len(sample.quantities), 1), _FEWEST_CUTS, _MOST_CUTS))
    for term in sample.terms:
        cells = sample.cells(term)
        if sample.is_category(term):
            yield from single_values(sample, term)
        elif isinstance(cells, Flags) and isinstance(term, Column):
            yield Flag(term.name)
        else:
            yield from starting_cuts(sample, term, cuts)
            yield from special_numbers(sample, term)
        if cells.missing is not None and isinstance(term, Column):
            yield Missing(term.name)
