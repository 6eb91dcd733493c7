import os
import signal
import subprocess
import sys
from itertools import combinations, product

import pytest
from helpers import EXAMPLES, SHARED, as_document, as_formula, formulas, holds, logs, models_of, needs_shared, subsets
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Solver

import whenwhy
from whenwhy.circuit import nnf
from whenwhy.circuit.encoding import Encoding
from whenwhy.circuit.external import checked
from whenwhy.circuit.graph import Graph

ENCODINGS = [Encoding(*options) for options in product([True, False], repeat=4)]
# Table 1 of the paper: for AMOA, ALOA, OH and IMP, whether all states are covered, and behaviour
# is deterministic and lively.
TABLE_1 = {
    "TTTT": "TTT", "TTFT": "TTT", "TFTT": "TTF", "TFFT": "TTF", "FTTT": "TFT", "FTFT": "TFT",
    "FFTT": "TFF", "FFFT": "TFF", "FTFF": "FFT", "FFFF": "FFT",
    "TTTF": "FTT", "TTFF": "FTT", "TFTF": "FTT", "TFFF": "FTT", "FTTF": "FTT", "FFTF": "FTT",
}  # fmt: skip
KETTLE = EXAMPLES / "kettle.json"


def by_definition(pairs, fluents, encoding):
    actions = {action for _, action in pairs}

    def chosen(action, done):
        return done == {action} if encoding.oh else action in done

    return {
        state | done
        for state, done in product(subsets(fluents), subsets(actions))
        if not (encoding.amoa and len(done) > 1) and not (encoding.aloa and not done)
        if (all if encoding.imp else any)(chosen(action, done) for logged, action in pairs if logged == state)
    }


def solutions(cnf):
    with Solver(bootstrap_with=[*cnf.clauses, [cnf.nv, -cnf.nv]]) as solver:
        return list(solver.enum_models())


def named(theory, models):
    return sorted(sorted(theory.names[v - 1] for v in model if 0 < v <= len(theory.names)) for model in models)


@pytest.mark.parametrize("encoding", ENCODINGS, ids=str)
@settings(max_examples=12)
@given(log=logs(most_fluents=4, most_steps=10), data=st.data())
def test_cnf_circuit_and_brute_force_agree(encoding, log, data):
    pairs, fluents = log
    policy = whenwhy.load(as_document(pairs, fluents), encoding=str(encoding))
    varying = frozenset(flag.column for flag in policy.log.cases.fluents)
    always = frozenset(flag.column for flag, value in policy.log.cases.constants.items() if value)
    formula = data.draw(st.none() | formulas(fluents))
    theory = policy.condition(given=formula and as_formula(formula))
    models = by_definition([(state & varying, action) for state, action in pairs], varying, encoding)
    expected = sorted(sorted(model) for model in models if holds(formula, model | always))
    assert named(theory, solutions(theory.to_cnf())) == expected
    assert named(theory, models_of(theory.nodes)) == expected
    assert theory.models == len(expected)
    assert theory.counts == {name: sum(name in model for model in expected) for name in theory.names}


@pytest.mark.parametrize(("label", "properties"), TABLE_1.items())
def test_table_1(label, properties):
    policy = whenwhy.load(KETTLE, encoding=label)
    fluents, actions = (1, 2), (3, 4, 5)
    with Solver(bootstrap_with=policy.condition().to_cnf().clauses) as solver:
        covered = all(solver.solve(state) for state in product(*([f, -f] for f in fluents)))
        deterministic = not any(solver.solve(pair) for pair in combinations(actions, 2))
        lively = not solver.solve([-action for action in actions])
    assert [covered, deterministic, lively] == [letter == "T" for letter in properties]
    assert list(policy.info()["properties"].values()) == [covered, deterministic, lively]


def test_the_six_encodings_of_interest_are_equivalent():
    log = whenwhy.read_log(EXAMPLES / "tireworld.json")
    six = [label for label, properties in TABLE_1.items() if properties == "FTT"]
    theories = [whenwhy.compile(log, encoding=label).condition() for label in six]
    projected = [named(theory, solutions(theory.to_cnf())) for theory in theories]
    assert len(projected) == 6
    assert len(projected[0]) == 22
    assert all(models == projected[0] for models in projected)


def test_imp_counts_past_64_bits_and_keeps_them_apart_from_what_was_observed():
    pairs = [({f"p{index}"}, "xy"[index % 2]) for index in range(80)]
    policy = whenwhy.load(pairs, encoding="amoa,aloa,imp")
    assert policy.condition().models == 2 * 2**80 - 80
    assert policy.condition(true=["p0", "y"]).models == 2**79 - 1
    answer = policy.ask("What do you do when p0 or p1?").to_dict()
    assert answer["scope"] == {"models": 2, "steps": 2}
    assert answer["allowed"]["scope"] == 2 * 3 * 2**78 - 2
    assert "The theory allows" in answer["text"]


def test_steps_that_an_encoding_rules_out_are_named():
    policy = whenwhy.load([({"wet"}, "go"), ({"wet"}, "stay"), (set(), "go")], encoding="imp,oh")
    answer = policy.ask("What can you do?")
    assert answer.to_dict()["allowed"]["impossible"][0]["facts"] == ["wet"]
    assert "makes 2 logged steps impossible" in str(answer)
    assert "rules out the logged state wet" in policy.info()["text"]


