from collections.abc import Iterator

from ...engine.queries.portion import Apportioned
from ...logic.queries import Portion
from ..blocks import Block, percent
from ..data import Data
from ..voice import Voice, figure, lead


def prose(query: Portion, result: Apportioned, voice: Voice) -> Iterator[Block]:
    total = f"the total {voice.term(query.term).removeprefix('the ')}{voice.when}"
    if not result.whole:
        yield lead(f"I cannot say: {total} is 0.")
        return
    share, amounts = percent(result.part / result.whole, 1), f"{figure(result.part)} of {figure(result.whole)}"
    yield lead(f"{share} of {total} comes from the steps where {voice.claim(query.subject)}: {amounts}.")


def data(query: Portion, result: Apportioned, voice: Voice) -> Data:
    return {"value": result.part / result.whole if result.whole else None}
