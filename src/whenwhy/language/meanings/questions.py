"""When and why, examples, and what would have to change."""

from typing import Any

from ...log import evaluation
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, doubted, either, guessed, unlikely
from .builder import NEGATIVE, Builder
from .clause import Clause, marked, merge
from .measuring import Figure, Measuring
from .shapes import flat, is_a_place, is_deed, not_yet, partition, tidy, together


class Questions(Builder):
    def why_past(self, clause: Clause) -> list[Meaning]:
        return unlikely(self.why(clause), -4)

    def explain(self, clause: Clause) -> Any:
        if clause.rival:
            return self._instead(clause)
        if clause.has("happens") and clause.has("never") and not is_deed(clause.group):
            return None  # "Where are lame cows never sent?"
        settled = self.settle(clause.without("usually", "ever", "always"), "rule")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        if all(map(is_a_place, flat(tidy(settled.subject)))):
            return None  # "Who was the driver in run 5?"
        rule = q.Explain(settled.subject, settled.scope)
        parts = flat(together(settled.subject, settled.scope))
        if (
            self.log.has_episodes
            and any(not_yet(part) in parts for part in flat(settled.subject))
            and not clause.has("lacking")
        ):
            step = q.Statistic("mean", t.STEP, together(settled.subject, settled.scope))
            return guessed("I cannot tell whether that asks for a step, or for a rule.", step, rule)
        return rule

    def examples_of(self, *clauses: Clause | None) -> Clause | None:
        return merge(*clauses, marked("examples"))

    def any_sample(self, size: Clause | None, modifiers: Clause | None) -> list[Meaning]:
        """ "Examples where you go" are sooner of going than of anything."""
        return unlikely(self.examples_of(size, modifiers), 6)

    def shown(self, clause: Clause) -> list[Meaning]:
        """What is shown, or said to exist, is a noun phrase sooner than a sentence."""
        return unlikely(clause, -4 if clause.has("verbless") else 8)

    def why(self, clause: Clause) -> Any:
        if clause.rival:
            return self._instead(clause)
        if clause.has("keeps"):  # "Why do you keep asking?" may be about all the asking
            plain = clause.without("keeps")
            return either(self.why(plain._replace(history=TRUE)), self.why(plain))
        if is_deed(clause.group) and clause.has("described") and not clause.has("copula", "possession"):
            return None  # "Why brake on ice?" does not ask why there is ice
        if clause.has("verbless") and clause.noun == "steps":
            return self.explain(clause)
        if clause.main and is_deed(clause.main) and not clause.has(*NEGATIVE):  # "It was wet and you went. Why?"
            facts = [part for part in f.conjuncts(clause.main) if not is_deed(part)]
            deeds = [part for part in f.conjuncts(clause.main) if is_deed(part)]
            clause = clause._replace(main=together(*deeds), given=together(*facts, clause.given))
        is_done_to = clause.has("object") or (clause.has("passive", "copula") and not clause.has(*NEGATIVE, "never"))
        if is_done_to and clause.noun == "episodes" and is_deed(clause.main):
            clause = clause._replace(noun=None)  # "Why do you deny claims?" is about the denials
        is_whole = clause.noun == "episodes" or clause.has("failed_to", "fails")
        settled = self.settle(clause.without("always", "every", "ever", "usually"), "share" if is_whole else "rule")
        if settled is None or not settled.rest.is_only():
            return None
        subject, scope, unit, _ = settled
        if subject == TRUE or (clause.main is None and clause.has("named")):
            return self._why_there(tidy(together(subject, scope)))
        if unit == "episodes" or evaluation.is_about_episodes(self.steps, subject):
            if any(isinstance(part, f.Is) and part.term == t.EPISODE for part in flat(scope)):
                if evaluation.holds(self.steps, together(subject, scope)).any():
                    return q.Audit(scope)
                return doubted("The log says otherwise.", q.Claim("ever", subject, scope, "episodes"), q.Audit(scope))
            return q.Contrast(self.lift(subject), f.Not(self.lift(subject)), scope, "episodes")
        return q.Why(subject, scope)

    def explained(self, clause: Clause) -> list[Meaning]:
        return unlikely(self.why(clause), 8)

    def listed(self, clause: Clause) -> list[Meaning]:
        """ "List the cases where you go" asks for rules, where "show me cases" asks for steps."""
        return unlikely(self.explain(clause), -8) if is_deed(clause.main or clause.group) else []

    def why_not(self, clause: Clause) -> Any:
        return None if clause.has(*NEGATIVE) else self.why(clause.marked("denied"))

    def why_not_then(self, clause: Clause) -> Any:
        return self.why(clause) if clause.has(*NEGATIVE) else None

    def why_prevented(self, subject: Clause, clause: Clause) -> Any:
        merged = merge(subject, clause)
        return merged and self.why_not(merged)

    def why_instead(self, rival: Clause, clause: Clause) -> Any:
        merged = merge(rival, clause)
        return merged and self.why(merged)

    def how_often(self, clause: Clause) -> Any:
        return Measuring(self.log).measure(Figure("share", clause))

    def how_many(self, clause: Clause) -> Any:
        return unlikely(Measuring(self.log).measure(Figure("count", clause.marked("counted"))), 2)

    def how_many_times(self, clause: Clause) -> Any:
        return unlikely(Measuring(self.log).measure(Figure("count", clause)), 2) if clause.noun is None else None

    def history(self, group: Clause) -> q.Query | None:
        return self.examples(group) if group.has("named") else None

    def rules_for(self, deed: Formula, modifiers: Clause | None) -> list[Meaning]:
        clause = merge(Clause(deed), modifiers)
        return unlikely(clause and self.explain(clause), 6)

    def in_common(self, group: Clause) -> Any:
        return self.why(group) if group.noun == "episodes" else self.explain(group)

    def described(self, group: Clause) -> Any:
        return self.examples(group) if group.has("named") else unlikely(self.in_common(group), 4)

    def led_to(self, result: Formula) -> Any:
        return None if is_deed(result) else unlikely(q.Explain(self.next_step(result)), -4)

    def causes(self, group: Clause, result: Formula) -> Any:
        return self.led_to(result) if group.group == TRUE and group.is_only() else None

    def examples(self, clause: Clause) -> q.Query | None:
        clause = clause.without("every", "ever")
        if clause.has("named") and clause.main is None:
            scope = self.formula(clause._replace(noun=None))
            return q.Trace(scope) if scope else None
        settled = self.settle(clause.marked("counted"), "count")
        if settled is None or not settled.rest.is_only("size"):
            return None
        if settled.scope == TRUE and is_a_place(one := tidy(settled.subject)) and isinstance(one, f.Is):
            return q.Trace(one)
        place, subject = partition(settled.subject, lambda part: isinstance(part, f.Is) and is_a_place(part))
        return q.Examples(subject, together(settled.scope, place), settled.unit, settled.rest.size)

    def recourse(self, clause: Clause) -> q.Query | None:
        rival = clause.rival.main if clause.rival and clause.rival.has("instead") else None
        settled = self.settle(clause._replace(rival=None) if rival else clause, "rule")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        return q.Recourse(settled.subject, together(settled.scope, rival or TRUE))

    def _instead(self, clause: Clause) -> q.Query | None:
        assert clause.rival is not None
        other = self.formula(clause.rival.without("instead"))
        settled = self.settle(clause._replace(rival=None).without("more"), "rule")
        if settled is None or not settled.rest.is_only() or not is_deed(other) or not is_deed(settled.subject):
            return None
        return q.Contrast(settled.subject, other, settled.scope) if other else None

    def _why_there(self, scope: Formula) -> q.Query | None:
        """ "Why at episode 5, step 8?" is about the action of that step."""
        if not scope or scope == TRUE or len(rows := evaluation.holds(self.steps, scope).nonzero()[0]) != 1:
            return None
        return q.Why(f.Do.one(self.steps.action.names[self.steps.action.codes[rows[0]]]), scope)

    def why_there(self, modifiers: Clause) -> q.Query | None:
        scope = self.scope(modifiers)
        return self._why_there(scope) if scope else None
