from collections.abc import Iterator

from ...engine.queries.claim import Judged
from ...logic.queries import Only
from .. import measures
from ..blocks import Block
from ..voice import Voice, counted, lead, sentence
from .claim import cited, data, unproven

__all__ = ["data", "prose"]


def prose(query: Only, result: Judged, voice: Voice) -> Iterator[Block]:
    subject = sentence(measures.happening(voice, query.subject, result.extent))
    matches, exceptions = (
        counted(size, measures.noun(result.extent)) for size in (result.extent.size[0], result.exceptions)
    )
    if result.verdict is None:
        yield lead(unproven(result))
    elif result.exceptions:
        yield lead(f"No. {subject} in {exceptions} where that is not so, and in {matches} where it is.")
    elif result.extent.size[0]:
        yield lead(f"Yes. {subject} only where {voice.condition(query.condition)}: in {matches}.")
    else:  # a bare yes would suggest that it happens
        yield lead(f"{sentence(voice.claim(query.subject, 'never'))} at all.")
    yield from cited(result, voice)
