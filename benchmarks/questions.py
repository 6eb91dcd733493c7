"""Questions whose writer knew only the logs, scored against the answers that pandas gave."""

import json
import math
import statistics
from collections import Counter
from functools import cache, partial
from pathlib import Path

from measure import best, duration, table

import whenwhy

FOLDER = Path(__file__).with_name("blind")
STYLES = ("ordinary", "demanding")


def is_near(found, expected):
    found = int(found) if isinstance(found, str) and found.isdecimal() else found  # a top group's name is text
    return type(found) in (int, float) and math.isclose(found, expected, rel_tol=1e-3, abs_tol=1e-4)


def is_right(answer, expect):
    match expect:
        case {"verdict": verdict}:
            return answer["verdict"] is verdict
        case {"groups": groups}:
            found = {name.lower(): value for name, value in (answer["groups"] or {}).items()}
            return all(is_near(found.get(name.lower(), 0), value) for name, value in groups.items())
        case {"action": action, "steps": steps}:
            return (answer["action"], answer["scope"]["steps"]) == (action, steps)
        case {"steps": steps}:
            return steps in (answer["scope"]["steps"], answer["matches"]["steps"])
        case {"value": str() | list() as names}:
            found = answer["value"] if isinstance(answer["value"], list) else [answer["value"]]
            return set(map(str, found)) <= set(names if isinstance(names, list) else [names])
        case {"value": number}:
            return is_near(answer["value"], number)
    return False  # it should have been refused


def outcome(policy, question, expect, may_offer=True):
    """ "offered" means that the question was refused, and its first offer gives the right answer."""
    try:
        return "right" if is_right(policy.ask(question, baseline=False).to_dict(), expect) else "wrong"
    except whenwhy.QuestionError as refusal:
        if "refuse" in expect:
            return "right"
        offers = refusal.suggestions[:1] if may_offer else ()
        return "offered" if offers and outcome(policy, offers[0], expect, False) == "right" else "refused"


def scored(folder):
    """Each question that has one right answer, with its policy and outcome."""
    load = cache(whenwhy.load)
    for row in map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()):
        if "open" not in row["expect"]:
            policy = load(folder / row["log"], action=row.get("action"))
            yield row, policy, outcome(policy, row["question"], row["expect"])


def run(_):
    tallies = {kind: Counter() for kind in (*STYLES, "not in the log")}
    answered = []
    for style in STYLES:
        for row, policy, result in scored(FOLDER / style):
            tallies["not in the log" if "refuse" in row["expect"] else style][result] += 1
            if result == "right" and "refuse" not in row["expect"]:
                answered.append(partial(policy.parser.parse, row["question"]))
    # A whole round comes between two tries of a question, so that its parse has been forgotten.
    seconds = list(map(min, *([best(parse, 1)[0] for parse in answered] for _ in range(3))))
    results = ["right", "offered", "refused", "wrong"]
    table(["questions", "all", *results], ([kind, n.total(), *(n[r] for r in results)] for kind, n in tallies.items()))
    table(
        ["parsing (20 ms)", "median", "slowest"], [["", duration(statistics.median(seconds)), duration(max(seconds))]]
    )
