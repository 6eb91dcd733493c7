"""Findings as the JSON that docs/python.md describes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..circuit.compiled import Counts
from ..engine.findings import Baseline, Case, Findings
from ..formula import as_lists

_PUBLIC_KINDS = {"inconsistent": "overview", "evidence_not": "evidence"}


def by_name(counts: Mapping[str, Counts]) -> dict[str, dict[str, int]]:
    return {name: count._asdict() for name, count in counts.items()}


def to_data(found: Findings, baselines: Sequence[Baseline]) -> dict[str, Any]:
    question, reason, allowed = found.question, found.reason, found.allowed
    return {
        "kind": _PUBLIC_KINDS.get(question.kind, question.kind),
        "action": question.action and question.action.label,
        "other": question.other and question.other.label,
        "fluent": as_lists(question.fluent),
        "given": as_lists(found.given),
        "total": found.total._asdict(),
        "scope": found.scope._asdict(),
        "matches": found.matches._asdict(),
        "actions": by_name(found.actions),
        "fluents": by_name(found.fluents),
        "verdict": found.verdict,
        "rules": [
            {
                "action": explanation.action.label,
                "literals": as_lists(rule.literals),
                "steps": rule.steps,
                "of": rule.of,
            }
            for explanation in found.explanations
            for rule in explanation.rules
        ],
        "exact": {explanation.action.label: explanation.is_exact for explanation in found.explanations},
        "reason": reason
        and {"facts": as_lists(reason.facts), **reason.counts._asdict(), "smallest": reason.is_smallest},
        "cases": list(map(_case, found.cases)),
        "ranking": dict(found.ranking),
        "allowed": allowed
        and {
            "total": allowed.total,
            "scope": allowed.scope,
            "actions": dict(allowed.actions),
            "impossible": list(map(_case, allowed.impossible)),
        },
        "baseline": [
            {"action": action.label, "terms": as_lists(terms), "minimum": is_minimum}
            for action, terms, is_minimum in baselines
        ],
    }


def _case(case: Case) -> dict[str, Any]:
    places = [{"episode": episode, "step": step} for episode, step in case.places]
    return {"facts": as_lists(case.facts), "actions": dict(case.actions), "at": places}
