"""Verbs about order: keeping on, switching, ending, following and leading to."""

from typing import Any

from ...errors import QuestionError
from ...log.columns import Labels, Numbers
from ...log.evaluation import holds
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...readers.history import CALL_REPEATED, REPLY
from ..interpreter import Meaning, either, guessed, unlikely
from ..words import subwords
from .bounds import Bound, Test
from .builder import Builder
from .clause import Clause, each_marked, marked, merge
from .merit import as_moving
from .modifiers import Modifiers, is_placed, looks_back
from .shapes import columns_of, compare, is_deed, is_tally, one_step, previous, together
from .tests import Tests

_MOST_AHEAD = 10
_REPEATS = f.Relate(t.ACTION, "=", t.Shifted(t.ACTION, -1))


class OrderVerbs(Builder):
    def keeps(self, predicate: Clause) -> Clause | None:
        return self._after(predicate.without("described").marked("keeps"), predicate.main)

    def stays(self, predicate: Clause) -> Clause | None:
        """ "Does it stay wet when you wipe?" is about the step after."""
        if predicate.has("passive"):  # to "stay verified" is not to go on verifying
            state = self.result_of(predicate.main)
            return self.stays(Clause(state)) if state else None
        return self.keeps(predicate if is_deed(predicate.main) else predicate.marked("becomes", "stays"))

    def term_stays(self, term: t.Term, helpers: Clause | None, test: Test) -> Clause | None:
        formula = Tests(self.log).apply(term, test)
        stays = self.stays(Clause(formula)) if formula else None
        return stays and merge(stays, helpers)

    def keeps_so(self, term: t.Term, test: Test) -> list[Meaning]:
        """To "keep the speed under 50" is for it to stay so."""
        return unlikely(self.term_stays(term, None, test), -4)

    def gets_so(self, value: Formula) -> list[Meaning]:
        changes = self.log.is_stepwise(value)
        return unlikely(marked("becomes", "gets", "possession")._replace(main=value), -1) if changes else []

    def stops(self, predicate: Clause) -> Clause | None:
        if predicate.main is None:
            return None
        return self._after(predicate._replace(main=f.And((f.Not(predicate.main),))), predicate.main)

    def leaves(self, trait: Formula) -> list[Meaning]:
        """To "leave the kitchen" ends something, and to "leave the stove on" does not."""
        if isinstance(trait, f.Flag) and len(subwords(trait.column)) > 1 and not is_placed(trait):
            return guessed("That may mean to leave it so.", Clause(trait), self.stops(Clause(trait)))
        return [] if is_deed(trait) else either(self.stops(Clause(trait)))

    def starts(self, predicate: Clause) -> Clause | None:
        if predicate.has("article"):
            return predicate  # to "start a session" is to have one
        return self._after(predicate, predicate.main and f.Not(predicate.main))

    def switches_to(self, event: Formula) -> Clause | None:
        return self.starts(Clause(event))

    def switches(self, old: Formula, new: Formula) -> Clause | None:
        return self._after(Clause(new), old)

    def turns(self, term: t.Term, helpers: Clause | None, old: Test, new: Test) -> list[Meaning]:
        """ "The mood changes from calm to angry"."""
        before, now = (Tests(self.log).apply(term, test) for test in (old, new))
        return unlikely(merge(self.switches(before, now), helpers), -6) if before and now else []

    def turns_to(self, term: t.Term, helpers: Clause | None, new: Test) -> list[Meaning]:
        now = Tests(self.log).apply(term, new)
        return unlikely(merge(self.switches_to(now), helpers), -6) if now else []

    def becomes(self, trait: Formula) -> list[Meaning]:
        if is_deed(trait) or self.log.is_about_episodes(trait):
            return []
        return unlikely(self.starts(marked("becomes")._replace(main=trait)), 1)

    def begins(self, trait: Formula) -> list[Meaning]:
        return each_marked(self.becomes(trait), "begins")

    def fact_becomes(self, fact: Formula, helpers: Clause | None, is_true: bool) -> list[Meaning]:
        changes = self.becomes(fact if is_true else f.And((f.Not(fact),)))
        return either(*(merge(change.value, helpers) for change in changes))

    def turns_so(self, trait: Formula) -> list[Meaning]:
        """A light may "turn red", but an agent that "turns left" acts."""
        return each_marked(self.becomes(trait), "described")

    def moves_into(self, trait: Formula) -> list[Meaning]:
        """Where the rows are separate cases, those who "went to school" did not just arrive there."""
        return self.becomes(trait) if self.log.has_episodes else unlikely(Clause(trait), 2)

    def returns_to(self, trait: Formula) -> Clause | None:
        """To "go back to refill" may be to go somewhere for it."""
        return None if is_deed(trait) else self.starts(Clause(trait, history=f.Timed("earlier", trait)))

    def is_repeated(self, helpers: Clause) -> list[Meaning]:
        return unlikely(merge(Clause(_REPEATS), helpers), -4)

    def next_is_same(self, helpers: Clause | None) -> list[Meaning]:
        same = marked("ahead")._replace(main=f.Timed("next", _REPEATS))
        return unlikely(merge(same, helpers and helpers.without("only")), -6)

    def same_again(self, helpers: Clause | None) -> Clause | None:
        return merge(Clause(_REPEATS), helpers)

    def is_shared(self, term: t.Term, deed: f.Do) -> list[Meaning]:
        is_fit = self.log.kind_of(term) is Labels and self.log.is_stepwise(term) and term != t.ACTION
        return unlikely(f.Shared(term, deed), -6) if is_fit else []

    def is_not_shared(self, term: t.Term, deed: f.Do) -> list[Meaning]:
        return [one._replace(value=f.And((f.Not(one.value),))) for one in self.is_shared(term, deed)]

    def done_by_one(self, first: f.Do, second: f.Do, person: t.Term) -> list[Meaning]:
        """ "Created and approved by the same user", in either order."""
        shared = self.is_shared(person, first) if set(first.names).isdisjoint(second.names) else []
        return [one._replace(value=Clause(one_step(second, one.value))) for one in shared]

    def one_does_both(self, person: t.Term, helpers: Clause | None, first: f.Do, second: f.Do, target: Any) -> Any:
        return either(*(merge(one.value, helpers, target) for one in self.done_by_one(first, second, person)))

    def both_by_one(self, first: f.Do, second: f.Do, helpers: Clause | None, person: t.Term) -> Any:
        return self.one_does_both(person, helpers, first, second, None)

    def revisits(self, term: t.Term) -> Clause | None:
        return None if isinstance(term, t.Shifted) else Clause(f.Recurs(term))

    def repeats_times(self, test: Test) -> Clause | None:
        repeated = Modifiers(self.log).times(test)
        if repeated is None or repeated.times is None:
            return None
        order, number = repeated.times
        return Clause(compare(t.Streak(), ">=" if order == "=" else order, number))

    def repeats_call(self) -> list[Meaning]:
        return unlikely(Clause(f.Flag(CALL_REPEATED)), -3) if CALL_REPEATED in self.steps.columns else []

    def begins_it(self, group: Clause) -> Clause | None:
        return group._replace(given=f.FIRST) if group.noun in ("episodes", "cases") else None

    def ends_it(self, group: Clause) -> Clause | None:
        return group._replace(given=f.LAST) if group.noun in ("episodes", "cases") else None

    def edge_with(self, edge: Clause, event: Formula) -> Any:
        if not self.log.has_episodes and edge.given == f.LAST:
            is_a_run = not self.log.has_separate_rows and bool(self.log.calendar or self.log.has_dates)
            return None if is_a_run else edge._replace(main=event, given=TRUE)  # "How many end up approved?"
        if self.log.is_about_episodes(event):
            is_outcome = not is_tally(event) and not any(isinstance(atom, f.Timed) for atom in f.atoms(event))
            return edge._replace(main=event, given=TRUE, noun="episodes") if is_outcome else None
        at_the_edge = edge.marked("ending")._replace(main=event)
        if edge.given == f.LAST and self.log.calls != TRUE and isinstance(event, f.Do) and REPLY not in event.names:
            last_call = one_step(event, f.Not(f.Timed("later", self.log.calls)))  # a reply may still follow it
            return either(Clause(last_call), at_the_edge)
        return at_the_edge

    def ends_higher(self, higher: Clause, term: t.Term) -> list[Meaning]:
        """ "End with more gold than it began with"."""
        if self.log.kind_of(term) is not Numbers or not self.log.is_stepwise(term) or higher.has("merit"):
            return []
        test = compare(t.AtEdge("closing", term), ">" if higher.has("more") else "<", t.AtEdge("opening", term))
        return unlikely(Clause(test), -12)

    def is_higher_at_the_end(self, term: t.Term, helpers: Clause | None, higher: Clause) -> list[Meaning]:
        """Unless episodes are counted, that sooner compares two means."""
        return unlikely(either(*(merge(one.value, helpers) for one in self.ends_higher(higher, term))), 12)

    def starts_out(self, trait: Formula) -> Any:
        return self.edge_with(Clause(given=f.FIRST), trait)

    def changes_its(self, term: t.Term) -> list[Meaning]:
        """ "Change lane"."""
        changes = Tests(self.log).apply(term, Bound("!=", "previous")) if self.log.is_state(term) else None
        return unlikely(changes and Clause(changes), 4)

    def ends_so(self, ending: Formula) -> Clause:
        return marked("ends")._replace(main=ending)

    def ending_is(self, helpers: Clause | None, ending: Formula) -> Clause | None:
        return merge(Clause(ending), helpers)

    def ends_within(self, number: float, clock: t.Clock) -> list[Meaning]:
        return unlikely(Clause(f.Compare(t.Length(clock), "<=", number)), -2)

    def ends_here(self) -> list[Meaning]:
        """ "End with X" is sooner one verb than this and a condition."""
        return unlikely(Clause(f.LAST), 6) if self.log.has_episodes else []

    def starts_here(self) -> list[Meaning]:
        return unlikely(Clause(f.FIRST), 6) if self.log.has_episodes else []

    def ends(self, trait: Formula) -> Any:
        if isinstance(trait, f.Is) and trait.term == t.EPISODE:
            return Clause(f.LAST, given=trait)  # "finish episode 3"
        return self.edge_with(Clause(given=f.LAST), trait)

    def ends_without(self, event: Formula) -> list[Meaning]:
        """Errors may be lacking throughout, and failing tests only at the end."""
        at_the_end = None if is_deed(event) else Clause(f.And((f.Not(event),)), given=f.LAST)
        return unlikely(either(Clause(f.Not(self.lift(event))), at_the_end), -4)

    def goes_without(self, event: Formula) -> list[Meaning]:
        return unlikely(Clause(f.Not(self.lift(event))), -4)

    def is_outermost(self, group: Clause, helpers: Clause | None, edge: Clause) -> list[Meaning]:
        """ "Is X always the last action?" is about last actions. It may also be about each X."""
        of_edges = self.is_the_outermost(group, helpers, edge)
        return of_edges if edge.given == f.FIRST else either(self.is_its_outermost(group, helpers, edge), of_edges)

    def outermost_is(self, edge: Clause, helpers: Clause | None, deed: Formula) -> list[Meaning]:
        return unlikely(self.is_the_outermost(Clause(group=deed), helpers, edge), 6)

    def is_the_outermost(self, group: Clause, helpers: Clause | None, edge: Clause) -> list[Meaning]:
        is_an_action = is_deed(group.group) and group.is_only()
        of_each = Clause(group.group, noun="steps").marked("whenever")  # "Is the first action a climb?"
        return unlikely(merge(of_each, helpers, edge), -12) if is_an_action else []

    def is_its_outermost(self, group: Clause, helpers: Clause | None, edge: Clause) -> list[Meaning]:
        """ "Is X always the last step of its episode?" is about each X."""
        of_edges = self.is_the_outermost(group, helpers, edge)
        if not of_edges or not (helpers and helpers.has("always")):
            return of_edges
        of_each = unlikely(merge(Clause(edge.given, given=group.group, noun="steps"), helpers), -12)
        is_elsewhere = holds(self.steps, together(group.group, f.Not(edge.given))).any()
        return of_edges if is_elsewhere and edge.given == f.FIRST else of_each

    def then(self, first: Clause, second: Clause, modifiers: Clause | None) -> list[Meaning]:
        """To do something "and then again" need not be at the next step."""
        if first.main is None or second.main is None or self.log.has_separate_rows:
            return []
        if second.has("never"):
            ending = one_step(first.main, f.Not(f.Timed("later", second.main)))
            return either(merge(first._replace(main=ending), modifiers))
        after = first._replace(main=None, history=previous(one_step(first.main, first.history)))
        later = merge(first._replace(main=None), second, modifiers) if first.main == second.main else None
        return either(later if later and later.has("again") else None, merge(after, second, modifiers))

    def then_later(self, first: Clause, second: Clause, modifiers: Clause | None) -> Clause | None:
        if not is_deed(first.main) or not is_deed(second.main or second.group) or second.noun:
            return None
        later = one_step(second.main or second.group, f.Timed("earlier", first.main or TRUE))
        return merge(first._replace(main=later), modifiers) if second.is_only() else None

    def is_next(self, helpers: Clause | None, verbal: Clause) -> list[Meaning]:
        """Beside "after X", the next action is this one."""
        return unlikely(merge(verbal.without("nominal"), helpers, marked("next")), -9) if is_deed(verbal.main) else []

    def another(self, deed: Formula) -> Clause:
        return marked("again", "another")._replace(main=deed)

    def acts_in_a_row(self, test: Test, deed: Formula) -> list[Meaning]:
        """ "Three hints in a row"."""
        return unlikely(merge(Clause(deed), Modifiers(self.log).in_a_row(test) or marked("unread")), -4)

    def follows_event(self, group: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        return merge(group, Modifiers(self.log).after(event), helpers, marked("happens", "finite"))

    def followed_by(self, group: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        if group.group != TRUE and self.log.is_about_episodes(group.group):
            return None  # nothing in an episode follows the episode
        when: Any = "later" if helpers and helpers.has("eventually") else "next"
        is_this_step = when == "next" and looks_back(group.group)
        followed = group._replace(group=TRUE, main=event if is_this_step else f.Timed(when, event), given=group.group)
        return merge(followed, helpers and helpers.without("eventually"))

    def followed_at_all(self, group: Clause, helpers: Clause | None) -> list[Meaning]:
        """By any action, and so it is not its episode's last."""
        if not is_deed(group.group) or not self.log.has_episodes:
            return []
        return either(merge(group._replace(group=TRUE, main=f.And((f.Not(f.LAST),)), given=group.group), helpers))

    def goes_on(self) -> Clause | None:
        """To "make another call" after something is for there to be a step then."""
        return marked("active")._replace(main=f.And((f.Not(f.FIRST),))) if self.log.has_episodes else None

    def followed_later(self, group: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        return self.followed_by(group, merge(helpers, marked("eventually")), event)

    def followed_within(self, group: Clause, helpers: Clause | None, event: Formula, steps: float) -> list[Meaning]:
        if not steps.is_integer() or not 0 < steps <= _MOST_AHEAD:
            raise QuestionError(f"I can look from 1 to {_MOST_AHEAD} steps ahead.")
        soon: Formula = f.Timed("next", event)
        for _ in range(int(steps) - 1):
            soon = f.Timed("next", f.Or((event, soon)))
        return unlikely(merge(group._replace(group=TRUE, main=soon, given=group.group), helpers), -20)

    def there_follows(self, group: Clause, event: Formula) -> Clause:
        return Clause(one_step(group.group, f.Timed("next", event)))

    def precedes_event(self, group: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        first = group._replace(group=TRUE, main=group.group, before=f.Timed("later", event))
        return merge(first.marked("finite"), helpers)

    def preceded_by(self, group: Clause, helpers: Clause | None, event: Formula) -> list[Meaning]:
        if helpers and helpers.has("at_once"):
            return []
        at_any_step = merge(group, helpers, Clause(f.Timed("earlier", event)))
        return either(at_any_step, self.just_preceded_by(group, helpers, event))

    def preceded_earlier(self, group: Clause, helpers: Clause | None, event: Formula) -> list[Meaning]:
        return unlikely(self.preceded_by(group, helpers, event)[:1], -8)

    def just_preceded_by(self, group: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        return merge(group, helpers, Clause(previous(event)))

    def leads_to(self, cause: Clause, helpers: Clause | None, event: Formula) -> Clause | None:
        """An action shows in the state at the next step, and a state in the action at its own."""
        if helpers and helpers.has("copula") and not helpers.has("can"):
            return None  # what "is caused by" something does not cause it
        before = together(cause.group, cause.main or TRUE)
        is_a_transition = not is_deed(event) and not columns_of([before]).isdisjoint(columns_of([event]))
        result = self.next_step(event) if is_deed(before) or is_a_transition else event
        effect = Clause(event, given=previous(before)) if result == f.Timed("next", event) else Clause(result, before)
        if is_deed(event) and not is_deed(before):
            effect = marked("caused")._replace(main=event, given=before)
        if self.log.is_about_episodes(event):
            effect = marked("outcome")._replace(main=event, group=self.lift(before), noun="episodes")
        return merge(cause._replace(main=None, group=TRUE).without("active"), helpers, effect)

    def makes(self, cause: Clause, helpers: Clause | None, effect: Clause) -> Clause | None:
        event = self.formula(effect._replace(noun=None))
        return self.leads_to(cause.marked("finite"), helpers, event) if event and event != TRUE else None

    def moves_term(self, cause: Clause, helpers: Clause | None, direction: str, term: t.Term) -> Any:
        """ "Does braking reduce the speed?" """
        deed = together(cause.group, cause.main or TRUE)
        if (
            direction == "any"
            or not is_deed(deed)
            or self.log.kind_of(term) is not Numbers
            or not self.log.is_state(term)
        ):
            return None

        def moved(way: str) -> Clause | None:
            test = compare(term, ">" if way == "up" else "<", t.Shifted(term, -1))
            return merge(Clause(test, given=previous(deed)), helpers)

        return as_moving(term, direction, moved)

    def _after(self, clause: Clause, before: Formula | None) -> Clause | None:
        if before is None or not self.log.has_order:
            return None
        return clause._replace(history=together(clause.history, previous(before)))
