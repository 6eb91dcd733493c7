"""Chooses how much of a circuit to show, as an indented outline or as a picture."""

from collections import deque
from collections.abc import Iterator, Mapping
from functools import cache

from ...circuit.circuit import FALSE, TRUE
from ...circuit.compiled import Compiled
from ...circuit.graph import Arc, Graph
from ...logic.phrasing import Phrasing
from ..blocks import Figure
from ..voice import counted, series
from .arcs import Labeller
from .diagram import Diagram, tree

_LABELS = 4  # on a line of the outline
_ARCS = 24  # in a picture, before the reader opens any node
_PAGE = (800, 640)  # pixels, which stay legible when they are shrunk to the width of A4
_CAPTION = (
    "Each path from the left is a kind of step, and all that is written along it holds there. "
    "∨, or “one of”, is a choice. A number counts the models that are folded away at that point."
)


class Drawing:
    def __init__(self, compiled: Compiled, phrasing: Phrasing, graph: Graph, root: Arc) -> None:
        self.graph, self.root = graph, root
        self.labels = cache(Labeller(compiled, phrasing, graph, root).labels)

    def outline(self, most: int | None) -> Iterator[str]:
        """With about `most` lines, or all."""
        for branch, text in self._branches(most):
            yield branch + text

    def figure(self) -> Figure:
        """A picture that fits a page, and the outline that takes its place on a narrow screen."""
        markup = self.diagram(self.fitting(*_PAGE), {}).svg() + tree(self._branches(_ARCS // 2))
        return Figure(_CAPTION, markup)

    def diagram(self, opened: set[int], toggled: Mapping[str, bool]) -> Diagram:
        """`toggled` opens or closes gates and long boxes, by their keys, and never moves another."""
        return Diagram(self.graph, self.root, self.labels, {str(node): True for node in opened} | dict(toggled))

    def fitting(self, width: float, height: float) -> set[int]:
        """As many of the top nodes as can be open in a picture of this size."""
        nodes = self._top(_ARCS)
        while nodes:
            diagram = self.diagram(set(nodes), {})
            if diagram.width <= width and diagram.height <= height:
                break
            nodes.pop()
        return set(nodes)

    def _top(self, most: int | None) -> list[int]:
        """Nodes breadth first, until `most` arcs show."""
        opened: dict[int, None] = {}
        queue, shown = deque([self.root.child]), 1
        while queue:
            node = queue.popleft()
            arcs = self.graph.nodes[node].arcs
            if arcs and node not in opened and (most is None or shown + len(arcs) <= most):
                opened[node] = None
                shown += len(arcs)
                queue += [arc.child for arc in arcs]
        return list(opened)

    def _branches(self, most: int | None) -> Iterator[tuple[str, str]]:
        """Each line of the outline, as the branch that leads to it and its text."""
        if self.root.child == FALSE:
            yield "", "false: no model meets the condition"
            return
        opened = set(self._top(most))
        numbers: dict[int, int] = {}
        stack: list[tuple[int | None, Arc, str, str]] = [(None, self.root, "", "")]
        while stack:
            parent, arc, branch, indent = stack.pop()
            labels = [label.text for label in self.labels(parent, arc)]
            parts = [series(labels, None if most is None else _LABELS)] if labels else []
            node, models = self.graph.nodes[arc.child], counted(self.graph.counts[arc.child], "model")
            if arc.child in numbers:
                parts.append(f"as at [{numbers[arc.child]}]")
            elif arc.child in opened:
                numbers[arc.child] = len(numbers) + 1
                parts.append(f"{'all' if node.is_and else 'one'} of [{len(numbers)}], {models}")
                for index, child in enumerate(node.arcs):
                    twig, below = ("├ ", "│ ") if index else ("└ ", "  ")
                    stack.append((arc.child, child, indent + twig, indent + below))
            elif arc.child != TRUE:
                parts.append(f"{models} not shown")
            yield branch, "; ".join(parts) or "true"
