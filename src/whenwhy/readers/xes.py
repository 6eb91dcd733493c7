from .events.xes import read, recognises  # noqa: F401
