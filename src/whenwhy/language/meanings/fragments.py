"""What a follow-up says, before it is known what it follows."""

from typing import NamedTuple

from ...logic.terms import Term
from .builder import Builder
from .clause import EMPTY, Clause, marked


class Fragment(NamedTuple):
    kind: str | None  # the kind of question to ask now, if it changes
    change: Clause
    is_added: bool = False  # to the earlier conditions, rather than in their place


class Fragments(Builder):
    def asked_again(self, kind: str, modifiers: Clause | None) -> Fragment:
        return Fragment(kind, modifiers or EMPTY, is_added=True)

    def other_term(self, term: Term) -> Clause:
        return marked("term")._replace(by=term)

    def instead(self, change: Clause) -> Fragment:
        return Fragment(None, change)

    def as_well(self, change: Clause) -> Fragment:
        return Fragment(None, change, is_added=True)
