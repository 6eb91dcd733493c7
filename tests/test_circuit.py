import random
from concurrent.futures import ThreadPoolExecutor

import networkx
import pytest
from helpers import as_document, counts, formulas, holds, in_words, logs, planted
from hypothesis import given
from hypothesis import strategies as st

import whenwhy
from whenwhy.circuit.graph import arcs_by_node


def models_of(nodes):
    """Enumerates a plain NNF, checking on the way that it is decomposable, deterministic and smooth."""
    found = []
    for kind, variable, children in nodes:
        models = [frozenset([variable])] if kind == "literal" else [frozenset()] if kind == "and" else []
        for child in children:
            if kind == "and":
                assert not set(map(abs, models[0])) & set(map(abs, found[child][0]))
                models = [mine | theirs for mine in models for theirs in found[child]]
            else:
                models = models + found[child]
        assert len(set(models)) == len(models)
        assert len({frozenset(map(abs, model)) for model in models}) <= 1
        found.append(models)
    return found[-1]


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
    theory = whenwhy.load(as_document(pairs, fluents)).condition(given=in_words(formula))
    check_against_brute_force(pairs, theory, lambda state, _: holds(formula, state))


@given(logs(most_fluents=70))
def test_the_counting_circuit_is_a_smooth_d_dnnf(log):
    circuit = whenwhy.load(log[0]).compiled.observed
    scopes = [0, 0]
    for is_and, numbered in arcs_by_node(circuit):
        arcs = [arc for _, arc in numbered]
        assert not is_and
        assert not any(p & n or (p | n) & scopes[child] for p, n, child in arcs)
        assert all(a.positive & b.negative or a.negative & b.positive for i, a in enumerate(arcs) for b in arcs[:i])
        (scope,) = {p | n | scopes[child] for p, n, child in arcs}
        scopes.append(scope)
    assert scopes[-1] == 2**circuit.variables - 1


@pytest.mark.parametrize(
    "pairs",
    [
        [({"a"}, "go")],
        [(set(), "go")] * 3,
        [({"a"}, "go"), ({"b"}, "go")],
        [({"a"}, "go"), ({"a"}, "stay"), ({"a"}, "go")],
        [({f"p{index}"}, f"do{index % 7}") for index in range(2500)],
    ],
    ids=["one row", "no fluent", "one action", "no varying fluent", "2,500 fluents"],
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
    pairs = [({f"p{i}" for i in range(2500) if rng.random() < 0.5}, rng.choice("xy")) for _ in range(40)]
    theory = whenwhy.load(pairs).condition(true=["p2499"], false=["p0"])
    check_against_brute_force(pairs, theory, lambda state, _: "p2499" in state and "p0" not in state)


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
    with pytest.raises(whenwhy.QuestionError, match="Did you mean"):
        tireworld.condition(true=["vehicle-at(l-9-1)"])


def test_threads_share_a_policy():
    questions = [f"What do you do when f{index} and not f{index + 1}?" for index in range(8)] * 2
    pairs = planted(0, steps=400, noise=0.1)
    shared, alone = whenwhy.load(pairs), whenwhy.load(pairs)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda question: str(shared.ask(question, work=0.3)), questions))
    assert together == [str(alone.ask(question, work=0.3)) for question in questions[:8]] * 2
