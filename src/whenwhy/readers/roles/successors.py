"""Finds the columns that hold the next state, by their names, their siblings and their content."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from ...bits import Array
from ...log.columns import Cells, Labels
from ..naming import STATE_WORD, plain, whole_of

_PRESENT = re.compile(r"^(old|cur|curr|current)_|_(before|t)(?=_\d+$|$)")
_AGREEMENT = 0.8  # not all, since a log that marks no episodes disagrees at each hidden end


def find(columns: Mapping[str, Cells], candidates: Collection[str], starts: Array) -> dict[str, str | None]:
    """Each such column among the candidates, with the column that it is the next value of, if there is one."""
    present = {name: twin for name in candidates if (twin := _present_name(name)) is not None}
    if not present:
        return {}
    others = [name for name in columns if name not in present]
    by_name = {_PRESENT.sub("", plain(name)): name for name in others} | {plain(name): name for name in others}
    pairs = {name: by_name[twin] for name, twin in present.items() if twin in by_name}
    # A replay buffer is shuffled, so its content shows nothing. But there every column of the state has its twin.
    is_complete = len(pairs) > 1 and set(candidates) <= {*pairs, *pairs.values()}
    return {
        name: pairs.get(name)
        for name in present
        if is_next_state(name)
        or (name in pairs and is_complete and not _is_numbered(name))
        or (name in pairs and _follows(columns[name], columns[pairs[name]], starts))
    }


def is_next_state(name: str) -> bool:
    """Whether the name alone leaves no doubt, as `next_obs` does. `obs_2` and `next_waypoint` need more."""
    return bool(re.match(rf"{STATE_WORD}(_|\d|$)", _present_name(name) or "")) and not _is_numbered(name)


def _is_numbered(name: str) -> bool:
    return bool(re.fullmatch(rf"{STATE_WORD}_?2", plain(whole_of(name))))


def _present_name(name: str) -> str | None:
    """The plain name of the column whose next value this one's name suggests."""
    if "(" in name:  # a planning fluent, such as next(a b)
        return None
    if whole_of(name).endswith("'"):
        return plain(name)
    if _is_numbered(name):
        return plain(whole_of(name).removesuffix("2") + name.removeprefix(whole_of(name)))
    before = rf"(?:next|new|(?:terminal|final|resulting)(?=_{STATE_WORD}(?:_\d+)?$))_(?!to_)(.+)"
    match = re.fullmatch(rf"{before}|(.+?)_(?:next|prime|tp1|after)(_.+)?", plain(name))
    return match and "".join(filter(None, match.groups()))


def _follows(later: Cells, present: Cells, starts: Array) -> bool:
    """Whether one column holds the value that another has at the episode's next step."""
    if isinstance(later, Labels) or isinstance(present, Labels):
        later, present = later.as_labels(), present.as_labels()
        ahead = np.array([*(present.index.get(name, -2) for name in later.names), -1])[later.codes]
        now = present.codes
    else:
        ahead, now = later.as_numbers().values, present.as_numbers().values
    agrees = np.delete(np.isclose(ahead[:-1], now[1:], rtol=1e-4, equal_nan=True), starts[1:-1] - 1)
    # A column that merely resembles the other does no better one step ahead than at the same step.
    return len(agrees) > 0 and bool(agrees.mean() >= max(_AGREEMENT, np.mean(ahead == now)))
