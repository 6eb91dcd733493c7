"""Figures that are counts or shares."""

from typing import Any

from ...log.columns import Flags, Labels
from ...logic import terms as t
from ...logic.formulas import TRUE, Compare, Formula, Is, Not, Timed
from ..interpreter import Meaning, either, guessed, unlikely
from .clause import EMPTY, Clause, marked, merge
from .measuring import Figure, Measuring, figure
from .resolving import is_in_order, with_verb
from .shapes import flat, is_deed, not_yet, partition, tidy, together
from .tests import Tests

_FEW = 12  # episodes, so that a figure for each is as likely to be wanted as their mean


class Figures(Measuring):
    def share(self, clause: Clause) -> Any:
        """Of steps. How often runs "crash", "skip the tests" or "are escalated" may be of episodes."""
        is_an_ending = clause.noun is None and clause.main and self.log.is_an_ending(clause.main)
        is_skipped = clause.has("avoided") and is_deed(clause.main)
        is_of_cases = clause.noun == "cases" and clause.has("passive")
        is_whole = self.log.has_episodes and self.takes_whole_episodes(clause.group, clause.given)
        if is_an_ending or (is_whole and (is_skipped or is_of_cases)):
            return either(Figure("share", clause._replace(noun="episodes")), Figure("share", clause))
        if clause.has("lacking") and clause.noun is None and is_deed(clause.main) and is_in_order(clause):
            lacking, others = partition(
                clause.given, lambda part: isinstance(part, Not) and isinstance(part.part, Timed)
            )
            of_its_own = clause._replace(main=lacking, group=together(clause.group, clause.main or TRUE), given=others)
            return either(Figure("share", of_its_own), Figure("share", clause))  # of its steps, or of the chances
        if clause.has("arrives") and clause.noun is None and is_whole:  # "How often does it reach floor 4?"
            return Figure("share", clause._replace(noun="episodes"))
        is_run_together = len(flat(tidy(clause.main or clause.group))) > 1  # "How often does the mage die?"
        return unlikely(Figure("share", clause), self.awkwardness(clause) if is_run_together else 0)

    def chance(self, clause: Clause) -> Figure:
        """ "The chance that a customer is refunded" counts customers, where "how often" counts steps."""
        return Figure("share", clause.marked("counted", "of_results"))

    def share_of(self, clause: Clause) -> list[Meaning]:
        is_of_a_kind = clause.noun is None and clause.group != TRUE  # "What share of cancellations get a refund?"
        asked = Figure("share", clause.marked("counted", "part_of", *(["of_results"] if is_of_a_kind else [])))
        return unlikely(self._in_either_order(asked), self.awkwardness(clause))

    def share_singled_out(self, whole: Clause, part: Formula, modifiers: Clause | None) -> list[Meaning]:
        """In "the share of night missions that charge", the night missions are the whole."""
        if whole.group == TRUE or not whole.is_only("every"):
            return []
        is_of_episodes = whole.noun == "episodes"
        asked = merge(whole, Clause(self.lift(part) if is_of_episodes else part), modifiers)
        return unlikely(self.share_of(asked), -12) if asked else []

    def makes_up(self, part: Clause, whole: Clause) -> list[Meaning]:
        """ "Trucks make up what share of fines?" """
        return self.share_of(whole._replace(main=part.group)) if part.is_only() and part.group != TRUE else []

    def count(self, clause: Clause) -> list[Meaning]:
        has_no_noun = clause.has("subjectless") and clause.noun is None and clause.group == TRUE
        cost = self.awkwardness(clause) if has_no_noun else 0
        asked = Figure("count", clause.marked("counted"))
        if clause.noun is None and self.log.latches(clause.main or clause.group):  # "How many photos were received?"
            return unlikely(either(asked.extended(Clause(noun="episodes")), asked), cost)
        if clause.has("per_episode") and not clause.has("averaged", "single") and len(self.steps.episodes) <= _FEW:
            each = Figure("count", asked.clause.without("per_episode")._replace(by=t.EPISODE))  # "stops per turbine"
            return unlikely(either(each, asked), cost)
        is_unsaid = clause.noun is None and not clause.has("summed", "per_episode", "averaged")
        if is_unsaid and clause.marks >= {"until", "agent"}:  # "How many clicks does it make before X?"
            return unlikely(either(asked.extended(marked("per_episode")), asked), cost)
        return unlikely(self._in_either_order(asked), cost)

    def _in_either_order(self, asked: Figure) -> list[Meaning]:
        """A run that "commits before testing" may or may not have to test at all."""
        clause = asked.clause
        if clause.noun != "episodes" or clause.before is None or clause.before.when != "later":
            return either(asked)
        first = merge(clause._replace(before=None), Clause(given=not_yet(clause.before.formula)))
        return either(asked, first and asked._replace(clause=first))

    def count_times(self, clause: Clause) -> list[Meaning]:
        """ "How many times in a run?" may be in each or in all. A switch is within one anyway."""
        if clause.noun == clause.among == "episodes" and not clause.has("placed", "per_episode") and not clause.times:
            in_all = Figure("count", clause._replace(noun=None, among=None))
            each = in_all.extended(marked("per_episode"))
            if clause.has("averaged", "usually"):
                return unlikely(each, -2)
            return unlikely(in_all if is_in_order(self.resolve(clause) or clause) else either(each, in_all), -2)
        is_plain = clause.noun == "cases" or clause.has("named")
        return unlikely(Figure("count", clause._replace(noun="steps") if is_plain else clause), -2)

    def most_counted(self, counted: Figure) -> list[Meaning]:
        return unlikely(counted.extended(marked("tallied")), 1) if counted.term is None else []

    def count_of(self, qualities: Formula, modifiers: Clause | None) -> Figure | None:
        return figure("count", None, Clause(qualities), modifiers)

    def count_of_kind(self, noun: str, modifiers: Clause | None) -> Figure | None:
        """ "Action counts" are of each action."""
        return None if noun == "steps" else figure("count", None, marked("counted")._replace(noun=noun), modifiers)

    def object_first(self, group: Clause, helpers: Clause, clause: Clause) -> list[Meaning] | None:
        """ "How many angry customers did you escalate?" """
        if clause.has("every") and not clause.has("placed"):  # "How many cards had all their payments approved?"
            is_of_its_steps = clause.noun == "steps" and clause.group == TRUE and group.noun == "episodes"
            if not is_of_its_steps:
                return None
            clause = clause.without("every").marked("always")
        is_its_own_subject = is_deed(clause.group) and clause.main is not None and helpers.has("copula", "denied")
        if (clause.main is None and not clause.has("happens")) or is_its_own_subject:
            return None
        if group.noun == "steps" and clause.noun == "episodes":  # "What share of the time are the pumps idle?"
            clause = clause._replace(noun=None)
        return self.in_all_or_at_once(merge(group, helpers, clause))

    def of_those_with(self, column: t.Term, helpers: Clause | None, value: Is) -> list[Meaning]:
        """In "What share of deaths are falls?", the whole is the steps that have a `death_cause`."""
        none = Tests(self.log).absence(column) if value.term == column else None
        return unlikely(merge(Clause(value, group=Not(none)), helpers), -12) if none and none != value else []

    def in_each(self, group: Clause, helpers: Clause, more: Clause | None, modifiers: Clause | None) -> list[Meaning]:
        """ "How many retries does a run need?" """
        each = merge(group, helpers, more, modifiers, marked("happens", "per_episode"))
        return unlikely(each, -8) if is_deed(group.group) else []

    def that_happen(self, group: Clause, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(merge(group, modifiers, marked("happens")), -1)

    def handled(self, *clauses: Clause | None) -> Clause | None:
        clause = merge(*clauses, marked("happens"))
        return None if clause and clause.has("every") and not clause.has("placed") else clause

    def rate(self, rated: Formula, tail: Clause | None) -> Figure | None:
        *group, subject = flat(rated)  # "the female rejection rate" is that among women
        rate = Clause(subject, given=together(*group))
        if self.log.is_an_ending(subject):  # whatever the step at which a condition holds
            rate = rate._replace(main=self.lift(subject), noun="episodes")
        return figure("share", None, rate.marked("of_results"), tail and self._as_scope(tail))

    def rate_of(self, noun: str | None, rated: Formula, tail: Clause | None) -> Figure | None:
        rate = self.rate(rated, tail)
        return rate and rate.extended(marked("counted")._replace(noun=noun) if noun else None)

    def mean_rate(self, function: t.Function, rated: Formula, tail: Clause | None) -> Figure | None:
        return self.rate(rated, tail) if function == "mean" else None

    def probability(self, event: Formula, condition: Formula | None, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure("share", None, Clause(event, given=condition or TRUE), modifiers), -5)

    def are_such(self, group: Clause, kind: Clause, detail: Formula, modifiers: Clause | None) -> list[Meaning]:
        """In "What share of applicants are students over 60?", the age is part of what is asked."""
        if kind.group == TRUE or is_deed(kind.group) or not kind.is_only():
            return []
        return unlikely(merge(group, Clause(together(kind.group, detail)), modifiers), -3)

    def of_each(self, term: t.Term, verbal: Clause, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(merge(Clause(by=term), verbal, modifiers), -4)

    def most_in_one(self, counted: Figure) -> list[Meaning]:
        """ "The most refunds in a single episode"."""
        return self.statistic_of_each("highest", counted) if counted.clause.has("per_episode") else []

    def most_for_one(self, group: Clause, noun: str, helpers: Clause | None) -> Figure | None:
        """ "The most emails any one account has had"."""
        counted = figure("count", None, group.marked("counted", "per_episode"), helpers and helpers.without("ever"))
        return counted._replace(of_count="highest") if counted and noun != "steps" and self.log.has_episodes else None

    def located(self, group: Clause, helpers: Clause, modifiers: Clause) -> Clause | None:
        """ "What share of refunds were for billing?" """
        if modifiers.by and modifiers.given == TRUE and self.log.kind_of(modifiers.by) is Flags:
            return None  # "were by minors" asks for no breakdown
        return merge(group, helpers, modifiers, marked("happens"))

    def spread_over(self, group: Clause, term: t.Term, modifiers: Clause | None) -> Figure | None:
        return self.each_count(term, merge(group.marked("counted"), modifiers))

    def statistic_of_count(self, function: t.Function, counted: Figure) -> list[Meaning]:
        if counted.term is not None:
            return []
        return unlikely(counted if function == "total" else counted._replace(of_count=function), 1)

    def count_then_statistic(self, counted: Figure, function: t.Function) -> Any:
        """ "Refunds per session, mean"."""
        is_for_each = counted.term is None and counted.clause.has("per_episode") and function != "total"
        return unlikely(self.measure(counted._replace(of_count=function)), 2) if is_for_each else []

    def statistic_of_each(self, function: t.Function, counted: Figure) -> list[Meaning]:
        """ "Average refunds per conversation", "total refunds"."""
        clause = counted.clause
        is_count = (
            clause.has("per_episode")
            or (clause.among == "episodes" and not self.log.is_about_episodes(clause.group))
            or (function == "total" and clause.has("verbless") and (clause.noun or is_deed(clause.group)))
        )
        if is_count and function == "total" and is_deed(clause.group) and clause.noun is None and self.log.money:
            return guessed("I cannot tell whether that is a count or an amount.", counted)
        if function == "total" and any(isinstance(part, Compare) for part in flat(clause.group)):
            return []  # "the total penalty" is an amount
        return self.statistic_of_count(function, counted) if is_count else []

    def each_got(self, group: Clause, helpers: Clause | None, term: t.Term, modifiers: Clause | None) -> Any:
        return unlikely(self.each_count(term, merge(group.marked("counted"), helpers, modifiers)), -4)

    def on_average(self, asked: Figure) -> Figure | None:
        return asked.extended(marked("averaged"))

    def over_the_log(self, asked: Figure, noun: str) -> list[Meaning]:
        """ "How many refunds across episodes?" still counts refunds."""
        return unlikely(asked, -8) if noun == "episodes" and asked.term is None else []

    def distinct(self, term: t.Term, tail: Clause | None) -> Figure | None:
        """What a value "never" has, or has "in total", is about all its steps together, as if it were an episode."""
        said = with_verb(tail) if tail else EMPTY
        is_of_each = said.main is not None and said.has("never", "denied", "always", "summed", "consumed")
        parts = flat(tidy(together(said.main or TRUE, said.given)))
        is_of_each = is_of_each or any(isinstance(part, Not) and is_deed(part) for part in parts)
        is_an_average = tail and tail.has("averaged") and not tail.has("per_episode") and tail.noun != "episodes"
        return (
            None if is_of_each or is_an_average or self.log.kind_of(term) is Flags else figure("distinct", term, tail)
        )

    def distinct_seen(self, term: t.Term, *clauses: Clause | None) -> Figure | None:
        clause = merge(*clauses)
        return clause and self.distinct(term, clause)

    def plural_seen(self, column: t.Term, *clauses: Clause | None) -> list[Meaning]:
        return unlikely(self.plural(column, clause), 2) if (clause := merge(*clauses)) else []

    def plural(self, column: t.Term, tail: Clause | None) -> list[Meaning]:
        """ "On how many days did you cool?" counts the values of `day`. "How many items were sold?" may count rows."""
        values = self.distinct(column, tail and tail.without("ever"))
        if (none := Tests(self.log).absence(column)) and self.log.kind_of(column) is Labels:
            occurrences = figure("count", None, Clause(group=Not(none)), tail)  # "How many errors were there?"
            return unlikely(either(occurrences, values if self.log.is_state(column) else None), -4)
        if self.log.has_episodes and self.log.is_stepwise(column) and self.tells_time(column) and tail and tail.main:
            return guessed("The same hours recur, so I cannot tell what to count.", self.count(tail), values)
        if values and tail and tail.main is not None and self.log.has_few_values(column):
            return unlikely(either(self.count(tail), values), -2)
        return unlikely(values, -2)

    def each_count(self, term: t.Term, tail: Clause | None) -> Figure | None:
        return figure("count", None, Clause(by=term), tail)

    def each_taken(self, function: str, helpers: Clause, term: t.Term, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(figure(function, None, Clause(by=term), helpers, modifiers), -14)

    def kinds_of(self, term: t.Term, tail: Clause | None) -> list[Meaning]:
        """ "How many regions are there?" """
        is_about_steps = tail and (tail.noun == "steps" or tail.main is not None)
        is_about_steps = is_about_steps or (tail and term == t.ACTION and (tail.has("happens") or tail.given != TRUE))
        if self.log.kind_of(term) is not Labels or term == t.EPISODE or is_about_steps:
            return []
        return unlikely(self.distinct(term, tail), 1 if term == t.ACTION else 0)

    def kinds_of_action(self, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.distinct(t.ACTION, modifiers), -6)

    def distinct_tools(self, *clauses: Clause | None) -> list[Meaning]:
        clause = merge(*clauses, Clause(setting=self.log.calls))
        return unlikely(clause and self.distinct(t.ACTION, clause), -2)

    def _as_scope(self, clause: Clause) -> Clause:
        """In "the refund rate of customers who ...", a second verb is a condition."""
        if clause.main is None:
            return clause.marked("counted") if clause.noun == "cases" else clause
        return clause._replace(main=None, given=together(clause.given, clause.main))
