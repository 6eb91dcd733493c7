"""One query being evaluated: its counts, and the steps behind them."""

from functools import cached_property

from ..bits import Array
from ..circuit.compiled import Compiled
from ..log.evaluation import holds
from ..logic.formulas import TRUE, Formula
from ..logic.queries import Unit
from .extent import Extent


class Inquiry:
    """The masks over the steps are worked out only where an answer needs them."""

    def __init__(
        self, compiled: Compiled, subject: Formula = TRUE, scope: Formula = TRUE, unit: Unit = "steps"
    ) -> None:
        self.compiled, self.subject, self.scope, self.unit = compiled, subject, scope, unit
        self.log, self.steps = compiled.log, compiled.log.steps
        self.extent = Extent(compiled, subject, scope, unit)
        if unit == "episodes":
            self.steps.require_episodes()

    @cached_property
    def in_scope(self) -> Array:
        return holds(self.steps, self.scope)

    @cached_property
    def in_subject(self) -> Array:
        return holds(self.steps, self.subject)

    @cached_property
    def in_matches(self) -> Array:
        matches: Array = self.in_scope & self.in_subject
        return matches
