import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import EXAMPLES
from hypothesis import HealthCheck, Phase, settings

import whenwhy
from whenwhy.shells.cli import main

settings.register_profile(
    "seeded",
    phases=[Phase.generate],
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=80,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def tireworld():
    return whenwhy.load(EXAMPLES / "tireworld.json")


@pytest.fixture
def write(tmp_path):
    def to(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return to
