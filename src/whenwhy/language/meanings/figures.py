"""Figures: the counts, shares and statistics that a question asks for."""

from typing import Any, NamedTuple

from ...errors import QuestionError
from ...log.columns import Labels, Numbers
from ...log.evaluation import is_about_episodes
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...readers.history import LOGGED
from ..forest import Meaning, either, guessed, unlikely
from ..lattice import Scale
from ..names import roots_of
from ..units import Unit, unit_of
from ..words import ENGLISH, subwords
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

    def share(self, clause: Clause) -> Any:
        if clause.noun is None and clause.main and self.log.is_an_ending(clause.main):  # "How often do you crash?"
            return either(Figure("share", clause._replace(noun="episodes")), Figure("share", clause))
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
        return merge(group, helpers, clause) if clause.main is not None or clause.has("happens") else None

    def rate(self, rated: Formula, tail: Clause | None) -> Figure | None:
        rate = Clause(rated, noun="episodes" if self.log.is_an_ending(rated) else None)
        return figure("share", None, rate, tail and self._as_scope(tail))

    def rate_of(self, noun: str | None, rated: Formula, tail: Clause | None) -> Figure | None:
        rate = self.rate(rated, tail)
        return rate and rate.extended(marked("counted")._replace(noun=noun) if noun else None)

    def mean_rate(self, function: t.Function, rated: Formula, tail: Clause | None) -> Figure | None:
        return self.rate(rated, tail) if function == "mean" else None

    def probability(self, event: Formula, condition: Formula | None, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure("share", None, Clause(event, given=condition or TRUE), modifiers), -5)

    def located(self, group: Clause, helpers: Clause, modifiers: Clause) -> Clause | None:
        """ "What share of refunds were for billing?" """
        return merge(group, helpers, modifiers, marked("happens"))

    def went_to(self, group: Clause, modifiers: Clause | None) -> Clause | None:
        return merge(group, modifiers, marked("consumed"))

    def how_much_of(self, term: t.Term, helpers: Clause, modifiers: Clause | None) -> Figure | None:
        """ "How confident are you?" """
        return figure("mean", term, helpers, modifiers) if self.log.kind_of(term) is Numbers else None

    def scored(self, *clauses: Clause | None) -> Figure | None:
        return figure("values", t.Column(self.steps.require_reward()), marked("consumed"), *clauses)

    def each_yields(self, term: t.Term, helpers: Clause, by: t.Term, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure("values", term, helpers, Clause(by=by), modifiers), -4)

    def spread_over(self, group: Clause, term: t.Term, modifiers: Clause | None) -> Figure | None:
        return self.each_count(term, merge(group.marked("counted"), modifiers))

    def statistic(self, function: t.Function, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def statistic_of_topic(self, function: t.Function, root: str, tail: Clause | None) -> list[Meaning]:
        """ "The average claim" is of `claim_amount`."""
        columns = [name for name in self.log.about("amount size", self.log.numeric) if root in roots_of(subwords(name))]
        return unlikely(
            either(*(figure(function, t.Column(name), tail) for name in columns if function != "total")), -2
        )

    def statistic_after(self, term: t.Term, function: t.Function, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def statistic_later(self, term: t.Term, tail: Clause | None, function: t.Function, more: Clause | None) -> Any:
        return figure(function, term, tail, more)

    def statistic_among(self, function: t.Function, group: Formula, term: t.Term, tail: Clause | None) -> Any:
        return unlikely(figure(function, term, Clause(group=group), tail), 2)

    def statistic_at_edge(self, function: t.Function, edge: Clause, term: t.Term, tail: Clause | None) -> Any:
        return figure(function, term, edge, tail)

    def statistic_between(self, function: t.Function, clock: t.Clock | None, *rest: Any) -> list[Meaning]:
        between = self.time_between(clock or self.log.clock, *rest)
        return unlikely(between and between._replace(function=function), -8)

    def statistic_of_count(self, function: t.Function, counted: Figure) -> list[Meaning]:
        if counted.term is not None:
            return []
        return unlikely(counted if function == "total" else counted._replace(of_count=function), 1)

    def statistic_of_each(self, function: t.Function, counted: Figure) -> list[Meaning]:
        """ "Average refunds per conversation", "total refunds"."""
        clause = counted.clause
        is_count = (
            clause.has("per_episode") or clause.among == "episodes" or (function == "total" and clause.has("verbless"))
        )
        return self.statistic_of_count(function, counted) if is_count else []

    def time_spent(self, function: Any, helpers: Clause, subject: Clause, event: Formula, modifiers: Any) -> Any:
        """In the log's column of durations, if it has one. Otherwise as a share of the steps."""
        clause = merge(helpers, subject, Clause(event), modifiers)
        if columns := self.log.about("duration latency", self.log.numeric):
            return either(*(figure(function or "total", t.Column(name), clause) for name in columns))
        return clause and Figure("count" if function == "total" else "share", clause)

    def each_got(self, group: Clause, helpers: Clause | None, term: t.Term, modifiers: Clause | None) -> Any:
        return unlikely(self.each_count(term, merge(group.marked("counted"), helpers, modifiers)), -4)

    def for_each_episode(self, term: t.Term, per: Clause, modifiers: Clause | None) -> Figure | None:
        return figure("mean", term, per, modifiers)

    def on_average(self, asked: Figure) -> Figure | None:
        return asked.extended(marked("averaged"))

    def unsaid(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        return unlikely(figure(None, term, tail), 1)

    def distinct(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("distinct", term, tail)

    def distinct_seen(self, term: t.Term, *clauses: Clause | None) -> Figure | None:
        return figure("distinct", term, *clauses)

    def plural(self, column: t.Column, tail: Clause | None) -> list[Meaning]:
        """ "On how many days did you cool?" counts the values of `day`."""
        return unlikely(self.distinct(column, tail and tail.without("ever")), -2)

    def each_count(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("count", None, Clause(by=term), tail)

    def each_taken(self, function: str, helpers: Clause, term: t.Term, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure(function, None, Clause(by=term), helpers, modifiers), -4)

    def extremes(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("range", term, tail)

    def that_led_to(self, event: Formula, modifiers: Clause | None) -> Clause | None:
        return merge(Clause(event), modifiers)

    def most_of_term(self, term: t.Term, tail: Clause) -> list[Meaning]:
        return unlikely(figure("highest", term, tail.without("summed")), 2) if self.log.kind_of(term) is Numbers else []

    def extreme_term(self, scale: Scale, term: t.Term, tail: Clause | None) -> Figure | None:
        """ "The longest wait", "the fastest speed"."""
        fits = scale.term == term or (isinstance(term, t.Column) and isinstance(scale.term, t.Length))
        return figure("highest" if scale.is_high else "lowest", term, tail) if fits else None

    def extreme_reached(self, scale: Scale, topic: str | None, modifiers: Clause | None) -> Figure | None:
        """ "The coldest it got outside"."""
        words = [word for name in columns_of([scale.term]) for word in roots_of(subwords(name))]
        return self.extreme_term(scale, scale.term, modifiers) if topic is None or topic in words else None

    def best_term(self, top: Any, term: t.Term, tail: Clause | None) -> Any:
        """More of a reward is better. Of anything else, I cannot know."""
        names = columns_of([term])
        functions = ["highest", "lowest"] if top.is_high else ["lowest", "highest"]
        if term == t.RETURN or self.log.about(ENGLISH["columns"]["merit"], list(names)):
            return figure(functions[0], term, tail)
        return guessed("I cannot tell whether more is better.", *(figure(one, term, tail) for one in functions))

    def how_extreme(self, asked: Scale, scale: Scale, kind: Clause, tail: Clause | None) -> list[Meaning]:
        """ "How old is the youngest customer?" """
        extreme = figure("highest" if scale.is_high else "lowest", scale.term, kind._replace(noun=None), tail)
        return unlikely(extreme, -2) if asked.term == scale.term else []

    def longest_in(self, clock: t.Clock, helpers: Clause, scale: Scale, kind: Clause) -> list[Meaning]:
        longest = scale._replace(term=t.Length(clock))
        return self.how_extreme(longest, longest, kind, None) if isinstance(scale.term, t.Length) else []

    def of_extreme(self, term: t.Term, scale: Scale, kind: Clause) -> list[Meaning]:
        return self.how_extreme(Scale(term, True), scale, kind, None)

    def of_best(self, term: t.Term, top: Any, kind: Clause) -> list[Meaning]:
        """ "The return of the best episode"."""
        is_merit = kind.noun == "episodes" and (
            term == t.RETURN or self.steps.roles.get(getattr(term, "name", "")) is Role.REWARD
        )
        return self.of_extreme(t.RETURN, Scale(t.RETURN, top.is_high), kind) if is_merit else []

    def kinds_of(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        """ "How many regions are there?" """
        is_about_steps = tail and (tail.noun == "steps" or (term == t.ACTION and tail.main is not None))
        if self.log.kind_of(term) is not Labels or term == t.EPISODE or is_about_steps:
            return []
        return unlikely(self.distinct(term, tail), 1 if term == t.ACTION else 0)

    def kinds_of_action(self, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.distinct(t.ACTION, modifiers), -6)

    def is_left(self, *clauses: Clause | None) -> list[Meaning]:
        """Sooner this than an action of that name."""
        return unlikely(merge(*clauses), -12)

    def amount(self, term: t.Term, spent: Clause | None) -> Any:
        """ "How much fuel did you use?" is a total. "How much fuel do you have?" names no statistic."""
        if self.log.kind_of(term) is not Numbers or term in (t.STEP, t.Length()):
            return None
        if spent is None or (
            spent.main is None
            and spent.is_only()
            and not spent.has("agent", "consumed")
            and together(spent.given, spent.group) == TRUE
        ):
            return guessed(
                "I cannot tell whether to add them up.", *(figure(one, term, spent) for one in ("total", "values"))
            )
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
        clause = merge(*clauses)
        own = [root for name in columns_of([scale.term]) for root in roots_of(subwords(name))]
        if clause is None or not clause.topics.issubset(own):
            return None
        return Figure("mean", clause._replace(topics=EMPTY.topics), scale.term)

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
        if group.noun not in ("episodes", "cases") and not group.has("named") or not self.log.has_episodes:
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

    def time_after(self, clock: t.Clock | None, start: Formula, helpers: Clause, core: Clause, modifiers: Any) -> Any:
        end = self.formula(core)
        return (
            unlikely(self.time_between(clock, start, end, merge(helpers, modifiers)), -8) if end and end != TRUE else []
        )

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
        clause = asked.clause.without("summed", "ever", "per_step", "as_rate", "as_number")
        if asked.clause.has("as_rate", "as_number"):
            asked = asked._replace(function="share" if asked.clause.has("as_rate") else "count")
        if not clause.has("placed") or clause.noun != "episodes":
            clause = clause.without("every")  # "What share of all calls ...?"
        if together(clause.group, clause.given) == TRUE:
            clause = clause.without("only")  # a step has just one action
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
        if clause.has("consumed") and clause.noun == "episodes" and not clause.has("summed", "per_episode"):
            each = self._statistic(asked._replace(clause=clause.marked("per_episode")), term)
            in_all = self._statistic(asked._replace(clause=clause.marked("summed")), term)
            return each if clause.has("averaged", "usually", "every") else either(each, in_all)  # "does a run use"
        if function in ("values", None) and clause.has("averaged", "usually", "per_episode"):
            function = "mean"
        elif function in ("values", None):
            function = "total" if clause.has("summed", "consumed") else function or "mean"
        is_each = clause.has("per_episode") or (clause.noun == "episodes" and clause.has("every"))
        if isinstance(term, t.Length) and clause.clock:
            term, clause = t.Length(clause.clock), clause._replace(clock=None)
        rest = clause.without("averaged", "usually", "summed", "per_episode", "per_step", "every", "ever", "literal")
        scope = self.formula(rest.without("possession")._replace(by=None, noun=None))
        if scope is None or (function not in ("distinct", "values") and self.log.kind_of(term) is Labels):
            return None
        by = clause.by
        if isinstance(term, t.Column) and LOGGED + term.name in self.steps.columns and function != "values":
            is_once = self.split(scope)[1] == TRUE or (function == "total" and not is_deed(scope))
            term = t.Column(LOGGED + term.name) if is_once else term  # and not again at each later event
        if (
            isinstance(by, t.Column)
            and by.name in self.log.calendar
            and clause.has("per")
            and self.log.is_continuous(by)
        ):
            raise QuestionError(f"To ask about each {by.name} as a whole, load the log with --episode {by.name}.")
        if (is_each or by == t.EPISODE) and not self.log.is_about_episodes(term):
            if function == "total" or (by == t.EPISODE and not is_each):
                by = t.EPISODE
            else:
                is_reward = isinstance(term, t.Column) and self.steps.roles[term.name] is Role.REWARD
                inner: t.Function = "highest" if self.log.is_running_total(term) else "total"
                inner = "distinct" if function == "distinct" else inner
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
