"""The prose of each kind of answer: the direct answer first, then its evidence."""

from collections.abc import Callable, Iterator

from ..circuit.compiled import Counts
from ..engine.findings import Explanation, Findings
from ..language.question import Actions
from .blocks import Block, Paragraph, Share, Table, named, percent
from .evidence import Evidence
from .wording import counted, out_of, series

Prose = Iterator[str | Block]  # the direct answer, then blocks


def body(evidence: Evidence) -> list[Block]:
    found = evidence.found
    is_unseen = found.given is not None and not found.scope.models
    lead, *rest = (_never_observed if is_unseen else _KINDS[found.question.kind])(evidence)
    taken = "" if found.taken is None else f"At that step my action was {evidence.wording.action(found.taken)}. "
    blocks = [block for block in rest if not isinstance(block, str)]
    return [Paragraph(f"{_verdict(found)}{taken}{lead}", "lead"), *evidence.notes(), *blocks, *evidence.allowed()]


def _verdict(found: Findings) -> str:
    """A bare yes or no would mislead after a negative question, or about when a thing that is never done is done."""
    is_vacuous = found.question.kind == "only" and not found.overall.models
    if found.verdict is None or found.question.is_inverted or is_vacuous:
        return ""
    return "Yes. " if found.verdict else "No. "


def _subject(evidence: Evidence) -> str:
    action = evidence.found.question.action
    return evidence.wording.deed(action) if action else ""


def _never_observed(evidence: Evidence) -> Prose:
    found = evidence.found
    part = found.reason.facts if found.reason else ()
    facts = [evidence.wording.formula(fact, nested=len(part) > 1) for fact in part]
    cause = f"{series(facts)} never {'holds' if len(facts) == 1 else 'hold together'} in this log"
    yield f"I never observed that, so I cannot say: {cause}."
    yield from evidence.cases(
        "The nearest observed states, which do not meet the condition", found.cases, differences=True
    )


def _never_done(evidence: Evidence) -> Prose:
    found, deed = evidence.found, _subject(evidence)
    if not found.overall.models:
        yield f"I never {deed}: I did not do it in any of the log's {counted(found.total.steps, 'step')}."
    else:
        elsewhere = f"I do it elsewhere, in {out_of(found.overall, found.total)}."
        yield f"I never {deed} there, in {counted(found.scope.steps, 'step')}. {elsewhere}"
    if evidence.there:
        yield Paragraph("What I do there instead:")
        yield from evidence.actions(found.scope_actions)


def _rule_sentence(evidence: Evidence, explanation: Explanation) -> str:
    rules, deed, is_negative = explanation.rules, _subject(evidence), explanation.is_negative
    claim = f"I {'do not ' * is_negative}{deed}"
    if not rules:
        return f"I found no reliable pattern: no short rule tells better than chance when {claim}."
    best = evidence.wording.all_of(rules[0].literals)
    opening = "Given that, " if evidence.there else ""
    if explanation.is_exact:
        return f"{opening}{claim} exactly when {best if len(rules) == 1 else f'one of these {len(rules)} rules holds'}."
    is_usual = (2 * rules[0].steps > rules[0].of) != is_negative
    tendency = f"I {'tend' if is_usual else 'am likelier'} {'not ' * is_negative}to {deed}"
    return f"{opening}{tendency} when {best}{', among other times' * (len(rules) > 1)}; that is not exact."


def _when(evidence: Evidence) -> Prose:
    found, deed, there = evidence.found, _subject(evidence), evidence.there
    (explanation,) = found.explanations
    is_negative = explanation.is_negative
    done = Counts(*(a - b for a, b in zip(found.scope, found.matches, strict=True))) if is_negative else found.matches
    if not done.models and not is_negative:
        yield from _never_done(evidence)
        return
    if not done.models or done == found.scope:
        yield f"I {'always' if done.models else 'never'} {deed}{there}: {out_of(done, found.scope)}."
    else:
        extent = f"I {'do something else' if is_negative else 'do it'} in {out_of(found.matches, found.scope)}{there}"
        yield f"{_rule_sentence(evidence, explanation)} {extent}."
    yield from evidence.rules(explanation)
    yield from evidence.twins()
    yield from evidence.mixed()
    if is_negative and found.actions:
        yield Paragraph("What I do instead:")
        yield from evidence.actions(found.actions)
    yield from evidence.constants("then")
    yield from evidence.fluents()


