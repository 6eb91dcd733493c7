"""`whenwhy check`: a file of claims, one a line, with the results for people and for a build server."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple
from xml.etree import ElementTree

from .. import files
from ..answer import Answer
from ..checking import Status, check, starter
from ..errors import QuestionError, WhenwhyError
from ..policy import Policy
from ..render.blocks import Block, Heading, Paragraph, error_blocks, printable, title_of
from ..render.html import page, to_html
from ..render.markdown import to_markdown
from ..render.text import to_text
from ..render.voice import counted, series
from .console import note, working
from .scripts import Line, lines

_TOTALS: dict[Status, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "untested": ("is untested", "are untested"),
    "error": ("is an error", "are errors"),
}


class Result(NamedTuple):
    line: Line
    status: Status
    outcome: Answer | QuestionError

    @property
    def title(self) -> str:
        return title_of(self.line.label, self.line.text)

    @property
    def evidence(self) -> list[Block]:
        if isinstance(self.outcome, QuestionError):
            return error_blocks(f"Line {self.line.number}: {self.outcome}")
        return self.outcome.body


def write_starter(policy: Policy, path: str) -> None:
    if path != "-" and Path(path).exists():
        raise WhenwhyError(f"{path} is already there, and --starter would replace it: choose another name")
    with working():
        sections = list(starter(policy))
    if not sections:
        raise WhenwhyError("this log has no exact rule or firm habit to start from")
    text = f"# Every claim here holds on {printable(policy.steps.origin.name)}. Keep those that you mean.\n"
    for heading, claims in sections:
        # A name may hold what would read as a label, a comment or a line break.
        intact = [claim for claim in claims if [line.text for line in lines(claim, lambda: policy)] == [claim]]
        text += f"\n# {heading}\n" + "".join(f"{claim}\n" for claim in intact if printable(claim) == claim)
    if path == "-":
        print(text, end="")
    else:
        files.write_text(path, text, policy.inputs)
        note(f"wrote {path}")


def checked(policy: Policy, claims: str, source: str, in_full: bool) -> list[Result]:
    """`source` names the file that the claims came from."""
    with working():
        results = [Result(line, *check(policy, line.text, in_full)) for line in lines(claims, lambda: policy)]
    if not results:
        raise WhenwhyError(f"{source} has no claims")
    return results


def written(results: Sequence[Result], form: str, in_full: bool) -> str:
    if form == "json":
        return "".join(json.dumps(_data(result)) + "\n" for result in results)
    if form == "text":
        return "".join(_text(result, in_full) for result in results) + f"\n{_totals(results)}\n"
    blocks: list[Block] = [Paragraph(_totals(results), "lead")]
    for result in results:
        blocks += [Heading(f"{result.status.capitalize()}: {result.title}"), *result.evidence]
    return to_markdown(blocks) + "\n" if form == "markdown" else page("Claims", to_html(blocks))


def junit(results: Sequence[Result], source: str, allows_untested: bool) -> str:
    tags = {"fails": "failure", "error": "error", "untested": "skipped" if allows_untested else "failure"}
    counts = Counter(tags.get(result.status) for result in results)
    name, stem = printable(source), printable(Path(source).stem)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=name, tests=str(len(results)))
    suite.attrib.update(failures=str(counts["failure"]), errors=str(counts["error"]), skipped=str(counts["skipped"]))
    for result in results:
        line = str(result.line.number)
        case = ElementTree.SubElement(suite, "testcase", classname=stem, name=result.title, file=name, line=line)
        if tag := tags.get(result.status):
            evidence = to_text(result.evidence)
            ElementTree.SubElement(case, tag, message=evidence.split("\n")[0], type=result.status).text = evidence
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _text(result: Result, in_full: bool) -> str:
    """A line for a claim that holds, and the evidence too for any other."""
    text = f"{result.status if result.status == 'holds' else result.status.upper():<9}{result.title}\n"
    if in_full or result.status != "holds":
        text += indent(to_text(result.evidence), " " * 9) + "\n"
    return text


def _totals(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    if len(results) == 1:
        return f"The claim {_TOTALS[results[0].status][0]}."
    if counts["holds"] == len(results):
        return f"All {len(results):,} claims hold."
    said = [counted(counts[status], *verbs) for status, verbs in _TOTALS.items() if status in counts]
    return f"Of {counted(len(results), 'claim')}, {series(said)}."


def _data(result: Result) -> dict[str, Any]:
    line, status, outcome = result
    heading = {"status": status, "line": line.number, "label": line.label, "question": line.text}
    if isinstance(outcome, QuestionError):
        return heading | {"error": str(outcome), "suggestions": list(outcome.suggestions)}
    return heading | outcome.to_dict() | heading
