"""A circuit as boxes and gates, from the root on the left."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape
from typing import NamedTuple

from ...circuit.circuit import FALSE, TRUE
from ...circuit.graph import Arc, Graph
from ..blocks import order_mark, spans, width_of
from ..html import inline
from ..voice import counted
from .arcs import Label
from .layout import arrange

_CELL, _LINE, _PADDING, _RADIUS = 7.3, 16, 7, 11  # pixels, for a fixed-width font of 12
_LABELS, _CELLS = 4, 28  # in a box, and on a line


class _Gate(NamedTuple):
    depth: int  # a node is drawn once for each depth at which it is met, so that no line has to cross a box
    node: int


class _Box(NamedTuple):
    depth: int
    parent: int | None
    arc: int

    @property
    def key(self) -> str:
        return f"{self.parent}.{self.arc}"


class _Entry(NamedTuple):
    lines: list[str]
    attributes: str


class Diagram:
    """`is_open` has a gate's node, or a box's key, where its children or all of its labels are to be shown."""

    def __init__(
        self, graph: Graph, root: Arc, labels: Callable[[int | None, Arc], list[Label]], is_open: Mapping[str, bool]
    ) -> None:
        self._graph, self._root, self._labels, self._is_open = graph, root, labels, is_open
        self._edges: list[tuple[_Gate | _Box, _Gate | _Box]] = []
        has_box = root.child in (FALSE, TRUE) or labels(None, root)
        columns: list[list[_Gate | _Box]] = [[_Box(0, None, 0) if has_box else _Gate(0, root.child)]]
        while edges := [(item, child) for item in columns[-1] for child in self._children(item)]:
            self._edges += edges
            columns.append(list(dict.fromkeys(child for _, child in edges)))
        items = [item for column in columns for item in column]
        self._entries = {item: self._entries_of(item) for item in items if isinstance(item, _Box)}
        self._sizes = {item: self._size(item) for item in items}
        self._places = arrange(columns, self._edges, self._sizes)
        self.width = max(x + self._sizes[item][0] for item, (x, _) in self._places.items()) + 4
        self.height = max(y + self._sizes[item][1] / 2 for item, (_, y) in self._places.items()) + 4

    def svg(self) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}" viewBox="0 0 {self.width:.0f} {self.height:.0f}"'
        parts = [self._edge(parent, child) for parent, child in self._edges]
        parts += [self._box(item) if isinstance(item, _Box) else self._gate(item) for item in self._places]
        return f'<svg class="circuit" {size} role="group" aria-label="The circuit">{"".join(parts)}</svg>'

    def _arc(self, box: _Box) -> Arc:
        return self._root if box.parent is None else self._graph.nodes[box.parent].arcs[box.arc]

    def _children(self, item: _Gate | _Box) -> list[_Gate | _Box]:
        if isinstance(item, _Box):
            child = self._arc(item).child
            return [] if child in (FALSE, TRUE) else [_Gate(item.depth + 1, child)]
        if not self._is_open.get(str(item.node)):
            return []
        indices = range(len(self._graph.nodes[item.node].arcs))
        return [_Box(item.depth + 1, item.node, index) for index in reversed(indices)]

    def _entries_of(self, box: _Box) -> list[_Entry]:
        arc = self._arc(box)
        labels = self._labels(box.parent, arc)
        if not labels:
            return [_Entry([{FALSE: "never", TRUE: "true"}.get(arc.child, "any case")], 'class="aside"')]
        is_long, is_open = len(labels) > _LABELS, self._is_open.get(box.key, False)
        shown = labels[: _LABELS - 1] if is_long and not is_open else labels
        entries = [
            _Entry(list(_wrapped(text)), f'class="{kind}" data-address="{escape(address)}"')
            for text, kind, address in shown
        ]
        if is_long:
            text = "show fewer" if is_open else f"and {len(labels) - len(shown):,} more"
            entries.append(_Entry([text], f'class="aside" {_fold(box.key, is_open)}'))
        return entries

    def _size(self, item: _Gate | _Box) -> tuple[float, float]:
        if isinstance(item, _Gate):
            count = self._folded_count(item)
            return 2 * _RADIUS + (_CELL * len(count) + _PADDING if count else 0), 2 * _RADIUS
        lines = [line for entry in self._entries[item] for line in entry.lines]
        return max(map(width_of, lines)) * _CELL + 2 * _PADDING, len(lines) * _LINE + _PADDING + 2

    def _folded_count(self, gate: _Gate) -> str:
        if self._is_open.get(str(gate.node)):
            return ""
        models = self._graph.counts[gate.node]
        return f"{models:,}" if models < 10**6 else f"2^{models.bit_length() - 1}+"

    def _edge(self, parent: _Gate | _Box, child: _Gate | _Box) -> str:
        (x, y), (to_x, to_y) = self._places[parent], self._places[child]
        x += self._sizes[parent][0]
        curve = f"C{to_x - 8:.0f} {y:.0f} {to_x - 16:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}"
        return f'<path d="M{x:.0f} {y:.0f}H{max(x, to_x - 24):.0f}{curve}"/>'

    def _box(self, box: _Box) -> str:
        (x, middle), (across, height) = self._places[box], self._sizes[box]
        y = middle - height / 2
        parts = [f'<rect x="{x:.0f}" y="{y:.0f}" width="{across:.0f}" height="{height:.0f}" rx="5"/>']
        for entry in self._entries[box]:
            lines = ""
            for line in entry.lines:
                y += _LINE
                lines += f'<tspan x="{x + _PADDING:.0f}" y="{y:.0f}">{escape(line)}</tspan>'
            parts.append(f"<text {entry.attributes}>{lines}</text>")
        return f'<g class="and" data-parent="{box.parent}">{"".join(parts)}</g>'

    def _gate(self, gate: _Gate) -> str:
        x, y = self._places[gate]
        is_and, count = self._graph.nodes[gate.node].is_and, self._folded_count(gate)
        title = f"{'All' if is_and else 'One'} of these: {counted(self._graph.counts[gate.node], 'case')}"
        symbol = "∧" if is_and else "∨"
        return (
            f'<g class="gate" {_fold(str(gate.node), not count)}><title>{title}</title>'
            f'<circle cx="{x + _RADIUS:.0f}" cy="{y:.0f}" r="{_RADIUS}"/>'
            f'<text x="{x + _RADIUS:.0f}" y="{y + 4:.0f}">{"+" if count else symbol}</text></g>'
            f'<text class="aside" x="{x + 2 * _RADIUS + 5:.0f}" y="{y + 4:.0f}">{count}</text>'
        )


def tree(branches: Iterable[tuple[str, str]]) -> str:
    """An outline whose lines wrap beside their branches."""
    rows = (f"<li><i>{branch}</i><span>{inline(text)}</span></li>" for branch, text in branches)
    return f'<ul class="outline">{"".join(rows)}</ul>'


def _fold(key: str, is_open: bool) -> str:
    return f'data-fold="{key}" aria-expanded="{"true" if is_open else "false"}"'


def _wrapped(text: str) -> Iterator[str]:
    """Breaks after a space or a separator where it can. Later lines are indented, and nothing is left out."""
    line = ""
    for part, is_name in spans(text):
        mark = order_mark(part) if is_name else ""
        line += mark
        for word in re.findall(r"[^ _.,(-]*[ _.,(-]+|[^ _.,(-]+", part) if is_name else re.findall(r" *[^ ]+| +", part):
            for piece in [word] if width_of(word) <= _CELLS - 2 else word:
                if width_of((line + piece).rstrip()) > _CELLS:
                    yield line.rstrip() + mark
                    line = f"\u00a0\u00a0{mark}{piece.lstrip()}"
                else:
                    line += piece
        line += mark
    yield line
