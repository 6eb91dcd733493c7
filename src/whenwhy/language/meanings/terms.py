"""Terms: columns, and what is derived from them."""

from ...errors import QuestionError
from ...log.columns import Numbers
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ..interpreter import Meaning, unlikely
from ..units import Unit, unit_of
from .builder import Builder

Products = tuple[tuple[float, str], ...]
_CLOCKS: dict[float, t.Clock] = {1: "seconds", 60: "minutes", 3_600: "hours", 86_400: "days", 604_800: "weeks"}


class Terms(Builder):
    def log_name(self) -> t.Term | None:
        return t.LOG if len(self.steps.episodes.log.names) > 1 else None

    def outcome(self) -> list[Meaning]:
        """Of a single decision, or of an episode."""
        if self.log.about("outcome", list(self.steps.columns)):
            return []  # it is that column
        if not self.log.has_episodes:
            return unlikely(t.ACTION, 9)
        return unlikely(t.Whether(self.success()), 9)

    def whether(self, formula: f.Formula) -> t.Term:
        return t.Whether(formula)

    def duration(self, column: t.Term) -> t.Term | None:
        """ "Wait time" is `wait_minutes`."""
        return column if self.log.is_a_time(column) else None

    def amount_in(self, column: t.Term) -> t.Term | None:
        """ "The invoice amount" is not in `has_invoice`."""
        return column if self.log.kind_of(column) is Numbers else None

    def what_is_left(self, column: t.Term) -> list[Meaning]:
        return unlikely(column, 2) if self.log.is_stock(column) else []

    def in_calendar(self, column: t.Term) -> t.Term | None:
        """ "The hour of the day"."""
        return column if isinstance(column, t.Column) and "hour" in column.name.lower() else None

    def column_in(self, column: t.Term, unit: Unit) -> t.Term | None:
        return column if isinstance(column, t.Column) and unit_of(column.name) == unit else None

    def in_units(self, unit: Unit, column: t.Term) -> t.Term | None:
        """ "The dollar amount"."""
        return self.column_in(column, unit)

    def absolute(self, term: t.Term) -> t.Term | None:
        return t.Absolute(term) if self.log.kind_of(term) is Numbers else None

    def action_column(self, column: t.Term) -> t.Term | None:
        """ "Dispatch actions", where the action's column is `dispatch`."""
        return column if column == t.ACTION else None

    def column_of(self, noun: str, column: t.Term) -> t.Term | None:
        is_summed = self.is_reward(column) or (self.log.flows(column) and not self.log.is_about_episodes(column))
        return self.episode_total(column) if is_summed and noun == "episodes" and self.log.has_episodes else column

    def reward(self) -> t.Term:
        return t.RETURN if self.steps.episodes.returns is not None and not self._has_rewards() else self._reward()

    def episode_return(self, noun: str | None) -> t.Term | None:
        columns = map(t.Column, self.log.about("return", self.log.numeric))
        if noun is None and any(
            self.steps.episodes.returns is None or not self.log.is_stepwise(one) for one in columns
        ):
            return None
        if self.steps.episodes.returns is None:
            self.steps.require_reward()
        self.steps.require_episodes()
        return None if noun == "steps" else t.RETURN

    def episode_reward(self, noun: str) -> t.Term | None:
        return self.reward() if noun == "steps" else self.episode_return(noun)

    def length(self, noun: str | None, clock: t.Clock | None) -> t.Term | None:
        if noun is None and self.log.about("length", self.log.numeric):
            return None  # it is that column
        return t.Length(clock or "steps") if self.log.has_episodes and noun != "steps" else None

    def steps_in_all(self) -> list[Meaning]:
        """ "The number of steps with a warning" is sooner a count of those."""
        return unlikely(self.length("episodes", None), 3)

    def duration_of(self, noun: str | None, clock: t.Clock | None) -> list[Meaning]:
        return unlikely(
            self.length(noun or "episodes", clock or self.log.wall_clock), 9
        )  # after any column with the word

    def next_term(self, term: t.Term) -> t.Term | None:
        if isinstance(term, t.Column) and term.name in self.steps.next_columns:
            return t.Column(self.steps.next_columns[term.name])
        return t.Shifted(term, 1) if self._may_shift(term) else None

    def previous_term(self, term: t.Term) -> t.Term | None:
        return t.Shifted(term, -1) if self._may_shift(term) else None

    def over(self, noun: str, function: t.Function, term: t.Term) -> t.Term | None:
        if noun == "steps" or not self.log.has_episodes or self.log.is_about_episodes(term):
            return None
        if function == "total" and self._has_rewards() and term == self._reward():
            return t.RETURN
        return t.Over(function, term) if function == "distinct" or self.log.kind_of(term) is Numbers else None

    def distinct_over(self, noun: str, term: t.Term) -> t.Term | None:
        return self.over(noun, "distinct", term)

    def opening_of(self, noun: str, term: t.Term) -> t.Term | None:
        return self.over(noun, "mean", term) and t.AtEdge("opening", term)

    def closing_of(self, noun: str, term: t.Term) -> t.Term | None:
        return self.over(noun, "mean", term) and t.AtEdge("closing", term)

    def over_episode(self, function: t.Function, term: t.Term) -> list[Meaning]:
        """ "The total reward" is the log's, unless more is asked of it."""
        return unlikely(self.over("episodes", function, term), 4 if function == "total" else 8)

    def times_of(self, event: f.Formula) -> list[Meaning]:
        return unlikely(t.Times(event), 4) if self.log.has_episodes else []  # sooner a count over the log

    def times_so_far(self, event: f.Formula) -> t.Term:
        return t.Times(event, so_far=True)

    def since(self, clock: t.Clock, event: f.Formula) -> t.Term:
        return t.Since(event, clock)

    def streak(self, event: f.Formula | None) -> list[Meaning]:
        return unlikely(t.Streak(event), 0 if event else 3)

    def argument(self, pattern: str) -> t.Term:
        return t.Argument(pattern)

    def clock(self, unit: Unit) -> t.Clock | None:
        if unit.dimension != "time" or unit.size not in _CLOCKS:
            return None
        if not self.steps.having_role(Role.TIME):
            raise QuestionError(f"This log has no timestamps, so it cannot tell {_CLOCKS[unit.size]}.")
        return _CLOCKS[unit.size]

    def calls_clock(self) -> t.Clock | None:
        return "steps" if self.log.calls == f.TRUE else None

    def steps_noun(self, noun: str) -> t.Clock | None:
        return "steps" if noun == "steps" else None

    def product(self, weight: float, column: t.Term) -> Products | None:
        is_number = isinstance(column, t.Column) and self.log.kind_of(column) is Numbers
        return ((weight, column.name),) if isinstance(column, t.Column) and is_number else None

    def lone_column(self, column: t.Term) -> Products | None:
        return self.product(1.0, column)

    def negated_column(self, column: t.Term) -> Products | None:
        return self.product(-1.0, column)

    def plus(self, left: Products, right: Products) -> Products:
        return left + right

    def less_product(self, left: Products, right: Products) -> Products:
        return left + tuple((-weight, name) for weight, name in right)

    def difference(self, left: Products, right: Products) -> list[Meaning]:
        return unlikely(self.linear(self.less_product(left, right)), 2)

    def linear(self, products: Products) -> t.Term:
        return t.Linear(products)

    def _has_rewards(self) -> bool:
        return bool(self.steps.having_role(Role.REWARD))

    def _reward(self) -> t.Term:
        return t.Column(self.steps.require_reward())

    def _may_shift(self, term: t.Term) -> bool:
        return not isinstance(term, t.Shifted) and not self.log.is_about_episodes(term) and term != t.STEP
