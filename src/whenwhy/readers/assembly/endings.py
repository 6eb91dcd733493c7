"""A row with no action is no step. What it says of rewards and of the episode's end belongs to the step before it."""

from dataclasses import replace

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Flags, Numbers
from ..ordering import latest_known


def are_on_arrival(rewards: Array, is_step: Array, starts: Array) -> bool:
    """As dm_env has them: none in an episode's first row, and one in a last row that has no action."""
    firsts, lasts = starts[:-1], starts[1:] - 1
    ends_so = ~is_step[lasts] & ~np.isnan(rewards[lasts])
    return bool(ends_so.mean() > 0.5 and np.nansum(np.abs(rewards[lasts])) and not np.nansum(np.abs(rewards[firsts])))


def moved_back(rewards: Array, starts: Array) -> Array:
    """Each to the row whose action earned it."""
    earned = np.roll(rewards, -1)
    earned[starts[1:] - 1] = np.nan
    return earned


def folded(column: Cells, is_step: Array, starts: Array) -> Cells:
    """For the steps alone: a number is summed with those of the rows that follow, and a flag set if theirs is."""
    begins = np.zeros(len(is_step), bool)
    begins[starts[:-1]] = True
    owners = latest_known(~is_step & ~begins)
    values = column.as_numbers().values
    givers = np.flatnonzero(~is_step & is_step[owners] & ~np.isnan(values))
    totals = values.copy()
    totals[owners[givers]] = np.nan_to_num(totals[owners[givers]])
    np.add.at(totals, owners[givers], values[givers])
    if isinstance(column, Flags):
        return replace(Flags.of(totals[is_step] > 0, np.isnan(totals[is_step])), spelling=column.spelling)
    return Numbers(totals[is_step])
