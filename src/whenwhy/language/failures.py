"""Why one reading of a question failed. `suggestions` turns the last such failure into a QuestionError."""

from collections.abc import Collection


class Stuck(Exception):
    """No reading gets past this word. With `candidates`, a name there could be any of them."""

    def __init__(self, position: int, end: int, candidates: Collection[str] = ()) -> None:
        self.position, self.end, self.candidates = position, end, candidates


class Unreadable(Exception):
    """The words are known, but do not make one clear question."""

    def __init__(self, reason: str, position: int | None) -> None:
        self.reason, self.position = reason, position


class Ambiguous(Unreadable):
    """The question was understood, and cannot be answered as put. No other reading may slip past that."""
