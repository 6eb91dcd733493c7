"""The one place that decides what each column is.

A column leaves the state only when its name and its content agree. The columns that mark the action, the episodes
and the order are found first, since the content of the others is judged along the episodes.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Flags, Numbers
from ...log.steps import Role
from ..naming import STATE_WORD, Choices, find, listing, plain, whole_of
from . import content, signs, successors
from .signs import signs_of

END_FLAGS = (Role.DONE, Role.TERMINATED, Role.TRUNCATED)

_ONE_HOT = re.compile(r"(?:actions?|act|do)[_ .:=-]+(.+)", re.IGNORECASE)


def suggests(name: str, *roles: Role) -> bool:
    """By the name alone."""
    return any(sign.role in roles for sign in signs_of(name, are_marks=True))


def is_mark(name: str) -> bool:
    return bool(signs_of(name, are_marks=True))


def is_counter(name: str) -> bool:
    """Whether it stays in the state even if it numbers the steps, as an hour or a turn does."""
    return bool(re.fullmatch(f"({signs.COUNTER}){signs.ID}?", plain(name)))


def is_episode(name: str) -> bool:
    """Whether the name alone leaves no doubt."""
    return suggests(name, Role.EPISODE) and not re.fullmatch(signs.BARE_EPISODE, plain(name))


def of_set(name: str) -> Role | None:
    """The role of a column of sets of names, whose content cannot show more than its name."""
    if successors.is_next_state(name):
        return Role.NEXT
    return next((sign.role for sign in signs_of(name, are_marks=False) if sign.fits is content.anything), None)


def is_no_state(name: str) -> bool:
    """By the name alone, for a column whose content cannot be read."""
    return is_mark(name) or bool(signs_of(name, are_marks=False)) or successors.is_next_state(name)


def is_whole_state(name: str) -> bool:
    return bool(re.fullmatch(rf"{STATE_WORD}{signs.ID}?", plain(name)))


def names_the_action(name: str) -> bool:
    return bool(re.fullmatch(signs.ACTION, plain(name)))


def one_hot_name(column: str) -> str:
    match = _ONE_HOT.fullmatch(column)
    return match[1] if match else column


def action_columns(names: Sequence[str], settled: Mapping[str, Role], choices: Choices) -> list[str]:
    """Several if they are one-hot or the action's parts. None if only their content can tell."""
    if choices.action:
        return find(choices.action, names, "action")
    if found := [name for name in names if settled.get(name) is Role.ACTION]:
        return found
    free = [name for name in names if name not in settled and name not in (*choices.ignore, *choices.state)]
    parts = [name for name in free if _ONE_HOT.fullmatch(name) and not signs_of(name, are_marks=False)]
    if fields := [name for name in free if re.match(r"actions?\.", name, re.IGNORECASE)]:
        return fields
    is_one_hot = len(parts) > 1
    for pattern in (signs.ACTION, signs.OTHER_ACTION, *([] if is_one_hot else [signs.POSSIBLE_ACTION])):
        found = [name for name in free if re.fullmatch(pattern, plain(name))]
        found = [name for name in found if not (is_one_hot and name in parts)]
        if len(found) > 1:
            raise LogError(f"the action could be any of {listing(found)}: choose with --action")
        if found:
            return found
    return parts if is_one_hot else []


def find_marks(columns: Mapping[str, Cells], given: Mapping[str, Role], times: Collection[str]) -> dict[str, Role]:
    """Adds to the roles that are `given` those of the columns that say where each row belongs."""
    marks = {name: role for name, role in given.items() if name in columns}
    free = {name: column for name, column in columns.items() if name not in marks and not content.is_empty(column)}
    episodes = [name for name, role in marks.items() if role is Role.EPISODE]
    if not episodes:
        named = {name: column for name, column in free.items() if suggests(name, Role.EPISODE)}
        episodes = _likeliest_episode(list(_fitting(named, content.Layout(), are_marks=True)))
    layout = content.Layout(episode=columns[episodes[0]].as_labels().codes if episodes else None)
    found = _fitting(free, layout, are_marks=True)
    for name in filter(free.__contains__, times):
        # Of several timestamps, the steps' own is named so, or at least is never missing.
        is_clock = isinstance(free[name], Numbers) and (suggests(name, Role.TIME) or free[name].missing is None)
        found[name] = Role.TIME if is_clock else Role.BOOKKEEPING
    for name in sorted(found, key=lambda name: (not is_mark(name), name not in times)):
        role = found[name]
        if role is Role.EPISODE and name not in episodes:
            role = Role.STREAM  # a run or a session, within which the episodes may be numbered
        elif role in (Role.STEP, Role.TIME, Role.REWARD) and role in marks.values():
            role = Role.OUTCOME if role is Role.REWARD else Role.BOOKKEEPING
        marks[name] = role
    free = {name: column for name, column in free.items() if name not in marks}
    if Role.STEP not in marks.values():
        counters = (name for name in free if is_counter(name) and content.restarts(free[name], layout))
        marks |= dict.fromkeys(islice(counters, 1), Role.STEP)
    if not episodes:
        marks |= dict.fromkeys(islice(_keys(columns, marks), 1), Role.EPISODE)
    return marks


def _keys(columns: Mapping[str, Cells], marks: Mapping[str, Role]) -> Iterator[str]:
    """A `ticket_id`, or the first column, names the episodes if each of its values has one first or last step."""
    bounds = [name for name, role in marks.items() if role is Role.STEP] or [
        name for name, role in marks.items() if role is Role.DONE
    ]
    for position, (name, column) in enumerate(columns.items() if bounds else ()):
        is_named = bool(re.fullmatch(rf"(?!{STATE_WORD}_).+(?=_){signs.ID}", plain(name))) and whole_of(name) == name
        if name in marks or not (is_named or position == 0) or is_whole_state(whole_of(name)):
            continue
        values = columns[bounds[0]].as_numbers().values
        is_bound = values == (np.nanmin(values) if marks[bounds[0]] is Role.STEP else 1)
        if content.is_key(column, is_bound, is_named):
            yield name


def find_others(columns: Mapping[str, Cells], starts: Array | None) -> dict[str, Role]:
    """Among columns in the order of the steps. `starts` are those of the episodes, if the log marks any."""
    return _fitting(columns, content.Layout(starts=starts), are_marks=False)


def find_masks(columns: Mapping[str, Cells], actions: Collection[str]) -> list[str]:
    """Flags such as `mask_east` or `mask[0]`, if there is one for every action."""
    masks = {name: plain(name).removeprefix("mask_") for name in columns if plain(name).startswith("mask_")}
    is_full = set(masks.values()) >= set(map(plain, actions)) and all(
        isinstance(columns[name], Flags) for name in masks
    )
    return list(masks) if is_full else []


def _likeliest_episode(candidates: list[str]) -> list[str]:
    likeliest = [name for name in candidates if plain(name).startswith("ep")] or candidates
    likeliest = [name for name in likeliest if is_episode(name)] or likeliest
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
