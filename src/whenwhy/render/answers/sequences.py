from collections.abc import Iterator

from ...engine.queries.sequences import Run, Runs
from ...logic.queries import Sequences
from .. import episodes, evidence
from ..blocks import Block, Share, Table, percent
from ..data import Data
from ..voice import Voice, lead, part_of


def prose(query: Sequences, result: Runs, voice: Voice) -> Iterator[Block]:
    noun = result.extent.unit.removesuffix("s")
    if not result.runs:
        yield lead(f"There is no such sequence{voice.there}: it never happens.")
        return
    best = (result.adjacent or result.runs)[0]
    share = f"{part_of(best.times, result.total, noun)} ({percent(best.times, result.total)})"
    if query.side == "whole":
        yield lead(f"The commonest sequence{voice.there} is {_course(voice, query, best)}: {share}.")
    else:
        action = f"I {voice.deed(best.folds[0].cycle[0])}" if best.folds else _course(voice, query, best)
        yield lead(f"Just {query.side} {voice.claim(query.subject)}{voice.there}, most often {action}: {share}.")
    voice.is_cut |= len(result.runs) < result.kinds
    title = "actions" if query.side == "whole" else f"actions {query.side}"
    rows: list[evidence.Row] = [
        [Share(run.times, result.total, has_bar=True), _course(voice, query, run)] for run in result.runs
    ]
    yield Table([result.extent.unit, evidence.titled(title, len(result.runs), result.kinds)], rows)


def data(query: Sequences, result: Runs, voice: Voice) -> Data:
    groups = {_spelled(run): run.times for run in result.adjacent or result.runs}
    return {"value": next(iter(groups), None) or None, "groups": groups}


def _course(voice: Voice, query: Sequences, run: Run) -> str:
    return episodes.course(voice, run.folds) or f"the episode {'begins' if query.side == 'before' else 'ends'}"


def _spelled(run: Run) -> str:
    return ", ".join(name for fold in run.folds for name in fold.cycle * fold.times)
