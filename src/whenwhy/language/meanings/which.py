"""Which values a term takes, and how they are distributed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...log.columns import Labels, Numbers
from ...log.evaluation import is_about_episodes
from ...log.steps import Steps
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...readers.history import PRIOR
from ..interpreter import Meaning, either, guessed, unlikely
from ..name_parts import DOERS
from ..words import ENGLISH, roots_in
from .choices import ChoiceQuestions
from .clause import EMPTY, Clause, marked, merge
from .measuring import Figure, Measuring, figure
from .questions import Questions
from .rankings import Ranked, Rankings, Top
from .shapes import flat, is_a_place, is_after, is_deed, previous, together

_SUPERLATIVES = ("most", "least", "most_likely", "least_likely", "most_often", "least_often", "usually")


class WhichQuestions(Rankings):
    def which_values(self, term: t.Term, *clauses: Clause | None) -> Any:
        clause = merge(*clauses)
        if clause is None or (term == t.EPISODE and not clause.has(*_SUPERLATIVES)):
            return None
        if term == t.ACTION and clause.has("fails", "succeeds") and clause.setting == TRUE:
            clause = clause._replace(setting=self.log.calls)
        if clause.has(*_SUPERLATIVES):
            is_an_amount = self.log.kind_of(term) is Numbers and not clause.has("copula")
            if clause.main is None and clause.has("most", "least") and (is_an_amount or term == t.EPISODE):
                return None  # "Which run cost the most?" asks for no commonest cost, or run
            functions = ["count"]
            if clause.main is not None and not isinstance(term, t.Argument) and term != t.STATE:
                if clause.has("most_likely", "least_likely", "as_rate"):
                    functions = ["share"]
                elif clause.has("most_often", "least_often") or (
                    clause.has("copula") and isinstance(clause.main, f.Flag)
                ):
                    functions = ["share", "count"]
            top = Top(not clause.has("least", "least_likely", "least_often"))
            ranks = (self._rank(Ranked(term), Figure(one, clause.without(*_SUPERLATIVES)), top) for one in functions)
            is_bare = clause.main is None and clause.has("happens")  # in "has the most runs", nothing is run
            return unlikely(either(*ranks), self.awkwardness(clause) + is_bare if clause.has("possession") else 0)
        if term == t.ACTION:
            return ChoiceQuestions(self.log).choices(clause) if clause.main is None else self._values(term, clause)
        return self._values(term, clause) if term != t.STATE else None

    def which_stranded(self, term: t.Term, *clauses: Clause | None) -> list[Meaning]:
        """ "Which monster do you flee from most?" """
        return unlikely(self.which_values(term, *clauses), 2)

    def which_makes(self, term: t.Term, *clauses: Clause | None) -> list[Meaning]:
        """ "Which enemy makes you flee the most?" """
        return unlikely(self.which_values(term, *clauses), 2) if isinstance(term, t.Column) else []

    def which_tool(self, *clauses: Clause | None) -> list[Meaning]:
        clause = merge(*clauses, Clause(setting=self.log.calls))
        return unlikely(self.which_values(t.ACTION, clause), -2) if clause else []

    def which_is(self, term: t.Term, helpers: Clause, modifiers: Clause | None) -> Any:
        return self.which_values(term, helpers, modifiers) if helpers.has(*_SUPERLATIVES) else None

    def at_which(self, term: t.Term, clause: Clause) -> Any:
        """ "At what charge do you start to recharge?" asks for a threshold, where a column has many values."""
        is_rule = not clause.has(*_SUPERLATIVES, "named")
        if isinstance(term, t.Column) and self.log.is_continuous(term) and is_rule:
            settled = self.settle(clause._replace(history=TRUE), "rule")
            if settled and is_deed(settled.subject) and settled.rest.is_only():
                return q.Cutoff(term.name, settled.subject, settled.scope)
        return self.which_values(term, clause)

    def at_which_then(self, term: t.Term, clause: Clause) -> list[Meaning]:
        """ "At what depth did you turn?" asks what happened, and not for a rule."""
        return unlikely(self.which_values(term, clause), -2)

    def which_ones(self, kind: Clause, clause: Clause) -> Any:
        merged = merge(kind, clause)
        if merged is None or clause.main is None or (clause.has("nominal") and not clause.has("copula", "possession")):
            return None
        if merged.noun != "steps" and any(map(is_a_place, flat(clause.main))):
            return None  # "Which customer was run 5 for?"
        if merged.has("first_time") and kind.noun != "steps" and self.log.has_episodes:
            merged = merged.without("first_time")._replace(size=1)
        if kind.noun == "steps" or not self.log.has_episodes:
            return unlikely(Questions(self.log).examples(merged), 3)
        if merged.has(*_SUPERLATIVES):
            return self.which_values(t.EPISODE, merged._replace(noun=None))
        return Questions(self.log).examples(merged._replace(noun="episodes"))

    def which_follows(self, term: t.Term, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        if helpers and helpers.has("copula"):
            return None  # what "is followed" does not follow
        return self.which_values(_as_an_action(term), helpers, Clause(given=previous(event)), modifiers)

    def which_precedes(self, term: t.Term, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.which_values(_as_an_action(term), helpers, Clause(given=f.Timed("next", event)), modifiers)

    def which_leads(self, term: t.Term, helpers: Clause | None, result: Formula, modifiers: Clause | None) -> Any:
        clause = merge(helpers, Clause(self.next_step(result)), modifiers)
        if clause and clause.has(*_SUPERLATIVES):
            return self.which_values(term, clause)
        return clause and unlikely(self._values(term, clause), -2)

    def which_reached(self, term: t.Term, *clauses: Clause | None) -> Any:
        """ "Which state do you end up in after X?" """
        clause = merge(*clauses) or EMPTY
        parts = flat(clause.given)
        moves = [part.formula for part in parts if is_after(part)]
        if not moves:
            return None
        move = together(*moves, *(part for part in parts if not isinstance(part, f.Timed)))
        clause = clause._replace(given=previous(move))
        column = "state" if term == t.STATE else getattr(term, "name", "")
        if column in self.steps.next_columns:
            term, clause = t.Column(self.steps.next_columns[column]), clause._replace(given=move)
        return unlikely(self.which_values(term, clause), -4)

    def where(self, clause: Clause) -> Any:
        """Where it happens most is a place. Where it happens at all is a rule."""
        if not clause.has(*_SUPERLATIVES) and not isinstance(clause.main, f.Edge):
            return Questions(self.log).explain(clause)
        return either(*(self.which_values(place, clause) for place in self.log.places))

    def where_most(self, helpers: Clause, modifiers: Clause | None) -> Any:
        return self.where(merge(helpers, marked("most"), modifiers) or EMPTY)

    def who(self, clause: Clause) -> Any:
        if clause.has(*_SUPERLATIVES, "named"):
            return self._of_people(clause.main, lambda person: self.which_values(person, clause))
        is_done_to = is_deed(clause.main) and not clause.has("active", "nominal")
        return Questions(self.log).explain(clause) if is_done_to else None

    def who_most(self, helpers: Clause | None, deed: Formula, top: Top, noun: str, modifiers: Clause | None) -> Any:
        return self._of_people(deed, lambda person: self.rank_by_deeds(person, helpers, deed, top, noun, modifiers))

    def rank_by_deeds(self, term: t.Term, helpers: Any, deed: Formula, top: Top, noun: str, modifiers: Any) -> Any:
        """ "Which user rejected the most orders?" """
        counted = figure("count", None, Clause(deed, noun=noun).marked("counted"), helpers, modifiers)
        return unlikely(self._rank(Ranked(term), counted, top), 2) if top.is_counting else None

    def _of_people(self, deed: Formula | None, ask: Callable[[t.Term], Any]) -> list[Meaning]:
        """By the column that is named for the deed, as `approver` is, or else by each that names someone."""
        labels = [name for name in self.steps.columns if self.log.kind_of(t.Column(name)) is Labels]
        people = [name for word in ENGLISH["columns"]["person"].split() for name in self.log.about(word, labels)]
        own = [name for name in people if isinstance(deed, f.Do) and roots_in(deed.label)[0] in roots_in(name)]
        if people:
            return either(*(ask(t.Column(name)) for name in dict.fromkeys(own or people)))
        doers = [name for name in labels if name.lower().endswith(DOERS) and _holds_names(self.steps, name)]
        return guessed("I cannot tell which column says who.", *(ask(t.Column(name)) for name in doers))

    def mean_where(self, term: t.Term, clause: Clause) -> list[Meaning]:
        return unlikely(Measuring(self.log).measure(Figure("mean", clause, term)), -4)

    def term_asked(self, term: t.Term, tail: Clause | None) -> Any:
        """ "What is the reward for escalating?" names no statistic."""
        if term == t.ACTION and (tail is None or tail.main is None):
            return unlikely(ChoiceQuestions(self.log).choices(tail or EMPTY), 3)
        if term in (t.STEP, t.EPISODE, t.LOG):
            return None
        if tail and tail.by and self.log.kind_of(term) is not Numbers:
            return None
        return unlikely(Measuring(self.log).measure(figure("values", term, tail)), 5)

    def term_at_edge(self, edge: Clause, term: t.Term, tail: Clause | None) -> Any:
        """ "The first slot where you charge" need not be an episode's first."""
        is_at_a_deed = tail is not None and is_deed(together(tail.given, tail.group, tail.main or TRUE))
        if not isinstance(term, t.Column) or is_at_a_deed or self.log.is_about_episodes(term):
            return None  # "the last deal" is no `deal_result` at each last step
        return self.term_asked(term, merge(edge, tail))

    def values(self, term: t.Term, tail: Clause | None) -> Any:
        if self.log.kind_of(term) is not Numbers and (worth := self.log.about("value", self.log.numeric)):
            listed = Measuring(self.log).measure(figure("values", term, tail))
            return guessed(f'"Value" may be {worth[0]}.', listed)
        is_known = term != t.STATE or tail is None
        return Measuring(self.log).measure(figure("values", term, tail)) if is_known else None

    def distribution(self, term: t.Term, tail: Clause | None) -> Any:
        if tail and tail.has("as_rate"):
            return self.shares(term, tail.without("as_rate"))
        tail = tail and tail.without("as_number")
        if term == t.ACTION and tail and tail.by:
            choices = ChoiceQuestions(self.log).choices(tail)
            is_whole_log = isinstance(choices, q.Choices) and choices.by is None
            return q.Count(TRUE, choices.scope, is_share=False, by=term) if is_whole_log else choices
        if self.log.kind_of(term) is Numbers:
            return self.values(term, tail)
        scope = self.scope(tail and tail._replace(noun=None))
        is_whole = is_about_episodes(self.steps, term) or (tail and tail.noun in ("episodes", "cases"))
        unit: q.Unit = "episodes" if is_whole and self.log.is_about_episodes(term) else "steps"
        return scope and q.Count(TRUE, scope, unit, is_share=False, by=term)

    def distribution_by(self, term: t.Term, by: t.Term) -> Any:
        return self.distribution(term, Clause(by=by))

    def shares(self, term: t.Term, tail: Clause | None) -> Any:
        counts = self.distribution(term, tail)
        return replace(counts, is_share=True) if isinstance(counts, q.Count) else None

    def counts_by(self, term: t.Term) -> q.Query:
        return q.Count(is_share=False, by=term)

    def action_counts(self, modifiers: Clause | None) -> Any:
        return self.distribution(t.ACTION, modifiers)

    def tally_of_actions(self, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.action_counts(modifiers), -8)

    def call_counts(self, modifiers: Clause | None) -> list[Meaning]:
        """Of each tool, unless they are split by something else."""
        if modifiers and modifiers.by not in (None, t.ACTION):
            return either(Measuring(self.log).measure(figure("count", None, modifiers, Clause(setting=self.log.calls))))
        tail = modifiers._replace(by=None) if modifiers and modifiers.by == t.ACTION else modifiers
        return unlikely(self.action_counts(merge(tail, Clause(setting=self.log.calls))), -6)

    def _values(self, term: t.Term, clause: Clause) -> Any:
        if clause.has("never", "always", "only", "every"):
            return None  # that is about each value, and not about an episode
        return Measuring(self.log).measure(Figure("values", clause, term))


def _as_an_action(term: t.Term) -> t.Term:
    """The "step" that comes before another is told by what is done in it."""
    return t.ACTION if term == t.STEP else term


def _holds_names(steps: Steps, column: str) -> bool:
    return not column.startswith(PRIOR) and any(map(str.istitle, steps.columns[column].as_labels().names[:1]))
