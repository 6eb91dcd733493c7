"""A result that a log gives all through an episode, as `outcome = died`, happens at its end.

So "the speed when it crashes" and "deaths on floor 1" may be about the last step, or about any step of such an episode.
"""

from dataclasses import replace
from typing import Any

from ...logic import formulas as f
from ...logic import queries as q
from ..interpreter import Meaning
from ..meanings.shapes import partition, substituted, tidy
from ..vocabulary import Vocabulary

# With one of these, the question is plainly about whole episodes, says its unit, or is "at some point".
_OF_EPISODES = frozenset(
    f'"{word}"' for word in ("chance", "counting", "likely", "per", "point", "probability", "rate")
)


def at_the_end(log: Vocabulary, meaning: Meaning) -> Meaning | None:
    """The meaning with its results at the last step, if it has any elsewhere."""
    if not log.has_episodes or not _OF_EPISODES.isdisjoint(edge.symbol for edge in meaning.edges):
        return None
    value = meaning.value
    for part in f.descendants(value):
        if isinstance(part, q.Statistic | q.Values) and not _names_episodes(meaning):
            value = substituted(value, part, _measured(log, part))
        elif isinstance(part, q.Count | q.Claim):
            value = substituted(value, part, _counted(log, part))
    return None if value == meaning.value else meaning._replace(value=tidy(value))


def _measured(log: Vocabulary, query: q.Statistic | q.Values) -> Any:
    results, others = partition(query.scope, lambda part: _is_a_result(log, part))
    is_unplaced = results != f.TRUE and not any(map(log.is_stepwise, f.conjuncts(others)))
    is_at_a_step = log.is_stepwise(query.term) and getattr(query, "function", "") not in ("total", "distinct")
    return replace(query, scope=f.conjoin(query.scope, f.LAST)) if is_unplaced and is_at_a_step else query


def _counted(log: Vocabulary, query: q.Count | q.Claim) -> Any:
    said = f.conjuncts(f.conjoin(query.subject, query.scope))
    states = [part for part in said if log.is_stepwise(part)]
    is_plain = not any(isinstance(part, f.Timed | f.Edge) for part in f.descendants(tuple(states)))
    if not states or not is_plain or not any(_is_a_result(log, part) for part in f.conjuncts(query.subject)):
        return query
    scope = f.all_of(part for part in f.conjuncts(query.scope) if part not in states)
    return replace(query, subject=f.conjoin(query.subject, *states, f.LAST), scope=scope, unit="episodes")


def _is_a_result(log: Vocabulary, formula: f.Formula) -> bool:
    return f.unsigned(formula) == f.Succeeded() or (log.is_result(formula) and log.is_about_episodes(formula))


def _names_episodes(meaning: Meaning) -> bool:
    """As "in runs that crash" and "when outcome = crashed" do."""
    return any(
        edge.symbol in ("LABEL", "_EPISODE") or (edge.symbol == "NOUN" and edge.value != "steps")
        for edge in meaning.edges
    )
