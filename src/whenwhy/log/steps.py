"""A log's steps in order, with every column, and the episodes that they make up."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from ..bits import Array
from ..errors import QuestionError
from .carries import as_words, carried
from .columns import Cells, Labels

T = TypeVar("T")
_REMEMBERED = 16


class Role(Enum):
    """What a column is. All can be asked about, and only the state appears in mined rules."""

    STATE = "state"
    ACTION = "the action"
    EPISODE = "the episode"
    STEP = "the step's number"
    TIME = "a timestamp"
    COUNT = "a count of steps"
    REWARD = "the reward"
    SUCCESS = "the episode's success"
    FAILURE = "the episode's failure"
    DONE = "an end flag"
    TERMINATED = "a termination flag"
    TRUNCATED = "a time-out flag"
    FIRST = "a start flag"
    STREAM = "one of several environments"
    TASK = "the episode's task"
    EPISODE_FIELD = "a fact about the episode"
    NEXT = "the next state"
    OUTCOME = "an outcome"
    DETAIL = "a detail of the step"
    TEXT = "a message"  # shown only where it is cited, and never saved
    MASK = "an action mask"
    ESTIMATE = "the agent's own estimate"
    BOOKKEEPING = "bookkeeping"
    IGNORED = "ignored"


class Origin(NamedTuple):
    """Where a log came from, and what the reader decided."""

    name: str = "log"
    files: tuple[str, ...] = ()
    used: tuple[tuple[str, str], ...] = ()  # (role, columns)
    left_out: tuple[tuple[str, str], ...] = ()  # (column, why it is in no rule)
    dropped: tuple[tuple[int, str], ...] = ()  # (rows, reason)
    notes: tuple[str, ...] = ()
    settings: tuple[tuple[str, str], ...] = ()  # (option, value), for those that the user gave
    digest: str = ""  # a saved policy keeps the SHA-256 of the log that it was made from
    lacks: str = ""  # why the log has no rewards or outcomes, where its format is the cause


@dataclass(frozen=True, eq=False)
class Episodes:
    """Each is a stretch of one or more steps. The arrays and columns have one entry for each episode."""

    starts: Array  # each episode's first step, then the number of steps
    names: Sequence[str]  # distinct: the log's own, after the file's name where two files share one
    log: Labels  # which file or named log it came from
    are_marked: bool = True  # False if nothing in the log says where one ends, so that all of it is one
    ending: Labels | None = None  # "terminated", "truncated" or "unfinished"; "done" if the log does not say which
    success: Array | None = None  # 1, 0 or NaN
    returns: Array | None = None

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def spread(self, values: Array) -> Array:
        """A value for each episode, as a value for each step."""
        return np.repeat(values, self.lengths)

    def having(self, holds: Array) -> Array:
        """The episodes with a step at which something holds."""
        return carried(holds, self._continuing, is_inclusive=True).take(self._lasts)

    def seen_earlier(self, holds: Array) -> Array:
        """The steps that follow, in their episode, one at which something holds."""
        return carried(holds, self._continuing)

    @cached_property
    def _lasts(self) -> Array:
        return self.starts[1:] - 1

    @cached_property
    def _continuing(self) -> Array:
        continues = np.ones(self.starts[-1], bool)
        continues[self._lasts] = False
        return as_words(continues)

    def named(self, chosen: Array) -> tuple[str, ...]:
        """The names of the episodes that a mask picks."""
        return tuple(self.names[at] for at in np.flatnonzero(chosen).tolist())

    def of(self, steps: Array) -> Array:
        """The episode of each of these steps."""
        return np.searchsorted(self.starts, steps, side="right") - 1


@dataclass(frozen=True, eq=False, repr=False)
class Steps:
    """Episode after episode, each in the order in which it happened."""

    action: Labels  # never missing; its names include the declared actions that never occur
    columns: Mapping[str, Cells]
    roles: Mapping[str, Role]  # for every column
    episodes: Episodes
    origin: Origin
    numbers: Array | None = None  # the log's own step numbers; None if they count from 0 in each episode
    weights: Array | None = None  # how many steps each row stands for. Such a log has no order.
    batch_starts: Array | None = None  # for each step, the first of those decided together with it (parallel calls)
    next_columns: Mapping[str, str] = field(default_factory=dict)  # for a state column, the one with its next value

    def __len__(self) -> int:
        """The number of rows, which is that of the steps unless they have weights."""
        return len(self.action.codes)

    def having_role(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    @cached_property
    def state(self) -> list[str]:
        """The columns that the agent could see."""
        return self.having_role(Role.STATE)

    @cached_property
    def _memory(self) -> Callable[[Hashable], list[Any]]:
        return lru_cache(_REMEMBERED)(lambda key: [])

    def remembered(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Something costly that is derived from the steps. The latest few are kept."""
        slot = self._memory(key)
        if not slot:
            slot.append(work_out())
        return cast(T, slot[0])

    @property
    def size(self) -> int:
        """The number of steps that the rows stand for."""
        return len(self) if self.weights is None else int(self.weights.sum())

    def total(self, holds: Array) -> int:
        """The number of steps at which something holds."""
        return int(np.count_nonzero(holds) if self.weights is None else self.weights @ holds)

    @cached_property
    def episode_of(self) -> Array:
        return self.episodes.spread(np.arange(len(self.episodes), dtype=np.int32))

    def number_of(self, steps: Array) -> Array:
        """The numbers by which these steps are cited."""
        if self.numbers is not None:
            return self.numbers.take(steps)
        numbers: Array = steps - self.episodes.starts[self.episodes.of(steps)]
        return numbers

    def require_order(self) -> None:
        if self.weights is not None:
            raise QuestionError("This log holds counts of steps, so it has no order and no episodes.")

    def require_episodes(self) -> None:
        self.require_order()
        if not self.episodes.are_marked:
            raise QuestionError("Nothing in this log marks its episodes. Name their column with --episode.")

    def require_reward(self) -> str:
        """The name of the reward column."""
        if rewards := self.having_role(Role.REWARD):
            return rewards[0]
        raise QuestionError(self.origin.lacks or "This log has no reward column.")

    def require_success(self) -> Array:
        self.require_order()
        if self.episodes.success is None:
            advice = 'Say what counts as one with --success, as in --success "return > 0" or --success "you do ACTION".'
            raise QuestionError(f"{self.origin.lacks or 'This log does not say which episodes succeed.'} {advice}")
        return self.episodes.success
