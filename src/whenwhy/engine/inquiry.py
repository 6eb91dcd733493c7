"""One question being evaluated: the counts that every kind needs, and the steps that kinds share."""

from functools import cached_property

import numpy as np

from ..bits import Array
from ..circuit.compiled import Compiled, Counts, Tally
from ..circuit.encoding import impossible_states
from ..errors import QuestionError
from ..formula import Formula, atoms, conjoin, negate, operands, push_negations
from ..language.question import Actions, Question
from ..logs.statistics import entropy, information
from . import cases, rules
from .baseline import penalties
from .findings import Allowed, Explanation, Findings, Likelihood, Literals, Reason, Rule
from .separation import Separation
from .work import Work


class Inquiry:
    def __init__(self, compiled: Compiled, question: Question, in_full: bool) -> None:
        self.compiled, self.question, self.in_full = compiled, question, in_full
        self.log = log = compiled.log
        self.most_cases = 20 if in_full else 3
        self.given, self.scope = question.condition, log.where(question.condition)
        self.named_model = int(log.records.model[question.moment.record]) if question.moment else None
        if self.named_model is not None:
            state = log.state_of[self.named_model]
            self.given = conjoin(self.given, *cases.state_facts(log, state))
            self.scope &= log.state_of == state
        self.subject = (
            log.doing(question.action.names)
            if question.action
            else log.where(question.fluent if question.kind != "overview" else None)
        )
        if question.kind in ("when_not", "how_often_not", "evidence_not") and question.action:
            self.subject = ~self.subject
        self.matches = self.scope & self.subject

    @cached_property
    def stated(self) -> set[Formula]:
        return set(operands("and", self.question.condition and push_negations(self.question.condition)))

    def findings(self) -> Findings:
        compiled, log = self.compiled, self.log
        whole, scope = compiled.whole, compiled.tally(self.scope)
        matches = scope if scope.total.models == np.count_nonzero(self.matches) else compiled.tally(self.matches)
        overall = Counts(int(np.count_nonzero(self.subject)), int(log.steps @ self.subject))
        # Fluents are telling by how they differ from the rest of the scope, or else from the rest of the log.
        against = whole if matches is scope else scope
        other_steps = against.total.steps - matches.total.steps
        size = len(log.fluents)
        share = matches.steps[:size] / max(1, matches.total.steps)
        elsewhere = (against.steps - matches.steps)[:size] / max(1, other_steps)
        interest = np.abs(share - elsewhere) if other_steps else -np.abs(share - 0.5)
        order = np.argsort(-np.round(interest, 9), kind="stable").tolist()
        facts = self.facts_throughout(matches)
        fixed = {code >> 1 for code in facts}
        mentioned = [atom for formula in (self.question.condition, self.question.fluent) for atom in atoms(formula)]
        rank = {fluent: place for place, fluent in enumerate(order)}
        return Findings(
            question=self.question,
            given=self.given,
            total=whole.total,
            scope=scope.total,
            matches=matches.total,
            overall=overall,
            actions=compiled.by_action(matches),
            scope_actions=compiled.by_action(scope),
            fluents={log.fluents[index]: matches.of(index) for index in np.flatnonzero(matches.models[:size]).tolist()},
            telling=tuple(
                Likelihood(log.fluents[index], matches.of(index), float(elsewhere[index]) if other_steps else None)
                for index in order
                if index not in fixed and matches.models[index]
            ),
            always=tuple(
                literal
                for code in sorted(facts, key=lambda code: rank[code >> 1])
                if (literal := log.literal(code)) not in self.stated
            ),
            constants=tuple(
                (atom, log.constants[atom])
                for atom in dict.fromkeys(mentioned)
                if isinstance(atom, str) and atom in log.constants and log.gap_of(atom) is None
            ),
            undecided_steps=self._undecided_steps(),
            allowed=None if compiled.theory is compiled.observed else self._allowed(),
            taken=None if self.named_model is None else log.actions[log.action_of[self.named_model]],
        )

    def facts_throughout(self, tally: Tally) -> list[int]:
        """The literals that hold in every model of a non-empty tally."""
        if not tally.total.models:
            return []
        true = tally.models[: len(self.log.fluents)]
        false = true == 0
        false[list(self.log.gaps)] &= true[list(self.log.gaps.values())] == 0
        codes: list[int] = np.flatnonzero(np.column_stack([true == tally.total.models, false])).tolist()
        return codes

    def explain(self, action: Actions, is_negative: bool = False, rival: Actions | None = None) -> Explanation:
        log = self.log
        done = self.scope & log.doing(action.names)
        rivalled = self.scope & log.doing(rival.names if rival else ()) & ~done
        target, rest = (self.scope & ~done, done) if is_negative else (done, rivalled if rival else self.scope & ~done)
        found = rules.Found([], False, False)
        if target.any() and rest.any():
            found = rules.find(log, target, rest, penalties(log, action))
        shown, covered = [], np.zeros(len(log.steps), bool)
        for term in found.terms:
            literals = tuple(map(log.literal, sorted(term, key=lambda code: (code & 1, code))))
            holds = self.scope & log.where(conjoin(*literals))
            covered |= holds
            shown.append(Rule(literals, *(int(log.steps @ (holds & part)) for part in (self.scope, done, rivalled))))
        shown.sort(key=lambda rule: rule.steps - rule.of if is_negative else -rule.steps)
        steps, missed, wrong = (int(log.steps @ part) for part in (target, target & ~covered, rest & covered))
        return Explanation(
            action, is_negative, tuple(shown), not missed and not wrong, found.beats_chance, steps, missed, wrong
        )

    def reason(self, exceptions: Array) -> Reason | None:
        """The fewest facts, all true throughout the scope, that no exception in the whole log has."""
        log = self.log
        own = penalties(log, self.question.action or Actions.one(""))
        # The asker's own words win a tie.
        penalty = [cost + 4 * (log.literal(code) not in self.stated) for code, cost in enumerate(own)]
        on, off = (np.flatnonzero(np.bincount(log.state_of[models])) for models in (self.scope, exceptions))
        found = Separation(log, on, off, penalty).one_term(Work(300_000))
        if found is None:
            return None
        facts = tuple(map(log.literal, sorted(found[0], key=lambda code: (code & 1, code))))
        return Reason(facts, self.compiled.tally(log.where(conjoin(*facts))).total, found[1])

    def ranking(self, models: Array, classes: Array | None = None) -> tuple[tuple[str, float], ...]:
        """The fluents that tell more than chance about the action, or about other `classes` of models."""
        at = np.flatnonzero(models)
        log = self.log
        classes = (log.action_of if classes is None else classes.astype(np.int64))[at]
        telling = information(log, at, classes, log.steps[at])
        # Chance alone gives a G statistic near its degrees of freedom; the margin allows for many fluents.
        totals = np.bincount(classes, log.steps[at])
        freedom, margin = (
            np.count_nonzero(totals) - 1,
            np.log(100 * (1 + len(log.fluents) + 100 * len(log.records.quantities))),
        )
        statistic = 2 * np.log(2) * entropy(totals) * telling
        is_too_small_to_test = totals.sum() < 50 and bool(np.diff(log.state_of[at]).all())
        telling *= is_too_small_to_test | (statistic > freedom + 2 * np.sqrt(freedom * margin) + 2 * margin)
        order = np.argsort(-telling, kind="stable").tolist()
        return tuple((self.log.fluents[index], float(telling[index])) for index in order if telling[index] > 0)

    def twins(self, literals: Literals) -> tuple[Literals, ...]:
        """For each literal, the others that hold in exactly the same steps of the whole log."""
        log, whole = self.log, self.compiled.whole
        groups = []
        for literal in dict.fromkeys(literals):
            index = log.fluent_index[literal if isinstance(literal, str) else literal[1]]
            true, states = (
                whole.steps[: len(log.fluents)],
                log.states_with(2 * index + (not isinstance(literal, str))),
            )
            suspects = np.flatnonzero((true == true[index]) | (true == whole.total.steps - true[index])).tolist()
            codes = [code for other in suspects[:200] if other != index for code in (2 * other, 2 * other + 1)]
            alike = [code for code in codes if np.array_equal(log.states_with(code), states)]
            if others := [
                log.literal(c) for c in alike if log.column_of(log.fluents[c >> 1]) != log.column_of(log.fluents[index])
            ]:
                groups.append((literal, *others))
        return tuple(groups)

    def _undecided_steps(self) -> int:
        log, question = self.log, self.question
        undecided = np.zeros(len(log.steps), bool)
        for formula, among in ((question.condition, True), (question.fluent, self.scope)):
            if formula is not None and any(isinstance(a, str) and log.gap_of(a) is not None for a in atoms(formula)):
                undecided |= among & ~log.where(formula) & ~log.where(negate(formula))
        return int(log.steps @ undecided)

    def _allowed(self) -> Allowed:
        compiled, log = self.compiled, self.log
        try:
            scope, counts = compiled.allowed(self.given)
            actions = {name: int(n) for name, n in zip(log.actions, counts[len(log.fluents) :], strict=True) if n}
        except QuestionError:
            scope, actions = None, {}
        ruled_out = self.scope & np.isin(log.state_of, impossible_states(log, compiled.encoding))
        weights = np.bincount(log.state_of, log.steps * ruled_out)
        impossible = cases.whole_states(log, weights, self.most_cases, ruled_out)
        return Allowed(compiled.allowed(None)[0], scope, actions, impossible, int(log.steps @ ruled_out))
