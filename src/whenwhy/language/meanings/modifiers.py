"""What can follow a verb: conditions, places in time, and how often."""

from ...log.columns import Numbers
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Order
from ...readers.history import CALL_FAILED, LAST_CALL_FAILED
from ..grammar import grammar
from ..interpreter import Meaning, doubted, either, guessed, unlikely
from ..scales import Scale
from ..words import roots_in, subwords
from .bounds import Bound, Quantity, Test
from .builder import Builder
from .clause import Clause, each_marked, marked, merge
from .nouns import Nouns
from .shapes import columns_of, compare, elapsed, flat, is_deed, not_yet, one_step, previous, tidy, together
from .tests import Tests


class Modifiers(Builder):
    def given(self, condition: Formula) -> Clause:
        return Clause(given=condition)

    def whenever(self, condition: Formula) -> Clause:
        return marked("whenever")._replace(given=condition)

    def supposed(self, event: Formula) -> Clause | None:
        """ "If you refund, is the customer happy?" may be about the next step."""
        is_act = isinstance(event, f.Do) and self.log.has_episodes
        return marked("effect")._replace(given=previous(event)) if is_act else None

    def unless(self, condition: Formula) -> Clause:
        return Clause(given=f.Not(condition))

    def only_if(self, modifier: Clause) -> Clause | None:
        return Clause(only_if=modifier.given) if modifier.given != TRUE and modifier.is_only() else None

    def within(self, group: Clause) -> list[Meaning]:
        """ "In most episodes" says what is counted. "In failed episodes" only says where to look."""
        if not self.log.has_episodes or self.log.is_about_episodes(group.group):
            group = group.without("only_these")  # "with only a diploma"
        if group.has("only_these"):
            return []
        if group.noun == "steps" and group.group in (TRUE, self.log.calls) and group.has("every"):
            group = group.marked("each_step")
        if group.size is not None or (group.noun == "steps" and group.group == TRUE and group.is_only()):
            return []
        if group.has("none") and group.group == TRUE and group.noun == "cases":
            return []  # "with nobody on board"
        is_counted = group.group == TRUE or not group.is_only()
        noun = group.noun if is_counted else None
        if not group.is_only():
            group = group.marked("placed")  # so its "every" is not the subject's
        return unlikely(
            group._replace(group=TRUE, given=group.group, noun=noun, among=group.noun).without("named", "part_of"), 1
        )

    def in_the_same(self) -> list[Meaning]:
        return unlikely(marked("same_episode"), -2)

    def in_every(self, noun: str) -> list[Meaning]:
        """ "Do you export every day?" """
        return unlikely(self.within(marked("every")._replace(noun=noun)), 6) if noun == "episodes" else []

    def under(self, condition: Formula) -> list[Meaning]:
        """ "Under age 25" is a comparison."""
        return (
            []
            if any(isinstance(atom, f.Compare) for atom in f.atoms(condition))
            else unlikely(Clause(given=condition), 3)
        )

    def given_test(self, test: Formula) -> list[Meaning]:
        is_of_columns = all(isinstance(getattr(atom, "term", None), t.Column | t.Builtin) for atom in f.atoms(test))
        clause = marked("bare") if isinstance(test, f.Compare) and test.relation == "=" else Clause()
        return unlikely(clause._replace(given=test), 6) if is_of_columns else []

    def within_bound(self, quantity: Quantity) -> list[Meaning]:
        """ "Within 24 hours", where a column tells the time."""
        bounds = Tests(self.log).bare_bound(Bound("<=", quantity)) if quantity.unit else []
        deadlines = [one._replace(value=_until(one.value)) for one in bounds]
        if self.log.has_dates and quantity.unit and quantity.unit.dimension == "time":
            return guessed("That may be by the timestamps, or by a column.", deadlines)
        return unlikely(deadlines, 2)

    def given_flag(self, denial: Clause | None, flag: Formula) -> list[Meaning]:
        return unlikely(Clause(given=f.Not(flag) if denial else flag), 2) if is_placed(flag) else []

    def in_its_place(self, value: Formula) -> list[Meaning]:
        """ "Downtown" needs no preposition."""
        is_a_place = isinstance(value, f.Is) and value.term in self.log.places
        return unlikely(Clause(given=value), 12) if is_a_place else []

    def over_span(self, group: Clause) -> list[Meaning]:
        is_an_amount = isinstance(group.group, f.Compare) and group.group.relation == "="  # "over $500"
        return self.within(group) if group.group != TRUE and not is_deed(group.group) and not is_an_amount else []

    def whole_log(self, noun: str, modifiers: Clause | None) -> list[Meaning]:
        """A figure "across episodes" is one figure, and not one for each."""
        return unlikely(merge(Clause(noun=noun), modifiers), -6) if noun == "episodes" else []

    def apart_from(self, group: Clause) -> Clause | None:
        """Leaving out the timeouts leaves in the steps that have no error at all."""
        if group.group == TRUE or not group.is_only():
            return None
        columns = dict.fromkeys(f.columns_in(group.group))
        gaps = [f.Missing(name) for name in columns if self.steps.columns[name].missing is not None]
        if self.log.is_an_ending(group.group):
            return Clause(given=f.Not(self.lift(group.group)))
        return Clause(given=f.any_of([f.Not(group.group), *gaps]) if len(columns) == 1 else f.Not(group.group))

    def without_being(self, fact: Formula) -> Clause:
        if is_deed(fact):
            return marked("lacking")._replace(given=self._lacking(fact))
        return marked("without")._replace(given=f.Not(fact))

    def the_one_time(self, edge: Clause, event: Formula) -> list[Meaning]:
        """ "The first time it sees a troll"."""
        others = f.Timed("earlier" if edge.given == f.FIRST else "later", event)
        return unlikely(Clause(given=one_step(event, f.Not(others))), -8) if self.log.has_episodes else []

    def without_clause(self, subject: Clause, verbal: Clause) -> list[Meaning]:
        fact = self.formula(merge(subject, verbal) or Clause())
        return unlikely(self.without_being(fact), 3) if fact and fact != TRUE else []

    def later_than(self, term: t.Term, number: float) -> list[Meaning]:
        return unlikely(Clause(given=compare(term, ">", number)), -6) if self.tells_time(term) else []

    def earlier_than(self, term: t.Term, number: float) -> list[Meaning]:
        return unlikely(_until(compare(term, "<", number)), -6) if self.tells_time(term) else []

    def since_then(self, term: t.Term, number: float) -> Clause | None:
        return Clause(given=compare(term, ">=", number)) if self.tells_time(term) else None

    def later_than_before(self, term: t.Term, number: float) -> list[Meaning]:
        return self._two_times(term, ">", "<", number)

    def earlier_than_after(self, term: t.Term, number: float) -> list[Meaning]:
        return self._two_times(term, "<", ">", number)

    def _two_times(self, term: t.Term, order: Order, other: Order, number: float) -> list[Meaning]:
        clause = Clause(given=compare(term, order, number), rival=Clause(given=compare(term, other, number)))
        return unlikely(clause, -6) if self.tells_time(term) or self.log.is_running_total(term) else []

    def _passing(self, event: Formula, order: Order, in_time: Clause | list[Meaning]) -> list[Meaning]:
        """ "Before 50% progress" is a bound, if progress only rises. No step need have just that amount."""
        test = tidy(event)
        short = test.part if isinstance(test, f.Not) and order == "<" else None  # "before progress reaches 50"
        if isinstance(short, f.Compare) and short.relation != "=" and self.log.is_running_total(short.term):
            return either(_until(short).marked("until"))
        if isinstance(short, f.Compare) and short.relation != "=" and self.log.is_a_time(short.term):
            return guessed(_BOTH_WAYS, _until(short), in_time)
        if not isinstance(test, f.Compare) or test.relation != "=":
            return either(in_time)
        if not self.log.is_state(test.term) or not isinstance(test.term, t.Column):
            return [] if self.tells_time(test.term) else either(in_time)
        bound = compare(test.term, order, test.value)
        bounded, is_continuous = (
            _until(bound) if order == "<" else Clause(given=bound),
            self.log.is_continuous(test.term),
        )
        if self.tells_time(test.term) or (self.log.is_running_total(test.term) and (is_continuous or order == "<")):
            return either(bounded)
        if not is_continuous and not self.log.is_a_time(test.term):
            return either(in_time)
        return guessed(_BOTH_WAYS, bounded, in_time)

    def given_traits(self, traits: Formula) -> list[Meaning]:
        return unlikely(marked("with")._replace(given=traits), 1)

    def given_without(self, traits: Formula) -> list[Meaning]:
        return [] if is_deed(traits) else unlikely(marked("without")._replace(given=Nouns(self.log).without(traits)), 1)

    def without_doing(self, predicate: Clause) -> list[Meaning]:
        if predicate.main is None or not predicate.is_only("topics") or not self._has_its_topics(predicate):
            return []
        return unlikely(marked("lacking")._replace(given=together(self._lacking(predicate.main), predicate.group)), -1)

    def _lacking(self, deed: Formula) -> Formula:
        """A case that has one row has no earlier step."""
        return f.Not(deed) if self.log.has_separate_rows else not_yet(deed)

    def without_first_doing(self, predicate: Clause) -> list[Meaning]:
        return unlikely(each_marked(self.without_doing(predicate), "beforehand"), -1)

    def given_where(self, condition: Formula) -> list[Meaning]:
        """After a noun, "where" is sooner the noun's."""
        return unlikely(self.given(condition), 2)

    def with_no_earlier(self, deed: Formula) -> list[Meaning]:
        return unlikely(Clause(given=not_yet(deed)), -4)

    def to_group(self, group: Clause) -> list[Meaning]:
        """ "To the kitchen" may be where a move ends, if the column changes within episodes."""
        if self.log.is_result(group.group):
            return []  # "to succeed"
        is_place = group.noun is None and self.log.is_stepwise(group.group)
        if is_place and not is_deed(group.group):
            return either(self.arriving(group.group), Clause(given=group.group)) if group.is_only() else []
        return [] if is_deed(group.group) else unlikely(Nouns(self.log).object(group), -1)

    def arriving(self, test: Formula) -> Clause | None:
        is_an_amount = isinstance(test, f.Compare) and self.log.is_an_amount(test.term)
        return Clause(also=self.next_step(test)) if self.log.has_episodes and not is_an_amount else None

    def by(self, term: t.Term) -> Clause:
        return Clause(by=term)

    def for_each(self, term: t.Term) -> list[Meaning]:
        """ "What did we spend each month?" """
        is_a_period = term in t.PERIODS or getattr(term, "name", "") in [period.name for period in t.PERIODS]
        return unlikely(self.by(term), 4) if is_a_period else []

    def by_taken(self, term: t.Term) -> Clause | None:
        return self.by(term) if term == t.ACTION else None

    def by_both(self, one: t.Term, other: t.Term) -> list[Meaning]:
        is_fine = any(isinstance(term, t.Column) and self.log.is_continuous(term) for term in (one, other))
        return [] if is_fine or one == other else unlikely(self.by(t.Pair(one, other)), -2)

    def across_all(self, term: t.Term) -> Clause | None:
        """A figure "across all episodes" is one figure."""
        return None if term == t.EPISODE else self.by(term)

    def one_by_one(self, term: t.Term, again: t.Term) -> Clause | None:
        """ "Zone by zone"."""
        return self.by(term) if term == again else None

    def per_term(self, term: t.Term) -> list[Meaning]:
        """ "Per action" is for each kind of action, though an action is also a step."""
        if self.log.kind_of(term) is Numbers and not self.tells_time(term) and self.log.is_an_amount(term):
            return []  # "the cost per kilometre" is a ratio
        if getattr(term, "name", "") in grammar().words_of("_numbered_step"):
            return []  # "per turn" is for one turn, and not for each number that a turn has
        return unlikely(marked("per")._replace(by=term), -12 if term in (t.ACTION, t.STATE) else 0)

    def per_decision(self) -> list[Meaning]:
        """Unless the action's column is so called, that is a step."""
        names = roots_in(" ".join(self.steps.having_role(Role.ACTION)))
        is_its_name = not set(names).isdisjoint(roots_in("decision move choice"))
        return [] if is_its_name else unlikely(self.per("steps"), -12)

    def per_deed(self, deed: Formula) -> Clause:
        return marked("per_step")._replace(given=deed)

    def per_flag(self, flag: Formula) -> list[Meaning]:
        """ "The revenue per conversion" may be that of one conversion, or a breakdown."""
        return unlikely(self.per_deed(flag), 2)

    def of_an_episode(self) -> list[Meaning]:
        """ "The first steps of an episode" are still counted in steps."""
        return unlikely(marked("of_an_episode"), -1)

    def except_there(self, modifier: Clause) -> Clause | None:
        return self.unless(modifier.given) if modifier.given != TRUE and modifier.is_only() else None

    def after_every(self, event: Formula) -> Clause:
        return self.after(event).marked("whenever")

    def by_flag(self, flag: Formula) -> list[Meaning]:
        is_its_own = isinstance(flag, f.Flag) and subwords(flag.column)[0] == "by"  # `by_ambulance`
        return unlikely(Clause(by=self.log.term_of(flag)), 4 if is_its_own else -1)

    def per(self, noun: str) -> list[Meaning]:
        is_episode = noun != "steps" and self.log.has_episodes
        if noun == "episodes":
            self.steps.require_episodes()
        return unlikely(marked("per_episode") if is_episode else marked("per_step"), -3)

    def per_call(self) -> list[Meaning]:
        return unlikely(marked("per_step")._replace(setting=self.log.calls), 2)

    def in_one(self, noun: str) -> list[Meaning]:
        """A count has no use for "in one step": "closed in one turn" is about a length."""
        return each_marked(self.per(noun), "single")

    def counting(self, noun: str) -> Clause | None:
        """The unit is said outright, and the conditions stay as they are."""
        return marked("literal")._replace(noun=noun) if noun != "cases" else None

    def in_clock(self, clock: t.Clock) -> list[Meaning]:
        return unlikely(Clause(clock=clock), 2)

    def often(self, bound: Bound) -> Clause:
        return Clause(often=(bound.order, bound.operand.number))

    def times(self, test: Test) -> Clause | None:
        return Clause(times=(test.order, test.operand.number)) if _is_plain(test) else None  # type: ignore[union-attr]

    def multiple_times(self, order: Order | None, number: float) -> Clause | None:
        if (order or ">=", number) == (">=", 1):
            return marked("ever", "at_least_once") if order else None
        return Clause(times=(order or ">=", number))

    def exactly_times(self, number: float) -> Clause:
        return Clause(times=("=", number))

    def in_a_row(self, test: Test) -> Clause | None:
        if not isinstance(test, Bound) or not _is_plain(test):
            return None
        return self.multiple_in_a_row(test.order, test.operand.number)

    def for_so_long(self, test: Test) -> list[Meaning]:
        """To "wait for more than 5 steps" says nothing of the episode's length."""
        return unlikely(self.in_a_row(test), -2)

    def multiple_in_a_row(self, order: Order | None, number: float) -> Clause:
        at_least: Order = ">=" if order in (None, "=") else order
        return marked("twice") if (at_least, number) == (">=", 2) else Clause(streak=(at_least, number))

    def twice_running(self) -> list[Meaning]:
        """After a number of times, "back to back" is sooner that number's."""
        return unlikely(marked("twice"), 3)

    def instead_of(self, predicate: Clause) -> Clause | None:
        return Clause(rival=predicate.marked("instead")) if is_deed(predicate.main) else None

    def than(self, rival: Clause) -> Clause:
        return Clause(rival=rival)

    def than_beyond(self, scale: Scale) -> Clause:
        """ "Are those over 65 denied more than younger ones?" """
        return Clause(rival=marked("higher" if scale.is_high else "lower")._replace(by=scale.term))

    def after(self, event: Formula) -> Clause:
        if set(flat(tidy(event))) - {self.log.calls} == {
            f.Flag(CALL_FAILED)
        }:  # which knows of calls that were made together
            return Clause(given=f.Flag(LAST_CALL_FAILED))
        is_perfect = isinstance(event, f.Timed) and event.when == "earlier"  # "after you have verified"
        return Clause(given=event if is_perfect else previous(event))

    def after_or_past(self, event: Formula) -> list[Meaning]:
        in_time = each_marked(self.after_event(event), "afterwards")
        if isinstance(first := tidy(event), f.And) and not_yet(first.parts[0]) in first.parts:
            return either(self.given(f.Timed("earlier", first.parts[0])), in_time)  # "after the first refund"
        return self._passing(event, ">", in_time)

    def after_being(self, deed: Formula) -> list[Meaning]:
        """What is closed "after being escalated" need not be so at the very next step."""
        return unlikely(either(Clause(given=f.Timed("earlier", deed)), self.after(deed)), -6)

    def after_so_many(self, event: Formula, times: Clause) -> list[Meaning]:
        """ "After asking twice" may be in a row, or in all."""
        if not times.times or not is_deed(event):
            return []
        so_far = compare(t.Shifted(t.Times(event, so_far=True), -1), *times.times)
        return doubted("I cannot tell whether those times are in a row.", Clause(given=so_far))

    def within_steps(self, number: float, clock: t.Clock) -> list[Meaning]:
        """Of the episode's start."""
        deadline = _until(compare(elapsed(clock), "<=", number)).marked("from_start")
        return unlikely(deadline, -8) if self.log.has_episodes else []

    def without_later(self, predicate: Clause) -> list[Meaning]:
        is_plain = predicate.main is not None and predicate.is_only() and predicate.group == TRUE
        return unlikely(Clause(given=f.Not(f.Timed("later", predicate.main or TRUE))), -4) if is_plain else []

    def after_event(self, event: Formula) -> list[Meaning]:
        """ "After three attempts" may say how many there have been by now."""
        test = f.unsigned(tidy(event))
        is_count = isinstance(test, f.Compare) and self.log.is_count(test.term) and self.log.is_state(test.term)
        if looks_back(event):
            return either(self.given(event))
        return either(self.given(event) if is_count else None, self.after(event))

    def next_to_it(self) -> list[Meaning]:
        """A condition's "at the next step" is sooner its own."""
        return unlikely(marked("next"), 2)

    def for_the_first_time(self) -> list[Meaning]:
        """Which is not at the first step."""
        return unlikely(marked("first_time"), -6)

    def lastly(self) -> list[Meaning]:
        """ "Last" is sooner the verb."""
        return unlikely(marked("lastly")._replace(given=f.LAST), 3)

    def once(self, event: Formula) -> Clause | None:
        if isinstance(event, f.Edge):
            return None  # "once it starts" is about the verb before it
        return marked("once")._replace(given=f.Timed("earlier", event) if is_deed(event) else event)

    def ever_after(self, event: Formula) -> list[Meaning]:
        is_perfect = isinstance(event, f.Timed) and event.when == "earlier"
        return unlikely(Clause(given=event if is_perfect else f.Timed("earlier", event)), -3)

    def before(self, event: Formula) -> list[Meaning]:
        is_perfect = isinstance(event, f.Timed) and event.when == "earlier"  # "before you have verified"
        in_time = Clause(given=f.Not(event)) if is_perfect else Clause(before=f.Timed("later", event))
        in_time = in_time.marked("until")
        return self._passing(event, "<", in_time)

    def well_before(self, event: Formula) -> list[Meaning]:
        """In "earlier, before X", the two words say one thing."""
        return unlikely(self.before(event), -3)

    def just_before(self, event: Formula) -> Clause:
        return Clause(before=f.Timed("next", event))

    def before_any(self, event: Formula) -> list[Meaning]:
        return unlikely(self._passing(event, "<", marked("until")._replace(given=not_yet(event))), -3)

    def until(self, event: Formula) -> list[Meaning]:
        return each_marked(self.before_any(event), "lasting")

    def long_after(self, test: Test, clock: t.Clock, event: Formula) -> list[Meaning]:
        formula = Tests(self.log).test(t.Since(event, clock), test)
        return [] if isinstance(formula, list) else unlikely(formula and _delayed(formula, clock), -3)

    def soon_after(self, number: float, clock: t.Clock, event: Formula) -> list[Meaning]:
        return unlikely(_delayed(compare(t.Since(event, clock), "<=", number), clock), -14)

    def by_then(self, moment: Clause) -> Clause:
        return Clause(given=_with_step(moment.given, "<=", 0))

    def after_moment(self, moment: Clause) -> list[Meaning]:
        """After one step of one episode comes the next. "After step 10" is all the later ones."""
        is_one_step = len(flat(moment.given)) > 1
        return unlikely(
            Clause(given=_with_step(moment.given, "=", 1) if is_one_step else _with_step(moment.given, ">", 0)), -6
        )

    def before_moment(self, moment: Clause) -> list[Meaning]:
        return unlikely(_until(_with_step(moment.given, "<", 0)), -6)


