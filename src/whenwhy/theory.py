"""The paper's operation: a theory conditioned on some assumptions."""

from functools import cached_property
from typing import TYPE_CHECKING

from .bits import Array
from .circuit.circuit import Size
from .circuit.compiled import Compiled
from .circuit.conditions import add_clauses
from .circuit.encoding import to_cnf
from .errors import WhenwhyError
from .limits import DRAWN_MODELS
from .logic.formulas import TRUE, Formula, all_of
from .logic.phrasing import Phrasing
from .render.blocks import Block, Lines, Paragraph
from .render.text import to_text
from .render.voice import counted

if TYPE_CHECKING:
    import networkx
    from pysat.formula import CNF

    from .render.drawing.drawing import Drawing
    from .render.exports import NnfNode

FORMATS = ("dimacs", "nnf", "dot", "graphml")


class Theory:
    """The policy's theory conjoined with a condition. Everything is worked out on first use.

    `models`, `counts` and `likelihoods` are the theory's, so under IMP they include unseen states.
    `steps` and `step_likelihoods` are always of the log.
    """

    def __init__(self, compiled: Compiled, phrasing: Phrasing, condition: Formula | list[int]) -> None:
        """A condition that is already a list of the circuit's literals is counted with no further ado."""
        self._compiled, self.phrasing, self._condition = compiled, phrasing, condition
        self.names = compiled.log.cases.names

    @property
    def given(self) -> Formula:
        if isinstance(self._condition, list):
            return all_of(map(self._compiled.log.cases.literal, self._condition))
        return self._condition

    def __repr__(self) -> str:
        return f"<Theory: {counted(self.models, 'model')}, {counted(self.steps, 'step')}>"

    @cached_property
    def _counts(self) -> tuple[int, Array]:
        if isinstance(self._condition, list):
            return self._compiled.theory.count(self._condition)
        return self._compiled.allowed(self._condition)

    @cached_property
    def _step_counts(self) -> tuple[int, Array]:
        return self._compiled.seen(self.given, in_steps=True)

    @property
    def models(self) -> int:
        return self._counts[0]

    @property
    def steps(self) -> int:
        return self._step_counts[0]

    @property
    def size(self) -> Size:
        """The nodes and edges of the circuit that counts."""
        return self._compiled.theory.size

    @property
    def counts(self) -> dict[str, int]:
        """For each varying fluent and used action, the models in which it is true."""
        return dict(zip(self.names, self._counts[1].tolist(), strict=True))

    @property
    def likelihoods(self) -> dict[str, float]:
        """`counts` as shares of `models`; empty if there are none."""
        return self._shares(*self._counts)

    @property
    def step_likelihoods(self) -> dict[str, float]:
        return self._shares(*self._step_counts)

    def _shares(self, total: int, counts: Array) -> dict[str, float]:
        return dict(zip(self.names, (counts / total).tolist(), strict=True)) if total else {}

    @cached_property
    def nodes(self) -> "tuple[NnfNode, ...]":
        """The simplified d-DNNF: children before parents, root last. Variable `v` is `names[v - 1]`."""
        from .render.exports import to_nodes

        return to_nodes(*self._compiled.simplified(self.given))

    def to_networkx(self) -> "networkx.DiGraph[int]":
        """Edges run from parent to child, and `graph.graph["root"]` is the root."""
        from .render.exports import to_networkx

        return to_networkx(self.nodes, self.names)

    def to_cnf(self) -> "CNF":
        """The paper's encoding. Every auxiliary variable is defined, so the CNF has `models` models."""
        cnf = to_cnf(self._compiled.log.cases, self._compiled.encoding)
        if self.given != TRUE:
            add_clauses(self._compiled.log.cases, self.given, cnf)
        return cnf

    def export(self, to: str) -> str:
        from .render import exports

        if to not in FORMATS:
            raise WhenwhyError(f"unknown format {to!r}: use {', '.join(FORMATS)}")
        if to == "dimacs":
            return exports.to_dimacs(self.to_cnf(), self.names)
        if to == "nnf":
            return exports.to_c2d(self.nodes, len(self.names))
        return (exports.to_dot if to == "dot" else exports.to_graphml)(self.nodes, self.names)

    @cached_property
    def drawing(self) -> "Drawing | None":
        """None where there are too many models to draw promptly."""
        from .render.drawing.drawing import Drawing

        if self._compiled.seen(self.given)[0] > DRAWN_MODELS:
            return None
        return Drawing(self._compiled, self.phrasing, *self._compiled.simplified(self.given))

    def outline(self, lines: int | None = 24) -> str:
        return to_text(self.outline_blocks(lines))

    def outline_blocks(self, lines: int | None = 24) -> list[Block]:
        condition = f" when {self.phrasing.formula(self.given)}" if self.given != TRUE else ""
        lead = f"The theory{condition} has {counted(self.models, 'model')}"
        if self.drawing is None:
            return [Paragraph(f"{lead}, too many to outline. Add a condition, or use whenwhy export.")]
        return [Paragraph(lead + ":"), Lines(list(self.drawing.outline(lines)))]

    def figure(self) -> list[Block]:
        if self.drawing is None or self.models < 2:
            return []
        return [self.drawing.figure()]
