"""Finds the columns' roles from their names and their content.

Those that mark the episodes and the order come first, since the content of the others is judged along the episodes.
"""

import re
from collections.abc import Collection, Mapping

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.steps import Role
from ..naming import listing, plain, whole_of
from . import content, keys, signs
from .names import is_counter, is_episode, is_mark, suggests
from .signs import signs_of, word_of


def find_marks(
    columns: Mapping[str, Cells], given: Mapping[str, Role], times: Collection[str], notes: list[str]
) -> dict[str, Role]:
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
    if not episodes and (key := keys.find(columns, marks, notes)):
        marks[key] = Role.EPISODE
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


def find_others(columns: Mapping[str, Cells], starts: Array | None, action: Labels | None = None) -> dict[str, Role]:
    """Among columns in the order of the steps. `starts` are those of the episodes, if the log marks any."""
    layout = content.Layout(starts=starts)
    found = _fitting(columns, layout, are_marks=False)
    statuses = [name for name in columns if re.fullmatch(signs.STATUS, word_of(name))]
    found |= {name: Role.OUTCOME for name in statuses if content.ends_in_a_verdict(columns[name], layout)}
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


def find_parts_of_calls(columns: Collection[str], action: Collection[str]) -> dict[str, Role]:
    """Where the action is a tool, a row also says what was passed to it, and how the call then went."""
    if not any(re.fullmatch(signs.TOOL, word_of(name)) for name in action):
        return {}
    parts = signs.PARTS_OF_A_CALL.items()
    return {name: role for name in columns for role, pattern in parts if re.fullmatch(pattern, word_of(name))}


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
