"""The one place that decides what each column is.

A column leaves the state only when its name and its content agree. The columns that mark the action, the episodes
and the order are found first, since the content of the others is judged along the episodes.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...bits import Array
from ...errors import LogError
from ...log.columns import Cells, Numbers
from ...log.steps import Role
from ..naming import STATE_WORD, Choices, find, listing, plain, whole_of
from . import content, successors

END_FLAGS = (Role.DONE, Role.TERMINATED, Role.TRUNCATED)

_ID = "(_?(id|no|nr|num|number|index|idx))"
_ACTION_NAMES = (
    "(actions?|acts?|acs?)(_0)?|decision|activity|concept_name",
    rf"(chosen|selected|agent|taken)_action|action_(taken|name|label|type)|action{_ID}",
    "choice|move|command",
)
_ONE_HOT = re.compile(r"(?:actions?|act|do)[_ .:=-]+(.+)", re.IGNORECASE)
_EPISODE_WORD = "(episode|ep|eps|trace|trajectory|traj|rollout|run|case|game|session|trial|conversation)"
_BARE_EPISODE = "runs?|cases?|games?|sessions?|trials?|conversation"
_EPISODE = rf"(case_)?{_EPISODE_WORD}s?{_ID}?|(plan|match){_ID}|case_concept_name"
_OF_EPISODE = "(infos?_|episode_|ep_|final_|next_)?(is_|has_|was_)?"


class _Sign(NamedTuple):
    """A name that suggests a role, and the content that bears it out."""

    role: Role
    name: str
    fits: Callable[[Cells, content.Layout], bool]


# In each list the first sign that fits decides.
_MARKS = [
    _Sign(Role.EPISODE, _BARE_EPISODE, content.names_stretches),
    _Sign(Role.EPISODE, f"(?!({_BARE_EPISODE})$)({_EPISODE})", content.anything),
    _Sign(Role.STEP, rf"(time_?|episode_|ep_)?step{_ID}?|frame{_ID}|turn{_ID}", content.is_whole),
    _Sign(Role.STEP, "t|frame|tick", content.numbers_steps),
    _Sign(Role.TIME, "(.+_)?time_?stamps?(_.+)?|date_?time|wall_?time|created_at", content.is_moments),
    _Sign(Role.TIME, "t|ts|time(_s|_secs?|_seconds)?|date", content.advances),
    _Sign(Role.DONE, f"{_OF_EPISODE}dones?|is_last|(episode|ep)_(ends?|ended|over|terminals?)", content.is_flags),
    _Sign(Role.TERMINATED, "terminal", content.is_set_once),
    _Sign(Role.TRUNCATED, "time_?out", content.is_set_once),
    _Sign(Role.TERMINATED, f"(?!terminal$){_OF_EPISODE}(terminals?|terminateds?|terminations?)", content.is_flags),
    _Sign(
        Role.TRUNCATED,
        f"(?!time_?out$){_OF_EPISODE}(time_limit_)?(truncateds?|truncations?|time_?outs?)",
        content.is_flags,
    ),
    _Sign(Role.FIRST, "episode_starts?|is_first|new_episode", content.is_flags),
    _Sign(Role.STREAM, rf"env(ironment)?{_ID}|worker{_ID}|agent_index", content.anything),
    _Sign(Role.STREAM, "env|worker|seed", content.names_streams),
    _Sign(Role.REWARD, "(step_|next_)?(rewards?|rews?)", content.is_numeric),
]
_SUCCESS = "success(es|ful)?|succeeded|won|win"
_OTHERS = [
    _Sign(Role.SUCCESS, f"{_OF_EPISODE}(task_)?({_SUCCESS})", content.is_verdict),
    _Sign(Role.SUCCESS, f"{_OF_EPISODE}(solved|passed|resolved|goal_reached|reached_goal)", content.tells_the_end),
    _Sign(Role.FAILURE, f"{_OF_EPISODE}(failed|failure|fail)", content.is_verdict),
    _Sign(Role.OUTCOME, f"{_OF_EPISODE}({_SUCCESS}|failed|failure|died|crashed)", content.is_numeric),
    _Sign(
        Role.OUTCOME,
        f"{_OF_EPISODE}(dead|death|crash|collision|collided|lost|loss|fell|terminal|time_?out)",
        content.tells_the_end,
    ),
    _Sign(
        Role.OUTCOME,
        f"{_OF_EPISODE}(outcome|result)|(final|episode|ep)_(score|status|len|length)|(end|done)_reason",
        content.tells_the_end,
    ),
    _Sign(Role.OUTCOME, f"{_OF_EPISODE}outcome|discounts?", content.anything),
    _Sign(Role.OUTCOME, "(?!(prev|previous|last)_)(.+_)?(rewards?|rews?)(_.+)?", content.is_numeric),
    _Sign(Role.OUTCOME, "(.+_)?returns?(_to_go)?|rtg", content.is_numbers),
    _Sign(Role.OUTCOME, "(episode_|ep_)?returns?", content.tells_the_end),
    _Sign(Role.TASK, f"task{_ID}", content.is_constant_in_episodes),
    _Sign(
        Role.MASK,
        rf"((infos?|{STATE_WORD})_)?(actions?_masks?(_.+)?|(legal|valid|avail|available)_(actions|moves)(_.+)?)",
        content.anything,
    ),
    _Sign(
        Role.ESTIMATE,
        r"q_?(values?|vals?)(_.+)?|(action_)?(log_?probs?|logp|logits?|probs)(_.+)?|action_prob"
        r"|action_dist_inputs|vf_preds|value_targets",
        content.is_numeric,
    ),
    _Sign(Role.ESTIMATE, "advantages?", content.is_numbers),
    _Sign(Role.DETAIL, "infos?(_.+)?", content.anything),
    _Sign(Role.BOOKKEEPING, rf"{_ACTION_NAMES[1]}|seed|unroll_id|index_level_\d+", content.anything),
    _Sign(
        Role.BOOKKEEPING,
        r"unnamed_\d+|level_0|(global_|total_|time_?)steps?|id|ts|time(_ms)?|date|(.+_)?time_?stamp|date_?time",
        content.is_counter,
    ),
    _Sign(Role.BOOKKEEPING, f"row|(row)?{_ID}", content.is_index),
]


def suggests(name: str, *roles: Role) -> bool:
    """By the name alone."""
    return any(sign.role in roles for sign in _signs(name, are_marks=True))


def is_mark(name: str) -> bool:
    return bool(_signs(name, are_marks=True))


def is_episode(name: str) -> bool:
    """Whether the name alone leaves no doubt."""
    return suggests(name, Role.EPISODE) and not re.fullmatch(_BARE_EPISODE, plain(name))


def of_set(name: str) -> Role | None:
    """The role of a column of sets of names, whose content cannot show more than its name."""
    if successors.is_next_state(name):
        return Role.NEXT
    return next((sign.role for sign in _signs(name, are_marks=False) if sign.fits is content.anything), None)


def is_no_state(name: str) -> bool:
    """By the name alone, for a column whose content cannot be read."""
    return is_mark(name) or bool(_signs(name, are_marks=False)) or successors.is_next_state(name)


def is_whole_state(name: str) -> bool:
    return bool(re.fullmatch(rf"{STATE_WORD}{_ID}?", plain(name)))


def names_the_action(name: str) -> bool:
    return bool(re.fullmatch(_ACTION_NAMES[0], plain(name)))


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
    parts = [name for name in free if _ONE_HOT.fullmatch(name) and not _signs(name, are_marks=False)]
    if fields := [name for name in free if re.match(r"actions?\.", name, re.IGNORECASE)]:
        return fields
    for pattern in _ACTION_NAMES:
        found = [name for name in free if re.fullmatch(pattern, plain(name))]
        found = [name for name in found if name not in parts or len(parts) == 1]
        if len(found) > 1:
            raise LogError(f"the action could be any of {listing(found)}: choose with --action")
        if found:
            return found
    return parts if len(parts) > 1 else []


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
    return marks


def find_others(columns: Mapping[str, Cells], starts: Array | None) -> dict[str, Role]:
    """Among columns in the order of the steps. `starts` are those of the episodes, if the log marks any."""
    return _fitting(columns, content.Layout(starts=starts), are_marks=False)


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
        if sign := next((sign for sign in _signs(name, are_marks) if sign.fits(column, layout)), None):
            found[name] = sign.role
    return found


@lru_cache(maxsize=1 << 15)
def _signs(name: str, are_marks: bool) -> list[_Sign]:
    # A planning fluent such as done(a), or a field of the state such as state.time, is never anything else.
    if re.search(rf"\w\(|^{STATE_WORD}\.(?!action_mask)", name):
        return []
    word = plain(whole_of(name))
    return [sign for sign in (_MARKS if are_marks else _OTHERS) if re.fullmatch(sign.name, word)]
