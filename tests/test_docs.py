"""What the docs show is what the product does."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest
from helpers import EXAMPLES, ROOT

import whenwhy

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COURIER = whenwhy.load(EXAMPLES / "courier.csv", success="you deliver")


def blocks(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)]


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block[:60])
def test_commands_print_what_is_shown(block, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, _, shown = block.partition("\n")
    result = cli(*shlex.split(command)[2:])
    assert result.status == 0
    if shown.endswith("...\n"):
        assert result.out.startswith(shown.removesuffix("...\n"))
    else:
        assert result.out == shown


@pytest.mark.parametrize("question", re.findall(r"`([A-Z][^`]*[?.])`", "\n".join(PAGES.values())))
def test_questions_are_answered(question):
    assert COURIER.ask(question, after=COURIER.ask("Do you ever go east when loaded?")).extent.is_observed


def test_the_python_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,) = blocks("python", [ROOT / "docs/python.md"])
    exec(code, {})


@pytest.mark.parametrize("glossary", blocks("toml"), ids=lambda block: block[:20])
def test_glossaries_open(glossary, write):
    assert whenwhy.load(EXAMPLES / "tireworld.json", glossary=write("words.toml", glossary)).glossary.actions


def test_every_key_of_an_answer_is_documented():
    assert all(f"`{key}`" in PAGES[ROOT / "docs/python.md"] for key in COURIER.ask("When do you load?").to_dict())


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[path], re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_example_logs_are_what_the_simulators_make():
    made = runpy.run_path(str(EXAMPLES / "simulate.py"))["logs"]()
    assert {name: (EXAMPLES / name).read_text() for name in made} == made


def test_the_taxi_example():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "taxi.py"], text=True)
    assert "I drop off exactly when aboard and at goal" in printed
