"""The methods that the grammar names, each of which builds the meaning of a production from those of its parts."""

from collections.abc import Callable
from typing import Any

from ..vocabulary import Vocabulary
from .claims import Claims
from .columns import ColumnQuestions
from .comparisons import Comparisons
from .conditions import Conditions
from .constants import CONSTANTS
from .contrasts import Contrasts
from .figures import Figures
from .fragments import Fragments
from .log_questions import LogQuestions
from .modifiers import Modifiers
from .nouns import Nouns
from .questions import Questions
from .rankings import Rankings
from .terms import Terms
from .tests import Tests
from .verbs import Verbs

_BUILDERS = (
    Terms, Tests, Conditions, Nouns, Verbs, Modifiers, Figures, Comparisons, Claims, Rankings, ColumnQuestions,
    Contrasts, Questions, LogQuestions, Fragments,
)  # fmt: skip


def methods(vocabulary: Vocabulary) -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {name: _returning(value) for name, value in CONSTANTS.items()}
    for kind in _BUILDERS:
        builder = kind(vocabulary)
        found |= {name: getattr(builder, name) for name in vars(kind) if not name.startswith("_")}
    return found


def _returning(value: object) -> Callable[[], object]:
    return lambda: value
