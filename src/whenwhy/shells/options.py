"""The command line's arguments."""

import argparse
from typing import Any

from .. import __version__, limits

COLUMNS = {
    "action": "the action column, or several one-hot columns",
    "state": "the state columns (default: all but outcomes and bookkeeping)",
    "ignore": "columns or fluents to leave out",
    "episode": "the episode column",
    "count": "the column that counts the steps of rows already aggregated",
    "names": "the names of the columns, for a file with no header",
}
_COMMANDS = {
    "ask": ("LOG QUESTION...", "answer questions"),
    "batch": ("LOG FILE", "answer a file of questions, one a line; - is standard input"),
    "chat": ("LOG", "talk with the agent"),
    "audit": ("LOG", "find what is unusual, unasked"),
    "diff": ("OLD NEW [QUESTION...]", "say what changed between two agents, or answer questions about both"),
    "check": ("LOG FILE", "check a file of claims, one a line; the status is 0 only if all hold"),
    "info": ("LOG", "say what is in a log and how it was read"),
    "report": ("LOG [FILE]", "write an HTML or Markdown report, or fill in a Markdown template"),
    "explore": ("LOG", "explore the circuit in a browser"),
    "compile": ("LOG", "save the compiled policy, which then works wherever a log does"),
    "export": ("LOG", "write the theory for other tools"),
}
_ABOUT_LOGS = (
    "LOG is a table (CSV, Parquet, JSON, Excel, ...), rollouts (.npz, HDF5, Minari), PDDL trajectories, "
    "conversations with tool calls, an event log, or a saved policy; one file, several, a folder or a glob."
)


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ValueError(text)
    return float(text)


def add_loading(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("reading", "Column lists are comma-separated, and * matches anything.")
    for name, meaning in COLUMNS.items():
        reading.add_argument(f"--{name}", metavar="COLUMN" if name in ("episode", "count") else "COLUMNS", help=meaning)
    reading.add_argument("--glossary", metavar="FILE", help="a TOML file of English phrases for the log's names")
    reading.add_argument("--success", metavar="CONDITION", help="an episode succeeds if this holds at some step")
    compiling = parser.add_argument_group("compiling")
    compiling.add_argument("--encoding", help="any of amoa,aloa,oh,imp, or none (default: amoa,aloa)")
    compiling.add_argument("--compiler", choices=["native", "d4", "dsharp", "c2d"], help="default: native")
    compiling.add_argument(
        "--time-limit",
        type=positive,
        default=limits.COMPILER_SECONDS,
        metavar="SECONDS",
        help="for an external compiler (default: %(default)s)",
    )


def loading(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `whenwhy.load`."""
    names = (*COLUMNS, "glossary", "success", "encoding", "compiler", "time_limit")
    return {name: getattr(arguments, name) for name in names}


def parse(argv: list[str]) -> argparse.Namespace:
    if argv and argv[0] in _COMMANDS:
        parser = _command_parser(argv[0])
        # Options may stand between the log and the questions.
        return parser.parse_intermixed_args(argv[1:], argparse.Namespace(command=argv[0], fail=parser.error))
    listing = "\n".join(f"  {f'{name} {usage}':27} {meaning}" for name, (usage, meaning) in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="whenwhy",
        usage="whenwhy COMMAND LOG ... [options]",
        description=f"Ask a black-box agent's log when and why the agent acts.\n\ncommands:\n{listing}",
        epilog="For example: whenwhy audit log.csv\nwhenwhy COMMAND --help lists the options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"whenwhy {__version__}")
    parser.add_argument("command", choices=_COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    return parser.parse_args(argv[:1] or ["--help"])


def _command_parser(command: str) -> argparse.ArgumentParser:
    usage, meaning = _COMMANDS[command]
    parser = argparse.ArgumentParser(
        prog=f"whenwhy {command}", usage=f"whenwhy {command} {usage} [options]", description=meaning, epilog=_ABOUT_LOGS
    )
    add = parser.add_argument
    add("inputs", nargs="+", metavar="LOG", help=argparse.SUPPRESS)
    parser.set_defaults(read=[])  # the files that the command has read so far, which it must not write
    parser.set_defaults(output=None, format=None, full=False, baseline=True, work=limits.BASELINE_WORK, theory=False)
    if command in ("ask", "batch", "info", "audit", "diff", "check"):
        add("--format", choices=["text", "markdown", "html", "json"], help="default: text, or by OUT's extension")
    if command == "report":
        add("--format", choices=["markdown", "html"], help="default: by OUT's extension")
    if command not in ("chat", "explore"):
        add("-o", "--output", metavar="OUT", required=command == "compile", help="the file to write")
    if command in ("ask", "batch", "chat", "info", "report", "audit", "diff", "check"):
        add("--full", action="store_true", help="leave nothing out")
    if command in ("ask", "batch"):
        add("--theory", action="store_true", help="add an outline of each conditioned theory")
    if command in ("ask", "batch", "chat", "report", "explore", "diff"):
        add("--no-baseline", dest="baseline", action="store_false", help="skip the Quine-McCluskey baseline")
        add(
            "--work",
            type=positive,
            metavar="N",
            help="the baseline's limit, in millions of operations (default: %(default)s)",
        )
    if command == "check":
        add("--junit", metavar="OUT", help="also write the results as JUnit XML")
        add("--allow-untested", action="store_true", help="pass a claim whose condition never occurs")
        add("--starter", action="store_true", help="write FILE, from the exact rules and habits of this log")
    if command == "export":
        add("--to", required=True, choices=["dimacs", "nnf", "dot", "graphml"])
        add("--given", metavar="CONDITION", help="condition the theory first")
    if command == "explore":
        add("--port", type=int, default=0, help="default: any free port")
        add("--no-browser", action="store_true", help="only print the address")
    add_loading(parser)
    return parser
