"""Steps that the log itself marks as bad: rare penalties, masked actions and calls that fail."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from .... import bits
from ....bits import Array
from ....log.columns import as_written
from ....log.evaluation import holds
from ....log.steps import Role, Steps
from ....logic.formulas import TRUE, Compare, Do, Flag, Formula, Not, any_of, conjoin
from ....logic.terms import Column
from ....readers.history import CALL_FAILED
from ...counting import by_action, largest
from ..findings import Mishaps, Suspect
from ..pockets import LEAST_STEPS
from ..rates import Ratio, commonest
from ..survey import Survey

_RARE = 0.05
_GAP = 2  # a penalty lies this many times the spread of the ordinary rewards below them
_SAMPLE = 20_000
_MOSTLY = 0.8
_FAILING = 0.2
_FAILING_ACTIONS = 3


def penalties(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    for name in steps.having_role(Role.REWARD)[:1]:
        if (level := _penalty(steps.columns[name].as_numbers().values)) is None:
            continue
        subject = Compare(Column(name), "<=", level)
        happens = holds(steps, subject)
        where = survey.locate(happens, ~happens, least_share=0.1)
        if where != TRUE or _are_chosen(survey, happens):
            yield _suspect(steps, "reward", level, subject, where, happens)


def masked(survey: Survey) -> Iterator[Suspect]:
    steps = survey.steps
    breaches = [conjoin(Do.one(action), Not(Flag(name))) for action, name in masks_of(steps).items()]
    breaches = [breach for breach in breaches if holds(steps, breach).any()]
    if breaches:
        happens = holds(steps, any_of(breaches))
        yield _suspect(steps, "mask", None, any_of(breaches), survey.locate(happens, ~happens), happens)


def failed_calls(survey: Survey) -> Iterator[Suspect]:
    """The tools that often fail."""
    steps = survey.steps
    failed, codes = holds(steps, Flag(CALL_FAILED)), steps.action.codes
    for code in largest(by_action(steps, failed), _FAILING_ACTIONS):
        action, calls = steps.action.names[code], Ratio.of(steps, failed, codes == code)
        if calls.part >= LEAST_STEPS and calls.share >= _FAILING:
            pattern = Mishaps("call", None, action, calls.part, TRUE, calls)
            yield Suspect("penalty", pattern, Flag(CALL_FAILED), Do.one(action), failed & (codes == code))


def masks_of(steps: Steps) -> dict[str, str]:
    """For each action, the column that says whether it is allowed: that which ends with its name or number."""
    found = {}
    for action in sorted(steps.action.names, key=len):
        for name in steps.having_role(Role.MASK):
            stem = name.rstrip("])").removesuffix(action)
            if stem != name.rstrip("])") and not stem[-1:].isalnum():
                found[name] = action
    return {action: name for name, action in found.items()}


def _penalty(rewards: Array) -> float | None:
    """The highest of the rare, negative rewards that lie far below all the others."""
    rewards = rewards[np.isfinite(rewards)]
    if not len(rewards):
        return None
    sample = rewards[bits.spread(len(rewards), _SAMPLE)]
    low, middle = np.quantile(sample, [_RARE, 0.5], method="higher")
    levels = bits.distinct(np.append(rewards[rewards < low], low))
    is_apart = (np.diff(levels) >= _GAP * (middle - levels[1:])) & (np.diff(levels) >= np.abs(levels[1:]))
    apart = levels[:-1][is_apart & (levels[:-1] < 0)]
    return as_written(apart[-1]) if len(apart) else None


def _are_chosen(survey: Survey, happens: Array) -> bool:
    """Whether the agent brings scattered penalties on itself, and not by random moves."""
    book, total = survey.rulebook, survey.steps.total
    is_own_doing = total(happens & book.deviates) >= total(happens) / 2
    return is_own_doing and survey.is_beyond_noise(total(happens & book.deviates), total(book.covered))


def _suspect(
    steps: Steps,
    mark: Literal["reward", "mask"],
    reward: float | None,
    subject: Formula,
    where: Formula,
    happens: Array,
) -> Suspect:
    inside = holds(steps, where)
    there = Ratio.of(steps, happens, inside)
    codes = steps.action.codes[happens & inside]
    action = steps.action.names[commonest(codes)] if np.mean(codes == commonest(codes)) >= _MOSTLY else None
    pattern = Mishaps(mark, reward, action, steps.total(happens), where, there)
    return Suspect("masked" if mark == "mask" else "penalty", pattern, subject, where, happens & inside)
