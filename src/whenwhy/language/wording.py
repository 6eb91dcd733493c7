"""The parts of a reading: subjects as verbs, measures as nouns, and what ends a sentence."""

from ..log.evaluation import is_about_episodes
from ..log.steps import Steps
from ..logic import formulas as f
from ..logic import queries as q
from ..logic import terms as t
from ..logic.formulas import TRUE, Formula
from ..logic.phrasing import Phrasing, number_text
from .vocabulary import Vocabulary

_VERBS: dict[Formula, str] = {
    f.Succeeded(): "succeed",
    f.Not(f.Succeeded()): "fail",
    f.Recurs(t.STATE): "come back to a state",
}
_RATES: dict[Formula, str] = {f.Succeeded(): "success rate", f.Not(f.Succeeded()): "failure rate"}


class Wording:
    def __init__(self, phrasing: Phrasing, steps: Steps) -> None:
        self.say, self.steps = phrasing, steps
        self.log = Vocabulary(steps, phrasing.glossary)

    def verb(self, subject: Formula, is_occurrence: bool = False) -> str | None:
        """After "you". Where single occurrences are counted, a verb can also tell of the steps before."""
        match subject:
            case f.Do(label):
                return self.say.deed(label)
            case f.And((f.Do(label) as deed, history)) if is_occurrence:
                return {
                    f.Timed("earlier", deed): f"{self.say.deed(label)} again",
                    f.Timed("previous", deed): f"{self.say.deed(label)} twice in a row",
                    f.Timed("previous", f.Not(deed)): f"switch to {self.say.action(label)}",
                }.get(history)  # type: ignore[arg-type]
            case _:
                return _VERBS.get(subject)

    def episode_verb(self, subject: Formula) -> str | None:
        match subject:
            case f.Not(f.Timed("sometime", f.Do(label))):
                return f"never {self.say.deed(label)}"
            case f.And((f.Do(label), f.Edge(which))):
                return f"{'start' if which == 'first' else 'end'} with {self.say.action(label)}"
            case _:
                return self.verb(subject)

    def asked(self, subject: Formula, adverb: str = "", is_occurrence: bool = False) -> str:
        """With an adverb, a "not" would be taken for part of it."""
        if verb := self.verb(subject, is_occurrence):
            return _words("do you", adverb, verb)
        if isinstance(subject, f.Not) and isinstance(subject.part, f.Do) and not adverb:
            return f"do you not {self.verb(subject.part)}"
        return self.is_true(subject, adverb)

    def is_true(self, subject: Formula, adverb: str = "") -> str:
        flag = f.unsigned(subject)
        if isinstance(flag, f.Flag) and self.say.formula(flag) == self.say.mark(flag.column):
            return _words("is", self.say.formula(flag), adverb, "true" if flag == subject else "false")
        return _words("is it", adverb, "true that", self.fact(subject))

    def stated(self, subject: Formula, adverb: str = "", is_occurrence: bool = False) -> str:
        if verb := self.verb(subject, is_occurrence):
            return _words("you", adverb.replace("not", "do not"), verb)
        if not adverb and isinstance(subject, f.Flag) and self.fact(subject) == self.say.mark(subject.column):
            return f"{self.fact(subject)} is true"
        if not adverb and isinstance(subject, f.Flag | f.Is | f.Compare | f.Missing):
            return self.fact(subject)
        return _words("it is", adverb, "true that", self.fact(subject))

    def fact(self, formula: Formula) -> str:
        """In brackets, unless it is plain where it ends."""
        text = self.say.formula(formula)
        atom = f.unsigned(formula)
        is_open = isinstance(atom, f.And | f.Or) or (isinstance(atom, f.Timed) and not isinstance(atom.formula, f.Do))
        return f"({text})" if is_open else text

    def figure(self, measure: q.Measure, is_grouped: bool = True) -> str:
        """After "the"."""
        ending = self.ending(measure, is_grouped=is_grouped)
        if isinstance(measure, q.Statistic):
            return self._statistic(measure.function, measure.term) + ending
        if measure.subject == TRUE:
            size = "share" if measure.is_share else "number"
            return f"{size} of {measure.unit}{self.ending(measure, is_unit_said=True, is_grouped=is_grouped)}"
        if measure.subject in _RATES and measure.is_share:
            return _RATES[measure.subject] + ending
        if measure.unit == "episodes" and measure.scope == TRUE and isinstance(measure.subject, f.Do):
            by = self.by(measure.by) if is_grouped else ""
            return (
                f"{'share' if measure.is_share else 'number'} of episodes in which {self.stated(measure.subject)}{by}"
            )
        size = "chance that" if measure.is_share else "number of times"
        return f"{size} {self.stated(measure.subject, is_occurrence=not measure.is_share)}{ending}"

    def limit(self, measure: q.Measure, other: q.Measure | float) -> str:
        if isinstance(other, q.Count | q.Statistic):
            return f"the {self.figure(other)}"
        percent = round(other * 100, 6)
        is_share = isinstance(measure, q.Count) and measure.is_share and percent / 100 == other
        return f"{number_text(percent)}%" if is_share else number_text(other)

    def ending(
        self, query: q.Measure | q.Claim | q.Values | q.Examples, is_unit_said: bool = False, is_grouped: bool = True
    ) -> str:
        """The scope, the groups, and the unit where it would not be understood."""
        about = query.term if isinstance(query, q.Statistic | q.Values) else query.subject
        is_understood = self.log.counts_episodes(about) == (query.unit == "episodes")
        if isinstance(query, q.Statistic) and query.function == "total" and self.log.is_running_total(query.term):
            is_understood = False
        if is_unit_said:
            is_understood = query.unit == "steps" or self.takes_whole_episodes(query.scope)
        by = self.by(getattr(query, "by", None)) if is_grouped else ""
        return self.when(query.scope) + by + ("" if is_understood else f", counting {query.unit}")

    def purpose(self, subject: Formula | None) -> str:
        if subject is None:
            return ""
        return f" for you to {verb}" if (verb := self.verb(subject)) else f" for ({self.say.formula(subject)})"

    def when(self, scope: Formula) -> str:
        return "" if scope == TRUE else f" {self.say.when(scope)}"

    def by(self, term: t.Term | None) -> str:
        return "" if term is None else f", by {self.noun(term)}"

    def noun(self, term: t.Term, size: int | None = None) -> str:
        """Without "the", and with how many of its values are meant."""
        name = self.say.term(term).removeprefix("the ")
        if size is None:
            return name
        return f"{name}s" if isinstance(term, t.Builtin) else f"values of {name}"

    def is_whole(self, value: Formula | t.Term) -> bool:
        return self.steps.episodes.are_marked and is_about_episodes(self.steps, value)

    def takes_whole_episodes(self, scope: Formula) -> bool:
        return scope == TRUE or self.log.is_about_episodes(scope)

    def _statistic(self, function: t.Function, term: t.Term) -> str:
        name = "standard deviation" if function == "deviation" else function
        if function == "distinct":
            return f"number of different values of {self.say.term(term)}"
        if function not in ("mean", "median", "total", "lowest", "highest") or not isinstance(
            term, t.Column | t.Length | t.Builtin
        ):
            return f"{name} of {self.say.term(term)}"
        return f"{name} {self.noun(term)}".replace("episode's length", "episode length")


def _words(*parts: str) -> str:
    return " ".join(filter(None, parts))
