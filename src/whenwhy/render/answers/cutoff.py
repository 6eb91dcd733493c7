"""The thresholds of a column, in words."""

from collections.abc import Iterator

from ...engine.queries.cutoff import Result, Use
from ...logic.phrasing import number_text
from ...logic.queries import Cutoff
from ...logic.terms import Column
from ..blocks import Block, Share, Table
from ..data import Data, explained, number, one_or_many
from ..evidence import Row
from ..rules import COULD_BE_CHANCE
from ..voice import Voice, lead, note

_MOST_THRESHOLDS = 10
_MOST_ROWS = 10


def prose(query: Cutoff, result: Result, voice: Voice) -> Iterator[Block]:
    column = voice.term(Column(query.column))
    yield lead(_answer(column, result, voice))
    if result.uses:
        uses = voice.shown(result.uses, _MOST_ROWS)
        rows: list[Row] = [
            [voice.clause(use.subject), Share(*use.inside), Share(*use.outside), voice.all_of(use.tests + use.context)]
            for use in uses
        ]
        yield Table(["what happens", "steps", f"with other {column}", "when"], rows)
        if result.is_alone:
            yield note(
                f"This takes {column} alone. My best rules do without it, so it may stand in for another column."
            )
        elif not all(result.explanations[use.subject].beats_chance for use in result.uses):
            yield note(COULD_BE_CHANCE)


def _answer(column: str, result: Result, voice: Voice) -> str:
    thresholds = [number_text(threshold) for threshold in result.thresholds]
    if not result.uses:
        if result.is_exact:
            return f"There is no cut-off for {column}{voice.there}: my rules are exact without it."
        return f"I found no cut-off for {column}{voice.there}: no threshold on it tells more than chance."
    best = max(result.uses, key=lambda use: (bool(use.thresholds), use.inside[0]))
    if not thresholds:
        return f"There is no fixed cut-off for {column}, as it is weighed against other columns: {_rule(best, voice)}."
    listed = voice.listed(thresholds, _MOST_THRESHOLDS)
    if not all(result.explanations[use.subject].is_exact for use in result.uses):
        return f"My rules cut {column} at {listed}, but they are not exact: {_rule(best, voice)}."
    if len(thresholds) == 1:
        return f"The cut-off for {column} is {listed}: {_rule(best, voice)}."
    return f"The cut-offs for {column} are {listed}."


def _rule(use: Use, voice: Voice) -> str:
    hits, size = use.inside
    condition = voice.all_of([*use.tests, *use.context])
    if hits == size:
        return f"{voice.clause(use.subject)} whenever {condition}"
    return f"{voice.claim(use.subject, 'usually' if 2 * hits > size else 'more often')} when {condition}"


def data(query: Cutoff, result: Result, voice: Voice) -> Data:
    return {"value": one_or_many(map(number, result.thresholds)), **explained(result.explanations)}
