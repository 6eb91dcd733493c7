"""Places the nodes of a layered picture in columns, from left to right."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import fmean

import networkx

from ..circuit.graph import Arc

Item = tuple[int, Arc | int]  # a depth, and an arc or a node of the circuit
Pair = tuple[float, float]
_GAP, _COLUMN_GAP, _MARGIN = 10, 30, 4.0


def arrange(edges: Sequence[tuple[Item, Item]], sizes: Mapping[Item, Pair]) -> dict[Item, Pair]:
    """Each item's left edge and middle. Children spread around their parents, which then centre on them."""
    picture: networkx.DiGraph[Item] = networkx.DiGraph()
    picture.add_nodes_from(sizes)
    picture.add_edges_from(edges)
    columns = list(networkx.topological_generations(picture))
    middle = dict.fromkeys(sizes, 0.0)
    for order, neighbours in ((columns, picture.predecessors), (columns[::-1], picture.successors)):
        for column in order:
            wanted = {item: fmean([middle[other] for other in neighbours(item)] or [middle[item]]) for item in column}
            middle |= _stacked(wanted, sizes)
    highest = min(middle[item] - height / 2 for item, (_, height) in sizes.items())
    lefts = accumulate((max(sizes[item][0] for item in column) + _COLUMN_GAP for column in columns), initial=_MARGIN)
    return {
        item: (x, middle[item] - highest + _MARGIN)
        for column, x in zip(columns, lefts, strict=False)
        for item in column
    }


def _stacked(wanted: Mapping[Item, float], sizes: Mapping[Item, Pair]) -> dict[Item, float]:
    """Neighbours that would overlap merge into one stack, centred on where its members want to be."""
    stacks: list[tuple[float, float, list[Item]]] = []  # top, height, members
    for item in sorted(wanted, key=wanted.__getitem__):
        members = [item]
        while True:
            height = sum(sizes[member][1] + _GAP for member in members)
            top = fmean(wanted[member] for member in members) - height / 2
            if not stacks or stacks[-1][0] + stacks[-1][1] <= top:
                break
            members = stacks.pop()[2] + members
        stacks.append((top, height, members))
    middle = {}
    for top, _, members in stacks:
        for member in members:
            middle[member] = top + (sizes[member][1] + _GAP) / 2
            top += sizes[member][1] + _GAP
    return middle
