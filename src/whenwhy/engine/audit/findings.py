"""What an audit can find. Every count in a pattern is over the whole log, except that loops keep to the scope."""

from typing import Literal, NamedTuple

from ...bits import Array
from ...logic.formulas import Formula
from ...logic.queries import Count
from ..witnesses import Place
from .rates import Ratio

Kind = Literal["loop", "change", "masked", "penalty", "order", "exception", "failure"]


class Move(NamedTuple):
    state: tuple[Formula, ...]
    action: str


class Cycle(NamedTuple):
    moves: tuple[Move, ...]  # one round of it
    steps: int
    episodes: int
    longest: int  # steps at a stretch
    way_in: Move | None  # the commonest step just before it; None if episodes only ever begin in it


class Loops(NamedTuple):
    cycles: tuple[Cycle, ...]  # the largest first; not all of them, if there are very many
    size: int  # the number of cycles
    steps: int
    episodes: int
    unfinished: Ratio  # of all the steps, those of the episodes that end in a loop
    unfinished_episodes: int
    finish: str | None  # the action that ends other episodes, if those never take it


class Retries(NamedTuple):
    """Calls that fail again, made with the same arguments as before."""

    actions: tuple[str, ...]
    steps: int


class Exceptions(NamedTuple):
    rule: Formula
    usual: str
    kept: Ratio  # of the rule's steps, outside the pocket
    pocket: Formula  # TRUE if they are scattered
    instead: str | None  # None if it is no one action
    broken: Ratio  # of the rule's steps in the pocket


class Drift(NamedTuple):
    since: Place
    where: Formula
    old: str  # the commonest other action, before
    new: str
    before: Ratio  # the steps there with the new action
    after: Ratio


class Mishaps(NamedTuple):
    """Steps that are marked as bad: by their reward, by a failed call, or by the mask of allowed actions."""

    mark: Literal["reward", "call", "mask"]
    reward: float | None  # the highest that counts as a penalty
    action: str | None  # if nearly all have one
    steps: int
    where: Formula  # TRUE if they are scattered
    there: Ratio


class Downfall(NamedTuple):
    """Something that the episodes which end badly do."""

    ending: Literal["fail", "time out"]
    deed: Formula
    times: int
    bad: Ratio
    good: Ratio


class Habit(NamedTuple):
    """`other` comes earlier, or later, in the episodes with `action`."""

    action: str
    side: Literal["earlier", "later"]
    other: str
    kept: Ratio  # of those episodes


class Lapses(NamedTuple):
    habit: Habit
    where: Formula  # TRUE if they are scattered


Pattern = Loops | Retries | Exceptions | Drift | Mishaps | Downfall | Lapses


class Suspect(NamedTuple):
    """What a detector gives. Suspects that are one fault become one finding."""

    kind: Kind
    pattern: Pattern
    subject: Formula
    scope: Formula
    happens: Array  # for each step


class Finding(NamedTuple):
    kind: Kind
    pattern: Pattern
    query: Count  # its answer is `steps`
    steps: int
    at: tuple[Place, ...]
    also: tuple[Pattern, ...]  # other signs of the same fault
