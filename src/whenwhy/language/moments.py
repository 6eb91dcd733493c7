"""Finds the logged step that a question names."""

from collections.abc import Mapping

import numpy as np
from lark import Token

from ..logs.log import Log
from .failures import Unreadable
from .question import Moment


def find_moment(log: Log, tokens: Mapping[str, Token]) -> Moment:
    timeline, position = log.timeline, next(iter(tokens.values())).start_pos
    if timeline is None:
        raise Unreadable("This log holds counts of steps, not the steps themselves.", position)
    if "STEP" not in tokens or ("EPISODE" not in tokens and len(timeline.episodes) > 1):
        raise Unreadable("Name both an episode and a step, as in 'at episode 7, step 12'.", position)
    episode = tokens["EPISODE"].value if "EPISODE" in tokens else timeline.episodes[0]
    if episode not in timeline.episodes:
        extent = f"{timeline.episodes[0]} to {timeline.episodes[-1]}"
        raise Unreadable(f"There is no episode {episode}: they run from {extent}.", tokens["EPISODE"].start_pos)
    step = int(tokens["STEP"].value)
    runs = np.flatnonzero(timeline.run_episode == timeline.episodes.index(episode))
    first, lengths = timeline.run_step[runs], np.diff(timeline.run_start, append=len(timeline.record))[runs]
    inside = runs[(first <= step) & (step < first + lengths)]
    record = timeline.record[timeline.run_start[inside] + step - timeline.run_step[inside]]
    if len(record) != 1 or record[0] == len(log.records.model):
        extent = f"its steps run from {first.min()} to {(first + lengths).max() - 1}"
        reason = f"has {len(record)} rows for step {step}" if len(record) > 1 else f"has no step {step}: {extent}"
        reason = f"has no action at step {step}" if len(record) == 1 else reason
        raise Unreadable(f"Episode {episode} {reason}.", tokens["STEP"].start_pos)
    return Moment(episode, step, int(record[0]))
