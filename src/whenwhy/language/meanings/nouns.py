"""Noun phrases: who or what a clause is about."""

from ...errors import QuestionError
from ...log import evaluation
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, either, guessed, unlikely
from ..words import ENGLISH, roots_in, subwords
from .bounds import Bound, Quantity, Test
from .builder import Builder
from .clause import Clause, marked, merge
from .resolving import with_success
from .shapes import (
    STEPS_SO_FAR,
    columns_of,
    compare,
    first_time,
    flat,
    is_a_length,
    is_deed,
    is_tally,
    one_step,
    previous,
    tidy,
    together,
)

_FEW_NAMESAKES = 3


class Nouns(Builder):
    def merge(self, *clauses: Clause) -> Clause | None:
        return merge(*clauses)

    def kind(self, noun: str) -> Clause:
        return Clause(noun=noun)

    def owned(self, owner: Formula, kind: Clause) -> list[Meaning]:
        """ "Elena's reviews"."""
        return unlikely(merge(kind, Clause(group=self._said_of(kind.noun, owner))), 2) if kind.noun else []

    def of_the_named(self, name: str, noun: str) -> list[Meaning]:
        """ "Run 7's steps"."""
        found = self.named_alone(name) if noun == "steps" else []
        return [one._replace(value=Clause(group=one.value.group, noun=noun)) for one in found]

    def in_order(self, first: Formula, second: Formula) -> Formula | None:
        """A sequence is counted at its last step."""
        return one_step(second, previous(first)) if self.log.has_order and not self.log.has_separate_rows else None

    def typical(self, noun: str) -> Clause:
        return marked("typical")._replace(noun=noun)

    def qualified(self, qualities: Formula, noun: str) -> Clause:
        return Clause(group=self._said_of(noun, self._of_calls(qualities) if noun == "steps" else qualities), noun=noun)

    def headless(self, qualities: Formula) -> list[Meaning]:
        return unlikely(Clause(group=self._of_calls(qualities) if is_deed(qualities) else qualities), 1)

    def of_kind(self, qualities: Formula | None, kind: Formula) -> Clause:
        """ "Interviews", where each episode has one `meeting_type`, are episodes."""
        return self.qualified(together(qualities or TRUE, kind), "cases")

    def of_its_kind(self, value: f.Is, column: t.Term) -> list[Meaning]:
        """ "Won deals", where each episode has one `deal_result`."""
        is_its_own = value.term == column and self.log.is_about_episodes(value)
        return unlikely(self.of_kind(None, value), -2) if is_its_own else []

    def tool_calls(self, qualities: Formula | None) -> list[Meaning]:
        """In a conversation, a reply is a step but no call."""
        calls = TRUE if is_deed(qualities) else self.log.calls
        return unlikely(Clause(group=one_step(self._of_calls(qualities or TRUE), calls), noun="steps"), 1)

    def any_one(self, noun: str) -> list[Meaning]:
        """ "How much does one run cost?" """
        return unlikely(Clause(noun=noun), 12) if noun == "episodes" else []

    def single_call(self) -> list[Meaning]:
        return self.tool_calls(None)

    def distinct_episodes(self, noun: str) -> Clause | None:
        """Rows may repeat a case, but no episode is there twice."""
        return Clause(noun=noun) if noun == "episodes" else None

    def each_action(self) -> list[Meaning]:
        return unlikely(Clause(by=t.ACTION), -10)

    def first_of(self, event: Formula) -> list[Meaning]:
        """ "The first refund" of its episode."""
        first = f.And((first_time(event),))
        return unlikely(Clause(group=first, noun="steps"), 4) if self.log.has_episodes else []

    def restricted(self, phrase: Clause, restriction: Formula) -> list[Meaning]:
        """A restriction that could also be the verb's sooner belongs to an episode, and to the verb than to a step."""
        is_a_step = phrase.noun == "steps" or is_deed(phrase.group)
        if phrase.has("named") or (is_a_step and (is_a_length(restriction) or f.LAST in flat(restriction))):
            return []  # a call that "takes 5 seconds" or "ends in an error" is no episode that does
        meanings, test = [self._said_of(phrase.noun, restriction)], tidy(restriction)
        if phrase.noun == "episodes" and isinstance(atom := f.unsigned(test), f.Compare) and self.may_be_a_total(atom):
            meanings.insert(0, self.in_total(test))
        if phrase.noun == "episodes" and isinstance(test, f.Timed) and test.when == "earlier":
            meanings.insert(0, test)  # what is done in episodes that "had already" refunded comes after that
        clauses = either(*(phrase._replace(group=together(phrase.group, meaning)) for meaning in meanings))
        return unlikely(clauses, {"episodes": -5, None: 1}.get(phrase.noun, 0))

    def located_at(self, trait: Formula) -> list[Meaning]:
        """ "At discharge" sooner says when than who."""
        return unlikely(trait, 8 if is_deed(trait) else 0)

    def come_across(self, phrase: Clause) -> list[Meaning]:
        """The log has only what the agent met, so "every troll it sees" is every troll."""
        return [] if is_deed(phrase.group) else unlikely(phrase, 4)

    def restricted_when(self, condition: Formula) -> list[Meaning]:
        """ "When" is sooner the verb's than a noun's."""
        return unlikely(condition, 8)

    def reduced(self, test: Formula) -> list[Meaning]:
        """ "People under 25" needs no "with". In "episode 3 crashes" and "runs cost over $5", there is a verb."""
        terms = [atom.term for atom in f.atoms(test) if isinstance(atom, f.Compare)]
        is_a_verb = any(self.log.flows(term) or self.log.accrues(term) for term in terms)
        return [] if is_tally(test) else unlikely(test, 10 if is_a_verb else 0)

    def reduced_flag(self, flag: Formula) -> list[Meaning]:
        """In "episodes succeed", the flag is the verb."""
        return unlikely(flag, 12 if self.log.is_outcome(flag) else 0)

    def reduced_value(self, value: Formula) -> list[Meaning]:
        """ "Someone unemployed"."""
        return unlikely(value, 14)

    def without(self, traits: Formula) -> Formula:
        """ "Without a or b" and "without a and b" both lack each."""
        return f.Not(f.any_of(f.conjuncts(traits)) if len(f.conjuncts(traits)) > 1 else traits)

    def size(self, number: float) -> int | None:
        return int(number) if number.is_integer() and number > 0 else None

    def sized(self, size: int) -> Clause:
        return Clause(size=size)

    def several(self, size: int, nominal: Clause) -> list[Meaning]:
        return unlikely(nominal._replace(size=size), -1)

    def all_cases(self) -> list[Meaning]:
        return unlikely(marked("every")._replace(noun="cases"), 9)

    def all_but(self, phrase: Clause) -> Clause | None:
        return marked("every")._replace(group=f.Not(phrase.group)) if phrase.group != TRUE else None

    def any_but(self, phrase: Clause) -> list[Meaning]:
        is_a_kind = phrase.group != TRUE and not is_deed(phrase.group) and phrase.is_only()
        return unlikely(Clause(group=f.And((f.Not(phrase.group),))), -6) if is_a_kind else []

    def the_others(self, noun: str | None) -> Clause:
        return marked("others")._replace(noun=noun)

    def portion_of(self, bound: Bound) -> Clause:
        return marked("counted", "part_of")._replace(often=(bound.order, bound.operand.number))

    def so_many(self, bound: Test) -> list[Meaning]:
        if not isinstance(bound, Bound) or bound.operand.unit or (bound.order, bound.operand.number) == (">=", 1):
            return []
        return unlikely(marked("counted")._replace(total=(bound.order, bound.operand.number)), 4)

    def exactly_so_many(self, quantity: Quantity) -> list[Meaning]:
        return self.so_many(Bound("=", quantity))

    def topic(self, root: str) -> Clause:
        return Clause(topics=frozenset({root}))

    def topic_or_owner(self, root: str) -> list[Meaning]:
        """To "replace an asset" is to replace, where every step has an `asset_type`."""
        return either(self.topic(root), unlikely(marked("object"), 4) if root in self.log.owners else None)

    def object(self, group: Clause) -> list[Meaning]:
        """In "How many refunds go to angry customers?", the customers are not what is counted."""
        is_counted = group.group == TRUE or not group.is_only() or group.noun != "cases"
        group = group.marked("headless") if group.noun is None else group
        return unlikely(group.marked("object")._replace(noun=group.noun if is_counted else None), 2)

    def action_group(self, deed: Formula) -> Clause:
        return Clause(group=deed)

    def action_quality(self, deed: Formula) -> list[Meaning]:
        return unlikely(deed, 2)

    def value_of(self, value: f.Is, column: t.Term) -> Formula | None:
        return value if value.term == column else None

    def column_value(self, column: t.Term, value: f.Is) -> Formula | None:
        return self.value_of(value, column)

    def topic_first(self, root: str, value: Formula) -> Formula | None:
        return self.about_topic(value, root)

    def topic_that_is(self, root: str, denial: Clause | None, value: Formula) -> list[Meaning]:
        """ "A door that is not locked", where the flag is `door_locked`."""
        fact = self.about_topic(value, root)
        return unlikely(fact and Clause(group=f.And((f.Not(fact),)) if denial else fact), -8)

    def actions(self) -> list[Meaning]:
        """By the name of their column, which is sooner the column. A `no_offer` is not one of the "offers"."""
        none = self.log.no_action
        return unlikely(Clause(group=f.And((f.Not(none),)) if none else TRUE, noun="steps"), 8)

    def on_such_days(self, qualities: Formula, column: t.Term) -> Clause | None:
        return Clause(group=qualities) if column == t.DATE or self.tells_time(column) else None

    def about_topic(self, value: Formula, root: str) -> Formula | None:
        """ "A troll enemy", where the column is `enemy_type`."""
        return value if any(root in roots_in(name) for name in columns_of([value])) else None

    def days_of_the_week(self, first: f.Is, last: f.Is) -> list[Meaning]:
        """ "Monday to Thursday", "Friday to Sunday"."""
        week = list(ENGLISH["codes"]["days"])
        names = evaluation.values(self.steps, first.term).as_labels().names if first.term == last.term else ()
        if not names or not all(name[:3].lower() in week for name in names):
            return []
        start = week.index(first.value[:3].lower())
        place = {name: (week.index(name[:3].lower()) - start) % len(week) for name in names}
        days = sorted((name for name in names if place[name] <= place[last.value]), key=place.__getitem__)
        return unlikely(f.any_of(f.Is(first.term, name) for name in days), -8)

    def pooled(self, others: Formula, value: f.Is) -> list[Meaning]:
        if not all(isinstance(part, f.Is) and part.term == value.term for part in f.disjuncts(others)):
            return []
        return guessed("Nothing is both at once, so I tried them together.", f.any_of((others, value)))

    def successful(self) -> Formula:
        """Whether that is a call's or the episode's is settled with its noun, or its clause."""
        return f.Succeeded() if self.log.call_failure else self.success()

    def failure(self) -> Formula:
        return f.Not(self.successful())

    def error(self) -> list[Meaning]:
        """Beside a status that has `error` among its failures, that word is sooner the value."""
        failure = self.log.call_failure
        return unlikely(failure, -4) if isinstance(failure, f.Flag) else unlikely(failure and f.And((failure,)), 4)

    def truncated(self) -> Formula:
        return self._ending("truncated")

    def terminated(self) -> Formula:
        return self._ending("terminated")

    def unfinished(self) -> Formula:
        return self._ending("unfinished")

    def penalty(self) -> Formula:
        return f.Compare(t.Column(self.steps.require_reward()), "<", 0.0)

    def named(self, noun: str, name: str) -> list[Meaning]:
        if self.log.has_episodes and noun != "steps":
            return unlikely(either(*(marked("named")._replace(group=one) for one in self._episodes(name))), -8)
        if noun == "episodes" and name in self.steps.episodes.names:
            return either(marked("named")._replace(group=f.Is(t.EPISODE, name)))
        if noun == "episodes":
            raise QuestionError(f"There is no episode {name}: nothing in this log marks its episodes.")
        row = self.log.row_named(name)
        if row is None and noun != "steps" and self.log.identifiers:
            raise QuestionError(f"No {self.log.identifiers[0]} is {name}.")
        if row is None and name.isdigit() and not self.log.has_episodes:
            row = f.Compare(t.STEP, "=", float(name))
        return unlikely(row and marked("named")._replace(group=row), 2)

    def named_alone(self, name: str) -> list[Meaning]:
        return [] if name.isdigit() else self.named("cases", name)

    def numbered(self, noun: str, first: float, last: float) -> Clause | None:
        if noun == "steps" and self.log.has_episodes:
            return None
        term = t.EPISODE if self.log.has_episodes else t.STEP
        return Clause(group=together(compare(term, ">=", first), compare(term, "<=", last)))

    def outermost(self, edge: Clause, size: int | None, noun: str) -> Clause | None:
        """The first or last few steps of an episode, or episodes of the log."""
        is_first, count = edge.given == f.FIRST, size or 1
        if not self.log.has_episodes:
            numbers = self.steps.number_of(self.log.outermost_rows(count, is_first))
            return Clause(group=compare(t.STEP, "<=" if is_first else ">=", float(numbers[-1])))
        if noun == "steps" and size is None:
            return Clause(group=edge.given, noun=noun)
        if noun == "steps":
            return Clause(group=compare(STEPS_SO_FAR, "<=", float(count)), noun=noun) if is_first else None
        if noun == "cases" and size is None:
            return None  # "the first query" may be that of each episode
        own = evaluation.shared_episode_numbers(self.steps) if count > 1 else None
        names = list(self.steps.episodes.names) if own is None else sorted(own.names, key=int)
        chosen = names[:count] if is_first else names[-count:]
        if count > 1 and all(map(str.isdigit, names)) and names == sorted(names, key=int):
            bound = compare(t.EPISODE, "<=" if is_first else ">=", float(chosen[-1 if is_first else 0]))
            return Clause(group=bound, noun="episodes")
        group = f.any_of(f.Is(t.EPISODE, name) for name in chosen)
        return marked("named")._replace(group=group, noun="episodes" if count > 1 else None)

    def outermost_episodes(self, edge: Clause, size: int) -> list[Meaning]:
        return (
            unlikely(self.outermost(edge, size, "episodes"), 6) if size > 1 else []
        )  # "the first one" may be anything

    def earliest(self, size: int, qualities: Formula, noun: str) -> Clause:
        """ "The first 3 failed episodes" are not those of the first 3 that failed."""
        return self.qualified(qualities, noun)._replace(size=size)

    def nth(self, place: int, noun: str) -> Clause | None:
        names = self.steps.episodes.names
        if noun == "steps" or not self.log.has_episodes:
            return Clause(group=f.Compare(STEPS_SO_FAR, "=", float(place)), noun="steps")
        is_known = noun == "episodes" and 0 < place <= len(names)
        return marked("named")._replace(group=f.Is(t.EPISODE, names[place - 1])) if is_known else None

    def moment(self, step: float, episode: Clause | None) -> Clause | None:
        if episode and not any(isinstance(atom, f.Is) and atom.term == t.EPISODE for atom in f.atoms(episode.group)):
            return None
        at = together(episode.group if episode else TRUE, f.Compare(t.STEP, "=", step))
        self.log.require_step(at)
        return Clause(given=at)

    def stretch(self, first: float, last: float, episode: Clause | None) -> Clause:
        steps = together(compare(t.STEP, ">=", first), compare(t.STEP, "<=", last))
        return Clause(given=together(episode.group if episode else TRUE, steps))

    def moment_in(self, episode: Clause, step: float) -> Clause | None:
        return self.moment(step, episode)

    def _ending(self, name: str) -> Formula:
        endings = self.steps.episodes.ending
        if endings is None or ("done" in endings.index and name != "unfinished"):
            raise QuestionError("This log does not tell a time-out from an episode's own end.")
        return f.Is(t.ENDING, name)

    def _episodes(self, name: str) -> list[Formula]:
        """Where files share an episode's number, each is a meaning."""
        names = self.steps.episodes.names
        if name in self.log.episode_names:
            return [f.Is(t.EPISODE, name)]
        number = name.lstrip("0") or "0"
        found = [own for own in names if subwords(own)[-1:] and (subwords(own)[-1].lstrip("0") or "0") == number]
        if not found:
            raise QuestionError(f"There is no episode {name}: they run from {names[0]} to {names[-1]}.")
        if len(found) > _FEW_NAMESAKES and number.isdigit():
            return [f.Compare(t.EPISODE, "=", float(number))]
        return [f.Is(t.EPISODE, own) for own in found[:_FEW_NAMESAKES]]

    def _said_of(self, noun: str | None, formula: Formula) -> Formula:
        """An episode has what any of its steps has. A customer is angry at a step, but was refunded at any."""
        if noun == "episodes":
            return self.lift(formula)
        if noun == "cases":
            return together(*(self.lift(part) if is_deed(part) else part for part in f.conjuncts(formula)))
        return formula

    def _of_calls(self, qualities: Formula) -> Formula:
        """A "failed refund" is a call that failed, and not one in an episode that did."""
        failure = self.log.call_failure
        if failure is None or f.Succeeded() not in f.descendants(qualities):
            return qualities
        return f.And((with_success(qualities, f.negate(failure)),))  # at one step
