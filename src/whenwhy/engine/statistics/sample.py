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
from ..counting import weights_at

_ROWS, _REPEATING_ROWS = 10_000, 100_000  # more steps are affordable where they merge
_NARROW_CELLS = 60_000  # or where there are few columns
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
    weights: Array | None  # for each of them, its sampled steps, if the log holds counts
    case_of: Array  # for each of the rows
    features: Sequence[Feature]  # those that vary
    outcomes: Array  # for each case
    class_of: Array  # for each outcome: a few classes, the most frequent first
    seen: Array  # for each case, its sampled steps
    steps: Array  # and the steps of the scope that it stands for

    @classmethod
    def draw(
        cls, steps: Steps, outcome: Labels, among: Array, terms: Sequence[Term], asked: Term | None = None
    ) -> "Sample":
        """`outcome` is known at every row `among`, of which there is at least one.

        A rare outcome gets more than its share of the sample, as does the rare side of an `asked` flag.
        """
        rows = np.flatnonzero(among)
        totals = groups.sums(outcome.take(rows), weights_at(steps, rows))
        place = np.argsort(np.argsort(-totals, kind="stable"))
        class_of = np.where(place < _OWN_CLASSES, place, _OWN_CLASSES + place % _OWN_CLASSES).astype(np.uint8)
        kinds = 2 * class_of[outcome.codes[rows]]
        if asked is not None and isinstance(flags := values(steps, asked), Flags):
            kinds += flags.true[rows]

        def of_size(most: int) -> "Sample":
            chosen, weights, scale = _chosen(kinds, weights_at(steps, rows), most)
            columns = [values(steps, term).take(rows[chosen]) for term in terms]
            outcomes = outcome.take(rows[chosen])
            case_of = groups.distinct([outcomes, *columns], len(chosen))
            first = np.unique(case_of, return_index=True)[1]
            features = [Feature.of(term, cells.take(first)) for term, cells in zip(terms, columns, strict=True)]
            seen = np.bincount(case_of, weights).astype(float)
            return cls(
                rows=rows[chosen],
                weights=weights,
                case_of=case_of,
                features=[feature for feature in features if feature.size > 1],
                outcomes=outcomes.codes[first].astype(np.intp),
                class_of=class_of,
                seen=seen,
                steps=seen * scale[first],
            )

        affordable = max(_CELLS // max(len(terms), 1), _LEAST_ROWS)
        sample = of_size(min(max(_ROWS, _NARROW_CELLS // max(len(terms), 1)), affordable))
        if 4 * len(sample.seen) < len(sample.rows) < min(len(rows), affordable):
            return of_size(min(_REPEATING_ROWS, affordable))
        return sample

    @property
    def classes(self) -> Array:
        classes: Array = self.class_of[self.outcomes].astype(np.intp)
        return classes

    def cells(self, columns: Sequence[int]) -> Array:
        """Numbers the cases from 0, alike where all these features are."""
        chosen = (self.features[column] for column in columns)
        return groups.distinct((Labels(one.ranks, ("",) * one.size) for one in chosen), len(self.seen))


def is_settled(cells: Array, outcomes: Array) -> bool:
    """Whether each cell has just one outcome."""
    outcome = np.zeros(len(cells), outcomes.dtype)
    outcome[cells] = outcomes
    return bool((outcome[cells] == outcomes).all())


def _chosen(kinds: Array, weights: Array | None, most: int) -> tuple[Array, Array | None, Array]:
    """About `most` positions, each with its weight and the factor by which its kind was thinned out."""
    if len(kinds) <= most:
        return np.arange(len(kinds)), weights, np.ones(len(kinds))
    if weights is not None:  # steps are drawn, since leaving out whole rows would make up a pattern
        drawn = np.searchsorted(np.cumsum(weights), bits.spread(int(weights.sum()), most), side="right")
        chosen, counts = np.unique(drawn, return_counts=True)
        return chosen, counts, np.full(len(chosen), weights.sum() / counts.sum())
    chosen, totals = bits.spread(len(kinds), most), np.bincount(kinds)
    is_rare = np.bincount(kinds[chosen], minlength=len(totals)) < _RARE_ROWS
    parts = [chosen[~is_rare[kinds[chosen]]]]
    for rare in np.flatnonzero(is_rare & (totals > 0)).tolist():
        members = np.flatnonzero(kinds == rare)
        parts.append(members[bits.spread(len(members), _RARE_ROWS)])
    chosen = np.sort(np.concatenate(parts))
    return chosen, None, totals[kinds[chosen]] / np.bincount(kinds[chosen])[kinds[chosen]]
