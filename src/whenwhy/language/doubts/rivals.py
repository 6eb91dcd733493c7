"""Readings that take the same words for different names. Nothing in the grammar can say which name is meant."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...logic import formulas as f
from ..earley import Edge
from ..interpreter import Meaning
from ..meanings.shapes import columns_of
from ..names import EXACT

_NEARLY_AS_GOOD = 8  # a cost; a name's exact spelling beats a part of another by more
_NAMES = frozenset(["COLUMN", "FLAG", "KINDS", "STUFF", "VALUE"])


def rivals(edges: Sequence[Edge], best: Meaning, others: Sequence[Meaning]) -> Iterator[Meaning]:
    """As "the key" may be `has_key` or `tile = key`."""
    close = [other for other in others if other.cost - best.cost <= _NEARLY_AS_GOOD and not other.doubts]
    if close and (shared := list(_shared_names(edges))):
        own = _names_in(best.value)
        for other in close:
            theirs = _names_in(other.value)
            if any(names & (own - theirs) and names & (theirs - own) for names in shared):
                yield other


def _shared_names(edges: Sequence[Edge]) -> Iterator[set[str]]:
    """The grammar does tell a verb or a noun from the rest, but not what was done from what is so: "reefed"."""
    by_words: dict[tuple[int, int], list[Edge]] = defaultdict(list)
    for edge in edges:
        by_words[edge.start, edge.end].append(edge)
    for (start, end), alike in by_words.items():
        symbols = {edge.symbol for edge in alike}
        kinds = _NAMES | {"DONE"} if end == start + 1 and all(edge.cost > EXACT for edge in alike) else _NAMES
        names = {name for edge in alike if edge.symbol in kinds for name in _names_in(edge.value)}
        names -= {name for name in names for other in names - {name} if name.endswith(other)}  # `last_call_failed`
        if len(names) > 1 and "NOUN" not in symbols:
            yield names


def _names_in(value: object) -> set[str]:
    return columns_of([value]) | {part.label for part in f.descendants(value) if isinstance(part, f.Do)}
