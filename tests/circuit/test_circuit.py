import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import networkx
import numpy as np
import pyarrow as pa
import pytest
from helpers import as_document, as_formula, counts, formulas, holds, logs, models_of, planted
from hypothesis import given
from hypothesis import strategies as st

import whenwhy
from whenwhy.circuit import native
from whenwhy.circuit.circuit import Circuit
from whenwhy.circuit.graph import arcs_of
from whenwhy.circuit.table import Table
from whenwhy.logic.formulas import And, Do, Flag, Not, Or


def check_against_brute_force(pairs, theory, keep):
    kept = [(state, action) for state, action in pairs if keep(state, action)]
    assert {"models": theory.models, "steps": theory.steps} == counts(kept)
    for name in theory.names:
        having = counts(pair for pair in kept if name in pair[0] or name == pair[1])
        assert theory.counts[name] == having["models"]
        if kept:
            assert theory.likelihoods[name] == having["models"] / theory.models
            assert theory.step_likelihoods[name] == having["steps"] / theory.steps
    enumerated = {frozenset(theory.names[v - 1] for v in model if v > 0) for model in models_of(theory.nodes)}
    assert enumerated == {frozenset(state | {action}) & frozenset(theory.names) for state, action in kept}


@given(logs(most_fluents=20), st.data())
def test_conditioning_on_literals(log, data):
    pairs, fluents = log
    policy = whenwhy.load(as_document(pairs, fluents, ["go", "stay", "turn"]))
    true, false = (data.draw(st.sets(st.sampled_from([*fluents, "go", "turn"]), max_size=2)) for _ in range(2))
    theory = policy.condition(true=true, false=false)
    check_against_brute_force(pairs, theory, lambda s, a: true <= s | {a} and not false & (s | {a}))


@given(logs(), st.data())
def test_conditioning_on_formulas(log, data):
    pairs, fluents = log
    formula = data.draw(formulas(fluents))
    theory = whenwhy.load(as_document(pairs, fluents)).condition(given=as_formula(formula))
    check_against_brute_force(pairs, theory, lambda state, _: holds(formula, state))


@given(logs(most_fluents=20), st.data())
def test_steps_that_stay_off_the_circuit_are_counted_alike(log, data):
    pairs, fluents = log
    formula = data.draw(formulas(fluents))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(native, "MOST_WEIGHTED_MODELS", 0)
        theory = whenwhy.load(as_document(pairs, fluents)).condition(given=as_formula(formula))
    check_against_brute_force(pairs, theory, lambda state, _: holds(formula, state))


def test_a_condition_with_too_many_parts_to_split_is_exact():
    pairs = planted(0, steps=900)
    condition = Or(tuple(And((Flag(f"f{i}"), Not(Flag(f"f{i + 1}")))) for i in range(0, 12, 2)))
    theory = whenwhy.load(pairs).condition(given=condition)
    check_against_brute_force(
        pairs, theory, lambda s, _: any(f"f{i}" in s and f"f{i + 1}" not in s for i in range(0, 12, 2))
    )


@pytest.mark.parametrize("names", [("a1", "a2", "a5"), ("a1", "never"), ("never", "nor this")])
def test_a_family_of_actions(names):
    pairs = [({f"p{index % 4}"}, f"a{index % 7}") for index in range(40)]
    policy, family = whenwhy.load(pairs), Do("family", names)
    check_against_brute_force(pairs, policy.condition(given=family), lambda _, action: action in names)
    check_against_brute_force(pairs, policy.condition(given=Not(family)), lambda _, action: action not in names)


def nodes_of(circuit):
    for layer in circuit.layers:
        assert not layer.is_and
        arcs = list(zip(arcs_of(layer), np.ones_like(layer.child) if layer.steps is None else layer.steps, strict=True))
        yield from (tuple(arcs[first:end]) for first, end in pairwise([*layer.starts, len(arcs)]))


@given(logs(most_fluents=90))
def test_the_counting_circuit_is_a_smooth_d_dnnf_with_no_node_twice(log):
    circuit = whenwhy.load(as_document(*log)).compiled.observed
    nodes, scopes = list(nodes_of(circuit)), [0, 0]
    for node in nodes:
        arcs = [arc for arc, _ in node]
        assert not any(p & n or (p | n) & scopes[child] for p, n, child in arcs)
        assert all(a.positive & b.negative or a.negative & b.positive for i, a in enumerate(arcs) for b in arcs[:i])
        (scope,) = {p | n | scopes[child] for p, n, child in arcs}
        scopes.append(scope)
    assert scopes[-1] == 2**circuit.variables - 1
    assert len(set(map(frozenset, nodes))) == len(nodes)
    assert circuit.size == (len(nodes) + 2, sum(map(len, nodes)))


