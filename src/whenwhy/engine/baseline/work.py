"""Searches are bounded by counted work, never by the clock, so the same input gives the same answer."""

from collections.abc import Iterator
from contextlib import contextmanager


class OutOfWork(Exception):
    pass


class Work:
    """One unit is roughly a microsecond."""

    def __init__(self, units: float) -> None:
        self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfWork

    def require(self, units: float) -> None:
        """Gives up now on what would run out later."""
        if units > self.left:
            raise OutOfWork

    @contextmanager
    def share(self, units: float) -> Iterator["Work"]:
        """Part of this work, for a search that may run out without ending the whole."""
        part = Work(allowance := min(self.left, units))
        yield part
        self.left -= allowance - max(part.left, 0)
