"""Whole processes: start-up, ten million steps, growth, and every kind of question."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet
from measure import DOMAINS, WHENWHY, appendix, best, duration, generated, process, ratio, table

import whenwhy

WRITERS = {
    "DuckDB": lambda log, path: duckdb.from_arrow(log).write_parquet(str(path)),
    "Polars": lambda log, path: polars.from_arrow(log).write_parquet(path),
    "pandas": lambda log, path: log.to_pandas().to_parquet(path),
}


def run(arguments):
    for section in (startup, ten_million_steps, growth, kinds):
        section(arguments)


def startup(arguments):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for domain in DOMAINS:
            log, questions = arguments.logs / f"{domain}-p1.json", Path(folder) / "questions.txt"
            questions.write_text("\n".join(appendix(domain)))
            floor = [sys.executable, "-c", f"import numpy, lark, json; json.load(open({str(log)!r}))"]
            commands = [*WHENWHY, "batch", log, questions], floor
            ours, theirs = np.median([[process(command)[0] for command in commands] for _ in range(9)], axis=0)
            rows.append([domain, duration(ours), duration(theirs), ratio(ours / theirs, at_most=2)])
    table(["batch of 4 questions", "whenwhy", "import and json.load", "slower (2x)"], rows)


def ten_million_steps(_):
    """50 fluents and a million states. Each command runs in turn with DuckDB's, on the same file."""
    rows = []
    for writer, noise in [("DuckDB", 0), ("DuckDB", 0.1), ("Polars", 0), ("pandas", 0)]:
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "log.parquet"
            WRITERS[writer](generated(10_000_000, 1_000_000, 50, noise=noise), log)
            query = f"CREATE TABLE t AS SELECT *, count(*) FROM '{log}' GROUP BY ALL"
            commands = [
                [sys.executable, "-c", f"import duckdb; duckdb.execute({query!r})"],
                [*WHENWHY, "ask", log, "When would you do act1?"],
                [*WHENWHY, "info", log],
            ]
            floor, ask, info = np.min([list(map(process, commands)) for _ in range(2)], axis=0)
            times = [(duration(cost[0]), ratio(cost[0] / floor[0], at_most=2)) for cost in (ask, info)]
            rows.append([writer, f"{noise:.0%}", duration(floor[0]), *times[0], f"{ask[1]:,.0f} MB", *times[1]])
    table(["10M steps, written by", "noise", "DuckDB", "`ask`", "slower (2x)", "memory", "`info`", "slower (2x)"], rows)


def rollouts(steps=100_000, episodes=2_000, categories=1_000, numbers=4):
    """An agent that goes when x0 is positive and it is not wet."""
    rng = np.random.default_rng(0)
    columns = {f"x{index}": rng.normal(size=steps) for index in range(numbers)}
    wet = rng.random(steps) < 0.3
    return pa.table(
        {
            "episode": np.arange(steps) * episodes // steps,
            **columns,
            "wet": wet,
            "shop": np.char.add("s", rng.integers(categories, size=steps).astype(str)),
            "action": np.where((columns["x0"] > 0) & ~wet, "go", "stay"),
            "reward": rng.random(steps),
        }
    )


def growth(_):
    flags = {
        "Booleans": partial(generated, 500_000, 50_000, 50),
        "10x steps": partial(generated, 5_000_000, 50_000, 50),
        "10x distinct cases": partial(generated, 500_000, 500_000, 50),
        "10x fluents": partial(generated, 500_000, 50_000, 500),
    }
    mixed = {
        "numbers and categories": rollouts,
        "10x steps": partial(rollouts, steps=1_000_000),
        "10x episodes": partial(rollouts, episodes=20_000),
        "10x categories": partial(rollouts, categories=10_000),
        "10x numeric columns": partial(rollouts, numbers=40),
    }
    rows = []
    for logs, question in [(flags, "What do you do when f3 and not f7?"), (mixed, "When do you go?")]:
        usual = None
        for name, make in logs.items():
            with tempfile.TemporaryDirectory() as folder:
                pyarrow.parquet.write_table(make(), log := Path(folder) / "log.parquet")
                cost = min(process([*WHENWHY, "ask", log, question]) for _ in range(2))
            usual = usual or cost
            factors = (ratio(mine / base, at_most=12) for mine, base in zip(cost, usual, strict=True))
            rows.append([name, duration(cost[0]), f"{cost[1]:,.0f} MB", *factors])
    table(["whole `ask`", "time", "memory", "time (12x)", "memory (12x)"], rows)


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
            first, answer = best(partial(policy.ask, question), 1)
            rest, _ = best(lambda answer=answer: json.dumps(answer.to_dict()), 1)
            cells.append(f"{duration(first)} + {duration(rest)}" if rest > 0.1 else duration(first))
        rows.append([name, duration(loading), *cells])
    table(["log", "load", *questions], rows)
