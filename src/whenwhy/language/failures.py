"""What it is for one call of a tool to fail, in a log that has a row for each."""

import re

from ..log.columns import Flags, Labels
from ..log.steps import Role, Steps
from ..logic import formulas as f
from ..logic import terms as t
from ..readers.history import CALL_FAILED
from ..readers.naming import plain
from ..readers.roles.signs import TOOL

_OF_A_CALL = "((tool|call|is)_)?"
_WELL = "ok|success|succeeded"
_BADLY = r".*(error|fail|time_?out|timed_out|limited|denied|invalid|not_found).*"


def failure_of_a_call(steps: Steps) -> f.Formula | None:
    """None unless one column says so plainly. A status such as `skipped` is neither a success nor a failure."""
    if CALL_FAILED in steps.columns:
        return f.Flag(CALL_FAILED)
    if not any(re.fullmatch(TOOL, plain(name)) for name in steps.having_role(Role.ACTION)):
        return None
    found = [failure for name in steps.having_role(Role.OUTCOME) if (failure := _failure_in(steps, name))]
    return found[0] if len(found) == 1 else None


def _failure_in(steps: Steps, name: str) -> f.Formula | None:
    cells = steps.columns[name]
    if isinstance(cells, Flags) and re.fullmatch(f"{_OF_A_CALL}(error|failed)", plain(name)):
        return f.Flag(name)
    if isinstance(cells, Flags) and re.fullmatch(f"{_OF_A_CALL}({_WELL})", plain(name)):
        return f.Not(f.Flag(name))
    if not isinstance(cells, Labels) or not re.fullmatch(f"{_OF_A_CALL}status", plain(name)):
        return None
    well = [value for value in cells.names if not re.fullmatch(_BADLY, plain(value))]
    return f.Not(f.Is(t.Column(name), well[0])) if len(well) == 1 and re.fullmatch(_WELL, plain(well[0])) else None