def test_nodes_whose_sums_collide_stay_apart(monkeypatch):
    monkeypatch.setattr(native, "_MIXER", np.uint64(0))
    pairs = planted(1, steps=500, fluents=18, noise=0.2)
    theory = whenwhy.load(pairs).condition(true=["f17"], false=["f2"])
    check_against_brute_force(pairs, theory, lambda state, _: "f17" in state and "f2" not in state)


@pytest.mark.parametrize("most_steps", [1, 9])
def test_a_million_states_under_a_simple_policy_make_a_small_circuit(most_steps):
    states = np.arange(2**20)
    columns = {f"f{index}": states >> index & 1 == 1 for index in range(20)}
    goes = columns["f1"] & ~columns["f19"]
    steps = np.random.default_rng(0).integers(1, most_steps + 1, len(states))
    policy = whenwhy.load(
        pa.table({**columns, "action": pa.array(["stay", "go"]).take(goes * 1), "n": steps}), count="n"
    )
    theory, chosen = policy.condition(true=["f18"], false=["f19"]), columns["f18"] & ~columns["f19"]
    assert theory.size.edges < 1_000
    assert (theory.models, theory.steps) == (2**18, steps @ chosen)
    assert theory.step_likelihoods["go"] == steps @ (chosen & goes) / (steps @ chosen)


def test_a_question_is_counted_by_conditioning_the_circuit(monkeypatch):
    pairs, cubes, count = planted(0, steps=300), [], Circuit.count
    monkeypatch.setattr(Circuit, "count", lambda self, cube, *rest: cubes.append(cube) or count(self, cube, *rest))
    monkeypatch.delattr(Table, "count")
    answer = whenwhy.load(pairs).ask("How often do you go when f1 and not f2?").to_dict()
    assert answer["matches"] == counts((s, a) for s, a in pairs if a == "go" and "f1" in s and "f2" not in s)
    assert {2, 3} <= set(map(len, cubes))


@pytest.mark.parametrize(
    "pairs",
    [
        [({"a"}, "go")],
        [(set(), "go")] * 3,
        [({"a"}, "go"), ({"b"}, "go")],
        [({"a"}, "go"), ({"a"}, "stay"), ({"a"}, "go")],
        [({f"p{index}"}, f"do{index % 7}") for index in range(1100)],
    ],
    ids=["one row", "no fluent", "one action", "no varying fluent", "1,100 fluents"],
)
def test_edges(pairs):
    policy = whenwhy.load(pairs)
    theory = policy.condition()
    assert {"models": theory.models, "steps": theory.steps} == counts(pairs)
    assert theory.counts[pairs[0][1]] == counts(pair for pair in pairs if pair[1] == pairs[0][1])["models"]
    assert networkx.is_directed_acyclic_graph(theory.to_networkx())
    assert policy.ask("What can you do?").to_dict()["matches"] == counts(pairs)
    assert theory.outline()


def test_a_wide_dense_log():
    rng = random.Random(0)
    pairs = [({f"p{i}" for i in range(1100) if rng.random() < 0.5}, rng.choice("xy")) for _ in range(40)]
    theory = whenwhy.load(pairs).condition(true=["p1099"], false=["p0"])
    check_against_brute_force(pairs, theory, lambda state, _: "p1099" in state and "p0" not in state)


def test_a_contradiction_is_false(tireworld):
    theory = tireworld.condition(true=["not-flattire()"], false=["not-flattire()"])
    assert (theory.models, theory.steps, theory.likelihoods) == (0, 0, {})
    assert [data["label"] for _, data in theory.to_networkx().nodes(data=True)] == ["false"]


def test_a_fluent_and_an_action_may_share_a_name():
    policy = whenwhy.load([({"open"}, "wait"), (set(), "open"), ({"lit"}, "open")])
    assert policy.condition().counts == {"lit": 1, "open": 1, "do open": 2, "wait": 1}
    assert policy.condition(true=["do open"]).models == 2
    answer = policy.ask("Do you ever open when open?").to_dict()
    assert (answer["action"], answer["given"], answer["verdict"]) == ("open", "open", False)


def test_an_unknown_name_is_an_error(tireworld):
    with pytest.raises(whenwhy.QuestionError, match="l-9-1"):
        tireworld.condition(true=["vehicle-at(l-9-1)"])


def test_threads_share_a_policy():
    questions = [f"What do you do when f{index} and not f{index + 1}?" for index in range(4)] * 2
    pairs = planted(0, steps=200, noise=0.1)
    shared, alone = whenwhy.load(pairs), whenwhy.load(pairs)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda question: str(shared.ask(question, work=0.05)), questions))
    assert together == [str(alone.ask(question, work=0.05)) for question in questions[:4]] * 2
