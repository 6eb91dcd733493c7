"""A query in words: as a question, or as a claim. Either parses back to the query."""

from ..log.evaluation import is_about_episodes
from ..log.steps import Steps
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..logic.formulas import TRUE, Formula
from ..logic.phrasing import Phrasing, number_text

_ORDERS = {"<": "below", "<=": "at most", "=": "equal to", "!=": "different from", ">=": "at least", ">": "above"}
_FUNCTIONS = {"deviation": "standard deviation"}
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
_CONTRASTS = {None: "What is the", True: "Is there a", False: "Is there no"}


def reading(query: q.Query, phrasing: Phrasing, steps: Steps) -> str:
    text = _Writer(phrasing, steps).question(query)
    return f"{text[0].upper()}{text[1:]}{'.' if isinstance(query, q.Examples | q.Trace) else '?'}"


def statement(query: q.Query, phrasing: Phrasing, steps: Steps) -> str:
    """A query with a verdict, as a line of a file of claims."""
    text = _Writer(phrasing, steps).statement(query)
    return reading(query, phrasing, steps) if text is None else f"{text[0].upper()}{text[1:]}."


class _Writer:
    def __init__(self, phrasing: Phrasing, steps: Steps) -> None:
        self.say, self.steps = phrasing, steps

    def question(self, query: q.Query) -> str:
        when = self._when(q.scope_of(query))
        match query:
            case q.Count():
                return self._count(query)
            case q.Statistic("distinct", term, _, _, by):
                return f"how many different values of {self.say.term(term)} are there{self._ending(query)}"
            case q.Statistic():
                return f"what is the {self._figure(query)}"
            case q.Rank():
                return self._rank(query)
            case q.Comparison(measure, order, other):
                return self._comparison(measure, order, other)
            case q.Trend(measure, direction, along):
                way = "over time" if along is None else f"with {self.say.term(along)}"
                return f"does the {self._figure(measure)} {_DIRECTIONS[direction]} {way}"
            case q.Claim():
                return self._claim(query, is_asked=True)
            case q.Only():
                return self._only(query, is_asked=True)
            case q.Values(term):
                return f"what are the values of {self.say.term(term)}{self._ending(query)}"
            case q.Choices(_, is_never, by):
                return f"what do you {'never ' if is_never else ''}do{when}{self._by(by)}"
            case q.Explain(subject):
                return f"when {self._asked(subject)}{when.replace(' when ', ' given that ', 1)}"
            case q.Why(subject):
                return f"why {self._asked(subject)}{when}"
            case q.Contrast():
                return self._contrast(query)
            case q.Matters(term, subject, _, expects):
                target = "" if subject is None else f" for whether {self._fact(subject)}"
                if term is None:
                    return f"{'what matters most' if expects else 'which columns are ignored'}{target}{when}"
                name = self.say.term(term)
                return f"does {name} matter{target}{when}" if expects else f"is {name} ignored{target}{when}"
            case q.Cutoff(column, subject):
                return f"what is the threshold on {self.say.column(column)}{self._purpose(subject)}{when}"
            case q.Inconsistency(_, expects):
                return _INCONSISTENCIES[expects] + when
            case q.Recourse(subject):
                return f"what would have to change{self._purpose(subject)}{when}"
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
                event = self.say.action(subject.label) if isinstance(subject, f.Do) else self._fact(subject)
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
                return self._claim(query, is_asked=False)
            case q.Only():
                return self._only(query, is_asked=False)
            case q.Comparison(measure, order, other):
                return f"the {self._figure(measure)} is {_ORDERS[order]} {self._limit(measure, other)}"
            case q.Audit(scope, "loops", False):
                return f"you never get stuck{self._when(scope)}"
            case _:
                return None

    def _count(self, query: q.Count) -> str:
        subject, ending = query.subject, self._ending(query)
        if subject == TRUE and not query.is_share:
            return f"how many {query.unit} are there{self._ending(query, is_unit_said=True)}"
        if subject == TRUE:
            return f"what is the {self._figure(query)}"
        if query.unit == "episodes" and self._is_whole(query.scope):
            opening = "in what share of" if query.is_share else "in how many"
            return f"{opening} episodes {self._asked_of_episodes(subject)}{self._ending(query, is_unit_said=True)}"
        return f"{'how often' if query.is_share else 'how many times'} {self._asked(subject)}{ending}"

    def _figure(self, measure: q.Measure, is_grouped: bool = True) -> str:
        """After "the"."""
        ending = self._ending(measure, is_grouped=is_grouped)
        if isinstance(measure, q.Statistic):
            function, term = _FUNCTIONS.get(measure.function, measure.function), self.say.term(measure.term)
            if measure.function == "distinct":
                return f"number of different values of {term}{ending}"
            if isinstance(measure.term, t.Column) or measure.term == t.RETURN:
                joiner = " of " if measure.function in ("range", "deviation") else " "
                return f"{function}{joiner}{term.removeprefix('the ')}{ending}"
            return f"{function} of {term}{ending}"
        size = "share" if measure.is_share else "number"
        if measure.subject == TRUE:
            return f"{size} of {measure.unit}{self._ending(measure, is_unit_said=True, is_grouped=is_grouped)}"
        if measure.unit == "episodes" and self._is_whole(measure.scope) and measure.subject in _OUTCOMES:
            rest = self._ending(measure, is_unit_said=True, is_grouped=is_grouped)
            return f"{_OUTCOMES[measure.subject]} {'rate' if measure.is_share else 'count'}{rest}"
        return f"{'chance' if measure.is_share else 'number of times'} that {self._stated(measure.subject)}{ending}"

    def _rank(self, query: q.Rank) -> str:
        measure = query.measure
        assert measure.by is not None
        name = self.say.term(measure.by).removeprefix("the ")
        size = f"{query.size} " if query.size else ""
        if isinstance(measure, q.Count) and measure == q.Count(TRUE, measure.scope, "steps", False, measure.by):
            if not is_about_episodes(self.steps, measure.by) and measure.by != t.STEP:
                return f"what is the {size}{'least' if query.is_lowest else 'most'} common {name}{self._when(measure.scope)}"
        top = "lowest" if query.is_lowest else "highest"
        return f"which {size}{name} has the {top} {self._figure(measure, is_grouped=False)}"

    def _comparison(self, measure: q.Measure, order: q.Order, other: q.Measure | float) -> str:
        if isinstance(measure, q.Count) and isinstance(other, q.Count) and order in ("<", ">"):
            one, rival = measure.subject, other.subject
            if isinstance(one, f.Do) and isinstance(rival, f.Do) and measure == q.Count(one, other.scope):
                if other == q.Count(rival, other.scope):
                    more = "more" if order == ">" else "less"
                    return f"{self._asked(one)} {more} often than {self._stated(rival)}{self._when(other.scope)}"
        return f"is the {self._figure(measure)} {_ORDERS[order]} {self._limit(measure, other)}"

    def _limit(self, measure: q.Measure, other: q.Measure | float) -> str:
        if isinstance(other, q.Count | q.Statistic):
            return f"the {self._figure(other)}"
        is_share = isinstance(measure, q.Count) and measure.is_share and round(other * 100, 6) / 100 == other
        return f"{number_text(round(other * 100, 6))}%" if is_share else number_text(other)

    def _claim(self, query: q.Claim, is_asked: bool) -> str:
        say = self._asked if is_asked else self._stated
        subject, extent, when = query.subject, query.extent, self._when(query.scope)
        if isinstance(subject, f.Not):  # so that the "not" is the subject's, and not the claim's
            subject = f.And((subject,))
        if query.unit == "episodes" and self._is_whole(query.scope) and extent in _EPISODES:
            return f"{say(subject)} in {_EPISODES[extent]} episode{when}"
        if (
            extent == "always"
            and query.unit == "steps"
            and self.steps.episodes.are_marked
            and self._is_whole(query.scope)
        ):
            return f"{say(subject)} at every step{when}"
        adverb = "sometimes" if extent == "ever" and not is_asked else extent
        return f"{say(subject, adverb)}{self._ending(query)}"

    def _only(self, query: q.Only, is_asked: bool) -> str:
        subject = self._asked(query.subject) if is_asked else self._stated(query.subject)
        front = f"{self.say.when(query.scope)}, " if query.scope != TRUE else ""
        unit = ", counting episodes" if query.unit == "episodes" else ""
        return f"{front}{subject} only when {self.say.formula(query.condition)}{unit}"

    def _contrast(self, query: q.Contrast) -> str:
        one, other, when = query.one, query.other, self._when(query.scope)
        if isinstance(one, f.Do) and isinstance(other, f.Do) and query.expects is None and query.unit == "steps":
            return f"why {self._asked(one)} rather than {self.say.deed(other.label)}{when}"
        sides = [
            f"{_SIDES[side]} episodes" if side in _SIDES else f"({self.say.formula(side)})" for side in (one, other)
        ]
        is_whole = self.steps.episodes.are_marked and is_about_episodes(self.steps, f.And((one, other)))
        unit = "" if is_whole == (query.unit == "episodes") else f", counting {query.unit}"
        return f"{_CONTRASTS[query.expects]} difference between {sides[0]} and {sides[1]}{when}{unit}"

    def _examples(self, query: q.Examples) -> str:
        size = f"{query.size} " if query.size else ""
        where = "" if query.subject == TRUE else f" where {self._stated(query.subject)}"
        if query.unit == "episodes" and query.scope == TRUE and not isinstance(query.subject, f.Not | f.And | f.Or):
            return f"show {size}episodes{where}"
        return f"show {size}examples{where}{self._ending(query)}"

    def _ending(
        self, query: q.Measure | q.Claim | q.Values | q.Examples, is_unit_said: bool = False, is_grouped: bool = True
    ) -> str:
        """The scope, the groups, and the unit where it would not be understood."""
        about = query.term if isinstance(query, q.Statistic | q.Values) else query.subject
        is_whole = self.steps.episodes.are_marked and is_about_episodes(self.steps, about)
        is_understood = is_whole == (query.unit == "episodes")
        if is_unit_said:
            is_understood = query.unit == "steps" or self._is_whole(query.scope)
        by = self._by(getattr(query, "by", None)) if is_grouped else ""
        return self._when(query.scope) + by + ("" if is_understood else f", counting {query.unit}")

    def _asked(self, subject: Formula, adverb: str = "") -> str:
        adverb += " " if adverb else ""
        match subject:
            case f.Do(label):
                return f"do you {adverb}{self.say.deed(label)}"
            case f.Not(f.Do(label)):
                return f"do you {adverb}not {self.say.deed(label)}"
            case _:
                return f"is it {adverb}true that {self._fact(subject)}"

    def _asked_of_episodes(self, subject: Formula) -> str:
        match subject:
            case f.Not(f.Timed("sometime", f.Do() as deed)):
                return self._asked(deed, "never")
            case f.Succeeded():
                return "do you succeed"
            case f.Not(f.Succeeded()):
                return "do you fail"
            case _:
                return self._asked(subject if isinstance(subject, f.Do) else f.And((subject,)))

    def _stated(self, subject: Formula, adverb: str = "") -> str:
        if isinstance(subject, f.Do):
            return f"you {adverb.replace('not', 'do not')}{' ' if adverb else ''}{self.say.deed(subject.label)}"
        return f"it is {adverb} true that {self._fact(subject)}" if adverb else self._fact(subject)

    def _fact(self, formula: Formula) -> str:
        if isinstance(formula, f.And) and len(formula.parts) == 1:
            formula = formula.parts[0]
        text = self.say.formula(formula)
        is_plain = isinstance(f.unsigned(formula), f.Do | f.Flag | f.Is | f.Compare | f.Missing | f.Succeeded)
        return text if is_plain else f"({text})"

    def _purpose(self, subject: Formula | None) -> str:
        if isinstance(subject, f.Do):
            return f" for you to {self.say.deed(subject.label)}"
        return "" if subject is None else f" for ({self.say.formula(subject)})"

    def _when(self, scope: Formula) -> str:
        return "" if scope == TRUE else f" {self.say.when(scope)}"

    def _by(self, term: t.Term | None) -> str:
        return "" if term is None else f", by {self.say.term(term).removeprefix('the ')}"

    def _is_whole(self, scope: Formula) -> bool:
        return scope == TRUE or is_about_episodes(self.steps, scope)


_OUTCOMES: dict[Formula, str] = {f.Succeeded(): "success", f.Not(f.Succeeded()): "failure"}
_SIDES: dict[Formula, str] = {f.Succeeded(): "successful", f.Not(f.Succeeded()): "failed"}
