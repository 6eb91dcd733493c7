"""A conditioned theory for people: as an indented outline, or as a picture."""

from collections import deque
from collections.abc import Iterator, Mapping
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from ..circuit.circuit import FALSE, TRUE
from ..circuit.compiled import Compiled
from ..circuit.graph import Arc, Graph
from ..formula import Formula, negate
from ..language.question import Actions
from .blocks import plain
from .wording import Wording, counted, series

if TYPE_CHECKING:
    import networkx

_CHARACTER, _LINE, _PADDING, _GAP, _RADIUS = 6.65, 15, 7, 10, 10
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

    def svg(self, most: int, toggled: Mapping[int, bool] | None = None, deepest: int = 4) -> str:
        """Boxes are ANDs of literals and circles are gates, from the root on the left."""
        import networkx

        opened = self._opened(most, toggled or {}, deepest)
        picture: networkx.DiGraph[Arc | int] = networkx.DiGraph()
        picture.add_node(self.root)
        stack = [self.root]
        while stack:  # depth first, so that a column lists its nodes in the order of their parents
            arc = stack.pop()
            if arc.child > TRUE:
                is_new = arc.child not in picture
                picture.add_edge(arc, arc.child)
                if is_new and arc.child in opened:
                    arcs = self.graph.nodes[arc.child].arcs[::-1]
                    picture.add_edges_from((arc.child, child) for child in arcs)
                    stack += arcs[::-1]
        order = {node: index for index, node in enumerate(networkx.dfs_preorder_nodes(picture, self.root))}
        columns = [sorted(column, key=order.__getitem__) for column in networkx.topological_generations(picture)]
        lines = {node: self._lines(node) for node in picture if isinstance(node, Arc)}
        sizes = dict.fromkeys(picture, (2.0 * _RADIUS, 2.0 * _RADIUS))
        for arc, shown in lines.items():
            sizes[arc] = (
                max(len(line.text) for line in shown) * _CHARACTER + 2 * _PADDING,
                len(shown) * _LINE + _PADDING,
            )
        places = _place(picture, columns, sizes)
        width = max(x + sizes[node][0] for node, (x, _) in places.items()) + 4
        height = max(y + sizes[node][1] / 2 for node, (_, y) in places.items()) + 4
        parts = [
            f'<svg class="circuit" width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
            'role="group" aria-label="The conditioned d-DNNF">'
        ]
        for parent, child in picture.edges:
            (x, y), (to_x, to_y) = places[parent], places[child]
            x += sizes[parent][0]
            parts.append(
                f'<path d="M{x:.0f} {y:.0f}H{max(x, to_x - 26):.0f}'
                f'C{to_x - 12:.0f} {y:.0f} {to_x - 18:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}"/>'
            )
        for node in order:
            x, y = places[node]
            parts.append(
                self._box(node, lines[node], x, y, sizes[node])
                if isinstance(node, Arc)
                else self._gate(node, x, y, node in opened)
            )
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
        pinned = {
            log.column_of(fact)
            for fact in facts
            if isinstance(fact, str) and getattr(log.comparisons.get(fact), "relation", "") == "="
        }
        for fact, variable in facts.items():
            if isinstance(fact, str) or log.column_of(str(negate(fact))) not in pinned:
                labels.append(_Label(wording.literal(fact), variable, False, isinstance(fact, str)))
        return sorted(labels, key=lambda label: not label.is_true)

    def _lines(self, arc: Arc) -> list[_Label]:
        labels = [label._replace(text=plain(label.text)) for label in self._labels(arc)]
        if len(labels) > _LINES:
            labels[_LINES - 1 :] = [_Label(f"and {len(labels) - _LINES + 1:,} more", -1, False, False)]
        cut = [
            label._replace(text=label.text[: _CHARACTERS - 1] + "…") if len(label.text) > _CHARACTERS else label
            for label in labels
        ]
        return cut or [_Label("false" if arc.child == FALSE else "true", -1, False, False)]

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
        symbol = "+" if not is_open else "∧" if is_and else "∨"
        return (
            f'<g class="gate" data-node="{node}" aria-expanded="{str(is_open).lower()}"><title>{title}</title>'
            f'<circle cx="{x + _RADIUS:.0f}" cy="{y:.0f}" r="{_RADIUS}"/>'
            f'<text x="{x + _RADIUS:.0f}" y="{y + 4:.0f}">{symbol}</text></g>'
        )


def _place(
    picture: "networkx.DiGraph[Arc | int]",
    columns: list[list[Arc | int]],
    sizes: Mapping[Arc | int, tuple[float, float]],
) -> dict[Arc | int, tuple[float, float]]:
    """Each node's left edge and middle. A node sits level with its parents, unless its column is crowded."""
    places: dict[Arc | int, tuple[float, float]] = {}
    x = 4.0
    for column in columns:
        wanted = {node: _mean([places[parent][1] for parent in picture.predecessors(node)]) for node in column}
        # Neighbours that would overlap merge into one stack, centred on where its members want to be.
        stacks: list[tuple[float, float, list[Arc | int]]] = []  # top, height, members
        for node in sorted(column, key=wanted.__getitem__):
            members = [node]
            while True:
                height = sum(sizes[member][1] + _GAP for member in members)
                top = _mean([wanted[member] for member in members]) - height / 2
                if not stacks or stacks[-1][0] + stacks[-1][1] <= top:
                    break
                members = stacks.pop()[2] + members
            stacks.append((top, height, members))
        for top, _, members in stacks:
            for member in members:
                places[member] = x, top + (sizes[member][1] + _GAP) / 2
                top += sizes[member][1] + _GAP
        x += max(sizes[node][0] for node in column) + (14 if isinstance(column[0], Arc) else 30)
    highest = min(y - sizes[node][1] / 2 for node, (_, y) in places.items())
    return {node: (x, y - highest + 4) for node, (x, y) in places.items()}


def _mean(values: list[float]) -> float:
    return sum(values) / max(1, len(values))
