"""What is in a log, and whether a column of it gives the action away."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .. import bits
from ..circuit.compiled import Compiled, Counts
from ..circuit.encoding import impossible_states
from ..logs.log import Log
from . import cases
from .findings import Case

_GIVEAWAY = 0.95  # the share of a blind guess's mistakes that one column must put right


class Profile(NamedTuple):
    total: Counts
    actions: dict[str, Counts]
    mixed_states: int
    allowed: int
    impossible: tuple[Case, ...]
    giveaways: tuple[tuple[str, float], ...]  # columns, with the share of steps whose action they tell


def profile(compiled: Compiled) -> Profile:
    log = compiled.log
    ruled_out = np.isin(log.state_of, impossible_states(log, compiled.encoding))
    return Profile(
        total=compiled.whole.total,
        actions=compiled.by_action(compiled.whole),
        mixed_states=int(np.count_nonzero(np.bincount(log.state_of) > 1)),
        allowed=compiled.allowed(None)[0],
        impossible=cases.whole_states(log, np.bincount(log.state_of, log.steps * ruled_out), 3, ruled_out),
        giveaways=tuple(_giveaways(log).items()) if log.origin.used else (),
    )


def _giveaways(log: Log) -> dict[str, float]:
    by_column = defaultdict(list)
    for index, fluent in enumerate(log.fluents):
        by_column[log.column_of(fluent)].append(index)
    total, actions = int(log.steps.sum()), len(log.actions)
    guess = np.bincount(log.action_of, log.steps).max() / total
    shares = {}
    for column, fluents in by_column.items() if len(by_column) > 1 else ():
        # A column's fluents are nested thresholds or exclusive categories, so their sum tells its value.
        value = sum(bits.column(log.states, index) * (rank + 1) for rank, index in enumerate(fluents))
        pairs, pair = np.unique(np.asarray(value)[log.state_of] * actions + log.action_of, return_inverse=True)
        starts = np.flatnonzero(np.diff(pairs // actions, prepend=-1))
        if len(starts) * 5 <= total:
            shares[column] = np.maximum.reduceat(np.bincount(pair, log.steps), starts).sum() / total
    # A score for each action, such as Q-values, tells the action by which is highest.
    model, steps, quantities = log.records
    for stem in {name.removesuffix(log.actions[0]) for name in quantities if name.endswith(log.actions[0])}:
        if all(stem + action in quantities for action in log.actions):
            best = np.argmax([quantities[stem + action] for action in log.actions], axis=0)
            shares[stem + "*"] = steps @ (best == log.action_of[model]) / total
    return {name: float(share) for name, share in sorted(shares.items()) if share - guess > _GIVEAWAY * (1 - guess)}
