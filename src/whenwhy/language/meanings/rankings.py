"""Questions that ask "which": for the values of a term, or for those that come out on top."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...log import evaluation
from ...log.columns import Flags, Numbers
from ...log.evaluation import is_about_episodes
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..forest import Meaning, either, guessed, unlikely
from ..lattice import Scale
from ..words import ENGLISH
from .builder import Builder, previous, tidy
from .clause import EMPTY, Clause, flat, is_deed, marked, merge, together
from .figures import Figure, Figures, figure
from .questions import Questions

_SUPERLATIVES = ("most", "least", "most_likely", "least_likely", "most_often", "least_often", "usually")


class Top(NamedTuple):
    is_high: bool
    is_amount: bool = False  # "the most fuel" may be a total, where "the highest speed" is none


class Ranked(NamedTuple):
    term: t.Term
    clause: Clause = EMPTY
    size: int | None = None


class Rankings(Builder):
    def ranked_term(self, size: int | None, term: t.Term) -> Ranked:
        return Ranked(term, EMPTY, size)

    def ranked_kind(self, size: int | None, kind: Clause) -> list[Meaning]:
        """Episodes, or single rows."""
        term: t.Term = t.EPISODE
        if kind.noun == "steps" and self.log.has_episodes:
            return []
        if not self.log.has_episodes:
            term = t.Column(self.log.identifiers[0]) if self.log.identifiers else t.STEP
        return unlikely(Ranked(term, kind._replace(noun=None), size), 3)

    def which_values(self, term: t.Term, *clauses: Clause | None) -> Any:
        clause = merge(*clauses)
        if clause is None or term == t.EPISODE and not clause.has(*_SUPERLATIVES):
            return None
        if clause.has(*_SUPERLATIVES):
            functions = ["count"]
            if clause.main is not None and not isinstance(term, t.Argument) and term != t.STATE:
                if clause.has("most_likely", "least_likely", "as_rate"):
                    functions = ["share"]
                elif clause.has("most_often", "least_often"):
                    functions = ["share", "count"]
            top = Top(not clause.has("least", "least_likely", "least_often"))
            return either(
                *(self._rank(Ranked(term), Figure(one, clause.without(*_SUPERLATIVES)), top) for one in functions)
            )
        if term == t.ACTION:
            return Questions(self.log).choices(clause) if clause.main is None else self._values(term, clause)
        return self._values(term, clause) if term != t.STATE else None

    def which_taken(self, term: t.Term, *clauses: Clause | None) -> list[Meaning] | Any:
        return self.which_values(term, *clauses)

    def which_tool(self, *clauses: Clause | None) -> list[Meaning]:
        clause = merge(*clauses, Clause(setting=self.log.calls))
        return unlikely(self.which_values(t.ACTION, clause), -2) if clause else []

    def ranked_tool(self, size: int | None) -> list[Meaning]:
        return unlikely(self.ranked_term(size, t.ACTION)._replace(clause=Clause(setting=self.log.calls)), -2)

    def first_tool(self, *clauses: Clause | None) -> list[Meaning]:
        calls = self.log.calls
        first = f.FIRST if calls == TRUE else f.And((calls, f.Not(f.Timed("earlier", calls))))
        return unlikely(Questions(self.log).choices(Clause(given=first), *clauses), -2)

    def which_is(self, term: t.Term, helpers: Clause, modifiers: Clause | None) -> Any:
        return self.which_values(term, helpers, modifiers) if helpers.has(*_SUPERLATIVES) else None

    def at_which(self, term: t.Term, clause: Clause) -> Any:
        """ "At what charge do you start to recharge?" asks for a threshold, where a column has many values."""
        if isinstance(term, t.Column) and self.log.is_continuous(term) and not clause.has(*_SUPERLATIVES):
            settled = self.settle(clause._replace(history=TRUE), "rule")
            if settled and is_deed(settled.subject) and settled.rest.is_only():
                return q.Cutoff(term.name, settled.subject, settled.scope)
        return self.which_values(term, clause)

    def which_ones(self, kind: Clause, clause: Clause) -> Any:
        merged = merge(kind, clause)
        if merged is None or clause.main is None or (clause.has("nominal") and not clause.has("copula", "possession")):
            return None
        if kind.noun == "steps" or not self.log.has_episodes:
            return unlikely(Questions(self.log).examples(merged), 3)
        if merged.has(*_SUPERLATIVES):
            return self.which_values(t.EPISODE, merged._replace(noun=None))
        return Questions(self.log).examples(merged._replace(noun="episodes"))

    def which_follows(self, term: t.Term, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.which_values(term, helpers, Clause(given=previous(event)), modifiers)

    def which_precedes(self, term: t.Term, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.which_values(term, helpers, Clause(given=f.Timed("next", event)), modifiers)

    def which_leads(self, term: t.Term, helpers: Clause | None, result: Formula, modifiers: Clause | None) -> Any:
        clause = merge(helpers, Clause(self.next_step(result)), modifiers)
        if clause and clause.has(*_SUPERLATIVES):
            return self.which_values(term, clause)
        return clause and unlikely(self._values(term, clause), -2)

    def where(self, clause: Clause) -> Any:
        """Where it happens most is a place. Where it happens at all is a rule."""
        if not clause.has(*_SUPERLATIVES) and not isinstance(clause.main, f.Edge):
            return Questions(self.log).explain(clause)
        return either(*(self.which_values(place, clause) for place in self.log.places))

    def who(self, clause: Clause) -> Any:
        if not clause.has(*_SUPERLATIVES):
            return Questions(self.log).explain(clause) if not clause.has("active") else None
        people = self.log.about(ENGLISH["columns"]["person"], list(self.steps.columns))
        return either(*(self.which_values(t.Column(name), clause) for name in people))

    def where_most(self, helpers: Clause, modifiers: Clause | None) -> Any:
        return self.where(merge(helpers, marked("most"), modifiers) or EMPTY)

    def rank_by_figure(self, ranked: Ranked, helpers: Clause | None, top: Top, asked: Figure) -> Any:
        return self._rank(ranked, asked.extended(helpers), top)

    def rank_for(self, ranked: Ranked, first: Any, subject: Clause, second: Any, top: Top, asked: Figure) -> Any:
        return self._rank(ranked, asked.extended(first, subject, second), top)

    def rank_figure(self, ranked: Ranked, asked: Figure, top: Top, modifiers: Clause | None) -> Any:
        return self._rank(ranked, asked.extended(modifiers), top)

    def ranked_by(self, ranked: Ranked, asked: Figure) -> Any:
        rank = self._rank(ranked, asked, Top(True))
        return rank.measure if isinstance(rank, q.Rank) else None

    def ranked_with(self, size: int | None, ranked: Ranked, top: Top, asked: Figure) -> Any:
        return self._rank(_sized(ranked, size), asked, top)

    def top_by(self, size: int, ranked: Ranked, asked: Figure) -> Any:
        return self._rank(_sized(ranked, size), asked, Top(True))

    def rank_by_scale(self, ranked: Ranked, helpers: Clause | None, scale: Scale, modifiers: Clause | None) -> Any:
        return self._rank(ranked, figure(None, scale.term, helpers, modifiers), Top(scale.is_high))

    def rank_by_merit(self, ranked: Ranked, top: Top, modifiers: Clause | None) -> Any:
        merit = Figures(self.log).merit(modifiers)
        if merit and merit.term == t.RETURN and not self.log.is_about_episodes(ranked.term):
            merit = merit._replace(term=t.Column(self.steps.require_reward()))
        return self._rank(ranked, merit, top)

    def best_kind(self, size: int | None, top: Top, ranked: Ranked, modifiers: Clause | None) -> Any:
        return self.rank_by_merit(_sized(ranked, size), top, modifiers)

    def commonest(self, size: int | None, top: Top, ranked: Ranked, tail: Clause | None) -> Any:
        scope = self.scope(tail and tail._replace(noun=None))
        if scope is None or ranked.term in (t.EPISODE, t.STEP):
            return None
        is_whole = tail and tail.noun in ("episodes", "cases") and self.log.is_about_episodes(ranked.term)
        counted = Figure("count", Clause(given=scope, noun="episodes" if is_whole else None))
        is_number = self.log.kind_of(ranked.term) is Numbers  # whose "typical" value is sooner its mean
        return unlikely(self._rank(_sized(ranked, size), counted, top), 2 if is_number else 0)

    def nth_commonest(self, place: int, top: Top, ranked: Ranked, tail: Clause | None) -> list[Meaning]:
        return guessed(f"I can list the top {place}.", self.commonest(place, top, ranked, tail))

    def is_commonest(self, ranked: Ranked, top: Top, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.commonest(None, top, ranked, modifiers), 1)

    def commonest_at_edge(self, size: int | None, top: Top, edge: Clause, ranked: Ranked, tail: Clause | None) -> Any:
        return unlikely(self.commonest(size, top, ranked, merge(edge, tail)), -2)

    def commonest_where(self, top: Top, ranked: Ranked, clause: Clause) -> Any:
        return self.commonest(None, top, ranked, clause)

    def is_top(self, ranking: q.Query, core: Clause) -> q.Query | None:
        """ "Is X the most common action?" sets X against the best of the others."""
        claimed = tidy(self.formula(core))
        if not isinstance(ranking, q.Rank) or not isinstance(measure := ranking.measure, q.Count) or not measure.by:
            return None
        labels = evaluation.values(self.steps, measure.by).as_labels()
        members = [f.Do.one(name) if measure.by == t.ACTION else f.Is(measure.by, name) for name in labels.names]
        if (
            claimed not in members
            or len(members) < 2
            or measure != q.Count(TRUE, measure.scope, "steps", False, measure.by)
        ):
            return None
        within = labels.codes[evaluation.holds(self.steps, measure.scope)]
        sizes = dict(zip(members, np.bincount(within[within >= 0], minlength=len(members)), strict=True))
        rival = (min if ranking.is_lowest else max)((one for one in members if one != claimed), key=sizes.__getitem__)
        return q.Comparison(
            q.Count(claimed, measure.scope), "<" if ranking.is_lowest else ">", q.Count(rival, measure.scope)
        )

    def top_is(self, core: Clause, ranking: q.Query) -> q.Query | None:
        return self.is_top(ranking, core)

    def which_reached(self, term: t.Term, *clauses: Clause | None) -> Any:
        """ "Which state do you end up in after X?" """
        clause = merge(*clauses) or EMPTY
        parts = flat(clause.given)
        moves = [part.formula for part in parts if isinstance(part, f.Timed) and part.when == "previous"]
        if not moves:
            return None
        move = together(*moves, *(part for part in parts if not isinstance(part, f.Timed)))
        clause = clause._replace(given=previous(move))
        column = "state" if term == t.STATE else getattr(term, "name", "")
        if column in self.steps.next_columns:
            term, clause = t.Column(self.steps.next_columns[column]), clause._replace(given=move)
        return unlikely(self.which_values(term, clause), -4)

    def mean_where(self, term: t.Term, clause: Clause) -> list[Meaning]:
        return unlikely(Figures(self.log).measure(Figure("mean", clause, term)), -4)

    def distribution_by(self, term: t.Term, by: t.Term) -> Any:
        return self.distribution(term, Clause(by=by))

    def top_few(self, size: int, ranked: Ranked, tail: Clause | None) -> list[Meaning]:
        if ranked.term == t.EPISODE:
            return unlikely(self.best_kind(size, Top(True), ranked, tail), 2)
        return unlikely(self.commonest(size, Top(True), ranked, tail), 2)

    def extreme_kind(self, size: int | None, scale: Scale, kind: Clause, tail: Clause | None) -> Any:
        """ "The longest episode" is one by name. "The youngest applicant" is best told by an age."""
        asked = figure("highest" if scale.is_high else "lowest", scale.term, kind._replace(noun=None), tail)
        if isinstance(scale.term, t.Length) and kind.noun != "steps":
            return self._rank(
                Ranked(t.EPISODE, size=size), asked and asked._replace(function="mean"), Top(scale.is_high)
            )
        return Figures(self.log).measure(asked) if size is None and not isinstance(scale.term, t.Length) else None

    def extreme_case(self, scale: Scale, group: Clause, tail: Clause | None) -> Any:
        return self.extreme_kind(None, scale, group, tail)

    def term_asked(self, term: t.Term, tail: Clause | None) -> Any:
        """ "What is the reward for escalating?" names no statistic."""
        if term == t.ACTION and (tail is None or tail.main is None):
            return unlikely(Questions(self.log).choices(tail or EMPTY), 3)
        if term in (t.STEP, t.EPISODE, t.LOG):
            return None
        if tail and tail.by and self.log.kind_of(term) is not Numbers:
            return None
        return unlikely(Figures(self.log).measure(figure("values", term, tail)), 5)

    def values(self, term: t.Term, tail: Clause | None) -> Any:
        is_known = term != t.STATE or tail is None
        return Figures(self.log).measure(figure("values", term, tail)) if is_known else None

    def distribution(self, term: t.Term, tail: Clause | None) -> Any:
        if term == t.ACTION and tail and tail.by:
            return Questions(self.log).choices(tail)
        if self.log.kind_of(term) is Numbers:
            return self.values(term, tail)
        scope = self.scope(tail and tail._replace(noun=None))
        is_whole = is_about_episodes(self.steps, term) or (tail and tail.noun in ("episodes", "cases"))
        unit: q.Unit = "episodes" if is_whole and self.log.is_about_episodes(term) else "steps"
        return scope and q.Count(TRUE, scope, unit, is_share=False, by=term)

    def shares(self, term: t.Term, tail: Clause | None) -> Any:
        counts = self.distribution(term, tail)
        return replace(counts, is_share=True) if isinstance(counts, q.Count) else None

    def counts_by(self, term: t.Term) -> q.Query:
        return q.Count(is_share=False, by=term)

    def action_counts(self, modifiers: Clause | None) -> Any:
        return self.distribution(t.ACTION, modifiers)

    def _values(self, term: t.Term, clause: Clause) -> Any:
        if clause.has("never", "always", "only", "every"):
            return None  # that is about each value, and not about an episode
        return Figures(self.log).measure(Figure("values", clause, term))

    def _rank(self, ranked: Ranked, asked: Figure | None, top: Top) -> Any:
        if asked is None or (asked := asked.extended(ranked.clause, Clause(by=ranked.term))) is None:
            return None
        if asked.function is not None or asked.term is None:
            return self._top(ranked, asked, top)
        if (
            asked.clause.has("averaged")
            or self.log.is_about_episodes(asked.term)
            or self.log.kind_of(asked.term) is Flags
        ):
            return self._top(ranked, asked._replace(function="mean"), top)
        role = self.steps.roles[asked.term.name] if isinstance(asked.term, t.Column) else None
        functions = ["mean"]
        if ranked.term == t.EPISODE and role is Role.REWARD:
            functions = ["total"]
        elif ranked.term == t.EPISODE and self.log.is_running_total(asked.term):
            functions = ["highest"]
        elif ranked.term == t.EPISODE:
            functions = ["total", "highest"] if top.is_amount else ["highest" if top.is_high else "lowest"]
        elif top.is_amount:
            functions = ["total", "mean"]
        return either(*(self._top(ranked, asked._replace(function=function), top) for function in functions))

    def _top(self, ranked: Ranked, asked: Figure, top: Top) -> q.Rank | None:
        measure = Figures(self.log).measure(asked)
        is_measure = isinstance(measure, q.Count | q.Statistic) and measure.by == ranked.term
        return q.Rank(measure, not top.is_high, ranked.size) if is_measure else None


def _sized(ranked: Ranked, size: int | None) -> Ranked:
    return ranked._replace(size=size) if size else ranked
