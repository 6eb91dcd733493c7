"""Which picture goes with which answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...bits import Array
from ...engine.audit.changes import Change
from ...engine.extent import Extent
from ...engine.rules import Explanation, Rule
from ...engine.views.action_map import action_map, choose_plane
from ...engine.views.course import course
from ...engine.views.kinds import kinds_of
from ...engine.views.timeline import timeline
from ...engine.views.transitions import transitions
from ...log.evaluation import holds
from ...logic import queries
from ...logic.formulas import Do, Formula, Is, all_of, columns_in, conjuncts
from ...logic.terms import EPISODE, Column
from ..blocks import Figure, named, percent
from ..voice import Voice
from . import action_map as maps
from . import course as courses
from . import timeline as timelines
from . import transitions as grids

_CANDIDATE_RULES = 16  # for a map, which outlines those that it can show


def for_answer(query: queries.Query, result: Any, voice: Voice) -> list[Figure]:
    extent: Extent = result.extent
    if not extent.scope.steps:
        return []
    among = holds(voice.steps, extent.given)
    if extent.step:
        return of_episode(voice, extent.step.row, is_marked=True)
    match query:
        case queries.Trace():
            return of_episode(voice, int(np.argmax(among)))
        case queries.Audit(scope) if any(isinstance(part, Is) and part.term == EPISODE for part in conjuncts(scope)):
            cited = [place.row for finding in result.findings for place in finding.at]
            return of_episode(voice, cited[0] if cited else int(np.argmax(among)), is_marked=bool(cited))
        case queries.Choices(is_never=False, by=None):
            return of_rules(voice, among, result.explanations)
        case queries.Explain(Do() as action) if result.explanation.rules:
            return of_rules(voice, among, {action: result.explanation})
        case queries.Matters(term=None, subject=None):
            return of_rules(voice, among, {}, weightiest(result))
        case queries.Sequences():
            return of_order(voice, among)
        case queries.Trend(along=None) | queries.Describe("log"):
            return of_course(voice, among)
        case queries.Diff():
            return [*of_changes(voice, among, result.changes), *of_course(voice, among)]
        case _:
            return []


def weightiest(matters: Any) -> list[str]:
    """The two columns that matter most, by the answer to that question."""
    return [influence.term.name for influence in matters.found.ranking if isinstance(influence.term, Column)][:2]


def of_rules(
    voice: Voice, among: Array, explanations: Mapping[Formula, Explanation], columns: Sequence[str] = ()
) -> list[Figure]:
    """The map, with the rules that account for most steps. It is over their columns, unless others are given."""
    steps = voice.steps
    rules = [(subject, rule) for subject, explanation in explanations.items() for rule in explanation.rules]
    rules.sort(key=lambda pair: -pair[1].steps)
    target = holds(steps, rules[0][0]) if rules and len(explanations) == 1 else kinds_of(steps).codes
    plane = choose_plane(steps, among, target, columns or list(columns_in(tuple(rule.formula for _, rule in rules))))
    if plane is None:
        return []
    # Among several actions' rules, one that is mostly wrong would lie on another action's colour.
    drawn = [_drawn(voice, *pair) for pair in rules if len(explanations) == 1 or 2 * pair[1].steps > pair[1].of]
    return [maps.draw(voice, {"": action_map(steps, plane, among)}, drawn[:_CANDIDATE_RULES], among)]


def _drawn(voice: Voice, subject: Formula, rule: Rule) -> maps.Drawn:
    share = "" if rule.steps == rule.of else f" in {percent(rule.steps, rule.of)} of the steps"
    return maps.Drawn(rule.formula, f"{voice.claim(subject)}{share} when {voice.rule(rule.literals)}")


def of_changes(voice: Voice, among: Array, changes: Sequence[Change]) -> list[Figure]:
    """A map of each of two logs. It keeps to the largest change's other conditions, or that might not show."""
    steps, logs, kinds = voice.steps, voice.steps.episodes.log, kinds_of(voice.steps).codes
    largest = changes[0].literals if changes else ()
    plane = choose_plane(steps, among, kinds, list(columns_in(largest))) or choose_plane(steps, among, kinds)
    if plane is None:
        return []
    others = [literal for literal in largest if not set(columns_in(literal)) <= {side.column for side in plane}]
    among = among & holds(steps, all_of(others))
    log_of = steps.episodes.spread(logs.codes)
    each = {named(name): action_map(steps, plane, among & (log_of == code)) for code, name in enumerate(logs.names)}
    drawn = [
        maps.Drawn(
            one.formula, f"{voice.action(one.old)} became {voice.action(one.new)} when {voice.rule(one.literals)}"
        )
        for one in changes[:_CANDIDATE_RULES]
    ]
    figure = maps.draw(voice, each, drawn, among)
    if others:
        figure = figure._replace(caption=f"Only the steps where {voice.all_of(others)}. {figure.caption}")
    return [figure]


def of_order(voice: Voice, among: Array) -> list[Figure]:
    if not _has_sequences(voice):
        return []
    found = transitions(voice.steps, among)
    return [grids.draw(voice, found)] if np.count_nonzero(found.counts) > 1 else []


def of_course(voice: Voice, among: Array) -> list[Figure]:
    found = course(voice.steps, among) if voice.steps.weights is None else None
    return [courses.draw(voice, found)] if found else []


def of_episode(voice: Voice, row: int, is_marked: bool = False) -> list[Figure]:
    if not _has_sequences(voice):
        return []
    return [timelines.draw(voice, timeline(voice.steps, row, is_marked))]


def _has_sequences(voice: Voice) -> bool:
    return voice.steps.weights is None and len(voice.steps.episodes) < len(voice.steps)
