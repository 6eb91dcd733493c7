"""The whole report on a million steps, beside loading them."""

import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import worlds
from measure import best, duration, ratio, table
from simulators import simulate, with_fault

import whenwhy
from whenwhy.answer import Settings
from whenwhy.shells.conversation import Conversation
from whenwhy.shells.report import Report

STEPS = 1_000_000


def timed(path):
    """Each run has a policy of its own, so that nothing is remembered from the last."""
    runs = []
    for _ in range(2):
        loading, policy = best(partial(whenwhy.load, path), 1)
        report = Report(Conversation(policy, Settings()._asdict()), is_html=True)
        runs.append((loading, best(report.of_the_log, 1)[0]))
    loading, reporting = map(min, zip(*runs, strict=True))
    return [path.name, duration(loading), duration(reporting), ratio(reporting / loading, at_most=5)]


def run(_):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for world, kind in ((worlds.Grid(), "loop"), (worlds.Cart(), "exception")):
            fault = with_fault(world, kind, "3% random", 0.01, 1000).fault
            steps = pa.table(simulate(world, "3% random", 0, STEPS, fault).columns)
            for suffix, write in (("csv", pyarrow.csv.write_csv), ("parquet", pyarrow.parquet.write_table)):
                write(steps, path := Path(folder) / f"{type(world).__name__.lower()}.{suffix}")
                rows.append(timed(path))
    table([f"{STEPS:,} steps", "loading", "the whole report", "ratio"], rows)
