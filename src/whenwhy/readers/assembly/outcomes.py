"""How each episode ended, whether it succeeded, and its return."""

import re
from collections.abc import Mapping

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Labels, rounded_sums
from ...log.steps import Role
from ..naming import plain
from ..roles import content

_ENDINGS = {Role.DONE: "done", Role.TRUNCATED: "truncated", Role.TERMINATED: "terminated"}


class Outcomes:
    """`columns` are in the order of the episodes that begin at `starts`."""

    def __init__(self, columns: Mapping[str, Cells], roles: Mapping[str, Role], starts: Array) -> None:
        self._columns, self._roles, self._starts = columns, roles, starts

    def ending(self) -> Labels | None:
        """An episode that both terminated and timed out has terminated."""
        given = {role: names for role in _ENDINGS if (names := self._having(role))}
        if not given:
            return None
        names = ["unfinished", *(_ENDINGS[role] for role in given)]
        codes = np.zeros(len(self._starts) - 1, np.int8)
        for code, columns in enumerate(given.values(), 1):
            for column in columns:
                codes[self._last_known(self._columns[column].as_numbers().values) == 1] = code
        if Role.DONE in given and len(given) == 2:  # what is done, but not in the one way, is done in the other
            names[1] = "terminated" if Role.TRUNCATED in given else "truncated"
        return Labels(codes, names)

    def success(self) -> tuple[str, Array] | None:
        """The column that says so, and 1, 0 or NaN for each episode."""
        for name in self._having(Role.SUCCESS):
            return name, self._highest(self._columns[name].as_numbers().values)
        for name in self._having(Role.FAILURE):
            return name, 1 - self._highest(self._columns[name].as_numbers().values)
        layout = content.Layout(starts=self._starts)
        for name in self._having(Role.OUTCOME):
            column = self._columns[name]
            is_final = re.search("result|status", plain(name)) and content.ends_in_a_verdict(column, layout)
            if (successes := content.successes_among(column)) and (is_final or "outcome" in plain(name)):
                last = column.as_labels().take(self._starts[1:] - 1)
                # Beside a success, a draw or a time-out is none.
                return name, np.where(last.codes < 0, np.nan, last.among(successes))
        return None

    def returns(self) -> Array | None:
        """The sum of the rewards, or else the log's own total."""
        for name in self._having(Role.REWARD):
            rewards = self._columns[name].as_numbers().values
            totals = np.add.reduceat(np.where(np.isnan(rewards), 0, rewards), self._starts[:-1], dtype=np.float64)
            return np.where(np.isnan(self._highest(rewards)), np.nan, rounded_sums(totals, rewards))
        for name in self._having(Role.OUTCOME):
            if re.fullmatch("((episode|ep|total|final)_)?returns?|(episode|ep|total|final)_rewards?", plain(name)):
                values = self._columns[name].as_numbers().values
                highest = self._highest(values)
                if np.array_equal(highest, -self._highest(-values), equal_nan=True):
                    return highest
        return None

    def _having(self, role: Role) -> list[str]:
        return [name for name in self._columns if self._roles.get(name) is role]

    def _last_known(self, values: Array) -> Array:
        """A last row that has no action may have no flags either."""
        lasts = self._starts[1:] - 1
        known: Array = np.where(
            np.isnan(values[lasts]), values[np.maximum(lasts - 1, self._starts[:-1])], values[lasts]
        )
        return known

    def _highest(self, values: Array) -> Array:
        highest: Array = np.fmax.reduceat(values, self._starts[:-1]).astype(np.float64)
        return highest
