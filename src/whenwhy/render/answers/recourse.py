from collections.abc import Iterator, Sequence

from ...engine.queries.recourse import Way, Ways
from ...logic.formulas import Formula
from ...logic.queries import Recourse
from .. import evidence
from ..blocks import Block, Share, Table
from ..data import Data, cases, formulas
from ..voice import Voice, counted, lead, note, part_of, sentence


def prose(query: Recourse, result: Ways, voice: Voice) -> Iterator[Block]:
    extent, claim = result.extent, voice.claim(query.subject)
    if not extent.overall.models:
        yield lead(f"Nothing that I have seen would do: {voice.claim(query.subject, 'never')} in this log.")
        return
    if extent.matches == extent.scope:
        always = sentence(voice.claim(query.subject, "always"))
        yield lead(f"Nothing. {always}{voice.there} already, in {counted(extent.scope.steps, 'step')}.")
        return
    yield lead(statement(voice, claim, result.ways))
    yield from table(voice, result.ways)
    yield from evidence.cases(voice, f"The nearest observed states where {claim}", result.cases, are_differences=True)


def data(query: Recourse, result: Ways, voice: Voice) -> Data:
    return {"ways": as_data(result.ways), "cases": cases(result.cases)}


def statement(voice: Voice, claim: str, ways: Sequence[Way]) -> str:
    if not ways:
        return f"I found no reliable rule for when {claim}, so I can only show what was observed."
    best = ways[0]
    size = part_of(best.rule.steps, best.rule.of)
    return f"By my rules, it would take {voice.all_of(_needs(best))}: then {claim} in {size}."


def table(voice: Voice, ways: Sequence[Way]) -> Iterator[Block]:
    if len(ways) > 1:
        rows: list[evidence.Row] = [
            [way.rule.of, Share(way.rule.steps, way.rule.of, has_bar=True), voice.all_of(_needs(way))]
            for way in voice.shown(ways, 4)
        ]
        yield Table(["steps", "it happens", "what it would take"], rows)
    if ways:
        yield note("These rules describe the log. They do not prove that the change would cause it.")


def as_data(ways: Sequence[Way]) -> list[Data]:
    return [{"literals": formulas(_needs(way)), "steps": way.rule.steps, "of": way.rule.of} for way in ways]


def _needs(way: Way) -> list[Formula]:
    return [*way.changes, *way.unsettled]
