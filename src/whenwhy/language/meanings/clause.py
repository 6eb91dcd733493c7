"""A clause: what the words of a question say, before it is known what is asked of it.

Nothing in a clause may be dropped. Whoever turns one into a query takes the parts that it understands, and gives no
meaning if `is_only` finds another.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Order

# Marks of how a thing was said, which ask for nothing.
_GRAMMATICAL = frozenset(
    {
        "copula",
        "possession",
        "can",
        "agent",
        "active",
        "passive",
        "object",
        "described",
        "happens",
        "verbless",
        "named",
        "outcome",
        "per",
        "nominal",
        "whenever",
        "consumed",
        "merely",
        "keeps",
        "tally",
        "placed",
    }
)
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


def merge(*clauses: Clause | None) -> Clause | None:
    """None if two of them say the same kind of thing, where one would be lost."""
    merged: list[Any] = list(EMPTY)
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


def together(*parts: Formula) -> Formula:
    """A conjunction that keeps the asker's grouping, which tells what an episode must have at a single step."""
    said = tuple(part for part in parts if part != TRUE)
    return said[0] if len(said) == 1 else f.And(said)


def flat(formula: Formula) -> tuple[Formula, ...]:
    """Its conjuncts, however they are grouped."""
    if isinstance(formula, f.And):
        return tuple(inner for part in formula.parts for inner in flat(part))
    return (formula,)


def is_deed(formula: Formula | None) -> bool:
    """Whether it says what the action is at this step."""
    return formula is not None and any(isinstance(atom, f.Do) for atom in f.atoms(formula))


def is_tally(formula: Formula) -> bool:
    """Whether it says how many times something happens in an episode."""
    return any(isinstance(getattr(atom, "term", None), t.Times) for atom in f.atoms(formula))


def is_impossible(facts: Iterable[Formula]) -> bool:
    """Whether they give one step two actions, or a category two values: "students and retirees" are not one person."""
    parts = {part for fact in facts for part in flat(fact)}
    values = [part.term for part in parts if isinstance(part, f.Is)]
    deeds = [set(part.names) for part in parts if isinstance(part, f.Do)]
    return len(set(values)) < len(values) or (len(deeds) > 1 and not set.intersection(*deeds))


def columns_of(values: Iterable[object]) -> set[str]:
    found = set()
    for part in f.descendants(tuple(values)):
        match part:
            case t.Column(name) | f.Flag(name) | f.Missing(name) | f.Contains(name) | t.Builtin(name):
                found.add(name)
    return found
