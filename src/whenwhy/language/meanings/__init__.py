"""The methods that the grammar names, each of which builds the meaning of a production from those of its parts.

Words become terms and tests, those become conditions and clauses (clause.py), and a question settles its clause into a
subject, a scope and a unit (builder.py). A method may give a meaning a small cost, to say which of two parses is meant.
"""

from collections.abc import Callable
from typing import Any

from ..vocabulary import Vocabulary
from .bounds import Numerals
from .choices import ChoiceQuestions
from .claims import Claims
from .columns import ColumnQuestions
from .comparisons import Comparisons
from .conditions import Conditions
from .constants import CONSTANTS
from .contrasts import Contrasts
from .dates import Dates
from .durations import Durations
from .figures import Figures
from .fragments import Fragments
from .log_questions import LogQuestions
from .measuring import Measuring
from .modifiers import Modifiers
from .nouns import Nouns
from .order import OrderVerbs
from .questions import Questions
from .rankings import Rankings
from .sentences import Sentences
from .statistics import Statistics
from .terms import Terms
from .tests import Tests
from .thresholds import Thresholds
from .trends import Trends
from .verbs import Verbs
from .which import WhichQuestions

_BUILDERS = (
    *(Numerals, Terms, Tests, Dates, Conditions),
    *(Nouns, Verbs, OrderVerbs, Modifiers),
    *(Measuring, Figures, Statistics, Durations, Comparisons, Trends, Thresholds, Rankings, WhichQuestions),
    *(Claims, Questions, ChoiceQuestions, ColumnQuestions, Contrasts, LogQuestions, Sentences, Fragments),
)


def methods(vocabulary: Vocabulary) -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {name: _returning(value) for name, value in CONSTANTS.items()}
    for kind in _BUILDERS:
        builder = kind(vocabulary)
        found |= {name: getattr(builder, name) for name in vars(kind) if not name.startswith("_")}
    return found


def _returning(value: object) -> Callable[[], object]:
    return lambda: value
