"""What words about steps mean where they are said of a whole episode."""

from dataclasses import replace

from ...log.evaluation import holds
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, either
from ..name_parts import is_level
from .clause import Clause
from .episodic import Episodic
from .shapes import (
    STEPS_SO_FAR,
    flat,
    is_a_place,
    is_after,
    is_deed,
    one_step,
    partition,
    sometime,
    substituted,
    tidy,
    together,
)


class Wholes(Episodic):
    def of_whole_episodes(self, clause: Clause) -> Clause | None:
        """None where it cannot be told at which of their steps something is to hold."""
        if not self.log.has_episodes:
            return clause
        said = f.descendants((clause.main, clause.group, clause.given, clause.history, clause.before))
        moved = (part.formula for part in said if isinstance(part, f.Timed) and part.when != "sometime")
        if any(map(self.log.is_about_episodes, (*moved, clause.main if clause.before and clause.main else TRUE))):
            return None  # a crash that is the episode's result has no step before it
        if isinstance(clause.main, f.Do) and isinstance(clause.group, f.Flag):
            clause = clause._replace(group=TRUE) if self.brings_about(clause.main, clause.group) else clause
        clause = self._counting_where(clause)
        if clause.main is not None and self.log.counts_episodes(clause.main) and not is_a_place(clause.main):
            return self._of_a_result(clause, clause.main)
        if clause.noun in ("episodes", "cases") or (clause.has("named") and clause.noun != "steps"):
            return self._with_totals(self._at_all_steps(clause))
        return clause

    def in_all_or_at_once(self, clause: Clause | None) -> list[Meaning]:
        if clause is None or clause.main is None or clause.noun != "episodes" or clause.has("consumed", "stays"):
            return either(clause)
        test = f.unsigned(tidy(clause.main))
        is_either = clause.is_only("ever") and isinstance(test, f.Compare) and self.may_be_a_total(test)
        return either(clause.marked("consumed") if is_either else None, clause)

    def may_be_a_total(self, test: f.Compare) -> bool:
        """A run with "over 50 clicks" or "a profit below 0" may have it in all, or at one step."""
        if not self.log.has_episodes or not isinstance(test.term, t.Column) or self.log.is_about_episodes(test):
            return False
        return (
            self.log.flows(test.term)
            or self.is_reward(test.term)
            or self.log.needs_a_total(test)
            or (test.value != 0 and self.log.accrues(test.term))
        )

    def in_total(self, test: Formula) -> Formula:
        """A comparison or its negation, of the episode's total."""
        atom = f.unsigned(test)
        assert isinstance(atom, f.Compare)
        total = replace(atom, term=self.episode_total(atom.term))
        return total if test == atom else f.And((f.Not(total),))

    def brings_about(self, deed: Formula, flag: Formula) -> bool:
        """To "pick up the key" is not to do so while `has_key`, if that is what sets it."""
        if not self.log.has_episodes or self.log.is_about_episodes(flag):
            return False
        is_set = holds(self.steps, together(f.Not(flag), f.Timed("next", flag)))
        return bool(is_set.any() and holds(self.steps, deed)[is_set].all())

    def never_doing(self, scope: Formula) -> Formula:
        """An episode in which "it does not scout" has no step at which it does."""
        denials, others = partition(scope, lambda part: self._is_never(part) and self.log.is_stepwise(part))
        return scope if denials == TRUE else together(*map(self.lift, flat(denials)), others)

    def _is_never(self, part: Formula) -> bool:
        events = f.disjuncts(part.part) if isinstance(part, f.Not) else ()
        return bool(events) and all(isinstance(one, f.Do | f.Flag) or self.log.is_an_ending(one) for one in events)

    def _counting_where(self, clause: Clause) -> Clause:
        """In "more than 3 brakes in the city", the condition says which brakes count."""
        said = (getattr(atom, "term", None) for atom in f.atoms(together(clause.main or TRUE, clause.group)))
        tallies = {term for term in said if isinstance(term, t.Times) and not term.so_far}
        whole, stepwise = self.split(clause.given)
        if len(tallies) != 1 or stepwise == TRUE or clause.noun not in ("episodes", "cases") or clause.has("literal"):
            return clause
        (tally,) = tallies
        main, group = substituted((clause.main, clause.group), tally, t.Times(together(tally.formula, stepwise)))
        return clause._replace(main=main, group=group, given=whole)

    def _of_a_result(self, clause: Clause, result: Formula) -> Clause | None:
        """A result comes at the end: "won before turn 5", "abandoned after a reminder"."""
        if clause.has("literal"):
            return clause
        if clause.streak or clause.times or clause.has("twice", "again", "first_time"):
            return None  # "win twice in a row" is not about steps
        whole, stepwise = self.split(self.never_doing(clause.given))
        if clause.has("without") and stepwise != TRUE:
            return clause.marked("lacking")._replace(given=together(whole, *map(self.lift, flat(stepwise))))
        is_a_moment = stepwise != TRUE and all(map(self._is_a_moment, f.atoms(stepwise)))
        if clause.has("deadline") and any(map(is_deed, flat(stepwise))):
            return None  # in "win when the first attack comes before turn 5", the time is the attack's
        if clause.has("deadline") or is_a_moment:
            return clause._replace(main=together(result, sometime(one_step(f.LAST, stepwise))), given=whole)
        is_a_level = all(isinstance(atom, f.Compare) for atom in f.atoms(stepwise)) and stepwise != TRUE
        if is_a_level and clause.has("with") and not clause.has("of_results"):  # "win with health below 30"
            return clause._replace(main=together(result, sometime(one_step(f.LAST, stepwise))), given=whole)
        if clause.has("afterwards") and is_after(stepwise):
            stepwise = sometime(stepwise.formula)
        return clause._replace(given=together(whole, stepwise))

    def _is_a_moment(self, atom: Formula) -> bool:
        if isinstance(atom, f.Compare):
            return self.tells_time(atom.term) or atom.term == STEPS_SO_FAR
        return atom == f.FIRST

    def _at_all_steps(self, clause: Clause) -> Clause:
        """ "Runs that stay calm", "runs with an error on every call"."""
        if stays_throughout(clause):
            return clause.without("becomes", "always").marked("throughout")._replace(history=TRUE)
        if clause.has("without") and clause.main is None:
            return clause._replace(given=self.never_doing(clause.given))
        if clause.has("each_step"):
            return clause.without("every", "placed").marked("throughout")
        if clause.has("lacking") and is_deed(clause.main) and self._never_comes_first(clause):
            return clause._replace(given=self.at_no_step(clause.given))
        return clause

    def _never_comes_first(self, clause: Clause) -> bool:
        """To "add to the cart without checking out" is not about earlier steps, if no checkout ever is one."""
        lacking = [earlier for earlier in map(f.negate, flat(clause.given)) if isinstance(earlier, f.Timed)]
        return len(lacking) == 1 and not holds(self.steps, together(clause.main or TRUE, lacking[0])).any()

    def _with_totals(self, clause: Clause) -> Clause | None:
        """A run that "uses over 500 tokens", or has them "in total", has so many over all its steps."""
        if any(isinstance(part, f.Edge) for part in flat(clause.given)):
            return clause
        test = tidy(clause.given if clause.has("verbless") else clause.main)
        if isinstance(atom := test and f.unsigned(test), f.Compare):
            self.log.require_a_plain_total(atom.term)
        first, *others = f.conjuncts(test if clause.main else TRUE) or (TRUE,)
        if isinstance(atom := f.unsigned(first), f.Compare) and self._has_a_total(atom):
            is_its_verb = not clause.has("possession", "copula") and self.log.flows(atom.term)  # "cost $5"
            is_apart = all(is_deed(other) or self.log.is_about_episodes(other) for other in others)
            if is_apart and self.log.adds_up(atom.term) and (is_its_verb or clause.has("consumed", "summed")):
                return clause.without("summed")._replace(main=together(self.in_total(first), *others))
        said = f.descendants((clause.main, clause.group, clause.given))
        is_unclear = clause.has("summed") and any(isinstance(one, f.Compare) and self._has_a_total(one) for one in said)
        return None if is_unclear else clause

    def _has_a_total(self, test: f.Compare) -> bool:
        if not isinstance(test.term, t.Column) or self.log.is_about_episodes(test) or self.tells_time(test.term):
            return False
        return not is_level(test.term.name) and not self.log.is_running_total(test.term)


def stays_throughout(clause: Clause) -> bool:
    """ "Does it stay wet when you wipe?" is only about the step after."""
    return clause.has("stays") and not is_deed(clause.given) and not any(map(is_after, flat(clause.given)))
