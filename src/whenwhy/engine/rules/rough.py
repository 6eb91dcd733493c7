"""A few rules that say most of what there is to say, where no short description is exact."""

from collections.abc import Callable
from functools import partial

from .beam import Aim, price_for
from .literals import Conjunction, is_rich, total_length
from .sample import Sample
from .search import Search
from .significance import Judge, without_flukes
from .slanting import slanted
from .tidying import tidied

MOST_RULES, MOST_LITERALS = 5, 4
_LEAST_PRECISION = 0.25  # that a rule for a very rare target should have
_MOST_MISSED = 2 / 3  # of the target, before weaker rules are tried
_DISTINCT_PRECISION = 0.02
_F1_OF_PRECISION = 0.9
_CAUTION = 3.0  # times the harm of a wrong step
_CLEAR_SHARE_OF_LOSS, _CLEAR_SHARE_OF_TARGET = 0.05, 0.02

Sieve = Callable[[Conjunction, list[Conjunction]], Conjunction]  # what is left of a rule, beside some others


def rough_rules(plain: Search, rich: Search | None, judge: Judge) -> list[Conjunction]:
    """The best rules that beat chance."""
    sample = plain.sample
    aim, weaker_aim = _aims(plain)
    rules = _best(plain, rich, aim, judge)
    if weaker_aim is None or sample.weigh(sample.outside(rules))[0] <= _MOST_MISSED * sample.hits.sum():
        return rules
    leans = _best(plain, rich, weaker_aim, judge)
    # A lean may be the rough outline of a small region in which the target is common.
    cover = _Cover(plain, aim, judge)
    return max(rules, leans, cover.believed(cover.drafted(leans)) if leans else [], key=partial(_f1, sample))


def _best(plain: Search, rich: Search | None, aim: Aim, judge: Judge) -> list[Conjunction]:
    cover = _Cover(plain, aim, judge)
    if rich is None:
        return cover.believed(cover.drafted([]))
    rules = {cover: cover.drafted([])}
    rich_cover, judged = _Cover(rich, aim, judge), set()
    rules[rich_cover] = rich_cover.drafted(rules[cover])
    # The judge only takes away, so a draft that stays behind need not be judged.
    while (ahead := rich_cover if cover.prefers(rules[rich_cover], rules[cover]) else cover) not in judged:
        rules[ahead] = ahead.believed(rules[ahead])
        judged.add(ahead)
    return rules[ahead]


def _f1(sample: Sample, rules: list[Conjunction]) -> float:
    hits, misses = sample.weigh(sample.everywhere & ~sample.outside(rules))
    return float(2 * hits / (hits + misses + sample.hits.sum()))


def _aims(search: Search) -> tuple[Aim, Aim | None]:
    """A rule should be right well more often than the base rate. Failing that, a weaker lean is still news."""
    sample = search.sample
    hits, misses = sample.weigh(sample.everywhere).tolist()
    base = hits / (hits + misses)

    def aiming_at(precision: float) -> Aim:
        return Aim(precision / (1 - precision), price_for(sample, hits), MOST_LITERALS)

    precision = _LEAST_PRECISION + (1 - 2 * _LEAST_PRECISION) * base
    if precision <= base + _DISTINCT_PRECISION:
        return aiming_at(base), None
    # F1 is greatest where a threshold lies at a rate of half the F1, and the first rule shows what that may be.
    if not sample.names_cases(first := search.best_rule(sample.everywhere, aiming_at(precision))):
        right, wrong = sample.weigh(sample.inside(first)).tolist()
        precision = max(precision, _F1_OF_PRECISION * right / max(right + wrong, 1) / 2)
    return aiming_at(precision), aiming_at(base)


class _Cover:
    def __init__(self, search: Search, aim: Aim, judge: Judge) -> None:
        self.search, self.sample, self.aim, self.judge = search, search.sample, aim, judge
        # The one best rule may swallow several narrower ones, and all that lies between them.
        self.cautious = aim._replace(harm=_CAUTION * aim.harm)

    def prefers(self, richer: list[Conjunction], rules: list[Conjunction]) -> bool:
        """Relations and sums have to be clearly better than plain rules, or better and shorter."""
        loss = self._loss(rules)
        clear_gain = max(_CLEAR_SHARE_OF_LOSS * loss, _CLEAR_SHARE_OF_TARGET * self.sample.hits.sum())
        margin = clear_gain if rules and total_length(richer) >= total_length(rules) else 0
        return bool(richer) and self._loss(richer) < loss - margin

    def drafted(self, start: list[Conjunction]) -> list[Conjunction]:
        """Rules that pass the quick sieve."""
        if not start and not self._is_promising():
            return []
        sieve = partial(without_flukes, self.sample)
        drafts = [start or self._extended([], self.aim, sieve)]
        if not start or any(map(is_rich, self.search.best_rule(self.sample.everywhere, self.cautious))):
            drafts.append(self._extended([], self.cautious, sieve))
        best = min(drafts, key=self._loss)
        if self.search.has_sums and self.search.fine_terms:
            best = min(best, slanted(self.search, best, self.aim), key=self._loss)
        return self._extended(self._revised(best, sieve), self.aim, sieve)

    def believed(self, draft: list[Conjunction]) -> list[Conjunction]:
        """The judge is slow, so it joins the search only if the quick sieve turns out to have let chance through."""
        rules = tidied(self.sample, draft, self.aim.harm)
        confirmed = self.judge.confirmed(self.sample, rules)
        if not confirmed or set(confirmed) == set(rules):
            return confirmed
        sieve = partial(self.judge.without_flukes, self.sample)
        rules = self._extended(self._revised(confirmed, sieve), self.aim, sieve)
        again = self.judge.confirmed(self.sample, tidied(self.sample, rules, self.aim.harm))
        return min(self._worthwhile(again), self._worthwhile(confirmed), key=self._loss)

    def _is_promising(self) -> bool:
        """Whether a first rule comes near to beating chance. If not, there is no need to look for the others."""
        firsts = (self.search.best_rule(self.sample.everywhere, aim) for aim in (self.aim, self.cautious))
        return any(self.judge.is_promising(self.sample, rule) for rule in firsts if rule)

    def _loss(self, rules: list[Conjunction]) -> float:
        outside = self.sample.outside(rules)
        missed, wrong = self.sample.weigh(outside)[0], self.sample.weigh(self.sample.everywhere & ~outside)[1]
        return float(missed + self.aim.harm * wrong + self.aim.price * total_length(rules))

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
