"""What the episodes that fail, or run out of time, do and the others do not."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ....log import groups, order
from ....log.evaluation import episode_values, holds
from ....log.steps import Role, Steps
from ....logic.formulas import Do, Formula, Not, Succeeded
from ....logic.terms import RETURN
from ...counting import largest
from ...statistics.episodes import differences, times_in_episodes
from ..findings import Downfall, Suspect
from ..rates import Ratio
from ..survey import Survey, time_outs

_ACTIONS = 30
_MOST = 2
_HARM = 2 / 3  # episodes with the action end well at most this often, beside those without it
_FINAL = 0.8  # an action that so often ends its episode is the outcome, and no reason for it


def find(survey: Survey) -> Iterator[Suspect]:
    steps, episodes = survey.steps, survey.steps.episodes
    if (outcome := bad_episodes(steps)) is None:
        return
    ending, scope = outcome
    bad, good = (holds(steps, formula)[episodes.starts[:-1]] for formula in (scope, Not(scope)))
    is_last = order.edge(steps, is_first=False)
    deeds = [Do.one(steps.action.names[code]) for code in largest(groups.sums(steps.action), _ACTIONS)]
    found = 0
    for deed, times, in_bad, in_good, evidence, explained_by in differences(steps, bad, good, deeds):
        does = holds(steps, deed) & episodes.spread(bad)
        has = times_in_episodes(steps, does) >= times
        spared = Ratio(good.sum() - in_good, good.sum() + bad.sum() - in_good - in_bad).share
        is_telling = Ratio(in_good, in_good + in_bad).share <= _HARM * spared
        is_outcome = Ratio.of(steps, is_last, does).share >= _FINAL
        if explained_by is None and evidence.excess > 0 and is_telling and not is_outcome and found < _MOST:
            found += 1
            pattern = Downfall(ending, deed, times, Ratio(in_bad, int(bad.sum())), Ratio(in_good, int(good.sum())))
            yield Suspect("failure", pattern, deed, scope, does & episodes.spread(has))


def bad_episodes(steps: Steps) -> tuple[Literal["fail", "time out"], Formula] | None:
    """How some episodes end badly, if the log tells."""
    episodes = steps.episodes
    if not episodes.are_marked or len(episodes) == len(steps):
        return None
    if episodes.success is not None:
        return ("fail", Not(Succeeded())) if (episodes.success == 0).any() and (episodes.success == 1).any() else None
    late = time_outs(steps)
    if late is None or (is_late := holds(steps, late)[episodes.starts[:-1]]).all():
        return None
    if episodes.returns is not None or steps.having_role(Role.REWARD):
        returns = np.nan_to_num(episode_values(steps, RETURN).as_numbers().values, posinf=0, neginf=0)
        if returns[is_late].mean() > returns[~is_late].mean():
            return None  # to last is the very aim
    return "time out", late
