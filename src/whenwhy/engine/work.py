"""Searches are bounded by counted work, never by the clock, so the same input gives the same answer."""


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
