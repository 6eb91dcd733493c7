"""Questions and statements that are true or false."""

from dataclasses import replace
from typing import Any

from ...log import evaluation
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, doubted, either, guessed, unlikely
from .bounds import Bound, Test
from .builder import NEGATIVE, Builder
from .clause import EMPTY, Clause, marked, merge
from .comparisons import Comparisons
from .measuring import Figure
from .resolving import with_verb
from .shapes import columns_of, compare, has_alternatives, is_after, is_deed, not_yet, partition, tidy, together
from .tests import Tests
from .wholes import stays_throughout

_EXTENTS = {"ever": "ever", "always": "always", "every": "always", "never": "never", "none": "never"}
_EXTENTS |= {"not_always": "not always"}
_DENIED = {"ever": "not always", "always": "never", "never": "always", "not always": "ever"}


class Claims(Builder):
    def yes_or_no(self, *clauses: Clause) -> Any:
        clause = merge(*clauses)
        if clause and clause.marks >= {"verbless", "every"} and is_deed(clause.group):
            return None  # "Were all approvals with X overrides?" has its predicate among those words
        return unlikely(self._judged(clause, None), self.awkwardness(clause)) if clause else None

    def premised_yes_or_no(self, premise: Clause, helpers: Clause, clause: Clause) -> list[Meaning]:
        """A condition in front is always where to look, even beside "only"."""
        return unlikely(self.yes_or_no(as_setting(premise), helpers, clause), -2)

    def run_on_yes_or_no(self, premise: Clause, helpers: Clause, clause: Clause) -> list[Meaning]:
        return unlikely(self.premised_yes_or_no(premise, helpers, clause), 6)

    def premised_claim(self, premise: Clause, clause: Clause) -> list[Meaning]:
        merged = merge(as_setting(premise), clause)
        return unlikely(merged and self.claim(merged), -2)

    def said(self, verbal: Clause, modifiers: Clause | None) -> Clause | None:
        return merge(verbal.marked("agent"), modifiers)

    def run_on_claim(self, premise: Clause, clause: Clause) -> list[Meaning]:
        return unlikely(self.premised_claim(premise, clause), 4)

    def there_is(self, clause: Clause) -> Any:
        is_sized = clause.has("none") or clause.often or clause.total
        return self._in_all(clause) or self._judged(clause if is_sized else clause.marked("ever", "counted"), "ever")

    def there_is_one(self, clause: Clause) -> list[Meaning]:
        """ "Even one" is not just one."""
        return unlikely(self.there_is(clause), -12)

    def has_duplicates(self, term: t.Term) -> q.Comparison | None:
        if not isinstance(term, t.Column) or self.steps.columns[term.name].missing is not None:
            return None
        return q.Comparison(q.Statistic("distinct", term), "<", q.Count(is_share=False))

    def are_unique(self, term: t.Term) -> q.Query | None:
        duplicates = self.has_duplicates(term)
        return duplicates and replace(duplicates, order="=")

    def are_as_long(self) -> q.Query | None:
        spread = q.Statistic("range", t.Length(), unit="episodes")
        return q.Comparison(spread, "=", 0.0) if self.log.has_episodes else None

    def can_get(self, deed: Formula, modifiers: Clause | None) -> list[Meaning]:
        """Which does not ask to be shown one."""
        return unlikely(self.is_possible(Clause(deed), modifiers), -8)

    def is_such_a_share(self, deed: Formula, bound: Bound, modifiers: Clause | None) -> Any:
        """ "Is waiting more than half of all actions?" """
        return self.yes_or_no(Clause(deed, noun="steps", often=(bound.order, bound.operand.number)), modifiers or EMPTY)

    def is_ruled_out(self, clause: Clause, modifiers: Clause | None) -> Any:
        return self.yes_or_no(clause.marked("never"), modifiers or Clause())

    def is_possible(self, clause: Clause, modifiers: Clause | None) -> Any:
        return self.yes_or_no(clause.marked("ever"), modifiers or Clause())

    def there_are(self, helpers: Clause | None, clause: Clause) -> Any:
        merged = merge(helpers, clause)
        return merged and (self._judged(merged, "ever") if merged.has("never") else self.there_is(merged))

    def is_it_true(self, clause: Clause) -> Any:
        return unlikely(self._judged(clause, None), -1)

    def claim(self, clause: Clause) -> Any:
        """Stated, "You deliver when loaded" is a rule. So is "speed < 5", but "You deliver" says only that you do."""
        is_conditional = together(clause.given, clause.group, clause.setting) != TRUE and not clause.has(
            "can", "verbless"
        )
        is_a_fact = clause.main is not None and not is_deed(clause.main) and not clause.has("can", "agent")
        return self._judged(clause, "always" if is_conditional or is_a_fact or clause.before else "ever")

    def required(self, condition: Formula, event: Formula, modifiers: Clause | None) -> Any:
        scope = self.scope(modifiers)
        if scope is None:
            return None
        if isinstance(needed := tidy(condition), f.Compare) and needed.relation == "=" and needed.value > 0:
            condition = compare(needed.term, ">=", needed.value)  # who "needs 3 photos" may have more
        if self.log.is_about_episodes(event):
            return q.Claim("always", condition, together(scope, event), "episodes")
        return q.Only(event, f.Timed("earlier", condition) if is_deed(condition) else condition, scope)

    def only_way(self, condition: Formula, event: Formula) -> q.Query:
        return q.Only(event, condition)

    def only_value(self, value: Formula, term: t.Term, event: Formula) -> q.Query | None:
        """ "Is the mage the only class that casts spells?" """
        return self.only_way(value, event) if isinstance(value, f.Is) and value.term == term else None

    def term_required(self, term: t.Term, test: Test, event: Formula, modifiers: Clause | None) -> Any:
        condition = Tests(self.log).apply(term, test)
        return condition and self.required(condition, event, modifiers)

    def limited_to(self, event: Formula, condition: Formula, modifiers: Clause | None) -> Any:
        scope = self.scope(modifiers)
        return scope and q.Only(event, condition, scope)

    def needs(self, subject: Clause | None, condition: Formula, event: Formula, modifiers: Clause | None) -> Any:
        clause = merge(subject, modifiers)
        return clause and self.required(condition, event, clause)

    def sufficient(self, condition: Formula, event: Formula, modifiers: Clause | None) -> Any:
        return self.implies(condition, merge(Clause(event), modifiers) or Clause())

    def takes(self, group: Clause, condition: Formula, modifiers: Clause | None) -> Any:
        """ "Does a refund need verification?" """
        return self.required(condition, group.group, modifiers) if is_deed(group.group) and group.is_only() else None

    def implies(self, condition: Formula, clause: Clause) -> Any:
        merged = merge(clause.marked("always"), Clause(given=condition))
        return merged and self._judged(merged, None)

    def _judged(self, clause: Clause, default: str | None) -> Any:
        clause = self._with_its_extent(clause)
        is_soon_after = clause.has("delay", "soon")  # "Do you always test within 3 steps of an edit?"
        if is_soon_after and clause.marks >= {"always", "agent"}:
            return doubted("I cannot tell which of the two must have the other.", self._claim(clause, default))
        if clause.marks >= {"happens", "always"} and is_after(clause.given) and not clause.has("finite"):
            each = clause.without("always").marked("every")  # "Does X always come after Y?" may be about each X
            return either(self._claim(each, default), self._claim(clause, default))
        if total := self._in_all(clause):
            return total
        if clause.has("consumed") and clause.noun is None and clause.is_only() and not clause.has("named"):
            test = tidy(clause.main)
            if isinstance(atom := test and f.unsigned(test), f.Compare) and self.log.flows(atom.term):
                return self._of_the_total(clause, test, default)
        if clause.has("more", "less"):
            if clause.has("ever") and not clause.has("per_episode") and clause.noun is None:
                return None  # what "ever" is more is no rate over the whole log
            functions = ("count", "share") if clause.has("numbered") else ("share",)  # "Did Ann grant more permits?"
            functions = ("count",) if clause.has("per_episode") else functions
            figures = [Figure(function, clause.without("usually")) for function in functions]
            if clause.noun == "episodes" and is_deed(clause.main) and not clause.has("literal"):
                # More of them at all, or each of them more often.
                figures.append(Figure("share", clause.without("usually")._replace(noun="steps")))
            return either(*(Comparisons(self.log).figure_higher(asked, clause, None) for asked in figures))
        if clause.has("effect"):
            is_state = all(self.steps.roles.get(name) is Role.STATE for name in columns_of([clause.main]))
            return self._judged(clause.without("effect"), default) if is_state and not is_deed(clause.main) else None
        if clause.has("only", "only_these") or clause.only_if:
            return self._only(clause)
        if clause.has("usually", "most_of", "rarely") or clause.often:
            return self._mostly(clause)
        if clause.marks >= {"deadline", "always"} and is_deed(clause.main) and clause.is_only("always", "topics"):
            plain = clause.without("deadline", "always")  # "Do you always check before hour 5?"
            each = plain.marked("every")._replace(noun="episodes", history=plain.given, given=TRUE)
            by_then = self._claim(each, None) if self.log.has_episodes else None
            only_then = q.Only(clause.main or TRUE, clause.given, together(clause.group, clause.setting))
            return guessed("I cannot tell whether that means by then, or only then.", by_then, only_then)
        if clause.has("per_episode") or clause.by == t.EPISODE:
            is_of_each = clause.has("at_least_once") and not clause.has("single")
            clause = clause.without("per_episode", "ever" if is_of_each else "")._replace(by=None, noun="episodes")
            is_excess = clause.times is not None and clause.times[0] == ">"  # "more than once per episode"
            clause = clause if clause.has(*_EXTENTS) else clause.marked("ever" if is_excess else "every")
        if clause.noun == "cases" and self.log.has_episodes and clause.has("always", "every"):
            is_restricted = not self.takes_whole_episodes(clause.group, clause.given, clause.setting)
            by_step = self._claim(clause._replace(noun="steps"), default) if is_restricted else None
            return either(by_step, self._claim(clause._replace(noun="episodes"), default))
        if clause.has("denied") and clause.has("always", "every") and clause.noun != "episodes":
            doubt = "I cannot tell whether that means never, or not always."
            return guessed(doubt, *(self._claim(clause.without(*marks), default) for marks in (["denied"], [])))
        if default is None and not clause.has(*_EXTENTS, *NEGATIVE, "can") and (meanings := self._if_bare(clause)):
            return meanings
        said = with_verb(clause).main or TRUE
        is_a_state = said != TRUE and not is_deed(said) and self.log.is_stepwise(said) and clause.noun != "episodes"
        if is_a_state and clause.has("lacking") and not clause.has("beforehand"):  # "a collision without a brake"
            return doubted("I can look for it at the earlier steps.", self._claim(clause, default))
        if clause.has("outcome") and not clause.has(*_EXTENTS) and clause.is_only():
            return q.Matters(t.Whether(clause.group), clause.main, clause.given)  # "Does X lead to success?"
        is_a_habit = clause.has("always", "every") or (default == "always" and not clause.has("never", *NEGATIVE))
        if clause.before and clause.before.when == "later" and not is_a_habit:
            ahead = Clause(given=not_yet(clause.before.formula))
            first = merge(clause._replace(before=None), ahead)
            if first and (default or not self._is_ever(first)):
                return self._claim(first, default)
            return either(self._claim(clause, default), first and self._claim(first, default))  # must Y then come?
        if default is None and not clause.has(*_EXTENTS, *NEGATIVE) and self._may_be_a_rule(clause):
            return either(self._claim(clause, "always"), self._claim(clause, "ever"))
        return self._claim(clause, default)

    def _if_bare(self, clause: Clause) -> list[Meaning]:
        """What else a question may ask, where no "ever" or "always" makes it a plain yes or no."""
        if clause.main and clause.has("agent") and is_deed(clause.main) and has_alternatives(clause.main):
            scope = together(clause.group, clause.setting, clause.given, clause.main)
            counts = q.Count(TRUE, scope, by=t.ACTION)
            return doubted('I cannot tell whether "or" asks which.', counts, self._claim(clause, None))
        is_repeated = clause.times is not None and clause.times[1] <= 2 and not clause.has("named", "summed")
        if is_repeated and clause.noun is None and self.log.has_episodes:  # "Do you ask twice?" is in one episode
            return either(self._claim(clause.marked("ever"), None), self._claim(clause, None))
        if clause.marks >= {"keeps", "until"} or clause.has("lasting"):
            return doubted("I cannot ask about each step of a stretch, only about some.", self._claim(clause, None))
        if clause.has("keeps") and clause.given != TRUE and is_deed(clause.main):
            still = clause.without("keeps")._replace(history=TRUE)  # "Do you keep going when it is wet?"
            return either(self._claim(clause, None), self._claim(still, None))
        if clause.has("caused") and clause.is_only():  # "Do pets lead to denial?"
            likelier = Comparisons(self.log).figure_higher(Figure("share", clause), marked("more"), None)
            return guessed("The log cannot show a cause, only what goes together.", likelier, self._claim(clause, None))
        return []

    def _of_the_total(self, clause: Clause, test: Formula, default: str | None) -> list[Meaning]:
        """ "Did you make money?" is about all the steps together. "Do you spend over $5?" may be about one."""
        atom, order = _ordered(test)
        scope = self.scope(clause._replace(main=None, given=together(clause.given, clause.group), group=TRUE))
        total = scope and q.Comparison(q.Statistic("total", atom.term, scope), order, atom.value)
        return either(total, self._claim(clause, default) if atom.value else None)

    def _with_its_extent(self, clause: Clause) -> Clause:
        """Words such as "have to", "stay" and "whenever" say "always"."""
        if clause.has("merely"):
            clause = clause.without("merely").marked("only")
        if clause.marks >= {"never", "ever", "placed"}:
            clause = clause.without("ever")  # "never in any episode"
        if stays_throughout(clause) and clause.noun is None and not clause.has("ever", "named"):
            clause = clause.without("stays", "becomes", "always").marked("throughout")._replace(history=TRUE)
        if clause.has("throughout") and clause.noun is None and not clause.has("named", *_EXTENTS, *NEGATIVE):
            clause = clause.without("throughout").marked("always")._replace(noun="steps")
        is_of_each = self.log.has_episodes and clause.noun in ("episodes", "cases") and not clause.has(*NEGATIVE)
        if is_of_each and clause.marks >= {"every", "ever"}:  # "Does every run refuel at least once?"
            clause = clause.without("ever")._replace(noun="episodes")
        if clause.marks >= {"always", "until"} and not clause.has("lasting") and not clause.before:
            match partition(clause.given, lambda part: isinstance(f.negate(part), f.Timed)):
                case f.Not(f.Timed("earlier", event)), others:  # "always before any refund" is about each refund
                    clause = clause._replace(given=others, before=f.Timed("later", event))
        is_a_rule = clause.has("whenever") and not clause.has(*NEGATIVE, "usually", "only", "more", "less", "effect")
        is_a_rule = is_a_rule and not clause.has("most_of") and not clause.often
        return clause.marked("always") if (is_a_rule or clause.has("obliged")) and not clause.has(*_EXTENTS) else clause

    def _claim(self, clause: Clause, default: str | None) -> q.Query | None:
        if default == "always" and not clause.has(*_EXTENTS, *NEGATIVE):
            clause = clause.marked("always")
        if clause.has("always") and clause.has("every"):
            clause = clause.without("every")._replace(noun="steps")
        settled = self.settle(clause, "claim")
        if settled is None or settled.subject == TRUE:
            return None
        subject, scope, unit, rest = settled
        if rest.times:
            is_total = rest.is_only("times", "summed")
            return q.Comparison(q.Count(subject, scope, unit, False), *rest.times) if is_total else None
        said = {extent for mark, extent in _EXTENTS.items() if rest.has(mark)}
        if said == {"ever", "never"}:  # "Are no students ever approved?"
            said = {"never"}
        denials = rest.marks.intersection(NEGATIVE)
        if len(said) > 1 or len(denials) > 1 or not rest.is_only(*_EXTENTS, *NEGATIVE):
            return None
        if not said and denials:
            return q.Claim("not always" if rest.has("can", "failed_to") else "never", subject, scope, unit)
        extent: Any = said.pop() if said else default or "ever"
        if extent == "always" and not denials and clause.noun is None and self._is_a_result(subject, scope):
            unit = "episodes"
        return q.Claim(_DENIED[extent] if denials else extent, subject, scope, unit)  # type: ignore[arg-type]

    def _in_all(self, clause: Clause) -> q.Query | None:
        """ "Were there more than 100 refunds?" counts over the log, unless episodes are named."""
        main, bound = tidy(clause.main), clause.total
        test = f.unsigned(main) if main else None
        if (
            isinstance(test, f.Compare)
            and isinstance(test.term, t.Times)
            and clause.noun is None
            and not test.term.so_far
        ):
            clause, bound = clause._replace(main=test.term.formula), (_ordered(main)[1], test.value)
        settled = self.settle(clause._replace(total=None).without("summed"), "count") if bound else None
        if bound is None or settled is None or not settled.rest.is_only():
            return None
        return q.Comparison(q.Count(settled.subject, settled.scope, settled.unit, is_share=False), *bound)

    def _is_ever(self, clause: Clause) -> bool:
        settled = self.settle(clause, "claim")
        return settled is not None and bool(
            evaluation.holds(self.steps, together(settled.subject, settled.scope)).any()
        )

    def _may_be_a_rule(self, clause: Clause) -> bool:
        """ "Do you refund when ...?" asks whether you ever do. "Is it wet when ...?" may ask whether it always is."""
        is_state = clause.main is not None and not is_deed(clause.main) and clause.history == TRUE
        is_conditional = together(clause.group, clause.given, clause.setting) != TRUE
        is_conditional |= isinstance(f.unsigned(tidy(clause.main or TRUE)), f.Relate)  # "Is x bigger than y?"
        return is_state and is_conditional and not clause.has("can", "possession", "anyone") and clause.is_only()

    def _is_a_result(self, subject: Formula, scope: Formula) -> bool:
        """ "Do you always deliver?" is about episodes, if an episode has one delivery or none."""
        return self.takes_whole_episodes(scope) and self.log.happens_once(tidy(subject))

    def _only(self, clause: Clause) -> Any:
        """ "Only" is about the condition, or else the object. With neither, it is about the verb."""
        rest = clause.without("only", "only_these", "ever")._replace(only_if=None)
        if clause.only_if:
            condition = clause.only_if
        elif clause.has("only_these") and clause.group != TRUE:
            condition, rest = clause.group, rest._replace(group=TRUE)
        elif clause.given != TRUE:
            condition, rest = clause.given, rest._replace(given=TRUE)
        elif clause.has("object") and clause.group != TRUE:
            condition, rest = clause.group, rest._replace(group=TRUE)
        elif clause.has("anyone"):  # "Is anything just ignored?"
            return self._claim(rest.marked("ever"), None)
        else:
            return self._claim(rest.marked("always")._replace(noun=rest.noun or "steps"), None)
        settled = self.settle(rest, "share" if clause.has("literal") else "rule")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        only = q.Only(settled.subject, condition, settled.scope, settled.unit)
        if is_after(condition) and is_deed(condition):
            return either(only, replace(only, condition=f.Timed("earlier", condition.formula)))  # "only after X"
        return only

    def _mostly(self, clause: Clause) -> Any:
        order, share = clause.often or (("<", 0.1) if clause.has("rarely") else (">", 0.5))
        if clause.has("most_of"):
            clause = clause.marked("counted", "part_of")
        plain = clause.without("usually", "most_of", "rarely")._replace(often=None)
        settled = self.settle(plain if is_deed(clause.main) else plain.marked("of_results"), "share")
        if settled is None or settled.subject == TRUE or not settled.rest.is_only():
            return None
        subject, scope, unit, _ = settled
        is_a_rate = unit == "steps" and not clause.has("literal")
        count = q.Count(subject, self.where_known(subject, scope) if is_a_rate else scope, unit)
        if order == "=" and share in (0, 1):
            return q.Claim("always" if share else "never", count.subject, count.scope, count.unit)
        query = q.Comparison(count, order, share)
        return guessed("The log does not say what is rare, so I tried 10%.", query) if clause.has("rarely") else query


def _ordered(test: Formula) -> tuple[f.Compare, Any]:
    """A comparison, and the order that it or its negation states."""
    atom = f.unsigned(test)
    assert isinstance(atom, f.Compare)
    return atom, atom.relation if atom == test else {"<": ">=", "<=": ">", "=": "!="}[atom.relation]


def as_setting(premise: Clause) -> Clause:
    return premise._replace(given=TRUE, setting=premise.given)
