"""The parts that answers share: rules, likelihoods, cases, notes and the baseline."""

from collections.abc import Iterator, Mapping, Sequence

from ..circuit.compiled import Counts
from ..engine.findings import Baseline, Case, Explanation, Findings, Literals
from ..formula import is_literal, operands, operator, push_negations
from ..language.question import Actions
from .blocks import Block, Heading, Paragraph, Share, Table, named, percent, printable
from .wording import Wording, counted, series


class Evidence:
    """`is_cut` turns true once anything has been left out to keep the answer on a screen."""

    def __init__(self, found: Findings, wording: Wording, in_full: bool) -> None:
        self.found, self.wording, self.in_full = found, wording, in_full
        self.is_cut = False
        self.there = " in that state" if found.taken is not None else " there" if found.given is not None else ""

    def most(self, limit: int, size: int) -> int | None:
        self.is_cut |= not self.in_full and size > limit + 1
        return None if self.in_full or size <= limit + 1 else limit

    def listed(self, items: Sequence[str], limit: int) -> str:
        return series(items, self.most(limit, len(items)))

    def rules(self, explanation: Explanation, rival: Actions | None = None) -> Iterator[Block]:
        if not explanation.rules:
            return
        wording, target = self.wording, explanation.target_steps
        if not explanation.is_exact or len(explanation.rules) > 1:
            rows: list[list[str | Share | int]] = []
            for rule in explanation.rules:
                size = rule.steps + rule.rival_steps if rival else rule.of
                right = rule.of - rule.steps if explanation.is_negative else rule.steps
                rows.append([size, Share(right, size, has_bar=True), wording.all_of(rule.literals)])
            yield Table(["steps", "I do not" if explanation.is_negative else "I do it", "when"], rows)
        if not explanation.is_exact:
            missed, wrong = explanation.missed_steps, explanation.wrong_steps
            otherwise = (
                f"I {wording.deed(rival)}"
                if rival
                else "I do it after all"
                if explanation.is_negative
                else "I do something else"
            )
            unexplained = f"{missed:,} of the {target:,} steps ({percent(missed, target)})" if missed else "no step"
            yield Paragraph(
                f"This leaves {unexplained} unexplained"
                + (f", and also fits {counted(wrong, 'step')} where {otherwise}." if wrong else "."),
                "note",
            )
        elif not explanation.beats_chance:
            yield Paragraph("That is exact in this log, but with so few steps it could be chance.", "note")

    def twins(self) -> Iterator[Block]:
        groups = self.found.twins
        seen: set[object] = set()
        sentences = []
        for literal, *others in groups:
            atoms = {lit[1] if operator(lit) else lit for lit in (literal, *others)}
            if not atoms & seen:
                sentences.append(
                    f"{self.wording.literal(literal)} with {self.listed(list(map(self.wording.literal, others)), 2)}"
                )
            seen |= atoms
        if sentences:
            most = self.most(1, len(sentences))
            more = f"; and {len(sentences) - most} more" if most else ""
            yield Paragraph(f"Interchangeable throughout the log: {'; '.join(sentences[:most])}{more}.", "note")

    def mixed(self) -> Iterator[Block]:
        if states := self.found.mixed_states:
            steps = counted(self.found.mixed_steps, "step")
            text = f"In {counted(states, 'state')} ({steps}) I do not always do the same."
            yield Paragraph(text + self.threshold_caveat(), "note")

    def threshold_caveat(self) -> str:
        blurred, real = self.found.blurred_steps, self.found.mixed_steps - self.found.blurred_steps
        if blurred and real:
            return f" In {real:,} of those even the raw numbers are the same; the rest may come from the thresholds."
        return " That may come from the thresholds, not from me: the raw numbers differ." * bool(blurred)

    def constants(self, place: str) -> Iterator[Block]:
        """What always and never holds in the matches."""
        log, wording = self.wording.log, self.wording
        always = [lit for lit in self.found.always if isinstance(lit, str) or lit[1] in log.comparisons]
        never = [lit for lit in self.found.always if not isinstance(lit, str) and lit[1] not in log.comparisons]
        # "colour != red" says nothing new beside "colour = blue", be that here or in the question.
        ruled_out = {lit for lit in always if operator(lit) and log.comparisons[lit[1]].relation == "="}
        stated = [part for part in operands("and", push_negations(self.found.given or "")) if is_literal(part)]
        said = wording.facts(stated)
        true = [
            fact
            for fact in wording.facts([*(lit for lit in always if lit not in ruled_out), *stated])
            if fact not in said
        ]
        sentences = [f"Always true {place}: {self.listed(true, 4)}."] * bool(true)
        if false := wording.never_true(never):
            sentences.append(f"Never true{f' {place}' * (not true)}: {self.listed(false, 3)}.")
        if sentences:
            yield Paragraph(" ".join(sentences))

    def fluents(self) -> Iterator[Block]:
        telling, matches = self.found.telling, self.found.matches
        if not telling:
            return
        shown = telling[: self.most(4, len(telling))]
        has_contrast = telling[0].elsewhere is not None
        rows = [
            [
                self.wording.literal(fluent),
                Share(counts.steps, matches.steps, has_bar=True),
                Share(counts.models, matches.models),
                *([Share(elsewhere, 1, has_count=False)] if elsewhere is not None else []),
            ]
            for fluent, counts, elsewhere in shown
        ]
        title = "fluent" if len(shown) == len(telling) else f"fluent ({len(shown)} of {len(telling):,})"
        yield Table([title, "steps", "cases", *["other steps"] * has_contrast], rows)  # type: ignore[arg-type]

    def actions(self, counts: Mapping[str, Counts], explanations: Sequence[Explanation] = ()) -> Iterator[Block]:
        whole = self.found.scope
        rules = {explanation.action.label: explanation for explanation in explanations if explanation.rules}
        room = 9 if all(explanation.is_exact for explanation in explanations) else 3
        is_long = sum(len(explanation.rules) - 1 for explanation in explanations) > room
        names = list(counts)[: self.most(7, len(counts))]
        rows: list[list[str | Share | int]] = []
        for name in names:
            row: list[str | Share | int] = [
                self.wording.action(name),
                Share(counts[name].steps, whole.steps, True),
                Share(counts[name].models, whole.models),
            ]
            lines = self.rule_lines(rules[name], is_long) if name in rules else ["no reliable pattern"]
            rows.append([*row, lines[0]] if rules else row)
            rows += [["", "", "", f"or {line}"] for line in lines[1:]]
        yield Table(["action", "steps", "cases", *["when"] * bool(rules)], rows)
        if rest := list(counts.values())[len(names) :]:
            yield Paragraph(
                f"And {len(rest):,} more actions, in {counted(sum(c.steps for c in rest), 'step')}.", "note"
            )
        if inexact := [explanation for explanation in rules.values() if not explanation.is_exact]:
            missed = sum(explanation.missed_steps for explanation in explanations)
            yield Paragraph(
                f"The rules for {counted(len(inexact), 'action')} are not exact: a bracket gives the steps where "
                f"a rule is right, of those where it holds. They leave {counted(missed, 'step')} "
                f"({percent(missed, whole.steps)}) unexplained.",
                "note",
            )
        elif rules:
            caveat = (
                "" if all(e.beats_chance for e in rules.values()) else ", but with so few steps some could be chance"
            )
            yield Paragraph(f"These rules are exact in this log{caveat}.", "note")

    def rule_lines(self, explanation: Explanation, is_long: bool) -> list[str]:
        rules = explanation.rules
        lines = [
            self.wording.all_of(r.literals) + f" ({r.steps:,} of {r.of:,})" * (not explanation.is_exact) for r in rules
        ]
        is_cut = is_long and self.most(0, len(lines)) is not None
        return [f"{lines[0]}, or {counted(len(lines) - 1, 'more rule')}"] if is_cut else lines

    def cases(self, caption: str, cases: Sequence[Case], differences: bool = False) -> Iterator[Block]:
        rows: list[list[str | Share | int]] = []
        for facts, actions, places in cases:
            most = None if self.in_full else 5
            said = series(self.wording.facts(facts), most) if differences else self.wording.state(facts, most)
            self.is_cut |= said.endswith(" more")
            did = series(
                [self.wording.action(name) + f" ({steps:,})" * (len(actions) > 1) for name, steps in actions], 3
            )
            place = [_place(*first) for first in places[:1]]
            rows.append([*place, sum(steps for _, steps in actions), did, said])
        if rows:
            yield Paragraph(caption + ":")
            yield Table(
                [*["first at"] * bool(cases[0].places), "steps", "action", "but there" if differences else "state"],
                rows,
            )
            if len(cases) == 1 and (later := cases[0].places[1:]):
                yield Paragraph(f"Next at {'; '.join(_place(*place) for place in later)}.", "note")

    def notes(self) -> Iterator[Block]:
        """How the question was read, and what its words leave out."""
        found, question = self.found, self.found.question
        yield Paragraph(f"Read as: {self.wording.reading(question)}", "note")
        remarks = [f"I took {named(typed)} for {named(name)}." for typed, name in question.respelled]
        remarks += [f"I set aside {named(remark)}" + "." * remark[-1:].isalnum() for remark in question.set_aside]
        for action in (question.action, question.other):
            if (
                action
                and "*" in action.label
                and action.names != (action.label,)
                and action.label not in self.wording.glossary.actions
            ):
                used = [named(name) for name in action.names if name in self.wording.log.action_index]
                remarks.append(
                    f"That is any of {counted(len(action.names), 'action')}"
                    + (f", of which I did {self.listed(used, 3)}." if used else ".")
                )
        for value, verb in ((True, "always"), (False, "never")):
            if fixed := [self.wording.literal(name) for name, holds in found.constants if holds == value]:
                remarks.append(f"{self.listed(fixed, 3)} {verb} {'holds' if len(fixed) == 1 else 'hold'} in this log.")
        if found.undecided_steps:
            remarks.append(
                f"A missing value leaves it unknown in {counted(found.undecided_steps, 'step')}, "
                "counted as neither true nor false."
            )
        if remarks:
            yield Paragraph(" ".join(remarks), "note")

    def allowed(self) -> Iterator[Block]:
        if (allowed := self.found.allowed) is None:
            return
        text = f"Those counts are of the log. The theory allows unobserved cases too: {counted(allowed.total, 'model')}"
        if allowed.scope is None:
            text += ". The condition is too intricate to count those that meet it."
        else:
            text += f", {allowed.scope:,} of them with this condition." if self.there else "."
            names = self.found.question.action.names if self.found.question.action else ()
            text += "".join(
                f" {self.wording.action(name)} is allowed in {allowed.actions.get(name, 0):,}." for name in names[:3]
            )
        yield Paragraph(text)
        steps = counted(allowed.impossible_steps, "logged step")
        yield from self.cases(
            f"This encoding makes {steps} impossible, because a state has several actions", allowed.impossible
        )

    def baseline(self, baselines: Sequence[Baseline]) -> Iterator[Block]:
        if not baselines or not (self.found.matches.models or any(baseline.terms for baseline in baselines)):
            return
        shown = baselines[: self.most(7, len(baselines))]
        is_minimum = all(baseline.is_minimum for baseline in shown)
        yield Heading("QM baseline" + " (minimum)" * is_minimum, 4)
        rows = []
        for action, terms, is_proven in shown:
            if terms is None:
                lines = ["past the work limit: raise it with --work, or skip the baseline with --no-baseline"]
            elif not terms:
                lines = [f"false: it is the most frequent action of no observed state{self.there}"]
            else:
                lines = self._terms(terms, is_proven, is_minimum, 3 if len(shown) == 1 else 1)
            rows += [[self.wording.action(action.label) * (not index), line] for index, line in enumerate(lines)]
        yield Table(["", ""], rows)
        if len(shown) < len(baselines):
            yield Paragraph(f"And the baselines of {len(baselines) - len(shown):,} more actions.", "note")

    def _terms(self, terms: Sequence[Literals], is_proven: bool, all_proven: bool, limit: int) -> list[str]:
        most = self.most(limit, len(terms))
        lines = []
        for index, term in enumerate(terms[:most]):
            cut = self.most(6, len(term)) if len(term) > 8 else None
            lines.append(
                "| " * bool(index) + self.wording.term(term[:cut]) + (f" & {len(term) - cut:,} more" if cut else "")
            )
        if most is not None or not all_proven:
            size = f"{counted(len(terms), 'term')}, {counted(sum(map(len, terms)), 'literal')}"
            status = "" if all_proven else ", minimum" if is_proven else ", irredundant but not proven minimum"
            lines.insert(0, size + status + (", beginning:" if most else ":"))
        return lines


def _place(episode: str, step: int) -> str:
    return f"episode {printable(episode)}, step {step}"
