"""Two actions, two groups of steps or two sets of episodes, side by side."""

from collections.abc import Iterator

from ...engine.queries.contrast import Actions, Groups
from ...engine.queries.matters import Result as Weighing
from ...engine.queries.outcomes import Outcomes
from ...logic.formulas import Do, Formula
from ...logic.queries import Contrast
from .. import rules
from ..blocks import Block, Paragraph, Share, Table, percent
from ..data import Data, explained
from ..evidence import Row
from ..voice import Voice, counted, lead, note, sentence, series, yes_or_no
from . import matters, outcomes

_RANKED = 3
_GAPS = 6


def prose(query: Contrast, result: Actions | Groups | Outcomes, voice: Voice) -> Iterator[Block]:
    verdict = _verdict(query, result)
    match result:
        case Outcomes():
            return outcomes.prose(result, voice, verdict)
        case Actions():
            return _actions(query, result, voice, verdict)
        case Groups():
            return _groups(query, result, voice, verdict)


def data(query: Contrast, result: Actions | Groups | Outcomes, voice: Voice) -> Data:
    verdict = _verdict(query, result)
    match result:
        case Outcomes():
            return outcomes.data(result, verdict)
        case Actions():
            explanations = dict(zip((query.one, query.other), result.explanations, strict=False))
            return explained(explanations) | {"verdict": verdict, "ranking": matters.ranking_data(result.found)}
        case Groups():
            gaps = [{"fluent": ["do", gap.action], "steps": [gap.one, gap.other]} for gap in result.real_gaps]
            return {"verdict": verdict, "differences": gaps}


def _verdict(query: Contrast, result: Actions | Groups | Outcomes) -> bool | None:
    match result:
        case Outcomes():
            differ = result.differ
        case Actions():
            has_rules = any(explanation.rules for explanation in result.explanations)
            differ = has_rules or bool(result.found.ranking) if all(result.steps) else None
        case Groups():
            differ = result.alike.matters if result.alike else None
    return None if query.expects is None or differ is None else differ == query.expects


def _actions(query: Contrast, result: Actions, voice: Voice, verdict: bool | None) -> Iterator[Block]:
    sides = query.one, query.other
    counts = [f"{voice.clause(side)} in {counted(n, 'step')}" for side, n in zip(sides, result.steps, strict=True)]
    tally = sentence(f"{'there, ' if voice.there else ''}{series(counts)}")
    if not result.explanations:
        yield lead(f"{tally}, so there is nothing to weigh against each other.")
        return
    if topics := [voice.topic(influence.term) for influence in result.found.ranking]:
        deciders = rules.depends_on(topics, result.found.is_exact)
    else:
        deciders = rules.deciders(voice, result.explanations) or "I found no reliable pattern that separates them."
    yield lead(f"{yes_or_no(verdict)}{deciders} {tally}.")
    has_rules = any(explanation.rules for explanation in result.explanations)
    if not has_rules:
        yield from rules.unsearched(voice)
    for side, rival, explanation in zip(sides, reversed(sides), result.explanations, strict=True):
        if not explanation.rules:
            continue
        opening = f"Of the two, {voice.claim(side)} {'exactly' if explanation.is_exact else 'more often'} when"
        is_one_rule = explanation.is_one_exact_rule
        yield Paragraph(f"{opening} {voice.rule(explanation.rules[0].literals)}." if is_one_rule else f"{opening}:")
        yield from rules.table(voice, side, explanation, otherwise=voice.clause(rival))
    if len(topics) > 1 or not has_rules:
        deeds = [_deed(voice, query.other), _deed(voice, query.one)]
        yield from matters.ranking_table(voice, result.found, deeds, _RANKED)


def _deed(voice: Voice, side: Formula) -> str:
    return voice.action(side.label) if isinstance(side, Do) else f"({voice.formula(side)})"


def _groups(query: Contrast, result: Groups, voice: Voice, verdict: bool | None) -> Iterator[Block]:
    one, other = voice.condition(query.one), voice.condition(query.other)
    if result.alike is None:
        yield lead(f"There is nothing to compare: no step{voice.there} has {other if result.steps[0] else one}.")
        return
    yield lead(yes_or_no(verdict) + _in_like_situations(query, result, result.alike, voice))
    sizes = f"the {counted(result.steps[0], 'step')} when {one} and the {result.steps[1]:,} when {other}"
    if gaps := result.real_gaps:
        rows: list[Row] = [
            [voice.action(gap.action), Share(gap.one, result.steps[0], True), Share(gap.other, result.steps[1], True)]
            for gap in voice.shown(gaps, _GAPS)
        ]
        yield Table(["action", one, other], rows)
        yield note(f"These actions differ by more than chance between {sizes}.")
    elif result.alike.has_choice:
        gap = result.gaps[0]
        shares = f"{percent(gap.one, result.steps[0])} against {percent(gap.other, result.steps[1])}"
        clearest = f"the clearest gap between {sizes} is in {voice.action(gap.action)}"
        yield note(f"Overall, {clearest}: {shares}, which could be chance.")


def _in_like_situations(query: Contrast, result: Groups, alike: Weighing, voice: Voice) -> str:
    found, one, other = alike.found, voice.condition(query.one), voice.condition(query.other)
    sides = f"when {one} than when {other}"
    if not alike.has_choice:
        return f"I take the same one action when {one} and when {other}."
    if influence := found.influence_of(alike.asked):
        effect = influence.effect
        action = Do.one(alike.outcomes.names[effect.outcome if effect else 0])
        return f"I act differently {sides}{matters.direction(voice, effect, action, len(found.ranking) > 1)}."
    follower = found.follower_of(alike.asked)
    if follower and follower.is_interchangeable:
        return f"I act differently {sides}, but the log cannot tell that apart from {voice.topic(follower.leader)}."
    if alike.matters is None:
        return f"In this log I act differently {sides}, but that could be chance."
    if not result.real_gaps:
        return f"I found no sign that I act differently {sides}."
    gap = result.real_gaps[0]
    rates = f"{percent(gap.one, result.steps[0])} of the steps when {one} and {percent(gap.other, result.steps[1])}"
    because = f", above all in {voice.topic(follower.leader)}" if follower else ""
    return (
        f"In the same situations, I found no sign that I act differently. I {voice.deed(gap.action)} in {rates} "
        f"when {other}, but the situations differ{because}."
    )
