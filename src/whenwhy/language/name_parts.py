"""Which words of a name say what it is, and so whether a part of it still means the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from .units import UNITS, unit_of
from .words import COMMON, ENGLISH, GLUE, is_inflected, is_plural, root, roots_in, roots_of, subwords

LINKS, _COUNTS, _PRESENCE, _QUALITIES, _VERBS = (
    frozenset(ENGLISH["parts"][key].split()) for key in ("links", "counts", "presence", "qualities", "verbs")
)
PEOPLE, _SURROUNDINGS, _LEVELS, _SIZES, _FLOWS, _STOCKS = (
    frozenset(map(root, ENGLISH["parts"][key].split()))
    for key in ("people", "surroundings", "levels", "sizes", "flows", "stocks")
)
_MEASURES = _LEVELS | _SIZES
_COMPLEMENTS, _KINDS, MAKERS, _DERIVED = (
    frozenset(ENGLISH["parts"][key].split()) for key in ("complements", "kinds", "makers", "derived")
)
_SORTS = _COUNTS | _PRESENCE | _KINDS | _COMPLEMENTS | {*" ".join(ENGLISH["measures"].values()).split()}
DOERS = ("er", "or", "ist", "bot", "agent")  # how the word for one who acts ends
_LEVEL_UNITS = ("speed", "share", "degrees", "pulse", "rotation", "pressure", "voltage")
OPPOSITES: dict[str, list[str]] = defaultdict(list)
for _word, _others in ENGLISH["opposites"].items():
    for _other in _others.split():
        OPPOSITES[_word].append(_other)
        OPPOSITES[_other].append(_word)


def core_of(words: Sequence[str]) -> tuple[str, ...]:
    """The roots of a name without its unit or the sign that it counts: "wind speed" of `wind_speed_ms`."""
    words = list(words)
    while len(words) > 1 and (words[-1] in UNITS or words[-1] in _COUNTS or words[-1] == "per"):
        words.pop()
    return roots_of(words[1:] if len(words) > 1 and words[0] in (*_COUNTS, "contains") else words)


def cores(name: str) -> Iterator[frozenset[str]]:
    """Its core, alone and with what its unit measures."""
    core, unit = frozenset(core_of(subwords(name))), unit_of(name)
    yield core
    for measure in ENGLISH["measures"].get(unit.dimension, "").split() if unit else ():
        if root(measure) not in core:
            yield core | {root(measure)}


def keeps_restriction(part: Collection[str], name: str, is_flag: bool, nouns: Collection[str]) -> bool:
    """ "Sellers" are not `verified_seller`, nor "users" `ban_user`. A "human" may be `is_human_nearby`."""
    if all(one in nouns or one in PEOPLE for one in part):
        return is_flag and is_about_presence(part, name)
    kept = [word for word in subwords(name) if root(word) in part]
    is_someone = all(root(word) in PEOPLE or root(word) in nouns for word in _lost(part, name))
    if is_flag and _PRESENCE.issuperset(kept) and not is_someone:
        return False  # "no enemy around" is not about `chest_nearby`
    lost = [word for word in _lost(part, name) if word not in _PRESENCE]
    if not is_flag:
        return not lost or lost[0] != subwords(name)[0] or lost[0] not in _VERBS
    has_its_head = not lost or lost[-1] != subwords(name)[-1]  # "an answer" is not `answer_correct`
    return (has_its_head or any(map(_is_adjective, kept))) and not any(map(_is_adjective, lost))


def loses_a_quality(part: Collection[str], name: str) -> bool:
    """As "payment" does of `partial_payment`."""
    return not _QUALITIES.isdisjoint(_lost(part, name))


def particulars(column: str, part: Collection[str]) -> list[str]:
    """The roots that a part loses, but for those that only say what sort of figure the column holds."""
    words = [word for word in _lost(part, column) if len(word) > 1 and not word.isdigit() and word not in UNITS]
    return [root(word) for word in words if word not in _SORTS and word not in COMMON and root(word) not in _MEASURES]


def is_a_derivative(part: Collection[str], column: str, said: Collection[str]) -> bool:
    """A "price" is not `price_variance`, nor "payments" `late_payments`, unless the other word is said too."""
    words, lost = subwords(column), [word for word in _lost(part, column) if root(word) not in said]
    is_restricted = words[0] in lost and is_plural(words[-1]) and (words[0] in _QUALITIES or words[0].endswith("ed"))
    return is_restricted or not _DERIVED.isdisjoint(lost)


def is_a_complement(part: Collection[str], column: str, links: Collection[str] = ("per", "since", "until")) -> bool:
    """A "meeting" is not `hours_until_meeting`."""
    head = takewhile(lambda word: word not in links, subwords(column))
    return set(part).isdisjoint(map(root, head))


def is_anothers(part: Collection[str], column: str) -> bool:
    """ "The speed" is the agent's, and so is not `wind_speed`."""
    return _SURROUNDINGS.isdisjoint(part) and not _SURROUNDINGS.isdisjoint(roots_in(column))


