"""Questions about how two things differ."""

from typing import Any

from ...errors import QuestionError
from ...log.evaluation import is_about_episodes
from ...logic import formulas as f
from ...logic import queries as q
from ...logic.formulas import TRUE, Formula
from ...logic.terms import LOG
from ..interpreter import Meaning, unlikely
from .builder import Builder
from .clause import Clause
from .comparisons import Comparisons
from .measuring import Figure
from .shapes import is_deed, partition, tidy, together

Rivals = tuple[Formula, Formula]


class Contrasts(Builder):
    def side(self, clause: Clause) -> Formula | None:
        """ "It sometimes does A and sometimes B" sets steps against steps."""
        formula = self.formula(clause if clause.noun in ("episodes", "cases") else clause.without("ever"))
        return None if formula == TRUE else formula

    def pair(self, one: Formula, other: Formula) -> Rivals | None:
        return (one, other) if one != other else None

    def with_and_without(self, trait: Formula) -> Rivals:
        return trait, f.Not(trait)

    def contrast(self, rivals: Rivals, modifiers: Clause | None, expects: bool | None = None) -> Any:
        one, other = map(tidy, rivals)
        scope = self.scope(modifiers and modifiers.without("literal"))
        if scope is None or one == other:
            return None
        deed, where = partition(one, is_deed)
        if TRUE not in (deed, where) and not is_deed(other):  # "Compare heating in winter and spring"
            one, scope = where, together(scope, deed)
        deeds, others = partition(scope, is_deed)
        if deeds != TRUE:  # "Compare A and B on waiting"
            rates = Comparisons(self.log).figures_of(Figure("share", Clause(deeds, given=others)), (one, other))
            return rates if expects is None and not is_deed(one) else None
        logs = self.steps.episodes.log.names
        if expects is None and len(logs) == 2 and {one, other} == {f.Is(LOG, name) for name in logs}:
            return q.Diff(scope)
        is_whole = self.log.has_episodes and is_about_episodes(self.steps, f.And((one, other)))
        if modifiers and modifiers.has("literal"):
            is_whole = modifiers.noun == "episodes"
        return q.Contrast(one, other, scope, "episodes" if is_whole else "steps", expects)

    def decides(self, rivals: Rivals, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.contrast(rivals, modifiers), -4)

    def contrast_of(self, one: Formula, other: Formula | None, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.contrast((one, other or f.Not(one)), modifiers), 0 if other else 3)

    def differs(self, one: Formula, other: Formula | None, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.contrast((one, other or f.Not(one)), modifiers, expects=True), 0 if other else 3)

    def both_differ(self, rivals: Rivals, modifiers: Clause | None) -> Any:
        return self.contrast(rivals, modifiers, expects=True)

    def are_alike(self, rivals: Rivals, modifiers: Clause | None) -> Any:
        return self.contrast(rivals, modifiers, expects=False)

    def diff(self, modifiers: Clause | None) -> Any:
        if len(self.steps.episodes.log.names) != 2:
            raise QuestionError("That compares two logs. Load both, as in: whenwhy diff OLD NEW")
        scope = self.scope(modifiers)
        return scope and q.Diff(scope)
