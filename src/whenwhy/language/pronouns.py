"""Words such as "those" and "their" that point at what the last answer was about."""

from typing import NamedTuple

from ..errors import QuestionError
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from .earlier import Earlier
from .lattice import Lattice
from .meanings.builder import Builder
from .meanings.shapes import is_deed, one_step, sometime, tidy, together
from .words import is_inflected, is_plural, plain_forms

_DEMONSTRATIVES = ("those", "these")
_PERSONAL = ("they", "them", "their")
_NOUNS = ("NOUN", "VALUE", "FLAG", "ACTION", "PLURAL")
_RESTRICTING = "with without who whose that which where when in on at from for of under over above below between not"


class Pointer(NamedTuple):
    text: str  # the question as it would be asked of the whole log
    target: f.Formula
    may_be_the_agent: bool

    def narrowed(self, query: q.Query) -> q.Query:
        """ "Why do they fail?" already says who they are."""
        return query if self.target in f.descendants(query) else tidy(q.narrowed(query, self.target))


def pointer(lattice: Lattice, earlier: Earlier) -> Pointer | None:
    episode = _only_episode(earlier)
    if episode and (found := _at_one_episode(lattice, episode)):
        return found
    index = next((at for at in range(len(lattice.tokens)) if _points_outside(lattice, at)), None)
    if index is None:
        return None
    token, unit = lattice.tokens[index], q.unit_of(earlier.query)
    is_a_rate = isinstance(earlier.query, q.Count) and earlier.query.is_share
    target = earlier.among if is_a_rate and earlier.among else _target(earlier.query, Builder(lattice.vocabulary))
    if target is None and token.word != "they":
        raise QuestionError(f"I cannot tell what {token.word!r} stands for. Ask it in full.", lattice.text, token.start)
    if target is None or target == f.TRUE or (token.word == "they" and is_deed(target)):
        return None
    text = lattice.text
    if token.word not in ("they", "their") and _after_its_noun(lattice, index) == index + 1:
        is_a_place = index > 0 and lattice.tokens[index - 1].word in ("in", "among", "for")
        start = lattice.tokens[index - is_a_place].start
        text = f"{text[:start]}{'' if is_a_place else f'the {unit}'}{text[token.end :]}"
    return Pointer(text, target, token.word == "they")


def _only_episode(earlier: Earlier) -> f.Is | None:
    if earlier.episode is not None:
        return f.Is(t.EPISODE, earlier.episode)
    parts = f.conjuncts(q.scope_of(earlier.query))
    return next((part for part in parts if isinstance(part, f.Is) and part.term == t.EPISODE), None)


def _at_one_episode(lattice: Lattice, episode: f.Is) -> Pointer | None:
    """ "Why did it fail?" tells of one episode. "When does it brake?" may be about the agent."""
    if any(edge.symbol == "NAME" for edge in lattice.edges if lattice.vocabulary.is_identifier(edge.value)):
        return None
    words = [token.word for token in lattice.tokens]
    for index, token in enumerate(lattice.tokens):
        end = _after_its_noun(lattice, index)
        if token.word in ("that", "this") and (end > index + 1 or words[end : end + 1] == ["one"]):
            last = lattice.tokens[max(end - 1, index + 1)]
            return Pointer(
                f"{lattice.text[: token.start]}episode {episode.value}{lattice.text[last.end :]}", episode, False
            )
    if {"it", "its"}.isdisjoint(words) or any(edge.value == "episodes" for edge in lattice.edges):
        return None
    return Pointer(lattice.text, episode, may_be_the_agent={"did", "was", "had"}.isdisjoint(words))


def _points_outside(lattice: Lattice, index: int) -> bool:
    """It does not in "those with a refund", nor in "Do customers get their refund?"."""
    words = [token.word for token in lattice.tokens]
    if words[index] in _PERSONAL:
        nouns = (edge for edge in lattice.edges if edge.symbol in _NOUNS and edge.end <= index)
        return not any(is_plural(words[edge.end - 1]) and words[edge.end - 1] != "times" for edge in nouns)
    if words[index] not in _DEMONSTRATIVES or "than" in words[:index]:
        return False
    following, *rest = words[_after_its_noun(lattice, index) :] or [""]
    has_another_verb = any(not {"be", "do", "have", "get"}.isdisjoint(plain_forms(word)) for word in rest)
    is_a_participle = following.endswith("ing") or (is_inflected(following) and following.endswith("ed"))
    return following not in _RESTRICTING.split() and not (is_a_participle and has_another_verb)


def _after_its_noun(lattice: Lattice, index: int) -> int:
    nouns = (edge.end for edge in lattice.edges if edge.symbol == "NOUN" and edge.start == index + 1)
    return max(nouns, default=index + 1)


def _target(query: q.Query, builder: Builder) -> f.Formula | None:
    """None after a ranking, a breakdown or a claim about all, where it may be any of several things."""
    match query:
        case q.Count(by=None) | q.Examples() | q.Claim("ever" | "never"):
            target = one_step(query.scope, query.subject)
        case q.Count() | q.Claim() | q.Only() | q.Rank() | q.Comparison() | q.Contrast() | q.Audit():
            return None
        case _:
            target = q.scope_of(query)
    if q.unit_of(query) == "episodes":
        whole, stepwise = builder.split(target)
        target = together(whole, sometime(stepwise))
    tidied: f.Formula = tidy(target)
    return tidied
