"""What might be left out. Talk around a question goes cheaply, and within it each word costs what it tells."""

from collections.abc import Iterator

from .edits import ASIDE, OMISSION, ORDINARY, PAUSES, SUGGESTIVE, WH_WORDS, Draft, Edit
from .thesaurus import OPENERS

_LONGEST = 8
_MOST_LOSS = 4.5  # past this, a longer aside costs only a little more
_ASKING = 2.0  # besides, for an aside that may be the question itself


def omissions(draft: Draft) -> Iterator[Edit]:
    size, chunk = len(draft.words), draft.lattice.chunk
    for first in range(size):
        for last in range(first + 1, min(first + _LONGEST, size) + 1):
            if chunk(first)[0] == first and chunk(last - 1)[1] == last:
                is_adverb = last == first + 1 and first in draft.unknown and draft.words[first].endswith("ly")
                yield draft.edit(first, last, "", OMISSION + sum(draft.worth[first:last]), is_rough=not is_adverb)


def asides(draft: Draft) -> Iterator[Edit]:
    words, tokens, size = draft.words, draft.lattice.tokens, len(draft.words)
    pauses = [at for at in range(size - 1) if words[at] in PAUSES and tokens[at].end < tokens[at + 1].start]
    for start in range(1, size):
        if start - 1 in pauses or words[start] in (*OPENERS, "i"):
            yield _aside(draft, 0, start, words[start - 1])
    for at in pauses:
        first, last = at + 1 if words[at] in "?." else at, size - 1 if words[-1] == "?" else size
        if first < last:
            yield _aside(draft, first, last, words[at])


def _aside(draft: Draft, first: int, last: int, border: str) -> Edit:
    """The more firmly it is set off, the more it may name without being a part of the question."""
    share = 0.3 if border in ".?!" else 0.5 if border in PAUSES else 0.9
    worths = draft.worth[first:last]
    loss = sum(worth if worth > SUGGESTIVE else ORDINARY if worth > ORDINARY else 0.1 for worth in worths)
    is_asking = draft.words[first] in WH_WORDS or (first == 0 and border == "?")
    loss = min(share * loss, _MOST_LOSS + 0.1 * share * loss)
    return draft.edit(first, last, "", ASIDE + loss + (_ASKING if is_asking else 0))
