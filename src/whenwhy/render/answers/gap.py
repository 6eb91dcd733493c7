from collections.abc import Iterator

from ...engine.queries.comparison import Compared
from ...logic.queries import Count, Gap
from ..blocks import Block
from ..data import Data, number
from ..voice import Voice, figure, lead
from .comparison import both_sides


def prose(query: Gap, result: Compared, voice: Voice) -> Iterator[Block]:
    gap = _gap(query, result)
    if gap is None:
        opening = "I cannot tell."
    elif query.is_ratio:
        opening = f"The ratio is {figure(gap)}."
    elif isinstance(query.measure, Count) and query.measure.is_share:
        opening = f"The difference is {figure(round(100 * gap, 1))} percentage points."
    else:
        opening = f"The difference is {figure(gap)}."
    yield lead(f"{opening} {both_sides(voice, query.measure, query.other, result)}")


def data(query: Gap, result: Compared, voice: Voice) -> Data:
    return {"value": number(_gap(query, result))}


def _gap(query: Gap, result: Compared) -> float | None:
    one, other = result.one.value, result.other.value if result.other else None
    if one is None or other is None or (query.is_ratio and not other):
        return None
    return float(f"{one / other if query.is_ratio else one - other:.12g}")
