"""Counts and statistics in words, alone or group by group."""

from collections.abc import Iterator

from ..engine.breakdown import Breakdown
from ..engine.extent import Extent
from ..engine.queries.count import Counted
from ..engine.queries.statistic import Measured
from ..log import dates
from ..log.columns import as_written
from ..logic import terms
from ..logic.formulas import LAST, TRUE, And, Do, Formula, Not, Succeeded, Timed, conjuncts
from ..logic.queries import Count, Measure, Statistic
from . import evidence
from .blocks import Block, Share, Table, named, percent
from .data import number
from .evidence import Row
from .voice import Voice, counted, figure, out_of

_FUNCTIONS = {"deviation": "standard deviation of", "distinct": "number of distinct values of", "range": "range of"}
_ROWS = 12


def noun(query: Measure | Extent) -> str:
    return query.unit.removesuffix("s")


def happening(voice: Voice, subject: Formula, extent: Extent) -> str:
    """The subject as a clause. Where episodes are counted, "at some step" goes without saying."""
    match subject:
        case Timed("sometime", And() as part) if extent.unit == "episodes" and LAST in conjuncts(part):
            rest = [literal for literal in conjuncts(part) if literal != LAST]
            return f"{voice.all_of(rest)} at the last step"
        case Timed("sometime", part) if extent.unit == "episodes":
            return voice.claim(part)
        case Not(Timed("sometime", part)) if extent.unit == "episodes":
            return voice.claim(part, "never")
        case Succeeded() | Not(Succeeded()):
            return "I succeed" if subject == Succeeded() else "I fail"
        case _:
            return voice.claim(subject)


def size(extent: Extent) -> str:
    """The matches, out of the scope."""
    if extent.unit == "steps":
        return out_of(extent.matches, extent.scope)
    return f"{extent.size[0]:,} of {counted(extent.size[1], 'episode')}"


def quantity(voice: Voice, query: Statistic) -> str:
    """As in "mean income"."""
    match query.term:
        case terms.Length(clock):
            term = "episode length" if clock == "steps" else f"episode length in {clock}"
        case terms.Times(Do(label), so_far=False):
            term = f"number of times that I {voice.deed(label)} in an episode"
        case terms.STATE | terms.ACTION | terms.EPISODE if query.function == "distinct":
            return f"number of distinct {voice.term(query.term).removeprefix('the ')}s"
        case _:
            term = voice.term(query.term).removeprefix("the ")
    return f"{_FUNCTIONS.get(str(query.function), query.function)} {term}"


def title(voice: Voice, query: Measure, extent: Extent) -> str:
    """What is measured, as a noun phrase with no article."""
    if isinstance(query, Statistic):
        return quantity(voice, query)
    measure = f"{'share' if query.is_share else 'number'} of {query.unit}"
    return measure if query.subject == TRUE else f"{measure} in which {happening(voice, query.subject, extent)}"


def is_a_date(voice: Voice, query: Measure) -> bool:
    is_a_value = isinstance(query, Statistic) and query.function not in ("total", "range", "deviation", "distinct")
    return isinstance(query, Statistic) and is_a_value and dates.holds_dates(voice.steps, query.term)


def amount(voice: Voice, query: Measure, value: float) -> str:
    if is_a_date(voice, query):
        return dates.moment(value)
    return percent(value, 1) if isinstance(query, Count) and query.is_share else figure(value)


def with_basis(voice: Voice, query: Measure, result: Counted | Measured) -> str:
    """The value, and what it rests on."""
    if result.value is None:
        return "unknown"
    matches, scope = result.extent.size
    if isinstance(result, Measured):
        return f"{amount(voice, query, result.value)} (over {counted(result.size, noun(query))})"
    if isinstance(query, Count) and query.is_share:
        return f"{percent(matches, scope)} ({matches:,} of {counted(scope, noun(query))})"
    return figure(result.value)


def group_name(voice: Voice, by: terms.Term | None, name: str) -> str:
    return voice.action(name) if by == terms.ACTION else named(name)


def heading(voice: Voice, by: terms.Term | None) -> str:
    return voice.term(by).removeprefix("the ") if by else ""


def table(voice: Voice, query: Measure, groups: Breakdown, order: list[int], limit: int = _ROWS) -> Iterator[Block]:
    shown = order[: voice.most(limit, len(order))]
    header = [evidence.titled(heading(voice, query.by), len(shown), len(order))]
    rows: list[Row] = [[group_name(voice, query.by, groups.name(at))] for at in shown]
    for row, at in zip(rows, shown, strict=True):
        whole = int(groups.sizes[at])
        if groups.counts is None:
            row += [amount(voice, query, as_written(groups.values[at])), whole]
        else:
            row.append(Share(int(groups.counts[at]), whole, has_bar=True))
            if isinstance(query, Count) and query.subject != TRUE:
                row.append(whole)
    if isinstance(query, Statistic):
        header += [str(query.function), query.unit]
    else:
        header += [query.unit] if query.subject == TRUE else [query.unit, "out of"]
    yield Table(header, rows)


def breakdown(voice: Voice, query: Measure, extent: Extent, groups: Breakdown) -> tuple[str, list[Block]]:
    """The sentence that sums up a breakdown, and its table."""
    if not len(groups.values):
        return f"{heading(voice, query.by)} has no known value{voice.there}.", []
    low, high = int(groups.values.argmin()), int(groups.values.argmax())

    def end(at: int) -> str:
        return f"{amount(voice, query, groups.values[at])} for {group_name(voice, query.by, groups.name(at))}"

    if len(groups.values) == 1:
        run = f"is {end(low)}"
    elif groups.values[low] == groups.values[high]:
        run = f"is {amount(voice, query, groups.values[low])} for each"
    else:
        run = f"runs from {end(high)} down to {end(low)}"
    order = list(range(len(groups.values)))
    is_numeric = any(map(str.isdigit, groups.name(0)))  # those come in their own order
    if not is_numeric or (len(order) > _ROWS + 1 and not voice.in_full):
        order.sort(key=lambda at: -groups.values[at])
    summary = f"By {heading(voice, query.by)}, the {title(voice, query, extent)}{voice.when} {run}."
    return summary, list(table(voice, query, groups, order))


def as_data(groups: Breakdown | None) -> dict[str, float | None] | None:
    if groups is None:
        return None
    return {groups.name(at): number(as_written(value)) for at, value in enumerate(groups.values)}
