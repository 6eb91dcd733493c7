"""What the docs show is what the product does."""

import importlib.util
import re
import shlex
import subprocess
import sys

import pytest
from helpers import EXAMPLES, ROOT

import whenwhy

PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(language):
    return [block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block[:60])
def test_commands_print_what_is_shown(block, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, _, shown = block.partition("\n")
    result = cli(*shlex.split(command)[2:])
    assert result.status == 0
    assert result.out.startswith(shown.removesuffix("...\n")) if shown.endswith("...\n") else result.out == shown


@pytest.mark.parametrize("question", re.findall(r"`([A-Z][^`]*[?.])`", "\n".join(PAGES.values())))
def test_questions_are_answered(question):
    policy = whenwhy.load(EXAMPLES / "courier.csv")
    assert policy.ask(question, after=policy.ask("Do you ever go east when loaded?")).findings.scope.steps > 0


def test_python_and_toml(monkeypatch, write):
    monkeypatch.chdir(ROOT)
    (code,), (glossary,) = blocks("python"), blocks("toml")
    exec(code, {})
    policy = whenwhy.load(EXAMPLES / "tireworld.json", glossary=write("words.toml", glossary))
    assert policy.glossary.unmatched == ("0", "obs[0]", "obs[1]", "angleVel")


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert (ROOT / ("" if name == "README.md" else "docs") / target).exists()


def test_the_example_logs_are_what_the_simulators_make():
    spec = importlib.util.spec_from_file_location("simulate", EXAMPLES / "simulate.py")
    spec.loader.exec_module(simulate := importlib.util.module_from_spec(spec))
    assert {name: (EXAMPLES / name).read_text() for name in simulate.logs()} == simulate.logs()


def test_the_taxi_example():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "taxi.py"], text=True)
    assert "I drop off exactly when aboard and at goal" in printed