def _deciders(evidence: Evidence) -> str:
    """What decides between actions: the fluents that the rules use, most telling first."""
    found, wording = evidence.found, evidence.wording
    used = {
        lit if isinstance(lit, str) else lit[1] for e in found.explanations for rule in e.rules for lit in rule.literals
    }
    topics = list(dict.fromkeys(wording.topic(fluent) for fluent, _ in found.ranking if fluent in used))
    topics += [topic for topic in dict.fromkeys(map(wording.topic, sorted(used))) if topic not in topics]
    is_whole = len(topics) <= 3 and all(explanation.is_exact for explanation in found.explanations)
    return f"It depends {'on' if is_whole else 'above all on'} {series(topics[:3])}." if topics else ""


def _what(evidence: Evidence) -> Prose:
    found, there = evidence.found, evidence.there
    name, counts = next(iter(found.actions.items()))
    deed = evidence.wording.deed(Actions.one(name))
    whole = f"The log has {counted(found.total.steps, 'step')} ({counted(found.total.models, 'distinct case')})."
    extent = f"I was there in {out_of(found.scope, found.total)}." if there else whole
    if len(found.actions) == 1:
        yield f"I always {deed}{there}. {extent}"
    else:
        deciders = _deciders(evidence) or "I found no reliable pattern that decides between my actions."
        is_settled = len(found.actions) <= 3 and all(explanation.is_exact for explanation in found.explanations)
        usual = (
            f"Mostly I {deed}{there}. "
            if 2 * counts.steps > found.scope.steps
            else f"I take {len(found.actions):,} actions{there}. "
        )
        yield f"{usual * (not is_settled)}{deciders} {extent}"
        yield from evidence.actions(found.actions, found.explanations)
    yield from evidence.twins()
    yield from evidence.mixed()
    yield from evidence.constants("there" if there else "in the log")
    yield from evidence.fluents()


def _what_not(evidence: Evidence) -> Prose:
    found, wording = evidence.found, evidence.wording
    elsewhere = [wording.action(name) for name in found.never_done if name in wording.log.action_index]
    unused = [wording.action(name) for name in found.never_done if name not in wording.log.action_index]
    extent = f"{evidence.there} ({counted(found.scope.steps, 'step')})"
    if names := series(elsewhere, evidence.most(8, len(elsewhere)), "or"):
        yield f"I never choose {names}{extent}, though I do elsewhere."
    else:
        yield f"I take every one of my actions{extent}."
    if unused:
        yield Paragraph(f"Declared, but never done at all: {evidence.listed(unused, 8)}.")


def _why(evidence: Evidence) -> Prose:
    found, deed, there, wording = evidence.found, _subject(evidence), evidence.there, evidence.wording
    expects_it = found.question.kind == "why"
    reason = found.reason
    if not found.overall.models:
        yield from _never_done(evidence)
        return
    if found.explanations:
        (explanation,) = found.explanations
        extent = out_of(found.matches, found.scope)
        opening = (
            f"{'That alone does not settle it: ' * bool(there)}I {deed}{there} in {extent}"
            if expects_it
            else f"Sometimes I did: in {extent}{there}"
        )
        yield f"{opening}. {_rule_sentence(evidence, explanation)}"
        yield from evidence.rules(explanation)
        yield from evidence.twins()
        yield from evidence.mixed()
        yield Paragraph(f"What I do{there}:")
        yield from evidence.actions(found.scope_actions)
        return
    is_done = found.matches.models > 0
    contrary = f"I did, every time I was there ({counted(found.scope.steps, 'step')}). " if is_done else "I did not. "
    correction = "" if is_done == expects_it else contrary
    if reason is None:
        claim = f"I {'always' if is_done else 'never'} {deed} there ({counted(found.scope.steps, 'step')})"
        yield f"{correction}{claim}, but no one set of facts accounts for all of those steps."
    elif not reason.facts:
        yield f"{correction}I {deed} in every step of the log, whatever holds."
    else:
        facts = wording.all_of(reason.facts, evidence.most(6, len(reason.facts)))
        pattern = f"I always {deed} when {facts}" if is_done else f"I never {deed} when {facts}"
        yield f"{correction}{pattern}. That holds there, and in {out_of(reason.counts, found.total)} of the log."
        smallest = (
            "No fewer facts of that situation would do."
            if reason.is_smallest
            else "Each of those facts is needed, though a smaller set may exist."
        )
        if len(reason.facts) > 1:
            yield Paragraph(smallest, "note")
    yield from evidence.twins()
    if not is_done:
        yield Paragraph("What I do there instead:")
        yield from evidence.actions(found.scope_actions)
        yield from evidence.cases(f"The nearest observed states where I {deed}", found.cases, differences=True)


