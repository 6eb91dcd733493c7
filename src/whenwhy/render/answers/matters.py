"""What matters, and whether one thing does."""

from collections.abc import Iterator, Sequence

from ...engine.queries.matters import Rate, Result
from ...engine.queries.outcomes import Outcomes
from ...engine.statistics.effects import Effect
from ...engine.statistics.influence import Follower, Influences
from ...logic.formulas import Do, Formula, negate, unsigned
from ...logic.queries import Matters
from ...logic.terms import Term, Whether
from ..blocks import Block, Share, Table, percent
from ..data import Data, formula, one_or_many
from ..evidence import Row, titled
from ..voice import Voice, counted, lead, note, sentence, series, yes_or_no
from . import outcomes

_SHOWN = 8


def prose(query: Matters, result: Result | Outcomes, voice: Voice) -> Iterator[Block]:
    if isinstance(result, Outcomes):
        yield from outcomes.prose(result, voice, _verdict(query, result))
    elif not result.has_choice:
        yield lead(f"{yes_or_no(_verdict(query, result))}Nothing matters{voice.there}: {_fixed(query, result, voice)}.")
    elif result.asked is not None:
        yield from _one_term(query, result, result.asked, voice)
    elif query.expects:
        yield from _all_columns(query, result, voice)
    else:
        yield from _ignored(query, result, voice)


def data(query: Matters, result: Result | Outcomes, voice: Voice) -> Data:
    if isinstance(result, Outcomes):
        return outcomes.data(result, _verdict(query, result)) | {"value": outcomes.first_name(result)}
    ranking, value = ranking_data(result.found), None
    if result.asked is None and query.expects:
        value = next(iter(ranking or map(outcomes.name_of_term, result.found.enough)), None)
    elif result.asked is None:
        value = one_or_many(map(outcomes.name_of_term, _unused(result)))
    found: Data = {"verdict": _verdict(query, result), "value": value, "ranking": ranking}
    if result.asked is not None and (query.subject is None or isinstance(unsigned(query.subject), Do)):
        found["fluent"] = (
            formula(result.asked.formula) if isinstance(result.asked, Whether) else outcomes.name_of_term(result.asked)
        )
    return found


def ranking_data(found: Influences) -> dict[str, float]:
    return {outcomes.name_of_term(influence.term): round(influence.share, 6) for influence in found.ranking}


def ranking_table(voice: Voice, found: Influences, deeds: Sequence[str], limit: int = _SHOWN) -> Iterator[Block]:
    """`deeds` names the outcomes."""
    if not found.ranking:
        return
    shown = voice.shown(found.ranking, limit)
    rows: list[Row] = [
        [voice.term(influence.term), Share(influence.share, 1, True, False), _lean(voice, influence.effect, deeds)]
        for influence in shown
    ]
    yield Table([titled("column", len(shown), len(found.ranking)), "tells", "clearest sign"], rows)
    meaning = "A column tells that share of the uncertainty about my choice"
    if len(found.ranking) == 1:
        yield note(f"{meaning}.")
    else:
        together = "they settle it" if found.is_exact else f"they tell about {percent(min(found.explained, 0.99), 1)}"
        yield note(f"{meaning}, beyond what the others tell. Together {together}.")


def _verdict(query: Matters, result: Result | Outcomes) -> bool | None:
    matters = result.differ if isinstance(result, Outcomes) else result.matters
    return None if query.term is None or matters is None else matters == query.expects


def _fixed(query: Matters, result: Result, voice: Voice) -> str:
    if query.subject is None:
        return f"my only action is {voice.action(next(iter(result.extent.scope_actions)))}"
    return voice.claim(query.subject, "always" if result.extent.matches.steps else "never")


def _choice(query: Matters, voice: Voice) -> str:
    return ("my action" if query.subject is None else f"whether {voice.clause(query.subject)}") + voice.there


def _deeds(query: Matters, result: Result, voice: Voice) -> list[str]:
    if query.subject is None:
        return list(map(voice.action, result.outcomes.names))
    return ["", voice.action(query.subject.label) if isinstance(query.subject, Do) else "it"]


def _lean(voice: Voice, effect: Effect | None, deeds: Sequence[str]) -> str:
    if effect is None or effect.is_mixed:
        return "depends on the others"
    return f"more {deeds[effect.outcome]} when {voice.rule([_favouring(effect)])}"


def _favouring(effect: Effect) -> Formula:
    return effect.condition if effect.shift > 0 else negate(effect.condition)


def _topics(voice: Voice, terms: Sequence[Term], limit: int = 5, last: str = "and") -> str:
    return voice.listed(list(map(voice.topic, terms)), limit, last)


def _all_columns(query: Matters, result: Result, voice: Voice) -> Iterator[Block]:
    found, choice = result.found, _choice(query, voice)
    if not found.ranking:
        yield lead(_no_pattern(result, choice, voice))
        return
    first, *rest = (voice.topic(influence.term) for influence in found.ranking)
    if rest:
        yield lead(f"What matters most for {choice} is {first}, then {series(rest[:2])}.")
    else:
        yield lead(f"What matters for {choice} is {first}{', which settles it' if found.is_exact else ''}.")
    yield from ranking_table(voice, found, _deeds(query, result, voice))
    yield from _followers(voice, found.followers)
    if unused := _unrelated(result):
        yield note(f"I found no sign that {_topics(voice, unused, last='or')} adds anything.")


