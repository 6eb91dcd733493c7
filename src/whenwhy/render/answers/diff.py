"""What changed between two logs."""

from collections.abc import Iterator

from ...engine.audit.changes import Change
from ...engine.queries.diff import Differences, Outcome
from ...logic.queries import Diff
from ..blocks import Block, Paragraph, Share, Table, named, percent
from ..data import Data, formulas
from ..evidence import Row, titled
from ..voice import Voice, counted, figure, lead, note, series

_CHANGES = 6
_TERRITORIES = 4
_ACTIONS = 5
_MEASURES = {"success": "succeed", "time-outs": "time out", "return": "mean return", "length": "mean length"}


def prose(query: Diff, result: Differences, voice: Voice) -> Iterator[Block]:
    old, new = map(named, result.logs)
    yield lead(_summary(result, voice))
    if shown := voice.shown(result.changes, _CHANGES):
        when = titled("when", len(shown), len(result.changes))
        yield Table(
            [f"{old} does", "in steps", f"{new} does", "in steps", when], [_row(voice, change) for change in shown]
        )
    if result.outcomes:
        yield Table(["episodes", old, new, ""], [_outcome(outcome) for outcome in result.outcomes])
    if territories := voice.shown(result.territories, _TERRITORIES):
        yield Paragraph("States that only one log reaches:")
        rows: list[Row] = [[named(only.log), Share(*only.steps), voice.rule(only.literals)] for only in territories]
        yield Table(["log", "steps", "when"], rows)
    # A change of rule already accounts for a change in how often its actions are taken.
    shifts = result.shifts + (result.mix if voice.in_full or not result.changes else ())
    if shifts:
        yield Paragraph("Actions that are taken more or less often:")
        rows = [
            [voice.action(one.action), Share(*one.old), Share(*one.new), voice.rule(one.literals) or "overall"]
            for one in voice.shown(shifts, _ACTIONS)
        ]
        yield Table(["action", old, new, "when"], rows)
    if all(result.sizes):
        yield note(f"{old} has {counted(result.sizes[0], 'step')}{voice.there}, and {new} has {result.sizes[1]:,}.")


def data(query: Diff, result: Differences, voice: Voice) -> Data:
    return {
        "changes": [
            {"literals": formulas(change.literals), "old": change.old, "new": change.new, "steps": change.steps}
            for change in result.changes
        ],
        "only": [
            {"log": only.log, "literals": formulas(only.literals), "steps": only.steps.part}
            for only in result.territories
        ],
        "outcomes": {
            one.name: {"old": one.old, "new": one.new, "beats_chance": one.beats_chance} for one in result.outcomes
        },
        "shares": [
            {"literals": formulas(one.literals), "action": one.action, "old": one.old.share, "new": one.new.share}
            for one in result.shifts + result.mix
        ],
    }


def _summary(result: Differences, voice: Voice) -> str:
    old, new = map(named, result.logs)
    if not all(result.sizes):
        return f"Only {old if result.sizes[0] else new} has steps there, so there is nothing to compare."
    if result.shifts and not result.changes:
        literals, action, before, after = result.shifts[0]
        rates = f"in {percent(*after)} of steps, where it used to be {percent(*before)}"
        return f"No usual action changed, but when {voice.rule(literals)}, I now {voice.deed(action)} {rates}."
    if not result.changes:
        others = [
            *(outcome.name for outcome in result.outcomes if outcome.beats_chance),
            *(["the states that are reached"] if result.territories else []),
            *(["how often each action is taken"] if result.mix else []),
        ]
        if not others:
            return f"I found no change between {old} and {new}{voice.there}."
        return f"I found no state{voice.there} in which the usual action changed. The logs differ in {series(others)}."
    largest = result.changes[0]
    where = f"when {voice.rule(largest.literals)}" if largest.literals else "throughout"
    size = len(result.changes)
    opening = "One thing changed" if size == 1 else f"{size:,} things changed. The largest"
    return f"{opening}: {where}, I now {voice.deed(largest.new)}, where I used to {voice.deed(largest.old)}."


def _row(voice: Voice, change: Change) -> Row:
    where = voice.rule(change.literals) or "always"
    return [voice.action(change.old), Share(*change.before), voice.action(change.new), Share(*change.after), where]


def _outcome(outcome: Outcome) -> Row:
    means = outcome.old, outcome.new
    old, new = (percent(mean, 1) if outcome.name in ("success", "time-outs") else figure(mean) for mean in means)
    return [_MEASURES[outcome.name], old, new, "" if outcome.beats_chance or old == new else "could be chance"]
