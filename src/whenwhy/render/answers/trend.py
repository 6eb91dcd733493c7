"""Whether something changes: from where, and from what to what."""

from collections.abc import Iterator

from ...engine.queries.trend import Result, Stretch
from ...engine.witnesses import Place
from ...logic.formulas import Succeeded, unsigned
from ...logic.phrasing import number_text
from ...logic.queries import Count, Trend
from ...logic.terms import EPISODE
from .. import evidence
from ..blocks import Block, Share, Table, percent
from ..data import Data, at
from ..evidence import Row
from ..voice import Voice, figure, lead, note, sentence, yes_or_no

_BOTH_WAYS = "goes up and down"


def prose(query: Trend, result: Result, voice: Voice) -> Iterator[Block]:
    if not result.stretches:
        yield lead(f"There is nothing to follow: no step{voice.there} has a value.")
        return
    answer, measure = yes_or_no(_verdict(query, result)), _measure(query, result, voice)
    over = "over the log" if query.along is None or query.along == EPISODE else f"with {voice.term(query.along)}"
    if not result.moves:
        what = measure if result.subject == result.extent.subject else "how often I take any action"
        halves = f": {_before_and_after(query, result, voice)}" if len(result.halves) > 1 and what == measure else ""
        yield lead(f"{answer}I found no reliable change {over} in {what}{halves}.")
        return
    if len(result.moves) == 1:
        yield lead(answer + sentence(f"{measure} {_course(result)} {over}: {_before_and_after(query, result, voice)}."))
    else:
        by_value = sorted(range(len(result.stretches)), key=lambda index: result.stretches[index].value)
        ends = (by_value[0], by_value[-1]) if _course(result) == _BOTH_WAYS else (0, -1)
        first, last = (f"{_amount(query, result.stretches[end])} {_span(query, result, voice, end)}" for end in ends)
        between = f"between {first} and {last}" if _course(result) == _BOTH_WAYS else f"from {first} to {last}"
        yield lead(answer + sentence(f"{measure} {_course(result)} {over}, {between}."))
    yield _table(query, result, voice)
    if len(result.moves) > 1:
        yield note("The change may be gradual: these are the places that part it best.")


def data(query: Trend, result: Result, voice: Voice) -> Data:
    stretches = [
        {"from": at([start])[0] if isinstance(start, Place) else start, "value": value, "size": size}
        for start, value, size in result.stretches
    ]
    return {"verdict": _verdict(query, result), "stretches": stretches}


def _verdict(query: Trend, result: Result) -> bool | None:
    """A course that goes both ways is neither a rise nor a fall, unless it ends further off than it ever turns back."""
    if not result.stretches:
        return None
    if query.direction == "any" or not result.moves:
        return bool(result.moves)
    return _course(result) == {"up": "rises", "down": "falls"}[query.direction]


def _course(result: Result) -> str:
    rises, falls = (sum(abs(move) for move in result.moves if move * sign > 0) for sign in (1, -1))
    if rises > 2 * falls:
        return "rises"
    if falls > 2 * rises:
        return "falls"
    return _BOTH_WAYS if rises else "changes in its spread"


def _measure(query: Trend, result: Result, voice: Voice) -> str:
    measure = query.measure
    if isinstance(measure, Count) and measure.unit == "episodes" and unsigned(result.subject) == Succeeded():
        return f"the share of episodes{voice.there} that {'succeed' if result.subject == Succeeded() else 'fail'}"
    if isinstance(measure, Count):
        return f"the share of {measure.unit}{voice.there} in which {voice.clause(result.subject)}"
    function = "median" if measure.function == "median" else "mean"
    term = voice.term(measure.term)
    if term.startswith("the episode's "):
        return f"the {function} of {term}{voice.there}"
    return f"the {function} {term.removeprefix('the ')}{voice.there}"


def _amount(query: Trend, stretch: Stretch) -> str:
    return percent(stretch.value, 1) if isinstance(query.measure, Count) else figure(stretch.value)


def _start(result: Result, voice: Voice, start: Place) -> str:
    return f"episode {evidence.episode(start.episode)}" if result.is_by_episode else evidence.place(voice, start)


def _between(query: Trend, result: Result, voice: Voice, start: Place | float | None, end: Place | float | None) -> str:
    if isinstance(start, Place):
        until = f"until before {_start(result, voice, end)}" if isinstance(end, Place) else "on"
        return f"from {_start(result, voice, start)} {until}"
    if isinstance(end, Place):
        return f"before {_start(result, voice, end)}"
    term = voice.term(query.along) if query.along else ""
    if end is None:
        return f"where {term} >= {number_text(start or 0)}"
    return f"where {'' if start is None else number_text(start) + ' <= '}{term} < {number_text(end)}"


def _span(query: Trend, result: Result, voice: Voice, index: int) -> str:
    starts = [stretch.start for stretch in result.stretches]
    return _between(query, result, voice, starts[index], [*starts[1:], None][index])


def _before_and_after(query: Trend, result: Result, voice: Voice) -> str:
    before, after = result.halves
    spans = _between(query, result, voice, None, after.start), _between(query, result, voice, after.start, None)
    return f"{_amount(query, before)} {spans[0]}, and {_amount(query, after)} {spans[1]}"


def _table(query: Trend, result: Result, voice: Voice) -> Table:
    rows: list[Row] = []
    for index, stretch in enumerate(result.stretches):
        is_share = isinstance(query.measure, Count)
        value = Share(round(stretch.value * stretch.size), stretch.size, True) if is_share else figure(stretch.value)
        rows.append([_span(query, result, voice, index), stretch.size, value])
    return Table(["", query.measure.unit, "share" if isinstance(query.measure, Count) else "value"], rows)
