"""What the meaning of a question depends on in one log: what its columns are like."""

from datetime import date
from functools import cached_property

import numpy as np

from ..bits import Array
from ..errors import QuestionError
from ..log import evaluation
from ..log.columns import Flags, Labels, Numbers, natural_key
from ..log.dates import EARLIEST_DATE, LATEST_DATE, day_of
from ..log.steps import Role, Steps
from ..logic import formulas as f
from ..logic import terms as t
from ..readers.history import CALL_FAILED, LOGGED, PREVIOUS_ACTION, REPLY
from ..readers.roles.signs import NUMBERINGS
from .failures import failure_of_a_call
from .name_parts import core_of, is_billed, is_flow, is_level, says_none
from .units import UNITS, unit_of
from .words import ENGLISH, is_plural, root, roots_in, subwords

_FEW_VALUES = 12
KEYS = (*NUMBERINGS, "seq", "ref", "reference", "code", "key", "uuid")  # the last words of names that only tell apart
_CUMULATIVE = frozenset(["accumulated", "cum", "cumulative", "running"])
_SAMPLE = 10_000
_MOST_ACTIONS = 1_000
_YEARS = 1990, 2100
_ONCE_OR_SO = 1.5  # times in each episode that has it, for an action that is an episode's result
_STEADY = 0.3  # the variance of a stock's changes, at most, as a share of its own


