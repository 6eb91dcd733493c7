"""The sentences that a question stands in: what comes before it, and after."""

from dataclasses import replace
from typing import Any

from ...log.columns import Numbers
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, guessed, unlikely
from ..units import Unit, unit_of
from .claims import Claims, as_setting
from .clause import EMPTY, Clause, merge
from .measuring import Figure, Measuring
from .questions import Questions
from .resolving import with_verb
from .shapes import (
    STEPS_SO_FAR,
    at_this_step,
    columns_of,
    flat,
    is_after,
    is_deed,
    previous,
    substituted,
    tidy,
    together,
)

_CLAIMING = ("ever", "never", "always", "only", "usually", "more", "less", "none", "agent")


class Sentences(Questions):
    def premised(self, premise: Clause, query: q.Query) -> Any:
        """A condition in front narrows any question."""
        if premise.has("effect") and not (isinstance(query, q.Claim) and not is_deed(query.subject)):
            return None
        if isinstance(query, q.Statistic) and query.term == STEPS_SO_FAR and is_after(premise.given):
            return None  # "After X, how long until Y?" does not count from the start
        if premise.has("once") and isinstance(query, q.Choices) and isinstance(done := tidy(premise.given), f.Timed):
            premise = premise._replace(given=previous(done.formula))  # "Once you have X, what is the next step?"
        if premise.has("averaged") and isinstance(query, q.Values) and self.log.kind_of(query.term) is Numbers:
            query = q.Statistic("mean", query.term, query.scope, query.unit)
        if premise.has("averaged") and _is_about_means(query):
            premise = premise.without("averaged")
        if isinstance(query, q.Recourse | q.Why):
            premise = premise.without("happened")
        if premise.by and isinstance(query, q.Rank) and query.measure.by == t.ACTION and query == q.Rank(query.measure):
            query = q.Choices(query.measure.scope)  # "For each region, what is the most common action?"
        if premise.by and isinstance(query, q.Count | q.Statistic | q.Choices) and query.by is None:
            return self.premised(premise._replace(by=None), replace(query, by=premise.by))
        if premise.noun == "episodes" and q.unit_of(query) != "episodes":
            return None  # "In each episode, ..." says what is counted
        for term in [part for part in f.descendants(query) if isinstance(part, t.Shifted)]:
            query = substituted(query, term, at_this_step(term, premise.given))
        premise = premise.without("effect", "summed", "merely", "every" if premise.noun != "episodes" else "")
        scope = self.formula(premise)
        counts_episodes = isinstance(query, q.Count) and query.unit == "episodes"
        if scope is None or (counts_episodes and is_deed(scope) and premise.has("placed")):
            return None  # "Of all your picks, what share ...?" counts picks
        return q.narrowed(query, scope)

    def premised_figure(self, premise: Clause, asked: Figure) -> list[Meaning]:
        """In "Of the failed episodes, how many had a refund?", the premise says what is counted."""
        if asked.term == STEPS_SO_FAR and is_after(premise.given):
            asked, premise = asked._replace(term=t.Since(premise.given.formula)), premise._replace(given=TRUE)
            asked = asked._replace(clause=asked.clause._replace(given=flat(asked.clause.given)[0]))
        if asked.clause.has("verbless") and asked.clause.noun is None and (premise.noun or premise.among):
            asked = asked._replace(clause=with_verb(asked.clause))
        clause = asked.clause
        if clause.marks >= {"verbless", "copula", "part_of"} and clause.main is None and clause.group != TRUE:
            clause = clause._replace(main=clause.group, group=TRUE)  # "Of the rejections, what share were students?"
            asked = asked._replace(clause=clause)
        if premise.noun is None and clause.has("part_of"):
            premise = premise.without("every", "placed")  # "of all your picks"
        if clause.has("counted") and clause.noun is None and clause.group == TRUE and clause.main is not None:
            premise = premise._replace(noun=premise.noun or premise.among)
        return unlikely(
            Measuring(self.log).measure(asked.extended(premise._replace(given=TRUE, group=premise.given))), -2
        )

    def run_on_figure(self, premise: Clause, asked: Figure) -> list[Meaning]:
        return unlikely(self.premised_figure(premise, asked), 6)

    def premised_why(self, premise: Clause, clause: Clause) -> list[Meaning]:
        merged = merge(as_setting(premise.without("happened")), clause)
        return unlikely(merged and self.why(merged), -2)

    def premised_terse(self, premise: Clause, query: q.Query) -> list[Meaning]:
        return unlikely(self.premised(premise, query), 12)

    def run_on(self, premise: Clause, query: q.Query) -> list[Meaning]:
        return unlikely(self.premised(premise, query), 6)

    def afterthought(self, query: q.Query, premise: Clause) -> Any:
        return self.premised(premise, query)

    def as_counts(self, query: q.Query, by: t.Term | None) -> list[Meaning]:
        """ "How did the runs end? Counts for each result." """
        is_a_tally = isinstance(query, q.Count) and query.by is not None and by in (None, query.by)
        return unlikely(replace(query, is_share=False), -4) if isinstance(query, q.Count) and is_a_tally else []

    def in_unit(self, query: q.Query, unit: Unit) -> list[Meaning]:
        """Only the unit that the figure has anyway."""
        terms = [part.term for part in f.descendants(query) if isinstance(part, q.Statistic | q.Values)]
        names = [name for term in terms if not isinstance(term, t.Times | t.Streak) for name in columns_of([term])]
        return unlikely(query, 2) if names and all(unit_of(name) == unit for name in names) else []

    def only_those(self, query: q.Query, qualities: Formula) -> list[Meaning]:
        """ "Mean age, students only"."""
        return unlikely(self.premised(Clause(given=qualities), query), 2)

    def stated(self, condition: Formula) -> list[Meaning]:
        """ "I was declined with a score of 620." What happened is no condition on what would."""
        premise = Clause(given=together(*(part for part in flat(condition) if not is_deed(part))))
        return unlikely(premise.marked("happened") if is_deed(condition) else premise, 3)

    def topic_of(self, qualities: Formula) -> list[Meaning]:
        """ "Students: what is the most common decision?" """
        return [] if is_deed(qualities) else unlikely(Clause(given=qualities), 9)

    def stated_with(self, core: Clause, modifiers: Clause) -> list[Meaning]:
        formula = self.formula(merge(core, modifiers) or EMPTY)
        return self.stated(formula) if formula and formula != TRUE else []

    def lone_scope(self, modifiers: Clause) -> list[Meaning]:
        return unlikely(self.scope(modifiers), 2)

    def terse_claim(self, query: q.Query) -> q.Query | list[Meaning]:
        """ "Number of serves over 200" may as well count the fast ones."""
        measure = query.measure if isinstance(query, q.Comparison) else None
        is_count = not getattr(measure, "is_share", True) or getattr(measure, "function", "") == "distinct"
        if is_count or getattr(query, "order", "") == "=":
            return guessed("I cannot tell whether that asks for a number, or for a yes or no.", query)
        return query

    def terse(self, clause: Clause) -> Any:
        if clause.by or clause.has("summed", "as_number") or clause.marks >= {"per_episode", "averaged"}:
            return unlikely(Measuring(self.log).measure(Figure("count", clause.marked("counted"))), 3)
        if clause.has("anyone") and not clause.has("ever", "never"):  # "Anyone waiting over 90 days?"
            clause = clause.marked("ever")
        is_of_each = clause.has("every") and not clause.has("all")
        if is_of_each or clause.only_if or clause.has(*_CLAIMING):
            return unlikely(Claims(self.log).claim(clause), 20)
        is_listed = clause.has("named") or (clause.has("verbless") and clause.given != TRUE)
        return unlikely(self.examples(clause), 5) if is_listed else None


def _is_about_means(query: q.Query) -> bool:
    functions = {part.function for part in f.descendants(query) if isinstance(part, q.Statistic)}
    return functions == {"mean"}
