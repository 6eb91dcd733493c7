"""Units of measure: those that a question writes, and those that a column's name declares."""

from typing import NamedTuple

from .words import ENGLISH, subwords


class Unit(NamedTuple):
    dimension: str
    size: float
    system: str = ""  # units of two systems, such as dollars and euros, do not convert

    def converts_to(self, other: "Unit") -> bool:
        return self.dimension == other.dimension and len({self.system, other.system} - {""}) < 2


UNITS = {
    spelling: Unit(dimension, float(size.split()[0]), *size.split()[1:])
    for dimension, sizes in ENGLISH["units"].items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
}


def unit_of(column: str) -> Unit | None:
    """`wait_minutes` and `days_since_incident` declare theirs. A short one, as in `depth_m`, must come last."""
    *first, last = subwords(column) or [""]
    if rate := UNITS.get("/".join([*[word for word in first if word != "per"][-1:], last])):  # `speed_km_h`
        return rate
    if first and len(first[-1]) == 1 and (joined := first[-1] + last) in UNITS and column.lower().endswith(joined):
        return UNITS[joined]  # `power_kW`, whose capital parts it
    if last == "ms" and not {"speed", "velocity", "wind"}.isdisjoint(first):
        return UNITS["m/s"]
    if last in UNITS and (first or len(last) > 2):
        return UNITS[last]
    return next((UNITS[word] for word in first if word in UNITS and len(word) > 3), None)
