"""Figures that are lengths of time: of an episode, a wait, a streak, or between two events."""

from typing import Any

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, doubted, either, unlikely
from ..scales import Scale
from ..units import unit_of
from .builder import Builder
from .clause import EMPTY, Clause, merge
from .measuring import Figure, figure
from .shapes import elapsed, flat, is_after, is_deed, not_yet, previous, tidy, together


class Durations(Builder):
    def how_high(self, scale: Scale, term: t.Term, tail: Clause | None) -> Figure | None:
        is_time = isinstance(scale.term, t.Length) and isinstance(term, t.Column) and unit_of(term.name)
        return figure("values", term, tail) if is_time else None

    def how_long_for(self, helpers: Clause, subject: Clause, more: Clause | None, term: t.Term, tail: Any) -> Any:
        """ "How long do customers wait?" """
        return figure("mean", term, helpers, subject, more, tail) if self.log.is_a_time(term) else None

    def extreme_of(self, scale: Scale, subject: Clause, helpers: Clause | None, term: t.Term, tail: Any) -> Any:
        """ "The longest anyone waited"."""
        asked = self.how_long_for(EMPTY, subject, helpers, term, tail)
        return asked and asked._replace(function="highest" if scale.is_high else "lowest")

    def how_long(self, clock: t.Clock, helpers: Clause, group: Clause, *clauses: Clause | None) -> list[Meaning]:
        if not self.log.has_episodes or not (group.noun in ("episodes", "cases") or group.has("named")):
            return []
        return unlikely(figure("mean", t.Length(clock), helpers, group, *clauses), -3)

    def time_spent(self, function: Any, helpers: Clause, subject: Clause, event: Formula, modifiers: Any) -> Any:
        """In the log's column of durations, if it has one. Otherwise as a share of the steps."""
        clause = merge(helpers, subject, Clause(event), modifiers)
        if columns := self.log.durations:
            return either(*(figure(function or "total", t.Column(name), clause) for name in columns))
        return clause and Figure("count" if function == "total" else "share", clause)

    def time_until(self, clock: t.Clock | None, event: Formula, modifiers: Clause | None) -> list[Meaning]:
        if not self.log.has_episodes:
            return []
        clock = clock or self.log.clock
        if modifiers and is_after(modifiers.given):  # "How long until Y, after X?"
            return either(self.time_between(clock, modifiers.given.formula, event, modifiers._replace(given=TRUE)))
        if self.log.is_about_episodes(event):
            return either(figure("mean", t.Length(clock), Clause(given=event), modifiers))
        if modifiers and not self.takes_whole_episodes(modifiers.given):  # "until you brake for a pedestrian"
            whole, stepwise = self.split(modifiers.given)
            event, modifiers = together(event, stepwise), modifiers._replace(given=whole)
        is_the_first = any(tidy(not_yet(part)) in flat(tidy(event)) for part in flat(tidy(event)))
        first_time = Clause(given=event if is_the_first else together(event, not_yet(event)))
        return unlikely(figure("mean", elapsed(clock), first_time, modifiers), -6)

    def time_between(self, clock: t.Clock | None, start: Formula, end: Formula, modifiers: Clause | None) -> Any:
        return figure("mean", t.Since(start, clock or self.log.clock), Clause(given=end), modifiers)

    def time_after(self, clock: t.Clock | None, start: Formula, helpers: Clause, core: Clause, modifiers: Any) -> Any:
        end = self.formula(core)
        delay = self.time_between(clock, start, end, merge(helpers, modifiers)) if end and end != TRUE else None
        if not is_deed(start) and not isinstance(start, f.Edge):
            return doubted("I can only count from the latest earlier step at which that held.", delay)
        return unlikely(delay, -8)

    def statistic_between(self, function: t.Function, clock: t.Clock | None, *rest: Any) -> list[Meaning]:
        between = self.time_between(clock or self.log.clock, *rest)
        return unlikely(between and between._replace(function=function), -8)

    def time_taken(self, function: t.Function, *rest: Any) -> list[Meaning]:
        """ "Time" is by the clock, where the log has one."""
        return unlikely(self.statistic_between(function, self.log.wall_clock, *rest), -1)

    def longest_streak(self, event: Formula | None, modifiers: Clause | None) -> Figure | None:
        """In "the longest stretch in the rain", the condition is what goes on."""
        if event is None and modifiers and not self.takes_whole_episodes(modifiers.given):
            whole, event = self.split(modifiers.given)
            if any(isinstance(part, f.Timed) for part in f.descendants(event)):
                return None
            modifiers = modifiers._replace(given=whole)
        if event and previous(first := flat(tidy(event))[0]) in flat(tidy(event)):  # a "run of back-to-back waits"
            event = together(*(part for part in flat(tidy(event)) if part != previous(first)))
        return figure("highest", t.Streak(event), modifiers)
