from collections.abc import Iterator

from ...engine.queries.having import Sifted
from ...logic.phrasing import IN_WORDS
from ...logic.queries import Having
from .. import measures
from ..blocks import Block
from ..data import Data, one_or_many
from ..voice import Voice, counted, lead


def prose(query: Having, result: Sifted, voice: Voice) -> Iterator[Block]:
    measure, passing, kind = query.measure, result.passing, measures.heading(voice, query.measure.by)
    if passing is None:
        yield lead(f"I cannot say: {kind} has no known value{voice.there}.")
        return
    size, bound = len(passing.values), f"{IN_WORDS[query.order]} {measures.amount(voice, measure, query.bound)}"
    test = f"the {measures.title(voice, measure, result.extent)}{voice.when} {bound}"
    tally = f"{size or 'none':{',' if size else ''}} of the {counted(result.among, 'value')} of {kind}"
    names = [measures.group_name(voice, measure.by, passing.name(at)) for at in range(size)]
    if query.is_counted or not size:
        yield lead(f"For {tally}, {test}.")
    else:
        yield lead(f"{voice.listed(names, 6)}: for {tally}, {test}.")
    if size:
        yield from measures.table(voice, measure, passing, list(range(size)))


def data(query: Having, result: Sifted, voice: Voice) -> Data:
    groups = measures.as_data(result.passing)
    value = len(groups) if query.is_counted and groups is not None else one_or_many(list(groups or ()))
    return {"value": value, "groups": groups}
