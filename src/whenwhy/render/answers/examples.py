from collections.abc import Iterator

from ...engine.queries.examples import Found
from ...logic.formulas import TRUE
from ...logic.queries import Examples
from .. import data as json
from .. import episodes, evidence, measures
from ..blocks import Block
from ..voice import Voice, counted, lead, out_of, sentence


def prose(query: Examples, result: Found, voice: Voice) -> Iterator[Block]:
    extent = result.extent
    if extent.step and query.subject == TRUE:
        yield lead(f"At {evidence.place(voice, extent.step)} I {voice.deed(extent.step.action)}.")
        yield from evidence.situation(voice, result.cases)
        return
    if query.subject != TRUE:
        statement = f"{measures.happening(voice, query.subject, extent)}{voice.there} in {measures.size(extent)}"
    elif query.unit == "steps":
        statement = f"That covers {out_of(extent.scope, extent.total)}"
    else:
        statement = f"That covers {extent.size[1]:,} of {counted(len(voice.steps.episodes), 'episode')}"
    if result.episodes:
        statement += f": {evidence.episode_list(voice, result.episodes)}"
    yield lead(f"{sentence(statement)}.")
    yield from episodes.table(voice, result.outlines)
    is_whole = sum(steps for case in result.cases for _, steps in case.actions) == extent.matches.steps
    voice.is_cut |= bool(result.cases) and not (is_whole or query.size or voice.in_full)
    yield from evidence.cases(voice, "The states" if is_whole else "The commonest states", result.cases)


def data(query: Examples, result: Found, voice: Voice) -> json.Data:
    value = json.one_or_many(result.episodes) if query.unit == "episodes" else result.extent.size[0]
    if (step := result.extent.step) and query.subject == TRUE:
        value = step.action
    return {"value": value, "cases": json.cases(result.cases), "episodes": list(result.episodes)}
