"""How much of a column's total comes from some of the steps."""

from typing import NamedTuple

from ...circuit.compiled import Compiled
from ...errors import QuestionError
from ...logic.formulas import conjoin
from ...logic.queries import Portion, Statistic
from ..extent import Extent
from . import statistic


class Apportioned(NamedTuple):
    extent: Extent
    part: float
    whole: float


def evaluate(compiled: Compiled, query: Portion, in_full: bool) -> Apportioned:
    whole, part = (
        statistic.evaluate(compiled, Statistic("total", query.term, scope), in_full)
        for scope in (query.scope, conjoin(query.scope, query.subject))
    )
    if whole.bounds[0] < 0 < whole.bounds[1]:
        raise QuestionError(
            "That has both gains and losses, so a share of its total means nothing. Ask for the totals."
        )
    return Apportioned(Extent(compiled, query.subject, query.scope, "steps"), part.value or 0, whole.value or 0)
