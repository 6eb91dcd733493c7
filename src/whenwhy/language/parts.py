"""The parts of a parsed question, before it is known which kind it is."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lark import Token

from ..formula import Formula, conjoin
from .failures import Ambiguous, Unreadable

# Cues that can help to tell the kind, and never change what is counted.
_HARMLESS = {"SITUATION", "DEED", "DESCRIBE", "SHOW", "TRUE", "CHOICE", "EVERY", "POLAR", "OUTCOME"}
_REFUSALS = {
    "PER_EPISODE": "I count steps, not episodes.",
    "EXACTLY": "Ask this in two parts: with 'always', and with 'only'.",
}
NEGATIONS = ("DENY", "NEVER")


class Clause(NamedTuple):
    formula: Formula
    start_pos: int
    lead_in: str  # the words between it and the part before


@dataclass
class Parts:
    cues: list[Token] = field(default_factory=list)
    actions: list[Token] = field(default_factory=list)
    givens: list[Clause] = field(default_factory=list)  # conditions after "if" or the like
    statements: list[Clause] = field(default_factory=list)  # conditions that nothing introduces

    def first(self, *types: str) -> Token | None:
        return next((cue for cue in self.cues if cue.type in types), None)

    def has(self, *types: str) -> bool:
        return self.first(*types) is not None

    def drop(self, kind: str) -> None:
        self.cues = [cue for cue in self.cues if cue.type != kind]

    def tolerate(self, types: str) -> None:
        """Any cue but these and the harmless ones is an error, so no word is passed over."""
        for cue in self.cues:
            if cue.type not in {*types.split(), *_HARMLESS}:
                if cue.type in _REFUSALS:
                    raise Ambiguous(_REFUSALS[cue.type], cue.start_pos)
                raise Unreadable(f"I cannot fit {str(cue)!r} into this question.", cue.start_pos)

    def is_negative(self) -> bool:
        negations = [cue for cue in self.cues if cue.type in NEGATIONS]
        if len(negations) > 1:
            raise Unreadable("I cannot read a double negative here.", negations[1].start_pos)
        return bool(negations)

    @property
    def condition(self) -> Formula | None:
        return conjoin(*(clause.formula for clause in self.statements + self.givens))


def precedes(one: Token | Clause | None, other: Token | Clause | None) -> bool:
    return one is not None and other is not None and (one.start_pos or 0) < (other.start_pos or 0)
