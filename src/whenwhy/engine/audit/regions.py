"""Rules for a target, searched on few enough steps that an audit can afford a dozen searches."""

from dataclasses import replace

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Labels, LazyNames
from ...log.evaluation import holds
from ...log.log import Log
from ...log.steps import Episodes, Role, Steps
from ...logic.formulas import TRUE, Formula, all_of, any_of
from ..rules import explain

Literals = tuple[Formula, ...]

_ROWS = 12_000
_TARGET_ROWS = 600  # a rare target keeps so many of its steps


def regions(log: Log, target: Array, rest: Array, about: Formula = TRUE) -> list[Literals]:
    """The one with most of the target first."""
    hits, misses = np.flatnonzero(target), np.flatnonzero(rest)
    rate = _ROWS / max(len(hits) + len(misses), 1)
    if rate >= 1 / 2 or log.steps.weights is not None:
        return [rule.literals for rule in explain(log, target, rest, about=about).rules]
    hit_rate = min(max(rate, _TARGET_ROWS / max(len(hits), 1)), 1)
    rows = np.union1d(_some(hits, hit_rate), _some(misses, rate))
    found = _regions_among(log, rows, target, about)
    if found and hit_rate > 2 * rate:
        # Too few of the rest lie near a small region to show where it ends, so it is searched again with more.
        near = np.flatnonzero(rest & holds(log.steps, any_of(map(all_of, found))))
        found = _regions_among(
            log, np.union1d(rows, _some(near, min(hit_rate, _ROWS / max(len(near), 1)))), target, about
        )
    return found


def homes(log: Log, one: Array, other: Array) -> list[Literals]:
    """Where one stretch of a log is, rather than another. A stretch is one long run, so its steps are shuffled."""
    rows = np.flatnonzero(one | other)
    rows = np.random.default_rng(0).permutation(rows[bits.spread(len(rows), _ROWS // 2)])
    excerpt = replace(log, steps=_excerpt(log.steps, rows, episode_of=np.arange(len(rows))))
    explanation = explain(excerpt, one[rows], other[rows])
    return [rule.literals for rule in explanation.rules if explanation.beats_chance]


def _some(rows: Array, rate: float) -> Array:
    return rows.take(bits.spread(len(rows), round(rate * len(rows))))


def _regions_among(log: Log, rows: Array, target: Array, about: Formula) -> list[Literals]:
    excerpt = replace(log, steps=_excerpt(log.steps, rows, log.steps.episode_of[rows]))
    return [rule.literals for rule in explain(excerpt, target[rows], ~target[rows], about=about).rules]


def _excerpt(steps: Steps, rows: Array, episode_of: Array) -> Steps:
    starts = np.flatnonzero(np.diff(episode_of, prepend=-1, append=-1))
    size = len(starts) - 1
    episodes = Episodes(starts, LazyNames(size, str), Labels(np.zeros(size, int), [steps.origin.name]))
    names = steps.having_role(Role.STATE, Role.TASK)
    columns, roles = (
        {name: steps.columns[name].take(rows) for name in names},
        {name: steps.roles[name] for name in names},
    )
    return Steps(steps.action.take(rows), columns, roles, episodes, steps.origin)
