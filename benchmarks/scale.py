"""Whole processes: start-up, ten million steps, growth, and every kind of question."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from measure import DOMAINS, WHENWHY, appendix, best, duration, generated, process, ratio, table

import whenwhy


def startup(arguments):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for domain in DOMAINS:
            log, questions = arguments.logs / f"{domain}-p1.json", Path(folder) / "questions.txt"
            questions.write_text("\n".join(appendix(domain)))
            floor = [sys.executable, "-c", f"import numpy, lark, json; json.load(open({str(log)!r}))"]
            runs = [
                [process(command)[0] for command in ([*WHENWHY, "batch", log, questions], floor)] for _ in range(15)
            ]
            ours, theirs = np.median(runs, axis=0)
            rows.append([domain, duration(ours), duration(theirs), ratio(ours / theirs, at_most=2)])
    table(["batch of 4 questions", "whenwhy", "import and json.load", "slower (2x)"], rows)


def ten_million_steps(_):
    rows = []
    for name, noise in [("simple agent", 0), ("10% noise", 0.1)]:
        with tempfile.TemporaryDirectory() as folder:
            log, saved = Path(folder) / "log.parquet", Path(folder) / "saved"
            pyarrow.parquet.write_table(generated(10_000_000, 1_000_000, 50, noise=noise), log)
            query = f"CREATE TABLE t AS SELECT *, count(*) FROM '{log}' GROUP BY ALL"
            floor = min(process([sys.executable, "-c", f"import duckdb; duckdb.execute({query!r})"]) for _ in range(3))
            seconds, megabytes = min(process([*WHENWHY, "ask", log, "When would you do act1?"]) for _ in range(3))
            reading, policy = best(partial(whenwhy.load, log), 1)
            policy.save(saved)
            opening, _ = best(partial(whenwhy.load, saved), 3)
            answering = (
                duration(seconds),
                f"{megabytes:,.0f} MB",
                duration(floor[0]),
                ratio(seconds / floor[0], at_most=3),
            )
            rows.append([name, *answering, duration(opening), ratio(reading / opening, at_least=10)])
    table(
        ["10M steps", "whole `ask`", "memory", "DuckDB", "slower (3x)", "opening saved", "faster than the log (10x)"],
        rows,
    )


def growth(_):
    sizes = {
        "usual": (500_000, 50_000, 50),
        "10x steps": (5_000_000, 50_000, 50),
        "10x models": (500_000, 500_000, 50),
        "10x fluents": (500_000, 50_000, 500),
    }
    rows, usual = [], None
    with tempfile.TemporaryDirectory() as folder:
        for name, size in sizes.items():
            pyarrow.parquet.write_table(generated(*size), log := Path(folder) / "log.parquet")
            cost = min(process([*WHENWHY, "ask", log, "What do you do when f3 and not f7?"]) for _ in range(2))
            usual = usual or cost
            factors = (ratio(mine / base, at_most=12) for mine, base in zip(cost, usual, strict=True))
            rows.append([name, *size, duration(cost[0]), f"{cost[1]:,.0f} MB", *factors])
    table(["log", "steps", "models", "fluents", "time", "memory", "time (12x)", "memory (12x)"], rows)


def kinds(_):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(8, 100_000))
    decided = np.char.add("act", (1 * (numbers[0] + numbers[1] / 3 > 0) + 2 * (numbers[2] > 1)).astype(str))
    sources = {
        "small": generated(2_000, 200, 12),
        "wide, sparse": generated(50_000, 10_000, 2_000, density=0.003),
        "dense, noisy": generated(200_000, 50_000, 40, noise=0.2),
        "numeric": pa.table(
            {
                **{f"x{i}": x for i, x in enumerate(numbers)},
                "f0": numbers[0] > 0,
                "f3": numbers[3] > 0,
                "action": decided,
            }
        ),
        "600 actions": generated(60_000, 20_000, 30, actions=600),
    }
    questions = {
        "when": "When do you act1?",
        "what": "What do you do when f3?",
        "why": "Why act1 at step 5?",
        "why_not": "Why didn't you act1 when not f0?",
        "compare": "Why act1 rather than act2?",
        "how_often": "How often do you act1 when f3 or f0?",
        "always": "Do you always act1 when f0?",
        "overview": "What matters most?",
    }
    rows = []
    for name, source in sources.items():
        loading, policy = best(partial(whenwhy.load, source), 1)
        cells = []
        for question in questions.values():
            first, answer = best(partial(policy.ask, question), 2)
            rest, _ = best(lambda answer=answer: json.dumps(answer.to_dict()), 1)
            cells.append(duration(first) + f" + {duration(rest)}" * (rest > 0.1))
        rows.append([name, duration(loading), *cells])
    table(["log", "load", *questions], rows)
