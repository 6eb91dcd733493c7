"""What all the methods share: turning a clause into a condition, or into a subject, a scope and a unit."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, Literal, NamedTuple

from ...log.evaluation import is_about_episodes
from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...logic.phrasing import is_adverbial, name_of
from ...logic.queries import Order, Unit
from ...readers.history import CALL_FAILED
from ..names import roots_of
from ..vocabulary import Vocabulary
from ..words import subwords
from .clause import EMPTY, Clause, flat, is_deed, is_impossible, together

NEGATIVE = ("denied", "avoided", "failed_to")
_OUTCOMES = (Role.REWARD, Role.OUTCOME, Role.DONE, Role.TERMINATED, Role.TRUNCATED, Role.SUCCESS, Role.FAILURE)


class Settled(NamedTuple):
    subject: Formula
    scope: Formula
    unit: Unit
    rest: Clause  # the marks and fields that are still to be accounted for


class Builder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.log, self.steps = vocabulary, vocabulary.steps

    def lift(self, formula: Formula) -> Formula:
        """What a formula says of a whole episode: "with a refund" is at some step, and "with no refund" at none."""
        if formula == TRUE or not self.log.has_episodes or self.log.is_about_episodes(formula):
            return formula
        match formula:
            case f.Not(part):
                return f.Not(self.lift(part))
            case f.Timed("earlier", part):  # "episodes that have delivered"
                return self.lift(part)
            case f.Or(parts) if any(isinstance(part, f.Not) for part in parts):
                return f.Or(tuple(map(self.lift, parts)))
            case f.And(parts) if len(parts) > 1:
                apart = [p for p in parts if is_deed(p) or isinstance(p, f.Not) or self.log.is_about_episodes(p)]
                return together(*map(self.lift, apart), sometime(together(*(p for p in parts if p not in apart))))
            case _:
                return sometime(formula)

    def next_step(self, formula: Formula) -> Formula:
        """That a step results in something. Rewards and the like are on its own row, and so may the next state be."""
        atoms = [part for part in f.descendants(formula) if isinstance(part, t.Column | f.Flag | f.Do)]
        columns = [getattr(atom, "name", None) or getattr(atom, "column", "") for atom in atoms]
        if self.log.is_about_episodes(formula) or (
            atoms and all(self.steps.roles.get(c) in _OUTCOMES for c in columns)
        ):
            return formula
        if atoms and all(column in self.steps.next_columns for column in columns):
            return renamed(formula, self.steps.next_columns)  # type: ignore[no-any-return]
        return f.Timed("next", formula)

    def resolve(self, clause: Clause) -> Clause | None:
        """Applies the words that only change the verb, and checks that the subject and the verb suit each other."""
        main = clause.main
        clause = clause._replace(given=together(clause.setting, clause.given), setting=TRUE)
        if clause.has("described") and clause.has("agent") and not clause.has("copula", "possession"):
            return None  # "Do you phone?" names no channel
        if clause.has("tally") and not clause.has("possession"):
            return None
        if clause.has("active") and clause.has("object") and clause.has("copula") and not clause.has("agent"):
            return None  # in "Are refunds approved?", "refunds" is no verb
        if clause.has("fails", "succeeds"):
            success = f.Not(f.Flag(CALL_FAILED)) if self._is_about_calls(clause) else self.success()
            main = f.negate(success) if clause.has("fails") else success
        clause = clause.without("fails", "succeeds")._replace(main=main)
        if (
            clause.has("at_once")
            and self.split(together(clause.given, clause.group))[1] == TRUE
            and self.log.has_episodes
        ):
            clause = clause._replace(given=together(clause.given, f.FIRST))
        if any(isinstance(part, f.Timed) and part.when == "previous" for part in flat(clause.given)):
            clause = clause.without("next")  # "After X, do you do Y next?"
        if main and clause.has("only") and clause.has("possession") and clause.has("active", "passive"):
            clause, main = (
                clause.without("only", "possession")._replace(main=previous(main)),
                previous(main),
            )  # "has just X"
        if isinstance(main, f.Edge) and main in flat(clause.given):
            return None
        if main == f.LAST and isinstance(clause.given, f.Timed) and clause.given.when == "previous":
            clause = clause._replace(given=clause.given.formula)  # to stop after an action is to stop at it
        if not self._has_its_topics(clause):
            return None
        clause = clause.without("at_once")._replace(topics=EMPTY.topics)
        if main is None and (
            clause.streak or clause.has("again", "first_time", "already", "eventually", "later", "twice", "delay")
        ):
            clause = self._with_verb(clause)
        if (main := clause.main) is None:
            return clause

        history = [clause.history]
        if clause.has("again"):
            history.append(f.Timed("earlier", main))
        if clause.has("first_time"):
            history.append(f.Not(f.Timed("earlier", main)))
        if clause.has("becomes") and any(isinstance(part, f.Do) for part in flat(clause.given)):
            clause = clause._replace(given=previous(clause.given))  # "Do you become loaded when you load?"
        if clause.has("twice"):
            history.append(previous(main))
        if clause.has("delay"):  # "How often do you X more than 90 days after Y?" is a share of the X
            main, clause = clause.history, clause._replace(group=together(clause.group, main))
            history[0] = TRUE
        if clause.streak:
            main, clause = f.And((compare(t.Streak(main), *clause.streak),)), clause._replace(streak=None)
        if clause.has("already"):
            main = f.Timed("earlier", main)
        if clause.has("later") and clause.given == TRUE:
            return None
        if clause.has("eventually", "later"):
            clause, main = self._some_time_later(clause, main)
        if clause.has("throughout"):
            main = f.Not(sometime(f.Not(main)))
        rest = clause.without(
            "again", "first_time", "becomes", "already", "eventually", "later", "throughout", "twice", "delay"
        )
        return rest._replace(main=main, history=together(*history))

    def formula(self, clause: Clause | None) -> Formula | None:
        """A clause as a condition. TRUE if it says nothing."""
        if clause is None:
            return TRUE
        resolved = self.resolve(clause)
        allowed = (*NEGATIVE, "never", "none", "ever", "always", "managed", "history", "also", "times", "before")
        if resolved is None or not resolved.is_only(*allowed):
            return None
        clause = resolved if resolved.main is not None else self._with_verb(resolved)
        if (main := clause.main) is None:
            if clause.before:  # "What do you do before X?"
                clause = clause._replace(
                    before=None, given=together(clause.given, f.Timed("next", clause.before.formula))
                )
            return together(clause.group, clause.given) if clause.is_only() else None
        if (
            clause.has("possession")
            and isinstance(main, f.Do)
            and clause.has("active", "passive")
            and self.log.has_episodes
        ):
            main = f.Timed("earlier", main)  # "when you have verified"
        if clause.before:
            main = one_step(f.Timed(_REVERSE[clause.before.when], main), clause.before.formula)
        main, given = one_step(main, clause.history, clause.also), clause.given
        if clause.noun == "episodes" or clause.times or clause.has("never", "ever", "always"):
            whole, stepwise = self.split(given)
            main, given = self._over_episode(clause, main, stepwise), whole
        for _ in clause.marks.intersection((*NEGATIVE, "never", "none")):
            main = f.Not(main)
        return (
            together(clause.group, main)
            if given == TRUE and not is_deed(clause.group)
            else one_step(clause.group, main, given)
        )

    def scope(self, *clauses: Clause | None) -> Formula | None:
        """Modifiers that only say where to look."""
        parts = [self.formula(clause) for clause in clauses]
        return None if None in parts else together(*(part for part in parts if part is not None))

    def settle(self, clause: Clause, asks: Literal["rule", "share", "count", "claim"]) -> Settled | None:
        """The negative marks of a claim about steps are left for it, since they choose its extent."""
        if (resolved := self.resolve(clause)) is None:
            return None
        setting = flat(clause.setting)
        clause = resolved if resolved.main is not None else self._with_verb(resolved)
        subject = TRUE if clause.main is None else clause.main
        given, history, also = clause.given, clause.history, clause.also
        if clause.before and clause.before.when == "next" and not clause.has("always", "every"):
            given = together(given, clause.before)
        elif clause.before and (asks == "rule" or (asks == "count" and clause.noun in (None, "steps"))):
            given = together(given, f.Not(f.Timed("earlier", clause.before.formula)))
        elif clause.before:
            subject, given = f.Timed(_REVERSE[clause.before.when], subject), together(given, clause.before.formula)
        is_by_episode = asks != "rule" and self._is_by_episode(clause, subject)
        is_occurrence = asks == "count" or (asks == "claim" and not clause.has("always", "every", "usually", *NEGATIVE))
        if is_occurrence or is_by_episode:
            subject, history = one_step(subject, history), TRUE
        if asks in ("share", "count") or is_by_episode:
            subject, also = one_step(subject, also), TRUE
        rest = clause._replace(history=TRUE, also=TRUE, before=None).without("managed", "counted", "part_of", "literal")
        given = together(given, history, also)

        if is_by_episode and not self.log.is_about_episodes(subject) and not clause.has("literal"):
            given, stepwise = self.split(given)
            is_where = clause.has("always", "every") or (asks == "share" and clause.noun == "cases")
            where = [part for part in flat(stepwise) if part in setting or (is_where and not isinstance(part, f.Edge))]
            if asks != "count" and not clause.times and not clause.before and clause.history == TRUE:
                given, stepwise = together(given, *where), together(*(p for p in flat(stepwise) if p not in where))
            is_whole = clause.times or clause.has(*NEGATIVE, "never") or (clause.has("always") and asks != "claim")
            if is_whole and not (asks == "claim" and clause.has("never") and not clause.has("ever")):
                subject = self._over_episode(clause, subject, stepwise)
                rest = rest._replace(times=None) if asks == "claim" else rest._replace(times=None).without("always")
            else:
                subject = (
                    self.lift(subject)
                    if together(stepwise, self.split(together(clause.group, given))[1]) == TRUE
                    else together(subject, stepwise)
                )
        if asks != "claim" or is_by_episode:
            denials = set(NEGATIVE) if asks == "claim" and not clause.has("ever") else {*NEGATIVE, "never"}
            for _ in clause.marks & denials:
                if subject == TRUE:
                    return None
                subject = f.Not(subject)
            rest = rest.without(*denials)
        scope = together(clause.group, given)
        if not is_by_episode and is_impossible([subject, clause.group]) and not is_impossible([subject]):
            return None
        if is_by_episode and self.split(scope)[1] == TRUE:
            subject = tidy(subject)  # an episode matches if some step does, so that need not be said
            subject = subject.formula if isinstance(subject, f.Timed) and subject.when == "sometime" else subject
        return Settled(subject, scope, "episodes" if is_by_episode else "steps", rest)

    def split(self, formula: Formula) -> tuple[Formula, Formula]:
        """Its conjuncts about episodes, and the others."""
        whole = [part for part in flat(formula) if self.log.is_about_episodes(part)]
        return together(*whole), together(*(part for part in flat(formula) if part not in whole))

    def success(self) -> Formula:
        if not self.log.has_episodes and (columns := self.steps.having_role(Role.SUCCESS)):
            return f.Flag(columns[0])
        self.steps.require_success()
        return f.Succeeded()

    def _is_by_episode(self, clause: Clause, subject: Formula) -> bool:
        if not self.log.has_episodes:
            if clause.noun == "episodes":
                self.steps.require_episodes()
            return False
        if clause.noun == "episodes" or (clause.noun == "cases" and clause.has("counted", "every", "most_of")):
            return True
        if clause.times and (clause.has("ever", "never", "always", "usually") or clause.noun == "cases"):
            return True
        is_unconditional = self.split(together(clause.given, clause.group))[1] == TRUE
        if clause.has("managed", "failed_to") and is_unconditional:
            return True
        return clause.noun != "steps" and is_about_episodes(self.steps, subject)

    def _over_episode(self, clause: Clause, main: Formula, given: Formula) -> Formula:
        if clause.times:
            return f.And((compare(t.Times(together(main, given)), *clause.times),))
        if clause.has("always"):
            return f.Not(sometime(together(given, f.Not(main))))
        return self.lift(one_step(main, given))

    def _with_verb(self, clause: Clause) -> Clause:
        """Without a verb, the nouns are what is asked about: the action among them, or else all of them."""
        parts = flat(clause.group)
        is_part = clause.has("part_of", "every", "most_of") and not clause.has("placed")
        if clause.has("happens") and is_part and parts and clause.given != TRUE:
            return clause._replace(main=clause.given, given=TRUE)  # "Do most declines happen when ...?"
        deeds = [part for part in parts if is_deed(part)] or parts
        if not deeds:
            return clause
        return clause._replace(main=together(*deeds), group=together(*(part for part in parts if part not in deeds)))

    def _some_time_later(self, clause: Clause, main: Formula) -> tuple[Clause, Formula]:
        """ "Do you eventually X after Y?" looks ahead from each Y. Without an "after", it is about the episode."""
        parts = flat(clause.given)
        starts = [part for part in parts if isinstance(part, f.Timed) and part.when in ("previous", "earlier")]
        if not starts and self.split(clause.given)[1] == TRUE:
            return clause._replace(noun="episodes"), main
        given = together(*(part.formula if part in starts else part for part in parts))  # type: ignore[union-attr]
        return clause._replace(given=given), f.Timed("later", main)

    def _is_about_calls(self, clause: Clause) -> bool:
        has_call = clause.noun == "steps" or is_deed(clause.group) or clause.by == t.ACTION
        return CALL_FAILED in self.steps.columns and clause.noun != "episodes" and has_call

    def _has_its_topics(self, clause: Clause) -> bool:
        """In "Is the window ever open?", "window" adds nothing, since the flag is `window_open`."""
        if not clause.topics:
            return True
        glossary, said = self.log.glossary, []
        for atom in f.atoms(together(clause.main or TRUE, clause.group)):
            name = atom.label if isinstance(atom, f.Do) else name_of(atom)
            phrase = glossary.actions.get(name) or glossary.fluents.get(name)
            said += [name, phrase.positive, phrase.negative] if phrase else [name]
        return clause.topics.issubset(roots_of(subwords(" ".join(said))))


_REVERSE: dict[str, Any] = {"later": "earlier", "next": "previous"}


def sometime(formula: Formula) -> Formula:
    return formula if formula == TRUE else f.Timed("sometime", formula)


def previous(formula: Formula) -> Formula:
    return f.Timed("previous", formula)


def one_step(*parts: Formula) -> Formula:
    """Things that hold at the same step, so that `lift` does not take them apart."""
    said = [part for part in parts if part != TRUE]
    return f.And((together(*said),)) if len(said) > 1 else together(*said)


def compare(term: t.Term, order: Order, value: float | t.Term) -> Formula:
    relation: Any = {">": "<=", ">=": "<", "!=": "="}.get(order, order)
    atom = f.Compare(term, relation, value) if isinstance(value, float | int) else f.Relate(term, relation, value)
    return atom if relation == order else f.And((f.Not(atom),))


def renamed(value: Any, columns: Any) -> Any:
    match value:
        case t.Column(name) | f.Flag(name):
            return type(value)(columns[name])
        case _:
            return _mapped(value, lambda part: renamed(part, columns))


def tidy(value: Any) -> Any:
    """A query, formula or term in its one normal form: flat, without double negations, in the order of its reading."""
    value = _mapped(value, tidy)
    match value:
        case f.Not(part):
            return f.negate(part)
        case f.And(parts):
            return f.all_of(sorted(f.conjuncts(f.all_of(parts)), key=is_adverbial))
        case f.Or(parts):
            return f.any_of(parts)
        case _:
            return value


def _mapped(value: Any, change: Any) -> Any:
    if isinstance(value, f.Do):
        return value
    if isinstance(value, tuple):
        return tuple(map(change, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: change(getattr(value, field.name)) for field in fields(value)})
    return value
