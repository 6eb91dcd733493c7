from collections.abc import Iterator

from ...engine.queries.correlation import Correlated
from ...logic.queries import Correlation
from ..blocks import Block
from ..data import Data, number
from ..voice import Voice, counted, lead, note, yes_or_no


def prose(query: Correlation, result: Correlated, voice: Voice) -> Iterator[Block]:
    pair = f"{voice.phrasing.term(query.one)} and {voice.phrasing.term(query.other)}"
    if result.value is None:
        yield lead(f"I cannot say: {pair} do not both vary{voice.there}.")
        return
    basis = counted(result.size, query.unit.removesuffix("s"))
    opening = "" if (verdict := _verdict(query, result)) is None else yes_or_no(verdict)
    yield lead(f"{opening}The correlation between {pair}{voice.when} is {result.value:.2f}, over {basis}.")
    yield note("That is Pearson's r, from -1 to 1. It sees only straight lines, and is not tested against chance.")


def data(query: Correlation, result: Correlated, voice: Voice) -> Data:
    return {"value": number(result.value), "verdict": _verdict(query, result)}


def _verdict(query: Correlation, result: Correlated) -> bool | None:
    if query.sign is None or result.value is None:
        return None
    return result.value > 0 if query.sign == "positive" else result.value < 0
