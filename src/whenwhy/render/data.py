"""Results as the JSON that docs/python.md describes."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..circuit.compiled import Counts
from ..engine.extent import Extent
from ..engine.witnesses import Case, Place
from ..logic import queries
from ..logic.formulas import TRUE, And, Do, Formula, Not, Or, unsigned
from ..logic.phrasing import name_of

if TYPE_CHECKING:
    from ..engine.baseline import Baseline
    from ..engine.rules import Explanation

Data = dict[str, Any]
_KINDS = {
    queries.Count: "how_often",
    queries.Explain: "when",
    queries.Choices: "what",
    queries.Contrast: "compare",
    queries.Examples: "evidence",
    queries.Matters: "overview",
    queries.Inconsistency: "overview",
}


def kind_of(query: queries.Query) -> str:
    kind = _KINDS.get(type(query), type(query).__name__.lower())
    match query:
        case queries.Claim(extent, Not(Do())):
            return "always" if extent in ("ever", "never") else "ever"
        case queries.Claim(extent):
            return "ever" if extent in ("ever", "never") else "always"
        case queries.Count(Not(Do())) | queries.Explain(Not(Do())) | queries.Why(Not(Do())) | queries.Choices(_, True):
            return f"{kind}_not"
        case _:
            return kind


def common(query: queries.Query, extent: Extent) -> Data:
    """Every key that an answer has, with what holds for a query that says no more."""
    action = unsigned(extent.subject)
    return {
        "kind": kind_of(query),
        "action": action.label if isinstance(action, Do) else None,
        "other": query.other.label if isinstance(query, queries.Contrast) and isinstance(query.other, Do) else None,
        "fluent": None if isinstance(action, Do) else optional(extent.subject),
        "given": optional(extent.given),
        "unit": extent.unit,
        "verdict": None,
        "value": None,
        "groups": None,
        "episodes": [],
        "total": extent.total._asdict(),
        "scope": extent.scope._asdict(),
        "matches": extent.matches._asdict(),
        "actions": by_name(extent.actions),
        "fluents": by_name(extent.fluents),
        "rules": [],
        "exact": {},
        "reason": None,
        "cases": [],
        "ranking": {},
        "allowed": _allowed(extent),
    }


def _allowed(extent: Extent) -> Data | None:
    if (found := extent.allowed) is None:
        return None
    impossible = cases(found.impossible)
    return {"total": found.total, "scope": found.scope, "actions": dict(found.actions), "impossible": impossible}


def formula(value: Formula) -> Any:
    match value:
        case Not(part):
            return ["not", formula(part)]
        case And(parts) | Or(parts):
            return ["and" if isinstance(value, And) else "or", *map(formula, parts)]
        case Do(_, names):
            return ["do", names[0]] if len(names) == 1 else ["or", *(["do", name] for name in names)]
        case _:
            return name_of(value)


def optional(value: Formula) -> Any:
    return None if value == TRUE else formula(value)


def formulas(values: Iterable[Formula]) -> list[Any]:
    return list(map(formula, values))


def by_name(counts: Mapping[str, Counts]) -> Data:
    return {name: count._asdict() for name, count in counts.items()}


def one_or_many(names: Iterable[Any]) -> Any:
    """A name, or a list where several tie."""
    listed = list(names)
    return listed[0] if len(listed) == 1 else listed or None


def number(value: float | None) -> float | None:
    """3 reads better than 3.0, and JSON has no infinity."""
    if value is None or not math.isfinite(value):
        return None
    return int(value) if abs(value) < 2**53 and value == int(value) else value


def at(places: Iterable[Place]) -> list[Data]:
    return [{"episode": place.episode, "step": place.step} for place in places]


def cases(found: Iterable[Case]) -> list[Data]:
    return [{"facts": formulas(case.facts), "actions": dict(case.actions), "at": at(case.places)} for case in found]


def explained(explanations: Mapping[Formula, "Explanation"]) -> Data:
    """The keys `rules` and `exact`, from each subject's explanation. A rule's `steps` are those with the action."""
    listed, exact = [], {}
    for subject, explanation in explanations.items():
        action = unsigned(subject)
        label = action.label if isinstance(action, Do) else name_of(subject)
        is_avoided = isinstance(action, Do) and action != subject
        exact[label] = explanation.is_exact
        for rule in explanation.rules:
            steps = rule.of - rule.steps if is_avoided else rule.steps
            listed.append({"action": label, "literals": formulas(rule.literals), "steps": steps, "of": rule.of})
    return {"rules": listed, "exact": exact}


def baseline(found: "Baseline") -> Data:
    terms = None if found.terms is None else list(map(formulas, found.terms))
    return {"action": found.action.label, "terms": terms, "minimum": found.is_minimum}
