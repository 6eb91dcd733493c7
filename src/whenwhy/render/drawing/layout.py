"""Places the nodes of a layered picture in columns, from left to right."""

from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)
Pair = tuple[float, float]
_GAP, _COLUMN_GAP, _MARGIN = 10, 24, 4.0


def arrange(
    columns: Sequence[Sequence[Item]], edges: Sequence[tuple[Item, Item]], sizes: Mapping[Item, Pair]
) -> dict[Item, Pair]:
    """Each item's left edge and middle. Children spread around their parents, which then centre on them."""
    parents: dict[Item, list[Item]] = {}
    children: dict[Item, list[Item]] = {}
    for parent, child in edges:
        parents.setdefault(child, []).append(parent)
        children.setdefault(parent, []).append(child)
    middle = dict.fromkeys(sizes, 0.0)
    for order, neighbours in ((columns, parents), (columns[::-1], children)):
        for column in order:
            wanted = {item: fmean(middle[other] for other in neighbours.get(item, [item])) for item in column}
            middle |= _stacked(wanted, sizes)
    highest = min(middle[item] - height / 2 for item, (_, height) in sizes.items())
    places: dict[Item, Pair] = {}
    left = _MARGIN
    for column in columns:
        places |= {item: (left, middle[item] - highest + _MARGIN) for item in column}
        left += max(sizes[item][0] for item in column) + _COLUMN_GAP
    return places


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
