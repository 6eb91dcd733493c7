"""The logs in which an exact description is worth giving even though chance could have produced it."""

import numpy as np

from ... import bits
from ...bits import Array
from ...log import order
from ...log.steps import Steps
from ..counting import state_codes
from ..statistics.chance import tasks_of

_TINY_LOG = 100  # steps
_RETURNS = 10
_SWITCHES = 3


def is_plain_to_see(steps: Steps) -> bool:
    """Whether the log is so small that it can only be described, or its states clearly decide its actions."""
    if steps.total(np.ones(len(steps), bool)) <= _TINY_LOG:
        return True
    return steps.remembered("always acts alike", lambda: _always_acts_alike(steps))


def switches_often(steps: Steps, target: Array, rest: Array) -> bool:
    """Within episodes, between the target and the rest. An exact literal foretells each switch to the step."""
    turns = target[1:] & rest[:-1] | rest[1:] & target[:-1]
    return steps.episodes.are_marked and int((turns & ~order.edge(steps, is_first=True)[1:]).sum()) >= _SWITCHES


def _always_acts_alike(steps: Steps) -> bool:
    """Whether the agent often comes back to a state, and never takes another action there."""
    states = state_codes(steps)

    def pairs(codes: Array) -> int:
        return len(bits.distinct_keys(states * (int(codes.max()) + 1) + codes)[0])

    actions, distinct = steps.action.codes, len(bits.distinct_keys(states)[0])
    if pairs(actions) > distinct:
        return False
    if steps.weights is not None:
        return True
    # Coming back shows nothing within one task, or while the agent is only repeating itself.
    tasks = tasks_of(steps)
    occasions = np.cumsum(np.append(0, actions[1:] != actions[:-1])) if tasks is None else steps.episodes.spread(tasks)
    return pairs(occasions) - distinct >= _RETURNS
