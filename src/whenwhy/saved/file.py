"""Writes the newest format, and opens any."""

import json
from collections.abc import Collection
from pathlib import Path

import numpy as np

from .. import files
from ..circuit.compiled import Compiled
from ..errors import CompilerError, LogError
from ..logic.glossary import Glossary
from ..readers.archive import open_archive
from . import format_2
from .parts import Store

FORMAT = 2
# What a header or an array of the wrong shape may cause before any check is reached.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, CompilerError)


def save(compiled: Compiled, glossary: Glossary, path: files.PathLike, inputs: Collection[files.PathLike]) -> None:
    store = Store()
    header = {"format": FORMAT} | format_2.header(compiled, glossary, store)
    with files.replacing(path, inputs) as file:
        np.savez(file, whenwhy=np.frombuffer(json.dumps(header).encode(), np.uint8), data=store.data())


def load(path: Path) -> tuple[Compiled, Glossary]:
    with files.naming(path), open_archive(path) as archive:
        try:
            header = json.loads(archive["whenwhy"].tobytes())
            if header["format"] == FORMAT:
                return format_2.restore(header, archive["data"], path)
            if header["format"] == 1:
                from . import format_1

                return format_1.restore(header, archive, path)
            found = int(header["format"])
        except _DAMAGE as error:
            raise LogError(f"the file is truncated or corrupt ({error})") from error
        raise LogError(f"this policy is in format {found}, and this whenwhy reads up to format {FORMAT}: upgrade it")
