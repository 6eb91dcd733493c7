"""The terminal: its width and colours, notes on standard error, and progress during long work."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from .. import progress
from ..render.blocks import printable
from ..render.text import Screen

_PATIENCE = 0.4  # seconds before progress shows


def screen_of(stream: TextIO) -> Screen:
    if not stream.isatty():
        return Screen()
    is_plain = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    return Screen(min(120, max(40, shutil.get_terminal_size().columns - 1)), colour=not is_plain)


def note(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def working() -> Iterator[None]:
    """Shows what long work is doing on one line of a terminal, and wipes it afterwards."""
    if not sys.stderr.isatty():
        yield
        return
    activity = ["working"]
    finished, start = threading.Event(), time.monotonic()

    def show() -> None:
        width, line = max(20, shutil.get_terminal_size().columns - 5), ""  # room for an echoed ^C
        while not finished.wait(0.1 if line else _PATIENCE):
            line = printable(f"{time.monotonic() - start:.1f} s  {activity[0]}")[:width].ljust(len(line))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        print(f"\r{'':{width + 4}}\r" * bool(line), end="", file=sys.stderr, flush=True)

    token = progress.listener.set(lambda text: activity.__setitem__(0, text))
    ticker = threading.Thread(target=show, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
        progress.listener.reset(token)
