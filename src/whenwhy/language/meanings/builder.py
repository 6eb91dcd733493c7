"""What all the methods share: turning a clause into a condition, or into a subject, a scope and a unit."""

from typing import Literal, NamedTuple

from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.queries import Unit
from ..scales import Scale
from .clause import Clause
from .resolving import Resolving, with_verb
from .shapes import (
    compare,
    flat,
    is_deed,
    is_impossible,
    not_yet,
    one_step,
    partition,
    previous,
    sometime,
    tidy,
    together,
)

NEGATIVE = ("denied", "avoided", "failed_to")
_NEARLY_ONCE = 1.2  # times in each episode that has it
Asks = Literal["rule", "share", "count", "claim"]


class Settled(NamedTuple):
    subject: Formula
    scope: Formula
    unit: Unit
    rest: Clause  # the marks and fields that are still to be accounted for


class Builder(Resolving):
    def formula(self, clause: Clause | None) -> Formula | None:
        """A clause as a condition. TRUE if it says nothing."""
        if clause is None:
            return TRUE
        resolved = self.resolve(clause)
        allowed = (*NEGATIVE, "never", "none", "ever", "always", "managed", "history", "also", "times", "before")
        if resolved is None or not resolved.is_only(*allowed):
            return None
        clause = with_verb(resolved)
        if (main := clause.main) is None:
            ahead = f.Timed("next", clause.before.formula) if clause.before else TRUE  # "What do you do before X?"
            return together(clause.given, ahead) if clause.is_only("before") else None
        if clause.is_perfect and isinstance(main, f.Do) and self.log.has_episodes:
            main = f.Timed("earlier", main)  # "when you have verified"
        if clause.before:
            main = one_step(_seen_from(clause.before, main), clause.before.formula)
        main, given = one_step(main, clause.history), together(clause.given, clause.also)
        is_a_moment = clause.main is not None and self.log.is_a_moment(clause.main)  # "when the episode ends"
        if (clause.noun == "episodes" and not is_a_moment) or clause.times or clause.has("never", "ever", "always"):
            given, stepwise = self.split(given)
            main = self._over_episode(clause, main, stepwise)
        for _ in clause.marks.intersection((*NEGATIVE, "never", "none")):
            main = f.Not(main)
        if given == TRUE and not is_deed(clause.group):
            return together(clause.group, main)
        return one_step(clause.group, main, given)

    def scope(self, modifiers: Clause | None) -> Formula | None:
        """Modifiers that only say where to look."""
        return self.formula(modifiers)

    def measured_by(self, scale: Scale, clause: Clause) -> t.Term | None:
        """What an action takes long in is a column of durations, and never the length of its episode."""
        is_of_steps = clause.noun == "steps" or (clause.noun is None and is_deed(clause.group))
        is_of_steps |= clause.noun is None and self.log.is_stepwise(clause.group) and clause.group != TRUE
        if not isinstance(scale.term, t.Length) or not is_of_steps:
            return scale.term
        return t.Column(self.log.durations[0]) if len(self.log.durations) == 1 else None

    def awkwardness(self, clause: Clause) -> int:
        """Words that are to be a whole sentence sooner have a subject and a verb than are one long noun."""
        is_a_noun = clause.has("verbless") or (clause.has("subjectless") and not clause.has("active", "passive"))
        return 10 if is_a_noun and not clause.has("agent") else 0

    def settle(self, said: Clause, asks: Asks) -> Settled | None:
        """The negative marks of a claim about steps are left for it, since they choose its extent."""
        if (resolved := self.resolve(said)) is None:
            return None
        clause = with_verb(resolved)
        if clause.has("gained") and clause.noun is None and clause.main:  # to "get the key" is not to have it
            is_once = asks == "count" or asks == "rule"
            clause = (
                clause._replace(history=previous(f.Not(clause.main))) if is_once else clause._replace(noun="episodes")
            )
        if (
            clause.has("arrives", "crosses")
            and clause.noun is None
            and clause.main
            and self.log.is_stepwise(clause.main)
        ):
            if asks == "count" and not clause.has("counted"):  # "How many times does it reach 3?"
                before = previous(f.Not(clause.main)) if clause.has("crosses") else f.Not(previous(clause.main))
                clause = clause._replace(history=together(clause.history, before))
            elif clause.marks >= {"arrives", "always"} and self.takes_whole_episodes(clause.given):
                clause = clause._replace(noun="episodes")
        subject, given = _in_order(clause, asks)
        is_by_episode = asks != "rule" and self._is_by_episode(clause, subject, asks)

        # "How many times do you switch to X?" counts switches. "How often" is a share of the chances to switch.
        is_occurrence = asks == "count" or (asks == "claim" and not clause.has("always", "every", "usually", *NEGATIVE))
        if is_occurrence or is_by_episode:
            subject = one_step(subject, clause.history)
        else:
            given = together(given, clause.history)
        rest = clause._replace(history=TRUE, also=TRUE, before=None).without("managed", "counted", "part_of", "literal")
        settled = Settled(subject, given, "episodes" if is_by_episode else "steps", rest)
        if is_by_episode and not self.log.is_about_episodes(subject) and not clause.has("literal"):
            settled = self._for_episodes(settled, clause, asks, said.setting)

        subject, given, unit, rest = settled
        if clause.has("lacking") and self.log.counts_episodes(clause.main or TRUE):
            given = self.at_no_step(given)
            if clause.has("part_of"):  # "What share of runs succeed without a retry?" is of all runs
                lacking, given = partition(given, lambda part: isinstance(f.negate(part), f.Timed))
                subject = together(subject, lacking)
        if asks != "claim" or is_by_episode:
            denials = set(NEGATIVE) if asks == "claim" and not clause.has("ever") else {*NEGATIVE, "never"}
            for _ in clause.marks & denials:
                subject = f.Not(subject)
            rest = rest.without(*denials)
        if is_by_episode and clause.also != TRUE:
            subject = together(self.lift(subject), self.lift(clause.also))
        elif asks in ("share", "count"):
            subject = together(subject, clause.also)
        else:
            given = together(given, clause.also)
        if clause.main == f.LAST and asks != "rule" and together(clause.group, clause.given, clause.also) == TRUE:
            return None  # "Do you always finish?" does not ask whether every step is a last one
        if subject == f.Not(TRUE) or is_impossible([subject, clause.group if unit == "steps" else TRUE]):
            return None
        if is_by_episode and self.takes_whole_episodes(clause.group, given):
            subject = tidy(subject)  # an episode matches if some step does, so that need not be said
            subject = subject.formula if isinstance(subject, f.Timed) and subject.when == "sometime" else subject
            if is_impossible([subject]):
                return None
        return Settled(subject, together(clause.group, given), unit, rest)

    def _for_episodes(self, settled: Settled, clause: Clause, asks: Asks, setting: Formula) -> Settled:
        """In "What share of episodes go east when loaded?", the condition is part of what an episode does."""
        subject, given, unit, rest = settled
        given, stepwise = self.split(given)
        if asks != "count" and not clause.times and not clause.before and clause.history == TRUE:
            is_where = clause.has("always", "every") or (asks == "share" and clause.noun == "cases")
            is_where = is_where and not clause.has("deadline")  # it is what each has to meet
            is_where = is_where and not all(isinstance(part, f.Edge) for part in flat(stepwise))
            where, stepwise = partition(stepwise, lambda part: part in flat(setting) or is_where)
            given = together(given, where)
        is_the_claims_never = asks == "claim" and clause.has("never") and not clause.has("ever")
        is_of_all_steps = clause.times or clause.has(*NEGATIVE, "never") or (clause.has("always") and asks != "claim")
        if is_of_all_steps and (clause.times or not is_the_claims_never):
            rest = rest._replace(times=None) if asks == "claim" else rest._replace(times=None).without("always")
            return Settled(self._over_episode(clause, subject, stepwise), given, unit, rest)
        if self.takes_whole_episodes(stepwise, clause.group, given):
            return Settled(self.lift(subject), given, unit, rest)
        return Settled(one_step(subject, stepwise), given, unit, rest)

    def _is_by_episode(self, clause: Clause, subject: Formula, asks: Asks) -> bool:
        if not self.log.has_episodes:
            if clause.noun == "episodes":
                self.steps.require_episodes()
            return False
        if clause.noun == "episodes" or (clause.noun == "cases" and clause.has("counted", "every", "most_of")):
            return True
        if clause.by == t.ACTION and clause.noun is None and not self.log.counts_episodes(subject):
            return False
        if clause.times and (clause.has("ever", "never", "always", "usually") or clause.noun == "cases"):
            return True
        if clause.has("managed", "failed_to") and self.takes_whole_episodes(clause.given, clause.group):
            return True
        is_counted = clause.has("counted") and clause.noun is None and not clause.has("examples")
        if is_counted and subject != TRUE and self.takes_whole_episodes(subject, clause.group, clause.given):
            return True  # "How many interviews were cancelled?", where neither changes within an episode
        if is_counted and asks == "count" and is_deed(clause.group):
            return False  # "How many refunds were in failed episodes?"
        if clause.noun != "steps" and clause.has("of_results") and self._is_of_results(clause, subject, asks):
            return True
        return clause.noun != "steps" and self.log.counts_episodes(subject)

    def _is_of_results(self, clause: Clause, subject: Formula, asks: Asks) -> bool:
        """Whether each episode has it or not, so that to count steps would only weigh the long ones more."""
        is_by_kind = clause.by is None or (clause.by != t.EPISODE and self.log.is_about_episodes(clause.by))
        if subject == TRUE or not is_by_kind or not self.takes_whole_episodes(clause.given, clause.group):
            return False
        if self.log.is_about_episodes(subject):
            return True
        return asks == "share" and (self.log.happens_once(subject, _NEARLY_ONCE) or self.log.is_an_ending(subject))

    def _over_episode(self, clause: Clause, main: Formula, given: Formula) -> Formula:
        if clause.times:
            return f.And((compare(t.Times(together(main, given)), *clause.times),))
        if clause.has("always"):
            return f.Not(sometime(together(given, f.Not(main))))
        return self.lift(one_step(main, given))


def _in_order(clause: Clause, asks: Asks) -> tuple[Formula, Formula]:
    """The subject and the conditions, with "X before Y" as a fact about each X or about each Y."""
    subject, before = clause.main or TRUE, clause.before
    if before is None:
        return subject, clause.given
    if before.when == "next" and not clause.has("always", "every"):
        return subject, together(clause.given, before)
    if asks == "rule" or (asks == "count" and clause.noun in (None, "steps")):
        is_a_state = is_deed(subject) and isinstance(before.formula, f.Flag)  # which comes before its step's action
        return subject, together(clause.given, f.Not(before.formula) if is_a_state else TRUE, not_yet(before.formula))
    return _seen_from(before, subject), together(clause.given, before.formula)


def _seen_from(before: f.Timed, first: Formula) -> Formula:
    """A step's state comes before its own action."""
    if before.when == "next":
        return previous(first)
    is_a_state = is_deed(before.formula) and not any(isinstance(part, f.Do) for part in f.descendants(first))
    return f.Or((first, f.Timed("earlier", first))) if is_a_state else f.Timed("earlier", first)
