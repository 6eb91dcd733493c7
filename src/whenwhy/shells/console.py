"""Standard error: notes, and progress during long work."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .. import progress
from ..render.blocks import printable

_PATIENCE = 0.4  # seconds before progress shows


def note(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def working() -> Iterator[None]:
    """Shows what long work is doing on one line of a terminal, and wipes it afterwards."""
    if not sys.stderr.isatty():
        yield
        return
    activities, finished = ["working"], threading.Event()

    def show() -> None:
        if not finished.wait(_PATIENCE):
            from .terminal import show_progress

            show_progress(lambda: activities[-1], finished)

    token = progress.listener.set(activities.append)
    ticker = threading.Thread(target=show, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
        progress.listener.reset(token)
