"""The saved-policy format: a zip of `.npy` arrays, one of which holds a JSON header. No pickle.

docs/limits.md describes it. A later format must still open every earlier one.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import files
from .bits import Array
from .circuit.circuit import Circuit
from .circuit.compiled import Compiled
from .circuit.encoding import Encoding, variable_count
from .errors import LogError
from .logs.archive import open_archive
from .logs.build import narrow
from .logs.glossary import Glossary, Phrase
from .logs.log import Comparison, Log, Origin, Records, Timeline

FORMAT = 1
_CIRCUIT = ("layer_start", "layer_is_and", "arc_start", "child", "positive", "negative", "model_arcs", "arc_models")
_LOG = ("states", "state_of", "action_of", "steps")
_TIMELINE = ("record", "run_start", "run_episode", "run_step")
_KEPT_NARROW = ("positive", "negative", "states", "record")


def save(compiled: Compiled, glossary: Glossary, path: files.PathLike) -> None:
    log = compiled.log
    circuits = {"observed": compiled.observed} | (
        {} if compiled.theory is compiled.observed else {"theory": compiled.theory}
    )
    arrays = {f"log.{name}": getattr(log, name) for name in _LOG}
    arrays |= {"records.model": log.records.model, "records.steps": log.records.steps}
    arrays |= {f"quantities.{index}": values for index, values in enumerate(log.records.quantities.values())}
    arrays |= {f"timeline.{name}": getattr(log.timeline, name) for name in _TIMELINE if log.timeline}
    arrays |= {f"{role}.{name}": getattr(circuit, name) for role, circuit in circuits.items() for name in _CIRCUIT}
    arrays = {
        name: narrow(a, a.max()) if a.dtype.kind == "i" and a.size and a.min() >= 0 else a for name, a in arrays.items()
    }
    header = {
        "format": FORMAT,
        "shapes": {name: array.shape for name, array in arrays.items()},
        "fluents": log.fluents,
        "constants": log.constants,
        "actions": log.actions,
        "unused_actions": log.unused_actions,
        "comparisons": list(log.comparisons.values()),
        "quantities": list(log.records.quantities),
        "episodes": log.timeline and log.timeline.episodes,
        "origin": log.origin._replace(files=())._asdict(),
        "encoding": str(compiled.encoding),
        "compiler": compiled.compiler,
        "circuits": {role: {"is_huge": circuit.is_huge} for role, circuit in circuits.items()},
        "glossary": {"actions": glossary.actions, "fluents": glossary.fluents, "columns": glossary.columns},
    }
    with files.replacing(path) as file:
        np.savez(file, whenwhy=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def load(path: Path) -> tuple[Compiled, Glossary] | None:
    """None if this is some other archive of arrays."""
    with files.naming(path), open_archive(path) as archive:
        if not {"whenwhy", "log.states"} & set(archive):
            return None
        try:
            header = json.loads(archive["whenwhy"].tobytes())
            if header["format"] != FORMAT:
                raise LogError(
                    f"this policy is in format {header['format']}, and this whenwhy reads format {FORMAT}: upgrade it"
                )
            return _restore(header, archive, path)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise ValueError(repr(error)) from error


def _restore(header: dict[str, Any], archive: Mapping[str, Array], path: Path) -> tuple[Compiled, Glossary]:
    def array(name: str) -> Array:
        values = archive[name]  # zip checks each member's CRC
        if list(values.shape) != header["shapes"][name]:
            raise ValueError(f"{name} has the wrong shape")
        return values if values.dtype.kind != "u" or name.endswith(_KEPT_NARROW) else values.astype(np.int64)

    def group(prefix: str, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: array(f"{prefix}.{name}") for name in names}

    quantities = {name: array(f"quantities.{index}") for index, name in enumerate(header["quantities"])}
    origin: dict[str, Any] = {key: tuple(map(tuple, header["origin"][key])) for key in ("used", "left_out", "dropped")}
    log = Log(
        fluents=tuple(header["fluents"]),
        constants=dict(header["constants"]),
        actions=tuple(header["actions"]),
        unused_actions=tuple(header["unused_actions"]),
        comparisons={test.name: test for test in map(Comparison._make, header["comparisons"])},
        records=Records(array("records.model"), array("records.steps"), quantities),
        timeline=header["episodes"] and Timeline(**group("timeline", _TIMELINE), episodes=tuple(header["episodes"])),
        origin=Origin(header["origin"]["name"], (str(path),), notes=tuple(header["origin"]["notes"]), **origin),
        **group("log", _LOG),
    )
    circuits = {
        role: Circuit(variable_count(log), **group(role, _CIRCUIT), **rest) for role, rest in header["circuits"].items()
    }
    observed = circuits["observed"]
    compiled = Compiled(
        log, Encoding.parse(header["encoding"]), header["compiler"], observed, circuits.get("theory", observed)
    )
    _check(log)
    phrases = {
        section: {name: Phrase(*pair) for name, pair in entries.items()}
        for section, entries in header["glossary"].items()
    }
    return compiled, Glossary(phrases["actions"], phrases["fluents"], phrases["columns"])


def _check(log: Log) -> None:
    """The header and the arrays must describe the same log."""
    models, timeline = len(log.steps), log.timeline
    sizes = [
        (log.states.shape[1], (len(log.fluents) + 7) // 8),
        (log.state_of.max() + 1, len(log.states)),
        (log.action_of.max() + 1, len(log.actions)),
        (log.records.model.max() + 1, models),
        (log.records.steps.sum(), log.steps.sum()),
        (timeline.run_episode.max() + 1, len(timeline.episodes)) if timeline else (0, 0),
    ]
    if any(found != expected for found, expected in sizes):
        raise ValueError("its parts do not fit together")