@pytest.mark.parametrize("encoding", ["amoa,aloa", "oh", "none", "imp,amoa"])
def test_d4_gives_the_same_answers(encoding):
    pytest.importorskip("py_d4")
    native, d4 = (whenwhy.load(EXAMPLES / "tireworld.json", encoding=encoding, compiler=c) for c in ("native", "d4"))
    for question in ["When do you changetire_l-2-2?", "What do you do when vehicle-at(l-2-1) or not not-flattire()?"]:
        assert d4.ask(question).to_dict() == native.ask(question).to_dict()
    theories = [policy.condition(false=["not-flattire()"]) for policy in (native, d4)]
    assert named(theories[0], models_of(theories[0].nodes)) == named(theories[1], models_of(theories[1].nodes))


@needs_shared
@pytest.mark.parametrize("compiler", ["d4", "dsharp"])
def test_real_compiler_output_is_read(compiler):
    graph = Graph()
    text = (SHARED / "circuits" / f"tireworld-p1.{compiler}.nnf").read_text()
    circuit = graph.flatten(nnf.read(text, 37, graph), 15)
    total, by_variable = circuit.count()
    native = whenwhy.load(SHARED / "logs/paper/tireworld-p1.json").condition()
    assert (total, sorted(by_variable)) == (22, sorted(native.counts.values()))


@pytest.mark.parametrize(
    ("text", "models"),
    [("nnf 0 0 2", 4), ("nnf 1 0 2\nL -2", 2), ("o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 0", 3), ("f 1 0", 0)],
)
def test_free_variables_are_counted(text, models):
    graph = Graph()
    assert graph.flatten(nnf.read(text, 2, graph), 2).count()[0] == models


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nnf 1 0 2\nO 0 0", "time-out looks like this"),
        ("nnf 3 2 2\nL 1\nL -1\nA 2 0 1", "not decomposable"),
        ("nnf 3 2 2\nL -1\nL 2\nA 2 0 1", "has 1 models, and the theory has 2"),
        ("nnf 1 0 2\nL 1", "not the theory's"),
        ("nnf 2 1 2\nL 1", "declares 2 nodes"),
        ("nnf 1 1 2\nA 1 0", "line 2 of the circuit is malformed"),
        ("nnf 1 0 2\nL 3", "names variable 3"),
        ("o 1 0\n1 1 0", "cycle"),
    ],
)
def test_a_foreign_circuit_is_checked(text, message):
    native = whenwhy.load([(set(), "x"), (set(), "y")]).compiled.observed
    with pytest.raises(whenwhy.CompilerError, match=message):
        checked(text, 2, native, None)


def test_a_foreign_circuit_that_mixes_up_the_steps_is_refused():
    compiled = whenwhy.load([(set(), "x"), (set(), "y")]).compiled
    right, swapped = (f"o 1 0\nt 2 0\n1 2 1 -2 {x} -{y} 0\n1 2 -1 2 -{x} {y} 0" for x, y in ((3, 4), (4, 3)))
    assert checked(right, 4, compiled.observed, compiled.log.cases).count(in_steps=True)[0] == 2
    with pytest.raises(whenwhy.CompilerError, match="another's steps"):
        checked(swapped, 4, compiled.observed, compiled.log.cases)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def program(name, body):
        path = tmp_path / name
        path.write_text(f"#!{sys.executable}\nimport sys, time, pathlib\n{body}\n")
        path.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path) + os.pathsep + "/nowhere")
    return program


def test_a_missing_compiler_says_how_to_get_it(install):
    with pytest.raises(whenwhy.CompilerError, match=r"c2d is not installed: download it"):
        whenwhy.load(KETTLE, compiler="c2d")


def test_a_dsharp_time_out_is_not_believed(install):
    install("dsharp", "print('TIMEOUT'); pathlib.Path(sys.argv[2]).write_text('nnf 1 0 8\\nO 0 0\\n')")
    with pytest.raises(whenwhy.CompilerError, match="timed out"):
        whenwhy.load(KETTLE, compiler="dsharp")


def test_a_compiler_is_stopped_at_the_time_limit(install, monkeypatch):
    started, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    install("c2d", "time.sleep(60)")
    with pytest.raises(whenwhy.CompilerError, match=r"timed out after 0\.2 s"):
        whenwhy.load(KETTLE, compiler="c2d", time_limit=0.2)
    assert [process.wait() for process in started] == [-signal.SIGKILL]


@pytest.mark.parametrize("encoding", ["amoa,aloa", "imp,aloa"])
@pytest.mark.parametrize("condition", [None, "not-flattire()", "vehicle-at(l-2-1) or not spare-in(l-2-2)"])
def test_other_tools_get_our_counts(encoding, condition, write):
    import ddnnife
    import nnf.dsharp

    theory = whenwhy.load(EXAMPLES / "tireworld.json", encoding=encoding).condition(given=condition)
    text = theory.export("nnf")
    assert ddnnife.Ddnnf.from_file(str(write("theory.nnf", text)), None).rc() == theory.models
    sentence = nnf.dsharp.loads(text)
    sentence.mark_deterministic()
    assert sentence.decomposable()
    assert sentence.model_count() == theory.models
    py_d4 = pytest.importorskip("py_d4")
    header, *lines = (line.split() for line in theory.export("dimacs").splitlines() if not line.startswith("c "))
    assert (
        int(py_d4.Solver([list(map(int, line[:-1])) for line in lines], int(header[2])).count().getIntResult())
        == theory.models
    )
