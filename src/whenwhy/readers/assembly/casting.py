"""Settles every column's role, and so which of them make up the state, from the signs and the user's choices."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ... import limits
from ...bits import Array
from ...log.columns import Cells, Flags, Labels, Numbers
from ...log.dates import EARLIEST_DATE
from ...log.steps import Role, Steps
from .. import predicates
from ..cells.context import Context
from ..naming import Choices, find, matching
from ..predicates import Predicates
from ..roles import content, keys, successors
from ..roles.finding import find_marks, find_others, find_parts_of_calls
from ..roles.names import is_counter, is_no_state, is_whole_state, role_of_set, suggests
from ..table import Table
from ..tables import parsed
from ..tables.parsed import Columns

FRAME = (Role.ACTION, Role.EPISODE, Role.COUNT)  # the roles that --state and --ignore cannot take away


class Casting:
    """The columns and their roles, which are filled in as more is known of the log."""

    def __init__(self, columns: Columns, settled: Mapping[str, Role], choices: Choices, notes: list[str]) -> None:
        """Finds the marks. `settled` has the roles that the format or an option gave to the table's columns."""
        self._columns, self._choices, self._settled = columns, choices, settled
        self.cells = columns.cells
        self.reasons: dict[str, str] = {}  # why a column is in no rule, where its role does not say
        self.next_columns: dict[str, str] = {}
        given = {name: settled[source] for name, source in columns.source.items() if source in settled}
        for source in columns.sets:
            role = given.get(source) or role_of_set(source) or Role.STATE
            given = dict.fromkeys(columns.with_members([source]), role) | given
        # A step or a time that the agent can see still gives the order.
        named = self._matching([pattern for pattern in choices.state if "*" not in pattern])
        given = {name: Role.STATE for name in named if not suggests(name, Role.STEP, Role.TIME)} | given
        self._ignored = self._matching(choices.ignore)
        given |= {name: Role.IGNORED for name in self._ignored if given.get(name) not in FRAME}
        self.roles = find_marks(self.cells, given, columns.times, notes)
        for name in self.having(Role.EPISODE):
            column = self.cells[name]
            self.cells[name] = column.as_numbers().as_dates() if name in columns.times else column.as_labels()
        for name in self.having(Role.TIME):
            if name not in columns.times and name not in settled:
                self.cells[name] = _in_seconds(name, self.cells[name].as_numbers(), notes)

    def having(self, *wanted: Role) -> list[str]:
        return [name for name in self.cells if self.roles.get(name) in wanted]

    def keep(self, rows: Array) -> None:
        self.cells = {name: column.take(rows) for name, column in self.cells.items()}

    def find_the_rest(self, steps: Steps, later: Collection[str]) -> None:
        """Once the cells are in the order of these steps. The `later` columns stand after the state and the action."""
        starts = steps.episodes.starts
        counters = [name for name in self.having(Role.STEP) if name not in self._settled and is_counter(name)]
        self.roles |= dict.fromkeys(counters, Role.STATE)
        self.roles |= find_others(self._undecided(), starts if steps.episodes.are_marked else None, steps.action)
        self.roles |= find_parts_of_calls(self._undecided(), self.having(Role.ACTION))
        following = successors.find(self.cells, list(self._undecided()), starts)
        self.roles |= dict.fromkeys(following, Role.NEXT)
        self.next_columns = {now: name for name, now in following.items() if now is not None}
        layout = content.Layout(starts=starts if steps.episodes.are_marked else None)
        for name, column in self._undecided().items():
            is_later = self._columns.source.get(name) in later
            if is_later and content.is_given_at_the_end(column, layout):
                self._leave_out([name], Role.OUTCOME, "filled in only at an episode's end")
            elif is_later and content.follows_the_action(column, steps.action):
                self._leave_out([name], Role.OUTCOME, "filled in only after some actions")
            elif is_later and content.is_paid_by_an_action(name, column, steps.action):
                self._leave_out([name], Role.OUTCOME, "zero but after some actions")
        guessed = self._undecided()
        self.roles |= dict.fromkeys(guessed, Role.STATE)
        for name, column in guessed.items():
            if len(guessed) > 1 and content.is_identifier(column, steps.action.codes, keys.is_named(name)):
                self._leave_out([name], Role.BOOKKEEPING, "different in every row, like an identifier")

    def add_state(self, columns: Mapping[str, Cells]) -> None:
        self.cells = {**self.cells, **columns}
        self.roles |= dict.fromkeys(columns, Role.STATE)

    def apply_choices(self, others: Sequence[str]) -> None:
        """`others` are the names that an option may give, though no column now has them."""
        for option, patterns in (("ignore", self._choices.ignore), ("state", self._choices.state)):
            find(patterns, [*self.cells, *self._columns.sets, *self._columns.failures, *others], option)
        ignored = [name for name in self._matching(self._choices.ignore) if name in self.cells]
        chosen: set[str] = set()
        for pattern in self._choices.state:
            found = [name for name in self._matching([pattern]) if name in self.cells]
            # A `*` picks among the columns that would be state anyway, if it fits any of those.
            usual = [name for name in found if self.roles[name] is Role.STATE and "*" in pattern]
            chosen.update(usual or found)
        self.roles |= {name: Role.STATE for name in chosen if self.roles[name] not in FRAME}
        if self._choices.state:
            unchosen = [name for name in self.having(Role.STATE) if name not in chosen]
            self._leave_out(unchosen, Role.IGNORED, "not in --state")
        self._leave_out([name for name in ignored if self.roles[name] not in FRAME], Role.IGNORED, "ignored")
        empty = [name for name in self.having(Role.STATE) if content.is_empty(self.cells[name])]
        self._leave_out(empty, Role.IGNORED, "empty")

    def unreadable(self) -> dict[str, str]:
        """The columns that could not be parsed, and why. One that would have been state stops the reading."""
        reasons = {}
        chosen = self._matching(self._choices.state)
        for name, error in self._columns.failures.items():
            is_state = self._settled[name] is Role.STATE if name in self._settled else not is_no_state(name)
            if name not in self._ignored and (name in chosen or (is_state and not self._choices.state)):
                raise error
            reasons[name] = "ignored" if name in self._ignored else f"unreadable ({str(error).split('. ')[0]})"
        return reasons

    def derive(self, derived: Predicates, context: Context, as_sets: bool) -> None:
        """`as_sets` gives the predicates each state as the set of its true fluents."""
        state = self.having(Role.STATE)
        grouped: dict[str, dict[str, Cells]] = {}
        for name in state:
            is_member = as_sets and isinstance(self.cells[name], Flags)
            source = "state" if is_member else _short(self._columns.source.get(name, name))
            grouped.setdefault(source, {})[name] = self.cells[name]
        sets = ["state"] if as_sets else list(map(_short, self._columns.sets))
        states = predicates.raw_states(grouped, sets, Table(self.cells).size)
        table = parsed.shaped(Table(predicates.evaluate(derived.functions, states), is_in_order=True), Choices())
        if not derived.keep_columns:
            self._leave_out(state, Role.IGNORED, "replaced by the predicates")
        self.add_state(parsed.parse(table.columns, context).complete())

    def finish(self) -> None:
        """A lone whole-number `state` is a code, and a field such as `state.wet` goes by its own name."""
        state = self.having(Role.STATE)
        limits.check("fluents", len(state), limits.FLUENTS, "Choose columns with --state or --ignore.")
        self.next_columns = {now: name for now, name in self.next_columns.items() if self.roles[now] is Role.STATE}
        if len(state) == 1 and is_whole_state(state[0]) and _is_code(self.cells[state[0]]):
            for name in (state[0], *self.next_columns.values()):
                codes = self.cells[name].as_labels()
                self.cells[name] = Labels(codes.codes, list(codes.names))
        names = {name: _short(name) if self.roles[name] is Role.STATE else name for name in self.cells}
        if len(set(names.values())) == len(names):
            self.cells = {names[name]: column for name, column in self.cells.items()}
            self.roles = {names[name]: self.roles[name] for name in names}
            self.next_columns = {names[now]: name for now, name in self.next_columns.items()}

    def _matching(self, patterns: Sequence[str]) -> list[str]:
        names = [*self.cells, *self._columns.sets, *self._columns.failures]
        return self._columns.with_members([name for pattern in patterns for name in matching(pattern, names)])

    def _undecided(self) -> dict[str, Cells]:
        return {name: column for name, column in self.cells.items() if name not in self.roles}

    def _leave_out(self, names: Sequence[str], role: Role, reason: str) -> None:
        self.roles |= dict.fromkeys(names, role)
        self.reasons |= dict.fromkeys(names, reason)


def _in_seconds(name: str, times: Numbers, notes: list[str]) -> Numbers:
    """The size of a count since 1970 shows its unit."""
    for unit, per_second in (("nanoseconds", 1e9), ("microseconds", 1e6), ("milliseconds", 1e3)):
        if np.nanmin(times.values) > EARLIEST_DATE * per_second:
            notes.append(f"read {name} as {unit}, and give it in seconds")
            return Numbers(times.values / per_second)
    return times


def _short(name: str) -> str:
    return re.sub(r"^(state|obs|observations?)\.", "", name)


def _is_code(column: Cells) -> bool:
    return isinstance(column, Numbers) and content.is_whole(column, content.Layout())
