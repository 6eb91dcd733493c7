"""What the explorer's page is told: the log, and counts, circuits and answers under some assumptions."""

import copy
import secrets
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple

from ...engine.queries.audit import Audited
from ...errors import QuestionError
from ...language.suggestions import completions, examples
from ...logic.formulas import TRUE, Compare, Do, Formula, Is, conjoin
from ...logic.queries import Trace
from ...logic.terms import EPISODE, STEP
from ...policy import Policy
from ...render.blocks import Block, Heading, explorer_address, linked, percent, plain, printable
from ...render.html import inline, to_html
from ...render.summary import size
from ...render.voice import Voice, assumable, note, out_of, series
from ...theory import Theory
from ..conversation import Conversation

Json = dict[str, Any]
_THREADS = 32  # conversations that can still be followed up
_COMPLETIONS, _COMPLETED_CHARACTERS = 12, 2_000
_OPENERS = ("What can you do?", "Is anything unusual?")
_HOW_TO_SEE_MORE = "a click here"


class Assumed(NamedTuple):
    """Each is the name of a fluent or an action, or any condition in words."""

    true: tuple[str, ...]
    false: tuple[str, ...]


class Views:
    def __init__(self, policy: Policy, settings: Mapping[str, Any]) -> None:
        self._policy, self._settings = policy, settings
        self._theory = lru_cache(maxsize=8)(self._conditioned)
        self._threads: dict[str, Conversation] = {}
        self._lock = Lock()
        cases = policy.log.cases
        self._listed: list[Formula] = [*cases.fluents, *map(Do.one, cases.actions)]

    def log(self) -> Json:
        policy, cases = self._policy, self._policy.log.cases
        entries = []
        for index, (atom, name) in enumerate(zip(self._listed, policy.compiled.names, strict=True)):
            label = policy.phrasing.action(atom.label) if isinstance(atom, Do) else policy.phrasing.formula(atom)
            entries.append({"index": index, "name": name, "text": plain(label), "html": inline(label)})
        fluents, steps = len(cases.fluents), policy.compiled.whole.steps
        return {
            "name": printable(policy.steps.origin.name),
            "size": size(policy.log),
            "fluents": entries[:fluents],
            "actions": sorted(entries[fluents:], key=lambda entry: -steps[entry["index"]]),
            "has_thresholds": any(isinstance(fluent, Compare) for fluent in cases.fluents),
            "examples": list(dict.fromkeys([*_OPENERS, *examples(policy.parser)])),
        }

    def likelihoods(self, assumed: Assumed) -> Json:
        """For each entry of the lists, its count, its share, and the share in words."""
        policy, theory = self._policy, self._theory(assumed)
        compiled = policy.compiled.including(theory.given)
        tally = compiled.tally(theory.given)
        summary = "Never observed"
        if tally.total.models:
            summary = out_of(tally.total, compiled.whole.total)
        if not policy.compiled.encoding.is_observed_only:
            summary += f". The theory allows {theory.models:,} models"
        variable = {name: index for index, name in enumerate(theory.names)}
        listed = [variable[name] for name in policy.compiled.names]
        reply: Json = {"summary": summary, "labels": self._labels(assumed)}
        for by, counts, total in (
            ("steps", tally.steps, tally.total.steps),
            ("cases", tally.models, tally.total.models),
        ):
            reply[by] = [[count, count / max(total, 1), percent(count, total)] for count in counts[listed].tolist()]
        return reply

    def circuit(self, assumed: Assumed, width: int, height: int, toggled: Mapping[str, bool]) -> Json:
        theory = self._theory(assumed)
        if not theory.models:
            return {"note": "No step meets these assumptions."}
        if theory.drawing is None:
            return {"note": "There are too many cases to draw. Assume something to narrow them down."}
        return {"svg": theory.drawing.diagram(theory.drawing.fitting(width, height), toggled).svg()}

    def ask(self, assumed: Assumed, question: str, after: str, in_full: bool) -> Json:
        """`after` names the thread that this continues. A thread never changes, so a question can be put again."""
        if question.startswith(":"):
            raise QuestionError("Commands work in the chat. Here, click a name or a rule to assume it.")
        conversation = copy.copy(self._threads.get(after)) or Conversation(self._policy)
        conversation.settings = {**self._settings, "full": in_full}
        conversation.assumed, conversation.transcript = self._theory(assumed).given, []
        reply, thread = conversation.respond(question), secrets.token_hex(8)
        with self._lock:
            self._threads = dict([*self._threads.items(), (thread, conversation)][-_THREADS:])
        if reply.answer is None:
            reason = printable(reply.error.partition("\n")[0])
            return {"thread": thread, "error": reason, "suggestions": reply.suggestions}
        blocks = [reply.heading(), *reply.answer.illustrated]
        if isinstance(reply.answer.result, Audited) and reply.answer.result.findings:
            blocks.append(_findings_to_assume(reply.answer.result))
        return {"thread": thread, "html": to_html(blocks, is_live=True)}

    def ending(self, thread: str) -> Json:
        """The baseline may be slow, so it follows its answer."""
        conversation = self._threads.get(thread)
        if conversation is None or conversation.last is None:
            return {"html": ""}
        more = linked(_HOW_TO_SEE_MORE, explorer_address(full="yes"))
        return {"html": to_html(conversation.last.ending(more), is_live=True)}

    def episode(self, name: str, step: int | None, in_full: bool) -> Json:
        """The whole of it, whatever is assumed, after the step that was cited."""
        policy = self._policy
        scope = Is(EPISODE, name) if policy.steps.episodes.are_marked else TRUE
        whole = policy.answer(Trace(scope), full=in_full)
        title = f"Episode {printable(name)}" if policy.steps.episodes.are_marked else "The log"
        blocks: list[Block] = [whole.lead, *whole.pictures, *whole.evidence]
        cited = {}
        if step is not None:
            one = policy.answer(Trace(conjoin(scope, Compare(STEP, "=", step))), full=in_full)
            blocks = [one.lead, *one.pictures, *one.evidence, whole.lead, *whole.evidence]
            cited = {"step": step}
        more = linked(_HOW_TO_SEE_MORE, explorer_address(episode=name, full="yes", **cited))
        return {"html": to_html([Heading(title), *blocks, *whole.ending(more)], is_live=True)}

    def completions(self, text: str) -> Json:
        found = completions(self._policy.parser, text[:_COMPLETED_CHARACTERS])
        return {"completions": list(islice(found, _COMPLETIONS))}

    def _conditioned(self, assumed: Assumed) -> Theory:
        return self._policy.condition(assumed.true, assumed.false)

    def _labels(self, assumed: Assumed) -> dict[str, str]:
        voice = Voice(self._policy.steps, self._policy.glossary)
        singles = {name: Assumed((name,), ()) for name in assumed.true}
        singles |= {name: Assumed((), (name,)) for name in assumed.false}
        return {name: inline(voice.condition(self._conditioned(one).given)) for name, one in singles.items()}


def _findings_to_assume(audited: Audited) -> Block:
    choices = [
        assumable(f"finding {number}", conjoin(finding.query.scope, finding.query.subject))
        for number, finding in enumerate(audited.findings, 1)
    ]
    return note(f"Look only at the steps of {series(choices, last='or')}.")
