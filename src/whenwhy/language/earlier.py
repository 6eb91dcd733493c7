"""What a follow-up needs to know of the answer before it."""

from typing import NamedTuple

from ..logic.formulas import Formula
from ..logic.queries import Query


class Earlier(NamedTuple):
    query: Query
    leading_action: str | None  # of its answer
    verdict: bool | None
    episode: str | None = None  # if its answer names just one
    among: Formula | None = None  # what a pronoun in it stood for