_BOTH_WAYS = "That can fall as well as rise, so I cannot tell what comes first."
_LOOKING_BACK = frozenset(["last", "prev", "previous"])
_PREPOSITIONS = ("at", "in", "near", "on", "under", "with")


def is_placed(flag: Formula) -> bool:
    """Whether it brings its own preposition, as `on_ice` does."""
    return isinstance(flag, f.Flag) and subwords(flag.column)[0] in _PREPOSITIONS and "(" not in flag.column


def looks_back(event: Formula) -> bool:
    """`last_error` is already about the step before."""
    return any(not _LOOKING_BACK.isdisjoint(subwords(name)[:1]) for name in columns_of([event]) - {LAST_CALL_FAILED})


def _delayed(delay: Formula, clock: t.Clock) -> Clause:
    """Days after something are said of an action that comes. Steps after it are where to look for one."""
    return marked("soon")._replace(given=delay) if clock == "steps" else marked("delay")._replace(history=delay)


def _until(bound: Formula) -> Clause:
    return marked("deadline")._replace(given=bound)


def _is_plain(test: Test) -> bool:
    return isinstance(test, Bound) and test.operand.unit is None


def _with_step(moment: Formula, order: Order, offset: int) -> Formula:
    *episode, step = flat(moment)
    assert isinstance(step, f.Compare)
    return together(*episode, compare(t.STEP, order, step.value + offset))
