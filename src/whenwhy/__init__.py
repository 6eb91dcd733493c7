"""Ask a black-box agent's log when and why the agent acts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import CompilerError, LogError, QuestionError, WhenwhyError

if TYPE_CHECKING:
    from .answer import Answer
    from .loading import compile, diff, load, read_log
    from .log.log import Log
    from .policy import Policy
    from .theory import Theory

__version__ = "0.2.0"
__all__ = [
    "Answer",
    "CompilerError",
    "Log",
    "LogError",
    "Policy",
    "QuestionError",
    "Theory",
    "WhenwhyError",
    "compile",
    "diff",
    "load",
    "read_log",
]


def __getattr__(name: str) -> Any:
    """NumPy loads on first use, so `whenwhy --help` is instant and the command line can set it up."""
    if name not in __all__:
        raise AttributeError(f"module 'whenwhy' has no attribute {name!r}")
    return getattr(import_module(".theory" if name == "Theory" else ".loading", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
