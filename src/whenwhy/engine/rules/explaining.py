"""From steps to an explanation."""

from ...bits import Array
from ...log.log import Log
from ...logic.formulas import TRUE, Formula
from .results import Explanation


def explain(log: Log, target: Array, rest: Array, *, about: Formula = TRUE, in_full: bool = False) -> Explanation:
    total = log.steps.total(target)
    return Explanation((), False, False, total, total, 0, 0)
