"""The lines of a file of questions or claims, without comments and with their labels set apart."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..log.columns import Labels
from ..log.steps import Role
from ..policy import Policy

_LABEL = re.compile(r"([A-Za-z][\w.-]{0,30}|[A-Za-z]+ \d+) ?:(?!\d)|(\d+)[.):](?=\s)")
_COMMENT = re.compile(r"^\s*(#|```)|\s#\s(?!of\b)")
_BLANKS = " \t\u00a0\ufeff\u200b\x1a"


class Line(NamedTuple):
    number: int
    label: str | None
    text: str


def lines(text: str, policy: Callable[[], Policy], first_number: int = 1) -> Iterator[Line]:
    """`policy` gives the one in force, which an earlier line may have changed."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), first_number):
        if line := _without_comment(line, policy()).strip(_BLANKS):
            match = _LABEL.match(line)
            # A label is no name of the log's and no word of the language, so nothing that matters is lost.
            if match and not (match[1] and policy().parser.means_something(match[1])):
                yield Line(number, match[1] or match[2], line[match.end() :].strip())
            else:
                yield Line(number, None, line)


def _without_comment(line: str, policy: Policy) -> str:
    """A `#` inside quotes or one of the log's names begins no comment."""
    if not _COMMENT.search(line):
        return line
    names = policy.steps.remembered("names with #", lambda: _names_with_hash(policy))
    kept = re.compile("|".join([r'"[^"]*"', *map(re.escape, names)]), re.IGNORECASE)
    comment = _COMMENT.search(kept.sub(lambda match: "_" * len(match[0]), line))
    return line[: comment.start()] if comment else line


def _names_with_hash(policy: Policy) -> list[str]:
    steps, glossary = policy.steps, policy.glossary
    names = [*steps.columns, *steps.action.names]
    for name, column in steps.columns.items():
        if isinstance(column, Labels) and steps.roles[name] is not Role.TEXT:
            names += column.names
    for phrase in (*glossary.actions.values(), *glossary.fluents.values(), *glossary.columns.values()):
        names += [phrase.positive, phrase.negative, *phrase.others]
    return sorted((name for name in names if "#" in name and name != "#"), key=len, reverse=True)
