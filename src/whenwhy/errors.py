"""Every error whenwhy raises on purpose."""

from collections.abc import Mapping, Sequence


class WhenwhyError(Exception):
    """Base class. The message names the cause and is fit to show to a user."""


class LogError(WhenwhyError):
    """A log, glossary or saved policy cannot be read."""


class CompilerError(WhenwhyError):
    """An encoding or compiler is unavailable, or its circuit cannot be trusted."""


class QuestionError(WhenwhyError):
    """A question cannot be read, or asks for what the log lacks.

    `position` indexes `question`. `suggestions` are questions that work, and `synonyms` has, for each of them, the
    words that accepting it would teach.
    """

    def __init__(
        self,
        reason: str,
        question: str = "",
        position: int | None = None,
        suggestions: Sequence[str] = (),
        synonyms: Sequence[Mapping[str, str]] = (),
    ) -> None:
        super().__init__(reason, question, position, suggestions, synonyms)
        self.synonyms = tuple(synonyms)
        self.reason = reason
        self.question = question
        self.position = position
        self.suggestions = tuple(suggestions)

    def __str__(self) -> str:
        lines = [self.reason]
        if self.position is not None:
            start = max(0, self.position - 56)
            lead = "..." if start else ""
            excerpt = "".join(c if c.isprintable() else " " for c in self.question[start : start + 72])
            lines += [f"  {lead}{excerpt}", "  " + " " * (len(lead) + self.position - start) + "^"]
        if self.suggestions:
            lines += ["Try:", *(f"  {number}. {offer}" for number, offer in enumerate(self.suggestions, 1))]
        return "\n".join(lines)