def is_about_presence(part: Collection[str], name: str) -> bool:
    return _PRESENCE.issuperset(_lost(part, name))


def tells_presence(name: str) -> bool:
    return not _PRESENCE.isdisjoint(subwords(name)[-1:])


def can_be_counted(part: Collection[str], column: str) -> bool:
    """`fix_attempts` counts "attempts". `race_position` counts no "races", and `failed_logins` not all "logins"."""
    words, lost = subwords(column), _lost(part, column)
    has_plural = any(root(word) in part and is_plural(word) for word in words)
    if not has_plural and core_of(words)[-1] not in part and not (_COUNTS | _PRESENCE).issuperset(lost):
        return False  # the part only says whose the number is
    is_restricted = (words[0] in lost and _is_adjective(lost[0])) or any(map(str.isdigit, lost))  # `logins_24h`
    return not is_restricted and _MEASURES.isdisjoint(map(root, lost))


def says_none(name: str) -> bool:
    """As `no_offer` does among offers."""
    return subwords(name)[:1] in (["no"], ["none"])


def is_a_kind(words: Sequence[str]) -> bool:
    """As `alert_type` is."""
    return len(words) == 2 and words[1] in _KINDS


def is_a_tally(column: str) -> bool:
    return not _COUNTS.isdisjoint(subwords(column))


def is_flow(column: str) -> bool:
    """Whether its name says that it is used up or gained at each step."""
    roots = roots_in(column)
    is_held = not _STOCKS.isdisjoint(roots) or not _LEVELS.isdisjoint(roots[-1:])  # `tokens_left`, `pay_score`
    return not _FLOWS.isdisjoint(roots) and not is_held


def is_billed(column: str) -> bool:
    """Each call's prompt is longer than the last, and yet its tokens are no sum so far."""
    words = set(subwords(column))
    return words > {"tokens"} and words <= {"tokens", "in", "out", *ENGLISH["columns"]["billed"].split()}


def is_level(column: str) -> bool:
    """Whether its name says that its sum means nothing, as that of a speed or a score."""
    unit, roots = unit_of(column), roots_in(column)
    return not is_flow(column) and (bool(unit and unit.dimension in _LEVEL_UNITS) or not _LEVELS.isdisjoint(roots))


def is_measure(column: str) -> bool:
    """Whether its name says that it is no count, so that above zero does not mean "some"."""
    return unit_of(column) is not None or not _MEASURES.isdisjoint(roots_in(column))


def _lost(part: Collection[str], name: str) -> list[str]:
    return [word for word in subwords(name) if root(word) not in part and word not in GLUE]


def _is_adjective(word: str) -> bool:
    return (
        word in OPPOSITES
        or word in _QUALITIES
        or is_inflected(word)
        or word.endswith(("ble", "ive", "ful", "less", "ous"))
    )
