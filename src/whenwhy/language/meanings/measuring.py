"""Turns a figure, once all its words are in, into a count or a statistic."""

from dataclasses import replace
from typing import Any, NamedTuple

from ...errors import QuestionError
from ...log.columns import Flags, Labels
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import LAST, TRUE, Flag, Formula
from ...readers.history import LOGGED
from ..interpreter import either, guessed
from ..units import UNITS, unit_of
from ..words import roots_in
from .builder import Builder
from .clause import EMPTY, Clause, merge
from .shapes import (
    STEPS_SO_FAR,
    at_this_step,
    columns_of,
    flat,
    is_a_place,
    is_after,
    is_deed,
    not_yet,
    one_step,
    together,
)


class Figure(NamedTuple):
    """A measure whose clause can still take modifiers."""

    function: Any  # "share", "count" or a statistic's; "values" or None where the words name none
    clause: Clause
    term: t.Term | None = None
    of_count: t.Function | None = None  # a statistic, over episodes, of the count

    def extended(self, *clauses: Clause | None) -> "Figure | None":
        clause = merge(self.clause, *clauses)
        return clause and self._replace(clause=clause)

    @property
    def measured(self) -> t.Term | Formula:
        return self.term or self.clause.main or self.clause.group


def figure(function: Any, term: t.Term | None, *clauses: Clause | None) -> Figure | None:
    return Figure(function, EMPTY, term).extended(*clauses)


