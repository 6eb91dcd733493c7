from collections.abc import Iterator

from ...engine.queries.count import Counted
from ...logic.formulas import TRUE, Missing, atoms
from ...logic.queries import Count
from .. import measures
from ..blocks import Block, percent
from ..data import Data
from ..voice import Voice, counted, lead, sentence


def prose(query: Count, result: Counted, voice: Voice) -> Iterator[Block]:
    if result.groups is None:
        yield lead(sentence(_statement(query, result, voice)))
    else:
        summary, table = measures.breakdown(voice, query, result.extent, result.groups)
        yield from (lead(summary), *table)


def data(query: Count, result: Counted, voice: Voice) -> Data:
    return {"value": result.value if result.groups is None else None, "groups": measures.as_data(result.groups)}


def _statement(query: Count, result: Counted, voice: Voice) -> str:
    extent, (matches, scope) = result.extent, result.extent.size
    if query.subject == TRUE:
        whole = extent.total.steps if query.unit == "steps" else len(voice.steps.episodes)
        if not voice.there:
            return f"The log has {counted(scope, measures.noun(query))}."
        there_are = f"There {'is' if scope == 1 else 'are'} {counted(scope, measures.noun(query))}{voice.when}"
        return f"{there_are}, which is {percent(scope, whole)} of the log's {whole:,}."
    subject, share = measures.happening(voice, query.subject, extent), percent(matches, scope)
    if not query.is_share:
        return f"{subject} in {counted(matches, measures.noun(query))}, out of {scope:,}{voice.when} ({share})."
    statement = f"{subject} in {share} of {query.unit}{voice.when}: {measures.size(extent)}."
    is_where_known = any(isinstance(part, Missing) for part in atoms(query.scope))
    if voice.there and query.unit == "steps" and not is_where_known:
        statement += f" Over the whole log it is {percent(extent.overall.steps, extent.total.steps)}."
    return statement
