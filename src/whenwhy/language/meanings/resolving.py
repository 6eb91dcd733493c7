"""Applies the words that only change a clause's verb, such as "again" and "eventually"."""

from collections.abc import Iterator
from typing import Any

from ...errors import QuestionError
from ...log.columns import Flags
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.phrasing import name_of
from ..words import roots_in
from .clause import EMPTY, Clause
from .shapes import (
    compare,
    flat,
    is_a_length,
    is_after,
    is_deed,
    not_yet,
    partition,
    previous,
    sometime,
    substituted,
    tidy,
    together,
)
from .wholes import Wholes

_OF_TIME = ("again", "first_time", "twice", "delay", "already", "eventually", "later", "throughout")


class Resolving(Wholes):
    def resolve(self, clause: Clause) -> Clause | None:
        """None if the subject and the verb do not suit each other."""
        clause = clause._replace(given=together(clause.setting, clause.given), setting=TRUE)
        if _is_ungrammatical(clause):
            return None
        if (whole := self.of_whole_episodes(self._with_success(clause))) is None:
            return None
        clause = self._with_conditions(whole)
        if not self._has_its_topics(clause):
            return None
        clause = clause._replace(topics=EMPTY.topics)
        if clause.marks >= {"by_now", "passive", "copula"} and (flag := self.result_of(clause.main)):
            clause = clause._replace(main=flag)
        if clause.has("by_now"):  # "already done" is at an earlier step, and "already wet" at this one
            clause = clause.without("by_now").marked(*(["already"] if is_deed(clause.main or clause.group) else []))
        if clause.main is None and (clause.streak or clause.has(*_OF_TIME)):
            clause = with_verb(clause)
        if clause.marks >= {"again", "later"}:
            clause = clause.without("later")  # than the first time
        if (main := clause.main) is None:
            return clause
        clause = clause.without(*self._implied_by(clause, main))
        if clause.has("later") and clause.given == TRUE:
            return None
        return self._in_time(clause, main).without(*_OF_TIME)

    def result_of(self, deed: Formula | None) -> Formula | None:
        """What is "already locked" is in the state that `door_locked` tells, whoever did `lock_door`."""
        words = set(roots_in(deed.label)) if isinstance(deed, f.Do) else None
        flags = [name for name in self.steps.state if self.log.kind_of(t.Column(name)) is Flags] if words else []
        return next((f.Flag(name) for name in flags if set(roots_in(name)) == words), None)

    def _implied_by(self, clause: Clause, main: Formula) -> Iterator[str]:
        """The words about time that only repeat what the verb says."""
        is_a_fact = isinstance(main, f.Flag | f.Is) and not self.log.is_stepwise(main)
        if is_a_fact and (self.log.is_outcome(main) or not self.log.has_episodes):
            yield "later"  # "was later overturned"
        if clause.has("ahead") and any(isinstance(part, f.Relate) for part in f.descendants(main)):
            yield "again"  # "Is the next call the same again?"
        if isinstance(tidy(main), f.Missing):
            yield "already"  # "has no score yet"

    def _with_success(self, clause: Clause) -> Clause:
        """What fails is a call, if the subject is one. Otherwise it is the episode."""
        is_a_call = clause.noun == "steps" or is_deed(clause.group) or clause.by == t.ACTION
        is_a_call |= self.log.calls != TRUE and self.log.calls in flat(clause.given)
        is_said_outright = clause.has("literal", "agent")
        has_verb = clause.has("fails", "succeeds")
        failure = self.log.call_failure if is_a_call and clause.noun != "episodes" else None
        if failure and (has_verb or not clause.has("literal", "located")):
            success = f.negate(failure)
        elif not has_verb:
            if self.log.call_failure and f.Succeeded() in f.descendants(clause):
                self.steps.require_success()
            return clause
        elif is_a_call and self.log.has_episodes and clause.noun in (None, "steps") and not is_said_outright:
            raise QuestionError("This log says which episodes fail, but not which steps do.")
        else:
            success = self.success()
        is_the_noun = clause.noun is None and f.unsigned(clause.group) == f.Succeeded()  # "the most failures"
        group = with_success(clause.group, success) if is_the_noun else clause.group
        return clause.without("fails", "succeeds")._replace(main=with_success(clause.main, success), group=group)

    def _with_conditions(self, clause: Clause) -> Clause:
        """Words whose meaning depends on the clause's conditions, or that change them."""
        given = clause.given
        if clause.has("same_episode"):  # all that is about order looks within one, but a number of times does not
            clause = clause.without("same_episode")._replace(noun="episodes" if clause.times else clause.noun)
        if clause.before and clause.has("always") and clause.among == "episodes" and not clause.has("every"):
            clause = clause._replace(noun=None)  # order is always "in an episode"
        before = clause.before if not clause.has("always", "every") else None
        if before and before.when == "later" and self.log.latches(before.formula):
            given = together(given, f.Not(before.formula))  # "before the customer is verified"
            clause = clause._replace(before=None)
        has_order = clause.before is not None or clause.history != TRUE
        if (
            clause.has("at_once")
            and not has_order
            and self.log.has_episodes
            and self.takes_whole_episodes(given, clause.group)
        ):
            given = together(given, f.FIRST)
        if any(map(is_after, flat(together(given, clause.group, clause.history)))):
            clause = clause.without("next")  # "After X, do you do Y next?"
            if clause.has("ahead") and isinstance(clause.main, f.Timed):  # "After X, is the next action Y?"
                clause = clause._replace(main=clause.main.formula)
        if clause.has("ending") and f.LAST in flat(given) and clause.main:  # where it ends up, if the log says
            main, also = (self.as_next_state(part) or part for part in (clause.main, clause.also))
            clause = clause._replace(main=main, also=also)
        if clause.main == f.LAST and isinstance(given, f.Timed) and (given.when == "previous" or clause.has("once")):
            given = given.formula  # to stop after an action is to stop at it
        if clause.has("becomes") and any(isinstance(part, f.Do) for part in flat(given)):
            given = previous(given)  # "Do you become loaded when you load?"
            if clause.has("gets") and clause.main:  # only here is "get" surely "become"
                clause = clause._replace(history=previous(f.Not(clause.main)))
        return clause.without("at_once", "becomes", "gets")._replace(given=given)

    def _in_time(self, clause: Clause, main: Formula) -> Clause:
        implied: dict[str, Formula] = {
            "again": f.Timed("earlier", main),
            "first_time": not_yet(main),
            "twice": previous(main),
        }
        history = clause.history
        if clause.has("another") and previous(main) in flat(together(clause.group, clause.given, history)):
            clause = clause.without("again")  # "After a hint, do you give another hint?"
        if clause.has("delay"):  # "How often do you X more than 90 days after Y?" is a share of the X
            clause, main, history = clause._replace(group=together(clause.group, main)), history, TRUE
        history = together(history, *(formula for mark, formula in implied.items() if clause.has(mark)))
        if clause.has("only") and clause.is_perfect:  # "when you have just verified"
            clause, main = clause.without("only", "possession"), previous(main)
        if clause.streak:
            main = f.And((compare(t.Streak(main), *clause.streak),))
        if clause.has("already") and not (isinstance(main, f.Timed) and main.when == "earlier"):
            main = f.Timed("earlier", main)
        if clause.has("eventually", "later"):
            clause, main = self._some_time_later(clause, main)
        if clause.has("throughout"):
            main = f.Not(sometime(f.Not(main)))
        return clause._replace(main=main, history=history, streak=None)

    def _some_time_later(self, clause: Clause, main: Formula) -> tuple[Clause, Formula]:
        """Looks ahead from each Y, in "Do you eventually X after Y?" Without a condition, it is about the episode."""
        if self.takes_whole_episodes(clause.given):
            return clause._replace(noun="episodes"), main
        starts = (
            part.formula if isinstance(part, f.Timed) and part.when in ("previous", "earlier") else part
            for part in flat(clause.given)
        )
        return clause._replace(given=together(*starts)), f.Timed("later", main)

    def _has_its_topics(self, clause: Clause) -> bool:
        """In "Is the window ever open?", "window" adds nothing, since the flag is `window_open`."""
        if not clause.topics:
            return True
        glossary, said = self.log.glossary, []
        for atom in f.atoms(together(clause.main or TRUE, clause.group)):
            name = atom.label if isinstance(atom, f.Do) else name_of(atom)
            phrase = glossary.actions.get(name) or glossary.fluents.get(name)
            said += [name, phrase.positive, phrase.negative] if phrase else [name]
        return clause.topics.issubset(roots_in(" ".join(said)))


