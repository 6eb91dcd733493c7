"""PDDL trajectories: `(:trajectory (:state (clear a) ...) (:action (pick a)) ... (:state ...))`."""

import re
import sys
from functools import cache
from typing import Any

from ..errors import LogError
from .table import Table
from .traces import Trace, Traces, as_table

# A run of plain atoms is one token, since most of a file is such runs and they repeat.
_TOKEN = re.compile(r"\((:state|:init)((?:\s*+\(\s*+[^\s()][^()]*+\))++)|[()\n]|[^\s()]+")
_STATES, _ACTIONS = (":state", ":init"), (":action", "operator:", ":operator")


def read(text: str) -> Table:
    """Names follow the paper's: the fluent `on(a b)` and the action `stack_a_b`."""
    episodes: list[Trace] = []
    forms = _parse(re.sub(";.*", "", "\n".join(text.lower().splitlines())))
    fluents_of = cache(_fluents)
    is_bare = all(form[1:2] != [":trajectory"] and form[1:2] != ["trajectory"] for form in forms)
    if is_bare and len(forms) == 1 and forms[0][1:] and isinstance(forms[0][1], list):
        forms = forms[0][1:]
    for trajectory in [[1, "", *forms]] if is_bare else forms:
        states: list[list[str]] = []
        actions: list[str] = []
        for form in trajectory[2:]:
            if not isinstance(form, list) or len(form) < 2:
                raise LogError(f"line {trajectory[0]}: expected (:state ...) or (:action ...) in the trajectory")
            line, head, *body = form
            if head in _STATES and len(states) == len(actions):
                runs = (atom if isinstance(atom, tuple) else _run(atom, line) for atom in body)
                states.append([fluent for run in runs for fluent in fluents_of(*run)])
            elif head in _ACTIONS and len(states) > len(actions):
                (words, *extra) = _atoms(body if body and isinstance(body[0], list) else [[line, *body]], line)
                if extra:
                    raise LogError(f"line {line}: a step has one action, and this has {len(extra) + 1}")
                actions.append("_".join(words))
            elif head != ":objects":
                wanted = "(:state ...)" if len(states) == len(actions) else "(:action ...)"
                raise LogError(f"line {line}: expected {wanted}")
        episodes.append(Trace(str(len(episodes)), states, actions))
    return as_table(Traces(episodes))


def _run(form: Any, line: int) -> tuple[str]:
    """An atom that stands apart from a run, written as one. A negated atom is simply not true."""
    is_negated = isinstance(form, list) and form[1:2] == ["not"]
    return ("" if is_negated else f"({' '.join(_atoms([form], line)[0])})",)


def _fluents(run: str) -> list[str]:
    atoms = (atom.split() for atom in re.findall(r"\(([^()]*)\)", run))
    return [sys.intern(f"{name}({' '.join(objects)})") for name, *objects in atoms if name != "not"]


def _atoms(forms: list[Any], line: int) -> list[list[str]]:
    for form in forms:
        if not isinstance(form, list) or len(form) < 2 or not all(isinstance(word, str) for word in form[1:]):
            raise LogError(f"line {line}: expected ground atoms such as (on a b), with no numbers or nested terms")
    return [form[1:] for form in forms]


def _parse(text: str) -> list[Any]:
    """The top-level forms, as nested lists that each begin with their line number."""
    stack: list[list[Any]] = [[]]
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
