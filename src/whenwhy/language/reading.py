"""A query in words: as a question, or as a claim. Either parses back to the query."""

import re
from collections.abc import Callable

from ..log.steps import Steps
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..logic.formulas import TRUE, Formula
from ..logic.phrasing import Phrasing
from .wording import Wording

_ORDERS = {"<": "below", "<=": "at most", "=": "equal to", "!=": "different from", ">=": "at least", ">": "above"}
_DIRECTIONS = {"any": "change", "up": "rise", "down": "fall"}
_EPISODES = {"ever": "some", "never": "no", "always": "every"}
_AUDITS = {
    ("all", None): "What is unusual",
    ("all", True): "Is anything unusual",
    ("all", False): "Is nothing unusual",
    ("loops", None): "Where do you get stuck",
    ("loops", True): "Do you ever get stuck",
    ("loops", False): "Do you never get stuck",
    ("exceptions", None): "What are the exceptions to your rules",
    ("exceptions", True): "Are there exceptions to your rules",
    ("exceptions", False): "Are there no exceptions to your rules",
}
_INCONSISTENCIES = {None: "Where are you inconsistent", True: "Are you ever inconsistent", False: "Are you consistent"}
_SIDES: dict[Formula, str] = {f.Succeeded(): "successful episodes", f.Not(f.Succeeded()): "failed episodes"}
_CONTRASTS = {None: "What is the", True: "Is there a", False: "Is there no"}


def reading(query: q.Query, phrasing: Phrasing, steps: Steps) -> str:
    text = _Writer(phrasing, steps).question(query)
    return f"{text[0].upper()}{text[1:]}{'.' if isinstance(query, q.Examples | q.Trace) else '?'}"


def statement(query: q.Query, phrasing: Phrasing, steps: Steps) -> str:
    """A query with a verdict, as a line of a file of claims."""
    text = _Writer(phrasing, steps).statement(query)
    return reading(query, phrasing, steps) if text is None else f"{text[0].upper()}{text[1:]}."


