"""A question, as it was understood."""

from typing import NamedTuple

from ..formula import Formula, conjoin, join
from ..logs.log import Comparison


class Actions(NamedTuple):
    """One action, or a family of them that counts as done when any is."""

    label: str
    names: tuple[str, ...]

    @classmethod
    def one(cls, name: str) -> "Actions":
        return cls(name, (name,))

    @property
    def formula(self) -> Formula:
        return join("or", (("do", name) for name in self.names))


class Moment(NamedTuple):
    """One logged step, and the raw row that it had."""

    episode: str
    step: int
    record: int


class Question(NamedTuple):
    kind: str
    text: str = ""
    action: Actions | None = None
    other: Actions | None = None
    fluent: Formula | None = None  # the subject, where that is a condition and not an action
    given: Formula | None = None
    moment: Moment | None = None  # stands for the whole state at that step
    # Asked in the negative ("Do you never...?"), so that a bare yes or no would mislead.
    is_inverted: bool = False
    wants_more: bool = False  # the last question again, with nothing left out
    column: str = ""  # the subject of "Does it matter?", where that is no fluent
    assumed: Formula | None = None  # the conversation's standing condition, which applies as well
    thresholds: tuple[Comparison, ...] = ()  # the tests on quantities that the formulas name
    respelled: tuple[tuple[str, str], ...] = ()  # (as typed, the log's name)
    set_aside: tuple[str, ...] = ()  # small talk

    @property
    def condition(self) -> Formula | None:
        return conjoin(self.assumed, self.given)

    def narrowed(self, other: "Question") -> "Question":
        """With another's condition as well."""
        return self._replace(given=conjoin(self.given, other.given), thresholds=self.thresholds + other.thresholds)
