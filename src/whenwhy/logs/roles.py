"""Decides which columns of a table are the action, the episode, the state, or none of these."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..errors import LogError

ACTION_NAMES = ("action", "actions", "act", "acts", "decision", "activity", "concept_name")
_OTHER_ACTION_NAMES = r"(chosen|selected|agent)_action|action_(taken|id|name|index|idx|label)"
_ONE_HOT = r"(?:action|act|do)[_ .:=-]+(.+)"
_EPISODE = (
    r"(case_)?(episode|ep|eps|trace|trajectory|traj|rollout|run|case|game|session|trial)s?"
    r"(_?(id|no|num|number|index|idx))?|case_concept_name"
)
_STEP = r"(time_?|episode_)?steps?(_(id|no|num|number|index|idx))?|t|frame(_index)?|tick"
_LAST = r"(is_)?(dones?|terminals?|terminated|terminations?|truncated|truncations?|timeouts?)|is_last"
_FIRST = r"episode_starts?|is_first"
# Bookkeeping only if they count upwards: a grid has a row too, and a fluent may be called t.
DOUBTFUL = r"t|ts|row|num|number|id|time|date|frame|tick"
_LEFT_OUT = {
    "an outcome": (
        rf"(.+_)?(rewards?|rews?|returns?)(_.+)?|next_.+|new_(state|obs).*|.+_(next|prime|tp1)(_.+)?|discount|{_LAST}"
    ),
    "another name for the action": _OTHER_ACTION_NAMES,
    "the agent's own estimate": (
        r"q_?(values?|vals?)(_.+)?|(action_)?(log_?probs?|logp|logits?|probs)(_.+)?|action_prob|advantages?"
    ),
    "bookkeeping": (
        rf"{_EPISODE}|{_STEP}|{_FIRST}|unnamed_\d+|(row_?)?(index|idx|id|num|number)|row|index_level_\d+|level_0"
        r"|(.+_)?time_?stamps?(_.+)?|ts|time|date|date_?time|wall_?time|created_at|(global|total)_steps?"
        r"|seed|env_id|infos?(_.+)?"
    ),
}


class Choices(NamedTuple):
    """The columns a user named. Each may be a `*` pattern."""

    action: Sequence[str] = ()
    state: Sequence[str] = ()
    ignore: Sequence[str] = ()
    episode: Sequence[str] = ()
    count: Sequence[str] = ()  # type: ignore[assignment]  # named after its option


class Roles(NamedTuple):
    action: list[str]  # several if one-hot; none if only the cells can tell
    state: list[str]
    episode: list[str]
    step: list[str]
    last: list[str]  # flags on an episode's last row
    first: list[str]
    weight: list[str]  # the steps that each row stands for
    left_out: dict[str, str]


def plain(name: str) -> str:
    """`nextState`, `Next State` and `next_state` alike."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


def one_hot_name(column: str) -> str:
    match = re.fullmatch(_ONE_HOT, column, re.IGNORECASE)
    return match[1] if match else column


def assign(columns: Sequence[str], choices: Choices, innocent: Collection[str] = ()) -> Roles:
    """`innocent` columns have a doubtful name, but cells that are no bookkeeping."""
    action, state, ignore, episode, count = (
        [column for pattern in patterns for column in find(pattern, columns, option)]
        for option, patterns in choices._asdict().items()
    )
    for option, found in (("episode", episode), ("count", count)):
        if len(found) > 1:
            raise LogError(f"--{option} takes one column, not {listing(found)}")
    claimed = {*action, *state, *ignore, *episode, *count}
    free = [column for column in columns if column not in claimed]

    def named(pattern: str, among: Sequence[str] = free) -> list[str]:
        return [column for column in among if re.fullmatch(pattern, plain(column)) and column not in innocent]

    if not action:
        action = named("|".join(ACTION_NAMES)) or named(_OTHER_ACTION_NAMES) or named("choice|move|command")
        if len(action) > 1:
            raise LogError(f"the action could be any of {listing(action)}: choose with --action")
        one_hot = [column for column in free if one_hot_name(column) != column]
        action = action or (one_hot if len(one_hot) > 1 else [])
    if not episode:
        episode = named(_EPISODE)
        episode = named("ep.*", episode) or episode
        if len(episode) > 1:
            raise LogError(f"the episode could be any of {listing(episode)}: choose with --episode")
    last, first = named(_LAST), named(_FIRST)
    if flag := named(_LAST, episode) + named(_FIRST, episode):
        last, first, episode = named(_LAST, flag), named(_FIRST, flag), []

    left_out = dict.fromkeys(ignore, "ignored")
    rest = [column for column in free if column not in action + episode]
    # A planning fluent such as next(a b), or a field of the state such as state.time, is never left out.
    suspects = [column for column in rest if not re.search(r"\w\(|^(state|obs|observations?)\.", column)]
    for reason, pattern in _LEFT_OUT.items():
        left_out |= {column: reason for column in named(pattern, suspects) if column not in left_out}
    if state:
        left_out = dict.fromkeys(rest, "not in --state") | left_out
    taken = {*left_out, *action, *episode, *count}
    state = [column for column in dict.fromkeys(state or rest) if column not in taken]
    return Roles(action, state, episode, named(_STEP)[:1], last, first, count, left_out)


def listing(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def find(pattern: str, columns: Sequence[str], option: str) -> list[str]:
    pattern = pattern if pattern in columns else pattern.strip()
    wildcard = re.sub(r"([\[?])", r"[\1]", pattern.lower())
    found = (
        [column for column in columns if column == pattern]
        or [column for column in columns if fnmatchcase(column.lower(), wildcard)]
        or [column for column in columns if plain(column) == plain(pattern) or column.startswith(pattern + ".")]
    )
    if not found:
        raise LogError(f"--{option}: there is no column {pattern!r}. The columns are {listing(columns, 20)}")
    return found
