"""Building formulas while a question is read, and their normal form once it has been.

Until then their grouping is the asker's. A conjunction of one part holds at a single step, and a bare `Not` is a "not"
that was said, so that "an episode with no refund" differs from "an episode with a step that is no refund".
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeGuard

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.node import Node
from ...logic.phrasing import is_adverbial
from ...logic.queries import Order

STEPS_SO_FAR = t.Times(TRUE, so_far=True)
_RELATIONS: dict[Order, f.Relation] = {"<": "<", "<=": "<=", "=": "=", ">=": "<", ">": "<=", "!=": "="}


def together(*parts: Formula) -> Formula:
    said = tuple(part for part in parts if part != TRUE)
    return said[0] if len(said) == 1 else f.And(said)


def one_step(*parts: Formula) -> Formula:
    """Things that hold at the same step, so that `lift` does not take them apart."""
    said = [part for part in parts if part != TRUE]
    return f.And((together(*said),)) if len(said) > 1 else together(*said)


def apart(formula: Formula) -> Formula:
    """Something that `lift` takes by itself, whatever stands beside it."""
    return f.Or((formula,))


def flat(formula: Formula) -> tuple[Formula, ...]:
    """Its conjuncts, however they are grouped."""
    if isinstance(formula, f.And):
        return tuple(inner for part in formula.parts for inner in flat(part))
    return (formula,)


def partition(formula: Formula, test: Callable[[Formula], bool]) -> tuple[Formula, Formula]:
    """The conjuncts that pass a test, and the others."""
    passing = [part for part in flat(formula) if test(part)]
    return together(*passing), together(*(part for part in flat(formula) if part not in passing))


def sometime(formula: Formula) -> Formula:
    return formula if formula == TRUE else f.Timed("sometime", formula)


def previous(formula: Formula) -> Formula:
    return f.Timed("previous", formula)


def not_yet(formula: Formula) -> Formula:
    return f.Not(f.Timed("earlier", formula))


def first_time(formula: Formula) -> Formula:
    return f.And((formula, not_yet(formula)))


def elapsed(clock: t.Clock) -> t.Term:
    """Since the episode began."""
    return STEPS_SO_FAR if clock == "steps" else t.Since(f.FIRST, clock)


def compare(term: t.Term, order: Order, value: float | t.Term) -> Formula:
    relation = _RELATIONS[order]
    atom = f.Compare(term, relation, value) if isinstance(value, float | int) else f.Relate(term, relation, value)
    return atom if relation == order else f.And((f.Not(atom),))


def is_after(formula: Formula) -> TypeGuard[f.Timed]:
    return isinstance(formula, f.Timed) and formula.when == "previous"


def at_this_step(term: t.Term, scope: Formula) -> t.Term:
    """The "next" action after something is that of the step that follows it, and not of the one after that."""
    is_next = isinstance(term, t.Shifted) and term.offset > 0 and any(map(is_after, flat(scope)))
    return term.term if isinstance(term, t.Shifted) and is_next else term


def is_deed(formula: Formula | None) -> bool:
    """Whether it says what the action is at this step."""
    return formula is not None and any(isinstance(atom, f.Do) for atom in f.atoms(formula))


def has_alternatives(value: object) -> bool:
    """Whether it was said with "or"."""
    return (isinstance(value, f.Or) and len(value.parts) > 1) or (isinstance(value, f.Do) and " or " in value.label)


def is_tally(formula: Formula) -> bool:
    """Whether it says how many times something happens in an episode."""
    return any(isinstance(atom, f.Compare) and isinstance(atom.term, t.Times) for atom in f.atoms(formula))


def is_a_length(formula: Formula | None) -> bool:
    """Whether it says how long an episode is."""
    return formula is not None and any(isinstance(getattr(atom, "term", None), t.Length) for atom in f.atoms(formula))


def is_impossible(facts: Iterable[Formula]) -> bool:
    """Whether they give one step two actions or both ends, or a category two values, as "students and retirees" do."""
    parts = {part for fact in facts for part in flat(fact)}
    values = [part.term for part in parts if isinstance(part, f.Is)]
    deeds = [set(part.names) for part in parts if isinstance(part, f.Do)]
    sides = {part.when for part in parts if isinstance(part, f.Timed)}
    are_two_steps = f.FIRST in parts and (f.LAST in parts or not sides.isdisjoint(("previous", "earlier")))
    return are_two_steps or len(set(values)) < len(values) or (len(deeds) > 1 and not set.intersection(*deeds))


def columns_of(values: Iterable[object]) -> set[str]:
    """The names of the columns and built-in terms in some formulas or terms."""
    found = set()
    for part in f.descendants(tuple(values)):
        match part:
            case t.Column(name) | f.Flag(name) | f.Missing(name) | f.Contains(name) | t.Builtin(name):
                found.add(name)
    return found


def renamed(value: Any, columns: Mapping[str, str]) -> Any:
    match value:
        case t.Column(name) | f.Flag(name):
            return type(value)(columns[name])
        case _:
            return _mapped(value, lambda part: renamed(part, columns))


def substituted(value: Any, old: object, new: object) -> Any:
    return new if value == old else _mapped(value, lambda part: substituted(part, old, new))


def tidy(value: Any) -> Any:
    """A query, formula or term in its one normal form: flat, without double negations, in the order of its reading."""
    value = _mapped(value, tidy)
    match value:
        case f.Not(part):
            return f.negate(part)
        case f.And(parts):
            return f.all_of(sorted(f.conjuncts(f.all_of(parts)), key=is_adverbial))
        case f.Or(parts):
            return f.any_of(parts)
        case _:
            return value


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, f.Do):
        return value
    if isinstance(value, tuple):
        return tuple(map(change, value))
    return type(value)(*map(change, vars(value).values())) if isinstance(value, Node) else value


def is_a_place(formula: Formula) -> bool:
    """Whether it names an episode or a step."""
    return isinstance(formula, f.Is | f.Compare) and formula.term in (t.EPISODE, t.STEP)
