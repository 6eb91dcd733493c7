"""Questions about the log as a whole, which take only a scope."""

from collections.abc import Callable

from ...logic import queries as q
from ...logic.formulas import Do, Formula
from ..forest import Meaning, guessed
from .builder import Builder
from .clause import Clause


class LogQuestions(Builder):
    def describe(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Describe("log", scope))

    def trace(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, q.Trace)

    def audit(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, q.Audit)

    def went_wrong(self, modifiers: Clause | None) -> q.Query | None:
        return self.audit(modifiers)

    def anything_odd(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "all", True))

    def nothing_odd(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "all", False))

    def where_loops(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "loops"))

    def loops(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "loops", True))

    def never_loops(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "loops", False))

    def exceptions(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "exceptions"))

    def any_exceptions(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "exceptions", True))

    def no_exceptions(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Audit(scope, "exceptions", False))

    def behaviour_changes(self) -> list[Meaning]:
        """Each action has its own trend, and the audit looks for a change in any."""
        trends = (q.Trend(q.Count(Do.one(name))) for name in self.steps.action.names[:2])
        return guessed("Ask about one action, or let the audit look at all.", q.Audit(expects=True), *trends)

    def inconsistency(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, q.Inconsistency)

    def is_inconsistent(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Inconsistency(scope, True))

    def is_consistent(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Inconsistency(scope, False))

    def sequences(self, length: float | None, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences(scope=scope, length=int(length) if length else None))

    def usual_sequences(self, modifiers: Clause | None) -> q.Query | None:
        return self.sequences(None, modifiers)

    def lead_up(self, length: float | None, event: Formula, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences("before", event, scope, int(length) if length else None))

    def follow_on(self, length: float | None, event: Formula, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences("after", event, scope, int(length) if length else None))

    def _in(self, modifiers: Clause | None, build: Callable[[Formula], q.Query]) -> q.Query | None:
        scope = self.scope(modifiers and modifiers.without("ever"))
        return None if scope is None else build(scope)
