"""What a word might be put right to: a near spelling, a word of the grammar, or the one name that could fit."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...logic import terms as t
from ..grammar import grammar
from ..scales import ADJECTIVES
from ..words import COMMON, ENGLISH, inflected_like, root, subwords
from .edits import MEANINGFUL, NAMES, OMISSION, PARAPHRASE, SLIP, STAND_IN, SYNONYM, Draft, Edit
from .resemblances import resemblances
from .thesaurus import PARAPHRASES, STAND_INS

_MOST_SPELLINGS = 4
_LONGEST_WORD = 200
_FEW_ACTIONS = 8
_AFTER_VERBS = frozenset(["?", "at", "during", "for", "if", "in", "on", "when", "while", "with"])


def replacements(draft: Draft) -> Iterator[Edit]:
    edits = list(_suggested(draft))
    yield from edits
    for first in sorted(draft.unknown - {edit.first for edit in edits if edit.cost < STAND_IN}):
        yield from _unknown_action(draft, first)


def _suggested(draft: Draft) -> Iterator[Edit]:
    """Those for which the words themselves give some reason."""
    yield from resemblances(draft)
    for first, last in draft.lattice.unknown_stretches():
        if last == first + 1 and root(draft.words[first]) in draft.having and draft.words[first].isalpha():
            continue  # a word of a name is no slip
        yield from sorted(_spellings(draft, first, last), key=lambda edit: edit.cost)[:_MOST_SPELLINGS]
        yield from _halves(draft, first, last)
        yield from (draft.edit(first, last, text, SLIP + 1) for text in draft.lattice.longer_names(first, last)[:3])
        if last == first + 1 and draft.words[first].isalpha():
            yield from (draft.edit(first, last, text, STAND_IN + 0.4, is_rough=True) for text in _only_names(draft))
    for first in range(len(draft.words)):
        yield from _grammar_words(draft, first)
    yield from _vague(draft)


def _vague(draft: Draft) -> Iterator[Edit]:
    """An adjective may say that a column is high or low: "when it is hot"."""
    for edge in draft.lattice.edges:
        if edge.symbol == "SCALE" and isinstance(edge.value.term, t.Column):
            text = f"{'high' if edge.value.is_high else 'low'} {edge.value.term.name}"
            yield draft.edit(edge.start, edge.end, text, SYNONYM, is_rough=True)


def _unknown_action(draft: Draft, first: int) -> Iterator[Edit]:
    """An unknown verb without an object, in a question that names no action, is one of a few actions."""
    actions, edges = draft.vocabulary.steps.action.names, draft.lattice.edges
    if len(actions) > _FEW_ACTIONS or any(edge.symbol == "ACTION" for edge in edges):
        return
    after = draft.words[first + 1 : first + 2] or ["?"]
    if draft.follows_subject(first) and after[0] in _AFTER_VERBS and not draft.words[first].endswith("ly"):
        yield from (draft.edit(first, first + 1, name, OMISSION + 0.3, is_rough=True) for name in actions)


def _grammar_words(draft: Draft, first: int) -> Iterator[Edit]:
    word = draft.words[first]
    for last, key in draft.phrases(first):
        cost = PARAPHRASE + draft.reluctance(first, last) - 0.3 * (last - first - 1)
        for text in PARAPHRASES.get(key, ()):
            yield draft.edit(first, last, inflected_like(text, word), cost, is_rough=word in COMMON)
    if word.isalpha() and word not in COMMON and draft.worth[first] < MEANINGFUL:
        cost = STAND_IN + 2 * draft.reluctance(first, first + 1)
        for rank, text in enumerate(STAND_INS):
            yield draft.edit(first, first + 1, text, cost + 0.02 * rank, is_rough=True)


def _halves(draft: Draft, first: int, last: int) -> Iterator[Edit]:
    """Two words that were written as one: "uptrend", "howmany"."""
    typed = draft.lattice.typed(first, last).lower()[:_LONGEST_WORD]
    for cut in range(2, len(typed) - 1):
        halves = typed[:cut], typed[cut:]
        if all(root(half) in draft.having for half in halves):
            yield draft.edit(first, last, " ".join(halves), SYNONYM)
        elif all(root(half) in draft.having or half in grammar().words for half in halves):
            yield draft.edit(first, last, " ".join(halves), PARAPHRASE if halves[0] in COMMON else STAND_IN)


def _only_names(draft: Draft) -> list[str]:
    """The action, the flag and the number that the question does not name, of each kind that has just one such."""
    named = [edge.value for edge in draft.lattice.edges if edge.symbol in NAMES]
    numeric = set(draft.vocabulary.numeric)
    kinds: dict[str, list[str]] = defaultdict(list)
    for name in draft.vocabulary.entries:
        is_possible = name.symbol in ("ACTION", "FLAG") or name.text in numeric
        if is_possible and not name.is_phrase and len(kinds[name.symbol]) < 2 and name.value not in named:
            kinds[name.symbol].append(name.text)
    return [texts[0] for texts in kinds.values() if len(texts) == 1]


def _spellings(draft: Draft, first: int, last: int) -> Iterator[Edit]:
    typed = draft.lattice.typed(first, last).lower()[:_LONGEST_WORD]
    known = {entry.text.lower(): entry.text for entry in draft.vocabulary.entries}
    most = 1 if len(typed) < 5 else 2 + len(typed) // 12
    if not typed.isalpha():
        near = process.extract(typed, list(known), scorer=OSA.distance, score_cutoff=most)
        yield from (draft.edit(first, last, known[text], distance) for text, distance, _ in near)
        return
    own = sorted({word for text in known.values() for word in subwords(text)} | draft.vocabulary.noun_words)
    general = {*grammar().words, *COMMON, *ADJECTIVES, *ENGLISH["spellings"], *ENGLISH["nouns"]["agent"].split()}
    for word in (*own, *sorted(general)):
        known.setdefault(word, word)
        known.setdefault(inflected_like(word, typed), inflected_like(word, typed))
    for word, distance, _ in process.extract(typed, list(known), scorer=OSA.distance, score_cutoff=most, limit=12):
        is_familiar = word in COMMON or root(word) in draft.having
        if word != f"un{typed}" and typed != f"un{word}":
            yield draft.edit(first, last, known[word], _unlikeness(typed, word, distance, is_familiar))
    stems = {root(word): word for word in own if len(root(word)) > 4}  # "resusitation" for `resuscitate`
    for stem, _, _ in process.extract(root(typed), list(stems), scorer=OSA.distance, score_cutoff=1, limit=2):
        yield draft.edit(first, last, stems[stem], SLIP + 0.3, is_rough=True)


def _unlikeness(typed: str, word: str, distance: float, is_familiar: bool) -> float:
    """People drop, double and swap letters more often than they write a wrong one, and seldom miss the first."""
    cost = SLIP + (distance - 1) * 6 / len(typed)
    if not (set(typed) <= set(word) or (set(word) <= set(typed) and len(word) > 3) or len(typed) > 6):
        cost += 1.2
    if word[0] != typed[0]:
        return cost + (1 if is_familiar else 2)
    return cost + (0 if is_familiar else 0.2)
