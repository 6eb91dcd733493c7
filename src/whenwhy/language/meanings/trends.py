"""How a figure changes over time, or with a column."""

from dataclasses import replace
from typing import Any

from ...log.columns import Labels, Numbers
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import Formula
from ..interpreter import Meaning, guessed, unlikely
from ..scales import Scale
from .clause import EMPTY, Clause, marked, merge
from .comparisons import Comparisons
from .measuring import Figure, Measuring, figure
from .merit import as_moving, by_merit
from .shapes import is_deed, previous

Along = tuple[t.Term | None, bool]  # the term, or None for time, and whether it falls


class Trends(Comparisons):
    def mean_of(self, term: t.Term) -> list[Meaning]:
        return unlikely(Figure("mean", EMPTY, term), 1) if self.log.kind_of(term) is Numbers else []

    def length_of(self, kind: Clause) -> Figure | None:
        return Figure("mean", kind, t.Length()) if kind.noun == "episodes" else None

    def along(self, term: t.Term) -> Along | None:
        return (term, False) if self.log.kind_of(term) is Numbers else None

    def along_steps(self, noun: str) -> list[Meaning]:
        """What falls "over the conversation" does so from its first step to its last."""
        return unlikely((t.STEP, False), -2) if noun != "steps" and self.log.has_episodes else []

    def against(self, term: t.Term) -> Along | None:
        return self.along(term) and (term, True)

    def trend(self, asked: Figure | None, helpers: Any, direction: str, along: Along, modifiers: Any) -> Any:
        measure = self._measure(asked and asked.extended(helpers, modifiers))
        if asked is None or measure is None or measure.by:
            return None
        if along[0] == t.STEP and helpers and helpers.has("ever"):
            return None  # "Does it ever change during a run?" is about some step, and not the mean
        is_within = along[0] is not None and self.log.is_stepwise(along[0]) and not asked.clause.has("literal")
        if is_within and isinstance(measure, q.Count) and is_deed(measure.subject):
            measure = replace(measure, unit="steps")
        if along[0] is None and (period := self.log.unsorted_period) and not asked.clause.has("literal"):
            doubt = f"The rows are not in the order of {period.name}."
            follows = self.along(period) and self.trend(asked, helpers, direction, (period, False), modifiers)
            return guessed(doubt, follows, replace(measure, by=period))
        ways: dict[str, Any] = {"up": "down", "down": "up"} if along[1] else {}
        return as_moving(asked.measured, direction, lambda way: q.Trend(measure, ways.get(way, way), along[0]))

    def trend_in_time(self, asked: Figure, helpers: Clause | None, direction: str) -> list[Meaning]:
        return unlikely(self.trend(asked, helpers, direction, (None, False), None), 3)

    def any_trend(self, asked: Figure, along: Along) -> Any:
        return self.trend(asked, None, "any", along, None)

    def varies(self, asked: Figure, modifiers: Clause) -> q.Measure | None:
        return self._measure(asked.extended(modifiers)) if modifiers.by else None

    def varies_with(self, asked: Figure, term: t.Term) -> list[Meaning]:
        """A few values are listed. Many make a trend."""
        if isinstance(term, t.Column) and self.log.is_continuous(term):
            return unlikely(self.any_trend(asked, (term, False)), -6)
        return unlikely(self._measure(asked.extended(Clause(by=term))), -6)

    def varies_by(self, asked: Figure, helpers: Clause | None, term: t.Term) -> Any:
        measure = self._measure(asked.extended(helpers))
        if isinstance(measure, q.Count) and measure.is_share:
            return q.Matters(term, measure.subject, measure.scope)
        return self._measure(asked.extended(helpers, Clause(by=term))) if self.log.kind_of(term) is Labels else None

    def plotted(self, term: t.Term) -> Any:
        return self.trend(Figure("mean", EMPTY, term), None, "any", (None, False), None)

    def improves(self, direction: str, along: Along | None) -> Any:
        return self.trend(Measuring(self.log).merit(None), None, direction, along or (None, False), None)

    def more_along(self, clause: Clause, along: Along) -> Any:
        if not clause.has("more", "less"):
            return None
        direction = "up" if clause.has("more") else "down"
        return self.trend(Figure("share", clause.without("more", "less")), None, direction, along, None)

    def scale_trend(
        self, scale: Scale, noun: str | None, verbal: Clause, modifiers: Clause | None, other: Scale | None
    ) -> Any:
        """ "Are older applicants more likely to be approved than younger ones?" """
        if other and other != scale._replace(is_high=not scale.is_high):
            return None
        return self.more_along(merge(verbal, modifiers) or EMPTY, (scale.term, not scale.is_high))

    def rising(self, higher: Clause, term: t.Term) -> Along | list[Meaning] | None:
        if higher.has("merit") and self.along(term):
            return by_merit(term, higher.has("more"), lambda is_high: (term, not is_high))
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
        if direction == "worsening":
            return None  # worse odds of a crash are higher, and of a win lower
        return self.makes_likelier_if(factor, event, marked("less" if direction == "down" else "more"), modifiers)
