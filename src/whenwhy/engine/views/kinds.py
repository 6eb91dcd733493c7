"""The actions as pictures tell them apart."""

import re
from collections import Counter

import numpy as np

from ... import bits
from ...log import groups
from ...log.columns import Labels
from ...log.steps import Steps
from ...logic.formulas import Do

_FEW = 12  # actions, which have to make up most of a log for it to be drawn action by action
_MOST = 0.8
_FAMILY = re.compile(r"(?<=\w)([_ (:]).*", re.DOTALL)


def kinds_of(steps: Steps) -> Labels:
    """Each step's action, or its family (`move_*`) where actions are many and rare. The commonest has code 0."""
    return steps.remembered("kinds of action", lambda: _kinds(steps))[0]


def as_actions(steps: Steps) -> list[Do]:
    """The kinds that occur, in the order of their codes."""
    return steps.remembered("kinds of action", lambda: _kinds(steps))[1]


def _kinds(steps: Steps) -> tuple[Labels, list[Do]]:
    totals = groups.sums(steps.action, steps.weights)
    names = list(steps.action.names)
    if np.sort(totals)[-_FEW:].sum() < _MOST * totals.sum():
        stems = [_FAMILY.sub(lambda match: "(*)" if match[1] == "(" else f"{match[1]}*", name) for name in names]
        sizes = Counter(stems)
        if len(sizes) > 1:
            names = [stem if sizes[stem] > 1 else name for stem, name in zip(stems, names, strict=True)]
    counts: Counter[str] = Counter()
    members: dict[str, list[str]] = {}
    for name, action, total in zip(names, steps.action.names, totals.tolist(), strict=True):
        counts[name] += total
        members.setdefault(name, []).append(action)
    rank = {name: index for index, (name, _) in enumerate(counts.most_common())}
    recoding = bits.narrowed(np.array([rank[name] for name in names]))
    occurring = [Do(name, tuple(members[name])) for name in rank if counts[name]]
    return Labels(bits.gathered(recoding, steps.action.codes), list(rank)), occurring
