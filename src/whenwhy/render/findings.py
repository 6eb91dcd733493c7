"""An audit's findings, each as a sentence with its counts."""

from collections.abc import Sequence

from ..engine.audit.findings import Cycle, Downfall, Drift, Exceptions, Lapses, Loops, Mishaps, Move, Pattern, Retries
from ..logic.formulas import TRUE, Formula, Not, all_of
from . import evidence
from .blocks import percent
from .voice import Voice, assumable, counted, figure, part_of, sentence


def statement(voice: Voice, pattern: Pattern) -> str:
    match pattern:
        case Loops():
            return _loops(voice, pattern)
        case Retries(actions, steps):
            tools = voice.listed(list(map(voice.action, actions)), 3)
            return f"I repeat a call with the same arguments, and it fails, {counted(steps, 'time')}: {tools}."
        case Exceptions():
            return _exceptions(voice, pattern)
        case Drift():
            return _drift(voice, pattern)
        case Mishaps():
            return _mishaps(voice, pattern)
        case Downfall():
            return _downfall(voice, pattern)
        case Lapses():
            return _lapses(voice, pattern)


def headline(pattern: Pattern) -> str:
    """A few words for the kind of finding."""
    match pattern:
        case Loops():
            return "I get stuck"
        case Retries():
            return "I repeat calls in vain"
        case Exceptions():
            return "I break a rule of mine"
        case Drift():
            return "I change over time"
        case Mishaps(mark):
            return {"reward": "I am penalised", "call": "a call often fails", "mask": "I take masked actions"}[mark]
        case Downfall(ending):
            return f"episodes that {ending} go differently"
        case Lapses():
            return "I break a habit of order"


def move(voice: Voice, made: Move, known: Sequence[Formula] = ()) -> str:
    """The action and its state, without what is `known`."""
    state = _state(voice, made, known)
    return f"{voice.action(made.action)} when {state}" if state else voice.action(made.action)


def _state(voice: Voice, made: Move, known: Sequence[Formula] = ()) -> str:
    """Flags that are false go unsaid, unless they are all that there is to say."""
    facts = [fact for fact in made.state if fact not in known]
    facts = [fact for fact in facts if not isinstance(fact, Not)] or facts
    return assumable(evidence.state(voice, facts), all_of(made.state)) if facts else ""


def _when(voice: Voice, where: Formula) -> str:
    return "" if where == TRUE else f" when {assumable(voice.condition(where), where)}"


def _loops(voice: Voice, loops: Loops) -> str:
    largest, share = loops.cycles[0], percent(loops.steps, loops.unfinished.whole)
    said = f"I am stuck for {counted(loops.steps, 'step')} ({share}), in {counted(loops.episodes, 'episode')}"
    if loops.size > 1:
        said += f". The largest of the {loops.size:,} loops has {counted(largest.steps, 'step')}"
    said += f": {_round(voice, largest)}."
    if lost := loops.unfinished_episodes:
        end = f"never {voice.deed(loops.finish)}" if loops.finish else "never get out"
        held = f"{counted(loops.unfinished.part, 'step')} ({percent(*loops.unfinished)})"
        which = f"{lost:,} of these episodes"
        if lost == loops.episodes:
            which = "that episode" if lost == 1 else f"these {lost:,} episodes"
        said += f" In {which} I {end}; {'it holds' if lost == 1 else 'they hold'} {held}."
    return said


def _round(voice: Voice, cycle: Cycle) -> str:
    first, state = cycle.moves[0], _state(voice, cycle.moves[0])
    when = f" when {state}" if state else ""
    if len(cycle.moves) > 1:
        deeds = voice.listed([voice.deed(made.action) for made in cycle.moves], 5, "and then")
        return f"I {deeds}, and am back where {state}" if state else f"I {deeds}, over and over"
    if state:
        return f"I {voice.deed(first.action)}{when}, and nothing changes"
    return f"I {voice.deed(first.action)} up to {cycle.longest:,} times in a row"


def _exceptions(voice: Voice, found: Exceptions) -> str:
    rule = f"I {voice.deed(found.usual)}{_when(voice, found.rule)} ({part_of(*found.kept)})"
    instead = "do something else" if found.instead is None else voice.deed(found.instead)
    if found.pocket == TRUE:
        return f"{rule}, but {counted(found.broken.part, 'time')} I {instead}, which is more than random moves explain."
    return f"{rule}, except{_when(voice, found.pocket)}: there I {instead} in {part_of(*found.broken)}."


def _drift(voice: Voice, drift: Drift) -> str:
    episodes = voice.steps.episodes
    since = (
        f"episode {evidence.episode(drift.since.episode)}" if len(episodes) > 1 else evidence.place(voice, drift.since)
    )
    change = f"I {voice.deed(drift.new)} in place of {voice.action(drift.old)}{_when(voice, drift.where)}"
    counts = f"{part_of(*drift.after)} ({percent(*drift.after)}), against {part_of(*drift.before)} before"
    return f"From {since} on, {change}: in {counts} ({percent(*drift.before)})."


def _mishaps(voice: Voice, found: Mishaps) -> str:
    if found.mark == "call":
        calls = f"my {found.there.whole:,} calls to {voice.action(found.action or '')}"
        return f"Of {calls}, {found.steps:,} fail ({percent(*found.there)})."
    if found.reward is None:
        what = f"I take an action that the mask forbids in {counted(found.steps, 'step')}"
    else:
        what = f"I get a reward of {figure(found.reward)} or less in {counted(found.steps, 'step')}"
    doing = "" if found.action is None else f" as I {voice.deed(found.action)}"
    if found.where == TRUE:
        return f"{what}{doing}, in no one kind of state."
    return f"{what}. It happens{doing} in {part_of(*found.there)}{_when(voice, found.where)}."


def _downfall(voice: Voice, found: Downfall) -> str:
    often = "" if found.times == 1 else f" {found.times:,} times or more"
    bad = f"{part_of(*found.bad, 'episode')} that {found.ending}"
    return sentence(
        f"{voice.claim(found.deed)}{often} in {bad}, and in {found.good.part:,} of the {found.good.whole:,} others."
    )


def _lapses(voice: Voice, lapses: Lapses) -> str:
    action, side, other, kept = lapses.habit
    habit = f"I {voice.deed(other)} before I {voice.deed(action)}"
    if side == "later":
        habit = f"once I {voice.deed(action)}, I go on to {voice.deed(other)}"
    where = "" if lapses.where == TRUE else f", above all{_when(voice, lapses.where)}"
    broken = counted(kept.whole - kept.part, "episode breaks", "episodes break")
    return f"{broken} a habit{where}: in {kept.part:,} of {kept.whole:,} ({percent(*kept)}), {habit}."
