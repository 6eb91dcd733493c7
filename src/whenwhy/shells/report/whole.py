"""The report on a whole log: one screen for someone who has read nothing else, and then the details."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...answer import Answer
from ...engine import rules
from ...engine.baseline import baselines
from ...engine.views.kinds import as_actions
from ...logic.formulas import TRUE, Do, Formula, Not, Succeeded
from ...logic.queries import Audit, Contrast, Describe, Explain, Inconsistency, Matters, Query, Sequences
from ...policy import Policy
from ...render import remarks
from ...render.blocks import Block, Folded, Heading, Items, Section, linked
from ...render.pictures import choosing
from ...render.voice import Voice, counted, note
from . import overview

_DETAILED = 12  # actions, or families of them, that get an answer each
_MOST_RULES = 400  # actions that get a rule in the table of all, unless the report is in full
_RULE_STEPS = 4_000_000  # and the steps times actions that those rules may cost
_SHORT_EPISODE = 30  # steps, on average, up to which whole episodes are listed as sequences
_CIRCUIT_CASES = 20_000  # up to which circuits are drawn and the baseline is worked out
_FEW_CASES = 2_000  # up to which each action's circuit is drawn too


class Whole:
    """Each answer is worked out once, and serves the first screen, the pictures and its own section."""

    def __init__(self, policy: Policy, settings: Mapping[str, Any], has_pictures: bool) -> None:
        self._policy, self._settings, self._has_pictures = policy, settings, has_pictures
        self._everywhere = np.ones(len(policy.steps), bool)
        self._kinds = as_actions(policy.steps)
        self._audit = self._ask(Audit())
        self._explained = {action: self._ask(Explain(action)) for action in self._kinds[:_DETAILED]}

    def blocks(self, provenance: Sequence[Block]) -> Iterator[Block]:
        parts = {
            "The findings in detail": _without_reading(self._audit)[1:] if self._audit.result.findings else [],
            "Success and failure": self._outcomes(),
            "What decides the action": self._deciders(),
            "Order and time": self._order(),
            "Each action in detail": self._actions(),
            "Where it is inconsistent": self._inconsistency(),
            "What is in the log": self._contents(),
            "Circuits and minimal formulas": self._circuits(),
        }
        later: list[Block] = []
        for title, part in parts.items():
            if blocks := list(part):
                later += [Heading(title, 2), *blocks]
        later += provenance
        if not self._settings["full"]:
            later.append(note("Long lists are shortened. With --full, the report gives them whole."))
        headings = [block for block in later if isinstance(block, Heading) and block.level == 2]
        yield overview.introduction(self._policy.log)
        yield Items([linked(heading.text, f"#{heading.anchor}") for heading in headings], "contents")
        yield from self._first_screen()
        yield from later

    def _ask(self, query: Query) -> Answer:
        return self._policy.answer(query, full=self._settings["full"], baseline=False)

    def _voice(self) -> Voice:
        return Voice(self._policy.steps, self._policy.glossary, self._settings["full"])

    def _first_screen(self) -> Iterator[Block]:
        voice = Voice(self._policy.steps, self._policy.glossary)
        yield Heading("What is unusual", 2)
        if self._audit.result.findings:
            yield from overview.findings(voice, self._audit.result.findings)
        else:
            yield from _without_reading(self._audit)
        yield Heading("What it does, and when", 2)
        entries = [
            overview.Entry(action, answer.result.explanation, answer.result.lifted)
            for action, answer in self._explained.items()
        ]
        yield from overview.actions(voice, entries, len(self._kinds), self._policy.compiled.whole.total.steps)

    def _outcomes(self) -> list[Block]:
        success = self._policy.steps.episodes.success
        if success is None or not ((success == 0).any() and (success == 1).any()):
            return []
        return _without_reading(self._ask(Contrast(Not(Succeeded()), Succeeded(), unit="episodes")))

    def _deciders(self) -> Iterator[Block]:
        if len(self._policy.log.cases.actions) < 2:
            return
        matters = self._ask(Matters())
        lead, *evidence = _without_reading(matters)
        yield lead
        if self._has_pictures:
            found: dict[Formula, rules.Explanation] = {
                action: answer.result.explanation for action, answer in self._explained.items()
            }
            yield from choosing.of_rules(self._voice(), self._everywhere, found, choosing.weightiest(matters.result))
        yield from evidence

    def _order(self) -> Iterator[Block]:
        voice, steps, episodes = self._voice(), self._policy.steps, self._policy.steps.episodes
        if steps.weights is None and 1 < len(episodes) < len(steps) <= _SHORT_EPISODE * len(episodes):
            sequences = self._ask(Sequences())
            if 2 * sequences.result.kinds <= len(episodes):  # or else no sequence is common enough to be worth showing
                yield from _without_reading(sequences)
        if not self._has_pictures:
            return
        yield from choosing.of_order(voice, self._everywhere)
        yield from choosing.of_course(voice, self._everywhere)
        cited = [place.row for finding in self._audit.result.findings for place in finding.at]
        typical = int(episodes.starts[np.argsort(episodes.lengths, kind="stable")[len(episodes) // 2]])
        if timeline := choosing.of_episode(voice, cited[0] if cited else typical, is_marked=bool(cited)):
            if len(episodes) > 1:
                yield Heading("The episode of the first finding" if cited else "An episode of middling length")
            yield from timeline

    def _actions(self) -> Iterator[Block]:
        voice = self._voice()
        yield note(
            "A distinct case is one combination of facts and action, however many steps have it. "
            "A fact, or fluent, is anything that is true or false at a step."
        )
        for action, answer in self._explained.items():
            yield Section([Heading(f"When I {voice.deed(action.label)}"), *_without_reading(answer)])
        compiled = self._policy.compiled
        rest = [name for name in compiled.by_action(compiled.whole) if Do.one(name) not in self._explained]
        if rest:
            title = f"{counted(len(rest), 'action')} one by one" if len(rest) > 1 else "One more action"
            yield Folded(f"{title}, in brief", list(self._in_brief(voice, rest)))

    def _in_brief(self, voice: Voice, names: Sequence[str]) -> Iterator[Block]:
        steps, compiled = self._policy.steps, self._policy.compiled
        most = voice.most(min(_MOST_RULES, max(_DETAILED, _RULE_STEPS // len(steps))), len(names))
        entries = []
        for action in map(Do.one, names[:most]):
            target = steps.action.among(action.names)
            entries.append(overview.Entry(action, rules.explain(compiled.log, target, ~target, about=action)))
        yield overview.table(voice, entries, compiled.whole.total.steps)
        if most is not None:
            rest = voice.listed(list(map(voice.action, names[most:])), _MOST_RULES)
            yield note(f"The rarer actions are {rest}. With --full, each of them has its rule too.")

    def _inconsistency(self) -> list[Block]:
        return _without_reading(self._ask(Inconsistency())) if len(self._policy.log.cases.actions) > 1 else []

    def _contents(self) -> list[Block]:
        return _without_reading(self._ask(Describe()))

    def _circuits(self) -> Iterator[Block]:
        policy, voice = self._policy, self._voice()
        yield note(
            "For readers who know the method. The log is compiled to a circuit (a d-DNNF) whose models are its "
            "distinct cases. The QM (Quine-McCluskey) baseline is a short formula that tells the states in which "
            "an action is the usual one from all other states of the log."
        )
        if (models := policy.compiled.whole.total.models) > _CIRCUIT_CASES and not self._settings["full"]:
            yield note(
                f"With {models:,} distinct cases, both are too large to read, and are left out. "
                "With --full they are worked out all the same."
            )
            return
        whole = policy.condition()
        yield from whole.figure() if self._has_pictures else whole.outline_blocks(15)
        if self._has_pictures and models <= _FEW_CASES:
            for action, answer in self._explained.items():
                if figure := answer.theory.figure():
                    yield Folded(f"The circuit where I {voice.deed(action.label)}", figure)
        if self._settings["baseline"]:
            found = baselines(policy.compiled, list(self._explained), TRUE, 1e6 * self._settings["work"])
            yield from remarks.baselines(voice, list(found))


def _without_reading(answer: Answer) -> list[Block]:
    return [answer.lead, *answer.evidence]