def with_success(value: Any, success: Formula) -> Any:
    """With something else in place of the episode's success."""
    return substituted(substituted(value, f.Not(f.Succeeded()), f.negate(success)), f.Succeeded(), success)


def with_verb(clause: Clause) -> Clause:
    """Without a verb, the nouns are what is asked about: the action among them, or else all of them."""
    if clause.main is not None or clause.group == TRUE:
        return clause
    is_a_part = clause.has("part_of", "every", "most_of") and not clause.has("placed")
    if clause.has("happens") and is_a_part and clause.given != TRUE:
        return clause._replace(main=clause.given, given=TRUE)  # "Do most declines happen when ...?"
    deeds, others = partition(clause.group, is_deed)
    return clause._replace(main=others, group=TRUE) if deeds == TRUE else clause._replace(main=deeds, group=others)


def is_in_order(clause: Clause) -> bool:
    """Whether it looks at other steps than this one."""
    said = f.descendants((clause.main, clause.given, clause.history))
    return any(isinstance(part, t.Shifted) or (isinstance(part, f.Timed) and part.when != "sometime") for part in said)


def _is_ungrammatical(clause: Clause) -> bool:
    if clause.has("described") and clause.has("agent") and not clause.has("copula", "possession"):
        return True  # "Do you phone?" names no channel
    if clause.has("lastly") and not clause.has("agent", "passive", "copula", "happens"):
        return True  # in "How long does X last?", "last" is the verb
    if clause.has("lastly") and isinstance(clause.main, f.Edge | f.Is) and not clause.has("copula", "possession"):
        return True  # to "finish last" is to have the last place
    if clause.marks >= {"agent", "passive", "copula"} and not clause.has("object", "possession", "by_now"):
        return True  # the log has what the agent does, and not what is done to it
    if clause.marks >= {"subjectless", "active", "copula", "always"}:
        return True  # in "Is clearance always under pressure?", the clearance is the subject
    if clause.marks >= {"finite", "copula"}:
        return True  # a verb matches in any form, but what "is followed" does not follow
    if clause.has("twice") and is_deed(clause.group) and any(map(is_after, flat(clause.group))):
        return True  # a sequence is "back to back" anyway, so that may not say that it repeats
    if clause.has("tally") and not clause.has("possession"):
        return True  # nor does "episode 3 crashes" count any
    if clause.marks >= {"already", "bare"}:
        return True  # in "before 50 degrees", "before" is no adverb
    if clause.times and clause.before and clause.has("always", "every"):
        return True  # "always twice before X" counts up to each X, which no term does
    if clause.has("until") and is_a_length(clause.main):
        return True  # "ten steps before the first drop" are not the episode's length
    if clause.has("from_start") and (clause.times or is_in_order(clause)):
        return True  # "twice within 3 steps" and "followed by X within 2" do not count from the episode's start
    if isinstance(clause.main, f.Edge) and clause.main in flat(clause.given):
        return True
    # In "Are refunds approved?", "refunds" is no verb.
    return clause.marks >= {"active", "object", "copula"} and not clause.has("agent")
