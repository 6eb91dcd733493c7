"""Every reader, and every interface."""

import gzip
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet
from measure import WHENWHY, best, duration, generated, process, table

import whenwhy
from whenwhy.language.suggestions import examples


def write_formats(steps, folder):
    import duckdb

    pyarrow.parquet.write_table(steps, folder / "log.parquet")
    for name in ("log.csv", "log.jsonl"):
        duckdb.execute(f"COPY (FROM '{folder / 'log.parquet'}') TO '{folder / name}'")
    (folder / "log.csv.gz").write_bytes(gzip.compress((folder / "log.csv").read_bytes(), 1))
    names, actions = np.array(steps.column_names[:-1]), steps["action"].to_pylist()
    matrix = np.column_stack(steps.columns[:-1])
    np.savez(folder / "log.npz", obs=matrix, actions=actions)
    states = [names[row].tolist() for row in matrix]
    (folder / "log.json").write_text(json.dumps({"traces": {"0": {"state": states, "action": actions}}}))
    pairs = (f"(:state ({') ('.join(s)})) (:action ({a}))\n" for s, a in zip(states, actions, strict=True))
    (folder / "log.pddl").write_text(f"(:trajectory {''.join(pairs)})")


def readers(_):
    with tempfile.TemporaryDirectory() as name:
        write_formats(generated(300_000, 20_000, 30), folder := Path(name))
        rows = []
        for path in sorted(folder.iterdir()):
            seconds, megabytes = min(process([*WHENWHY, "ask", path, "How often do you act1?"]) for _ in range(2))
            rows.append([path.name, f"{path.stat().st_size / 1e6:.0f} MB", duration(seconds), f"{megabytes:,.0f} MB"])
    table(["300,000 steps, 30 fluents", "size", "whole `ask`", "memory"], rows)


def interfaces(arguments):
    from whenwhy.shells.explorer.views import Assumed, Views

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("tireworld-p1", "tireworld-p3-short", "traffic-p2", "traffic-p2-full"):
            policy = whenwhy.load(log := arguments.logs / f"{name}.json")
            question, fluent = examples(policy.parser)[0], policy.condition().names[0]
            commands = (
                ["ask", log, question, "--no-baseline"],
                ["ask", log, question],
                ["report", log, "-o", Path(folder) / "report.html"],
            )
            times = [min(process([*WHENWHY, *command])[0] for _ in range(2)) for command in commands]
            times.append(best(partial(policy.ask, question), 1)[0])
            views, assumed = Views(policy, {}), Assumed((), (fluent,))
            times.append(best(partial(views.likelihoods, assumed), 1)[0])
            times.append(best(partial(views.circuit, assumed, 1000, 500, {}), 1)[0])
            rows.append([name, *map(duration, times)])
    header = ["`ask --no-baseline`", "`ask`", "`report`", "Python or chat", "explorer: bars", "explorer: circuit"]
    table(["log", *header], rows)
