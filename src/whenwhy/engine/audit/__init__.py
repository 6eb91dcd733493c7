"""What is unusual in a log, found unasked. docs/auditing.md says what each detector looks for."""

from .auditing import Audited, evaluate

__all__ = ["Audited", "evaluate"]
