"""Runs d4, DSHARP or c2d on a CNF, in a process that a time limit or Ctrl-C can stop, and checks its circuit."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import progress
from ..errors import CompilerError
from ..log.cases import Cases
from . import nnf
from .circuit import Circuit
from .encoding import Encoding, to_cnf
from .graph import NEVER, Graph
from .table import Table

if TYPE_CHECKING:
    from pysat.formula import CNF

_PRIME = 65_521
_INPUT, _OUTPUT = "theory.cnf", "theory.cnf.nnf"
_ARGUMENTS = {
    "d4": ["-dDNNF", _INPUT, f"-out={_OUTPUT}"],
    # DSHARP's component caching can give a circuit that is not decomposable; the reader refuses those.
    "dsharp": ["-Fnnf", _OUTPUT, _INPUT],
    "c2d": ["-in", _INPUT],
}
_WHERE_FROM = {
    "d4": "pip install 'whenwhy[d4]', or put d4 (github.com/crillab/d4) on PATH",
    "dsharp": "build it from github.com/QuMuLab/dsharp and put dsharp on PATH",
    "c2d": "download it from reasoning.cs.ucla.edu/c2d and put c2d on PATH",
}
# d4solver prints as it works and ignores Ctrl-C, so it too gets a process of its own.
_D4SOLVER = f"""
import pathlib, py_d4
header, *lines = pathlib.Path({_INPUT!r}).read_text().splitlines()
clauses = [[int(word) for word in line.split()[:-1]] for line in lines]
solver = py_d4.Solver(clauses, int(header.split()[2]))
pathlib.Path({_OUTPUT!r}).write_text(solver.compile().getNNFString())
"""


def compile_with(compiler: str, cases: Cases, encoding: Encoding, native: Circuit, seconds: float) -> Circuit:
    """A compiler's circuit for the same theory as the native one."""
    command = _command_for(compiler)
    progress.report(f"running {compiler}")
    cnf = to_cnf(cases, encoding)
    text = _run(compiler, command, cnf, seconds)
    try:
        return checked(text, cnf.nv, native, cases if encoding.is_observed_only else None)
    except CompilerError as error:
        raise CompilerError(f"{compiler}'s output cannot be trusted: {error}") from error


def checked(text: str, cnf_variables: int, native: Circuit, cases: Cases | None) -> Circuit:
    """A foreign circuit, once its counts for every variable are the native one's. It carries the steps of `cases`."""
    graph = Graph()
    root = nnf.read(text, cnf_variables, graph)
    found, (expected, expected_by_variable) = graph.counts[root.child], native.count()
    if found != expected:
        hint = " A time-out looks like this too." if root == NEVER else ""
        raise CompilerError(f"it has {found:,} models, and the theory has {expected:,}.{hint}")
    circuit = graph.flatten(root, native.variables, None if cases is None else cases.steps)
    if not np.array_equal(circuit.count()[1], expected_by_variable):
        raise CompilerError("it has the right number of models, but not the theory's")
    if cases is not None:
        # The log's own steps may be too even to show a mix-up.
        uneven = np.arange(len(cases.steps)) ** 2 % _PRIME + 1
        table = Table(replace(cases, steps=uneven))
        by_variable = graph.flatten(root, native.variables, uneven).count(in_steps=True)[1]
        if not np.array_equal(by_variable, table.count(table.satisfying(()), in_steps=True)[1]):
            raise CompilerError("it gives one model another's steps")
    return circuit


def _command_for(compiler: str) -> list[str]:
    if compiler not in _ARGUMENTS:
        raise CompilerError(f"unknown compiler {compiler!r}: use native, d4, dsharp or c2d")
    if compiler == "d4" and importlib.util.find_spec("py_d4"):
        return [sys.executable, "-c", _D4SOLVER]
    if program := shutil.which(compiler):
        return [str(Path(program).absolute()), *_ARGUMENTS[compiler]]
    raise CompilerError(f"{compiler} is not installed: {_WHERE_FROM[compiler]}. The native compiler needs nothing")


def _run(compiler: str, command: list[str], cnf: "CNF", seconds: float) -> str:
    """The text of the circuit."""
    with tempfile.TemporaryDirectory(prefix="whenwhy-") as name:
        folder = Path(name)
        cnf.to_file(str(folder / _INPUT))
        with subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                printed = process.communicate(timeout=seconds)[0]
            except subprocess.TimeoutExpired:
                raise CompilerError(f"{compiler} timed out after {seconds:g} s: raise --time-limit") from None
            finally:
                if sys.platform != "win32":
                    with suppress(ProcessLookupError):  # the compiler may be a script with children
                        os.killpg(process.pid, signal.SIGKILL)
                process.kill()
        if "TIMEOUT" in printed:  # DSHARP then exits cleanly and writes the circuit for "unsatisfiable"
            raise CompilerError(f"{compiler} timed out, so the circuit it wrote means nothing")
        if process.returncode not in (0, 10, 20) or not (folder / _OUTPUT).exists():
            last_words = printed.strip().rpartition("\n")[2]
            raise CompilerError(f"{compiler} failed with status {process.returncode}: {last_words or 'no circuit'}")
        return (folder / _OUTPUT).read_text(errors="replace")
