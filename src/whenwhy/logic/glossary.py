"""English phrases for a log's names. A glossary changes how things are said, never what is counted."""

from collections.abc import Mapping
from typing import NamedTuple


class Phrase(NamedTuple):
    positive: str
    negative: str = ""
    others: tuple[str, ...] = ()  # further ways to say the positive, which only questions use


class Glossary(NamedTuple):
    """Keyed by exact names, or by a `*` pattern that gives a whole family one phrase."""

    actions: Mapping[str, Phrase] = {}
    fluents: Mapping[str, Phrase] = {}
    columns: Mapping[str, Phrase] = {}
    nouns: Mapping[str, tuple[str, ...]] = {}  # what to call the "agent", a "case" and an "episode"
    unmatched: tuple[str, ...] = ()  # entries that name nothing in the log
