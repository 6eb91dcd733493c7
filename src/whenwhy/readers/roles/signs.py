"""The names that suggest each role, and the content that bears each out. Names are matched by `word_of`."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...log.columns import Cells
from ...log.steps import Role
from ..naming import STATE_WORD, plain, whole_of
from . import content

NUMBERINGS = ("id", "no", "nr", "num", "number", "index", "idx")
ID = f"(_?({'|'.join(NUMBERINGS)}))"
_NOT_OWN = "prev|previous|last|next|opp|opponent|enemy|other|n|num|has|is|no|needs|requires|legal|valid"
# The likeliest first.
ACTIONS = (
    "(actions?|acts?|acs?)(_0)?|decision|activity|concept_name",
    "(chosen|selected|agent|taken)_action|action_(taken|chosen|name|label|type)",
    f"action{ID}",
)
TOOL = "tool(_name|_call)?"
POSSIBLE_ACTIONS = (f"choice|move|command|{TOOL}", f"(?!({_NOT_OWN})_)[a-z]+_(action|decision)")
PREFERENCES = ("q", "prob", "logit", "pi")  # as in `q_left` and `q_right`
# Words in the name of a date that is not that of the step
OTHER_DATE = r"birth\w*|born|dob|due|deadline|expir\w+|signup|joined|since|until|next|last(?!_updated|_modified)"
BARE_EPISODE = "runs?|cases?|games?|sessions?|trials?|conversation"
# These number the steps, and an agent may well see them.
COUNTER = "turn|round|move|lap|trial|minute|hour|day|week|month|period"
AGENT = "agent|player|model|policy|algo|algorithm|method|checkpoint|ckpt|variant|version|experiment|config"
STATUS = "(episode_|ep_|task_|final_)?status"
_HOW_IT_WENT = "(is_)?(error|ok)(_type|_message|_code)?|status(_code)?|exit_code|result|output|response"
PARTS_OF_A_CALL = {
    Role.DETAIL: "(args|arguments|params|parameters)(_.+)?",
    Role.OUTCOME: f"(tool_|call_)?({_HOW_IT_WENT}|(latency|duration)(_ms|_s|_secs?|_seconds)?)",
}

EPISODE_WORD = "(episode|ep|eps|trace|trajectory|traj|rollout|run|case|game|session|trial|conversation)"
_TIMESTAMP = "(.+_)?time_?stamps?(_.+)?|date_?time|wall_?time|created_at"
_OF = "(infos?_|episode_|ep_|final_|next_)?(is_|has_|was_)?"
_SUCCESS = "success(es|ful)?|succeeded|won|win"
_MISHAP = "dead|death|crash|collision|collided|lost|fell"
_WHERE = "x|y|z|row|col|pos|position|location|visible|near|nearby|ahead|left|right|available"
_REWARD_IN_SIGHT = f"(prev|previous|last|near|sees?|(.+_)?to)_|reward_({_WHERE})$"
_ABOUT_ACTION = "target|args?|arguments?|params?|parameters?|input|output|amount|result|success|duration"
_MASK = "actions?_masks?|(legal|valid|avail|available)_(actions|moves)"
_ESTIMATE = "q_?(values?|vals?)|(action_)?(log_?probs?|logp|logits?|probs)"
_LETTERS = {"a": Role.ACTION, "r": Role.REWARD, "d": Role.DONE}
_SECTION = re.compile(r"^(env|agent|policy|train|eval|test|rollout|charts|metrics|data)[/.](?=\D)", re.IGNORECASE)


class Sign(NamedTuple):
    role: Role
    name: str
    fits: Callable[[Cells, content.Layout], bool]


# In each list the first sign that fits decides. Marks say where a row belongs.
_MARKS = [
    Sign(Role.EPISODE, BARE_EPISODE, content.names_stretches),
    Sign(Role.EPISODE, f"(?!({BARE_EPISODE})$)(case_)?{EPISODE_WORD}s?{ID}?", content.anything),
    Sign(Role.EPISODE, f"(plan|match){ID}|case_concept_name", content.anything),
    Sign(Role.STEP, f"(time_?|episode_|ep_)?step{ID}?|frame{ID}", content.is_whole),
    Sign(Role.STEP, "t|frame|tick", content.numbers_steps),
    Sign(Role.STEP, f"((op|operation|event|action|call|msg|message)_)?seq(uence)?{ID}?", content.restarts),
    Sign(Role.STEP, f"(op|operation|event|call|msg|message|iter|iteration){ID}|iter|iteration", content.restarts),
    Sign(Role.TIME, _TIMESTAMP, content.is_digits),
    Sign(Role.TIME, "t|ts|time(_s|_secs?|_seconds)?|date", content.advances),
    Sign(Role.DONE, f"{_OF}dones?|is_last|(episode|ep)_(ends?|ended|over|terminals?)", content.is_flags),
    Sign(Role.DONE, "(is_)?game_over", content.is_set_once),
    Sign(Role.TERMINATED, "terminal", content.is_set_once),
    Sign(Role.TERMINATED, f"(?!terminal$){_OF}(terminals?|terminateds?|terminations?)", content.is_flags),
    Sign(Role.TRUNCATED, "time_?out", content.is_set_once),
    Sign(Role.TRUNCATED, f"(?!time_?out$){_OF}(time_limit_)?(truncat(ed|ion)s?|time_?outs?)", content.is_flags),
    Sign(Role.FIRST, "episode_starts?|is_first|new_episode", content.is_flags),
    Sign(Role.STREAM, f"env(ironment)?{ID}|worker{ID}|agent_index", content.anything),
    Sign(Role.STREAM, "env|worker|seed", content.names_streams),
    Sign(Role.REWARD, "(step_|next_|env_|immediate_)?(rewards?|rews?)", content.is_numeric),
]
_OTHERS = [
    Sign(Role.SUCCESS, f"{_OF}(task_)?({_SUCCESS})", content.is_reached_once),
    Sign(Role.SUCCESS, f"{_OF}(solved|passed|resolved|goal_reached|reached_goal)", content.is_verdict),
    Sign(Role.FAILURE, f"{_OF}(failed|failure|fail)", content.is_verdict),
    Sign(Role.OUTCOME, f"{_OF}(task_)?({_SUCCESS}|failed|failure|died|crashed)", content.is_numeric),
    Sign(Role.OUTCOME, "discounts?|not_dones?", content.is_a_discount),
    Sign(Role.OUTCOME, f"{_OF}({_MISHAP}|terminal|time_?out)", content.tells_the_end),
    Sign(Role.OUTCOME, f"{_OF}(results?|returns?|winner|game_over)|(end|done)_reason", content.tells_the_end),
    Sign(Role.OUTCOME, "(final|episode|ep)_(score|status|len|length)", content.tells_the_end),
    Sign(Role.OUTCOME, f"{_OF}outcome", content.anything),
    Sign(Role.OUTCOME, f"{_OF}correct", content.is_flags),
    Sign(Role.OUTCOME, f"(?!{_REWARD_IN_SIGHT})(.+_)?(rewards?|rews?)(_.+)?", content.is_numeric),
    Sign(Role.OUTCOME, "(.+_)?returns?(_to_go)?|rtg", content.is_numbers),
    Sign(Role.TASK, f"task{ID}", content.is_constant_in_episodes),
    Sign(Role.MASK, f"((infos?|{STATE_WORD})_)?({_MASK})(_.+)?", content.anything),
    Sign(Role.ESTIMATE, f"({_ESTIMATE})(_.+)?|action_(prob|dist_inputs)|vf_preds|value_targets", content.is_numeric),
    Sign(Role.ESTIMATE, "advantages?|td_error|value_(estimate|pred)s?|max_q|policy_entropy", content.is_numbers),
    Sign(Role.DETAIL, "infos?(_.+)?", content.anything),
    Sign(Role.BOOKKEEPING, rf"{ACTIONS[1]}|{ACTIONS[2]}|unroll_id|index_level_\d+", content.anything),
    Sign(Role.DETAIL, f"(action_({_ABOUT_ACTION})|tool_(args|arguments|input))(_.+)?", content.anything),
    Sign(Role.BOOKKEEPING, "seed", content.is_digits),
    Sign(Role.BOOKKEEPING, r"unnamed_\d+|level_0|(global_|total_|time_?)steps?|id", content.is_counter),
    Sign(Role.BOOKKEEPING, f"{_TIMESTAMP}|ts|time(_ms)?|date|runtime", content.is_counter),
    Sign(Role.BOOKKEEPING, f"row|(row)?{ID}", content.is_index),
]


@lru_cache(maxsize=1 << 15)
def signs_of(name: str, are_marks: bool) -> list[Sign]:
    # A planning fluent such as done(a), or a field of the state such as state.time, is never anything else.
    if re.search(rf"\w\(|^{STATE_WORD}\.(?!action_mask)", name):
        return []
    word = "outcome" if name.startswith(("result.", "outcome.")) else word_of(whole_of(name))
    return [sign for sign in (_MARKS if are_marks else _OTHERS) if re.fullmatch(sign.name, word)]


@lru_cache(maxsize=1 << 14)
def word_of(name: str) -> str:
    """Its `plain` form without what adds nothing: `env/done`, `done_flag` and `done_t` are all `done`."""
    return re.sub("(?<=..)_(t|flag)$", "", plain(_SECTION.sub("", name)))


def plainest(names: Sequence[str]) -> list[str]:
    """Beside `action`, an `action_flag` or a `policy/action` is something else."""
    return [name for name in names if word_of(name) == plain(name)] or list(names)


def letters_among(names: Collection[str]) -> dict[str, Role]:
    """The textbooks' letters, which mean this only where there is an `s`, an `a` and an `r`."""
    letters = {plain(whole_of(name)).removesuffix("_t"): name for name in names}
    if not letters.keys() >= {"s", "a", "r"}:
        return {}
    return {letters[letter]: role for letter, role in _LETTERS.items() if letter in letters}
