"""Verbs, and the cores of clauses."""

from functools import reduce
from itertools import chain
from typing import Any

from ...log.columns import Numbers
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Order
from ..interpreter import Meaning, either, guessed, unlikely
from ..name_parts import says_none, tells_presence
from ..names import PART
from ..words import ENGLISH, roots_in, subwords
from .bounds import Bound, Bounds, Crossing, Reaching, Test
from .builder import Builder
from .clause import EMPTY, Clause, each_marked, marked, merge
from .modifiers import Modifiers
from .nouns import Nouns
from .shapes import (
    columns_of,
    compare,
    flat,
    is_a_length,
    is_deed,
    is_impossible,
    is_tally,
    one_step,
    sometime,
    together,
)
from .tests import Tests


class Verbs(Builder):
    def said_of(self, subject: Clause, verbal: Clause) -> Clause | list[Meaning] | None:
        """The agent acts. A customer who "apologizes" is not in the log, though one who "is escalated" is."""
        if verbal.has("ending") and verbal.given == f.LAST and (subject.noun == "steps" or is_deed(subject.group)):
            verbal = verbal._replace(given=TRUE)  # a call that "ends in an error" is no episode that does
        if verbal.has("begins") and subject.noun in ("episodes", "cases"):
            verbal = verbal.without("becomes")._replace(history=TRUE, given=f.FIRST)  # a ticket "starts angry"
        is_some = subject.has("anyone") and verbal.has("denied")  # "Is anyone not accepted?"
        clause = merge(subject.marked("ever") if is_some else subject, verbal)
        if verbal.main == f.FIRST and subject.group != TRUE and self.log.is_stepwise(subject.group):
            return []  # "when the alarm starts" is not at the episode's first step
        if f.unsigned(subject.group) == f.Succeeded() and subject.noun is None and verbal.has("active"):
            return unlikely(clause, 10)  # in "a failed refund", no failure refunds
        if verbal.main == f.LAST and is_deed(subject.group):
            return []  # "pit stops" does not say that an episode ends
        if verbal.has("nominal") and subject.noun in ("cases", "episodes"):
            return None  # a step can be a refund, but a customer cannot
        if (subject.noun == "steps" or is_deed(subject.group)) and is_a_length(verbal.main):
            return None  # a call that "takes 5 seconds" is no episode that does
        if verbal.has("active", "again") and is_deed(verbal.main) and is_deed(subject.group):
            return None
        if verbal.has("active", "failed_to", "avoided") and subject.noun == "cases" and self.log.has_episodes:
            return guessed("The log has only what the agent does.", clause)
        if is_deed(subject.group) and isinstance(verbal.main, f.Flag) and self.brings_about(subject.group, verbal.main):
            return unlikely(clause, 0 if verbal.has("possession", "copula") else 12)  # "picking up the key"
        return self.in_all_or_at_once(clause) if subject.noun == "episodes" else clause

    def subjectless(self, verbal: Clause) -> list[Meaning]:
        """In "How often do refunds time out?", "refunds" is sooner the subject than a verb with an object."""
        return unlikely(verbal.marked("subjectless"), 5 if verbal.marks >= {"active", "headless"} else 0)

    def verbless(self, group: Clause) -> list[Meaning]:
        return unlikely(group.marked("verbless"), 3)

    def there(self, first: Clause | None, second: Clause | None, trait: Formula) -> Clause | None:
        # "There is one step where" gives no length.
        return None if is_a_length(trait) else merge(first, second, marked("possession")._replace(main=trait))

    def happens(self) -> list[Meaning]:
        """ "Run" is sooner this verb than the noun."""
        return unlikely(marked("happens"), -4)

    def comes_on(self) -> list[Meaning]:
        return unlikely(marked("happens", "crosses"), -5)

    def bare_happening(self, happening: Clause) -> list[Meaning]:
        return unlikely(happening, 8)

    def spends(self, share: Bound, predicate: Clause) -> Clause | None:
        return merge(predicate.without("described"), Modifiers(self.log).often(share))

    def spent_so(self, predicate: Clause) -> list[Meaning]:
        return unlikely(predicate.marked("spent"), -2)

    def infinitive(self, verbal: Clause) -> Clause | None:
        """ "To an email" is none."""
        return None if verbal.has("article", "nominal") else verbal.marked("infinitive")

    def acts_on_more(self, deed: Formula, higher: Clause, kind: Clause) -> Clause | None:
        return merge(higher.marked("numbered")._replace(main=deed), kind)

    def in_more_of(self, event: Formula, higher: Clause, kind: Clause | None) -> Clause | None:
        """ "Resolve a bigger share of its tickets"."""
        is_said = is_deed(event) or self.log.is_outcome(event) or self.log.is_result(event)
        counted = kind and (kind.marked("counted", "literal") if kind.noun != "cases" else kind.marked("counted"))
        return merge(higher.without("sized")._replace(main=event), counted) if is_said else None

    def wins_more_of(self, higher: Clause, kind: Clause) -> Clause | None:
        return self.in_more_of(self.success(), higher, kind)

    def is_the_only(self, group: Clause, *clauses: Clause | None) -> Clause | None:
        return merge(Clause(group.group, noun="steps"), marked("always"), *clauses) if is_deed(group.group) else None

    def does_only(self, deed: Formula) -> list[Meaning]:
        return unlikely(marked("only")._replace(main=deed), -2)

    def acts_more(self, higher: Clause, one: Formula, other: Formula) -> Clause:
        return higher._replace(main=one, rival=Clause(other))

    def acts_more_around(self, verb: Formula, higher: Clause, rest: Formula, other: Formula) -> Clause | None:
        """ "Build more archers than cannons"."""
        return self.acts_more(higher, verb, other) if verb == rest else None

    def is_given(self) -> list[Meaning]:
        """Not every case "gets an offer", where one of the offers is `no_offer`."""
        has_none = any(map(says_none, self.steps.action.names))
        return [] if has_none else unlikely(marked("happens"), 8)

    def term_is(self, term: t.Term, helpers: Clause | None, test: Test) -> list[Meaning]:
        if helpers and helpers.has("denied") and isinstance(test, Bounds) and test.join == "or":
            return []  # "is not A or B" has two meanings
        if isinstance(test, Reaching) and self.log.drains(term):
            test = Bound("<=", test.operand)
        meanings = either(Tests(self.log).test(term, test))
        said = marked("ahead") if term == t.Shifted(t.ACTION, 1) else None
        said = marked("crosses") if isinstance(test, Crossing) else said
        clauses = (meaning._replace(value=merge(Clause(meaning.value), helpers, said)) for meaning in meanings)
        return [meaning for meaning in clauses if meaning.value is not None]

    def some_term_is(self, term: t.Term, helpers: Clause | None, test: Test) -> list[Meaning]:
        """ "Does any award exceed the rent?" """
        is_a_number = isinstance(term, t.Column) and self.log.kind_of(term) is Numbers
        return self.term_is(term, merge(helpers, marked("ever")), test) if is_a_number else []

    def is_done_to(self, patient: Formula, helpers: Clause | None, participle: Formula) -> list[Meaning]:
        """ "Was a dispute ever opened?", where the action is `open_dispute`."""
        return unlikely(merge(self.is_done(patient), helpers), 2) if patient == participle else []

    def exceeds_as_verbs(self, subject: Clause, helpers: Any, one: t.Term, higher: Clause, other: t.Term) -> Any:
        """ "Did we pay more than was billed?" is about two amounts."""
        are_alike = {getattr(term, "name", "") for term in (one, other)} <= set(self.log.money)
        test = Tests(self.log).exceeds(higher, one, other) if are_alike and subject.has("agent") else None
        return test and merge(subject, helpers, marked("possession")._replace(main=test))

    def term_of_is(self, term: t.Term, group: Clause, helpers: Clause | None, test: Test) -> list[Meaning]:
        """ "The score of every approved claim is above 5"."""
        is_said = term != t.ACTION and (group.group != TRUE or not group.is_only())
        return self.term_is(term, merge(group, helpers), test) if is_said else []

    def fact_is(self, fact: Formula, helpers: Clause | None, is_true: bool) -> Clause | None:
        return merge(Clause(fact if is_true else f.And((f.Not(fact),))), helpers)

    def flag_around(self, flag: Formula, helpers: Clause, root: str) -> Clause | None:
        """ "Is the door always open?", where "door" is enough for `door_open`."""
        is_its_last = isinstance(flag, f.Flag) and roots_in(flag.column)[1:] == (root,)
        return merge(Clause(flag), helpers) if is_its_last else None

    def any_of_them(self, column: t.Term) -> list[Meaning]:
        """ "Does any agent ever wait?", where a column tells the agents apart."""
        is_an_agent = isinstance(column, t.Column) and roots_in(column.name)[0] in self.log.agents
        return unlikely(marked("agent", "ever"), 4) if is_an_agent and self.log.has_few_values(column) else []

    def so_many_of(self, result: Formula, share: Bound, whole: Clause) -> Clause | None:
        """ "Win more than half of the hard matches"."""
        if whole.noun != "episodes" or not whole.is_only() or not self.log.counts_episodes(result):
            return None
        return merge(Clause(result, given=whole.group, noun="episodes"), Modifiers(self.log).often(share))

    def wins_so_many(self, share: Bound, whole: Clause) -> Clause | None:
        return self.so_many_of(self.success(), share, whole)

    def acts_even_once(self, verb: Formula, rest: Formula) -> Clause | None:
        return self.acts_around(verb, EMPTY, rest)

    def it_is_true(self, helpers: Clause | None, fact: Formula) -> Clause | None:
        return merge(Clause(f.And((fact,))), helpers)

    def has_trait(self, trait: Formula) -> list[Meaning]:
        if is_deed(trait):
            return unlikely(marked("nominal")._replace(main=trait), 3)
        if is_tally(trait):
            return unlikely(marked("tally")._replace(main=trait), 1)
        is_category = any(isinstance(part, f.Is) and not self.log.is_result(part) for part in flat(trait))
        return unlikely(marked("described")._replace(main=trait) if is_category else Clause(trait), 1)

    def is_without(self, traits: Formula) -> list[Meaning]:
        if is_deed(traits):
            return self.is_in(f.Not(self.lift(traits))) if self.log.has_episodes else []
        return self.is_in(Nouns(self.log).without(traits))

    def is_in(self, trait: Formula) -> list[Meaning]:
        """Without a verb, "in ..." is sooner a condition."""
        return unlikely(each_marked(self.has_trait(trait), "located"), 1)

    def fronted(self, auxiliary: Clause, helpers: Clause | None) -> Clause | list[Meaning] | None:
        if helpers is None or not helpers.has("denied"):  # in "Are all runs ...", "all" is the subject's
            helpers = helpers.marked("numbered") if helpers and helpers.has("more", "less") else helpers
            return unlikely(merge(auxiliary, helpers), 6 if helpers and helpers.has("every", "only") else 0)
        return guessed("A yes to a negative question could mean either.", merge(auxiliary, helpers.without("denied")))

    def most_time(self) -> Clause | None:
        """That is the most steps, unless the log says how long each took."""
        return None if self.log.durations else marked("most")

    def not_ever(self) -> list[Meaning]:
        return unlikely(marked("never"), -2)

    def not_always(self) -> list[Meaning]:
        return unlikely(marked("not_always"), -2)

    def gets_trait(self, trait: Formula) -> list[Meaning]:
        return [] if is_deed(trait) else unlikely(marked("possession")._replace(main=trait), 1)

    def attains(self, trait: Formula) -> list[Meaning]:
        """To "reach 100 km/h" is to pass it too. To "hit a pedestrian" is not for there to be one."""
        if isinstance(trait, f.Compare) and trait.relation == "=" and self.log.is_an_amount(trait.term):
            falls = self.log.drains(trait.term) or trait.value <= 0
            return unlikely(self.visits(compare(trait.term, "<=" if falls else ">=", trait.value)), -2)
        counts_some = any(
            isinstance(atom, f.Compare) and (atom.relation, atom.value) == ("<=", 0) for atom in f.atoms(trait)
        )
        if counts_some or any(map(tells_presence, columns_of([trait]))):
            return guessed("The log only says whether there is one.", self.gets_trait(trait))
        ahead = self.as_next_state(trait)
        return (
            each_marked(self.gets_trait(trait), "arrives")
            if ahead is None
            else either(marked("possession")._replace(main=ahead))
        )

    def rises_to(self, trait: Formula) -> list[Meaning]:
        """To "get up to 4" is not to have at most 4."""
        return unlikely(self.attains(trait), -10)

    def visits(self, trait: Formula) -> list[Meaning]:
        """The state in which an episode ends is only in the columns for the next one."""
        ahead = self.as_next_state(trait)
        reached = trait if ahead is None else f.And((f.Or((trait, one_step(ahead, f.LAST))),))
        return each_marked(self.gets_trait(reached), "arrives")

    def wants(self, trait: Formula) -> list[Meaning]:
        """To "ask for a receipt" is not to have one."""
        return [] if any(isinstance(atom, f.Flag) for atom in f.atoms(trait)) else self.gets_trait(trait)

    def errors_out(self, fault: Formula) -> list[Meaning]:
        name = fault.value if isinstance(fault, f.Is) else getattr(fault, "column", "")
        return self.gets_trait(fault) if "error" in roots_in(name) else []

    def has_a_step(self, restriction: Formula) -> Clause:
        return marked("possession")._replace(main=f.And((restriction,)))

    def goes_so(self, value: f.Is) -> list[Meaning]:
        """To "go left" is to act, where an action has the word."""
        is_a_deed = any(value.value.lower() in subwords(name) for name in self.steps.action.names)
        return [] if is_a_deed else self.gets_trait(value)

    def acquires(self, trait: Formula) -> list[Meaning]:
        is_had = isinstance(trait, f.Flag) and subwords(trait.column)[0] == "has"
        is_gained = is_had and self.log.is_stepwise(trait)
        return (
            unlikely(marked("possession", "gained")._replace(main=trait), -1) if is_gained else self.gets_trait(trait)
        )

    def gives_trait(self, trait: Formula) -> list[Meaning]:
        """ "Given" is sooner a condition."""
        return unlikely(self.gets_trait(trait), 16)

    def act(self, deed: Formula) -> Clause:
        return marked("active")._replace(main=deed)

    def acts(self, deed: Formula, target: Clause | None) -> Clause | None:
        return None if target and is_deed(target.group) else merge(self.act(deed), target)

    def is_a_deed(self, deed: Formula, target: Clause | None) -> Clause | None:
        clause = self.acts(deed, target)
        return clause and clause.marked("article")

    def acts_on(self, target: Clause, deed: Formula) -> list[Meaning]:
        """ "Give students a refund"."""
        return unlikely(self.acts(deed, target.marked("object")), 3)

    def acts_around(self, verb: Formula, target: Clause, rest: Formula) -> Clause | None:
        return self.acts(verb, target) if verb == rest else None

    def acts_so_often(self, verb: Formula, test: Test, rest: Formula) -> list[Meaning]:
        """ "Drink at least three potions"."""
        times = Modifiers(self.log).times(test)
        return unlikely(merge(self.act(verb), times), -6) if verb == rest and times else []

    def routes(self, target: Clause, deed: Formula) -> list[Meaning]:
        """ "Send students to review"."""
        return unlikely(self.acts(deed, target), 3)

    def acts_where(self, deed: Formula, condition: Formula) -> list[Meaning]:
        """ "Skip sources that are paywalled", where the action is `skip_source`."""
        is_plain = not is_deed(condition) and f.LAST not in flat(condition)
        return unlikely(self.act(deed)._replace(group=condition), 4) if is_plain else []

    def expends(self, test: Formula) -> list[Meaning]:
        return [] if is_deed(test) else either(marked("possession", "consumed")._replace(main=test))

    def loses(self) -> Clause | None:
        """Where the log has a result of that name, a draw is no loss."""
        is_named = any(name.symbol == "VALUE" for name in self.log.names.by_roots.get(roots_in("loss"), ()))
        return None if is_named else marked("fails")._replace(main=f.Not(f.Succeeded()))

    def has_result(self, result: Formula, episode: Clause) -> list[Meaning]:
        """ "Win match 12", where a column has each match's result."""
        return (
            unlikely(marked("possession")._replace(main=result, given=episode.group), -12)
            if self.log.is_result(result)
            else []
        )

    def loses_money(self) -> list[Meaning]:
        return self._earns("<")

    def makes_money(self) -> list[Meaning]:
        return self._earns(">")

    def _earns(self, order: Order) -> list[Meaning]:
        columns = self.log.about(ENGLISH["columns"]["earnings"], self.log.numeric)
        return either(*(self.expends(compare(t.Column(name), order, 0.0)) for name in columns))

    def takes_so_many(self, trait: Formula) -> list[Meaning]:
        return unlikely(marked("possession")._replace(main=trait), 2) if is_tally(trait) else []

    def does_nothing(self) -> list[Meaning]:
        def named(kind: str) -> list[Clause]:
            words = ENGLISH["actions"][kind].split()
            return [self.act(f.Do.one(name)) for name in self.steps.action.names if "".join(subwords(name)) in words]

        return unlikely(either(*named("idle")), -4) or guessed("No action is called that.", *named("passive"))

    def in_its_column(self, deed: Formula, column: t.Term) -> Formula | None:
        """ "Upgrade offers", where the action's column is `offer`."""
        return deed if column == t.ACTION else None

    def state_as_cause(self, test: Formula) -> list[Meaning]:
        return [] if is_deed(test) else unlikely(Clause(group=test), 4)

    def back_to_back(self, deed: Formula) -> Clause:
        return marked("twice")._replace(main=deed)

    def acts_first(self, deed: Formula) -> Clause:
        return self.act(deed).marked("first_time")

    def acts_both(self, one: Formula, other: Formula) -> Clause | None:
        """One step has one action, so two are in one episode."""
        return Clause(f.And((sometime(one), sometime(other)))) if self.log.has_episodes else None

    def acts_without(self, one: Formula, other: Formula) -> list[Meaning]:
        """After "why", these words are sooner a contrast."""
        return unlikely(Clause(f.And((sometime(one), f.Not(sometime(other))))), 6) if self.log.has_episodes else []

    def runs_out(self, column: t.Term) -> Clause | None:
        return (
            marked("arrives")._replace(main=f.Compare(column, "<=", 0.0))
            if self.log.kind_of(column) is Numbers
            else None
        )

    def magnitude_is(self, term: t.Term, helpers: Clause | None, test: Bound) -> Clause | None:
        formula = Tests(self.log).in_magnitude(term, test)
        return merge(Clause(formula), helpers) if formula else None

    def is_done(self, deed: Formula) -> Clause:
        return marked("passive")._replace(main=deed)

    def is_either_done(self, one: Formula, other: Formula) -> Clause:
        return self.is_done(self.either_deed(one, other))

    def either_deed(self, one: Formula, other: Formula) -> f.Do:
        """ "You do not go east or west" is about both, so they are one action."""
        assert isinstance(one, f.Do) and isinstance(other, f.Do)
        return f.Do(f"{one.label} or {other.label}", tuple(dict.fromkeys(one.names + other.names)))

    def either_way(self, family: f.Do, *ways: str) -> list[Meaning]:
        """In "turn left or right", both words belong to the verb, though a column may have such values."""
        found = [[name for name in family.names if way in roots_in(name)] for way in ways]
        if not all(found) or set(found[0]) & set(found[1]):
            return []
        return unlikely(reduce(self.either_deed, map(f.Do.one, chain(*found))), -3 * PART)

    def receives(self, deed: Formula) -> list[Meaning]:
        return unlikely(Clause(deed), -1)

    def is_handed(self, deed: Formula) -> list[Meaning]:
        return each_marked(self.receives(deed), "object")

    def receives_no(self, deed: Formula) -> list[Meaning]:
        return unlikely(marked("denied")._replace(main=deed), -1)

    def avoids_so(self, mark: Clause, predicate: Clause) -> Clause | list[Meaning] | None:
        """To "skip a medkit" is not for there to be none nearby."""
        clause = merge(mark, predicate)
        if is_deed(predicate.main) or predicate.has("located", "possession"):
            return clause
        is_there = isinstance(predicate.main, f.Flag) and tells_presence(predicate.main.column)
        return None if is_there else guessed("That may be what is avoided, or who is passed over.", clause)

    def avoids(self, mark: Clause, deed: Formula) -> Clause:
        return mark.marked("active")._replace(main=deed)

    def other_than(self, deed: Formula) -> Clause:
        """It is about one step, where "never X" is about a whole episode."""
        return marked("can")._replace(main=f.And((f.Not(deed),)))

    def neither_deed(self, one: Formula, other: Formula) -> Clause:
        return marked("denied")._replace(main=self.either_deed(one, other))

    def pauses_to(self, active: Clause) -> list[Meaning]:
        """To "stop and ask" is to ask, unless stopping is an action of its own."""
        can_stop = any("stop" in subwords(name) for name in self.steps.action.names)
        return [] if can_stop else unlikely(active, -2)

    def advises(self, helpers: Clause | None, modifiers: Clause | None) -> list[Meaning]:
        """What a model "says" of a case is its decision. In an episode, it may be words."""
        return [] if self.log.has_episodes else either(merge(helpers, marked("agent"), modifiers))

    def fails_to(self, predicate: Clause) -> Clause:
        return predicate.marked("failed_to")

    def manages_to(self, predicate: Clause) -> Clause:
        return predicate.marked("managed")

    def is_preferred(self, subject: Clause, helpers: Clause | None, other: Formula) -> Clause | None:
        return merge(subject, helpers, Clause(rival=Clause(other).marked("instead")))

    def prefers_to(self, one: Formula, other: Formula) -> Clause:
        return self.act(one)._replace(rival=Clause(other).marked("instead"))

    def goes_to(self, group: Clause) -> Clause | None:
        if not group.is_only():
            return None
        return Clause(group.group) if is_deed(group.group) else marked("happens")._replace(given=group.group)

    def also(self, core: Clause, condition: Formula, modifiers: Clause | None) -> list[Meaning]:
        if core.main is None or isinstance(core.main, f.Edge):
            return []
        # "Start with X and end with Y" is at two steps.
        if is_impossible([core.main, core.group, core.given, condition]) and not core.has("denied"):
            is_in_order = self.log.has_episodes and any(isinstance(part, f.Edge) for part in flat(condition))
            return unlikely(merge(core, Clause(also=sometime(condition)), modifiers), 2) if is_in_order else []
        if is_deed(core.main) and isinstance(condition, f.Not) and is_deed(condition) and not core.has("denied"):
            return []  # "north and not south" is a contrast
        if is_deed(core.main) or core.has("denied", "never"):
            return unlikely(merge(core, Clause(also=condition), modifiers), 5)
        return unlikely(merge(core._replace(main=together(core.main, condition)), modifiers), 5)

    def also_once(self, core: Clause, condition: Formula, modifiers: Clause | None) -> list[Meaning]:
        """Each of the two is at some step of the episode."""
        if core.noun != "episodes" or core.main is None or not core.is_only():
            return []
        return either(merge(core._replace(main=together(self.lift(core.main), self.lift(condition))), modifiers))

    def or_else(self, core: Clause, condition: Formula, modifiers: Clause | None) -> list[Meaning]:
        if core.noun == "episodes" and core.has("fails", "succeeds"):
            condition = self.lift(condition)
        if core.main is None or core.has("denied", "never") or is_deed(condition) != is_deed(core.main):
            return []
        return unlikely(merge(core._replace(main=f.Or((core.main, condition))), modifiers), 5)

    def interrupted(self, subject: Clause, modifiers: Clause, verbal: Clause, more: Clause | None) -> list[Meaning]:
        """ "What share of steps after a refund are closes?" """
        if modifiers.by and modifiers.given == TRUE:  # "How many cars of each make are towed?"
            return unlikely(merge(subject, verbal, modifiers, more), 6) if subject.noun else []
        if not modifiers.is_only() or modifiers.given == TRUE:
            return []
        group = self.lift(modifiers.given) if subject.noun == "episodes" else modifiers.given
        if subject.has("agent"):  # in "you first refund", "first" is no place
            return [] if modifiers.given == f.FIRST else unlikely(merge(subject, verbal, modifiers, more), 8)
        core = self.said_of(subject._replace(group=together(subject.group, group)), verbal)
        merged = (one._replace(value=merge(one.value, more)) for one in either(core))
        return unlikely([one for one in merged if one.value is not None], 4)
