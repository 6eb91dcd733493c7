"""What is in a log, and whether a column of it gives the action away."""

from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...circuit.compiled import Compiled
from ...log.columns import Cells, Numbers, as_written
from ...log.evaluation import holds
from ...log.steps import Steps
from ...logic.formulas import TRUE
from ...logic.queries import Describe
from ..extent import Extent
from ..inquiry import Inquiry
from ..witnesses import Case, ruled_out, varying_state

_GIVEAWAY = 0.95  # the share of a blind guess's mistakes that one column must put right
_SAMPLED_STEPS = 20_000


class Profile(NamedTuple):
    extent: Extent
    compiled: Compiled
    mixed_states: int  # as the fluents tell states apart
    allowed: int
    impossible: tuple[Case, ...]
    giveaways: dict[str, float]  # columns, with the share of steps whose action they tell
    bounds: dict[str, tuple[float, float]]  # of each numeric column


def evaluate(compiled: Compiled, query: Describe, in_full: bool) -> Profile:
    log, steps = compiled.log, compiled.log.steps
    numbers = {name: column.values for name, column in steps.columns.items() if isinstance(column, Numbers)}
    return Profile(
        extent=Inquiry(compiled, TRUE, query.scope).extent,
        compiled=compiled,
        mixed_states=int(np.count_nonzero(np.bincount(log.cases.state_of) > 1)),
        allowed=compiled.allowed(TRUE)[0],
        impossible=ruled_out(compiled, holds(steps, TRUE))[0],
        giveaways=_giveaways(steps, varying_state(log)) if steps.origin.used else {},
        bounds={
            name: (as_written(np.fmin.reduce(values)), as_written(np.fmax.reduce(values)))
            for name, values in numbers.items()
        },
    )


def _giveaways(steps: Steps, state: list[str]) -> dict[str, float]:
    """Judged on a sample, which is all of a small log."""
    rows = bits.spread(len(steps), _SAMPLED_STEPS)
    action = steps.action.codes[rows].astype(np.int64)
    weights = np.ones(len(rows)) if steps.weights is None else steps.weights[rows].astype(float)
    weights /= weights.sum()
    shares = {name: _told(steps.columns[name].take(rows), action, weights) for name in state if len(state) > 1}
    # A score for each action, such as Q-values, tells the action by which is highest.
    names = steps.action.names
    for stem in {name.removesuffix(names[0]) for name in state if name.endswith(names[0])}:
        if all(stem + name in state for name in names):
            scores = [steps.columns[stem + name].take(rows).as_numbers().values for name in names]
            shares[f"{stem}*"] = float(weights @ (np.argmax(scores, axis=0) == action))
    guess = np.bincount(action, weights).max()
    enough = guess + _GIVEAWAY * (1 - guess) + 1e-9
    return {name: round(share, 9) for name, share in sorted(shares.items()) if share > enough}


def _told(column: Cells, action: Array, weights: Array) -> float:
    """The share of steps that have the usual action for their value. Nothing, if values seldom repeat."""
    labels, size = column.as_labels(), int(action.max()) + 1
    pairs, pair = bits.distinct_keys((labels.codes.astype(np.int64) + 1) * size + action)
    starts = np.flatnonzero(np.diff(pairs // size, prepend=-1))
    return float(np.maximum.reduceat(np.bincount(pair, weights), starts).sum()) if 5 * len(starts) <= len(action) else 0
