"""What a column's name says by itself, for use before its cells are parsed or where they cannot be."""

import re

from ...log.steps import Role
from ..naming import STATE_WORD, plain
from . import content, signs, successors
from .signs import signs_of, word_of

END_FLAGS = (Role.DONE, Role.TERMINATED, Role.TRUNCATED)


def suggests(name: str, *roles: Role) -> bool:
    """By the name alone."""
    return any(sign.role in roles for sign in signs_of(name, are_marks=True))


def is_mark(name: str) -> bool:
    return bool(signs_of(name, are_marks=True))


def is_counter(name: str) -> bool:
    """Whether it stays in the state even if it numbers the steps, as an hour or a turn does."""
    return bool(re.fullmatch(f"({signs.COUNTER}){signs.ID}?", plain(name)))


def names_an_agent(name: str) -> bool:
    """Whether it says which of several policies was run."""
    return bool(re.fullmatch(f"({signs.AGENT})(_name|_version|{signs.ID})?", word_of(name)))


def is_episode(name: str) -> bool:
    """Whether the name alone leaves no doubt."""
    return suggests(name, Role.EPISODE) and not re.fullmatch(signs.BARE_EPISODE, word_of(name))


def role_of_set(name: str) -> Role | None:
    """The role of a column of sets of names, whose content cannot show more than its name."""
    if successors.is_next_state(name):
        return Role.NEXT
    return next((sign.role for sign in signs_of(name, are_marks=False) if sign.fits is content.anything), None)


def is_no_state(name: str) -> bool:
    """By the name alone, for a column whose content cannot be read."""
    return is_mark(name) or bool(signs_of(name, are_marks=False)) or successors.is_next_state(name)


def is_episode_fact(name: str) -> bool:
    """Whether it may name an episode, or say how that went."""
    facts = (Role.SUCCESS, Role.FAILURE, Role.OUTCOME, Role.TASK)
    return is_episode(name) or any(sign.role in facts for sign in signs_of(name, are_marks=False))


def is_whole_state(name: str) -> bool:
    return bool(re.fullmatch(rf"{STATE_WORD}{signs.ID}?", plain(name)))
