"""Decides which columns of a table are the action, the episode, the state, or none of these."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ..errors import LogError

Predicates = Mapping[str, Callable[[Any], Any]]
ACTION_NAMES = ("action", "actions", "act", "acts", "decision", "activity", "concept_name")
_OTHER_ACTION_NAMES = r"(chosen|selected|agent)_action|action_(taken|id|name|index|idx|label)"
_ONE_HOT = r"(?:action|act|do)[_ .:=-]+(.+)"
_EPISODE = (
    r"(case_)?(episode|ep|eps|trace|trajectory|traj|rollout|run|case|game|session|trial)s?"
    r"(_?(id|no|num|number|index|idx))?|case_concept_name"
)
_STEP = r"(time_?|episode_)?step(_(id|no|num|number|index|idx))?|t|frame(_index)?|tick"
LAST = r"(is_)?(dones?|terminals?|terminateds?|terminations?|truncateds?|truncations?|timeouts?)|is_last"
_STREAM = r"env(_(id|idx|index))?|worker(_id)?"
_FIRST = r"episode_starts?|is_first"
# These names are bookkeeping only if the cells agree: a grid has a row too, and a fluent may be called t.
DOUBTFUL_EPISODE = r"run|case|game|session|trial"  # unless they are Boolean
DOUBTFUL_COUNTER = r"t|ts|row|num|number|id|time|date|frame|tick"
_LEFT_OUT = {
    "an outcome": (
        rf"(.+_)?((rewards?|rews?)(_.+)?|returns?(_to_go)?)|next_(?!to_).+|new_(state|obs).*|(state|obs|s)_?2|.+_(next|prime|tp1)(_.+)?|discount|{LAST}"
    ),
    "another name for the action": _OTHER_ACTION_NAMES,
    "the agent's own estimate": (
        r"q_?(values?|vals?)(_.+)?|(action_)?(log_?probs?|logp|logits?|probs)(_.+)?|action_prob|advantages?"
        r"|action_dist_inputs|vf_preds|value_targets"
    ),
    "bookkeeping": (
        rf"{_EPISODE}|{_STEP}|{_FIRST}|unnamed_\d+|(row_?)?(index|idx|id|num|number)|row|index_level_\d+|level_0"
        r"|(.+_)?time_?stamps?(_.+)?|ts|time|date|date_?time|wall_?time|created_at|(global_|total_|time_?)steps?"
        rf"|seed|{_STREAM}|unroll_id|agent_index|infos?(_.+)?"
    ),
}


class Choices(NamedTuple):
    """The columns a user named. Each may be a `*` pattern."""

    action: Sequence[str] = ()
    state: Sequence[str] = ()
    ignore: Sequence[str] = ()
    episode: Sequence[str] = ()
    count: Sequence[str] = ()  # type: ignore[assignment]  # named after its option

    def wants_component(self, name: str) -> bool:
        """`obs[2]` can be ignored, or named in --state, by itself."""
        siblings = [chosen for chosen in self.state if chosen.startswith(name.rpartition("[")[0] + "[")]
        return name not in self.ignore and (name in siblings or not siblings)


class Roles(NamedTuple):
    action: list[str]  # several if one-hot; none if only the cells can tell
    state: list[str]
    episode: list[str]
    step: list[str]
    last: list[str]  # flags on an episode's last row
    first: list[str]
    stream: list[str]  # which of several interleaved environments a row is from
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

    def whole(pattern: str) -> str:
        return pattern if pattern in columns else re.sub(r"\[\d+\]$", "", pattern)

    for pattern in choices.ignore:
        find(whole(pattern), columns, "ignore")
    choices = choices._replace(
        state=list(map(whole, choices.state)), ignore=[p for p in choices.ignore if whole(p) == p]
    )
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
        parts = [column for column in free if one_hot_name(column) != column and column.lower().startswith("action.")]
        patterns = ("|".join(ACTION_NAMES), _OTHER_ACTION_NAMES, "choice|move|command")
        action = next(filter(None, [*map(named, patterns), named(patterns[0], state)]), []) if not parts else []
        if len(action) > 1:
            raise LogError(f"the action could be any of {listing(action)}: choose with --action")
        one_hot = [column for column in free if one_hot_name(column) != column]
        action = action or parts or (one_hot if len(one_hot) > 1 else [])
    if not episode:
        episode = named(_EPISODE)
        episode = named("ep.*", episode) or episode
        if len(episode) > 1:
            raise LogError(f"the episode could be any of {listing(episode)}: choose with --episode")
    last, first = named(LAST), named(_FIRST)
    if flag := named(LAST, episode) + named(_FIRST, episode):
        last, first, episode = named(LAST, flag), named(_FIRST, flag), []

    left_out = dict.fromkeys(ignore, "ignored")
    rest = [column for column in free if column not in action + episode]
    # A planning fluent such as next(a b), or a field of the state such as state.time, is never left out.
    suspects = [column for column in rest if not re.search(r"\w\(|^(state|obs|observations?)\.", column)]
    for reason, pattern in _LEFT_OUT.items():
        left_out |= {column: reason for column in named(pattern, suspects) if column not in left_out}
    left_out |= {column: "an outcome" for column in suspects if column.endswith("'")}
    if state:
        left_out = dict.fromkeys(rest, "not in --state") | left_out
    taken = {*left_out, *action, *episode, *count}
    state = [column for column in dict.fromkeys(state or rest) if column not in taken]
    return Roles(action, state, episode, named(_STEP)[:1], last, first, named(_STREAM)[:1], count, left_out)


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
