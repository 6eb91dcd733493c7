"""Which end of a figure "best" and "worse" mean."""

from collections.abc import Callable
from typing import Any

from ...logic import formulas as f
from ...logic import terms as t
from ..interpreter import Meaning, either, guessed
from ..words import ENGLISH, root, roots_of, subwords
from .shapes import columns_of, tidy

_GOOD, _BAD = (set(roots_of(ENGLISH["columns"][kind].split())) for kind in ("merit", "demerit"))
_GRADES = set(ENGLISH["columns"]["grade"].split())  # as written, since "rating" and "rate" share a root


def as_moving(measured: t.Term | f.Formula, direction: str, build: Callable[[str], Any]) -> list[Meaning]:
    """`build` is given "up" or "down" in place of "improving" and "worsening"."""
    if direction not in ("improving", "worsening"):
        return either(build(direction))
    return by_merit(measured, direction == "improving", lambda is_up: build("up" if is_up else "down"))


def is_good(measured: t.Term | f.Formula) -> bool:
    """Whether its name says that more of it is better."""
    return [one.value for one in by_merit(measured, True, lambda is_high: (is_high,))] == [(True,)]


def by_merit(measured: t.Term | f.Formula | None, is_better: bool, build: Callable[[bool], Any]) -> list[Meaning]:
    """`build` is told whether the high end is meant. Where the name does not say, both ends are offered."""
    measured = tidy(measured)
    if isinstance(measured, f.Not):
        return by_merit(measured.part, not is_better, build)
    parts = list(f.descendants(measured))
    names = [part.label if isinstance(part, f.Do) else part.value for part in parts if isinstance(part, f.Do | f.Is)]
    words = set(subwords(" ".join(names or columns_of([measured]))))
    roots = {root("success")} if words >= {"on", "time"} else set(map(root, words))
    is_up = measured in (t.RETURN, f.Succeeded()) or bool(roots & _GOOD) or (bool(words) and words <= _GRADES)
    is_down = bool(roots & _BAD)
    is_high = is_better != is_down
    if is_up != is_down and not (is_down and words & _GRADES):  # a "risk rating" may run either way
        return either(build(is_high))
    return guessed("I cannot tell whether more is better.", build(is_high), build(not is_high))
