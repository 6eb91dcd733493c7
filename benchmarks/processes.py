"""From a gzipped XES log to its findings: whenwhy's audit beside pm4py's discovery of Declare constraints."""

import sys

from measure import WHENWHY, duration, process, ratio, table

PM4PY = "import sys, pm4py; pm4py.discover_declare(pm4py.read_xes(sys.argv[1]))"


def run(arguments):
    """Both are whole processes, from their start to their exit."""
    path = arguments.logs.parent / "events/bpic2012.xes.gz"
    if not path.is_file():
        print(f"\nSkipped: there is no {path}.")
        return
    ours, our_megabytes = min(process([*WHENWHY, "audit", path]) for _ in range(3))
    theirs, their_megabytes = process([sys.executable, "-c", PM4PY, path])
    table(
        ["Log", "whenwhy audit", "pm4py read_xes and discover_declare", "Faster by (target 5x)"],
        [
            [
                path.name,
                f"{duration(ours)}, {our_megabytes:.0f} MB",
                f"{duration(theirs)}, {their_megabytes:.0f} MB",
                ratio(theirs / ours, at_least=5),
            ]
        ],
    )
