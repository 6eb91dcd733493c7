"""Times whenwhy beside its peers, in one run: `python benchmarks/run.py [SECTION...] [--logs FOLDER]`.

Needs `pip install -e '.[bench]'`. FOLDER holds the paper's logs; docs/benchmarks.md says where they are from.
"""

import argparse
import os
import platform
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import baseline
import chance
import circuits
import explanations
import faults
import interfaces
import paper
import processes
import queries
import questions
import reports
import scale

SECTIONS = {
    "questions": questions.run,
    "rules": explanations.run,
    "chance": chance.run,
    "faults": faults.run,
    "circuits": circuits.run,
    "baseline": baseline.run,
    "queries": queries.run,
    "startup": scale.startup,
    "scale": scale.ten_million_steps,
    "growth": scale.growth,
    "kinds": scale.kinds,
    "processes": processes.run,
    "reports": reports.run,
    "readers": interfaces.readers,
    "interfaces": interfaces.interfaces,
    "paper": paper.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--logs", type=Path, default=Path(__file__).parents[2] / "shared/logs/paper")
    parser.add_argument("--time-limit", type=float, default=60, help="seconds for a slow peer (default: %(default)s)")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no section {min(unknown)}")
    if not arguments.logs.is_dir():
        parser.error(f"{arguments.logs} is not a folder: give the paper's logs with --logs")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in arguments.sections or SECTIONS:
        print(f"\n## {name}")
        SECTIONS[name](arguments)
        sys.stdout.flush()
