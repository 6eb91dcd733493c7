from collections.abc import Iterator
from dataclasses import replace

from ...engine.queries.comparison import Compared
from ...engine.queries.count import Counted
from ...engine.queries.statistic import Measured
from ...logic.formulas import TRUE
from ...logic.queries import Comparison, Count, Measure, Statistic
from .. import measures
from ..blocks import Block
from ..data import Data, number
from ..voice import Voice, lead, yes_or_no

_TASKS = {
    None: "",
    True: " They differ within a task too.",
    False: " But that may come from the task: within a task, I found no reliable difference.",
}


def prose(query: Comparison, result: Compared, voice: Voice) -> Iterator[Block]:
    opening = "I cannot tell. " if result.verdict is None else yes_or_no(result.verdict)
    yield lead(opening + both_sides(voice, query.measure, query.other, result))


def both_sides(voice: Voice, one: Measure, other: Measure | float, result: Compared) -> str:
    first = f"The {measures.title(voice, one, result.extent)} is {_side(voice, one, result.one)}"
    if not isinstance(other, Count | Statistic) or result.other is None:
        return f"{first}."
    if replace(other, scope=one.scope) == one:
        caveat = " Chance alone could give such a gap." if result.may_be_chance else _TASKS[result.holds_within_tasks]
        return f"{first}, and {_side(voice, other, result.other)}.{caveat}"
    return f"{first}. The {measures.title(voice, other, result.other.extent)} is {_side(voice, other, result.other)}."


def data(query: Comparison, result: Compared, voice: Voice) -> Data:
    return {"verdict": result.verdict, "value": number(result.one.value)}


def _side(voice: Voice, query: Measure, result: Counted | Measured) -> str:
    value = measures.with_basis(voice, query, result)
    return value if query.scope == TRUE else f"{value} where {voice.condition(query.scope)}"
