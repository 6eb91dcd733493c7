"""Conditions: facts joined by "and", "or" and "not"."""

from typing import Any

from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, either, unlikely
from .builder import Builder
from .clause import Clause, merge
from .shapes import compare, first_time, is_deed, is_impossible, one_step, together

Chain = tuple[tuple[str, Formula], ...]  # each fact, after the connective before it
Formulas = tuple[Formula, ...]


class Conditions(Builder):
    def first_link(self, fact: Formula) -> Chain:
        return (("", fact),)

    def link(self, chain: Chain, connective: str, fact: Formula) -> list[Meaning]:
        """A word that can be said of a whole list, as in "a and b are false", sooner is."""
        if connective == "but" and fact in f.disjuncts(chain[-1][1]):
            return []  # "any of them but this one"
        return unlikely((*chain, (connective, fact)), 1)

    def first_either(self, one: Formula, other: Formula) -> Chain:
        return self.first_link(f.Or((one, other)))

    def link_either(self, chain: Chain, connective: str, one: Formula, other: Formula) -> list[Meaning]:
        return self.link(chain, connective, f.Or((one, other)))

    def two_facts(self, one: Formula, connective: str, other: Formula) -> Chain | None:
        return self.more_facts(self.first_link(one), connective, other)

    def more_facts(self, chain: Chain, connective: str, fact: Formula) -> Chain | None:
        """A plain list: one that has both "and" and "or" shares no verb."""
        kinds = {word.removeprefix("comma_")[:1] for word, _ in (*chain[1:], (connective, fact)) if word != "comma"}
        is_plain = kinds <= {"c", "a"} or kinds <= {"d", "o"}
        return (*chain, (connective, fact)) if is_plain else None

    def chained(self, chain: Chain) -> Formula | None:
        """From the tightest: "and", "or", then "but" and ", and". A comma is the word that ends its list."""
        joined: Formula = TRUE
        loose, alternatives = "but", [[chain[0][1]]]
        for connective, fact in (*_without_commas(chain[1:]), ("but", TRUE)):
            if connective == "conjunction":
                alternatives[-1].append(fact)
            elif connective == "disjunction":
                alternatives.append([fact])
            else:
                if any(is_impossible(fact for fact in facts if not is_deed(fact)) for facts in alternatives):
                    return None
                parts = [together(*conjuncts) for conjuncts in alternatives]
                part = parts[0] if len(parts) == 1 else f.Or(tuple(parts))
                part = f.Not(part) if loose == "but_not" else part
                joined = f.Or((joined, part)) if loose == "comma_or" else together(joined, part)
                loose, alternatives = connective, [[fact]]
        return joined

    def at_one_step(self, chain: Chain) -> list[Meaning]:
        joined = self.chained(chain)
        return unlikely(f.And((joined,)), 1) if joined and len(f.conjuncts(joined)) > 1 else []

    def fact_of(self, clause: Clause) -> list[Meaning]:
        """ "If you never X" asks what might have been, unless it is said of an episode."""
        if clause.has("can") or (
            clause.has("never", "always", "ever")
            and not (clause.is_perfect and clause.has("ever"))
            and clause.noun not in ("episodes", "cases")
        ):
            return []
        if isinstance(clause.main, f.Is) and clause.main.term == t.ENDING and clause.has("ends"):
            clause = clause._replace(main=one_step(clause.main, f.LAST), noun=None)  # "when it terminates"
        is_a_state = clause.has("passive") and not clause.has("agent", "by_now") and self.result_of(clause.main)
        return unlikely(self.relative_fact(clause), 8 if is_a_state else 0)  # "while not grasped"

    def first_deed(self, deed: Formula) -> Formula:
        return f.And((first_time(deed),))

    def other_deed(self, deed: Formula) -> list[Meaning]:
        """In "a retry after another retry", the two only differ in their place."""
        return unlikely(deed, -4)

    def reduced_passive(self, passive: Clause) -> list[Meaning]:
        """ "Everything removed"."""
        return unlikely(self.formula(passive), 8)

    def not_so_done(self, passive: Clause) -> list[Meaning]:
        """ "Those not hired"."""
        return unlikely(self.formula(passive.marked("denied")), 8)

    def timed_fact(self, clause: Clause, time: Clause) -> list[Meaning]:
        """In "when you have apologized twice", "twice" is the condition's, and counts the steps before this one."""
        is_perfect = clause.is_perfect or (clause.has("by_now") and clause.has("active", "passive"))
        if time.times and clause.main is not None and is_perfect and clause.is_only("by_now"):
            so_far = t.Shifted(t.Times(clause.main, so_far=True), -1)
            return unlikely(together(clause.group, compare(so_far, *time.times)), -3)
        merged = merge(clause.without(*time.marks), time)
        return [one._replace(cost=one.cost - 2) for one in self.fact_of(merged)] if merged else []

    def not_so_yet(self, clause: Clause) -> list[Meaning]:
        """ "It is not verified yet" is about now. An action that is not done yet is about earlier steps."""
        is_a_state = isinstance(clause.main, f.Flag) and clause.has("denied") and clause.has("copula")
        return unlikely(self.fact_of(clause), -2) if is_a_state else []

    def relative_fact(self, clause: Clause) -> list[Meaning]:
        formula = self.formula(clause)
        return (
            [] if formula == TRUE else unlikely(formula, 2 if is_deed(clause.main) and not clause.has("agent") else 0)
        )

    def event_when(self, clause: Clause, modifiers: Clause) -> list[Meaning]:
        """In "episodes where you go east when loaded", both hold at one step."""
        merged = merge(clause, modifiers)
        formula = merged and self.formula(merged)
        is_the_next_verbs = modifiers.has("never", "always", "usually")  # "runs that stall never recover"
        return unlikely(formula, 6 if is_the_next_verbs else -1) if formula != TRUE else []

    def trait_of(self, clause: Clause) -> list[Meaning]:
        """A trait has lost its noun, so "billing chats" are sooner a group, which can be counted as chats."""
        if clause.group == TRUE or not clause.is_only("ever", "none") or clause.noun == "steps":
            return []
        trait = f.Not(clause.group) if clause.has("none") else clause.group
        return unlikely(trait, 3 if clause.noun == "episodes" else 0)

    def at_step(self, fact: Formula, step: tuple[Any, bool]) -> list[Meaning]:
        timed = f.Timed(step[0], fact)
        return unlikely(timed if step[1] else f.Not(timed), -3)

    def step_when(self, when: str) -> tuple[str, bool]:
        return when, True

    def no_step_when(self, when: str) -> tuple[str, bool]:
        return when, False

    def some_other(self, when: Any, deed: Formula) -> Formula:
        return f.Timed(when, deed)

    def no_other(self, when: Any, deed: Formula) -> Formula:
        return f.Not(f.Timed(when, deed))

    def opposite(self, fact: Formula) -> list[Meaning]:
        """ "Not" binds tighter than "at the previous step"."""
        is_double = isinstance(fact, f.Not) and isinstance(fact.part, f.Not)
        return unlikely(f.negate(fact) if is_double else f.Not(fact), 1 if isinstance(fact, f.Timed) else 0)

    def both(self, one: Formula, other: Formula) -> Formula | None:
        is_one_action_twice = isinstance(one, f.Do) and isinstance(other, f.Do)
        return None if is_one_action_twice or is_impossible([one, other]) else together(one, other)

    def either(self, one: Formula, other: Formula) -> list[Meaning]:
        """Two values are one quality. Two flags are sooner two facts, so that "not a or b" denies only a."""
        return unlikely(f.any_of((one, other)), 0 if isinstance(other, f.Is | f.Do) else 2)

    def lacking(self, trait: Formula) -> list[Meaning]:
        """ "No a or b" is neither."""
        return unlikely(f.Not(trait), -3 * (len(f.disjuncts(trait)) - 1))

    def not_both(self, one: Formula, other: Formula) -> list[Meaning]:
        return unlikely(f.Not(f.And((one, other))), -1)

    def neither(self, *facts: Formula) -> Formula:
        return f.Not(f.Or(facts))

    def none_of(self, facts: Chain) -> list[Meaning]:
        return unlikely(f.Not(self.any_of(facts)), -2)

    def any_of(self, facts: Chain) -> Formula:
        return f.Or(tuple(fact for _, fact in facts))

    def all_of(self, facts: Chain) -> Formula | None:
        return self.each_is(facts, True)

    def each_is(self, facts: Chain, is_true: bool) -> Formula | None:
        return self.chained(tuple((word, self.fact_has(fact, is_true)) for word, fact in facts))

    def each_is_false(self, facts: Chain) -> list[Meaning]:
        """ "A and b doesn't hold" may be about b, or about both."""
        last = (facts[-1][0], f.Not(facts[-1][1]))
        return unlikely(either(self.chained((*facts[:-1], last)), self.each_is(facts, False)), -2)

    def either_is(self, one: Formula, other: Formula, is_true: bool) -> list[Meaning]:
        return unlikely(f.Or((self.fact_has(one, is_true), self.fact_has(other, is_true))), -2)

    def both_have(self, one: Formula, other: Formula, is_true: bool) -> list[Meaning]:
        return unlikely(f.And((self.fact_has(one, is_true), self.fact_has(other, is_true))), -2)

    def not_all(self, facts: Chain) -> Formula:
        return f.Not(f.And(tuple(fact for _, fact in facts)))

    def denied_condition(self, condition: Formula) -> list[Meaning]:
        return unlikely(f.Not(condition), -2 * len(f.disjuncts(condition)) - 2 * len(f.conjuncts(condition)))

    def fact_has(self, fact: Formula, is_true: bool) -> Formula:
        return fact if is_true else f.Not(fact)

    def flag_against(self, order: Any, number: float) -> bool | None:
        """A flag may be written as 0 or 1."""
        holds = [
            {"<": x < number, "<=": x <= number, ">=": x >= number, ">": x > number}.get(order, x == number)
            for x in (0, 1)
        ]
        return holds[1] if holds[0] != holds[1] else None

    def unlike_truth(self, is_true: bool) -> bool:
        return not is_true

    def is_edge(self, helpers: Clause | None, edge: Clause) -> Formula | None:
        clause = merge(helpers, Clause(edge.given))
        return clause and self.formula(clause)

    def contains(self, term: t.Term, words: str) -> Formula | None:
        return f.Contains(term.name, words) if isinstance(term, t.Column) else None

    def lacks_words(self, term: t.Term, words: str) -> Formula | None:
        formula = self.contains(term, words)
        return formula and f.Not(formula)

    def recurs(self, term: t.Term) -> Formula:
        return f.Recurs(term)

    def is_new(self, term: t.Term) -> Formula:
        return f.Not(f.Recurs(term))

    def flag_missing(self, flag: Formula, helpers: Clause | None) -> Clause | None:
        """ "The receipts are missing" says that there are none, unless the column has gaps."""
        has_gaps = isinstance(flag, f.Flag) and self.steps.columns[flag.column].missing is not None
        return merge(Clause(f.Missing(flag.column) if isinstance(flag, f.Flag) and has_gaps else f.Not(flag)), helpers)

    def first_operand(self, fact: Formula) -> Formulas:
        return (fact,)

    def operand(self, facts: Formulas, fact: Formula) -> Formulas:
        return (*facts, fact)

    def every_member(self, facts: Formulas) -> Formula:
        return f.And(facts)

    def any_member(self, facts: Formulas) -> Formula:
        return f.Or(facts)

    def no_member(self, facts: Formulas) -> Formula:
        return f.Not(f.Or(facts))

    def any_member_is(self, facts: Formulas, is_true: bool) -> list[Meaning]:
        return unlikely(f.Or(tuple(self.fact_has(fact, is_true) for fact in facts)), -2)

    def every_member_is(self, facts: Formulas, is_true: bool) -> list[Meaning]:
        return unlikely(f.And(tuple(self.fact_has(fact, is_true) for fact in facts)), -2)

    def no_member_is(self, facts: Formulas, is_true: bool) -> list[Meaning]:
        return self.every_member_is(facts, not is_true)

    def contact(self, verbal: Clause, modifiers: Clause | None) -> list[Meaning]:
        """ "The times you deliver"."""
        clause = merge(verbal.marked("agent"), modifiers)
        return unlikely(self.relative_fact(clause), 6) if clause else []

    def says(self, words: str) -> list[Meaning]:
        columns = self.steps.having_role(Role.TEXT)
        columns = self.log.about("user", columns) or columns
        return either(*(Clause(f.Contains(column, words)) for column in columns))


def _without_commas(links: Chain) -> list[tuple[str, Formula]]:
    """In "a, b or c" and "a, b, or c" the commas are "or", and the last comma binds no looser than the others."""
    resolved: list[tuple[str, Formula]] = []
    pending: list[Formula] = []
    for connective, fact in links:
        if connective == "comma":
            pending.append(fact)
            continue
        listed = "disjunction" if connective in ("disjunction", "comma_or") else "conjunction"
        resolved += [(listed, earlier) for earlier in pending]
        resolved.append((listed if pending and connective.startswith("comma") else connective, fact))
        pending = []
    return resolved + [("conjunction", fact) for fact in pending]
