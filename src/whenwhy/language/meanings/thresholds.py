"""Which groups have a figure above or below a bound, and how many do."""

from dataclasses import replace

from ...log.columns import Labels
from ...logic import queries as q
from ...logic import terms as t
from ..interpreter import Meaning, unlikely
from .bounds import Bound, Quantity, Test
from .builder import Builder
from .clause import Clause
from .comparisons import bounded
from .measuring import Figure, Measuring

_PREFERRED = -14  # to a reading that puts the bound on each step, or on each episode


class Thresholds(Builder):
    def groups_with(
        self, is_counted: bool, by: t.Term, helpers: Clause | None, asked: Figure, test: Test, modifiers: Clause | None
    ) -> list[Meaning]:
        """ "Which tools have a mean latency above 2 s?" Episodes have figures of their own, which are conditions."""
        is_a_group = self.log.kind_of(by) is Labels or getattr(by, "name", "") in self.log.unmarked_keys.values()
        grouped = asked.extended(helpers, modifiers, Clause(by=by).marked("of_results"))
        if not is_a_group or by in (t.EPISODE, t.STATE) or grouped is None or grouped.function is None:
            return []
        measure = Measuring(self.log).measure(grouped)
        comparison = bounded(self.log, replace(measure, by=None), test) if getattr(measure, "by", None) == by else None
        if comparison is None or not isinstance(comparison.other, float):
            return []
        return unlikely(q.Having(measure, comparison.order, comparison.other, is_counted), _PREFERRED)

    def groups_at(self, is_counted: bool, by: t.Term, asked: Figure, test: Test) -> list[Meaning]:
        return self.groups_with(is_counted, by, None, asked, test, None)

    def groups_not_at(self, is_counted: bool, by: t.Term, asked: Figure, quantity: Quantity) -> list[Meaning]:
        return self.groups_at(is_counted, by, asked, Bound("!=", quantity))

    def groups_with_so_many(
        self, is_counted: bool, by: t.Term, helpers: Clause | None, test: Test, counted: Figure
    ) -> list[Meaning]:
        """ "How many employees have more than 30 claims?" """
        return self.groups_with(is_counted, by, helpers, counted, test, None) if counted.term is None else []
