"""Figures: the counts, shares and statistics that a question asks for."""

from typing import Any, NamedTuple

from ...log.columns import Labels, Numbers
from ...log.evaluation import is_about_episodes
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..forest import Meaning, either, unlikely
from ..lattice import Scale
from ..units import Unit, unit_of
from .builder import Builder
from .clause import EMPTY, Clause, columns_of, is_deed, marked, merge, together


class Figure(NamedTuple):
    """A measure whose clause can still take modifiers."""

    function: Any  # "share", "count" or a statistic's; "values" or None where the words name none
    clause: Clause
    term: t.Term | None = None
    of_count: t.Function | None = None  # a statistic, over episodes, of the count

    def extended(self, *clauses: Clause | None) -> "Figure | None":
        clause = merge(self.clause, *clauses)
        return clause and self._replace(clause=clause)


def figure(function: Any, term: t.Term | None, *clauses: Clause | None) -> Figure | None:
    return Figure(function, EMPTY, term).extended(*clauses)


class Figures(Builder):
    def measure(self, asked: Figure | None) -> Any:
        if asked is None:
            return None
        return self._count(asked) if asked.term is None else self._statistic(asked, asked.term)

    def share(self, clause: Clause) -> Figure:
        return Figure("share", clause)

    def chance(self, clause: Clause) -> Figure:
        """ "The chance that a customer is refunded" counts customers, where "how often" counts steps."""
        return Figure("share", clause.marked("counted"))

    def share_of(self, clause: Clause) -> Figure:
        return Figure("share", clause.marked("counted", "part_of"))

    def count(self, clause: Clause) -> Figure:
        return Figure("count", clause.marked("counted"))

    def count_times(self, clause: Clause) -> list[Meaning]:
        is_plain = clause.noun == "cases" or clause.has("named")
        return unlikely(Figure("count", clause._replace(noun="steps") if is_plain else clause), -2)

    def most_counted(self, counted: Figure) -> list[Meaning]:
        return unlikely(counted, 1) if counted.term is None else []

    def count_of(self, qualities: Formula, modifiers: Clause | None) -> Figure | None:
        return figure("count", None, Clause(qualities), modifiers)

    def object_first(self, group: Clause, helpers: Clause, clause: Clause) -> Clause | None:
        """ "How many angry customers did you escalate?" """
        return merge(group, helpers, clause) if clause.main is not None else None

    def rate(self, rated: Formula, tail: Clause | None) -> Figure | None:
        is_outcome = any(self.steps.roles.get(name) in (Role.SUCCESS, Role.FAILURE) for name in columns_of([rated]))
        rate = Clause(rated, noun="episodes" if is_outcome and self.log.has_episodes else None)
        return figure("share", None, rate, tail and self._as_scope(tail))

    def mean_rate(self, function: t.Function, rated: Formula, tail: Clause | None) -> Figure | None:
        return self.rate(rated, tail) if function == "mean" else None

    def probability(self, event: Formula, condition: Formula | None) -> list[Meaning]:
        return unlikely(Figure("share", Clause(event, given=condition or TRUE)), -5)

    def statistic(self, function: t.Function, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def statistic_after(self, term: t.Term, function: t.Function, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def statistic_later(self, term: t.Term, tail: Clause | None, function: t.Function, more: Clause | None) -> Any:
        return figure(function, term, tail, more)

    def statistic_among(self, function: t.Function, group: Formula, term: t.Term, tail: Clause | None) -> Any:
        return unlikely(figure(function, term, Clause(group=group), tail), 2)

    def statistic_at_edge(self, function: t.Function, edge: Clause, term: t.Term, tail: Clause | None) -> Any:
        return figure(function, term, edge, tail)

    def statistic_between(self, function: t.Function, clock: t.Clock | None, *rest: Any) -> Figure | None:
        between = self.time_between(clock or self.log.clock, *rest)
        return between and between._replace(function=function)

    def statistic_of_count(self, function: t.Function, counted: Figure) -> list[Meaning]:
        if counted.term is not None:
            return []
        return unlikely(counted if function == "total" else counted._replace(of_count=function), 1)

    def for_each_episode(self, term: t.Term, per: Clause, modifiers: Clause | None) -> Figure | None:
        return figure("mean", term, per, modifiers)

    def on_average(self, asked: Figure) -> Figure | None:
        return asked.extended(marked("averaged"))

    def unsaid(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        return unlikely(figure(None, term, tail), 1)

    def distinct(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("distinct", term, tail)

    def kinds_of(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        """ "How many regions are there?" """
        if self.log.kind_of(term) is not Labels or term == t.EPISODE:
            return []
        return unlikely(self.distinct(term, tail), 1 if term == t.ACTION else 0)

    def amount(self, term: t.Term, spent: Clause | None) -> Figure | None:
        """ "How much fuel did you use?" is a total. "How much fuel do you have?" names no statistic."""
        if self.log.kind_of(term) is not Numbers or term in (t.STEP, t.Length()):
            return None
        return figure("values", term, spent)

    def amount_of_money(self, clause: Clause) -> list[Meaning]:
        columns = self.log.about("amount", self.log.numeric)
        if not is_deed(clause.main):
            return []
        return either(*(figure("total", t.Column(name), clause.without("summed")) for name in columns))

    def how_many_units(self, unit: Unit, clause: Clause) -> list[Meaning]:
        columns = [name for name in self.log.numeric if unit_of(name) == unit]
        return [Meaning(figure("values", t.Column(name), clause), 4) for name in columns]

    def how_scale(self, scale: Scale, *clauses: Clause | None) -> Figure | None:
        return figure("mean", scale.term, *clauses)

    def how_high(self, scale: Scale, term: t.Term, tail: Clause | None) -> Figure | None:
        is_time = isinstance(scale.term, t.Length) and isinstance(term, t.Column) and unit_of(term.name)
        return figure("values", term, tail) if is_time else None

    def how_long_for(self, helpers: Clause, subject: Clause, more: Clause | None, term: t.Term, tail: Any) -> Any:
        """ "How long do customers wait?" """
        unit = unit_of(term.name) if isinstance(term, t.Column) else None
        return figure("mean", term, helpers, subject, more, tail) if unit and unit.dimension == "time" else None

    def extreme_of(self, scale: Scale, subject: Clause, helpers: Clause | None, term: t.Term, tail: Any) -> Any:
        """ "The longest anyone waited"."""
        asked = self.how_long_for(EMPTY, subject, helpers, term, tail)
        return asked and asked._replace(function="highest" if scale.is_high else "lowest")

    def how_long(self, clock: t.Clock, helpers: Clause, group: Clause, *clauses: Clause | None) -> list[Meaning]:
        if group.noun == "steps" or not self.log.has_episodes:
            return []
        return unlikely(figure("mean", t.Length(clock), helpers, group, *clauses), -3)

    def time_until(self, clock: t.Clock | None, event: Formula, modifiers: Clause | None) -> list[Meaning]:
        if not self.log.has_episodes:
            return []
        clock = clock or self.log.clock
        if self.log.is_about_episodes(event):
            return either(figure("mean", t.Length(clock), Clause(given=event), modifiers))
        term = t.Times(TRUE, so_far=True) if clock == "steps" else t.Since(f.FIRST, clock)
        first_time = Clause(given=together(event, f.Not(f.Timed("earlier", event))))
        return unlikely(figure("mean", term, first_time, modifiers), -6)

    def time_between(self, clock: t.Clock | None, start: Formula, end: Formula, modifiers: Clause | None) -> Any:
        return figure("mean", t.Since(start, clock or self.log.clock), Clause(given=end), modifiers)

    def longest_streak(self, event: Formula | None, modifiers: Clause | None) -> Figure | None:
        return figure("highest", t.Streak(event), modifiers)

    def performance(self, modifiers: Clause | None) -> Any:
        return self.measure(self.merit(modifiers))

    def merit(self, modifiers: Clause | None) -> Figure | None:
        """How well the agent does: by its rewards, or else by its successes."""
        if self.steps.episodes.returns is None and not self.steps.having_role(Role.REWARD):
            return figure("share", None, Clause(self.success()), modifiers)
        return figure("mean", t.RETURN if self.log.has_episodes else t.Column(self.steps.require_reward()), modifiers)

    def _as_scope(self, clause: Clause) -> Clause:
        """In "the refund rate of customers who ...", a second verb is a condition."""
        if clause.main is None:
            return clause.marked("counted") if clause.noun == "cases" else clause
        return clause._replace(main=None, given=together(clause.given, clause.main))

    def _count(self, asked: Figure) -> q.Measure | None:
        clause = asked.clause.without("summed", "ever", "per_step")
        is_each = clause.has("per_episode") or (clause.noun == "episodes" and clause.has("every"))
        function = asked.of_count or (
            "mean" if asked.function == "count" and (is_each or clause.has("averaged")) else None
        )
        if function:
            clause = clause.without("per_episode", "every", "averaged", "usually")._replace(noun="steps")
        elif clause.has("per_episode"):
            clause = clause.without("per_episode")._replace(noun="episodes")
        settled = self.settle(clause.without("averaged"), asked.function)
        if settled is None or not settled.rest.is_only("by"):
            return None
        subject, scope, unit, rest = settled
        if function and self.log.has_episodes:
            whole, stepwise = self.split(together(scope, subject))
            return q.Statistic(
                function, t.Length() if stepwise == TRUE else t.Times(stepwise), whole, "episodes", rest.by
            )
        if function or (subject == TRUE and asked.function == "share" and rest.by is None):
            return q.Count(scope, TRUE, unit) if not function and scope != TRUE else None
        return q.Count(subject, scope, unit, asked.function == "share", rest.by)

    def _statistic(self, asked: Figure, term: t.Term) -> Any:
        function, clause = asked.function, asked.clause
        if function in ("values", None) and clause.has("averaged", "usually", "per_episode"):
            function = "mean"
        elif function in ("values", None):
            function = "total" if clause.has("summed") else function or "mean"
        is_each = clause.has("per_episode") or (clause.noun == "episodes" and clause.has("every"))
        if isinstance(term, t.Length) and clause.clock:
            term, clause = t.Length(clause.clock), clause._replace(clock=None)
        rest = clause.without("averaged", "usually", "summed", "per_episode", "per_step", "every", "ever", "literal")
        scope = self.formula(
            rest._replace(by=None, noun=None if rest.noun != "episodes" or rest.main is None else rest.noun)
        )
        if scope is None or (function not in ("distinct", "values") and self.log.kind_of(term) is Labels):
            return None
        by = clause.by
        if (is_each or by == t.EPISODE) and not self.log.is_about_episodes(term):
            if function == "total" or (by == t.EPISODE and not is_each):
                by = t.EPISODE
            else:
                is_reward = isinstance(term, t.Column) and self.steps.roles[term.name] is Role.REWARD
                inner: t.Function = "distinct" if function == "distinct" else "total"
                term, function = (
                    t.RETURN if is_reward else t.Over(inner, term),
                    "mean" if inner == "distinct" else function,
                )
        is_counted = clause.noun in ("episodes", "cases") and self.log.is_about_episodes(term)
        is_whole = (is_each and by != t.EPISODE) or is_counted or is_about_episodes(self.steps, term)
        unit: q.Unit = "episodes" if is_whole and self.log.has_episodes and not clause.has("per_step") else "steps"
        if clause.has("literal"):
            unit = "episodes" if clause.noun == "episodes" else "steps"
        if function == "values":
            return q.Values(term, scope, unit) if by is None else q.Statistic("mean", term, scope, unit, by)
        return q.Statistic(function, term, scope, unit, by)
