"""Places the nodes of a layered picture in columns, from left to right."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import networkx

from ..circuit.graph import Arc

Item = tuple[int, Arc | int]  # a depth, and an arc or a node of the circuit
Pair = tuple[float, float]
_GAP, _COLUMN_GAP, _MARGIN = 10, 30, 4


def arrange(edges: Sequence[tuple[Item, Item]], sizes: Mapping[Item, Pair]) -> dict[Item, Pair]:
    """Each item's left edge and middle. An item sits level with its parents, unless its column is crowded."""
    picture: networkx.DiGraph[Item] = networkx.DiGraph()
    picture.add_nodes_from(sizes)
    picture.add_edges_from(edges)
    places: dict[Item, Pair] = {}
    x = 0.0
    for column in networkx.topological_generations(picture):
        wanted = {item: fmean([places[parent][1] for parent in picture.predecessors(item)] or [0]) for item in column}
        # Neighbours that would overlap merge into one stack, centred on where its members want to be.
        stacks: list[tuple[float, float, list[Item]]] = []  # top, height, members
        for item in sorted(column, key=wanted.__getitem__):
            members = [item]
            while True:
                height = sum(sizes[member][1] + _GAP for member in members)
                top = fmean(wanted[member] for member in members) - height / 2
                if not stacks or stacks[-1][0] + stacks[-1][1] <= top:
                    break
                members = stacks.pop()[2] + members
            stacks.append((top, height, members))
        for top, _, members in stacks:
            for member in members:
                places[member] = x, top + (sizes[member][1] + _GAP) / 2
                top += sizes[member][1] + _GAP
        x += max(sizes[item][0] for item in column) + _COLUMN_GAP
    highest = min(y - sizes[item][1] / 2 for item, (_, y) in places.items())
    return {item: (x + _MARGIN, y - highest + _MARGIN) for item, (x, y) in places.items()}
