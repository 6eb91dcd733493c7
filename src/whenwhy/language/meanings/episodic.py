"""What a formula about steps says of an episode, or of the step that follows."""

from ...log.steps import Role
from ...logic import formulas as f
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..vocabulary import Vocabulary
from .shapes import columns_of, flat, is_after, is_deed, partition, renamed, sometime, tidy, together

_OUTCOMES = (Role.REWARD, Role.OUTCOME, Role.DONE, Role.TERMINATED, Role.TRUNCATED, Role.SUCCESS, Role.FAILURE)


class Episodic:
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
            case f.Compare(term, relation, value) if (relation != "=" or not value) and self.log.is_running_total(term):
                return f.Compare(self.episode_total(term), relation, value)  # every episode begins below it
            case f.Or(parts) if any(isinstance(part, f.Not) for part in parts):
                return f.Or(tuple(map(self.lift, parts)))
            case f.And(parts) if len(parts) > 1:
                apart = [p for p in parts if _is_apart(p) or self.log.is_about_episodes(p)]
                others = [part for part in parts if part not in apart]
                at_once = self.lift(others[0]) if len(others) == 1 else sometime(together(*others))
                return together(*map(self.lift, apart), at_once)
            case _:
                return sometime(formula)

    def split(self, formula: Formula) -> tuple[Formula, Formula]:
        """Its conjuncts about episodes, and the others."""
        return partition(formula, self.log.is_about_episodes)

    def takes_whole_episodes(self, *scopes: Formula) -> bool:
        return self.split(together(*scopes))[1] == TRUE

    def at_no_step(self, scope: Formula) -> Formula:
        """Said of an episode, "without X" is at none of its steps, and not only before one of them."""
        lacking, others = partition(scope, lambda part: isinstance(part, f.Not) and isinstance(part.part, f.Timed))
        return together(*map(self.lift, flat(lacking)), others)

    def next_step(self, formula: Formula) -> Formula:
        """That a step results in something. Rewards and the like are on its own row, and so may the next state be."""
        columns = set() if is_deed(formula) else columns_of([formula])
        is_outcome = bool(columns) and all(self.steps.roles.get(name) in _OUTCOMES for name in columns)
        if is_outcome or self.log.is_about_episodes(formula) or self.log.is_an_ending(formula):
            return formula
        if self.log.has_separate_rows:
            return formula
        return self.as_next_state(formula) or f.Timed("next", formula)

    def as_next_state(self, formula: Formula) -> Formula | None:
        """The same of the columns such as `next_x`, if the log has them."""
        columns = set() if is_deed(formula) else columns_of([formula])
        has_twins = bool(columns) and columns <= self.steps.next_columns.keys()
        return renamed(formula, self.steps.next_columns) if has_twins else None

    def where_known(self, subject: Formula, scope: Formula) -> Formula:
        """A rate is among the steps where it can be: a denied loan cannot default, nor a first step be a change."""
        flag = f.unsigned(tidy(subject))
        if isinstance(flag, f.Relate) and flag.right == t.Shifted(flag.left, -1):
            return scope if any(map(is_after, flat(scope))) else together(scope, f.Not(f.FIRST))
        if not isinstance(flag, f.Flag) or self.steps.roles[flag.column] is not Role.OUTCOME:
            return scope
        has_gaps = self.steps.columns[flag.column].missing is not None
        return together(scope, f.Not(f.Missing(flag.column))) if has_gaps else scope

    def is_reward(self, term: t.Term | None) -> bool:
        return isinstance(term, t.Column) and self.steps.roles[term.name] is Role.REWARD

    def episode_total(self, term: t.Term) -> t.Term:
        if self.is_reward(term):
            return t.RETURN
        self.log.require_a_plain_total(term)
        return t.Over("highest" if self.log.is_running_total(term) else "total", term)

    def tells_time(self, term: t.Term) -> bool:
        clocks = (*self.log.calendar, *self.log.step_counters)
        return term in (t.STEP, t.EPISODE) or (isinstance(term, t.Column) and term.name in clocks)

    def success(self) -> Formula:
        if not self.log.has_episodes and (columns := self.steps.having_role(Role.SUCCESS)):
            return f.Flag(columns[0])
        self.steps.require_success()
        return f.Succeeded()


def _is_apart(formula: Formula) -> bool:
    return is_deed(formula) or isinstance(formula, f.Not) or (isinstance(formula, f.Or) and len(formula.parts) == 1)
