"""Every parse of a lattice, as a list of nodes in which parts come before their wholes.

It depends only on which symbols stand where, so questions that differ in their names and numbers share one.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from .earley import Budget, Chart, Span, Use

_REMEMBERED = 64


class Way(NamedTuple):
    """A rule's earlier parts and its latest, as nodes counted from 1. Only a finished rule has uses."""

    earlier: int  # 0 if there are none
    latest: int
    uses: list[Use]


class Node(NamedTuple):
    span: Span
    ways: list[Way]  # none, if it stands for the edges of its span


def forest(spans: tuple[Span, ...], size: int, start: str, budget: Budget) -> list[Node]:
    """The whole text is the last node, and there is none if nothing parses. The cost is the same, remembered or not."""
    nodes, work = parsed(spans, size, start, budget.left)
    budget.spend(work)
    return nodes


@lru_cache(_REMEMBERED)
def parsed(spans: tuple[Span, ...], size: int, start: str, most_work: int) -> tuple[list[Node], int]:
    budget = Budget(most_work)
    chart = Chart(spans, size, budget)
    root = chart.root(start)
    return [] if root is None else _listed(chart, root, set(spans)), most_work - budget.left


def _listed(chart: Chart, root: Any, of_edges: set[Span]) -> list[Node]:
    nodes: list[Node] = []
    places: dict[Any, int] = {None: 0}
    stack = [root]
    while stack:
        node = stack[-1]
        if node in places:
            stack.pop()
            continue
        span = Span(node.s if isinstance(node.s, str) else "", node.start, node.end)
        packed = [] if span in of_edges else list(node)
        if below := [side for way in packed for side in (way.left, way.right) if side not in places]:
            stack += below
            continue
        places[node] = len(nodes) + 1
        ways = [
            Way(places[way.left], places[way.right], [] if node.is_intermediate else chart.uses(way.rule))
            for way in packed
        ]
        nodes.append(Node(span, ways))
    return nodes
