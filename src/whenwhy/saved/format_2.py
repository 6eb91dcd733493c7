"""Format 2: the steps with every column but messages, their cases, the circuits and the glossary."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import bits, limits
from ..bits import Array
from ..circuit.circuit import TRUE, Circuit, Layer, owners
from ..circuit.compiled import Compiled, Counts
from ..circuit.encoding import Encoding
from ..log.cases import Cases
from ..log.columns import Labels
from ..log.log import Log
from ..log.steps import Steps
from ..logic.formulas import Compare, Flag, Fluent, Formula, Is, Missing
from ..logic.glossary import Glossary
from ..logic.terms import Column
from .parts import Block, Store, names, require, typed
from .steps import describe_steps, restore_steps


def header(compiled: Compiled, glossary: Glossary, store: Store) -> dict[str, Any]:
    """All that is saved. Its arrays go into the store."""
    return {
        "steps": describe_steps(compiled.log.steps, store),
        "cases": _describe_cases(compiled.log.cases, store),
        "encoding": str(compiled.encoding),
        "compiler": compiled.compiler,
        "observed": _describe_circuit(compiled.observed, store),
        "theory": None if compiled.theory is compiled.observed else _describe_circuit(compiled.theory, store),
        "glossary": glossary._asdict(),
    }


def restore(saved: Mapping[str, Any], data: Array, path: Path) -> tuple[Compiled, Glossary]:
    block = Block(data)
    steps = restore_steps(saved["steps"], block, path)
    cases = _restore_cases(saved["cases"], block, steps)
    encoding = Encoding.parse(typed(saved["encoding"], str))
    observed = theory = _restore_circuit(saved["observed"], block, cases.variables)
    if not encoding.is_observed_only:
        theory = _restore_circuit(saved["theory"], block, cases.variables)
    compiled = Compiled(Log(steps, cases), encoding, typed(saved["compiler"], str), observed, theory)

    total = Counts(len(cases.steps), steps.size)
    by_action = np.bincount(cases.action_of, cases.steps, len(cases.actions))
    agrees = compiled.whole.total == total and np.array_equal(compiled.whole.steps[len(cases.fluents) :], by_action)
    require(agrees and observed.models == total.models, "its circuit does not count its steps")
    return compiled, typed(saved["glossary"], Glossary)


def _describe_cases(cases: Cases, store: Store) -> dict[str, Any]:
    return {
        "fluents": [_describe_fluent(fluent) for fluent in cases.fluents],
        "constants": [[_describe_fluent(fluent), value] for fluent, value in cases.constants.items()],
        "coded": {name: store.put(column.codes) for name, column in cases.coded.items()},
        "actions": cases.actions,
        "states": store.put(cases.states),
        "first_models": store.put_narrowed(cases.first_models),
        "action_of": store.put_narrowed(cases.action_of),
        "steps": store.put_narrowed(cases.steps),
        "model_of": store.put_narrowed(cases.model_of),
    }


def _restore_cases(saved: Mapping[str, Any], block: Block, steps: Steps) -> Cases:
    fluents = dict(_restore_fluent(fluent, steps) for fluent in saved["fluents"])
    constants = {_restore_fluent(fluent, steps): typed(value, bool) for fluent, value in saved["constants"]}
    column_of = fluents | dict(iter(constants))
    unknown_when: dict[Formula, Fluent] = {
        fluent: Missing(name)
        for fluent, name in column_of.items()
        if Missing(name) in column_of and fluent != Missing(name)
    }
    require(all(gap in fluents for fluent, gap in unknown_when.items() if fluent in fluents), "a fluent has no values")
    actions = tuple(names(saved["actions"]))
    require(steps.action.index.keys() >= set(actions), "its cases have an action that its steps lack")

    counts = block.integers(saved["steps"], None, 1, limits.STEPS).astype(np.int64)
    first_models = block.starts(saved["first_models"], None, len(counts))
    model_of = block.integers(saved["model_of"], len(steps), 0, len(counts))
    coded = {}
    for name, reference in saved["coded"].items():
        values = steps.columns[name].as_labels().names
        coded[name] = Labels(block.integers(reference, len(first_models), -1, len(values)), values)
    cases = Cases(
        fluents=tuple(fluents),
        constants={fluent: value for (fluent, _), value in constants.items()},
        unknown_when=unknown_when,
        coded=coded,
        actions=actions,
        unused_actions=tuple(sorted(set(steps.action.names) - set(actions))),
        states=block.packed(saved["states"], len(first_models), None),
        state_of=owners(first_models, len(counts)),
        action_of=block.integers(saved["action_of"], len(counts), 0, len(actions)).astype(np.intp),
        steps=counts,
        find_models=lambda: model_of,
    )
    require(cases.states.shape[1] == (cases.width + 7) // 8, "its states do not fit its fluents")
    return cases


def _describe_fluent(fluent: Fluent) -> list[Any]:
    match fluent:
        case Flag(name):
            return [name, "true"]
        case Missing(name):
            return [name, "missing"]
        case Is(Column(name), value):
            return [name, "=", value]
        case Compare(Column(name), "<", number):
            return [name, "<", float(number)]
        case _:
            raise TypeError(f"only a log's own fluents are saved, not {fluent}")


def _restore_fluent(saved: list[Any], steps: Steps) -> tuple[Fluent, str]:
    """With the name of its column."""
    name = saved[0]
    require(name in steps.columns, "a fluent has no column")
    match saved[1:]:
        case ["true"]:
            return Flag(name), name
        case ["missing"]:
            return Missing(name), name
        case ["=", str(value)]:
            return Is(Column(name), value), name
        case ["<", float(number)]:
            return Compare(Column(name), "<", number), name
        case _:
            raise ValueError("a fluent is of no known kind")


def _describe_circuit(circuit: Circuit, store: Store) -> dict[str, Any]:
    layers = [
        {
            "is_and": layer.is_and,
            "starts": store.put_narrowed(layer.starts),
            "child": store.put_narrowed(layer.child),
            "first_byte": layer.first_byte,
            "positive": store.put(layer.positive),
            "negative": store.put(layer.negative),
            "steps": store.put_narrowed(layer.steps),
        }
        for layer in circuit.layers
    ]
    return {"models": hex(circuit.models), "layers": layers}


def _restore_circuit(saved: Mapping[str, Any], block: Block, variables: int) -> Circuit:
    layers: list[Layer] = []
    nodes, beyond = TRUE + 1, ~bits.pack(np.ones(variables, bool))[:, None]
    for part in saved["layers"]:
        child = block.integers(part["child"], None, 0, nodes).astype(np.intp)
        first_byte, positive = typed(part["first_byte"], int), block.packed(part["positive"], None, len(child))
        negative = block.packed(part["negative"], *positive.shape)
        require(0 <= first_byte < first_byte + len(positive) <= len(beyond), "an arc's variables are out of range")
        stray = (positive | negative) & beyond[first_byte : first_byte + len(positive)]
        require(not stray.any(), "an arc's variables are out of range")
        steps = None
        if part["steps"] is not None:
            steps = block.integers(part["steps"], len(child), 1, limits.STEPS).astype(np.int64)
        layer = Layer(
            is_and=typed(part["is_and"], bool),
            starts=block.starts(part["starts"], None, len(child)),
            child=child,
            first_byte=first_byte,
            positive=positive,
            negative=negative,
            steps=steps,
        )
        layers.append(layer)
        nodes += len(layer.starts)
    require(len(layers[-1].starts) == 1 and not layers[-1].is_and, "a circuit has no root")
    return Circuit(variables, tuple(layers), int(saved["models"], 16))
