"""`whenwhy check`: a file of claims, one a line, with the results for people and for a build server."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from .. import files
from ..errors import QuestionError, WhenwhyError
from ..render.blocks import Block, Heading, Lines, Paragraph, printable
from ..render.text import to_text
from .console import note, working

if TYPE_CHECKING:
    from ..checking import Checked
    from ..policy import Policy
    from .scripts import Line

    Result = tuple[Line, Checked]

_TOTALS = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "untested": ("is untested", "are untested"),
    "error": ("is an error", "are errors"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--junit", metavar="OUT", help="also write the results as JUnit XML")
    parser.add_argument("--allow-untested", action="store_true", help="pass a claim whose condition never occurs")
    parser.add_argument(
        "--starter", action="store_true", help="write FILE, from the exact rules and habits of this log"
    )


def write_starter(policy: "Policy", path: str) -> None:
    from ..checking import starter
    from .scripts import lines

    if path != "-" and Path(path).exists():
        raise WhenwhyError(f"{path} is already there, and --starter would replace it: choose another name")
    text = f"# Every claim here holds on {printable(policy.steps.origin.name)}. Keep those that you mean.\n"
    with working():
        sections = list(starter(policy))
    for heading, claims in sections:
        # A name may hold what would read as a label, a comment or a line break.
        intact = [claim for claim in claims if [line.text for line in lines(claim, lambda: policy)] == [claim]]
        text += f"\n# {heading}\n" + "".join(f"{claim}\n" for claim in intact if printable(claim) == claim)
    if not sections:
        raise WhenwhyError("this log has no exact rule or firm habit to start from")
    if path == "-":
        print(text, end="")
    else:
        files.write_text(path, text, policy.inputs)
        note(f"wrote {path}")


def run(policy: "Policy", claims: str, source: str, form: str, arguments: argparse.Namespace) -> tuple[str, bool]:
    """The results in a format, and whether the claims pass. `source` names the file that they came from."""
    from ..checking import check
    from .scripts import lines

    with working():
        results = [(line, check(policy, line.text, arguments.full)) for line in lines(claims, lambda: policy)]
    if not results:
        raise WhenwhyError(f"{source} has no claims")
    passing = ("holds", "untested") if arguments.allow_untested else ("holds",)
    if arguments.junit:
        files.write_text(arguments.junit, _junit(results, source, arguments.allow_untested), arguments.read)
    return _written(results, form, arguments.full), all(checked.status in passing for _, checked in results)


def _written(results: "Sequence[Result]", form: str, in_full: bool) -> str:
    if form == "json":
        return "".join(json.dumps(_data(*result)) + "\n" for result in results)
    if form == "text":
        return "".join(_text(*result, in_full) for result in results) + f"\n{_totals(results)}\n"
    blocks: list[Block] = [Paragraph(_totals(results), "lead")]
    for line, checked in results:
        blocks += [Heading(f"{checked.status.capitalize()}: {_title(line)}"), *_evidence(line, checked)]
    if form == "markdown":
        from ..render.markdown import to_markdown

        return to_markdown(blocks) + "\n"
    from ..render.html import page, to_html

    return page("Claims", to_html(blocks))


def _title(line: "Line") -> str:
    return printable(f"{line.label}: {line.text}" if line.label else line.text)


def _evidence(line: "Line", checked: "Checked") -> Iterator[Block]:
    if isinstance(checked.outcome, QuestionError):
        reason, *rest = map(printable, str(checked.outcome).split("\n"))
        yield Paragraph(f"Line {line.number}: {reason}", "error")
        if rest:
            yield Lines(rest)
    else:
        yield from checked.outcome.body


def _text(line: "Line", checked: "Checked", in_full: bool) -> str:
    """A line for a claim that holds, and the evidence too for any other."""
    text = f"{checked.status if checked.status == 'holds' else checked.status.upper():<9}{_title(line)}\n"
    if in_full or checked.status != "holds":
        text += indent(to_text(list(_evidence(line, checked))), " " * 9) + "\n"
    return text


def _totals(results: "Sequence[Result]") -> str:
    from ..render.voice import counted, series

    counts: Counter[str] = Counter(checked.status for _, checked in results)
    if len(results) == 1:
        return f"The claim {_TOTALS[results[0][1].status][0]}."
    if counts["holds"] == len(results):
        return f"All {len(results):,} claims hold."
    said = [counted(counts[status], *verbs) for status, verbs in _TOTALS.items() if status in counts]
    return f"Of {counted(len(results), 'claim')}, {series(said)}."


def _data(line: "Line", checked: "Checked") -> dict[str, Any]:
    heading = {"status": checked.status, "line": line.number, "label": line.label, "question": line.text}
    if isinstance(checked.outcome, QuestionError):
        return heading | {"error": str(checked.outcome), "suggestions": list(checked.outcome.suggestions)}
    return heading | checked.outcome.to_dict() | heading


def _junit(results: "Sequence[Result]", source: str, allows_untested: bool) -> str:
    from xml.etree import ElementTree

    tags = {"fails": "failure", "error": "error", "untested": "skipped" if allows_untested else "failure"}
    counts = Counter(tags.get(checked.status) for _, checked in results)
    totals = {
        "tests": len(results),
        "failures": counts["failure"],
        "errors": counts["error"],
        "skipped": counts["skipped"],
    }
    root = ElementTree.Element("testsuites")
    name = printable(source)
    suite = ElementTree.SubElement(root, "testsuite", {"name": name} | {key: str(n) for key, n in totals.items()})
    for line, checked in results:
        attributes = {
            "classname": printable(Path(source).stem),
            "name": _title(line),
            "file": name,
            "line": str(line.number),
        }
        case = ElementTree.SubElement(suite, "testcase", attributes)
        if checked.status in tags:
            evidence = to_text(list(_evidence(line, checked)))
            problem = ElementTree.SubElement(
                case, tags[checked.status], message=evidence.split("\n")[0], type=checked.status
            )
            problem.text = evidence
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
