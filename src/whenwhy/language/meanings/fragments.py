"""What a follow-up says, before it is known what it follows."""

from typing import NamedTuple

from ...logic.queries import Unit
from ...logic.terms import Function, Term
from ..interpreter import Meaning, unlikely
from .bounds import Test
from .builder import Builder
from .clause import EMPTY, Clause, marked


class Fragment(NamedTuple):
    kind: str | None  # the kind of question to ask now, if it changes
    change: Clause
    is_added: bool = False  # to the earlier conditions, rather than in their place
    unit: Unit | None = None
    function: Function | None = None
    bound: Test | None = None


class Fragments(Builder):
    def asked_again(self, kind: str, modifiers: Clause | None) -> Fragment:
        return Fragment(kind, modifiers or EMPTY, is_added=True)

    def counted_again(self, kind: str, noun: str) -> list[Meaning]:
        """ "In how many episodes?" is sooner about the last answer than about the whole log."""
        unit: Unit = "episodes" if noun != "steps" and self.log.has_episodes else "steps"
        return unlikely(Fragment(kind, EMPTY, unit=unit), -10)

    def times_again(self) -> list[Meaning]:
        return self.counted_again("how_many", "steps")

    def other_function(self, function: Function) -> Fragment:
        return Fragment(None, EMPTY, function=function)

    def other_bound(self, bound: Test) -> list[Meaning]:
        return unlikely(Fragment(None, EMPTY, bound=bound), -10)

    def for_the_rest(self) -> list[Meaning]:
        return unlikely(Fragment("rest", EMPTY), -10)

    def only_there(self, change: Clause) -> list[Meaning]:
        return unlikely(self.as_well(change), -20) if change.is_only() else []

    def other_term(self, term: Term) -> Clause:
        return marked("term")._replace(by=term)

    def instead(self, change: Clause) -> Fragment:
        return Fragment(None, change)

    def as_well(self, change: Clause) -> Fragment:
        return Fragment(None, change, is_added=True)
