"""PDDL trajectories: `(:trajectory (:state (clear a) ...) (:action (pick a)) ... (:state ...))`."""

import re
import sys
from functools import cache
from typing import Any

import numpy as np

from ...errors import LogError
from ...log.columns import Numbers
from ...log.steps import Role
from ..cells.numerals import PLAIN
from ..table import Table
from .traces import Trace, Traces, as_table

# A run of plain atoms is one token, since most of a file is such runs and they repeat.
_TOKEN = re.compile(r"\((:state|:init)((?:\s*+\(\s*+[^\s()][^()]*+\))++)|[()\n]|[^\s()]+")
_STATES, _ACTIONS = (":state", ":init"), (":action", "operator:", ":operator")
_PASSED_OVER = (":objects", ":transition_status", ":goal", ":domain", ":problem")

Form = list[Any]  # its line number, and then its words and forms
Quantities = dict[str, float]


def read(text: str) -> Table:
    """Names follow the paper's: the fluent `on(a b)`, the numeric fluent `fuel(t)` and the action `stack_a_b`."""
    forms = _parse(re.sub(";.*", "", "\n".join(text.lower().splitlines())))
    if any(form[1:2] == ["define"] for form in forms):
        raise LogError("this is a PDDL domain or problem, not a trajectory of states and actions")
    if all(form[1:2] not in ([":trajectory"], ["trajectory"]) for form in forms):
        is_wrapped = len(forms) == 1 and forms[0][1:] and isinstance(forms[0][1], list)
        forms = [[1, ":trajectory", *(forms[0][1:] if is_wrapped else forms)]]
    episodes, quantities = [], list[Quantities]()
    fluents_of = cache(_fluents)
    for number, trajectory in enumerate(forms):
        states, values, actions = _steps(trajectory)
        named = [[fluent for run in runs for fluent in fluents_of(run)] for runs in states]
        episodes.append(Trace(str(number), named, actions))
        quantities += values[: len(actions)]
    table = as_table(Traces(episodes))
    names = sorted({name for values in quantities for name in values})
    numeric = {name: Numbers(np.array([values.get(name, np.nan) for values in quantities])) for name in names}
    return table._replace(
        columns={**table.columns, **numeric}, roles={**table.roles, **dict.fromkeys(names, Role.STATE)}
    )


def _steps(trajectory: Form) -> tuple[list[list[str]], list[Quantities], list[str]]:
    """Each state's runs of atoms and its numeric fluents, and the actions."""
    states, quantities, actions = list[list[str]](), list[Quantities](), list[str]()
    for form in trajectory[2:]:
        if not isinstance(form, list) or len(form) < 2:
            raise LogError(f"line {trajectory[0]}: expected (:state ...) or (:action ...) in the trajectory")
        line, head, *body = form
        if head in _STATES and len(states) == len(actions):
            states.append([_run(atom, line) for atom in body if not _is(atom, "=", "not")])
            quantities.append(dict(_quantity(atom) for atom in body if _is(atom, "=")))
        elif head in _ACTIONS and len(states) > len(actions):
            chosen = body if body and isinstance(body[0], list) else [[line, *body]]
            if len(chosen) > 1:
                raise LogError(f"line {line}: a step has one action, and this has {len(chosen)}")
            actions.append("_".join(_words(chosen[0], line)))
        elif head not in _PASSED_OVER:
            wanted = "(:state ...)" if len(states) == len(actions) else "(:action ...)"
            raise LogError(f"line {line}: expected {wanted}")
    return states, quantities, actions


def _is(form: Any, *heads: str) -> bool:
    return isinstance(form, list) and len(form) > 1 and form[1] in heads


def _run(atom: Any, line: int) -> str:
    """An atom that stands apart from a run is written as one."""
    return atom[0] if isinstance(atom, tuple) else f"({' '.join(_words(atom, line))})"


def _quantity(form: Form) -> tuple[str, float]:
    line, _, *rest = form
    if len(rest) != 2 or not isinstance(rest[1], str) or not PLAIN.fullmatch(rest[1]):
        raise LogError(f"line {line}: expected a numeric fluent such as (= (fuel t) 1.5)")
    name, *objects = _words(rest[0], line)
    return f"{name}({' '.join(objects)})", float(rest[1])


def _fluents(run: str) -> list[str]:
    atoms = (atom.split() for atom in re.findall(r"\(([^()]*)\)", run))
    return [sys.intern(f"{name}({' '.join(objects)})") for name, *objects in atoms if name != "not"]


def _words(form: Any, line: int) -> list[str]:
    if not isinstance(form, list) or len(form) < 2 or not all(isinstance(word, str) for word in form[1:]):
        raise LogError(f"line {line}: expected ground atoms such as (on a b), with no nested terms")
    return form[1:]


def _parse(text: str) -> list[Form]:
    """The top-level forms. A run of atoms is a tuple that holds its text."""
    stack: list[Form] = [[]]
    line = 1
    for match in _TOKEN.finditer(text):
        token, head, run = match[0], *match.groups()
        if token[0] == "(":
            stack[-1].append(opened := [line, head, (run,)] if run else [line])
            stack.append(opened)
            line += token.count("\n")
        elif token == "\n":
            line += 1
        elif len(stack) == 1:
            raise LogError(f"line {line}: {token!r:.40} stands outside any bracket")
        elif token == ")":
            stack.pop()
        else:
            stack[-1].append(token)
    if len(stack) > 1:
        raise LogError(f"line {stack[-1][0]}: this bracket is never closed")
    return stack[0]
