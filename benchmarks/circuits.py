"""Compiling and conditioning, beside CUDD, d4 and PySDD."""

from functools import partial, reduce
from operator import or_

import numpy as np
from measure import assignments, best, duration, generated, ratio, table, within

import whenwhy


def with_cudd(rows):
    from dd import cudd

    bdd = cudd.BDD()
    bdd.configure(reordering=False)  # several times faster on these logs
    names = [f"x{index}" for index in range(len(rows[0]))]
    bdd.declare(*names)
    return bdd.count(reduce(or_, (bdd.cube(dict(zip(names, row, strict=True))) for row in rows)), len(names))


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
    return manager, halves([halves(row, manager.conjoin) for row in literals], manager.disjoin).wmc(log_mode=False)


def with_pysdd(counter, variables, true, false):
    for literal in (-true - 1, false + 1):
        counter.set_literal_weight(literal, 0)
    counter.propagate()
    likelihoods = [counter.literal_pr(variable + 1) for variable in range(variables)]
    for literal in (-true - 1, false + 1):
        counter.set_literal_weight(literal, 1)
    return likelihoods


def compare(name, log):
    rows = assignments(log).tolist()
    ours, policy = best(lambda: (policy := whenwhy.compile(log), policy.condition().likelihoods)[0], 15)
    cudd, count = best(partial(with_cudd, rows), 3)
    assert count == len(rows)
    _manager, counter = sdd_counter(rows)
    times = np.zeros(2)
    for true in range(10):
        true_name, false_name = log.fluents[true], log.fluents[-1 - true]
        mine, found = best(lambda t=true_name, f=false_name: policy.condition(true=[t], false=[f]).likelihoods)
        peer, expected = best(partial(with_pysdd, counter, len(rows[0]), true, len(log.fluents) - 1 - true))
        assert not found or np.allclose(list(found.values()), expected)
        times += mine / 10, peer / 10
    compiling = duration(ours), duration(cudd), ratio(cudd / ours, at_least=10)
    return name, len(rows), *compiling, *map(duration, times), ratio(times[1] / times[0], at_least=5)


def run(arguments):
    logs = {name: arguments.logs / f"{name}.json" for name in ("traffic-p2", "traffic-p2-full")}
    # Kept small enough for PySDD, which takes many minutes to build a wider or larger one.
    logs["narrow"] = generated(3_000, 1_100, 14)
    logs["small"] = generated(3_000, 1_100, 20)
    logs["dense, noisy"] = generated(12_000, 6_000, 36, noise=0.2)
    logs["wide, sparse"] = generated(4_000, 1_500, 60, density=0.03)
    logs["100 actions"] = generated(4_000, 1_500, 20, actions=100)
    table(
        ["log", "models", "compile", "CUDD", "faster (10x)", "condition", "PySDD", "faster (5x)"],
        (compare(name, whenwhy.read_log(source)) for name, source in logs.items()),
    )
    log = whenwhy.read_log(logs["traffic-p2"])
    ours, _ = best(lambda: whenwhy.compile(log).condition().likelihoods, 15)
    d4, _ = within(10 * arguments.time_limit, partial(with_d4, whenwhy.compile(log).condition().to_cnf()))
    faster = ratio(d4 / ours, at_least=1000) if d4 else "-"
    table(["log", "compile", "d4 on TTF", "faster (1,000x)"], [["traffic-p2", duration(ours), duration(d4), faster]])
