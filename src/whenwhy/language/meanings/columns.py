"""Questions about what a column has to do with the action."""

from typing import Any

import numpy as np

from ...log import evaluation
from ...log.columns import Labels, Numbers
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, guessed, unlikely
from .builder import Builder
from .clause import Clause, marked, merge
from .shapes import is_deed, partition, sometime, tidy, together
from .trends import Trends

Outcome = Formula | t.Builtin | None  # a formula, or else the action


class ColumnQuestions(Builder):
    def factor(self, fact: Formula) -> list[Meaning]:
        fact = f.unsigned(tidy(fact))
        if isinstance(fact, f.Edge):
            return []  # "the first action" is not whether this is the first step
        if isinstance(fact, f.Compare) and fact.value == 0 and isinstance(fact.term, t.Column):
            return unlikely(fact.term, 4)  # "having potions"
        return unlikely(self.log.term_of(fact), 3)

    def the_outcome(self) -> Outcome:
        """Of a single decision it is the action."""
        if not self.log.has_episodes:
            return None if self.steps.having_role(Role.OUTCOME) else t.ACTION
        return self.success()

    def rated_subject(self, rated: Formula) -> Formula:
        return rated

    def matters(self, term: t.Term | None, outcome: Outcome, modifiers: Clause | None, expects: bool = True) -> Any:
        scope = self.scope(modifiers and modifiers.without("ever"))
        subject = None if isinstance(outcome, t.Builtin) else outcome
        if scope is None or term == t.ACTION or (subject is None and is_deed(getattr(term, "formula", None))):
            return None
        if subject is not None and is_deed(subject):  # "whether a student is approved" is among students
            subject, among = partition(subject, is_deed)
            scope = together(among, scope)
        is_an_event = isinstance(subject, f.Flag | f.Relate) or (subject is not None and self.log.is_result(subject))
        is_an_event |= subject is not None and f.unsigned(subject) == f.Succeeded()
        subject = subject and self._as_a_result(subject)
        if subject is not None and not is_deed(subject) and not is_an_event and not self.log.is_outcome(subject):
            return unlikely(q.Matters(term, subject, scope, expects), 12)  # "matter for students" says where
        is_its_success = subject is not None and f.unsigned(subject) == f.Succeeded()  # "matter for success"
        cost = -2 if is_its_success else 0 if subject is None or is_deed(subject) or is_an_event else 2
        return unlikely(q.Matters(term, subject, scope, expects), cost)

    def _as_a_result(self, subject: Formula) -> Formula:
        """Step by step, whatever comes just before a win would seem to be all that matters for it."""
        atom = f.unsigned(tidy(subject))
        is_fixed = self.log.is_about_episodes(atom) and self.log.is_outcome(atom)
        if evaluation.is_about_episodes(self.steps, atom) or not (is_fixed or self.log.is_an_ending(atom)):
            return subject
        return sometime(atom) if tidy(subject) == atom else f.Not(sometime(atom))

    def placed_target(self, outcome: Outcome) -> list[Meaning]:
        """ "In successful episodes" sooner says where."""
        return unlikely(outcome, 0 if isinstance(outcome, t.Builtin) or is_deed(outcome) else 3)

    def is_ignored(self, term: t.Term | None, outcome: Outcome, modifiers: Clause | None) -> Any:
        return self.matters(term, outcome, modifiers, expects=False)

    def depends(self, outcome: Outcome, term: t.Term, modifiers: Clause | None) -> Any:
        return self.matters(term, outcome, modifiers)

    def is_independent(self, outcome: Outcome, term: t.Term, modifiers: Clause | None) -> Any:
        return self.is_ignored(term, outcome, modifiers)

    def what_matters(self, outcome: Outcome, modifiers: Clause | None) -> Any:
        return self.matters(None, outcome, modifiers)

    def what_matters_to(self, outcome: Outcome, modifiers: Clause | None) -> list[Meaning]:
        """ "What do you use?" is sooner about actions."""
        return unlikely(self.what_matters(outcome, modifiers), 4)

    def ignored(self, outcome: Outcome, modifiers: Clause | None) -> Any:
        return self.is_ignored(None, outcome, modifiers)

    def helps(self, term: t.Term, modifiers: Clause | None) -> list[Meaning]:
        if isinstance(term, t.Whether) and is_deed(term.formula):
            return unlikely(self.matters(t.Whether(self.lift(term.formula)), self.success(), modifiers), 0)
        query = self.matters(term, None, modifiers)
        return guessed("The log does not say which action is the good one.", query)

    def helps_to(self, term: t.Term, event: Formula, modifiers: Clause | None) -> Any:
        is_a_setting = not is_deed(event) and not self.log.is_outcome(event) and not self.log.is_result(event)
        query = Trends(self.log).makes_likelier_if(term, event, marked("more"), modifiers)
        return guessed("That may be what it helps to bring about, or where.", query) if is_a_setting else query

    def top_features(self, size: int | None, other: int | None, outcome: Outcome, modifiers: Clause | None) -> Any:
        return self.what_matters(outcome, modifiers)

    def which_matters(self, outcome: Outcome, one: t.Term, other: t.Term) -> list[Meaning]:
        return guessed("I can rank all the columns, those two among them.", self.what_matters(outcome, None))

    def biased(self, term: t.Term, modifiers: Clause | None) -> list[Meaning]:
        return guessed("The log cannot show a motive, only what matters.", self.matters(term, None, modifiers))

    def every_value(self, term: t.Term, verbal: Clause, modifiers: Clause | None) -> list[Meaning]:
        """ "Does every officer tow at least once?" """
        clause = merge(verbal, modifiers)
        return (
            self._for_the_rarest("ever", term, clause.main)
            if clause and clause.has("ever") and clause.given == TRUE
            else []
        )

    def some_value_without(self, term: t.Term, event: Formula) -> list[Meaning]:
        return self._for_the_rarest("never", term, event)

    def _for_the_rarest(self, extent: Any, term: t.Term, event: Formula | None) -> list[Meaning]:
        if event is None or not isinstance(term, t.Column) or self.log.kind_of(term) is not Labels:
            return []
        labels = evaluation.values(self.steps, term).as_labels()
        codes = labels.codes[evaluation.holds(self.steps, event)]
        rarest = labels.names[int(np.bincount(codes[codes >= 0], minlength=len(labels.names)).argmin())]
        claim, counts = q.Claim(extent, event, f.Is(term, rarest)), q.Count(event, is_share=False, by=term)
        return guessed(f"I can ask that of the {term.name} where it is rarest, or count for each.", claim, counts)

    def cutoff(self, term: t.Term, subject: Formula | None, modifiers: Clause | None) -> q.Query | None:
        scope = self.scope(modifiers)
        if scope is None or not isinstance(term, t.Column) or self.log.kind_of(term) is not Numbers:
            return None
        return q.Cutoff(term.name, subject, scope)

    def needed(self, term: t.Term, subject: Formula, modifiers: Clause | None) -> list[Meaning]:
        """ "How many years do I need to be hired?" """
        return unlikely(self.cutoff(term, subject, modifiers), -10) if self.log.is_state(term) else []

    def it_takes(self, term: t.Term, subject: Formula, modifiers: Clause | None) -> list[Meaning]:
        """ "How much rain does it take to skip?" Fuel and attempts are used up on the way."""
        return [] if self.log.flows(term) or self.log.is_stock(term) else self.needed(term, subject, modifiers)

    def cutoff_of(self, term: t.Term, clause: Clause) -> q.Query | None:
        settled = self.settle(clause._replace(history=TRUE).without("always"), "rule")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        return self.cutoff(term, settled.subject, Clause(given=settled.scope))
