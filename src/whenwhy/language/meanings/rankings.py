"""Which values of a term come out on top."""

from typing import Any, NamedTuple

import numpy as np

from ...log import evaluation
from ...log.columns import Flags, Labels, Numbers
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE
from ..interpreter import Meaning, either, unlikely
from ..scales import Scale
from ..words import subwords
from .builder import Builder
from .clause import EMPTY, Clause, merge
from .measuring import Figure, Measuring, figure
from .merit import by_merit, is_good
from .shapes import STEPS_SO_FAR, at_this_step, compare, flat, is_after, tidy, together
from .tests import Tests


class Top(NamedTuple):
    is_high: bool
    is_amount: bool = False  # "the most fuel" may be a total, where "the highest speed" is none
    is_merit: bool = False  # "the best" is the high end only of something good
    is_counting: bool = False  # as "the most" and "the least" can be
    is_a_quality: bool = False  # "the slowest run" may be so on the whole, or at one step
    place: int = 1


class Ranked(NamedTuple):
    term: t.Term
    clause: Clause = EMPTY
    size: int | None = None


class Rankings(Builder):
    def in_place(self, place: int, top: Top) -> Top | None:
        return top._replace(place=place) if top.place == 1 and place > 1 else None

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

    def ranked_tool(self, size: int | None) -> list[Meaning]:
        return unlikely(self.ranked_term(size, t.ACTION)._replace(clause=Clause(setting=self.log.calls)), -2)

    def rank_by_figure(self, ranked: Ranked, helpers: Clause | None, top: Top, asked: Figure) -> Any:
        return self._rank(ranked, asked.extended(helpers), top)

    def rank_by_part(self, ranked: Ranked, helpers: Clause | None, top: Top, counted: Figure) -> list[Meaning]:
        """What "accounts for the largest share" of something has the most of it, whatever its own rate."""
        return unlikely(self.rank_by_figure(ranked, helpers, top, counted), -8)

    def rank_by_use(self, ranked: Ranked, helpers: Clause | None, top: Top, term: t.Term, modifiers: Any) -> Any:
        """An episode that "burns the most gas" burns it over all its steps."""
        asked = figure("total", term, helpers, modifiers)
        is_total = ranked.term == t.EPISODE and self.log.adds_up(term) and asked and not asked.clause.has("averaged")
        return unlikely(self._rank(ranked, asked, top), -2) if is_total else []

    def rank_by_its_use(self, ranked: Ranked, first: Clause, subject: Clause, second: Any, top: Top, term: Any) -> Any:
        return self.rank_by_use(ranked, merge(first, subject, second), top, term, None)

    def rank_by_its_scale(self, ranked: Ranked, helpers: Clause | None, scale: Scale, asked: Figure) -> list[Meaning]:
        """ "Which pair has the widest spread?" """
        if isinstance(scale.term, t.Length) and asked.clause.noun == "episodes" and asked.clause.has("tallied"):
            asked = Figure("mean", asked.clause.without("tallied", "counted"), scale.term)  # "the longest flights"
        fits = scale.term == asked.term and (isinstance(scale.term, t.Column) or asked.function == "mean")
        return unlikely(self.rank_by_figure(ranked, helpers, Top(scale.is_high), asked), 1) if fits else []

    def rank_by_share_sent(self, ranked: Ranked, helpers: Clause | None, top: Top, noun: str, deed: f.Formula) -> Any:
        """ "Which clinic sends the largest share of its cases to review?" """
        sent = Clause(deed, noun=noun).marked("counted", "part_of")
        return self._rank(ranked, figure("share", None, sent, helpers), top)

    def rank_for(self, ranked: Ranked, first: Any, subject: Clause, second: Any, top: Top, asked: Figure) -> Any:
        return self._rank(ranked, asked.extended(first, subject, second), top)

    def rank_figure(self, ranked: Ranked, asked: Figure, top: Top, modifiers: Clause | None) -> Any:
        return self._rank(ranked, asked.extended(modifiers), top)

    def rank_by_verb(self, ranked: Ranked, helpers: Clause | None, term: t.Term, top: Top, modifiers: Any) -> Any:
        """ "Which group waits the longest?" """
        return (
            self._rank(ranked, figure(None, term, helpers, modifiers), top)
            if self.log.kind_of(term) is Numbers
            else None
        )

    def rank_by_reward(self, ranked: Ranked, helpers: Clause | None, top: Top, modifiers: Clause | None) -> Any:
        return unlikely(self.rank_by_verb(ranked, helpers, t.Column(self.steps.require_reward()), top, modifiers), 8)

    def rank_in(self, ranked: Ranked, top: Top, asked: Figure) -> Any:
        return self._rank(ranked, asked, top)

    def most_so(self, ranked: Ranked, asked: Figure) -> Any:
        """ "The flakiest tool, by error rate". By a rate of success, it is the other end."""
        return None if is_good(asked.measured) else self._rank(ranked, asked, Top(True, is_counting=True))

    def ranked_by(self, ranked: Ranked, asked: Figure) -> Any:
        ranks = either(self._rank(ranked, asked, Top(True, is_counting=True)))
        return [rank._replace(value=rank.value.measure) for rank in ranks]

    def ranked_with(self, size: int | None, ranked: Ranked, top: Top, asked: Figure) -> Any:
        return self._rank(_sized(ranked, size), asked, top)

    def top_judged_by(self, size: int | None, top: Top, ranked: Ranked, asked: Figure) -> list[Meaning]:
        """ "The worst episode by return". In "the highest speed by track", the speed is what is measured."""
        is_a_group = self.log.kind_of(ranked.term) is Labels
        return unlikely(self.ranked_with(size, ranked, top, asked), 2) if is_a_group and not top.is_amount else []

    def utmost_judged_by(self, scale: Scale, ranked: Ranked, asked: Figure) -> list[Meaning]:
        """ "The slowest tool by median latency"."""
        return self.top_judged_by(None, Top(scale.is_high), ranked, asked) if scale.term == asked.term else []

    def top_by(self, size: int, ranked: Ranked, asked: Figure) -> Any:
        return self._rank(_sized(ranked, size), asked, Top(True, is_counting=True))

    def rank_by_scale(self, ranked: Ranked, helpers: Clause | None, scale: Scale, modifiers: Clause | None) -> Any:
        terms = [scale.term]
        if scale.term == t.Length() and self.log.wall_clock != "steps":
            terms.append(t.Length(self.log.wall_clock))
        top = Top(scale.is_high, is_a_quality=bool(helpers and helpers.has("copula")))
        if isinstance(scale.term, t.Length) and ranked.term == t.STEP and self.log.has_episodes:
            ranked = ranked._replace(term=t.ACTION)  # a "step" that takes long is a kind of step
        if isinstance(scale.term, t.Length) and not self.log.is_about_episodes(ranked.term):
            terms = [t.Column(name) for name in self.log.durations]  # "Which tool takes longest?"
        return either(*(self._rank(ranked, figure(None, term, helpers, modifiers), top) for term in terms))

    def rank_by_time_to(self, ranked: Ranked, helpers: Clause | None, scale: Scale, term: t.Term, tail: Any) -> Any:
        """ "Which claim took longest to process?", where the column is `processing_days`."""
        is_a_time = self.log.is_a_time(term) and (scale.term == term or isinstance(scale.term, t.Length))
        return self.rank_by_verb(ranked, helpers, term, Top(scale.is_high), tail) if is_a_time else None

    def rank_by_length(self, ranked: Ranked, helpers: Clause | None, top: Top, modifiers: Clause | None) -> Any:
        """ "Which model takes the most steps?" is not about which one the log has most of."""
        if not self.log.is_about_episodes(ranked.term) or not top.is_counting:
            return None
        return unlikely(self._rank(ranked, figure("mean", t.Length(), helpers, modifiers), top), -9)

    def rank_by_merit(self, ranked: Ranked, top: Top, modifiers: Clause | None) -> Any:
        is_a_place = not set(subwords(getattr(ranked.term, "name", ""))).isdisjoint(("position", "rank", "place"))
        if ranked.term == t.RETURN or (is_a_place and self.log.kind_of(ranked.term) is Numbers):
            return None
        if isinstance(ranked.term, t.Column) and self.log.is_continuous(ranked.term):
            return None  # "the worst load time" is a time
        merit = Measuring(self.log).merit(modifiers)
        if merit and merit.term == t.RETURN and not self.log.is_about_episodes(ranked.term):
            merit = merit._replace(term=t.Column(self.steps.require_reward()))
        return self._rank(ranked, merit, top._replace(is_merit=False))

    def best_kind(self, size: int | None, top: Top, ranked: Ranked, modifiers: Clause | None) -> Any:
        return self.rank_by_merit(_sized(ranked, size), top, modifiers)

    def commonest(self, size: int | None, top: Top, ranked: Ranked, tail: Clause | None) -> Any:
        if tail and tail.by and ranked == Ranked(t.ACTION) and top == Top(True) and size is None:
            scope = self.scope(tail._replace(by=None))  # "the commonest action on each level"
            return scope and q.Choices(scope, by=tail.by)
        scope = self.scope(tail and tail._replace(noun=None))
        if scope is None or ranked.term in (t.EPISODE, t.STEP):
            return None
        ranked = ranked._replace(term=at_this_step(ranked.term, scope))
        if getattr(ranked.term, "name", "") in self.steps.next_columns.values():  # which is in the action's own row
            scope = together(*(part.formula if is_after(part) else part for part in flat(scope)))
        is_whole = tail and tail.noun in ("episodes", "cases") and self.log.is_about_episodes(ranked.term)
        counted = Figure("count", Clause(given=scope, noun="episodes" if is_whole else None))
        is_number = self.log.kind_of(ranked.term) is Numbers  # whose "typical" value is sooner its mean
        figures: list[Figure | None] = [counted]
        if not is_whole and self.log.is_about_episodes(ranked.term) and self.takes_whole_episodes(scope):
            figures.insert(0, counted.extended(Clause(noun="episodes")))
        if not is_number and isinstance(none := Tests(self.log).absence(ranked.term), f.Is):  # "the commonest error"
            figures.insert(0, counted.extended(Clause(given=f.Not(none))))
        ranks = (self._rank(_sized(ranked, size), asked, top) for asked in figures)
        return unlikely(either(*ranks), 2 if is_number else 0)

    def is_commonest(self, ranked: Ranked, top: Top, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.commonest(None, top, ranked, modifiers), 1)

    def commonest_at_edge(self, size: int | None, top: Top, edge: Clause, ranked: Ranked, tail: Clause | None) -> Any:
        return unlikely(self.commonest(size, top, ranked, merge(edge, tail)), -2)

    def top_one(self, ranked: Ranked, tail: Clause | None) -> list[Meaning]:
        """The "top action" is the commonest, while the "top speed" is the highest."""
        is_an_action = ranked.term == t.ACTION
        return unlikely(self.commonest(None, Top(True), ranked, tail), -8) if is_an_action else []

    def commonest_nth(self, top: Top, place: int, tail: Clause | None) -> Any:
        """ "The second action after X" is not the episode's second."""
        if not self.log.has_episodes or (tail and (tail.before or not self.takes_whole_episodes(tail.given))):
            return None
        nth = Clause(given=compare(STEPS_SO_FAR, "=", float(place)))
        return self.commonest(None, top, Ranked(t.ACTION), merge(nth, tail))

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
            or ranking.place > 1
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

    def top_few(self, size: int, ranked: Ranked, tail: Clause | None) -> list[Meaning]:
        if ranked.term == t.EPISODE:
            return unlikely(self.best_kind(size, Top(True), ranked, tail), 2)
        is_a_number = self.log.kind_of(ranked.term) is Numbers  # "the top 5 losses" are not the commonest
        return [] if is_a_number else unlikely(self.commonest(size, Top(True), ranked, tail), 2)

    def extreme_kind(self, size: int | None, scale: Scale, kind: Clause, tail: Clause | None) -> Any:
        """ "The longest episode" is one by name. "The youngest applicant" is best told by an age."""
        asked = figure("highest" if scale.is_high else "lowest", scale.term, kind._replace(noun=None), tail)
        if isinstance(scale.term, t.Length) and kind.noun != "steps":
            return self._rank(
                Ranked(t.EPISODE, size=size), asked and asked._replace(function="mean"), Top(scale.is_high)
            )
        if kind.noun == "episodes" and asked:
            top = Top(scale.is_high, is_a_quality=True)
            return self._rank(Ranked(t.EPISODE, size=size), asked._replace(function=None), top)
        return Measuring(self.log).measure(asked) if size is None and not isinstance(scale.term, t.Length) else None

    def extreme_value(self, scale: Scale, term: t.Term, modifiers: Clause | None) -> list[Meaning]:
        """ "The dirtiest room"."""
        is_a_group = self.log.kind_of(term) is Labels and term != t.EPISODE
        return unlikely(self.rank_by_scale(Ranked(term), None, scale, modifiers), -2) if is_a_group else []

    def extreme_case(self, scale: Scale, group: Clause, tail: Clause | None) -> Any:
        return self.extreme_kind(None, scale, group, tail)

    def _rank(self, ranked: Ranked, asked: Figure | None, top: Top) -> Any:
        if asked is not None and asked.clause.has("tallied") and not top.is_counting:
            return None  # "the longest flights" are not the most flights
        if asked is not None and top.is_merit:
            return by_merit(
                asked.measured, top.is_high, lambda is_high: self._rank(ranked, asked, Top(is_high, place=top.place))
            )
        if asked is None or (asked := asked.extended(ranked.clause, Clause(by=ranked.term))) is None:
            return None
        if top.is_counting and asked.function is None and asked.term and self.log.kind_of(asked.term) is Flags:
            return None  # "the fewest successes" are a count
        if asked.function is None and asked.clause.has("summed") and not asked.clause.has("averaged"):
            if asked.term and not self.log.adds_up(asked.term) and not self.log.is_running_total(asked.term):
                return None
            asked = asked._replace(function="total")
        if asked.function is not None or asked.term is None:
            return self._top(ranked, asked, top)
        if (
            asked.clause.has("averaged", "per_step")
            or self.log.is_about_episodes(asked.term)
            or self.log.kind_of(asked.term) is Flags
        ):
            return self._top(ranked, asked._replace(function="mean"), top)
        role = self.steps.roles[asked.term.name] if isinstance(asked.term, t.Column) else None
        functions = ["mean"]
        extreme = "highest" if top.is_high else "lowest"
        if ranked.term == t.EPISODE and self.log.is_running_total(asked.term) and role is not Role.REWARD:
            self.log.require_a_plain_total(asked.term)
            functions = ["highest"]
        elif ranked.term in (t.EPISODE, *t.PERIODS) and (role is Role.REWARD or self.log.flows(asked.term)):
            functions = ["total"]
        elif ranked.term == t.EPISODE and getattr(asked.term, "name", "") in self.log.durations:
            functions = ["total", extreme]
        elif ranked.term == t.EPISODE and top.is_a_quality:
            functions = ["mean", extreme]
        elif ranked.term == t.EPISODE:
            functions = ["total", extreme] if top.is_counting and self.log.adds_up(asked.term) else [extreme]
        elif self._names_rows(ranked.term):
            functions = [extreme]
        elif top.is_a_quality and self.log.flows(asked.term):  # the "cheapest" is not the least used
            functions = ["mean"]
        elif ranked.term == t.STEP:
            functions = [extreme, "mean"]
        elif top.is_amount and asked.clause.has("at_large") and self.log.adds_up(asked.term):
            functions = ["total"]
        elif top.is_amount or (self.log.flows(asked.term) and role is not Role.REWARD) or self._is_a_sum(asked.term):
            functions = ["total", "mean"] if self.log.adds_up(asked.term) else ["mean", "total"]
        return either(*(self._top(ranked, asked._replace(function=function), top) for function in functions))

    def _top(self, ranked: Ranked, asked: Figure, top: Top) -> q.Rank | None:
        measure = Measuring(self.log).measure(asked._replace(clause=asked.clause.marked("of_results")))
        if measure == q.Count(TRUE, TRUE, "steps", is_share=False, by=t.EPISODE):
            measure = q.Statistic("mean", t.Length(), unit="episodes", by=t.EPISODE)
        is_measure = isinstance(measure, q.Count | q.Statistic) and measure.by == ranked.term
        if isinstance(measure, q.Count) and self._names_rows(ranked.term):
            return None  # every count would be one or none
        is_clear = is_measure and (top.place == 1 or ranked.size is None)
        return q.Rank(measure, not top.is_high, ranked.size, top.place) if is_clear else None

    def _is_a_sum(self, term: t.Term) -> bool:
        """The "largest vendor" by `amount` may have the largest total."""
        return not self.log.has_episodes and "amount" in subwords(getattr(term, "name", ""))

    def _names_rows(self, term: t.Term) -> bool:
        if self.log.has_episodes or not isinstance(term, t.Column) or term.name not in self.log.identifiers:
            return term == t.STEP and not self.log.has_episodes
        return len(evaluation.values(self.steps, term).as_labels().names) == len(self.steps)


def _sized(ranked: Ranked, size: int | None) -> Ranked:
    return ranked._replace(size=size) if size else ranked
