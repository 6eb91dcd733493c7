"""One figure against another or against a number, and how a figure changes."""

from typing import Any

from ...log.columns import Labels, Numbers
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..forest import Meaning, either, unlikely
from ..lattice import Scale
from .builder import Builder, previous, tidy
from .clause import EMPTY, Clause, columns_of, flat, is_deed, marked, merge, together
from .figures import Figure, Figures, figure
from .tests import Bound, Quantity, Test, Tests

_DEGREES = ("more", "less", "most", "least", "most_often", "least_often")
Along = tuple[t.Term | None, bool]  # the term, or None for time, and whether it falls


class Comparisons(Builder):
    def figure_bound(self, asked: Figure, test: Test, modifiers: Clause | None) -> q.Query | None:
        measure = self._measure(asked.extended(modifiers))
        if measure is None or measure.by is not None or not isinstance(test, Bound):
            return None
        number, unit = test.operand
        if isinstance(measure, q.Statistic):
            limit = Tests(self.log).in_own_unit(measure.term, test.operand)
        elif measure.is_share and unit and unit.dimension == "share":
            limit = number / 100
        else:
            limit = number if unit is None and (number <= 1 or not measure.is_share) else None
        return None if limit is None else q.Comparison(measure, test.order, limit)

    def figure_is_not(self, asked: Figure, quantity: Quantity) -> q.Query | None:
        return self.figure_bound(asked, Bound("!=", quantity), None)

    def figures_compared(self, one: Figure, order: q.Order, other: Figure) -> list[Meaning]:
        measures = self._measure(one), self._measure(other)
        if measures[0] is None or measures[1] is None or measures[0].by or measures[1].by:
            return []
        return unlikely(q.Comparison(measures[0], order, measures[1]), -2)

    def figures_differ(self, one: Figure, other: Figure) -> list[Meaning]:
        return self.figures_compared(one, "!=", other)

    def figure_higher(self, asked: Figure | None, higher: Clause, modifiers: Clause | None) -> q.Query | None:
        """What follows "than" takes the place of its like. Without it, the last condition is set against its opposite."""
        if asked is None or (asked := asked.extended(modifiers)) is None:
            return None
        clause = asked.clause._replace(rival=None).without("more", "less")
        rival = asked.clause.rival or EMPTY
        if self.log.is_about_episodes(asked.term or clause.main or TRUE):  # episodes with it, against those without
            clause, rival = (one._replace(given=self.lift(one.given)) for one in (clause, rival))
        other = self._rival(clause, rival)
        measures = self._measure(asked._replace(clause=clause)), self._measure(other and asked._replace(clause=other))
        if measures[0] is None or measures[1] is None or measures[0].by or tidy(measures[0]) == tidy(measures[1]):
            return None
        return q.Comparison(measures[0], ">" if higher.has("more") else "<", measures[1])

    def term_higher(self, term: t.Term, helpers: Clause | None, higher: Clause, modifiers: Clause | None) -> Any:
        return unlikely(self.figure_higher(figure("mean", term, helpers), higher, modifiers), 2)

    def has_higher(self, subject: Clause, helpers: Clause | None, higher: Clause, asked: Figure) -> q.Query | None:
        group = subject._replace(main=None, group=together(subject.group, subject.main or TRUE)).without("active")
        if asked.function == "count":  # "Do students get more refunds?" is about rates, since groups differ in size
            clause = asked.clause
            asked = asked._replace(
                function="share", clause=clause._replace(main=clause.main or clause.group, group=TRUE)
            )
        return self.figure_higher(asked.extended(group, helpers), higher, None)

    def is_more(self, group: Clause, helpers: Clause | None, scale: Scale, modifiers: Clause | None) -> Any:
        higher = marked("more" if scale.is_high else "less")
        return self.figure_higher(figure("mean", scale.term, group, helpers), higher, modifiers)

    def does_more(self, group: Clause, helpers: Clause | None, term: t.Term, higher: Clause, modifiers: Any) -> Any:
        """ "Do students wait longer?" """
        return self.figure_higher(figure("mean", term, group, helpers), higher, modifiers)

    def more_of(self, higher: Clause, group: Clause, rival: Clause, modifiers: Clause | None) -> q.Query | None:
        return self.figure_higher(figure("count", None, group.marked("counted"), rival), higher, modifiers)

    def figures_of(self, asked: Figure, rivals: tuple[Formula, Formula]) -> Any:
        """ "The approval rate with and without a guarantor" is a breakdown."""
        one, other = map(tidy, rivals)
        if other == f.negate(one):
            return self._measure(asked.extended(Clause(by=self.log.term_of(one))))
        terms = {getattr(side, "term", t.ACTION if isinstance(side, f.Do) else side) for side in (one, other)}
        if len(terms) > 1:
            return None
        return self._measure(asked.extended(Clause(given=f.Or((one, other)), by=terms.pop())))

    def counts_of(self, one: Formula, other: Formula) -> Any:
        return self.figures_of(Figure("count", EMPTY), (one, other))

    def which_of_two(self, clause: Clause, rivals: tuple[Formula, Formula], modifiers: Clause | None = None) -> Any:
        merged = merge(clause, modifiers)
        if merged is None or not merged.has(*_DEGREES):
            return None
        function = "count" if merged.main is None else "share"
        measure = self.figures_of(Figure(function, merged.without(*_DEGREES)), rivals)
        return measure and q.Rank(measure, is_lowest=merged.has("less", "least", "least_often"))

    def mean_of(self, term: t.Term) -> list[Meaning]:
        return unlikely(Figure("mean", EMPTY, term), 1) if self.log.kind_of(term) is Numbers else []

    def length_of(self, kind: Clause) -> Figure | None:
        return Figure("mean", kind, t.Length()) if kind.noun == "episodes" else None

    def along(self, term: t.Term) -> Along | None:
        return (term, False) if self.log.kind_of(term) is Numbers else None

    def against(self, term: t.Term) -> Along | None:
        return self.along(term) and (term, True)

    def trend(self, asked: Figure | None, helpers: Any, direction: str, along: Along, modifiers: Any) -> Any:
        measure = self._measure(asked and asked.extended(helpers, modifiers))
        if along[1]:
            direction = {"up": "down", "down": "up"}.get(direction, direction)
        return q.Trend(measure, direction, along[0]) if measure and not measure.by else None  # type: ignore[arg-type]

    def trend_in_time(self, asked: Figure, helpers: Clause | None, direction: str) -> list[Meaning]:
        return unlikely(self.trend(asked, helpers, direction, (None, False), None), 3)

    def any_trend(self, asked: Figure, along: Along) -> Any:
        return self.trend(asked, None, "any", along, None)

    def varies(self, asked: Figure, modifiers: Clause) -> q.Measure | None:
        return self._measure(asked.extended(modifiers)) if modifiers.by else None

    def looks_like(self, asked: Figure, modifiers: Clause | None) -> q.Measure | None:
        return self._measure(asked.extended(modifiers))

    def figure_by(self, term: t.Term, asked: Figure) -> q.Measure | None:
        return self._measure(asked.extended(Clause(by=term)))

    def figures_among(self, asked: Figure, several: Formula, last: Formula) -> Any:
        """ "Compare the rates for a, b and c"."""
        terms = {getattr(part, "term", None) for part in (*f.disjuncts(several), last)}
        by = terms.pop()
        return self._measure(asked.extended(Clause(given=f.Or((several, last)), by=by))) if by and not terms else None

    def varies_with(self, asked: Figure, term: t.Term) -> list[Meaning]:
        """A few values are listed. Many make a trend."""
        if isinstance(term, t.Column) and self.log.is_continuous(term):
            return unlikely(self.any_trend(asked, (term, False)), -6)
        return unlikely(self._measure(asked.extended(Clause(by=term))), -6)

    def figure_versus(self, asked: Figure, other: Formula) -> list[Meaning]:
        """ "How often do you refund on chat versus email?" """
        clause = asked.clause
        for field in ("given", "group", "main"):
            parts = flat(getattr(clause, field) or TRUE)
            if own := [part for part in parts if _is_like(part, other)]:
                rest = together(*(part for part in parts if part not in own))
                others = (
                    clause._replace(main=None) if field == "main" and rest == TRUE else clause._replace(**{field: rest})
                )
                return either(self.figures_of(asked._replace(clause=others), (together(*own), other)))
        return []

    def plotted(self, term: t.Term) -> Any:
        return self.trend(Figure("mean", EMPTY, term), None, "any", (None, False), None)

    def varies_by(self, asked: Figure, helpers: Clause | None, term: t.Term) -> Any:
        measure = self._measure(asked.extended(helpers))
        if isinstance(measure, q.Count) and measure.is_share:
            return q.Matters(term, measure.subject, measure.scope)
        return self._measure(asked.extended(helpers, Clause(by=term))) if self.log.kind_of(term) is Labels else None

    def improves(self, direction: str, along: Along | None) -> Any:
        return self.trend(Figures(self.log).merit(None), None, direction, along or (None, False), None)

    def more_along(self, clause: Clause, along: Along) -> Any:
        if not clause.has("more", "less"):
            return None
        direction = "up" if clause.has("more") else "down"
        return self.trend(Figure("share", clause.without("more", "less")), None, direction, along, None)

    def scale_trend(self, scale: Scale, noun: str | None, verbal: Clause, modifiers: Clause | None) -> Any:
        """ "Are older applicants more likely to be approved?" """
        return self.more_along(merge(verbal, modifiers) or EMPTY, (scale.term, not scale.is_high))

    def rising(self, higher: Clause, term: t.Term) -> Along | None:
        return self.along(term) and (term, higher.has("less"))

    def makes_likelier(self, along: Along, *parts: Any) -> Any:
        event, comparative = parts if isinstance(parts[1], Clause) else parts[::-1]
        return self.more_along(comparative._replace(main=event), along)

    def makes_likelier_if(self, factor: t.Term, event: Formula, comparative: Clause, modifiers: Clause | None) -> Any:
        cause = factor.formula if isinstance(factor, t.Whether) else None
        if isinstance(factor, t.Column) and self.log.kind_of(factor) is not Labels:
            if self.log.kind_of(factor) is Numbers:
                return self.more_along(merge(Clause(event), comparative, modifiers) or EMPTY, (factor, False))
            cause = f.Flag(factor.name)
        if cause is None:
            return None
        if is_deed(cause):
            cause = self.lift(cause) if self.log.is_about_episodes(event) else previous(cause)
        return self.figure_higher(
            figure("share", None, Clause(event), modifiers, Clause(given=cause)), comparative, None
        )

    def changes_chance(self, factor: t.Term, direction: str, event: Formula, modifiers: Clause | None) -> Any:
        if direction == "any":
            scope = self.scope(modifiers)
            return scope and q.Matters(factor, event, scope)
        return self.makes_likelier_if(factor, event, marked("more" if direction == "up" else "less"), modifiers)

    def prefers(self, one: Formula, other: Formula, modifiers: Clause | None) -> list[Meaning]:
        return either(self.figure_higher(Figure("share", Clause(one, rival=Clause(other))), marked("more"), modifiers))

    def _measure(self, asked: Figure | None) -> q.Measure | None:
        measure = Figures(self.log).measure(asked)
        return measure if isinstance(measure, q.Count | q.Statistic) else None

    def _rival(self, clause: Clause, rival: Clause) -> Clause | None:
        if not rival.is_only("overall", "others", "instead", "denied"):
            return None
        said = together(rival.group, rival.given, rival.main or TRUE)
        said = f.Not(said) if rival.has("denied") and said != TRUE else said
        if is_deed(said) and is_deed(clause.main):
            return clause._replace(main=said)
        if together(clause.group, clause.given) == TRUE:
            clause = clause._replace(given=clause.setting, setting=TRUE)
        conditions = [(field, part) for field in ("group", "given") for part in flat(getattr(clause, field))]
        if said == TRUE:
            last = conditions[-1:]
            replaced = [pair for pair in conditions if last and pair[0] == last[0][0] and _is_like(pair[1], last[0][1])]
            said = TRUE if rival.has("overall") else f.Not(together(*(part for _, part in replaced)))
        else:
            replaced = [(field, part) for field, part in conditions if _is_like(part, said)]
            if not replaced and clause.main is not None and _is_like(clause.main, said):
                return clause._replace(main=said)
            field = "given" if rival.given != TRUE and clause.given != TRUE else "group"
            replaced = replaced or [pair for pair in conditions if pair[0] == field] or conditions
        if not replaced:
            return None
        kept = {
            name: [p for field, p in conditions if field == name and (field, p) not in replaced]
            for name in ("group", "given")
        }
        kept[replaced[0][0]].append(said)
        return clause._replace(group=together(*kept["group"]), given=together(*kept["given"]))


def _is_like(one: Formula, other: Formula) -> bool:
    """Whether two conditions are about the same thing."""

    def kinds(formula: Formula) -> set[object]:
        return {
            *columns_of([formula]),
            *(type(part) for part in f.descendants(formula) if isinstance(part, f.Do | f.Succeeded)),
        }

    return one == other or not kinds(one).isdisjoint(kinds(other))
