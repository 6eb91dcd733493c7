"""A theory in the formats of the field's tools. Variables count from 1, the same in each."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..circuit.circuit import FALSE, TRUE
from ..circuit.graph import Arc, Graph
from ..logic.literals import signed
from .blocks import printable

if TYPE_CHECKING:
    import networkx
    from pysat.formula import CNF


_FLAT_LITERALS = 16


class NnfNode(NamedTuple):
    """A node of a plain NNF. An "and" with no children is true, and an "or" with none is false."""

    kind: str  # "literal", "and" or "or"
    variable: int  # a literal's, with its sign; or the one that an "or" decides, or 0
    children: tuple[int, ...] = ()


def to_nodes(graph: Graph, root: Arc) -> tuple[NnfNode, ...]:
    """Children come before parents, the root is last, and every OR has two children, as c2d's do."""
    if root.child == FALSE:
        return (NnfNode("or", 0),)
    numbers: dict[NnfNode, int] = {}
    made: dict[int, int] = {}
    width = 1 << graph.scope(root).bit_length().bit_length()

    def add(node: NnfNode) -> int:
        return numbers.setdefault(node, len(numbers))

    @cache
    def literals(positive: int, negative: int, first: int, width: int) -> tuple[int, ...]:
        """Long runs are halved into ANDs that other arcs share, or a wide log's theory would be quadratic."""
        if (positive | negative).bit_count() <= _FLAT_LITERALS:
            codes = Arc(positive << first, negative << first, TRUE).literals
            return tuple(add(NnfNode("literal", signed(code))) for code in codes)
        half = width // 2
        low = (1 << half) - 1
        halves = (
            literals(positive & low, negative & low, first, half),
            literals(positive >> half, negative >> half, first + half, half),
        )
        return tuple(all_of(part) for part in halves if part)

    def all_of(parts: tuple[int, ...]) -> int:
        return parts[0] if len(parts) == 1 else add(NnfNode("and", 0, parts))

    def conjunction(arc: Arc) -> int:
        own = literals(arc.positive, arc.negative, 0, width)
        return all_of(own if arc.child == TRUE else (*own, made[arc.child]))

    for index in graph.reachable(root):
        is_and, arcs = graph.nodes[index]
        children = tuple(map(conjunction, arcs))
        if is_and:
            made[index] = add(NnfNode("and", 0, children))
            continue
        opposed = arcs[0].positive & arcs[1].negative | arcs[0].negative & arcs[1].positive
        decision = (opposed & -opposed).bit_length() if len(arcs) == 2 else 0
        made[index] = children[0]
        for child in children[1:]:
            made[index] = add(NnfNode("or", decision, (made[index], child)))
    conjunction(root)
    return tuple(numbers)


def to_c2d(nodes: Sequence[NnfNode], variables: int) -> str:
    def line(kind: str, variable: int, children: tuple[int, ...]) -> str:
        head = {"literal": ["L", variable], "and": ["A", len(children)], "or": ["O", variable, len(children)]}[kind]
        return " ".join(map(str, [*head, *children]))

    header = f"nnf {len(nodes)} {sum(len(node.children) for node in nodes)} {variables}"
    return "\n".join([header, *(line(*node) for node in nodes), ""])


def to_dimacs(cnf: "CNF", names: Sequence[str]) -> str:
    comments = [f"c {number} {printable(name)}" for number, name in enumerate(names, 1)]
    clauses = (" ".join(map(str, [*clause, 0])) for clause in cnf.clauses)
    return "\n".join([*comments, f"p cnf {cnf.nv} {len(cnf.clauses)}", *clauses, ""])


def _attributes(nodes: Sequence[NnfNode], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    for kind, variable, children in nodes:
        if kind == "literal":
            name = names[abs(variable) - 1]
            label = printable(name if variable > 0 else f"¬{name}")
            yield {"kind": kind, "label": label, "name": name, "positive": variable > 0}
        else:
            yield {"kind": kind, "label": kind if children else "true" if kind == "and" else "false"}


def to_networkx(nodes: Sequence[NnfNode], names: Sequence[str]) -> "networkx.DiGraph[int]":
    import networkx

    graph: networkx.DiGraph[int] = networkx.DiGraph(root=len(nodes) - 1)
    graph.add_nodes_from(enumerate(_attributes(nodes, names)))
    graph.add_edges_from((index, child) for index, node in enumerate(nodes) for child in node.children)
    return graph


def to_graphml(nodes: Sequence[NnfNode], names: Sequence[str]) -> str:
    import networkx

    return "\n".join([*networkx.generate_graphml(to_networkx(nodes, list(map(printable, names)))), ""])


def to_dot(nodes: Sequence[NnfNode], names: Sequence[str]) -> str:
    lines = ["digraph theory {"]
    for index, (node, attributes) in enumerate(zip(nodes, _attributes(nodes, names), strict=True)):
        # Graphviz reads backslash escapes and HTML entities even inside quotes.
        label = attributes["label"].replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'  {index} [label="{label}", shape={"box" if node.kind == "literal" else "circle"}];')
        lines += [f"  {index} -> {child};" for child in node.children]
    return "\n".join([*lines, "}", ""])