def _compare(evidence: Evidence) -> Prose:
    found, wording = evidence.found, evidence.wording
    one, other = found.explanations
    steps = [
        sum(c.steps for name, c in found.scope_actions.items() if name in set(e.action.names)) for e in (one, other)
    ]
    rates = series(
        [f"{wording.deed(e.action)} in {counted(n, 'step')}" for e, n in zip((one, other), steps, strict=True)]
    )
    if not all(steps):
        yield f"I {rates}{evidence.there}, so there is nothing to weigh against each other."
        return
    deciders = _deciders(evidence) or "I found no reliable pattern that separates them."
    yield f"{deciders} {'There, ' * bool(evidence.there)}I {rates}."
    for explanation, rival in ((one, other), (other, one)):
        if explanation.rules:
            deed = wording.deed(explanation.action)
            is_tabled = not explanation.is_exact or len(explanation.rules) > 1
            condition = ":" if is_tabled else f" {wording.all_of(explanation.rules[0].literals)}."
            yield Paragraph(
                f"Of the two, I {deed} exactly when{condition}"
                if explanation.is_exact
                else f"Of the two, I tend to {deed} when:"
            )
            yield from evidence.rules(explanation, rival.action)
    yield from evidence.twins()
    yield from evidence.mixed()
    if any(explanation.rules for explanation in found.explanations):
        yield from _ranking(evidence, 3)


def _rate(evidence: Evidence, extent: str = "") -> str:
    """The subject of the question as a claim: "I sometimes do X", "F never holds"."""
    question, adverb = evidence.found.question, f"{extent} " if extent else ""
    if question.action and question.kind.endswith("_not"):
        return f"I do something other than {evidence.wording.action(question.action.label)}"
    if question.fluent is None:
        return f"I {adverb}{_subject(evidence)}"
    if isinstance(question.fluent, str) and question.fluent not in evidence.wording.glossary.fluents:
        return f"{evidence.wording.literal(question.fluent)} {adverb}holds"
    return f"It is {adverb}true that {evidence.wording.formula(question.fluent, nested=True)}"


def _how_often(evidence: Evidence) -> Prose:
    found = evidence.found
    share = percent(found.matches.steps, found.scope.steps)
    overall = f" Over the whole log it is {percent(found.overall.steps, found.total.steps)}." * bool(evidence.there)
    yield f"{_rate(evidence)} in {share} of steps{evidence.there}: {out_of(found.matches, found.scope)}.{overall}"
    if evidence.there:
        pairs = (("there", found.matches, found.scope), ("whole log", found.overall, found.total))
        yield Table(
            ["", "steps", "cases"],
            [[place, Share(a.steps, b.steps, True), Share(a.models, b.models)] for place, a, b in pairs],
        )


def _yes_or_no(evidence: Evidence) -> Prose:
    found, there, kind = evidence.found, evidence.there, evidence.found.question.kind
    matching, against = counted(found.matches.steps, "step"), counted(found.exception_steps, "step")
    if found.verdict is None:
        opening = "" if found.question.is_inverted else "I cannot tell. "
        unknown = counted(found.unproven_steps, "step")
        yield f"{opening}That is so in {matching} and no step goes against it, but a value is missing in {unknown}."
    elif kind == "only" and not found.overall.models:
        yield f"I never {_subject(evidence)} at all."
    elif kind == "only":
        place = f"only there ({matching})" if found.verdict else f"in {against} elsewhere, and in {matching} there"
        yield f"I {_subject(evidence)} {place}."
    else:
        extent = "never" if not found.matches.models else "always" if found.matches == found.scope else "sometimes"
        exceptions = f", but not in {against}" * (kind == "always" and extent == "sometimes")
        yield f"{_rate(evidence, extent)}{there}: in {out_of(found.matches, found.scope)}{exceptions}."
    yield from evidence.cases("Counterexamples" if found.exception_steps else "For example", found.cases)
    if kind == "ever" and there and found.question.action and not found.matches.models:
        yield Paragraph("What I do there instead:")
        yield from evidence.actions(found.scope_actions)


