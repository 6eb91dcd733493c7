"""Finds the columns' roles from their names and their content.

Those that mark the episodes and the order come first, since the content of the others is judged along the episodes.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

import numpy as np

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Role
from ..naming import STATE_WORD, listing, plain, whole_of
from . import content, signs
from .names import is_counter, is_episode, is_mark, is_whole_state, suggests
from .signs import signs_of, word_of


def find_marks(columns: Mapping[str, Cells], given: Mapping[str, Role], times: Collection[str]) -> dict[str, Role]:
    """Adds to the roles that are `given` those of the columns that say where each row belongs."""
    marks = {name: role for name, role in given.items() if name in columns}
    free = {name: column for name, column in columns.items() if name not in marks and not content.is_empty(column)}
    trials = _trials_as_steps(free)
    episodes = [name for name, role in marks.items() if role is Role.EPISODE]
    if not episodes:
        named = {name: column for name, column in free.items() if suggests(name, Role.EPISODE) and name not in trials}
        episodes = _likeliest_episode(list(_fitting(named, content.Layout(), are_marks=True)))
    layout = content.Layout(episode=columns[episodes[0]].as_labels().codes if episodes else None)
    found = _fitting(free, layout, are_marks=True) | trials
    found |= {name: role for name, role in _letters(columns).items() if name in free}
    found |= {name: Role.TIME if _is_clock(name, free[name]) else Role.BOOKKEEPING for name in times if name in free}
    # Where a log has one role twice, the plainest name has it.
    for name in sorted(found, key=lambda name: (not is_mark(name), word_of(name) != plain(name), name not in times)):
        role = found[name]
        if role is Role.EPISODE and name not in episodes:
            role = Role.STREAM  # a run or a session, within which the episodes may be numbered
        elif role in (Role.STEP, Role.TIME, Role.REWARD) and role in marks.values():
            role = Role.OUTCOME if role is Role.REWARD else Role.BOOKKEEPING
        marks[name] = role
    if Role.STEP not in marks.values():
        counters = [name for name in free if is_counter(name) and content.restarts(free[name], layout)]
        marks |= dict.fromkeys([name for name in counters if name not in marks][:1], Role.STEP)
    if not episodes:
        marks |= dict.fromkeys(islice(_keys(columns, marks), 1), Role.EPISODE)
    return marks


def _trials_as_steps(columns: Mapping[str, Cells]) -> dict[str, Role]:
    """In an experiment on people, a trial has no steps, and counts up for each of them."""
    trials = [name for name in columns if plain(name) == "trial" and content.restarts(columns[name], content.Layout())]
    return {} if any(suggests(name, Role.STEP) for name in columns) else dict.fromkeys(trials, Role.STEP)


def _letters(columns: Mapping[str, Cells]) -> dict[str, Role]:
    fitting = {Role.REWARD: content.is_numeric, Role.DONE: content.is_flags}
    letters = signs.letters_among(columns).items()
    return {name: role for name, role in letters if role in fitting and fitting[role](columns[name], content.Layout())}


def _is_clock(name: str, dates: Cells) -> bool:
    """Of several columns of dates, the steps' own is named so, or at least is never missing."""
    if not isinstance(dates, Numbers) or re.search(f"(^|_)({signs.OTHER_DATE})(_|$)", plain(name)):
        return False
    return suggests(name, Role.TIME) or dates.missing is None


def _keys(columns: Mapping[str, Cells], marks: Mapping[str, Role]) -> Iterator[str]:
    """A `ticket_id`, or the first column, names the episodes if each of its values has one first or last step.

    Where nothing shows those steps, it must be both, and come in runs.
    """
    bounds = [name for name, role in marks.items() if role is Role.STEP] or [
        name for name, role in marks.items() if role is Role.DONE
    ]
    for position, (name, column) in enumerate(columns.items() if bounds else ()):
        is_named = _is_named_as_a_key(name)
        if name in marks or not (is_named or position == 0) or is_whole_state(whole_of(name)):
            continue
        values = columns[bounds[0]].as_numbers().values
        is_bound = values == (np.nanmin(values) if marks[bounds[0]] is Role.STEP else 1)
        if content.is_key(column, is_bound, is_named):
            yield name
    first = next(iter(columns), "")
    is_open = not bounds and Role.COUNT not in marks.values() and first not in marks
    if is_open and _is_named_as_a_key(first) and content.comes_in_runs(columns[first]):
        yield first


def _is_named_as_a_key(name: str) -> bool:
    return bool(re.fullmatch(rf"(?!{STATE_WORD}_).+(?=_){signs.ID}", plain(name))) and whole_of(name) == name


def find_others(columns: Mapping[str, Cells], starts: Array | None, action: Labels | None = None) -> dict[str, Role]:
    """Among columns in the order of the steps. `starts` are those of the episodes, if the log marks any."""
    found = _fitting(columns, content.Layout(starts=starts), are_marks=False)
    if action is None:
        return found
    masks = _one_for_each_action(columns, "mask", action)
    if all(isinstance(columns[name], Flags) for name in masks):
        found |= dict.fromkeys(masks, Role.MASK)
    for prefix in signs.PREFERENCES:
        estimates = _one_for_each_action(columns, prefix, action)
        if estimates and content.are_preferences([columns[name] for name in estimates], action):
            found |= dict.fromkeys(estimates, Role.ESTIMATE)
    return found


def _one_for_each_action(columns: Collection[str], prefix: str, action: Labels) -> list[str]:
    """Such as `mask_east` or `q[0]`, in the order of the actions, and then any for actions that are never taken."""
    named = {plain(name).removeprefix(f"{prefix}_"): name for name in columns if plain(name).startswith(f"{prefix}_")}
    if not named or not named.keys() >= set(map(plain, action.names)):
        return []
    return list(dict.fromkeys([*(named[plain(name)] for name in action.names), *named.values()]))


def _likeliest_episode(candidates: list[str]) -> list[str]:
    likeliest = [name for name in candidates if word_of(name).startswith("ep")] or candidates
    likeliest = signs.plainest([name for name in likeliest if is_episode(name)] or likeliest)
    if len(likeliest) > 1:
        raise LogError(f"the episode could be any of {listing(likeliest)}: choose with --episode")
    return likeliest


def _fitting(columns: Mapping[str, Cells], layout: content.Layout, are_marks: bool) -> dict[str, Role]:
    found = {}
    for name, column in columns.items():
        if are_marks and whole_of(name) != name:
            continue
        if sign := next((sign for sign in signs_of(name, are_marks) if sign.fits(column, layout)), None):
            found[name] = sign.role
    return found
