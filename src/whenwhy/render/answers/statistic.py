from collections.abc import Iterator

from ...engine.queries.statistic import Measured
from ...logic.queries import Statistic
from .. import evidence, measures
from ..blocks import Block, Paragraph, printable
from ..data import Data, number
from ..voice import Voice, counted, lead


def prose(query: Statistic, result: Measured, voice: Voice) -> Iterator[Block]:
    if result.groups is not None:
        summary, table = measures.breakdown(voice, query, result.extent, result.groups)
        yield from (lead(summary), *table)
        return
    if result.value is None:
        yield lead(f"I cannot say: the known values{voice.there} give no {measures.quantity(voice, query)}.")
        return
    basis = counted(result.size, measures.noun(query))
    value, low, high = (measures.amount(voice, query, one) for one in (result.value, *result.bounds))
    statement = f"The {measures.quantity(voice, query)}{voice.when} is {value}, over {basis}."
    if query.function in ("mean", "median", "range", "deviation") and low != high:
        statement += f" It runs from {low} to {high}."
    yield lead(statement)
    if result.extreme and query.unit == "episodes":
        yield Paragraph(f"That is first reached in episode {printable(result.extreme.episode)}.")
    elif result.extreme:
        yield Paragraph(f"That is first reached at {evidence.place(voice, result.extreme)}.")


def data(query: Statistic, result: Measured, voice: Voice) -> Data:
    if result.value is not None and measures.is_a_date(voice, query):
        return {"value": measures.amount(voice, query, result.value), "groups": None}
    return {"value": number(result.value), "groups": measures.as_data(result.groups)}
