"""Questions about the log as a whole, which take only a scope."""

from collections.abc import Callable

from ...logic import queries as q
from ...logic.formulas import Formula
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

    def inconsistency(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, q.Inconsistency)

    def is_inconsistent(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Inconsistency(scope, True))

    def is_consistent(self, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Inconsistency(scope, False))

    def sequences(self, length: int | None, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences(scope=scope, length=length))

    def usual_sequences(self, modifiers: Clause | None) -> q.Query | None:
        return self.sequences(None, modifiers)

    def lead_up(self, length: int | None, event: Formula, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences("before", event, scope, length))

    def follow_on(self, length: int | None, event: Formula, modifiers: Clause | None) -> q.Query | None:
        return self._in(modifiers, lambda scope: q.Sequences("after", event, scope, length))

    def _in(self, modifiers: Clause | None, build: Callable[[Formula], q.Query]) -> q.Query | None:
        scope = self.scope(modifiers and modifiers.without("ever"))
        return None if scope is None else build(scope)
