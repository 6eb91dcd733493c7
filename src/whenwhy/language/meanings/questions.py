"""When, why and what, and the sentences that a question stands in."""

from dataclasses import replace
from typing import Any

from ...log import evaluation
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...readers.history import LAST_CALL_FAILED
from ..forest import Meaning, either, guessed, unlikely
from .builder import NEGATIVE, Builder, previous, tidy
from .claims import Claims, as_setting
from .clause import EMPTY, Clause, flat, is_deed, merge, together
from .figures import Figure, Figures


class Questions(Builder):
    def premised(self, premise: Clause, query: q.Query) -> Any:
        """A condition in front narrows any question."""
        if premise.has("effect") and not (isinstance(query, q.Claim) and not is_deed(query.subject)):
            return None
        if isinstance(query, q.Recourse | q.Why):
            premise = premise.without("happened")
        if premise.by and isinstance(query, q.Count | q.Statistic | q.Choices) and query.by is None:
            return self.premised(premise._replace(by=None), replace(query, by=premise.by))
        if premise.noun == "episodes" and q.unit_of(query) != "episodes":
            return None  # "In each episode, ..." says what is counted
        scope = self.formula(premise.without("effect", "summed", "every" if premise.noun != "episodes" else ""))
        if scope is None:
            return None
        return q.narrowed(query, scope)

    def premised_figure(self, premise: Clause, asked: Figure) -> list[Meaning]:
        """In "Of the failed episodes, how many had a refund?", the premise says what is counted."""
        clause = asked.clause
        if clause.has("counted") and clause.noun is None and clause.group == TRUE and clause.main is not None:
            premise = premise._replace(noun=premise.noun or premise.among)
        return unlikely(
            Figures(self.log).measure(asked.extended(premise._replace(given=TRUE, group=premise.given))), -2
        )

    def premised_why(self, premise: Clause, clause: Clause) -> list[Meaning]:
        merged = merge(as_setting(premise.without("happened")), clause)
        return unlikely(merged and self.why(merged), -2)

    def why_past(self, clause: Clause) -> list[Meaning]:
        return unlikely(self.why(clause), -4)

    def premised_choices(self, premise: Clause, choice: Clause) -> list[Meaning]:
        return unlikely(self.choices(premise, choice), -2)

    def lone_scope(self, modifiers: Clause) -> list[Meaning]:
        return unlikely(self.scope(modifiers), 2)

    def run_on(self, premise: Clause, query: q.Query) -> list[Meaning]:
        return unlikely(self.premised(premise, query), 6)

    def afterthought(self, query: q.Query, premise: Clause) -> Any:
        return self.premised(premise, query)

    def stated(self, condition: Formula) -> list[Meaning]:
        """ "I was declined with a score of 620." What happened is no condition on what would."""
        premise = Clause(given=together(*(part for part in flat(condition) if not is_deed(part))))
        return unlikely(premise.marked("happened") if is_deed(condition) else premise, 3)

    def stated_with(self, core: Clause, modifiers: Clause) -> list[Meaning]:
        formula = self.formula(merge(core, modifiers) or EMPTY)
        return self.stated(formula) if formula and formula != TRUE else []

    def terse(self, clause: Clause) -> Any:
        if clause.by or clause.has("summed", "as_number"):
            return unlikely(Figures(self.log).measure(Figure("count", clause.marked("counted"))), 3)
        if (
            clause.has("ever", "never", "always", "only", "usually", "more", "less", "none")
            or clause.has("agent")
            or clause.only_if
        ):
            return unlikely(Claims(self.log).claim(clause), 20)
        is_listed = clause.has("named") or (clause.has("verbless") and clause.given != TRUE)
        return unlikely(self.examples(clause), 5) if is_listed else None

    def explain(self, clause: Clause) -> q.Query | None:
        if clause.rival:
            return self._instead(clause)
        settled = self.settle(clause.without("usually", "ever", "always"), "rule")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        return q.Explain(settled.subject, settled.scope)

    def any_sample(self, size: Clause | None, modifiers: Clause | None) -> list[Meaning]:
        """ "Examples where you go" are sooner of going than of anything."""
        return unlikely(merge(size, modifiers), 6)

    def shown(self, clause: Clause) -> list[Meaning]:
        """What is shown is a noun phrase sooner than a sentence."""
        return unlikely(clause, -4 if clause.has("verbless") else 8)

    def why(self, clause: Clause) -> Any:
        if clause.rival:
            return self._instead(clause)
        if clause.has("keeps"):  # "Why do you keep asking?" may be about all the asking
            plain = clause.without("keeps")
            return either(self.why(plain._replace(history=TRUE)), self.why(plain))
        if clause.has("verbless") and clause.noun == "steps":
            return self.explain(clause)
        if clause.main and is_deed(clause.main) and not clause.has(*NEGATIVE):  # "It was wet and you went. Why?"
            facts = [part for part in f.conjuncts(clause.main) if not is_deed(part)]
            deeds = [part for part in f.conjuncts(clause.main) if is_deed(part)]
            clause = clause._replace(main=together(*deeds), given=together(*facts, clause.given))
        is_whole = clause.noun == "episodes" or clause.has("failed_to", "fails")
        settled = self.settle(clause.without("always", "every", "ever", "usually"), "share" if is_whole else "rule")
        if settled is None or not settled.rest.is_only():
            return None
        subject, scope, unit, _ = settled
        if subject == TRUE or (clause.main is None and clause.has("named")):
            return self._why_there(tidy(together(subject, scope)))
        if unit == "episodes" or evaluation.is_about_episodes(self.steps, subject):
            if any(isinstance(part, f.Is) and part.term == t.EPISODE for part in flat(scope)):
                return q.Audit(scope)
            return q.Contrast(self.lift(subject), f.Not(self.lift(subject)), scope, "episodes")
        return q.Why(subject, scope)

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
        return Figures(self.log).measure(Figure("share", clause))

    def in_common(self, group: Clause) -> Any:
        return self.why(group) if group.noun == "episodes" else self.explain(group)

    def described(self, group: Clause) -> Any:
        return self.examples(group) if group.has("named") else unlikely(self.in_common(group), 4)

    def led_to(self, result: Formula) -> Any:
        return None if is_deed(result) else unlikely(q.Explain(self.next_step(result)), -4)

    def causes(self, group: Clause, result: Formula) -> Any:
        return self.led_to(result) if group.group == TRUE and group.is_only() else None

    def choices(self, *clauses: Clause | None) -> Any:
        clause = merge(*clauses)
        if clause is None or clause.main is not None:
            return None
        for mark in ("most", "least"):
            clause = clause.without(f"{mark}_often").marked(mark) if clause.has(f"{mark}_often") else clause
        if clause.has("next") and isinstance(given := tidy(clause.given), f.Timed) and given.when == "earlier":
            clause = clause._replace(given=previous(given.formula))  # "Once you have X, what comes next?"
        is_never = clause.has("never", "denied", "avoided")
        rest = clause.without("never", "denied", "avoided", "ever", "usually", "most", "least", "most_likely", "next")
        scope = self.formula(rest.without("every" if rest.noun == "episodes" else "")._replace(by=None, noun=None))
        if scope is None or any(isinstance(part, f.Do) for part in flat(scope)):
            return None
        if clause.has("next") and not any(
            isinstance(part, f.Timed) or part == f.Flag(LAST_CALL_FAILED) for part in flat(scope)
        ):
            return (
                None if self._is_one_step(tidy(scope)) else guessed(_NEXT, q.Choices(scope), q.Choices(previous(scope)))
            )
        if clause.has("usually", "most", "least", "most_likely") and not clause.by:
            counts = q.Count(TRUE, scope, is_share=False, by=t.ACTION)
            return None if is_never else q.Rank(counts, is_lowest=clause.has("least"))
        is_named = any(isinstance(part, f.Is) and part.term == t.EPISODE for part in flat(scope))
        if is_named and not is_never and not clause.by and all(map(_is_a_place, flat(scope))):
            return q.Trace(scope)
        return q.Choices(scope, is_never, clause.by)

    def edge_choices(self, edge: Clause, *clauses: Clause | None) -> Any:
        """ "The first action after X" and "the last before X" are those next to it."""
        clause = merge(*clauses) or EMPTY
        is_after = any(isinstance(part, f.Timed) and part.when == "previous" for part in flat(clause.given))
        return (
            self.choices(clause)
            if (is_after if edge.given == f.FIRST else clause.before)
            else self.choices(edge, *clauses)
        )

    def what_then(self, premise: Clause) -> list[Meaning]:
        return unlikely(self.choices(premise), 4)

    def premised_terse(self, premise: Clause, query: q.Query) -> list[Meaning]:
        return unlikely(self.premised(premise, query), 12)

    def followed_by_what(self, event: Formula, helpers: Clause | None) -> Any:
        return self.follows(helpers, event, None)

    def follows_with(self, helpers: Clause, event: Formula) -> Any:
        return self.follows(helpers, event, None)

    def what_if(self, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.choices(modifiers), 2)

    def what_happens(self, helpers: Clause | None, modifiers: Clause | None) -> Any:
        """ "What happens when you load?" can only be about the step after."""
        clause = merge(helpers, modifiers) or EMPTY
        deeds = [part for part in flat(clause.given) if isinstance(part, f.Do)]
        if deeds:
            others = (part for part in flat(clause.given) if part not in deeds)
            after = self.choices(clause._replace(given=previous(together(*deeds, *others))))
            return guessed("I can tell what is done next, but not what an action brings about.", after)
        return self.choices(clause) if modifiers else None

    def follows(self, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.choices(helpers, Clause(given=previous(event)), modifiers)

    def precedes(self, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.choices(helpers, Clause(before=f.Timed("next", event)), modifiers)

    def happens_to(self, *clauses: Clause | None) -> Any:
        return self.choices(*clauses)

    def examples(self, clause: Clause) -> q.Query | None:
        clause = clause.without("every", "ever")
        if clause.has("named") and clause.main is None:
            scope = self.formula(clause._replace(noun=None))
            return scope and q.Trace(scope)
        settled = self.settle(clause.marked("counted"), "count")
        if settled is None or not settled.rest.is_only("size"):
            return None
        if settled.scope == TRUE and _is_a_place(one := tidy(settled.subject)) and isinstance(one, f.Is):
            return q.Trace(one)
        return q.Examples(settled.subject, settled.scope, settled.unit, settled.rest.size)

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
        return other and q.Contrast(settled.subject, other, settled.scope)

    def _is_one_step(self, scope: Formula) -> bool:
        return any(isinstance(part, f.Compare) and part.term == t.STEP for part in flat(scope))

    def _why_there(self, scope: Formula) -> q.Query | None:
        """ "Why at episode 5, step 8?" is about the action of that step."""
        if not scope or scope == TRUE or len(rows := evaluation.holds(self.steps, scope).nonzero()[0]) != 1:
            return None
        return q.Why(f.Do.one(self.steps.action.names[self.steps.action.codes[rows[0]]]), scope)

    def why_there(self, modifiers: Clause) -> q.Query | None:
        scope = self.scope(modifiers)
        return scope and self._why_there(scope)


_NEXT = "I cannot tell whether that is about this step or the one after it."


def _is_a_place(formula: Formula) -> bool:
    return isinstance(formula, f.Is | f.Compare) and formula.term in (t.EPISODE, t.STEP)
