"""A few rules that say most of what there is to say, where no short description is exact."""

from collections.abc import Callable
from functools import partial

from .beam import Aim, price_for
from .literals import Conjunction, is_rich, total_length
from .sample import Sample
from .search import Search
from .significance import Judge, without_flukes
from .tidying import tidied

MOST_RULES, MOST_LITERALS = 5, 4
_LEAST_PRECISION = 0.25  # that a rule for a very rare target should have
_MOST_MISSED = 2 / 3  # of the target, before weaker rules are tried
_DISTINCT_PRECISION = 0.02
_CAUTION = 3.0  # times the harm of a wrong step
_CLEAR_SHARE_OF_LOSS, _CLEAR_SHARE_OF_TARGET = 0.05, 0.02

Sieve = Callable[[Conjunction, list[Conjunction]], Conjunction]  # what is left of a rule, beside some others


def rough_rules(plain: Search, rich: Search | None, judge: Judge) -> list[Conjunction]:
    """The best rules that beat chance."""
    sample = plain.sample
    aim, weaker_aim = _aims(sample)
    rules = _best(plain, rich, aim, judge)
    if weaker_aim is None or sample.weigh(sample.outside(rules))[0] <= _MOST_MISSED * sample.hits.sum():
        return rules
    leans = _best(plain, rich, weaker_aim, judge)
    # A lean may be the rough outline of a small region in which the target is common.
    sharpened = _Cover(plain, aim).believed(judge, leans) if leans else []
    return max(rules, leans, sharpened, key=partial(_f1, sample))


def _best(plain: Search, rich: Search | None, aim: Aim, judge: Judge) -> list[Conjunction]:
    """Relations and sums have to be clearly better than plain rules, or better and shorter."""
    rules = _Cover(plain, aim).believed(judge, [])
    if rich and (richer := _Cover(rich, aim).believed(judge, rules)):
        loss = _loss(plain.sample, rules, aim)
        clear_gain = max(_CLEAR_SHARE_OF_LOSS * loss, _CLEAR_SHARE_OF_TARGET * plain.sample.hits.sum())
        margin = clear_gain if rules and total_length(richer) >= total_length(rules) else 0
        if _loss(plain.sample, richer, aim) < loss - margin:
            return richer
    return rules


def _f1(sample: Sample, rules: list[Conjunction]) -> float:
    hits, misses = sample.weigh(sample.everywhere & ~sample.outside(rules))
    return float(2 * hits / (hits + misses + sample.hits.sum()))


def _aims(sample: Sample) -> tuple[Aim, Aim | None]:
    """A rule should be right well more often than the base rate. Failing that, a weaker lean is still news."""
    hits, misses = sample.weigh(sample.everywhere).tolist()
    base = hits / (hits + misses)
    precision = _LEAST_PRECISION + (1 - 2 * _LEAST_PRECISION) * base
    aim = Aim(precision / (1 - precision), price_for(sample, hits), MOST_LITERALS)
    lean = aim._replace(harm=hits / misses)
    return (aim, lean) if precision > base + _DISTINCT_PRECISION else (lean, None)


def _loss(sample: Sample, rules: list[Conjunction], aim: Aim) -> float:
    outside = sample.outside(rules)
    missed, wrong = sample.weigh(outside)[0], sample.weigh(sample.everywhere & ~outside)[1]
    return float(missed + aim.harm * wrong + aim.price * total_length(rules))


class _Cover:
    def __init__(self, search: Search, aim: Aim) -> None:
        self.search, self.sample, self.aim = search, search.sample, aim
        # The one best rule may swallow several narrower ones, and all that lies between them.
        self.cautious = aim._replace(harm=_CAUTION * aim.harm)

    def believed(self, judge: Judge, start: list[Conjunction]) -> list[Conjunction]:
        """The judge is slow, so it joins the search only if the quick sieve turns out to have let chance through."""
        if not start and not self._is_promising(judge):
            return []
        rules = tidied(self.sample, self._drafted(start), self.aim.harm)
        confirmed = judge.confirmed(self.sample, rules)
        if not confirmed or set(confirmed) == set(rules):
            return confirmed
        sieve = partial(judge.without_flukes, self.sample)
        rules = self._extended(self._revised(confirmed, sieve), self.aim, sieve)
        again = judge.confirmed(self.sample, tidied(self.sample, rules, self.aim.harm))
        return min(self._worthwhile(again), self._worthwhile(confirmed), key=self._loss)

    def _is_promising(self, judge: Judge) -> bool:
        """Whether a first rule comes near to beating chance. If not, there is no need to look for the others."""
        firsts = (self.search.best_rule(self.sample.everywhere, aim) for aim in (self.aim, self.cautious))
        return any(judge.is_promising(self.sample, rule) for rule in firsts if rule)

    def _drafted(self, start: list[Conjunction]) -> list[Conjunction]:
        sieve = partial(without_flukes, self.sample)
        drafts = [self._extended(start, self.aim, sieve)]
        if not start or any(map(is_rich, self.search.best_rule(self.sample.everywhere, self.cautious))):
            drafts.append(self._extended([], self.cautious, sieve))
        return self._extended(min((self._revised(draft, sieve) for draft in drafts), key=self._loss), self.aim, sieve)

    def _loss(self, rules: list[Conjunction]) -> float:
        return _loss(self.sample, rules, self.aim)

    def _extended(self, rules: list[Conjunction], aim: Aim, sieve: Sieve) -> list[Conjunction]:
        while len(rules) < MOST_RULES:
            open_rows = self.sample.outside(rules)
            rule = sieve(self.search.best_rule(open_rows, aim), rules)
            if not rule or self.search.worth(rule, open_rows, aim) <= 0:
                break
            rules = [*rules, rule]
        return rules

    def _revised(self, rules: list[Conjunction], sieve: Sieve) -> list[Conjunction]:
        """Each rule was chosen before the later ones existed, so it gets a second look."""
        for rule in rules:
            others = [other for other in rules if other != rule]
            open_rows = self.sample.outside(others)
            again = [self.search.refined(rule, open_rows, self.aim)]
            if not self.search.is_rich:  # a search for sums is slow, and rarely gains by starting afresh
                again.append(self.search.best_rule(open_rows, self.aim))
            sieved = filter(None, (sieve(candidate, others) for candidate in again))
            rules = min(others, [*others, rule], *([*others, candidate] for candidate in sieved), key=self._loss)
        return rules

    def _worthwhile(self, rules: list[Conjunction]) -> list[Conjunction]:
        for rule in reversed(rules):
            rules = min(rules, [other for other in rules if other != rule], key=self._loss)
        return rules
