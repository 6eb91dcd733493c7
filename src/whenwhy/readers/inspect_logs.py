from .conversations.inspect_logs import is_eval, read_eval  # noqa: F401
