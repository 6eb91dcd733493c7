"""The objects that an action or a fluent of a planning log is about."""

import re
from functools import lru_cache

SEPARATORS = r"[\s_(),]+"


@lru_cache(maxsize=10_000)
def objects_of(name: str) -> frozenset[str]:
    """The words after the first."""
    return frozenset(re.split(SEPARATORS, name)[1:]) - {""}
