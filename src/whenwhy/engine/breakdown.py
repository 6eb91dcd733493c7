"""The scope's steps or episodes, split by the values of a term. This comes from the table, not the circuit."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import bits
from ..bits import Array
from ..log import dates, groups
from ..log.columns import Cells, Labels, Numbers
from ..log.evaluation import episode_values, is_about_episodes, values
from ..log.steps import Steps
from ..logic.formulas import TRUE
from ..logic.phrasing import number_text
from ..logic.terms import Term
from .counting import weights_at
from .inquiry import Inquiry

_MOST_VALUES = 40  # a number with more is split into ranges
_RANGES = 6
_SAMPLED_VALUES = 10_000


class Breakdown(NamedTuple):
    """The groups that occur. The arrays have an entry for each."""

    labels: Labels  # each group's name
    values: Array
    sizes: Array  # the steps or episodes behind each value
    counts: Array | None = None  # for a count, those of them that match

    def name(self, group: int) -> str:
        return self.labels.names[int(self.labels.codes[group])]

    def take(self, chosen: Array) -> "Breakdown":
        counts = None if self.counts is None else self.counts[chosen]
        return Breakdown(self.labels.take(chosen), self.values[chosen], self.sizes[chosen], counts)


def labels_of(steps: Steps, term: Term, in_ranges: bool) -> Labels:
    cells = values(steps, term)
    if dates.holds_dates(steps, term):
        return dates.as_moments(cells.as_labels())
    if in_ranges and isinstance(cells, Numbers):
        sample = cells.values[bits.spread(len(steps), _SAMPLED_VALUES)]
        if len(np.unique(sample)) > _MOST_VALUES:
            return _ranges(cells, sample[np.isfinite(sample)])
    return cells.as_labels()


def sizes(inquiry: Inquiry, labels: Labels, among: Array | None) -> Array:
    """For each label, the steps among some that have it, or the episodes with such a step. None is every step."""
    steps = inquiry.steps
    rows = present(among, labels)
    if inquiry.unit == "episodes":
        pairs = steps.episode_of[rows].astype(np.int64) * len(labels.names) + labels.codes[rows]
        return np.bincount(bits.distinct_keys(pairs)[0] % len(labels.names), minlength=len(labels.names))
    weights = weights_at(steps, rows)
    return groups.sums(Labels(labels.codes[rows], labels.names), weights).astype(np.int64)


def scope_mask(inquiry: Inquiry) -> Array | None:
    """None where the scope is the whole log, which saves a pass over it."""
    return None if inquiry.scope == TRUE else inquiry.in_scope


def present(among: Array | None, *columns: Cells) -> Array | slice:
    """An index for those of some rows at which no column is missing."""
    for column in columns:
        if (missing := column.missing) is not None:
            among = ~missing if among is None else among & ~missing
    return slice(None) if among is None else np.flatnonzero(among)


def observations(inquiry: Inquiry, term: Term) -> tuple[Cells, Array | None]:
    """A term's value for each step or for each episode, as the unit has it, and which of them are in scope."""
    steps, among = inquiry.steps, scope_mask(inquiry)
    if inquiry.unit == "steps":
        return values(steps, term), among
    in_scope = None if among is None else steps.episodes.having(among)
    if is_about_episodes(steps, term):
        return episode_values(steps, term), in_scope
    return values(steps, term).take(representatives(inquiry)), in_scope


def representatives(inquiry: Inquiry) -> Array:
    """Each episode's first step in scope. An episode with none gets some other step."""
    starts = inquiry.steps.episodes.starts[:-1]
    if inquiry.scope == TRUE:
        return starts
    rows = np.flatnonzero(inquiry.in_scope)
    return rows.take(np.searchsorted(rows, starts), mode="clip")


def representatives_in_groups(inquiry: Inquiry, labels: Labels) -> Array:
    """Each episode's first step in scope with each label, so that an episode counts in every group that it has."""
    rows = np.arange(len(inquiry.steps))[present(scope_mask(inquiry), labels)]
    pairs = inquiry.steps.episode_of[rows].astype(np.int64) * len(labels.names) + labels.codes[rows]
    changes = np.flatnonzero(np.diff(pairs, prepend=-1))
    firsts: Array = rows[changes[np.unique(pairs[changes], return_index=True)[1]]]
    return firsts


def occurring(names: Sequence[str], results: Array, sizes: Array, counts: Array | None = None) -> Breakdown:
    return Breakdown(Labels(np.arange(len(names)), names), results, sizes, counts).take(np.flatnonzero(sizes))


def _ranges(numbers: Numbers, sample: Array) -> Labels:
    """About equally full, between round numbers."""
    spread = float(np.subtract(*np.quantile(sample, [0.9, 0.1]))) or float(np.ptp(sample))
    digits = -int(np.floor(np.log10(spread / _RANGES)))
    edges = np.unique(np.quantile(sample.astype(float), np.arange(1, _RANGES) / _RANGES).round(digits))
    texts = list(map(number_text, edges))
    names = [f"under {texts[0]}", *(f"{low} to under {high}" for low, high in pairwise(texts)), f"{texts[-1]} or more"]
    codes = np.searchsorted(edges.astype(numbers.values.dtype), numbers.values, side="right")
    return Labels(np.where(np.isnan(numbers.values), -1, codes), names)