class _Writer(Wording):
    def question(self, query: q.Query) -> str:
        when = self.when(q.scope_of(query))
        match query:
            case q.Count():
                return self._count(query)
            case q.Statistic("distinct", term, _, _, by):
                return f"how many different values of {self.say.term(term)} are there{self.ending(query)}"
            case q.Statistic():
                return f"what is the {self.figure(query)}"
            case q.Rank():
                return self._rank(query)
            case q.Correlation(one, other, sign=None):
                return f"what is the correlation between {self.say.term(one)} and {self.say.term(other)}{when}"
            case q.Correlation(one, other, sign=sign):
                return f"is {self.say.term(one)} {sign}ly correlated with {self.say.term(other)}{when}"
            case q.Portion(term, subject, scope):
                front = f"{self.say.when(scope)}, " if when else ""
                return f"{front}what share of the total {self.noun(term)} comes from steps where {self.fact(subject)}"
            case q.Gap(measure, other, is_ratio):
                operation = "divided by" if is_ratio else "minus"
                return f"what is the {self.figure(measure)} {operation} the {self.figure(other)}"
            case q.Having(measure, order, bound, is_counted):
                groups = f"{'how many' if is_counted else 'which'} values of {self.noun(measure.by or t.ACTION)}"
                test = f"{_ORDERS[order]} {self.limit(measure, bound)}"
                return f"for {groups} is the {self.figure(measure, is_grouped=False)} {test}"
            case q.Comparison(measure, order, other):
                return self._comparison(measure, order, other)
            case q.Trend(q.Count(f.And(()), f.And(())), "any", None):
                return "does your behaviour change over time"
            case q.Trend(measure, direction, along):
                way = "over time" if along is None else f"with {self.say.term(along)}"
                return f"does the {self.figure(measure)} {_DIRECTIONS[direction]} {way}"
            case q.Claim():
                return self._claim(query, self.asked)
            case q.Only():
                return self._only(query, self.asked)
            case q.Values(term):
                return f"what are the values of {self.say.term(term)}{self.ending(query)}"
            case q.Choices(_, is_never, by):
                return f"what do you {'never ' if is_never else ''}do{when}{self.by(by)}"
            case q.Explain(subject):
                return f"when {self.asked(subject)}{when.replace(' when ', ' given that ', 1)}"
            case q.Why(subject):
                return f"why {self.asked(subject)}{when}"
            case q.Contrast():
                return self._contrast(query)
            case q.Matters(term, subject, _, expects):
                target = "" if subject is None else f" for whether {self.fact(subject)}"
                if term is None:
                    return f"{'what matters most' if expects else 'which columns are ignored'}{target}{when}"
                name = self.say.term(term)
                return f"does {name} matter{target}{when}" if expects else f"is {name} ignored{target}{when}"
            case q.Cutoff(column, subject):
                return f"what is the threshold on {self.say.column(column)}{self.purpose(subject)}{when}"
            case q.Inconsistency(_, expects):
                return _INCONSISTENCIES[expects] + when
            case q.Recourse(subject):
                return f"what would have to change{self.purpose(subject)}{when}"
            case q.Examples():
                return self._examples(query)
            case q.Trace(f.Is(t.Builtin("episode"), name)):
                return f"show episode {self.say.mark(name)}"
            case q.Trace():
                return f"replay the steps{when}"
            case q.Sequences("whole", _, _, length):
                return f"what are the most common sequences{f' of {length} actions' if length else ''}{when}"
            case q.Sequences(side, subject, _, length):
                what, ending = (f"what {length} actions", "") if length else ("what", "s")
                verb = f"lead{ending} up to" if side == "before" else f"follow{ending} on from"
                event = self.say.action(subject.label) if isinstance(subject, f.Do) else self.fact(subject)
                return f"{what} {verb} {event}{when}"
            case q.Audit(_, focus, expects):
                return _AUDITS[focus, expects] + when
            case q.Diff():
                return f"where do the two logs differ{when}"
            case q.Describe(topic):
                return {"log": f"what is in the log{when}", "columns": "what are the columns"}.get(
                    topic, "what can I ask"
                )

    def statement(self, query: q.Query) -> str | None:
        """None where only a question says it."""
        match query:
            case q.Claim():
                return self._claim(query, self.stated)
            case q.Only():
                return self._only(query, self.stated)
            case q.Comparison(measure, order, other):
                return f"the {self.figure(measure)} is {_ORDERS[order]} {self.limit(measure, other)}"
            case q.Audit(scope, "loops", False):
                return f"you never get stuck{self.when(scope)}"
            case _:
                return None

    def _count(self, query: q.Count) -> str:
        subject = query.subject
        if subject == TRUE and not query.is_share:
            return f"how many {query.unit} are there{self.ending(query, is_unit_said=True)}"
        if subject == TRUE:
            return f"what is the {self.figure(query)}"
        if query.unit == "episodes" and (self.takes_whole_episodes(query.scope) or self.log.counts_episodes(subject)):
            verb = self.episode_verb(subject)
            asked = f"do you {verb}" if verb else f"is it true that {self.fact(subject)}"
            opening = "in what share of" if query.is_share else "in how many"
            return f"{opening} episodes {asked}{self.when(query.scope)}{self.by(query.by)}"
        if query.is_share:
            return f"how often {self.asked(subject)}{self.ending(query)}"
        return f"how many times {self.asked(subject, is_occurrence=True)}{self.ending(query)}"

    def _rank(self, query: q.Rank) -> str:
        measure, size, by = query.measure, query.size, query.measure.by
        assert by is not None
        name, when = self.noun(by, size), self.when(measure.scope)
        place = f"{t.ordinal(query.place)} " if query.place > 1 else ""
        most = place + ("least" if query.is_lowest else "most")
        match measure:
            case q.Count(f.And(()), _, "steps", False) if not self.is_whole(by) and by != t.STEP:
                return (
                    f"what are the {size} {most} common {name}{when}"
                    if size
                    else f"what is the {most} common {name}{when}"
                )
            case q.Count(f.Do(label), _, "steps", True) if size is None and not place:
                return f"for which {name} are you {most} likely to {self.say.deed(label)}{when}"
            case q.Count(f.Do(label), _, "steps", False) if size is None and not place:
                times = "the fewest times" if query.is_lowest else "the most times"
                return f"for which {name} do you {self.say.deed(label)} {times}{when}"
        figure = self.figure(measure, is_grouped=False)
        if by == t.EPISODE and isinstance(measure, q.Statistic) and self.is_whole(measure.term):
            figure = re.sub(r"^mean (of the )?", "", figure)  # of one value
        top = "lowest" if query.is_lowest else "highest"
        if by == t.EPISODE and isinstance(measure, q.Statistic):
            figure = figure.removeprefix(f"{top} ") if self.log.is_state(measure.term) else figure
        figure = re.sub("^lowest", "minimum", re.sub("^highest", "maximum", figure))
        return f"which {size} {name} have the {top} {figure}" if size else f"which {name} has the {place}{top} {figure}"

    def _comparison(self, measure: q.Measure, order: q.Order, other: q.Measure | float) -> str:
        match measure, other:
            case q.Count(f.Do() as one, scope, "steps", True), q.Count(f.Do() as rival, same, "steps", True):
                if scope == same and one != rival and order in ("<", ">"):
                    more = "more" if order == ">" else "less"
                    return f"{self.asked(one)} {more} often than {self.stated(rival)}{self.when(scope)}"
        return f"is the {self.figure(measure)} {_ORDERS[order]} {self.limit(measure, other)}"

    def _claim(self, query: q.Claim, say: Callable[..., str]) -> str:
        subject, extent, when = query.subject, query.extent, self.when(query.scope)
        match query:
            case q.Claim("always", f.Timed("earlier", f.Do() as first), f.Do() as second, "steps"):
                return f"{say(first, 'always')} before {self.stated(second)}"
            case q.Claim("always", f.Timed("later", f.Do() as second), f.Do() as first, "steps"):
                return f"{say(second, 'always eventually')} after {self.stated(first)}"
        is_plain = self.takes_whole_episodes(query.scope) and not isinstance(subject, f.Not)
        may_be_a_total = isinstance(subject, f.Compare) and self.log.flows(subject.term)  # "cost > 5 in every episode"
        if is_plain and query.unit == "episodes" and extent in _EPISODES and not may_be_a_total:
            return f"{say(subject)} in {_EPISODES[extent]} episode{when}"
        if is_plain and query.unit == "steps" and extent == "always" and self.steps.episodes.are_marked:
            return f"{say(subject)} at every step{when}"
        adverb = "sometimes" if extent == "ever" and say == self.stated else extent
        return f"{say(subject, adverb, is_occurrence=extent in ('ever', 'never'))}{self.ending(query)}"

    def _only(self, query: q.Only, say: Callable[..., str]) -> str:
        front = f"{self.say.when(query.scope)}, " if query.scope != TRUE else ""
        unit = ", counting episodes" if query.unit == "episodes" else ""
        return f"{front}{say(query.subject)} only when {self.say.formula(query.condition)}{unit}"

    def _contrast(self, query: q.Contrast) -> str:
        one, other, when = query.one, query.other, self.when(query.scope)
        if isinstance(one, f.Do) and isinstance(other, f.Do) and query.expects is None and query.unit == "steps":
            return f"why {self.asked(one)} rather than {self.say.action(other.label)}{when}"
        sides = [_SIDES.get(side) or f"({self.say.formula(side)})" for side in (one, other)]
        unit = "" if self.is_whole(f.And((one, other))) == (query.unit == "episodes") else f", counting {query.unit}"
        return (
            f"{_CONTRASTS[query.expects]} difference between {sides[0]} and {sides[1]}{',' if when else ''}{when}{unit}"
        )

    def _examples(self, query: q.Examples) -> str:
        size = f"{query.size} " if query.size else ""
        where = "" if query.subject == TRUE else f" where {self.stated(query.subject)}"
        if query.unit == "episodes" and query.scope == TRUE:
            return f"show {size}episodes{where}"
        return f"show {size}examples{where}{self.ending(query)}"
