"""Timing, tables and generated logs."""

import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

import whenwhy

WHENWHY = [str(Path(sys.executable).with_name("whenwhy"))]
APPENDIX = Path(__file__).parents[1] / "examples/appendix-a.txt"
DOMAINS = ["blocks", "elevators", "tireworld", "traffic"]


def best(work, repeats=5):
    """The shortest time of several runs, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def whole_answer(path, question):
    """The best time of an answer with its baseline. Each run loads the log anew, untimed, so nothing is remembered."""

    def answer_of(policy):
        answer = policy.ask(question)
        return answer, answer.to_dict()

    return min((best(partial(answer_of, whenwhy.load(path)), 1) for _ in range(3)), key=lambda run: run[0])


def within(seconds, work):
    """`best(work, 1)` in a quiet child process, or (None, None) if that takes too long or dies."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sender.send(best(work, 1))

    process = context.Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(seconds) else (None, None)
    except EOFError:
        return None, None
    finally:
        process.kill()
        process.join()


def process(command):
    """The seconds and peak megabytes of a whole process."""
    # A child's peak memory starts at its parent's, so a small go-between starts it.
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    printed = subprocess.check_output([sys.executable, "-c", meter, *map(str, command)], env=environment)
    return tuple(map(float, printed.split()))


def duration(seconds):
    if seconds is None:
        return "timed out"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(value, at_least=None, at_most=None):
    is_met = value >= at_least if at_least else value <= at_most
    return (f"{value:,.0f}x" if value >= 20 else f"{value:.1f}x") + ("" if is_met else " (missed)")


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in row)} |", flush=True)


def appendix(domain):
    lines = [line for line in APPENDIX.read_text().splitlines() if line.startswith("Q")]
    return lines[4 * DOMAINS.index(domain) :][:4]


def assignments(log):
    """One row of truth values for each model."""
    cases = log.cases
    states = np.unpackbits(cases.states, axis=1, count=cases.width, bitorder="little").view(bool)
    return np.column_stack([states[cases.state_of], cases.action_of[:, None] == np.arange(len(cases.actions))])


def generated(steps, states, fluents, density=0.5, actions=4, noise=0.0, seed=0):
    """A table in which a few fluents decide the action, except in a share `noise` of the states."""
    rng = np.random.default_rng(seed)
    columns = {f"f{index}": rng.random(states) < (density if index > 10 else 0.5) for index in range(fluents)}
    code = sum(columns[f"f{index}"] * 2**index for index in range((actions - 1).bit_length()))
    action = np.where(columns["f9"] & columns["f10"], 0, code % actions)
    action = np.where(rng.random(states) < noise, rng.integers(actions, size=states), action)
    order = rng.permutation(np.append(np.arange(states), rng.integers(states, size=steps - states)))
    return pa.table({**columns, "action": [f"act{code}" for code in action]}).take(order)
