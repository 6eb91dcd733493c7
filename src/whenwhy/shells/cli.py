"""The `whenwhy` command. It sets the process up, and turns errors into messages and exit statuses."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from ..errors import QuestionError, WhenwhyError
from . import options
from .console import note


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 if all was answered, 1 if some question was not, 2 for bad usage or unusable files."""
    if argv is None:
        # Our matrices are small, so BLAS threads only cost start-up time; so do collections of garbage.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    arguments = options.parse(sys.argv[1:] if argv is None else argv)
    try:
        from . import commands  # with NumPy, which --help does without and which reads the setting above

        return 0 if getattr(commands, arguments.command)(arguments) else 1
    except WhenwhyError as error:
        note(f"whenwhy: {error}")
        return 1 if isinstance(error, QuestionError) else 2
    except MemoryError:
        note("whenwhy: out of memory. Leave columns out with --ignore, or aggregate the log and use --count")
        return 2
    except KeyboardInterrupt:
        note("whenwhy: interrupted")
        return 130
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            note(f"whenwhy: cannot write the output: {error.strerror}")
        with suppress(OSError):  # or Python would try to flush it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141 if isinstance(error, BrokenPipeError) else 2