def _evidence(evidence: Evidence) -> Prose:
    found, question = evidence.found, evidence.found.question
    if question.action or question.fluent:
        yield f"{_rate(evidence)}{evidence.there} in {out_of(found.matches, found.scope)}."
    else:
        yield f"That covers {out_of(found.scope, found.total)}."
    evidence.is_cut |= len(found.cases) < found.matches.models
    yield from evidence.cases(
        "The cases" if len(found.cases) == found.matches.models else "The most frequent cases", found.cases
    )


def _ranking(evidence: Evidence, limit: int) -> Iterator[Block]:
    if ranking := evidence.found.ranking:
        shown = ranking[: evidence.most(limit, len(ranking))]
        title = "fluent" if len(shown) == len(ranking) else f"fluent ({len(shown)} of {len(ranking):,})"
        yield Table(
            [title, "tells"], [[evidence.wording.literal(name), Share(share, 1, True, False)] for name, share in shown]
        )
        yield Paragraph("That is the share of the uncertainty about my choice that the fluent alone removes.", "note")


def _worth(evidence: Evidence) -> str:
    """Whether one fluent, or the best test of one column, matters."""
    found, wording, column = evidence.found, evidence.wording, evidence.found.question.column
    subject = named(wording.column(column)) if column else wording.topic(str(found.question.fluent))
    for place, (fluent, share) in enumerate(found.ranking, 1):
        if fluent == found.question.fluent or wording.log.column_of(fluent) == column:
            subject = f"whether {wording.literal(fluent)}" if column else subject
            worth = f"removes {percent(share, 1)} of the uncertainty about my action{evidence.there}"
            return f"By itself, knowing {subject} {worth}, which ranks it {place} of {len(found.ranking)}."
    return f"By itself, knowing {subject} tells no more than chance about my action{evidence.there}."


def _overview(evidence: Evidence) -> Prose:
    found, there = evidence.found, evidence.there
    if len(found.actions) == 1:
        yield f"Nothing matters{there}: my only action is {evidence.wording.action(next(iter(found.actions)))}."
    elif found.question.column or found.question.fluent:
        yield _worth(evidence)
    elif not found.ranking:
        yield f"I found no reliable pattern: by itself, no fluent tells more than chance about my action{there}."
    else:
        topics = list(dict.fromkeys(evidence.wording.topic(fluent) for fluent, _ in found.ranking))
        yield f"What tells most about my action{there} is {topics[0]}" + (
            f", then {series(topics[1:3])}." if topics[1:] else "."
        )
    yield from _ranking(evidence, 8)
    yield from evidence.mixed()


def _inconsistent(evidence: Evidence) -> Prose:
    found = evidence.found
    if not found.mixed_states:
        states = counted(found.scope.models, "observed state")
        yield f"I am consistent{evidence.there}: I take just one action in each of {states}."
        return
    share = percent(found.mixed_steps, found.scope.steps)
    states, steps = counted(found.mixed_states, "state"), counted(found.mixed_steps, "step")
    claim = f"In {states}{evidence.there} I take more than one action. That is {steps} ({share})."
    yield claim + evidence.threshold_caveat()
    evidence.is_cut |= len(found.cases) < found.mixed_states
    yield from evidence.cases("Where I most often depart from my usual action", found.cases)


_KINDS: dict[str, Callable[[Evidence], Prose]] = {
    "when": _when,
    "when_not": _when,
    "what": _what,
    "what_not": _what_not,
    "why": _why,
    "why_not": _why,
    "compare": _compare,
    "how_often": _how_often,
    "how_often_not": _how_often,
    "ever": _yes_or_no,
    "always": _yes_or_no,
    "only": _yes_or_no,
    "evidence": _evidence,
    "evidence_not": _evidence,
    "overview": _overview,
    "inconsistent": _inconsistent,
}
