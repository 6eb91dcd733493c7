from collections.abc import Iterator

from ...engine.queries.values import Taken
from ...log import dates
from ...logic.queries import Count, Values
from ...logic.terms import EPISODE
from .. import measures
from ..blocks import Block, percent
from ..data import Data, number, one_or_many
from ..voice import Voice, counted, figure, lead, sentence

_LISTED = 12


def prose(query: Values, result: Taken, voice: Voice) -> Iterator[Block]:
    groups, term = result.groups, sentence(voice.term(query.term))
    size, total = len(groups.values), int(groups.values.sum())
    basis = counted(total, query.unit.removesuffix("s"))
    if not size:
        yield lead(f"{term} has no known value{voice.when}.")
        return
    usual = measures.group_name(voice, query.term, groups.name(0))
    if size == 1:
        yield lead(
            f"{term} is always {usual}{voice.when}, in {basis}." if total > 1 else f"{term} is {usual}{voice.when}."
        )
        return
    if result.spread and size > _LISTED:
        low, median, high = map(dates.moment if dates.holds_dates(voice.steps, query.term) else figure, result.spread)
        yield lead(f"{term} runs from {low} to {high}{voice.when}, with a median of {median}, over {basis}.")
        if 2 * size > total and not voice.in_full:  # values that hardly repeat make no table
            return
    else:
        commonest = f"most often {usual} ({percent(groups.values[0], total)})"
        if groups.values[0] == groups.values[1]:
            commonest = voice.listed([measures.group_name(voice, query.term, groups.name(at)) for at in range(size)], 5)
        yield lead(f"{term} takes {size:,} values{voice.when}, over {basis}: {commonest}.")
    yield from measures.table(voice, Count(unit=query.unit, by=query.term), groups, list(range(size)))


def data(query: Values, result: Taken, voice: Voice) -> Data:
    groups = measures.as_data(result.groups) or {}
    value = one_or_many(groups)
    if result.spread and not dates.holds_dates(voice.steps, query.term):
        value = None if len(groups) > _LISTED else one_or_many(number(float(name)) for name in groups)
    return {"value": value, "groups": groups, "episodes": list(groups) if query.term == EPISODE else []}