class Facts:
    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        # Where `case_id` differs in every row, it names rows, and no case has steps to put in order.
        self.has_episodes = steps.episodes.are_marked and steps.weights is None and len(steps.episodes) < len(steps)
        self.has_order = steps.weights is None
        self._constant: dict[str, bool] = {}
        self._rising: dict[str, bool] = {}
        self._owners: dict[str, f.Do | None] = {}
        self._ranges: dict[t.Term, tuple[float, float]] = {}
        self._tallies: dict[f.Do, tuple[int, int]] = {}

    @cached_property
    def identifiers(self) -> list[str]:
        """The columns outside the state that name a row, such as `claim_id`."""
        outside = [name for name, role in self.steps.roles.items() if role not in (Role.STATE, Role.EPISODE, Role.TASK)]
        cases = self.steps.having_role(Role.EPISODE) if self.has_order and not self.has_episodes else []
        return [*cases, *(name for name in outside if subwords(name)[-1:] == ["id"] or self._names_rows(name))]

    def _names_rows(self, column: str) -> bool:
        """As `claim_no` or `booking_ref` does. The reader has seen that it differs in every row."""
        words = subwords(column)
        return self.steps.roles[column] is Role.BOOKKEEPING and len(words) > 1 and words[-1] in KEYS

    @cached_property
    def has_separate_rows(self) -> bool:
        """Whether each row is a case of its own, to which the next row has nothing to add."""
        return not self.has_episodes and bool(self.identifiers)

    @cached_property
    def episode_names(self) -> set[str]:
        return set(self.steps.episodes.names) if self.has_episodes else set()

    def row_named(self, name: str) -> f.Formula | None:
        for column in self.identifiers:
            cells = self.steps.columns[column]
            if isinstance(cells, Labels) and name in cells.index:
                return f.Is(t.Column(column), name)
            if isinstance(cells, Numbers) and name.isdigit():
                return f.Compare(t.Column(column), "=", float(name))
        return None

    def is_identifier(self, name: str) -> bool:
        return name in self.episode_names or self.row_named(name) is not None

    @cached_property
    def numeric(self) -> list[str]:
        skipped = (Role.NEXT, Role.STEP, Role.TIME, Role.EPISODE, Role.BOOKKEEPING, Role.COUNT)
        columns = self.steps.columns.items()
        numbers = (name for name, cells in columns if isinstance(cells, Numbers) and subwords(name)[-1:] != ["id"])
        return [name for name in numbers if self.steps.roles[name] not in skipped]

    def about(self, words: str, among: list[str]) -> list[str]:
        """The columns that have the first of these words that any has: `speed` before `speed_limit`."""
        for word in words.split():
            if found := [name for name in among if root(word) in roots_in(name)]:
                return [name for name in found if core_of(subwords(name)) == (root(word),)] or found
        return []

    def kind_of(self, term: t.Term) -> type[Flags | Numbers | Labels]:
        match term:
            case t.Column(name):
                return type(self.steps.columns[name])
            case t.Shifted(inner):
                return self.kind_of(inner)
            case t.Whether():
                return Flags
            case t.Builtin() | t.Argument() | t.Pair() if term not in (t.STEP, t.RETURN):
                return Labels
            case _:
                return Numbers

    def range_of(self, term: t.Term) -> tuple[float, float]:
        if term not in self._ranges:
            values = evaluation.values(self.steps, term).as_numbers().values
            self._ranges[term] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        return self._ranges[term]

    def term_of(self, flag: f.Formula) -> t.Term:
        """A flag as a column to group by."""
        return t.Column(flag.column) if isinstance(flag, f.Flag) else t.Whether(flag)

    @property
    def is_process(self) -> bool:
        return PREVIOUS_ACTION in self.steps.columns and CALL_FAILED not in self.steps.columns

    @cached_property
    def clock(self) -> t.Clock:
        """What "how long" is told in: steps, but for a process's log, whose events are far apart in time."""
        return self.wall_clock if self.is_process else "steps"

    @cached_property
    def has_dates(self) -> bool:
        times = self.steps.having_role(Role.TIME) if self.has_order else []
        return bool(times) and self._holds_dates(times[0])

    @cached_property
    def date_columns(self) -> list[str]:
        """The one that dates the steps, if there is one, and then those such as `due_date`."""
        if not self.has_dates:
            return []
        own, columns = self.steps.having_role(Role.TIME)[0], self.steps.columns.items()
        numbers = (name for name, cells in columns if isinstance(cells, Numbers) and name != own)
        return [own, *(name for name in numbers if not name.startswith(LOGGED) and self._holds_dates(name))]

    def _holds_dates(self, column: str) -> bool:
        lowest, highest = self.range_of(t.Column(column))
        return lowest > EARLIEST_DATE and highest < LATEST_DATE

    @cached_property
    def days(self) -> tuple[date, date]:
        """The first and the last, of a log that has dates."""
        first, last = self.range_of(t.Column(self.date_columns[0]))
        return day_of(first), day_of(last)

    @cached_property
    def wall_clock(self) -> t.Clock:
        """What the duration of a typical episode is best told in."""
        if not self.has_episodes or not self.steps.having_role(Role.TIME):
            return "steps"
        seconds = np.nanmedian(evaluation.episode_values(self.steps, t.Length("seconds")).as_numbers().values)
        clocks: list[t.Clock] = ["days", "hours", "minutes"]
        return next((clock for clock in clocks if seconds >= 2 * UNITS[clock].size), "seconds")

    def outermost_rows(self, count: int, is_first: bool) -> Array:
        """From the log's edge inwards."""
        rows = np.arange(min(count, len(self.steps)))
        return rows if is_first else len(self.steps) - 1 - rows

    def require_step(self, moment: f.Formula) -> None:
        if evaluation.holds(self.steps, moment).any():
            return
        *episode, step = f.conjuncts(moment)
        assert isinstance(step, f.Compare)
        numbers = self.steps.number_of(np.flatnonzero(evaluation.holds(self.steps, f.all_of(episode))))
        extent = f"steps run from {numbers.min():g} to {numbers.max():g}"
        raise QuestionError(f"There is no step {step.value:g} there: the {extent}.")

    @cached_property
    def places(self) -> list[t.Term]:
        """What "where" may mean: a column such as `zone`, the argument of a fluent such as `at(*)`, or the state."""
        words = ENGLISH["columns"]["place"]
        if columns := self.about(words, [name for name in self.steps.state if self.kind_of(t.Column(name)) is Labels]):
            return [t.Column(name) for name in columns]
        states: list[t.Term] = [t.STATE] if self.has_episodes else []
        predicates = dict.fromkeys(name.partition("(")[0] for name in self.steps.state if "(" in name)
        return [t.Argument(f"{name}(*)") for name in predicates if subwords(name)[-1:] == ["at"]] or states

    def has_few_values(self, term: t.Term) -> bool:
        cells = self.steps.columns[term.name] if isinstance(term, t.Column) else None
        return isinstance(cells, Labels) and len(cells.names) <= _FEW_VALUES

    def has_many_values(self, column: str) -> bool:
        cells = self.steps.columns[column]
        return len(cells.names) > _FEW_VALUES if isinstance(cells, Labels) else self.is_continuous(t.Column(column))

    def is_an_amount(self, term: t.Term) -> bool:
        """A number that is no mere label, as a floor or a level is."""
        words = subwords(term.name) if isinstance(term, t.Column) else []
        is_a_key = words[-1:] == ["id"]
        return isinstance(term, t.Column) and not is_a_key and (self.is_continuous(term) or any(map(is_plural, words)))

    def is_continuous(self, term: t.Column) -> bool:
        cells = self.steps.columns[term.name]
        return isinstance(cells, Numbers) and len(np.unique(cells.values[:_SAMPLE])) > _FEW_VALUES

    def is_outcome(self, formula: f.Formula) -> bool:
        """Whether it is about something other than what the agent could see."""
        names = [
            part.name if isinstance(part, t.Column) else getattr(part, "column", "") for part in f.descendants(formula)
        ]
        return all(self.steps.roles.get(name) is not Role.STATE for name in names)

    @cached_property
    def calendar(self) -> list[str]:
        """The columns such as `hour` and `day`, of which "after 6" means more than 6."""
        words = ENGLISH["columns"]["calendar"].split()
        return [
            name
            for name in self.numeric
            if (subwords(name) or [""])[0] in words and "since" not in name and not unit_of(name[1:])
        ]

    @cached_property
    def unsorted_period(self) -> t.Column | None:
        """A column such as `month` in a log without timestamps, if the rows are not in its order."""
        names = [] if self.has_episodes or self.steps.having_role(Role.TIME) else self.steps.state
        for name in (name for name in names if subwords(name)[-1:] in (["year"], ["quarter"], ["month"], ["date"])):
            labels = self.steps.columns[name].as_labels()
            places = np.argsort(sorted(range(len(labels.names)), key=lambda code: natural_key(labels.names[code])))
            if (np.diff(places[labels.codes[labels.codes >= 0]]) < 0).any():
                return t.Column(name)
        return None

    @cached_property
    def money(self) -> list[str]:
        """By their unit, or else by their names."""
        declared = [name for name in self.numeric if (unit := unit_of(name)) and unit.dimension == "money"]
        words = ENGLISH["columns"]["money"].split()
        real = [name for name in self.numeric if self.steps.roles[name] is not Role.ESTIMATE]  # no `q_value`
        return declared or list(dict.fromkeys(name for word in words for name in self.about(word, real)))

    @cached_property
    def durations(self) -> list[str]:
        """The columns that may say how long each step took."""
        times = [name for name in self.numeric if self.is_a_time(t.Column(name))]
        named = self.about("duration latency", self.numeric) or self.about(ENGLISH["columns"]["work"], times)
        others = (t.Column(name) for name in self.about("seconds time", self.numeric))
        return named or [one.name for one in others if not self.is_stock(one) and self.range_of(one)[0] < EARLIEST_DATE]

    def is_a_time(self, term: t.Term) -> bool:
        """Whether it is a column whose name has a unit of time."""
        unit = unit_of(term.name) if isinstance(term, t.Column) else None
        return unit is not None and unit.dimension == "time"

    @cached_property
    def step_counters(self) -> list[str]:
        """The columns such as `chunk` and `review_no`, which go up by one from each step to the next."""
        short = [name for name in self.numeric if len([word for word in subwords(name) if word not in KEYS]) == 1]
        counting = [name for name in short if len(changes := self._changes(name)) and np.mean(changes == 1) > 0.9]
        return [*self.steps.having_role(Role.STEP), *(name for name in counting if not is_plural(name.lower()))]

    def _changes(self, column: str, rows: int = _SAMPLE) -> Array:
        """From each of the first steps to the next of its episode. So few rule most columns out."""
        cells = self.steps.columns[column].take(np.arange(min(rows, len(self.steps))))
        with np.errstate(invalid="ignore"):  # infinities
            changes = np.diff((cells.codes if isinstance(cells, Labels) else cells.as_numbers().values).astype(float))
        starts = self.steps.episodes.starts[1:-1]
        return np.delete(changes, starts[: np.searchsorted(starts, len(changes), side="right")] - 1)

    @cached_property
    def calls(self) -> f.Formula:
        """The steps that are calls of tools: in a conversation, all but the replies."""
        if CALL_FAILED not in self.steps.columns:
            return f.TRUE
        return f.Do("tool call", tuple(name for name in self.steps.action.names if name != REPLY))

    @cached_property
    def call_failure(self) -> f.Formula | None:
        return failure_of_a_call(self.steps)

    @cached_property
    def years(self) -> dict[str, f.Is]:
        """Where a column such as `cycle` holds years, and no other column does, each may be said alone."""
        ranges = {name: self.range_of(t.Column(name)) for name in self.numeric}
        columns = [name for name, (lowest, highest) in ranges.items() if lowest >= _YEARS[0] and highest <= _YEARS[1]]
        if len(columns) != 1 or self.has_dates or self.has_many_values(columns[0]):
            return {}
        return {year: f.Is(t.Column(columns[0]), year) for year in self.steps.columns[columns[0]].as_labels().names}

    def is_running_total(self, term: t.Term) -> bool:
        """Whether a column only ever grows within an episode, so that its sum means nothing."""
        if not self.has_episodes or not isinstance(term, t.Column) or self.kind_of(term) is not Numbers:
            return False
        if not self.is_state(term) or is_billed(term.name) or not (self._changes(term.name) >= 0).all():
            return False
        if term.name not in self._rising:  # a parse asks many times, and this reads every step
            changes = self._changes(term.name, len(self.steps))
            self._rising[term.name] = bool((changes >= 0).all() and changes.any())
        return self._rising[term.name]

    def is_a_sum_so_far(self, term: t.Term) -> bool:
        """By its name, as `cum_reward` is. Since it may fall, its highest value need not be its last."""
        is_named = isinstance(term, t.Column) and not _CUMULATIVE.isdisjoint(subwords(term.name)[:1])
        return is_named and self.flows(term) and self.is_stepwise(term) and not self.is_running_total(term)

    def require_a_plain_total(self, term: t.Term) -> None:
        """A cost that always rises may be each step's own, or their sum so far, unless its name says which."""
        if isinstance(term, t.Column) and self.is_a_sum_so_far(term):
            raise QuestionError(f"{term.name} is a sum already. Ask about its value at the last step.")
        if not isinstance(term, t.Column) or not self.flows(term) or not self.is_running_total(term):
            return
        is_early = evaluation.holds(self.steps, f.conjoin(f.Not(f.Compare(term, "=", 0.0)), f.Not(f.LAST))).any()
        if is_early and set(ENGLISH["columns"]["running"].split()).isdisjoint(subwords(term.name)):
            raise QuestionError(
                f"{term.name} only rises within an episode, so it may be a sum already. "
                f"Ask about the episode's total {term.name}, or the episode's highest."
            )

    def adds_up(self, term: t.Term) -> bool:
        """Whether a column's sum over steps means something. That of a speed or of the fuel left does not."""
        is_number = isinstance(term, t.Column) and self.kind_of(term) is Numbers
        return isinstance(term, t.Column) and is_number and not is_level(term.name) and not self.is_stock(term)

    def needs_a_total(self, test: f.Compare) -> bool:
        """Whether its bound is past every single step, in a column that an episode could add up."""
        return self.is_stepwise(test) and self.adds_up(test.term) and test.value > self.range_of(test.term)[1]

    def flows(self, term: t.Term) -> bool:
        """Whether a column's name says that it is spent or gained at each step, as a cost is."""
        return isinstance(term, t.Column) and self.kind_of(term) is Numbers and is_flow(term.name)

    def accrues(self, term: t.Term) -> bool:
        """Whether it counts things, such as `clicks`, that an episode gathers from step to step."""
        is_of_things = isinstance(term, t.Column) and any(map(is_plural, subwords(term.name)))
        return self.has_episodes and is_of_things and self.adds_up(term)

    def is_stock(self, term: t.Term) -> bool:
        """Whether each step's amount carries over to the next, so that it changes little."""
        if not self.has_episodes or not isinstance(term, t.Column) or self.kind_of(term) is not Numbers:
            return False
        if self.is_running_total(term):
            return True
        if is_flow(term.name) or self.is_about_episodes(term):
            return False
        values, changes = self.steps.columns[term.name].as_numbers().values[:_SAMPLE], self._changes(term.name)
        if not len(changes) or not self.is_state(term) or np.isnan(changes).all():
            return False
        usual = np.clip(changes, *np.nanquantile(changes, [0.1, 0.9]))  # a refill is rare and large
        builds = np.count_nonzero(changes > 0) > 2 * np.count_nonzero(changes < 0)
        return bool(np.nanmean((usual if self.drains(term) or builds else changes) ** 2) < _STEADY * np.nanvar(values))

    def drains(self, term: t.Term) -> bool:
        """Whether it is a column that mostly falls, as fuel does."""
        changes = self._changes(term.name) if isinstance(term, t.Column) else np.zeros(0)
        return bool(np.count_nonzero(changes < 0) > 2 * np.count_nonzero(changes > 0))

    def latches(self, formula: f.Formula) -> bool:
        """Whether it is a flag that stays true for the rest of the episode, once it is."""
        return (
            isinstance(formula, f.Flag)
            and self.is_stepwise(formula)
            and not self.is_an_ending(formula)
            and not (self._changes(formula.column) < 0).any()
        )

    def is_result(self, formula: f.Formula) -> bool:
        """Whether it is a value of a column such as `outcome`, which may be said as a verb: "you died"."""
        if not isinstance(formula, f.Is) or not isinstance(column := formula.term, t.Column):
            return False
        is_named_so = subwords(column.name)[-1] in ENGLISH["columns"]["result"].split()
        return is_named_so or self.steps.roles[column.name] is Role.OUTCOME

    @cached_property
    def results(self) -> list[t.Column]:
        """The categories such as `outcome` that say how each episode turned out."""
        names = (name for name, cells in self.steps.columns.items() if isinstance(cells, Labels) and self.has_episodes)
        words = ENGLISH["columns"]["ending"].split()
        columns = [t.Column(name) for name in names if "".join(subwords(name)[-1:]) in words]
        return [one for one in columns if self.is_about_episodes(one) or self._is_only_last(f.Not(f.Missing(one.name)))]

    def is_state(self, term: t.Term) -> bool:
        return isinstance(term, t.Column) and self.steps.roles[term.name] is Role.STATE

    def is_an_ending(self, formula: f.Formula) -> bool:
        """Whether a flag such as `crashed`, or a result, tells how an episode ends."""
        if isinstance(formula, f.Or):
            return bool(formula.parts) and all(map(self.is_an_ending, formula.parts))
        if not self.has_episodes or not (isinstance(formula, f.Flag) or self.is_result(formula)):
            return False
        is_marked = isinstance(formula, f.Flag) and self.steps.roles[formula.column] in (Role.SUCCESS, Role.FAILURE)
        return is_marked or self._is_only_last(formula)

    @cached_property
    def no_action(self) -> f.Do | None:
        """As `no_offer` is, in a column `offer`."""
        own = roots_in(" ".join(self.steps.having_role(Role.ACTION)))
        names = (name for name in self.steps.action.names[:_MOST_ACTIONS] if says_none(name))
        return next((f.Do.one(name) for name in names if roots_in(name)[1:] in (own, ())), None)

    def owner_of(self, column: str) -> f.Do | None:
        """The action whose own amount a column is: `discount_pct` is 0 at every step but those of `offer_discount`."""
        if column not in self._owners:  # a parse asks many times, and this reads every step
            self._owners[column] = self._find_owner(column)
        return self._owners[column]

    def _find_owner(self, column: str) -> f.Do | None:
        cells, words = self.steps.columns[column], set(roots_in(column))
        if not isinstance(cells, Numbers) or self.steps.roles[column] is Role.REWARD:
            return None
        names = [name for name in self.steps.action.names[:_MOST_ACTIONS] if not words.isdisjoint(roots_in(name))]
        if len(names) != 1 or not np.any(cells.values == 0):
            return None
        is_elsewhere = (np.nan_to_num(cells.values) != 0) & ~self.steps.action.among(names)
        return None if is_elsewhere.any() else f.Do.one(names[0])

    def happens_once(self, formula: f.Formula, at_most: float = _ONCE_OR_SO) -> bool:
        """Whether it is an action, such as a delivery, that an episode has about once if at all."""
        if not isinstance(formula, f.Do) or not self.has_episodes:
            return False
        if formula not in self._tallies:
            done = evaluation.holds(self.steps, formula)
            self._tallies[formula] = (
                int(np.count_nonzero(done)),
                int(np.count_nonzero(self.steps.episodes.having(done))),
            )
        steps, episodes = self._tallies[formula]
        return steps <= at_most * episodes

    def always_ends(self, formula: f.Formula) -> bool:
        """Whether it is an action that is taken, but only ever at an episode's last step."""
        if not isinstance(formula, f.Do) or not self.has_episodes:
            return False
        return bool(evaluation.holds(self.steps, formula).any()) and self._is_only_last(formula)

    def _is_only_last(self, formula: f.Formula) -> bool:
        return not evaluation.holds(self.steps, f.conjoin(formula, f.Not(f.LAST))).any()

    def is_a_moment(self, formula: f.Formula) -> bool:
        """Whether it happens at an episode's first or last step, and at no other."""
        return isinstance(formula, f.Edge) or (self.is_an_ending(formula) and not self.is_about_episodes(formula))

    def is_a_fraction(self, term: t.Term) -> bool:
        """Whether it runs from 0 to 1, as a degree of something does."""
        lowest, highest = self.range_of(term)
        return lowest >= 0 and 0.5 < highest <= 1 and not self.is_count(term)

    def is_count(self, term: t.Term) -> bool:
        """Whether a column holds how many of something there are, so that there may be "some" or "none"."""
        if not isinstance(term, t.Column) or self.kind_of(term) is not Numbers:
            return False
        values = self.steps.columns[term.name].as_numbers().values
        return not np.any(np.floor(values[:_SAMPLE]) < values[:_SAMPLE]) and self.range_of(term)[0] == 0

    def counts_episodes(self, value: f.Formula | t.Term) -> bool:
        """Whether episodes are what is counted, where nothing else is said: of how they turn out, they are."""
        if not self.steps.episodes.are_marked or self.has_separate_rows:
            return False
        if isinstance(value, f.And | f.Or) and self.is_about_episodes(value):
            return any(map(self.is_result, value.parts)) or all(map(self.counts_episodes, value.parts))
        atom = f.unsigned(value) if isinstance(value, f.Formula) else f.TRUE
        is_their_result = self.is_result(atom) and self.is_about_episodes(atom)
        is_their_own = isinstance(value, t.Column) and self.kind_of(value) is Numbers and self.is_about_episodes(value)
        return is_their_result or is_their_own or evaluation.is_about_episodes(self.steps, value)

    def is_stepwise(self, value: f.Formula | t.Term) -> bool:
        """Whether there are episodes, and it can change within one."""
        return self.has_episodes and not self.is_about_episodes(value)

    def is_about_episodes(self, value: f.Formula | t.Term) -> bool:
        """By its meaning, or because its columns never change within an episode."""
        if not self.has_episodes:
            return False
        match value:
            case f.And(parts) | f.Or(parts):
                return bool(parts) and all(map(self.is_about_episodes, parts))
            case t.Pair(one, other):
                return self.is_about_episodes(one) and self.is_about_episodes(other)
            case f.Not(part) | f.Is(part) | f.Compare(part):
                return self.is_about_episodes(part)
            case t.Column(name) | f.Flag(name) | f.Missing(name):
                return self._is_constant(name)
            case _:
                return evaluation.is_about_episodes(self.steps, value)

    def _is_constant(self, column: str) -> bool:
        if column not in self._constant and np.nansum(np.abs(self._changes(column))):
            self._constant[column] = False
        if column not in self._constant:
            cells, episodes = self.steps.columns[column], self.steps.episodes
            values = cells.codes if isinstance(cells, Labels) else cells.as_numbers().values
            is_constant = np.array_equal(episodes.spread(values[episodes.starts[:-1]]), values, equal_nan=True)
            self._constant[column] = len(episodes) > 1 and is_constant and bool((values != values[0]).any())
        return self._constant[column]
