"""A clause: what the words of a question say, before it is known what is asked of it.

Nothing in a clause may be dropped. Whoever turns one into a query takes the parts that it understands, and gives no
meaning if `is_only` finds another.
"""

from typing import Any, NamedTuple

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Order
from ..interpreter import Meaning
from .shapes import together

# Marks of how a thing was said, which ask for nothing.
_SAID = """active afterwards agent ahead all another anyone arrives article at_large at_least_once bare beforehand
begins can caused consumed copula crosses deadline described each_step ending ends examples finite from_start gained
happens headless infinitive just keeps lacking lasting lastly located named nominal numbered object obliged
of_an_episode of_results once outcome passive per placed possession single sized soon spent stays subjectless tallied
tally typical unsure until verbless whenever with without"""
_GRAMMATICAL = frozenset(_SAID.split())
_CONJOINED = ("group", "given", "setting", "history", "also")


class Clause(NamedTuple):
    main: Formula | None = None  # what the verb says
    group: Formula = TRUE  # what the nouns say: "Are STUDENTS declined?"
    given: Formula = TRUE  # the conditions
    setting: Formula = TRUE  # those in front of the question, which "only" and "than" leave alone
    history: Formula = TRUE  # what the verb implies of earlier steps, as in "switch to X"
    also: Formula = TRUE  # "... AND the way is open"
    only_if: Formula | None = None
    before: f.Timed | None = None  # "X before Y" holds Y, and whether it is "next" or only "later"
    noun: str | None = None  # "steps", "episodes", or "cases", which are episodes where there are any
    among: str | None = None  # the noun of a phrase such as "among failed episodes"
    marks: frozenset[str] = frozenset()  # what small words add: "never", "every", "most", ...
    topics: frozenset[str] = frozenset()  # roots of nouns that must belong to a name in the clause
    by: t.Term | None = None
    often: tuple[Order, float] | None = None  # a share
    times: tuple[Order, float] | None = None
    total: tuple[Order, float] | None = None  # "MORE THAN 50 episodes fail"
    streak: tuple[Order, float] | None = None
    rival: "Clause | None" = None  # after "than"
    size: int | None = None
    clock: t.Clock | None = None

    def has(self, *marks: str) -> bool:
        return not self.marks.isdisjoint(marks)

    @property
    def is_perfect(self) -> bool:
        """As in "you have verified"."""
        return self.has("possession") and self.has("active", "passive")

    def marked(self, *marks: str) -> "Clause":
        return self._replace(marks=self.marks.union(marks))

    def without(self, *marks: str) -> "Clause":
        return self._replace(marks=self.marks.difference(marks))

    def is_only(self, *allowed: str) -> bool:
        """Whether it has nothing but a verb, nouns and conditions, and the marks and fields that are allowed."""
        rest = (name for name in _OPTIONAL if getattr(self, name) != getattr(EMPTY, name))
        return (self.marks - _GRAMMATICAL).union(rest).issubset(allowed)


EMPTY = Clause()
_OPTIONAL = [
    name for name in Clause._fields if name not in ("main", "group", "given", "setting", "noun", "among", "marks")
]


def marked(*marks: str) -> Clause:
    return Clause(marks=frozenset(marks))


def each_marked(meanings: list[Meaning], mark: str) -> list[Meaning]:
    return [meaning._replace(value=meaning.value.marked(mark)) for meaning in meanings]


def merge(*clauses: Clause | None) -> Clause | None:
    """None if two of them say the same kind of thing, where one would be lost."""
    merged: list[Any] = list(EMPTY)
    value: Any
    for clause in clauses:
        for index, (name, value) in enumerate(zip(Clause._fields, clause or (), strict=False)):
            known = merged[index]
            if value is EMPTY[index]:
                continue
            if known is EMPTY[index]:
                merged[index] = value
            elif name in _CONJOINED:
                if known == value:
                    return None
                merged[index] = together(known, value)
            elif name in ("marks", "topics"):
                if (known & value) - _GRAMMATICAL - {"ever", "always", "summed", "counted", "averaged"}:
                    return None
                merged[index] = known | value
            elif name in ("noun", "among"):
                merged[index] = value if known == "cases" or value == "episodes" else known
            else:
                return None
    return Clause(*merged)
