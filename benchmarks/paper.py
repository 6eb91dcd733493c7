"""Tables 2 and 3 of Muise et al., on their logs."""

from functools import partial

import numpy as np
from circuits import with_d4
from measure import DOMAINS, appendix, assignments, best, duration, table, whole_answer, within

import whenwhy
from whenwhy import bits
from whenwhy.circuit import nnf
from whenwhy.circuit.graph import Graph
from whenwhy.logic.formulas import Not, conjuncts
from whenwhy.logic.phrasing import name_of
from whenwhy.render.exports import to_nodes

LOGS = ["blocks-p1", "elevators-p1", "tireworld-p1", "tireworld-p2", "tireworld-p3-short", "traffic-p1", "traffic-p2"]
ENCODINGS = ["TTT", "TTF", "TFT", "TFF", "FTT", "FFT"]


def edges(nodes):
    return sum(len(node.children) for node in nodes)


def table_2(path, seconds):
    log = whenwhy.read_log(path)
    counting, policy = best(partial(whenwhy.compile, log))
    sharing, nodes = best(lambda: policy.condition().nodes, 3)
    cells = []
    for encoding in ENCODINGS:
        cnf = whenwhy.compile(log, encoding=encoding).condition().to_cnf()
        taken, text = within(seconds, partial(with_d4, cnf))
        graph = Graph()
        size = f", {edges(to_nodes(graph, nnf.read(text, cnf.nv, graph))):,}" if text else ""
        cells.append(duration(taken) + size)
    native = f"{duration(counting)}, {policy.condition().size.edges:,}"
    return path.stem, len(log.cases.steps), native, f"{duration(sharing)}, {edges(nodes):,}", *cells


def scan(terms, true, false):
    """Section 4.3: keep the terms of the flat DNF that agree with the question, and count."""
    kept = [term for term in terms if true <= term and not false & term]
    counts = {}
    for term in kept:
        for name in term:
            counts[name] = counts.get(name, 0) + 1
    return {name: count / len(kept) for name, count in counts.items()}


def numpy_scan(rows, true, false):
    return rows[rows[:, true].all(axis=1) & ~rows[:, false].any(axis=1)].mean(axis=0)


def textbook(cases, ons):
    """Quine-McCluskey as taught: every unseen state is listed as a don't-care."""
    from quine_mccluskey.qm import QuineMcCluskey

    codes = np.array(bits.to_ints(cases.states))[cases.state_of]
    unseen = sorted(set(range(2 ** len(cases.fluents))) - set(codes.tolist()))
    return [QuineMcCluskey().simplify(codes[on].tolist(), unseen, len(cases.fluents)) for on in ons]


def table_3(path, lines, seconds):
    policy = whenwhy.load(path)
    cases, names, rows = policy.log.cases, policy.compiled.names, assignments(policy.log)
    terms = [frozenset(np.array(names)[row].tolist()) for row in rows]
    for label, question in (line.split(": ") for line in lines):
        whole, (answer, data) = whole_answer(path, question)
        literals = conjuncts(answer.extent.given)
        true = [name_of(literal) for literal in literals if not isinstance(literal, Not)]
        false = [name_of(literal.part) for literal in literals if isinstance(literal, Not)]
        if data["action"]:
            true.append(data["action"])
        ours, found = best(lambda t=true, f=false: policy.condition(t, f).likelihoods, 50)
        flat, expected = best(partial(scan, terms, set(true), set(false)), 50)
        vectorised, _ = best(partial(numpy_scan, rows, *([names.index(n) for n in part] for part in (true, false))), 50)
        assert expected == {name: share for name, share in found.items() if share}
        ons = [cases.where(answer.extent.given) & cases.doing([action]) for action in data["actions"]]
        qm, _ = within(seconds, partial(textbook, cases, ons))
        winner = min([(ours, "circuit"), (flat, "flat scan"), (vectorised, "NumPy scan")])[1]
        yield label, *map(duration, (ours, flat, vectorised)), winner, duration(whole), duration(qm)


def run(arguments):
    seconds = arguments.time_limit / 12  # for each of 58 runs of a slow peer; `circuits` lets d4 finish traffic-p2
    header = ["log", "models", "native", "as shown", *(f"d4 {encoding}" for encoding in ENCODINGS)]
    table(header, (table_2(arguments.logs / f"{name}.json", seconds) for name in LOGS))
    header = ["question", "circuit", "flat scan", "NumPy scan", "fastest", "whole answer with baseline", "textbook QM"]
    paths = {domain: arguments.logs / f"{domain}-p1.json" for domain in DOMAINS}
    table(header, (row for d, path in paths.items() for row in table_3(path, appendix(d), seconds)))
