"""Figures that are statistics of a column."""

from dataclasses import replace
from typing import Any

from ...log.columns import Labels, Numbers
from ...log.evaluation import is_about_episodes
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import FIRST, TRUE, Flag, Formula, Not, descendants
from ..interpreter import Meaning, doubted, either, guessed, unlikely
from ..scales import Scale
from ..units import Unit, unit_of
from ..words import roots_in, subwords
from .bounds import Bound
from .clause import EMPTY, Clause, marked, merge
from .measuring import Figure, Measuring, figure
from .merit import by_merit
from .nouns import Nouns
from .resolving import with_verb
from .shapes import columns_of, is_deed, together
from .tests import Tests


class Statistics(Measuring):
    def statistic(self, function: t.Function, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def percentile(self, rank: int) -> t.Function | None:
        return t.Percentile(rank) if 0 < rank < 100 else None

    def correlation(self, one: t.Term, other: t.Term, modifiers: Clause | None) -> list[Meaning]:
        scope, terms = self.scope(modifiers), (one, other)
        if scope is None or one == other or any(self.log.kind_of(term) is Labels for term in terms):
            return []
        is_whole = all(is_about_episodes(self.steps, term) for term in terms)
        return unlikely(q.Correlation(one, other, scope, "episodes" if is_whole else "steps"), -4)

    def correlates(self, one: t.Term, other: t.Term, modifiers: Clause | None) -> list[Meaning]:
        """Of two numbers, the answer is how closely."""
        are_numbers = all(self.log.kind_of(term) is Numbers for term in (one, other))
        return unlikely(self.correlation(one, other, modifiers), 12) if are_numbers else []

    def correlates_so(self, one: t.Term, sign: Any, other: t.Term, modifiers: Clause | None) -> list[Meaning]:
        found = self.correlation(one, other, modifiers)
        return [meaning._replace(value=replace(meaning.value, sign=sign)) for meaning in found]

    def are_correlated_so(self, one: t.Term, other: t.Term, sign: Any, modifiers: Clause | None) -> list[Meaning]:
        return self.correlates_so(one, sign, other, modifiers)

    def portion_from(self, term: t.Term, source: Clause) -> list[Meaning]:
        """Where a value is the episode's, each of its steps would add it again."""
        subject = self.scope(source._replace(noun=None))
        if subject is None or subject == TRUE or not self.log.adds_up(term) or self.log.is_about_episodes(term):
            return []
        return unlikely(q.Portion(self._counted_once("total", term, subject), subject), -12)

    def source_of(self, source: Clause, term: t.Term) -> list[Meaning]:
        return self.portion_from(term, source)

    def is_most_of(self, source: Clause, term: t.Term) -> list[Meaning]:
        """More than half of a total is more than all the rest."""
        found = []
        for one in self.portion_from(term, source):
            own, rest = (
                q.Statistic("total", one.value.term, side) for side in (one.value.subject, Not(one.value.subject))
            )
            found.append(one._replace(value=q.Comparison(own, ">", rest)))
        return found if found and self.log.range_of(term)[0] >= 0 else []

    def amount_or_portion(self, term: t.Term, source: Clause) -> list[Meaning]:
        portions = self.portion_from(term, source)
        return either(portions, [one._replace(value=q.Statistic("total", term, one.value.subject)) for one in portions])

    def of_theirs(self, function: t.Function, term: t.Term, flag: Formula, modifiers: Clause | None) -> list[Meaning]:
        """The age "of the guarantors" is not that of those who have one."""
        if not isinstance(flag, Flag) or subwords(flag.column)[0] != "has":
            return []
        asked = figure(function, term, Clause(given=flag), modifiers)
        return doubted("The log only says whether there is one.", asked)

    def daily(self, function: t.Function, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure(function, term, marked("per_episode"), tail)

    def statistic_of_topic(self, function: t.Function, root: str, tail: Clause | None) -> list[Meaning]:
        """ "The average claim" is of `claim_amount`."""
        columns = [name for name in self.log.about("amount size", self.log.numeric) if root in roots_in(name)]
        return unlikely(
            either(*(figure(function, t.Column(name), tail) for name in columns if function != "total")), -2
        )

    def statistic_of_cases(self, function: t.Function, group: Formula, noun: str, tail: Clause | None) -> list[Meaning]:
        """ "The median taxi claim", where each row is a claim and has an amount."""
        is_an_amount = not self.log.has_episodes and noun == "cases" and function != "total"
        columns = self.log.about("amount", self.log.numeric) if is_an_amount else []
        figures = (figure(function, t.Column(name), Clause(group=group), tail) for name in columns)
        return guessed("I take that to be about its amount.", *figures)

    def amount_in_all(
        self, helpers: Clause, subject: Clause, more: Any, verb: Clause, term: t.Term, modifiers: Any
    ) -> Any:
        """ "How much did you pay in fees?" """
        return self.amount(term, merge(helpers, subject, more, verb, modifiers))

    def statistic_gained(self, function: t.Function, term: t.Term, *clauses: Clause | None) -> Figure | None:
        """ "What total reward did it earn?" """
        return figure(function, term, *clauses)

    def statistic_of_signed(self, function: t.Function, sign: Bound, term: t.Term, tail: Clause | None) -> Any:
        """ "The sum of the positive rewards"."""
        scope = Tests(self.log).apply(term, sign)
        return scope and figure(function, term, Clause(given=scope), tail)

    def statistic_after(self, term: t.Term, function: t.Function, tail: Clause | None) -> Figure | None:
        return figure(function, term, tail)

    def statistic_later(self, term: t.Term, tail: Clause | None, function: t.Function, more: Clause | None) -> Any:
        return figure(function, term, tail, more)

    def statistic_last(self, term: t.Term, tail: Clause, function: t.Function) -> list[Meaning]:
        """ "Speed by track, median"."""
        return unlikely(figure(function, term, tail), 1)

    def statistic_among(self, function: t.Function, group: Formula, term: t.Term, tail: Clause | None) -> Any:
        return unlikely(figure(function, term, Clause(group=group), tail), 2)

    def statistic_at_edge(self, function: t.Function, edge: Clause, term: t.Term, tail: Clause | None) -> Any:
        return figure(function, term, edge, tail)

    def for_each_episode(self, term: t.Term, per: Clause, modifiers: Clause | None) -> Figure | None:
        return figure("mean", term, per, modifiers)

    def unsaid(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        return unlikely(figure(None, term, tail), 1)

    def extremes(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("range", term, tail)

    def most_of_term(self, term: t.Term, tail: Clause) -> list[Meaning]:
        return unlikely(figure("highest", term, tail.without("summed")), 2) if self.log.kind_of(term) is Numbers else []

    def extreme_term(self, scale: Scale, term: t.Term, tail: Clause | None) -> Figure | None:
        """ "The longest wait", "the fastest speed"."""
        fits = scale.term == term or (isinstance(term, t.Column) and isinstance(scale.term, t.Length))
        return figure("highest" if scale.is_high else "lowest", term, tail) if fits else None

    def extreme_reached(self, scale: Scale, topic: str | None, modifiers: Clause | None) -> Figure | None:
        """ "The coldest it got outside"."""
        words = [word for name in columns_of([scale.term]) for word in roots_in(name)]
        return self.extreme_term(scale, scale.term, modifiers) if topic is None or topic in words else None

    def best_term(self, top: Any, term: t.Term, tail: Clause | None) -> Any:
        return by_merit(term, top.is_high, lambda is_high: figure("highest" if is_high else "lowest", term, tail))

    def soonest_term(self, function: t.Function, term: t.Term, tail: Clause | None) -> Figure | None:
        """The "latest hour" is the highest, but the "latest price" need not be."""
        if term == t.DATE or getattr(term, "name", "") in self.log.date_columns:
            return figure(function, t.Column(self.log.date_columns[0]) if term == t.DATE else term, tail)
        is_a_time = self.tells_time(term) or any(
            word in ("hour", "day") for word in subwords(getattr(term, "name", ""))
        )
        return figure(function, term, tail) if is_a_time else None

    def outermost_time(self, term: t.Term, edge: Clause, deed: Formula, modifiers: Clause | None) -> Figure | None:
        """ "At what step was the first restart?" has one answer only in a log of one run."""
        if term != t.STEP or self.log.has_episodes:
            return None
        return figure("lowest" if edge.given == FIRST else "highest", term, Clause(given=deed), modifiers)

    def outermost_step(self, edge: Clause, deed: Formula, modifiers: Clause | None) -> list[Meaning]:
        asked = self.outermost_time(t.STEP, edge, deed, modifiers)
        return guessed("I can give its place in the log.", asked) if self.log.has_dates else either(asked)

    def figure_of(self, owner: Formula, asked: Figure) -> list[Meaning]:
        """ "Lisbon's mean price". "Its share of late flights" is among its own."""
        if asked.function == "share" and asked.clause.main is None and not is_deed(owner):
            asked = asked._replace(clause=with_verb(asked.clause))
        return unlikely(asked.extended(Clause(group=owner)), 1)

    def figure_of_one(self, name: str, asked: Figure) -> list[Meaning]:
        """ "Run 7's top speed"."""
        return either(*(self.figure_of(one.value.group, asked) for one in Nouns(self.log).named("cases", name)))

    def how_extreme(self, asked: Scale, scale: Scale, kind: Clause, tail: Clause | None) -> list[Meaning]:
        """ "How old is the youngest customer?" """
        term = self.measured_by(scale, kind)
        if term is None or self.measured_by(asked, kind) != term:
            return []
        return unlikely(figure("highest" if scale.is_high else "lowest", term, kind._replace(noun=None), tail), -2)

    def steps_of_any(self, function: t.Function, kind: Clause, *clauses: Clause | None) -> list[Meaning]:
        """ "The fewest turns that any resolved run needed"."""
        return unlikely(figure(function, t.Length(), kind, *clauses), -6) if kind.noun == "episodes" else []

    def longest_in(self, clock: t.Clock, helpers: Clause, scale: Scale, kind: Clause) -> list[Meaning]:
        longest = scale._replace(term=t.Length(clock))
        return self.how_extreme(longest, longest, kind, None) if isinstance(scale.term, t.Length) else []

    def longest_how_many(self, scale: Scale, kind: Clause, clock: t.Clock) -> list[Meaning]:
        return self.longest_in(clock, EMPTY, scale, kind)

    def of_extreme(self, term: t.Term, scale: Scale, kind: Clause, tail: Clause | None = None) -> list[Meaning]:
        return self.how_extreme(Scale(term, True), scale, kind, tail)

    def other_end(self, scale: Scale) -> Scale:
        """ "The least expensive"."""
        return scale._replace(is_high=not scale.is_high)

    def of_best(self, term: t.Term, top: Any, kind: Clause) -> list[Meaning]:
        """ "The return of the best episode"."""
        is_merit = kind.noun == "episodes" and (term == t.RETURN or self.is_reward(term))
        return self.of_extreme(t.RETURN, Scale(t.RETURN, top.is_high), kind) if is_merit else []

    def amount(self, term: t.Term, spent: Clause | None) -> Any:
        """ "How much fuel did you use?" is a total. "How much fuel do you have?" names no statistic."""
        if self.log.kind_of(term) is not Numbers or term == t.Length() or self.tells_time(term):
            return None
        if isinstance(term, t.Column) and term.name not in self.log.numeric:
            return None  # an id is no amount
        spent = spent or EMPTY
        if spent.main is None and term in descendants(spent.given):
            return None  # "How many files changed 10 or more?" counts something else
        if spent.has("fails", "succeeds"):
            return None  # "How much speed do you lose?"
        if spent.has("remaining"):  # what was used is not what is left
            return None if self.log.flows(term) else figure("values", term, spent.without("remaining"))
        is_bare = together(spent.main or TRUE, spent.given, spent.group) == TRUE and spent.noun is None
        is_its_object = is_deed(spent.main) and spent.given == TRUE  # "How many seeds did you discard?"
        is_used_up = (
            (spent.noun == "episodes" and spent.main is None and not spent.has("possession", "copula"))
            or (self.log.flows(term) and not is_bare)
            or (is_its_object and not self.log.has_episodes and self.log.adds_up(term))
        )
        if is_used_up:
            return figure("values", term, spent.marked("consumed"))
        is_unsure = together(spent.given, spent.group) == TRUE or is_its_object
        is_unsure |= (
            self.log.has_episodes
            and self.log.adds_up(term)
            and self.log.is_stepwise(term)
            and self.takes_whole_episodes(spent.given, spent.group)
        )
        return figure("values", term, spent.marked("unsure") if is_unsure else spent)

    def amount_for_one(self, term: t.Term, deed: Formula, *clauses: Clause | None) -> list[Meaning]:
        """ "How many tokens does a search use?" """
        is_spent = self.log.kind_of(term) is Numbers and not self.log.is_stock(term)
        return unlikely(figure("mean", term, Clause(group=deed), *clauses), -14) if is_spent else []

    def cost_of_one(self, deed: Formula, helpers: Clause | None, term: t.Term, modifiers: Any) -> list[Meaning]:
        return self.amount_for_one(term, deed, helpers, modifiers) if self.log.flows(term) else []

    def amount_as_verb(self, helpers: Clause, subject: Clause, more: Any, term: t.Term, modifiers: Any) -> Any:
        """ "What does a job cost?" """
        spent = merge(helpers, subject, more, modifiers, marked("consumed"))
        return unlikely(self.amount(term, spent), -9) if spent and self._is_paid(term, spent) else []

    def _is_paid(self, term: t.Term, clause: Clause) -> bool:
        return self.log.flows(term) or (self.log.adds_up(term) and clause.has("summed", "averaged"))

    def amount_done(self, helpers: Clause, term: t.Term, modifiers: Clause | None) -> Any:
        return self.amount_as_verb(helpers, EMPTY, None, term, modifiers)

    def adds_up_to(self, qualities: Formula | None, term: t.Term, *clauses: Clause | None) -> Figure | None:
        return figure("total", term, Clause(group=qualities or TRUE), *clauses)

    def added_up(self, term: t.Term, tail: Clause | None) -> Any:
        return self.measure(figure("total", term, tail))

    def amount_of_money(self, clause: Clause) -> list[Meaning]:
        columns = [name for name in self.log.about("amount", self.log.numeric) if not self.log.flows(t.Column(name))]
        if not is_deed(clause.main):
            return []
        if clause.has("summed") or (clause.given == TRUE and not clause.has("nominal", "article", "subjectless")):
            return either(*(figure("total", t.Column(name), clause.without("summed")) for name in columns))
        figures = (figure(function, t.Column(name), clause) for name in columns for function in ("mean", "total"))
        return guessed("I cannot tell whether to add them up.", *figures)

    def statistic_in_units(self, function: t.Function, unit: Unit, tail: Clause) -> list[Meaning]:
        """ "Total seconds spent waiting"."""
        columns = [name for name in self.log.numeric if unit_of(name) == unit]
        return unlikely(either(*(figure(function, t.Column(name), tail) for name in columns)), 10)

    def how_many_units(self, unit: Unit, clause: Clause) -> list[Meaning]:
        if clause.has("possession") and is_deed(together(clause.main or TRUE, clause.group)):
            return []  # "How many days had a rejection?" counts days
        columns = [name for name in self.log.numeric if unit_of(name) == unit]
        return unlikely(either(*(self.amount(t.Column(name), clause) for name in columns)), 4)

    def how_scale(self, scale: Scale, *clauses: Clause | None) -> Figure | None:
        clause = merge(*clauses)
        own = [root for name in columns_of([scale.term]) for root in roots_in(name)]
        if clause is None or not clause.topics.issubset(own):
            return None
        if (term := self.measured_by(scale, clause)) is None or clause.has("obliged"):
            return None  # how close something "has to be" is a threshold
        extreme = "highest" if scale.is_high else "lowest"  # "How deep did you ever get?"
        usual = "total" if clause.has("summed") and not clause.has("averaged") else "mean"
        is_of_each_step = getattr(term, "name", "") in self.log.durations and self.log.is_stepwise(term)
        if is_of_each_step and clause.noun in ("episodes", "cases") and usual == "mean":
            clause = clause.marked("per_episode")  # a run takes the time of all its steps
        return Figure(extreme if clause.has("ever") else usual, clause._replace(topics=EMPTY.topics), term)

    def at_its_furthest(self, scale: Scale, *clauses: Clause | None) -> list[Meaning]:
        return unlikely(self.how_scale(scale, *clauses, marked("ever")), -2)

    def how_far_out(
        self, function: t.Function, helpers: Clause, term: t.Term, modifiers: Clause | None
    ) -> Figure | None:
        """ "How low does the battery get?" """
        return figure(function, term, helpers, modifiers)

    def how_much_of(self, term: t.Term, helpers: Clause, modifiers: Clause | None) -> Figure | None:
        """ "How confident are you?" """
        return figure("mean", term, helpers, modifiers) if self.log.kind_of(term) is Numbers else None

    def scored(self, *clauses: Clause | None) -> Figure | None:
        return figure("values", t.Column(self.steps.require_reward()), marked("consumed"), *clauses)

    def each_yields(self, term: t.Term, helpers: Clause, by: t.Term, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure("values", term, helpers, Clause(by=by), modifiers), -4)

    def lasted(self, *clauses: Clause | None) -> Clause | None:
        return merge(*clauses, marked("consumed"))

    def went_to(self, group: Clause, modifiers: Clause | None) -> Clause | None:
        return merge(group, modifiers, marked("consumed"))

    def is_left(self, *clauses: Clause | None) -> list[Meaning]:
        """Sooner this than an action of that name."""
        return unlikely(merge(*clauses, marked("remaining")), -12)

    def that_led_to(self, event: Formula, modifiers: Clause | None) -> Clause | None:
        return merge(Clause(event), modifiers)

    def performance(self, modifiers: Clause | None) -> Any:
        return self.measure(self.merit(modifiers))
