from .history import CALL_FAILED, CALL_REPEATED  # noqa: F401