def _no_pattern(result: Result, choice: str, voice: Voice) -> str:
    if enough := result.found.enough:
        said = f"{_topics(voice, enough)} {'is' if len(enough) == 1 else 'are'} enough to tell {choice}"
        return f"In these {counted(result.extent.scope.steps, 'step')}, {said}, but that could be chance."
    return f"I found no reliable pattern: no column tells more than chance about {choice}."


def _followers(voice: Voice, followers: Sequence[Follower]) -> Iterator[Block]:
    swaps = [follower for follower in followers if follower.is_interchangeable]
    pairs = [f"{voice.term(follower.term)} with {voice.term(follower.leader)}" for follower in swaps]
    said = [f"Interchangeable here: {voice.listed(pairs, 3)}."] if pairs else []
    if rest := [follower.term for follower in followers if not follower.is_interchangeable]:
        said.append(f"Related to my choice, but adding nothing to the columns that matter: {_topics(voice, rest)}.")
    if said:
        yield note(" ".join(said))


def _unused(result: Result) -> list[Term]:
    return [term for term in result.columns if result.found.verdict_on(term) is False]


def _unrelated(result: Result) -> list[Term]:
    followers = {follower.term for follower in result.found.followers}
    return [term for term in _unused(result) if term not in followers]


def _ignored(query: Matters, result: Result, voice: Voice) -> Iterator[Block]:
    found, choice = result.found, _choice(query, voice)
    if not found.ranking:
        yield lead(_no_pattern(result, choice, voice))
    elif unused := _unused(result):
        yield lead(f"I found no sign that {_topics(voice, unused, _SHOWN, 'or')} matters for {choice}, given the rest.")
    else:
        yield lead(f"I ignore no column that varies: each may matter for {choice}.")
    yield from ranking_table(voice, found, _deeds(query, result, voice))
    yield from _followers(voice, found.followers)
    if found.constant:
        yield note(f"The log cannot tell for {_topics(voice, found.constant)}, which did not vary.")


def _one_term(query: Matters, result: Result, term: Term, voice: Voice) -> Iterator[Block]:
    found, topic, choice = result.found, voice.topic(term), _choice(query, voice)
    answer = yes_or_no(_verdict(query, result))
    terms = [influence.term for influence in found.ranking]
    if term not in terms:
        yield lead(answer + sentence(_why_not(voice, result, term, choice)))
        if found.is_down_to_runs and not found.is_exact:
            yield note("Plain counts suggest a link, but the steps come in runs or episodes, and chance could do that.")
        return
    influence = found.ranking[terms.index(term)]
    subject = query.subject or Do.one(result.outcomes.names[influence.effect.outcome if influence.effect else 0])
    how = direction(voice, influence.effect, subject, len(terms) > 1)
    yield lead(answer + sentence(f"{topic} matters for {choice}{how}."))
    yield from _rates(voice, subject, result.rates)
    size = f"It tells {percent(influence.share, 1)} of the uncertainty about my choice"
    if len(terms) > 1:
        size += f" beyond what the others tell, which ranks it {terms.index(term) + 1} of the {len(terms)} that matter"
    yield note(f"{size}.")
    if result.is_where_known:
        yield note(f"That leaves out the steps where {topic} is missing, which matters too.")
    yield from _followers(voice, [one for one in found.followers if one.leader == term and one.is_interchangeable])


def direction(voice: Voice, effect: Effect | None, subject: Formula, has_others: bool) -> str:
    """How a sentence goes on to say which way something matters, and by how much."""
    if effect is None or effect.is_mixed:
        return ", though which way depends on the other columns"
    points = round(100 * abs(effect.shift))
    size = counted(points, "percentage point") if points else "under one percentage point"
    alike = "other things being equal, " if has_others else ""
    return f": {alike}{voice.clause(subject)} more often when {voice.rule([_favouring(effect)])}, by {size}"


def _why_not(voice: Voice, result: Result, term: Term, choice: str) -> str:
    """What there is to say of a term that is not in the ranking."""
    found, topic = result.found, voice.topic(term)
    follower, ranked = found.follower_of(term), _topics(voice, [influence.term for influence in found.ranking], 3)
    if term in found.constant:
        return f"the log cannot tell: {topic} does not vary{voice.there}."
    if term in found.enough:
        return f"in this log it takes {topic} to tell {choice}, but that could be chance."
    if follower:
        leader = voice.topic(follower.leader)
        if follower.is_copy:
            return f"{topic} matters for {choice}, but it is interchangeable with {leader}: each settles the other."
        if follower.is_interchangeable:
            return f"the log cannot tell: {topic} and {leader} are interchangeable, and either tells {choice}."
        return f"{topic} goes with {choice}, but adds nothing to {ranked}. It is closest to {leader}."
    if found.is_exact:
        return f"{topic} adds nothing: {choice} is settled by {ranked}."
    given = f", given {ranked}" if ranked else ""
    sample = "a sample of " if found.searched_steps < result.extent.scope.steps - result.extent.undecided_steps else ""
    return (
        f"in {sample}{counted(found.searched_steps, 'step')} I found no sign that {topic} matters for {choice}{given}."
    )


def _rates(voice: Voice, subject: Formula, rates: Sequence[Rate]) -> Iterator[Block]:
    if shown := voice.shown(rates, _SHOWN):
        rows: list[Row] = [
            [voice.condition(rate.condition), rate.of, Share(rate.steps, rate.of, has_bar=True)] for rate in shown
        ]
        yield Table([titled("when", len(shown), len(rates)), "steps", voice.clause(subject)], rows)
