"""Terms: things that have a value at every step. A term about an episode has the same value at each of its steps."""

from typing import TYPE_CHECKING, Literal, get_args

from .node import Node

if TYPE_CHECKING:
    from .formulas import Formula

Clock = Literal["steps", "seconds", "minutes", "hours", "days", "weeks"]
PeriodName = Literal["weekday", "date", "month", "quarter", "year"]


class Percentile(Node):
    rank: int

    def __str__(self) -> str:
        return f"{ordinal(self.rank)} percentile"


Function = Literal["mean", "median", "total", "lowest", "highest", "range", "deviation", "distinct"] | Percentile


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 not in (11, 12, 13) else None
    return f"{number}{ending or 'th'}"


class Column(Node):
    name: str


class Builtin(Node):
    """What every log has, whatever its columns.

    "step" is the log's own number for it, and "state" all the state columns together. "episode" (its name), "return",
    "ending" and "log" belong to the episode. A period is that of its timestamp, in UTC.
    """

    name: Literal["action", "state", "step", "episode", "return", "ending", "log"] | PeriodName


class Length(Node):
    """The episode's, in steps or from its first timestamp to its last."""

    clock: Clock = "steps"


class Argument(Node):
    """What fills the `*` in the one action, or the one true fluent, that fits a pattern such as `vehicle-at(*)`."""

    pattern: str


class Linear(Node):
    """A weighted sum of columns."""

    parts: tuple[tuple[float, str], ...]


class Times(Node):
    """The steps of the episode at which a formula holds: all of them, or those up to and including this one."""

    formula: "Formula"
    so_far: bool = False


class Since(Node):
    """The time since the latest earlier step at which a formula held. Missing if there was none.

    That since the first step is 0 at the first step itself.
    """

    formula: "Formula"
    clock: Clock = "steps"


class Streak(Node):
    """The steps in a row, ending with this one, at which a formula holds. Without one, that have this action."""

    formula: "Formula | None" = None


class Over(Node):
    """A function of a term's values over the whole episode."""

    function: Function
    term: "Term"


class AtEdge(Node):
    """A term's value at the episode's first or last step."""

    end: Literal["opening", "closing"]
    term: "Term"


class Shifted(Node):
    """A term's value at the previous (-1) or the next (1) step. Missing past the episode's ends."""

    term: "Term"
    offset: int


class Whether(Node):
    """A formula as a column of true and false, to group or rank by."""

    formula: "Formula"


class Absolute(Node):
    term: "Term"


class Pair(Node):
    """Two terms as one, to group by both."""

    one: "Term"
    other: "Term"


Derived = Absolute | Pair | Linear | Times | Since | Streak | Over | AtEdge | Shifted | Whether
Term = Column | Builtin | Length | Argument | Derived

ACTION, STATE, STEP, EPISODE = Builtin("action"), Builtin("state"), Builtin("step"), Builtin("episode")
RETURN, ENDING, LOG = Builtin("return"), Builtin("ending"), Builtin("log")
PERIODS = WEEKDAY, DATE, MONTH, QUARTER, YEAR = tuple(map(Builtin, get_args(PeriodName)))
