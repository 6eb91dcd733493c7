from collections.abc import Iterator

from ...engine.queries.examples import Found
from ...logic.formulas import TRUE
from ...logic.queries import Examples
from .. import episodes, evidence, measures
from ..blocks import Block
from ..data import Data, cases, one_or_many
from ..voice import Voice, lead, out_of, part_of, sentence


def prose(query: Examples, result: Found, voice: Voice) -> Iterator[Block]:
    extent = result.extent
    if extent.step and query.subject == TRUE:
        yield lead(f"{evidence.deed_at(voice, extent.step)}.")
        yield from evidence.situation(voice, result.cases)
        return
    if query.subject != TRUE:
        statement = f"{measures.happening(voice, query.subject, extent)}{voice.there} in {measures.size(extent)}"
    elif query.unit == "steps":
        statement = f"That covers {out_of(extent.scope, extent.total)}"
    else:
        statement = f"That covers {part_of(extent.size[1], len(voice.steps.episodes), 'episode')}"
    if result.episodes:
        statement += f": {evidence.episode_list(voice, result.episodes)}"
    yield lead(f"{sentence(statement)}.")
    yield from episodes.table(voice, result.outlines)
    is_whole = sum(steps for case in result.cases for _, steps in case.actions) == extent.matches.steps
    voice.is_cut |= bool(result.cases) and not (is_whole or query.size or voice.in_full)
    yield from evidence.cases(voice, "The states" if is_whole else "The commonest states", result.cases)


def data(query: Examples, result: Found, voice: Voice) -> Data:
    value = one_or_many(result.episodes) if query.unit == "episodes" else result.extent.size[0]
    if (step := result.extent.step) and query.subject == TRUE:
        value = step.action
    return {"value": value, "cases": cases(result.cases), "episodes": list(result.episodes)}
