from collections.abc import Iterator

from ...engine.breakdown import Breakdown
from ...engine.queries.rank import Ranked
from ...logic.formulas import TRUE
from ...logic.queries import Count, Measure, Rank
from ...logic.terms import EPISODE, Length, ordinal
from .. import measures
from ..blocks import Block, percent
from ..data import Data, one_or_many
from ..voice import Voice, counted, lead, series

_RUNNERS_UP = 4


def prose(query: Rank, result: Ranked, voice: Voice) -> Iterator[Block]:
    measure, groups = query.measure, result.groups
    if groups is None:
        yield lead(f"I cannot say: there is no known value to rank by{voice.there}.")
        return
    best = groups.values[0]
    if isinstance(measure, Count) and not query.is_lowest and not best:
        subject = measures.happening(voice, measure.subject, result.extent)
        yield lead(f"None: there is no {measures.noun(measure)}{voice.there} in which {subject}.")
        return
    shown = voice.most(5, result.winners) or result.winners
    names = [measures.group_name(voice, measure.by, groups.name(at)) for at in range(shown)]
    winners = voice.listed([*names, f"{result.winners - shown:,} more"] if shown < result.winners else names, 6)
    which, amount = _superlative(query, result, voice), _amount(voice, measure, groups)
    if result.winners == 1:
        yield lead(f"{which} is {winners}: {amount}.")
    elif query.size:
        tied = [name for name, value in zip(names, groups.values, strict=False) if value == best]
        first = (
            f"{names[0]}: {amount}"
            if len(tied) == 1
            else f"a tie between {series(tied)}: {_shared(voice, measure, groups)}"
        )
        yield lead(f"{which} is {first}. These are the first {result.winners:,}.")
    else:
        yield lead(f"{which} is a tie between {winners}: {_shared(voice, measure, groups)}.")
    if len(groups.values) > 1 and (query.size or result.winners <= _RUNNERS_UP or voice.in_full):
        order = list(range(result.winners if query.size else len(groups.values)))
        yield from measures.table(voice, measure, groups, order, query.size or result.winners + _RUNNERS_UP)


def data(query: Rank, result: Ranked, voice: Voice) -> Data:
    groups = result.groups
    is_empty = groups is None or (isinstance(query.measure, Count) and not query.is_lowest and not groups.values[0])
    names = [] if groups is None or is_empty else [groups.name(at) for at in range(result.winners)]
    episodes = names if query.measure.by == EPISODE else []
    return {"value": one_or_many(names), "groups": measures.as_data(groups), "episodes": episodes}


def _superlative(query: Rank, result: Ranked, voice: Voice) -> str:
    measure, kind = query.measure, measures.heading(voice, query.measure.by)
    place = f"{ordinal(query.place)} " if query.place > 1 else ""
    most, highest = (place + word for word in (("least", "lowest") if query.is_lowest else ("most", "highest")))
    if isinstance(measure, Count) and measure.subject == TRUE:
        return f"The {most} common {kind}{voice.when}"
    if isinstance(measure, Count):
        subject = measures.happening(voice, measure.subject, result.extent)
        return f"The {kind} where {subject} {most} often{voice.when}, by {'share' if measure.is_share else 'number'},"
    if measure.by == EPISODE and isinstance(measure.term, Length):
        return f"The {place}{'shortest' if query.is_lowest else 'longest'} episode{voice.when}"
    title = measures.quantity(voice, measure)
    is_the_same_end = measure.function == ("lowest" if query.is_lowest else "highest")
    if is_the_same_end or (measure.by == EPISODE and measure.unit == "episodes"):  # each episode has just one value
        title = title.removeprefix(str(measure.function)).strip()
    return f"The {kind} with the {highest} {title}{voice.when}"


def _shared(voice: Voice, measure: Measure, groups: Breakdown) -> str:
    """Groups that tie on a count need not have the same share, nor the reverse."""
    if isinstance(measure, Count) and groups.counts is not None:
        count, whole = int(groups.counts[0]), int(groups.sizes[0])
        return f"{percent(count, whole) if measure.is_share else counted(count, measures.noun(measure))} each"
    return f"{_amount(voice, measure, groups)} each"


def _amount(voice: Voice, measure: Measure, groups: Breakdown) -> str:
    """The best group's."""
    if isinstance(measure, Count) and groups.counts is not None:
        count, whole = int(groups.counts[0]), int(groups.sizes[0])
        return f"{count:,} of {counted(whole, measures.noun(measure))} ({percent(count, whole)})"
    clock = measure.term.clock if not isinstance(measure, Count) and isinstance(measure.term, Length) else ""
    return f"{measures.amount(voice, measure, groups.values[0])} {clock}".strip()
