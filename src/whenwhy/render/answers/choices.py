from collections.abc import Iterator

from ...engine.queries.choices import Chosen
from ...logic.formulas import Do, conjuncts
from ...logic.queries import Choices
from .. import evidence, likelihoods, measures, rules
from ..blocks import Block, Paragraph, Table, named, percent
from ..data import Data, cases, explained, one_or_many
from ..voice import Voice, counted, lead, note, out_of

_LINES_OF_RULES = 9  # beyond each action's first


def prose(query: Choices, result: Chosen, voice: Voice) -> Iterator[Block]:
    extent = result.extent
    if query.is_never:
        yield from _never(query, result, voice)
    elif query.by is not None:
        yield from _mixes(query, result, voice)
    elif extent.step:
        yield lead(f"{evidence.deed_at(voice, extent.step)}.")
        yield from evidence.situation(voice, result.cases)
    else:
        yield lead(f"{_habit(result, voice)} {_size(result, voice)}")
        if len(extent.actions) > 1:
            yield from _actions(result, voice)
        yield from likelihoods.twins(voice, result.twins)
        if voice.there or voice.in_full:
            yield from likelihoods.constants(voice, result.likelihoods, extent.given, "there")
        if voice.in_full or (voice.there and len(extent.actions) == 1):
            yield from likelihoods.table(voice, result.likelihoods, extent.matches)


def data(query: Choices, result: Chosen, voice: Voice) -> Data:
    if query.by is not None:
        return {"groups": {name: dict(mix) for name, mix in result.mixes.items()}}
    value = one_or_many(_never_done(query, result, voice) if query.is_never else _usual(result))
    return explained(result.explanations) | {"value": value, "cases": cases(result.cases)}


def _usual(result: Chosen) -> list[str]:
    most = max(counts.steps for counts in result.extent.actions.values())
    return [name for name, counts in result.extent.actions.items() if counts.steps == most]


def _habit(result: Chosen, voice: Voice) -> str:
    actions, usual = result.extent.actions, _usual(result)
    if len(actions) == 1:
        return f"I always {voice.deed(usual[0])}{voice.when}."
    deciders = rules.deciders(voice, result.explanations.values()) or "I found no reliable pattern that decides it."
    if 2 * actions[usual[0]].steps > result.extent.scope.steps:
        return f"Mostly I {voice.deed(usual[0])}{voice.when}. {deciders}"
    commonest = "equally often"
    if len(usual) < len(actions):
        commonest = f"most often {voice.listed(list(map(voice.action, usual)), 2)}"
    return f"I take {len(actions):,} actions{voice.when}, {commonest}. {deciders}"


def _size(result: Chosen, voice: Voice) -> str:
    total = result.extent.total
    if voice.there:
        return f"I was there in {out_of(result.extent.scope, total)}."
    return f"The log has {counted(total.steps, 'step')} ({counted(total.models, 'distinct case')})."


def _actions(result: Chosen, voice: Voice) -> Iterator[Block]:
    extent, explanations = result.extent, list(result.explanations.values())
    if not any(explanation.rules for explanation in explanations):
        yield from evidence.actions(voice, extent.actions, extent.scope)
        return
    are_exact = all(explanation.is_exact for explanation in explanations)
    is_brief = sum(len(explanation.rules) - 1 for explanation in explanations) > (_LINES_OF_RULES if are_exact else 3)
    names = voice.shown(extent.actions, 7)
    rows: list[evidence.Row] = []
    for name in names:
        first, *rest = rules.lines(voice, result.explanations[Do.one(name)], is_brief)
        rows.append([*evidence.action_row(voice, name, extent.actions[name], extent.scope), first])
        rows += [["", "", "", f"or {line}"] for line in rest]
    yield Table(["action", "steps", "cases", "when"], rows)
    yield from evidence.other_actions(list(extent.actions.values())[len(names) :])
    if not are_exact:
        missed = sum(explanation.missed_steps for explanation in explanations)
        yield note(
            "A bracket gives the steps where an inexact rule is right, of those where it holds. "
            f"The rules leave {counted(missed, 'step')} ({percent(missed, extent.scope.steps)}) unexplained."
        )
    elif all(explanation.beats_chance for explanation in explanations):
        yield note("These rules are exact in this log.")
    else:
        yield note("These rules are exact in this log, though some rest on few separate occasions.")


def _never_done(query: Choices, result: Chosen, voice: Voice) -> list[str]:
    """Of the actions that the question allows: a reply is none of the tools that never fail."""
    deeds = [part for part in conjuncts(query.scope) if isinstance(part, Do)]
    allowed = (name for name in voice.steps.action.names if all(name in deed.names for deed in deeds))
    return [name for name in allowed if name not in result.extent.actions]


def _never(query: Choices, result: Chosen, voice: Voice) -> Iterator[Block]:
    never, size = _never_done(query, result, voice), counted(result.extent.scope.steps, "step")
    elsewhere = [voice.action(name) for name in never if name in result.extent.done_anywhere]
    unused = [voice.action(name) for name in never if name not in result.extent.done_anywhere]
    if elsewhere:
        yield lead(f"I never choose {voice.listed(elsewhere, 8, 'or')} there ({size}), though I do elsewhere.")
        if unused:
            yield Paragraph(f"Declared, but never done at all: {voice.listed(unused, 8)}.")
    elif unused:
        them = "them" if len(unused) > 1 else "it"
        yield lead(f"I never choose {voice.listed(unused, 8, 'or')}, though the log declares {them}.")
    else:
        yield lead(f"I take every one of my actions{voice.there} ({size}).")


def _mixes(query: Choices, result: Chosen, voice: Voice) -> Iterator[Block]:
    heading, usual = measures.heading(voice, query.by), {mix[0][0] for mix in result.mixes.values()}
    if len(usual) == 1:
        yield lead(f"Whatever {heading} is{voice.there}, most often I {voice.deed(min(usual))}.")
    else:
        yield lead(f"My usual action{voice.there} differs with {heading}, over {counted(len(result.mixes), 'value')}.")
    names = voice.shown(result.mixes, 12)
    rows: list[evidence.Row] = []
    for name in names:
        total = sum(steps for _, steps in result.mixes[name])
        shares = [f"{voice.action(action)} {percent(steps, total)}" for action, steps in result.mixes[name]]
        rows.append([named(name), total, voice.listed(shares, 4)])
    yield Table([evidence.titled(heading, len(names), len(result.mixes)), "steps", "actions"], rows)
