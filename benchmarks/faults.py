"""How often the audit finds a planted fault and spares a sound agent, how well diff recovers a change, and their speed.

`python benchmarks/faults.py SEEDS` measures the rates alone, on more seeds.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import unseen_worlds
import worlds
from measure import best, duration, ratio, table
from simulators import KINDS, STYLES, is_found, kinds_of, recovery, simulate, with_fault

import whenwhy
from whenwhy.loading import pooled
from whenwhy.logic.queries import Audit, Diff

GROUPS = {"tuned on": worlds.WORLDS, "kept aside": unseen_worlds.WORLDS}
FIRST_SEED = 1000  # the detectors were tuned on lower ones
SHARES = (0.002, 0.01)


def share(outcomes, least):
    rate = sum(outcomes) / len(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)} ({rate:.0%})" + ("" if rate >= least else " (missed)")


def planted(seeds):
    found = defaultdict(list)
    for group, members in GROUPS.items():
        trials = [(world, kind) for world in members for kind in kinds_of(world) for _ in range(seeds)]
        for index, (world, kind) in enumerate(trials):
            for turn, style in enumerate(list(STYLES)[:2]):
                size = SHARES[(index + turn) % 2]
                if run := with_fault(world, kind, style, size, FIRST_SEED + index):
                    hit = is_found(run, whenwhy.load(run.columns).audit().to_dict()["findings"])
                    for row in (kind, style, f"{size:.1%} of the steps", "all"):
                        found[row, group].append(hit)
    names = [*KINDS, *list(STYLES)[:2], *(f"{size:.1%} of the steps" for size in SHARES), "all"]
    rows = ([name, *(share(found[name, group], 0.9 if name == "all" else 0) for group in GROUPS)] for name in names)
    table(["planted faults in the top three", *(f"worlds {group}" for group in GROUPS)], rows)


def sound(seeds):
    def is_spared(world, style, seed):
        return not whenwhy.load(simulate(world, style, FIRST_SEED + seed).columns).audit().result.findings

    spared = {
        style: [
            [is_spared(world, style, seed) for world in members for seed in range(seeds)] for members in GROUPS.values()
        ]
        for style in STYLES
    }
    rows = [[style, *(share(outcomes, 0) for outcomes in groups)] for style, groups in spared.items()]
    rows.append(
        ["all", *(share([one for part in parts for one in part], 0.95) for parts in zip(*spared.values(), strict=True))]
    )
    table(["sound agents with no finding", *(f"worlds {group}" for group in GROUPS)], rows)


def changed(seeds):
    rows = []
    for world in (worlds.Loans(), worlds.Cart(), unseen_worlds.Warehouse()):
        scores, unchanged = [], []
        for seed in range(FIRST_SEED, FIRST_SEED + 3 * seeds):
            old, new = simulate(world, "3% random", -seed), with_fault(world, "exception", "3% random", 0.04, seed)
            scores.append(recovery(new, whenwhy.diff(old.columns, new.columns)))
            samples = (simulate(world, "stochastic", sign * seed * 7 + sign).columns for sign in (1, -1))
            unchanged.append(not whenwhy.diff(*samples).result.changes)
        mean = sum(scores) / len(scores)
        rows.append(
            [
                type(world).__name__,
                f"{mean:.2f}{'' if mean >= 0.9 else ' (missed)'}",
                f"{min(scores):.2f}",
                share(unchanged, 0.95),
            ]
        )
    table(["diff", "mean F1 for a 4% region", "lowest", "two stochastic samples show no change"], rows)


def speeds(folder):
    for world, kind in ((worlds.Grid(), "loop"), (worlds.Cart(), "exception")):
        fault = with_fault(world, kind, "3% random", 0.01, FIRST_SEED).fault
        whole = pa.table(simulate(world, "3% random", 0, 1_000_000, fault).columns)
        halves = pa.table(simulate(world, "3% random", 1, 500_000).columns), whole[:500_000]
        for suffix, write in (("csv", pyarrow.csv.write_csv), ("parquet", pyarrow.parquet.write_table)):
            paths = [folder / f"{name}.{suffix}" for name in ("whole", "old", "new")]
            for part, path in zip((whole, *halves), paths, strict=True):
                write(part, path)
            yield timed(f"audit, {type(world).__name__}, {suffix}", lambda paths=paths: whenwhy.load(paths[0]), Audit())
            yield timed(f"diff, {type(world).__name__}, {suffix}", lambda paths=paths: pooled(*paths[1:]), Diff())


def timed(name, load, query):
    """Each run has a policy of its own, so that nothing is remembered from the last."""
    runs = []
    for _ in range(2):
        loading, policy = best(load, 1)
        runs.append((loading, best(lambda policy=policy: str(policy.answer(query)), 1)[0]))
    loading, answering = map(min, zip(*runs, strict=True))
    return [name, duration(loading), duration(answering), ratio(answering / loading, at_most=5)]


def claims():
    policy = whenwhy.load(simulate(worlds.Loans(), "deterministic", 0).columns)

    def seconds(count, first):
        lines = [f"You never approve when score < {first + index / 100:.2f}." for index in range(count)]
        return best(lambda: [policy.check(line) for line in lines], 1)[0]

    seconds(5, 401)
    few, many = seconds(50, 410), seconds(500, 420)
    table(["50 claims", "500 claims", "ratio"], [[duration(few), duration(many), ratio(many / few, at_most=12)]])


def rates(seeds):
    planted(seeds)
    sound(seeds)
    changed(seeds)


def run(arguments):
    rates(1)
    with tempfile.TemporaryDirectory() as folder:
        rows = list(speeds(Path(folder)))
    if (events := arguments.logs.parent / "events/bpic2012.xes.gz").exists():
        rows.append(timed("audit, bpic2012.xes.gz", lambda: whenwhy.load(events), Audit()))
    table(["1M steps, but for the last", "loading", "answering", "ratio"], rows)
    claims()


if __name__ == "__main__":
    rates(int(sys.argv[1]))
