"""Compiling and conditioning, beside CUDD, d4 and PySDD."""

from dataclasses import replace
from functools import partial, reduce
from operator import or_

import numpy as np
import pyarrow as pa
from measure import assignments, best, duration, generated, ratio, table, within

import whenwhy


def with_cudd(rows):
    from dd import cudd

    bdd = cudd.BDD()
    bdd.configure(reordering=False)  # several times faster on these logs
    names = [f"x{index}" for index in range(len(rows[0]))]
    bdd.declare(*names)
    root = reduce(or_, (bdd.cube(dict(zip(names, row, strict=True))) for row in rows))
    return bdd.count(root, len(names)), root


def with_d4(cnf):
    import py_d4

    return py_d4.Solver(cnf.clauses, cnf.nv).compile().getNNFString()


def sdd_counter(rows):
    """On a balanced vtree, which propagates faster on these logs than a linear one."""
    from pysdd.sdd import SddManager, Vtree

    manager = SddManager.from_vtree(Vtree(var_count=len(rows[0]), vtree_type="balanced"))

    def halves(parts, combine):
        middle = len(parts) // 2
        return combine(halves(parts[:middle], combine), halves(parts[middle:], combine)) if middle else parts[0]

    literals = ([manager.literal(v if true else -v) for v, true in enumerate(row, 1)] for row in rows)
    root = halves([halves(row, manager.conjoin) for row in literals], manager.disjoin)
    return manager, root.size(), root.wmc(log_mode=False)


def with_pysdd(counter, variables, true, false):
    for literal in (-true - 1, false + 1):
        counter.set_literal_weight(literal, 0)
    counter.propagate()
    likelihoods = [counter.literal_pr(variable + 1) for variable in range(variables)]
    for literal in (-true - 1, false + 1):
        counter.set_literal_weight(literal, 1)
    return likelihoods


def first_likelihoods(log):
    """From a copy of the log, so that nothing worked out by an earlier run is at hand."""
    policy = whenwhy.compile(replace(log, cases=replace(log.cases)))
    return policy, policy.condition().likelihoods


def compiling(name, log):
    rows = assignments(log).tolist()
    ours, (policy, _) = best(partial(first_likelihoods, log), 25)
    cudd, (count, bdd) = best(partial(with_cudd, rows), 5)
    assert count == len(rows) == policy.condition().models
    nodes, edges = policy.condition().size
    literals = sum(int(np.bitwise_count(a.positive | a.negative).sum()) for a in policy.compiled.theory.layers)
    faster = ratio(cudd / ours, at_least=50 if name.startswith("traffic") else 10)
    return name, len(rows), duration(ours), duration(cudd), faster, nodes, edges, literals, bdd.dag_size


def conditioning(name, log):
    policy, fluents = whenwhy.compile(log), len(log.cases.fluents)
    names = policy.compiled.names
    _manager, size, counter = sdd_counter(assignments(log).tolist())
    times = np.zeros(2)
    for true, false in zip(range(10), reversed(range(fluents)), strict=False):
        ours, found = best(lambda t=names[true], f=names[false]: policy.condition([t], [f]).likelihoods, 25)
        peer, expected = best(partial(with_pysdd, counter, len(names), true, false), 25)
        assert not found or np.allclose(list(found.values()), expected)
        times += ours / 10, peer / 10
    faster = ratio(times[1] / times[0], at_least=5 if name == "traffic-p2-full" else 2)
    return name, *map(duration, times), faster, policy.condition().size.edges, size


def every_state(fluents, most_steps):
    """An agent that goes when f0 and not f1, logged up to `most_steps` times in every state."""
    states = np.arange(2**fluents)
    columns = {f"f{index}": states >> index & 1 == 1 for index in range(fluents)}
    action = pa.array(["stay", "go"]).take((columns["f0"] & ~columns["f1"]).astype(int))
    steps = np.random.default_rng(0).integers(1, most_steps + 1, len(states))
    return whenwhy.load(pa.table({**columns, "action": action, "count": steps}), count="count")


def growth(most_steps):
    small, large = every_state(12, most_steps), every_state(20, most_steps)

    def asking(policy, true, false):
        return best(lambda: policy.ask(f"How often do you go when f{true} and not f{false}?").to_dict(), 15)[0]

    for which, few, many in (("f1, f2", (1, 2), (1, 2)), ("the last two", (10, 11), (18, 19))):
        before, after = asking(small, *few), asking(large, *many)
        steps = f"1 to {most_steps:,}" if most_steps > 1 else "1"
        edges = large.condition().size.edges
        yield steps, which, edges, duration(before), duration(after), ratio(after / before, at_most=5)


def run(arguments):
    sources = {name: arguments.logs / f"{name}.json" for name in ("traffic-p2", "traffic-p2-full")}
    # Kept small enough for PySDD, which takes many minutes to build a wider or larger one.
    sources["narrow"] = generated(3_000, 1_100, 14)
    sources["small"] = generated(3_000, 1_100, 20)
    sources["dense, noisy"] = generated(12_000, 6_000, 36, noise=0.2)
    sources["wide, sparse"] = generated(4_000, 1_500, 60, density=0.03)
    sources["100 actions"] = generated(4_000, 1_500, 20, actions=100)
    logs = {name: whenwhy.read_log(source) for name, source in sources.items()}
    sizes = ["our nodes", "edges", "literals on them", "BDD nodes"]
    table(
        ["log", "models", "compile", "CUDD", "faster (50x on traffic, 10x)", *sizes],
        (compiling(name, log) for name, log in logs.items()),
    )
    table(
        ["log", "condition", "PySDD", "faster (5x on traffic-p2-full, 2x)", "our edges", "SDD elements"],
        (conditioning(name, log) for name, log in logs.items()),
    )
    table(
        ["steps in a state", "condition on", "edges (20,000)", "2^12 states", "2^20 states", "slower (5x)"],
        (row for most_steps in (1, 10, 1000) for row in growth(most_steps)),
    )
    ours, (policy, _) = best(partial(first_likelihoods, logs["traffic-p2"]), 25)
    d4, _ = within(arguments.time_limit, partial(with_d4, policy.condition().to_cnf()))
    faster = ratio(d4 / ours, at_least=1000) if d4 else "-"
    table(["log", "compile", "d4 on TTF", "faster (1,000x)"], [["traffic-p2", duration(ours), duration(d4), faster]])
