"""What holds of an action's arguments whenever an action of its family is taken."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ... import bits
from ...bits import Array
from ...log.columns import Flags
from ...log.log import Log
from ...log.steps import Steps
from ...logic.formulas import Do
from ..objects import SEPARATORS, objects_of

_ATOM = re.compile(r"[^()]+\(([^()]*)\)")
_VARIABLES = "xyzuvw"


class Lifted(NamedTuple):
    """`pick-up(x, y)` happens only with `on(x y)` and `clear(x)`, and never with `wet(x)`."""

    action: str
    facts: tuple[str, ...]
    denied: tuple[str, ...]  # only those that the facts leave open
    steps: int


class _Member(NamedTuple):
    head: str
    arguments: tuple[str, ...]
    rows: Array


# A fluent's name in pieces, with the place of an argument of the action where that object stood.
Schema = tuple[str | int, ...]


def lift(log: Log, action: Do, among: Array) -> Lifted | None:
    """None unless the action is a family that occurs `among` these steps, and something holds of its arguments."""
    steps = log.steps
    flags = {name: cells for name in steps.state if isinstance(cells := steps.columns[name], Flags)}
    pieces = {name: _pieces(name) for name in flags}
    objects = _objects(steps, pieces)
    taken = {name: np.flatnonzero(among & steps.action.among([name])) for name in _occurring(steps, action, among)}
    members = [_Member(*_split(name, objects), rows) for name, rows in taken.items()]
    arity = min((len(member.arguments) for member in members), default=0)
    if action.names == (action.label,) or not 0 < arity <= len(_VARIABLES):
        return None
    schemas = dict.fromkeys(_schemas(pieces, objects, [member.arguments[:arity] for member in members]))

    def true(schema: Schema, member: _Member) -> Array:
        """A fluent that the log never lists is false."""
        cells = flags.get(_filled(schema, member.arguments))
        return np.zeros(len(steps), bool) if cells is None else cells.true

    def is_false(schema: Schema, member: _Member) -> bool:
        cells = flags.get(_filled(schema, member.arguments))
        return cells is None or bool((cells.take(member.rows).as_numbers().values == 0).all())

    facts = [schema for schema in schemas if all(true(schema, member)[member.rows].all() for member in members)]
    facts = [schema for schema in facts if _has_arguments(schema) or not true(schema, members[0])[among].all()]
    never = [schema for schema in schemas if all(is_false(schema, member) for member in members)]
    denied: dict[Schema, None] = {}
    for member in members:
        is_possible = np.logical_and.reduce([among, *(true(schema, member) for schema in facts)])
        denied |= dict.fromkeys(schema for schema in never if (true(schema, member) & is_possible).any())
    if not any(map(_has_arguments, [*facts, *denied])):
        return None
    heads = {member.head for member in members}
    head = heads.pop() if len(heads) == 1 else action.label
    count = steps.total(among & steps.action.among(action.names))
    return Lifted(f"{head}({', '.join(_VARIABLES[:arity])})", _said(facts), _said(denied), count)


def _occurring(steps: Steps, action: Do, among: Array) -> list[str]:
    codes = bits.distinct(steps.action.codes[among & steps.action.among(action.names)])
    return [steps.action.names[code] for code in codes.tolist()]


def _pieces(name: str) -> list[str]:
    """A fluent's predicate, then a separator and a word in turn. Inside brackets, a word may have underscores."""
    return re.split(r"([\s(),]+)" if _ATOM.fullmatch(name) else f"({SEPARATORS})", name)


def _objects(steps: Steps, pieces: Mapping[str, list[str]]) -> set[str]:
    """What stands in a fluent's brackets; or, in a name such as `on_a_b`, a word that actions have too."""
    in_actions = {word for name in steps.action.names for word in objects_of(name)}
    return {
        word for name, parts in pieces.items() for word in parts[2::2] if word in in_actions or _ATOM.fullmatch(name)
    } - {""}


def _split(action: str, objects: Collection[str]) -> tuple[str, tuple[str, ...]]:
    """`put_down_room_1` is `put_down` of `room_1`, if that is an object."""
    head, arguments = action.rstrip(") "), []
    while gap := next((gap for gap in re.finditer(SEPARATORS, head) if head[gap.end() :] in objects), None):
        arguments.append(head[gap.end() :])
        head = head[: gap.start()]
    return head, tuple(reversed(arguments))


def _schemas(
    pieces: Mapping[str, list[str]], objects: Collection[str], bindings: list[tuple[str, ...]]
) -> Iterator[Schema]:
    """Each fluent that has no objects but the arguments of one action."""
    by_objects: dict[frozenset[str], list[list[str]]] = {}
    for parts in pieces.values():
        by_objects.setdefault(frozenset(word for word in parts[2::2] if word in objects), []).append(parts)
    for arguments in bindings:
        subsets = [frozenset[str]()]
        for argument in dict.fromkeys(arguments):
            subsets += [subset | {argument} for subset in subsets]
        for parts in (parts for subset in subsets for parts in by_objects.get(subset, [])):
            yield (parts[0], *(arguments.index(part) if part in arguments else part for part in parts[1:]))


def _filled(schema: Schema, arguments: str | tuple[str, ...]) -> str:
    return "".join(part if isinstance(part, str) else arguments[part] for part in schema)


def _has_arguments(schema: Schema) -> bool:
    return any(isinstance(part, int) for part in schema)


def _said(schemas: Collection[Schema]) -> tuple[str, ...]:
    """Those about most arguments first."""

    def order(schema: Schema) -> tuple[int, list[int], str]:
        places = [part for part in schema if isinstance(part, int)]
        return -len(places), places, _filled(schema, _VARIABLES)

    return tuple(_filled(schema, _VARIABLES) for schema in sorted(schemas, key=order))
