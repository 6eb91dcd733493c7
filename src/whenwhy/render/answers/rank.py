from collections.abc import Iterator

from ...engine.rank import Ranked
from ...logic.formulas import TRUE
from ...logic.queries import Count, Rank
from ...logic.terms import EPISODE
from .. import measures
from ..blocks import Block, percent
from ..data import Data, one_or_many
from ..voice import Voice, counted, lead

_RUNNERS_UP = 4


def prose(query: Rank, result: Ranked, voice: Voice) -> Iterator[Block]:
    measure, groups = query.measure, result.groups
    if groups is None:
        yield lead(f"I cannot say: there is no known value to rank by{voice.there}.")
        return
    kind, best = measures.heading(voice, measure.by), groups.values[0]
    if isinstance(measure, Count) and not query.is_lowest and not best:
        subject = measures.happening(voice, measure.subject, result.extent)
        yield lead(f"None: there is no {measures.noun(measure)}{voice.there} in which {subject}.")
        return
    shown = voice.most(5, result.winners) or result.winners
    names = [measures.group_name(voice, measure.by, groups.name(at)) for at in range(shown)]
    winners = voice.listed([*names, f"{result.winners - shown:,} more"] if shown < result.winners else names, 6)
    if isinstance(measure, Count) and measure.subject == TRUE:
        which = f"The {'least' if query.is_lowest else 'most'} common {kind}{voice.there}"
        count, whole = int(groups.sizes[0] if groups.counts is None else groups.counts[0]), int(groups.sizes[0])
        amount = f"{count:,} of {counted(whole, measures.noun(measure))} ({percent(count, whole)})"
    else:
        title = measures.title(voice, measure, result.extent)
        if measure.by == EPISODE and measure.unit == "episodes":  # each has one value, so no function is at work
            title = title.partition(" ")[2].removeprefix("episode ")
        which = f"The {kind} with the {'lowest' if query.is_lowest else 'highest'} {title}{voice.there}"
        amount = measures.amount(measure, best)
    if result.winners == 1:
        yield lead(f"{which} is {winners}: {amount}.")
    elif query.size:
        yield lead(f"{which} is {names[0]}: {amount}. These are the first {result.winners:,}.")
    else:
        yield lead(f"{which} is a tie between {winners}: {amount} each.")
    if len(groups.values) > 1 and (query.size or result.winners <= _RUNNERS_UP or voice.in_full):
        order = list(range(result.winners if query.size else len(groups.values)))
        yield from measures.table(voice, measure, groups, order, query.size or result.winners + _RUNNERS_UP)


def data(query: Rank, result: Ranked, voice: Voice) -> Data:
    groups = result.groups
    is_empty = groups is None or (isinstance(query.measure, Count) and not query.is_lowest and not groups.values[0])
    names = [] if groups is None or is_empty else [groups.name(at) for at in range(result.winners)]
    episodes = names if query.measure.by == EPISODE else []
    return {"value": one_or_many(names), "groups": measures.as_data(groups), "episodes": episodes}
