"""A conditioned theory for people: as an indented outline, or as a picture."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from ..circuit.circuit import FALSE, TRUE
from ..circuit.compiled import Compiled
from ..circuit.graph import Arc, Graph
from ..formula import Formula
from ..language.question import Actions
from .blocks import plain
from .wording import Wording, counted, series

_CHARACTER, _LINE, _PADDING, _RADIUS = 6.65, 15, 7, 10
_LINES, _CHARACTERS = 4, 30


class _Label(NamedTuple):
    text: str
    variable: int
    is_action: bool
    is_true: bool


class Drawing:
    """Shows the top of a circuit. `toggled` opens or closes nodes against the default."""

    def __init__(self, compiled: Compiled, wording: Wording, graph: Graph, root: Arc) -> None:
        self.compiled, self.wording, self.graph, self.root = compiled, wording, graph, root

    def outline(self, most: int | None) -> Iterator[str]:
        if self.root.child == FALSE:
            yield "false: no model meets the condition"
            return
        opened = self._opened(most, {})
        numbers: dict[int, int] = {}
        stack = [(self.root, "", "")]
        while stack:
            arc, branch, indent = stack.pop()
            labels = [label.text for label in self._labels(arc)]
            parts = [series(labels, most and _LINES)] * bool(labels)
            node = self.graph.nodes[arc.child]
            if arc.child != TRUE:
                models = counted(self.graph.counts[arc.child], "model")
                if arc.child in numbers:
                    parts.append(f"as at [{numbers[arc.child]}]")
                elif arc.child not in opened:
                    parts.append(f"{models} not shown")
                else:
                    numbers[arc.child] = len(numbers) + 1
                    parts.append(f"{'all' if node.is_and else 'one'} of [{len(numbers)}], {models}")
                    for index, child in enumerate(node.arcs):
                        stack.append((child, indent + ("├ " if index else "└ "), indent + ("│ " if index else "  ")))
            yield branch + ("; ".join(parts) or "true")

    def svg(self, most: int, toggled: Mapping[int, bool] | None = None, deepest: int = 3) -> str:
        """Boxes are ANDs of literals and circles are gates, from the root on the left."""
        from .layout import Item, arrange

        opened = self._opened(most, toggled or {}, deepest)
        # A node is drawn once for each depth at which it is met, so that no line has to cross a box.
        items: list[Item] = [(0, self.root)]
        edges: list[tuple[Item, Item]] = []
        for item in items:
            depth, part = item
            if isinstance(part, Arc):
                children: Sequence[Arc | int] = [part.child] if part.child > TRUE else []
            else:
                children = self.graph.nodes[part].arcs[::-1] if part in opened else []
            edges += [(item, (depth + 1, child)) for child in children]
            items += [(depth + 1, child) for child in children if (depth + 1, child) not in items]
        lines = {part: self._lines(part) for _, part in items if isinstance(part, Arc)}

        def size(part: Arc | int) -> tuple[float, float]:
            if not isinstance(part, Arc):
                return 2 * _RADIUS, 2 * _RADIUS
            longest = max(len(line.text) for line in lines[part])
            return longest * _CHARACTER + 2 * _PADDING, len(lines[part]) * _LINE + _PADDING

        sizes = {item: size(item[1]) for item in items}
        places = arrange(edges, sizes)
        width = max(x + sizes[item][0] for item, (x, _) in places.items()) + 6 * _CHARACTER + 8
        height = max(y + sizes[item][1] / 2 for item, (_, y) in places.items()) + 4
        parts = [
            f'<svg class="circuit" width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
            'role="group" aria-label="The conditioned d-DNNF">'
        ]
        for parent, child in edges:
            (x, y), (to_x, to_y) = places[parent], places[child]
            x += sizes[parent][0]
            parts.append(
                f'<path d="M{x:.0f} {y:.0f}H{max(x, to_x - 30):.0f}'
                f'C{to_x - 10:.0f} {y:.0f} {to_x - 20:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}"/>'
            )
        for item, (x, y) in places.items():
            if isinstance(part := item[1], Arc):
                parts.append(self._box(part, lines[part], x, y, sizes[item]))
            else:
                parts.append(self._gate(part, x, y, part in opened))
        return "".join([*parts, "</svg>"])

    def _opened(self, most: int | None, toggled: Mapping[int, bool], deepest: int | None = None) -> set[int]:
        """Breadth first until `most` arcs show. Toggles then apply on top, so one never moves another node."""
        opened: set[int] = set()
        queue, shown = deque([(self.root.child, 1)]), 1
        while queue:
            node, depth = queue.popleft()
            arcs = self.graph.nodes[node].arcs
            if node not in opened and (most is None or shown + len(arcs) <= most) and depth <= (deepest or depth):
                opened.add(node)
                shown += len(arcs)
                queue += [(arc.child, depth + 1) for arc in arcs]
        return {node for node in opened | toggled.keys() if toggled.get(node, True)}

    def _labels(self, arc: Arc) -> list[_Label]:
        """Actions, then true fluents. Where exactly one action is done, the others go unsaid."""
        log, wording = self.compiled.log, self.wording
        labels = []
        facts: dict[Formula, int] = {}
        for literal in sorted(arc.literals, key=lambda literal: literal & 1):
            variable, is_true = literal >> 1, not literal & 1
            if variable < len(log.fluents):
                facts[log.literal(literal)] = variable
            elif is_true or not self.compiled.encoding.is_observed_only:
                deed = wording.deed(Actions.one(log.actions[variable - len(log.fluents)]))
                labels.append(_Label("do not " * (not is_true) + deed, variable, True, is_true))
        for fact in wording.informative(list(facts)):
            labels.append(_Label(wording.literal(fact), facts[fact], False, isinstance(fact, str)))
        return sorted(labels, key=lambda label: not label.is_true)

    def _lines(self, arc: Arc) -> list[_Label]:
        labels = [label._replace(text=plain(label.text)) for label in self._labels(arc)]
        if len(labels) > _LINES:
            labels[_LINES - 1 :] = [_Label(f"and {len(labels) - _LINES + 1:,} more", -1, False, False)]
        cut = [
            label._replace(text=label.text[: _CHARACTERS - 1] + "…") if len(label.text) > _CHARACTERS else label
            for label in labels
        ]
        return cut or [_Label({FALSE: "false", TRUE: "true"}.get(arc.child, "any case"), -1, False, False)]

    def _box(self, arc: Arc, lines: list[_Label], x: float, y: float, size: tuple[float, float]) -> str:
        top = y - size[1] / 2
        title = escape("\n".join(plain(label.text) for label in self._labels(arc)[:40]))
        parts = [
            f'<g class="and"><title>{title}</title>'
            f'<rect x="{x:.0f}" y="{top:.0f}" width="{size[0]:.0f}" height="{size[1]:.0f}" rx="5"/>'
        ]
        for index, (text, variable, is_action, is_true) in enumerate(lines, 1):
            kind = "aside" if variable < 0 else "false" if not is_true else "action" if is_action else "true"
            link = f' data-variable="{variable}"' * (variable >= 0)
            parts.append(
                f'<text class="{kind}" x="{x + _PADDING:.0f}" y="{top + index * _LINE:.0f}"{link}>{escape(text)}</text>'
            )
        return "".join([*parts, "</g>"])

    def _gate(self, node: int, x: float, y: float, is_open: bool) -> str:
        is_and = self.graph.nodes[node].is_and
        title = f"{'All' if is_and else 'One'} of these: {counted(self.graph.counts[node], 'model')}"
        models = self.graph.counts[node]
        figure = f"{models:,}" if models < 100_000 else f"2^{models.bit_length() - 1}+"
        count = f'<text class="aside" x="{x + 2 * _RADIUS + 5:.0f}" y="{y + 4:.0f}">{figure}</text>'
        symbol = "+" if not is_open else "∧" if is_and else "∨"
        return (
            f'<g class="gate" data-node="{node}" aria-expanded="{str(is_open).lower()}"><title>{title}</title>'
            f'<circle cx="{x + _RADIUS:.0f}" cy="{y:.0f}" r="{_RADIUS}"/>'
            f'<text x="{x + _RADIUS:.0f}" y="{y + 4:.0f}">{symbol}</text></g>{"" if is_open else count}'
        )
