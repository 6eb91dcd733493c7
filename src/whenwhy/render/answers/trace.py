from collections.abc import Iterator

from ...engine.queries.trace import Stretch, Traced
from ...logic.queries import Trace
from .. import episodes, evidence
from ..blocks import Block, Table, printable
from ..data import Data
from ..evidence import Row
from ..voice import Voice, counted, figure, lead, note


def prose(query: Trace, result: Traced, voice: Voice) -> Iterator[Block]:
    outline = result.outline
    statement = f"Episode {printable(outline.episode)} has {counted(outline.length, 'step')}"
    if outline.total_reward is not None:
        statement += f" and a return of {figure(outline.total_reward)}"
    if outcome := episodes.outcome(outline):
        statement += f". It {outcome}"
    if result.extent.step:
        statement = evidence.deed_at(voice, result.extent.step)
    yield lead(f"{statement}.")
    if result.episodes > 1:
        yield note(f"It is the first of {result.episodes:,} episodes that meet the condition.")
    rows: list[Row] = []
    for stretch in result.stretches:
        numbers = str(stretch.first.step) if stretch.fold.size == 1 else f"{stretch.first.step}-{stretch.last.step}"
        first, *rest = _lines(voice, stretch, is_first=not rows) or [""]
        rows.append([numbers, episodes.folded(voice, stretch.fold), first])
        rows += [["", "", line] for line in rest]
    yield Table(["step", "action", "state, then what has changed"], rows)
    if result.steps_left:
        voice.is_cut |= not voice.in_full
        yield note(f"And {counted(result.steps_left, 'more step')}.")


def data(query: Trace, result: Traced, voice: Voice) -> Data:
    step = result.extent.step
    return {"value": step.action if step else result.outline.length, "episodes": [result.outline.episode]}


def _lines(voice: Voice, stretch: Stretch, is_first: bool) -> list[str]:
    state = [evidence.state(voice, stretch.facts, is_whole=is_first)] if stretch.facts else []
    if stuck := stretch.stuck:
        state.append(f"stuck from step {stuck.places[0].step}, with {evidence.state(voice, stuck.facts)}")
    return [*state, *evidence.details(voice, stretch.details)]