class Measuring(Builder):
    def measure(self, asked: Figure | None) -> Any:
        if asked is None:
            return None
        clause = asked.clause
        if self._is_another_figure(asked):
            return None
        if asked.term is None:
            return self._with_or_without_zeros(self._count(asked), clause)
        if own := self._at_its_own_row(asked):
            plain = asked._replace(clause=clause.without("afterwards"))
            return either(self.measure(plain) if self.is_reward(asked.term) else None, self.measure(own))
        is_used = asked.function == "values" and clause.has("consumed", "summed")
        if is_used and self.log.is_stock(asked.term) and not self.log.is_running_total(asked.term):
            raise QuestionError("That column says how much there is at each step, so its sum is not what was used.")
        if (
            clause.has("consumed")
            and (clause.noun == "episodes" or (clause.noun == "cases" and self.log.has_episodes))
            and not clause.has("per_episode")
            and (clause.has("averaged") or not clause.has("summed"))
        ):
            # "How much fuel does a run use?"
            each = self.measure(asked._replace(clause=clause.marked("per_episode")))
            if clause.has("averaged", "usually", "every"):
                return each
            return either(each, self.measure(asked._replace(clause=clause.marked("summed"))))
        if _function_of(asked) == "values" and clause.has("unsure") and clause.by is None:
            statistics = (self._statistic(function, asked.term, clause) for function in ("total", "values"))
            return guessed("I cannot tell whether to add them up.", *statistics)
        is_unsaid = asked.function in (None, "values") and clause.by is not None and clause.is_only("by")
        if is_unsaid and not clause.has("consumed") and self.log.flows(asked.term) and not self.is_reward(asked.term):
            return either(*(self._statistic(one, asked.term, clause) for one in ("total", "mean")))  # "cost by region"
        return self._with_or_without_zeros(self._statistic(_function_of(asked), asked.term, clause), clause)

    def merit(self, modifiers: Clause | None) -> Figure | None:
        """How well the agent does: by its rewards, or else by its successes."""
        if self.steps.episodes.returns is None and not self.steps.having_role(Role.REWARD):
            return figure("share", None, Clause(self.success()), modifiers)
        return figure("mean", t.RETURN if self.log.has_episodes else t.Column(self.steps.require_reward()), modifiers)

    def _with_or_without_zeros(self, measure: q.Measure | q.Values | None, clause: Clause) -> Any:
        """ "The median discount" and "the share of discounts over 10%" may leave out the steps that give none."""
        match measure:
            case q.Statistic("mean" | "median" | "lowest", t.Column(name), scope, "steps", None):
                owner = self.log.owner_of(name)
            case q.Count(subject, scope, "steps", True, None) if clause.has("part_of") and clause.noun is None:
                owner = next(filter(None, map(self.log.owner_of, f.columns_in(subject))), None)
            case _:
                return measure
        if owner is None or is_deed(scope) or clause.has("per_step", "literal"):
            return measure
        return either(replace(measure, scope=together(scope, owner)), measure)

    def _at_its_own_row(self, asked: Figure) -> Figure | None:
        """The next state "after" an action is in that action's row, and the reward may be meant so."""
        clause, term = asked.clause, asked.term
        is_a_result = self.is_reward(term) or getattr(term, "name", "") in self.steps.next_columns.values()
        if not is_a_result or not clause.has("afterwards"):
            return None
        given = (part.formula if is_after(part) else part for part in flat(clause.given))
        return asked._replace(clause=clause.without("afterwards")._replace(given=together(*given)))

    def _is_another_figure(self, asked: Figure) -> bool:
        """ "How many steps before you heal?" is no total over the log, and a streak of wins is not one of steps."""
        clause, term = asked.clause, asked.term
        if isinstance(term, t.Streak):
            return clause.has("lacking") or self.log.is_about_episodes(term.formula or clause.given)
        if asked.function == "count" and clause.noun == "episodes" and clause.has("lasting") and clause.main is None:
            return True  # "How many episodes until the first success?"
        if asked.function == "count" and clause.noun == "steps":
            is_of_all = clause.main is None and clause.group == TRUE
            return clause.has("infinitive") or (is_of_all and clause.has("until"))
        return isinstance(term, t.Length) and clause.has("until")

    def _count(self, asked: Figure) -> q.Measure | None:
        if asked.function == "count" and asked.clause.has("stays") and asked.clause.noun == "steps":
            return None  # "How many steps does it stay wet?" is a length
        is_of_episodes = asked.clause.noun in ("episodes", "cases") or asked.clause.has("passive")
        if asked.clause.marks >= {"single", "per_step"} and is_of_episodes:
            return None
        is_share = asked.clause.has("as_rate") or (asked.function == "share" and not asked.clause.has("as_number"))
        clause = asked.clause.without("ever", "per_step", "as_rate", "as_number")
        is_in_time = clause.has("deadline") and clause.noun == "cases" and not self.log.has_episodes
        if clause.has("part_of") and clause.main and (clause.has("spent") or is_in_time):
            whole, stepwise = self.split(clause.given)  # "What share of steps are spent waiting with no load?"
            clause = clause._replace(main=one_step(clause.main, stepwise), given=whole)
        if clause.noun == "episodes" and clause.marks >= {"every", "placed"} and not _is_for_each_episode(clause):
            is_of_first_steps = STEPS_SO_FAR in f.descendants((clause.group, clause.given))
            clause = clause.without("every")._replace(noun="steps") if is_of_first_steps else clause
        if clause.has("every") and not clause.has("placed"):
            if is_share and clause.has("part_of") and clause.main and clause.group == TRUE:
                clause = clause._replace(main=one_step(clause.main, clause.given), given=TRUE)  # "of ALL cases"
            clause = clause.without("every")
        is_just = clause.has("just") and not clause.is_perfect  # "just wait when wet" is not "only when wet"
        if clause.has("only") and clause.noun == "episodes" and clause.given == TRUE and clause.main is not None:
            clause = clause.without("only").marked("always")  # "episodes that only wait"
        elif is_deed(clause.main) and (is_just or together(clause.group, clause.given) == TRUE):
            clause = clause.without("only")  # a step has just one action
        if asked.of_count or (not is_share and (_is_for_each_episode(clause) or clause.has("averaged", "typical"))):
            is_of_episodes = _is_for_each_episode(clause) or "episodes" in (clause.noun, clause.among)
            if (
                clause.by
                and clause.noun in ("episodes", "cases")
                and not _is_for_each_episode(clause)
                and not is_deed(together(clause.main or TRUE, clause.group))
            ):
                return None  # "the mean number of applications per source" is no length
            is_countable = (
                is_of_episodes or clause.noun == "steps" or is_deed(together(clause.main or TRUE, clause.group))
            )
            return self._count_in_each_episode(asked.of_count or "mean", clause) if is_countable else None
        if clause.has("per_episode"):
            clause = clause._replace(noun="episodes")
        settled = self.settle(clause.without("averaged", "per_episode"), "share" if is_share else "count")
        if settled is None or not settled.rest.is_only("by", "summed"):
            return None
        subject, scope, unit, rest = settled
        if is_share and unit == "steps" and not clause.has("literal"):
            scope = self.where_known(subject, scope)
        if unit == "episodes" and is_a_place(subject) and isinstance(subject, f.Is):
            return None  # "in episode 7" says where to count
        is_a_result = self.log.is_result(subject) and self.log.is_about_episodes(subject) and not clause.has("literal")
        if is_a_result and not is_share and rest.by and self.log.is_stepwise(rest.by):
            scope = together(scope, LAST)  # a death is on the last floor, and not on each that was visited
        if subject == TRUE and is_share and rest.by is None:
            return q.Count(scope, TRUE, unit) if scope != TRUE else None
        return q.Count(subject, scope, unit, is_share, self._for_unit(rest.by, unit, clause))

    def _count_in_each_episode(self, function: t.Function, clause: Clause) -> q.Statistic | None:
        settled = self.settle(
            clause.without("per_episode", "every", "averaged", "usually", "summed")._replace(noun="steps"), "count"
        )
        if settled is None or not settled.rest.is_only("by") or not self.log.has_episodes:
            return None
        whole, stepwise = self.split(together(settled.scope, settled.subject))
        term = t.Length() if stepwise == TRUE else t.Times(stepwise)
        return q.Statistic(function, term, whole, "episodes", settled.rest.by)

    def _statistic(self, function: Any, term: t.Term, clause: Clause) -> q.Statistic | q.Values | None:
        if isinstance(term, t.Length) and clause.clock:
            term, clause = self._length_in(clause.clock), clause._replace(clock=None)
        is_seen_first = clause.before and is_deed(clause.before.formula) and self.log.is_state(term)
        if clause.before and clause.before.when == "later" and (is_seen_first or self.log.is_running_total(term)):
            # A step's state comes before its own action.
            clause = clause._replace(before=None, given=together(clause.given, clause.before.formula))
        rest = clause.without("averaged", "usually", "summed", "per_episode", "per_step", "every", "ever", "literal")
        rest = rest._replace(topics=rest.topics.difference(roots_in(" ".join(columns_of([term])))))
        scope = self.formula(rest.without("possession")._replace(by=None, noun=None))
        if scope is None or (function not in ("distinct", "values") and self.log.kind_of(term) is Labels):
            return None
        if function == "total" and getattr(term, "name", "") in self.log.date_columns:
            return None
        term = term if clause.has("literal") else at_this_step(term, scope)
        if clause.has("until") and self.is_reward(term):  # a step's own reward comes after its action
            later = (f.negate(part) for part in flat(scope) if isinstance(part, f.Not))
            scope = together(scope, *(f.Not(one.formula) for one in later if isinstance(one, f.Timed)))
        by, is_each = clause.by, _is_for_each_episode(clause)
        is_said_of_one = (
            clause.noun in ("episodes", "cases")
            and clause.group == TRUE
            and (not clause.among or (clause.given == TRUE and not clause.has("all")))
        )
        is_each |= function == "distinct" and is_said_of_one and self.log.has_episodes
        is_of_cases = not {clause.noun, clause.among}.isdisjoint(("episodes", "cases"))
        if self.log.is_running_total(term) and function in ("mean", "median") and is_of_cases:
            is_each |= self.takes_whole_episodes(scope)  # "How many days is a claim open, on average?"
        is_of_one = clause.has("of_an_episode") or (clause.noun == "episodes" and clause.among in (None, "episodes"))
        if (
            is_of_one
            and not is_each
            and function != "total"
            and (self.log.flows(term) or self.log.accrues(term) or self.is_reward(term))
        ):
            is_each = self.takes_whole_episodes(scope)  # "the average cost of an order"
        if (
            clause.has("per")
            and isinstance(by, t.Column)
            and by.name in self.log.calendar
            and self.log.is_continuous(by)
        ):
            raise QuestionError(f"To ask about each {by.name} as a whole, load the log with --episode {by.name}.")
        if clause.has("per") and by in t.PERIODS and function == "mean" and self.log.adds_up(term):
            return None  # that may be the mean of each day's total
        if (is_each or self.log.counts_episodes(term)) and not clause.has("literal"):
            scope = self.never_doing(self.at_no_step(scope) if clause.has("lacking") else scope)
        if function != "values" and by != t.ACTION:
            term = self._counted_once(function, term, scope)
        is_of_each_figure = clause.has("averaged", "typical")  # "the peak speed, on average"
        if is_of_each_figure and function not in ("mean", "values", "distinct"):
            if not self.log.has_episodes or self.log.is_about_episodes(term):
                return None
            term = self._of_each_episode("mean", term)[1] if function == "total" else t.Over(function, term)
            function = "mean"
        if function == "total" and not is_each and self.log.is_running_total(term) and not clause.has("literal"):
            if not self.takes_whole_episodes(scope):
                return None  # what it gains at some steps is not all that it reaches
            term = self.episode_total(term)
        if is_each and self.log.is_a_sum_so_far(term) and self.takes_whole_episodes(scope):
            return q.Statistic(function, term, together(scope, LAST), "episodes", by)
        is_once_each = any(isinstance(part, f.Edge) or not_yet(part) in flat(scope) for part in flat(scope))
        is_each &= not (is_once_each and function in ("mean", "median") and self.log.is_state(term))
        if is_each and not self.log.is_about_episodes(term):
            is_each_ones = function in ("mean", "median") or (
                function in ("highest", "lowest") and not clause.has("single", "summed")
            )
            if by is None and (function == "total" or (is_each_ones and not self._has_totals(term))):
                by, is_each = t.EPISODE, False
            else:
                function, term = self._of_each_episode("mean" if function == "total" else function, term)
        unit = self._unit(term, clause, is_each)
        by = self._for_unit(by, unit, clause)
        if function == "values":
            return q.Values(term, scope, unit) if by is None else q.Statistic("mean", term, scope, unit, by)
        return q.Statistic(function, term, scope, unit, by)

    def _length_in(self, clock: t.Clock) -> t.Term:
        """By the timestamps, or else by how long each step took."""
        own = [name for name in self.log.durations if unit_of(name) == UNITS.get(clock)]
        is_summed = len(own) == 1 and not self.steps.having_role(Role.TIME)
        return self.episode_total(t.Column(own[0])) if is_summed and self.log.has_episodes else t.Length(clock)

    def _for_unit(self, by: t.Term | None, unit: q.Unit, clause: Clause) -> t.Term | None:
        """An episode that ends in success is not also a failure for its earlier steps."""
        flag = Flag(by.name) if isinstance(by, t.Column) and self.log.kind_of(by) is Flags else None
        is_whole = unit == "episodes" and not clause.has("literal")
        return t.Whether(self.lift(flag)) if flag and is_whole and self.log.is_a_moment(flag) else by

    def _counted_once(self, function: t.Function, term: t.Term, scope: Formula) -> t.Term:
        """In a process's log a value carries forward, and would be counted again at each later event."""
        if not isinstance(term, t.Column) or LOGGED + term.name not in self.steps.columns:
            return term
        is_once = self.takes_whole_episodes(scope) or (function == "total" and not is_deed(scope))
        return t.Column(LOGGED + term.name) if is_once else term

    def _of_each_episode(self, function: t.Function, term: t.Term) -> tuple[t.Function, t.Term]:
        """The average fuel per episode is the mean of each episode's total."""
        if function == "distinct":
            return "mean", t.Over("distinct", term)
        if function in ("highest", "lowest") and not self._has_totals(term):
            return function, t.Over(function, term)
        return function, self.episode_total(term)

    def _has_totals(self, term: t.Term) -> bool:
        is_a_degree = self.log.is_state(term) and not self.log.flows(term) and self.log.is_a_fraction(term)
        return (self.log.adds_up(term) and not is_a_degree) or self.log.is_running_total(term)

    def _unit(self, term: t.Term, clause: Clause, is_each: bool) -> q.Unit:
        if clause.has("literal"):
            return "episodes" if clause.noun == "episodes" else "steps"
        is_counted = clause.noun in ("episodes", "cases") and self.log.is_about_episodes(term)
        is_split = isinstance(term, t.Column) and clause.by is not None and self.log.is_stepwise(clause.by)
        is_whole = is_each or is_counted or (self.log.counts_episodes(term) and not is_split)
        return "episodes" if is_whole and self.log.has_episodes and not clause.has("per_step") else "steps"


def _function_of(asked: Figure) -> Any:
    if asked.function not in ("values", None):
        return asked.function
    if asked.clause.has("averaged", "usually", "per_episode", "per_step"):
        return "mean"
    return "total" if asked.clause.has("summed", "consumed") else asked.function or "mean"


def _is_for_each_episode(clause: Clause) -> bool:
    """In "the first 3 steps of each episode", the last words only say where those are."""
    is_placed = STEPS_SO_FAR in f.descendants((clause.group, clause.given))
    is_said = clause.noun == "episodes" and clause.has("every") and not clause.has("each_step", "all")
    return clause.has("per_episode") or (is_said and not is_placed)
