"""Some steps of a log, merged where they are alike, with each column as ranks: what the ranking of columns searches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log import groups
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.evaluation import values
from ...log.steps import Steps
from ...logic.terms import Term

_ROWS, _REPEATING_ROWS = 10_000, 100_000  # more steps are affordable where they merge
_CELLS, _LEAST_ROWS = 4_000_000, 2_000
_RARE_ROWS = 200  # a rare outcome keeps this many of its steps
_OWN_CLASSES = 16  # rarer outcomes share as many classes again


class Feature(NamedTuple):
    """A term's value in each case."""

    term: Term
    cells: Cells
    ranks: Array  # from 0, among its distinct values; a missing value comes first
    size: int

    @classmethod
    def of(cls, term: Term, cells: Cells) -> "Feature":
        if isinstance(cells, Numbers):
            distinct, ranks = np.unique(np.where(np.isnan(cells.values), -np.inf, cells.values), return_inverse=True)
        else:
            distinct, ranks = bits.distinct_keys(cells.as_labels().codes.astype(np.intp) + 1)
        return cls(term, cells, ranks, len(distinct))

    @property
    def is_category(self) -> bool:
        return isinstance(self.cells, Labels) or (isinstance(self.cells, Flags) and self.size > 2)

    def is_copy_of(self, other: "Feature") -> bool:
        """Whether the two are one column under different names for its values, or in different units."""
        if self.size != other.size:
            return False
        theirs = np.zeros(self.size, np.intp)
        theirs[self.ranks] = other.ranks
        keeps_order = self.is_category or other.is_category or (np.abs(np.diff(theirs)) == 1).all()
        return bool(keeps_order and (theirs[self.ranks] == other.ranks).all())


@dataclass(frozen=True, eq=False)
class Sample:
    """A case is all the sampled steps with the same values and the same outcome."""

    rows: Array  # in order
    case_of: Array  # for each of the rows
    features: Sequence[Feature]  # those that vary
    outcomes: Array  # for each case
    class_of: Array  # for each outcome: a few classes, the most frequent first
    seen: Array  # for each case, its sampled steps
    steps: Array  # and the steps of the scope that it stands for

    @classmethod
    def draw(cls, steps: Steps, outcome: Labels, among: Array, terms: Sequence[Term]) -> "Sample":
        """`outcome` is known at every row `among`, of which there is at least one."""
        rows = np.flatnonzero(among)
        affordable = max(_CELLS // max(len(terms), 1), _LEAST_ROWS)
        sample = cls._of(steps, outcome, rows, terms, min(_ROWS, affordable))
        if len(sample.rows) < len(rows) and 4 * len(sample.seen) < len(sample.rows) < affordable:
            return cls._of(steps, outcome, rows, terms, min(_REPEATING_ROWS, affordable))
        return sample

    @classmethod
    def _of(cls, steps: Steps, outcome: Labels, rows: Array, terms: Sequence[Term], most: int) -> "Sample":
        codes = outcome.codes[rows]
        totals = np.bincount(codes, None if steps.weights is None else steps.weights[rows], len(outcome.names))
        place = np.argsort(np.argsort(-totals, kind="stable"))
        class_of = np.where(place < _OWN_CLASSES, place, _OWN_CLASSES + place % _OWN_CLASSES).astype(np.uint8)
        rows = rows[_chosen(class_of[codes], most)]

        columns = [values(steps, term).take(rows) for term in terms]
        case_of = groups.distinct([outcome.take(rows), *columns], len(rows))
        first = np.unique(case_of, return_index=True)[1]
        features = [Feature.of(term, cells.take(first)) for term, cells in zip(terms, columns, strict=True)]
        outcomes = outcome.codes[rows[first]].astype(np.intp)
        seen = np.bincount(case_of, None if steps.weights is None else steps.weights[rows]).astype(float)
        classes = class_of[outcomes]
        scale = np.bincount(class_of, totals)[classes] / np.bincount(classes, seen)[classes]
        varying = [feature for feature in features if feature.size > 1]
        return cls(rows, case_of, varying, outcomes, class_of, seen, seen * scale)

    @property
    def classes(self) -> Array:
        classes: Array = self.class_of[self.outcomes].astype(np.intp)
        return classes

    def cells(self, columns: Sequence[int]) -> Array:
        """Numbers the cases from 0, alike where all these features are."""
        chosen = (self.features[column] for column in columns)
        return groups.distinct((Labels(one.ranks, ("",) * one.size) for one in chosen), len(self.seen))

    def is_settled_by(self, cells: Array) -> bool:
        """Whether the cases of each cell all have one outcome."""
        outcome = np.zeros(len(cells), np.intp)
        outcome[cells] = self.outcomes
        return bool((outcome[cells] == self.outcomes).all())


def _chosen(classes: Array, most: int) -> Array:
    """About `most` positions, evenly spread, and more for the classes that would be left with too few."""
    chosen = bits.spread(len(classes), most)
    if len(chosen) == len(classes):
        return chosen
    kept = np.bincount(classes[chosen], minlength=int(classes.max()) + 1)
    parts = [chosen[kept[classes[chosen]] >= _RARE_ROWS]]
    for rare in np.flatnonzero(kept < _RARE_ROWS).tolist():
        members = np.flatnonzero(classes == rare)
        parts.append(members[bits.spread(len(members), _RARE_ROWS)])
    return np.sort(np.concatenate(parts))
