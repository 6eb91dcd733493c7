"""Which columns hold the action, by their names."""

import re
from collections.abc import Collection, Mapping, Sequence

from ...errors import LogError
from ...log.steps import Role
from ..naming import Choices, find, listing, matching
from . import signs
from .signs import signs_of, word_of

_PART = re.compile(r"(?:(?i:actions?|act|do)[_ .:=-]+|[Aa]ction(?=[A-Z\d]))(.+)")
_FIELD = re.compile(r"actions?\.", re.IGNORECASE)


def action_columns(names: Sequence[str], settled: Mapping[str, Role], choices: Choices) -> list[str]:
    """Several if they are one-hot or the action's parts. None if only their content can tell."""
    if choices.action:
        return find(choices.action, names, "action")
    if found := [name for name in names if settled.get(name) is Role.ACTION]:
        return found
    free = [name for name in names if name not in settled and name not in (*choices.ignore, *choices.state)]
    if fields := [name for name in free if _FIELD.match(name) and not _has_role(name, Role.ESTIMATE, Role.MASK)]:
        return fields
    parts = [name for name in free if _PART.fullmatch(name) and not _has_role(name, *Role)]
    if len(parts) > 1:
        return _likeliest([name for name in free if name not in parts], signs.ACTIONS) or parts
    return _likeliest(free, signs.ACTIONS + signs.POSSIBLE_ACTIONS) or _in_letters(free)


def names_the_action(name: str) -> bool:
    """Beyond doubt."""
    return bool(re.fullmatch(signs.ACTIONS[0], word_of(name)))


def has_action(names: Collection[str], choices: Choices) -> bool:
    """Whether these could be the columns of a log."""
    if choices.action:
        return bool(matching(choices.action[0], list(names)))
    pattern = "|".join(signs.ACTIONS + signs.POSSIBLE_ACTIONS)
    return any(re.fullmatch(pattern, word_of(name)) for name in names)


def one_hot_name(column: str) -> str:
    match = _PART.fullmatch(column)
    return match[1] if match else column


def _likeliest(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    for pattern in patterns:
        found = signs.plainest([name for name in names if re.fullmatch(pattern, word_of(name))])
        if len(found) > 1:
            raise LogError(f"the action could be any of {listing(found)}: choose with --action")
        if found:
            return found
    return []


def _in_letters(names: Sequence[str]) -> list[str]:
    return [name for name, role in signs.letters_among(names).items() if role is Role.ACTION]


def _has_role(name: str, *roles: Role) -> bool:
    return any(sign.role in roles for sign in signs_of(name, are_marks=False) if sign.role is not Role.DETAIL)
