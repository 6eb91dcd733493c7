"""One figure against another or against a number."""

from dataclasses import replace
from typing import Any

from ...log.columns import Numbers
from ...log.evaluation import values
from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ..interpreter import Meaning, either, guessed, unlikely
from ..scales import Scale
from ..units import Unit, unit_of
from ..vocabulary import Vocabulary
from .bounds import Bound, Quantity, Test
from .clause import EMPTY, Clause, marked, merge
from .measuring import Figure, Measuring, figure
from .merit import by_merit
from .shapes import columns_of, flat, has_alternatives, is_deed, partition, previous, tidy, together
from .tests import Tests

_DEGREES = ("more", "less", "most", "least", "most_often", "least_often")


class Comparisons(Measuring):
    def figure_bound(self, asked: Figure, test: Test, modifiers: Clause | None) -> q.Query | None:
        if modifiers and modifiers.noun == "episodes" and modifiers.has("ever", "every"):
            return None  # "at least 2 in some episode" is no figure of the whole log
        return bounded(self.log, self._measure(asked.extended(modifiers)), test)

    def figure_is_not(self, asked: Figure, quantity: Quantity) -> q.Query | None:
        return self.figure_bound(asked, Bound("!=", quantity), None)

    def figures_compared(self, one: Figure, order: q.Order, other: Figure) -> list[Meaning]:
        measures = self._measure(one), self._measure(other)
        if measures[0] is None or measures[1] is None or measures[0].by or measures[1].by:
            return []
        return unlikely(q.Comparison(measures[0], order, measures[1]), -2)

    def figures_differ(self, one: Figure, other: Figure) -> list[Meaning]:
        return self.figures_compared(one, "!=", other)

    def figure_higher(self, asked: Figure | None, higher: Clause, modifiers: Clause | None) -> Any:
        """What follows "than" takes the place of its like. Without it, the last condition meets its opposite."""
        if asked is not None and higher.has("merit"):
            return by_merit(
                asked.measured,
                higher.has("more"),
                lambda is_high: self.figure_higher(asked, marked("more" if is_high else "less"), modifiers),
            )
        if asked is None or (asked := asked.extended(modifiers)) is None:
            return None
        clause = asked.clause._replace(rival=None).without("more", "less")
        if clause.noun == "episodes" and asked.term and asked.function == "total":  # of each, since groups differ
            asked, clause = asked._replace(function="mean"), clause.marked("per_episode")
        elif clause.noun == "episodes" and asked.term and (self.log.flows(asked.term) or self.is_reward(asked.term)):
            clause = clause.marked("of_an_episode")  # "Do long runs cost more?"
        clause, rival = _with_what_they_share(clause, asked.clause.rival or EMPTY)
        is_placed = clause.main and not is_deed(clause.main) and not clause.has("infinitive", "possession")
        if (
            clause.main
            and is_placed
            and is_deed(clause.group)
            and not is_deed(together(rival.group, rival.main or TRUE))
        ):
            deeds, others = partition(clause.group, is_deed)  # "Is a fine more likely downtown?" is about fines
            clause = clause._replace(main=deeds, group=others, given=together(clause.given, clause.main))
        elif is_placed and clause.group != TRUE and clause.noun is None and clause.given == TRUE:
            is_an_event = isinstance(clause.group, f.Flag) and self.log.is_outcome(clause.group)
            if is_an_event or (clause.has("located") and not clause.has("numbered")):  # "Is ore more common on ice?"
                clause = clause._replace(main=clause.group, group=TRUE, given=clause.main or TRUE)
        if self.log.is_about_episodes(asked.term or clause.main or TRUE):  # episodes with it, against those without
            clause, rival = (one._replace(given=self.lift(one.given)) for one in (clause, rival))
        other = self._rival(clause, rival)
        if other and other.main == clause.main:
            clause, other = clause.marked("of_results"), other.marked("of_results")
        measures = self._measure(asked._replace(clause=clause)), self._measure(other and asked._replace(clause=other))
        if measures[0] is None or measures[1] is None or measures[0].by or tidy(measures[0]) == tidy(measures[1]):
            return None
        comparison = q.Comparison(measures[0], ">" if higher.has("more") else "<", measures[1])
        said = f.descendants((clause.main, clause.group, clause.given))
        if asked.clause.rival is None and any(map(has_alternatives, said)):
            each = self._each_alternative(asked._replace(clause=clause))
            doubt = 'I cannot tell whether "or" sets them against each other.'
            return guessed(doubt, each and q.Rank(each, is_lowest=higher.has("less")), comparison)
        return comparison

    def _each_alternative(self, asked: Figure) -> q.Measure | None:
        """ "Do you refund more on chat or on email?" """
        for part in flat(together(asked.clause.group, asked.clause.given, asked.clause.main or TRUE)):
            if has_alternatives(part) and (by := _shared_term(*f.disjuncts(part))):
                return self._measure(asked.extended(Clause(by=by)))
        return None

    def by_how_much(self, higher: Clause, asked: Figure, modifiers: Clause | None) -> list[Meaning]:
        return _as_gaps(self.figure_higher(asked, higher, modifiers))

    def minus_figure(self, one: Figure, other: Figure) -> list[Meaning]:
        return _as_gaps(self.figures_compared(one, ">", other))

    def ratio_of(self, one: Figure, other: Figure) -> list[Meaning]:
        return [gap._replace(value=replace(gap.value, is_ratio=True)) for gap in self.minus_figure(one, other)]

    def share_of_a_sum(self, whole: t.Term, part: t.Term) -> list[Meaning]:
        """ "What share of the amount billed was paid?" """
        are_sums = whole != part and {getattr(term, "name", "") for term in (whole, part)} <= set(self.log.money)
        return (
            unlikely(self.ratio_of(Figure("total", EMPTY, part), Figure("total", EMPTY, whole)), -12)
            if are_sums
            else []
        )

    def mean_change(self, term: t.Term, direction: str, event: Formula) -> list[Meaning]:
        """From the step of the event to the next."""
        is_plain = self.log.is_state(term) and self.log.kind_of(term) is Numbers and self.log.is_stepwise(term)
        if not is_plain or direction not in ("up", "down", "any") or values(self.steps, term).missing is not None:
            return []
        now, before = (q.Statistic("mean", one, previous(event)) for one in (term, t.Shifted(term, -1)))
        return unlikely(q.Gap(before, now) if direction == "down" else q.Gap(now, before), -8)

    def by_how_many(self, unit: Unit, higher: Clause, asked: Figure, modifiers: Clause | None) -> list[Meaning]:
        """ "How many minutes longer is the mean wait?" The column must be in that unit."""
        own = unit_of(asked.term.name) if isinstance(asked.term, t.Column) else None
        return self.by_how_much(higher, asked, modifiers) if own == unit else []

    def by_how_much_later(self, asked: Figure, higher: Clause, modifiers: Clause | None) -> list[Meaning]:
        return self.by_how_much(higher, asked, modifiers)

    def term_higher(self, term: t.Term, helpers: Clause | None, higher: Clause, modifiers: Clause | None) -> Any:
        return unlikely(self.figure_higher(figure("mean", term, helpers), higher, modifiers), 2)

    def has_higher(self, subject: Clause, helpers: Clause | None, higher: Clause, asked: Figure) -> Any:
        if higher.has("sized") and asked.clause.has("tallied"):
            return None  # "higher fines" are not more of them
        if asked.clause.has("more", "less"):
            return None  # "Do runs with more slips fail more often?" compares two things at once
        group = subject._replace(main=None, group=together(subject.group, subject.main or TRUE)).without("active")
        if asked.function == "count" and subject.noun == "episodes":  # "Do failed episodes take fewer steps?"
            counted = asked.clause._replace(noun=None)
            asked = (
                Figure("mean", counted, t.Length())
                if together(counted.group, counted.main or TRUE) == TRUE
                else asked._replace(of_count="mean")
            )
            asked = asked._replace(clause=asked.clause.without("counted", "verbless"))
        elif asked.function == "count" and asked.clause.has("per_episode"):
            asked = asked._replace(of_count="mean")
        elif asked.function == "count":  # "Do students get more refunds?" is about rates, since groups differ in size
            clause = asked.clause
            asked = asked._replace(
                function="share", clause=clause._replace(main=clause.main or clause.group, group=TRUE)
            )
        return unlikely(self.figure_higher(asked.extended(group, helpers), higher, None), -3)

    def is_more(self, group: Clause, helpers: Clause | None, scale: Scale, modifiers: Clause | None) -> Any:
        higher = marked("more" if scale.is_high else "less")
        term = self.measured_by(scale, group)
        return term and self.figure_higher(figure("mean", term, group, helpers), higher, modifiers)

    def has_more_of(self, group: Clause, helpers: Clause | None, scale: Scale, kind: Clause, modifiers: Any) -> Any:
        """ "Does the small model have longer sessions?" """
        return (
            unlikely(self.is_more(group, merge(helpers, kind), scale, modifiers), -6) if kind.noun == "episodes" else []
        )

    def takes_more_steps(self, group: Clause, helpers: Clause | None, higher: Clause, modifiers: Any) -> list[Meaning]:
        """ "Does the small model take more steps?" """
        if not self.log.is_about_episodes(group.group):
            return []
        return unlikely(self.is_more(group, helpers, Scale(t.Length(), higher.has("more")), modifiers), -9)

    def does_more(self, group: Clause, helpers: Clause | None, term: t.Term, higher: Clause, modifiers: Any) -> Any:
        """ "Do students wait longer?" To "spend more on meals" may be in all, or on each."""
        is_unsaid = (
            self.log.flows(term) and group.has("agent") and not (modifiers and modifiers.has("averaged", "per_step"))
        )
        figures = (figure(function, term, group, helpers) for function in (("total", None) if is_unsaid else (None,)))
        return either(*(self.figure_higher(asked, higher, modifiers) for asked in figures))

    def does_better(
        self,
        one: Clause,
        helpers: Clause | None,
        better: Clause,
        rival: Clause,
        criterion: Figure | None,
        modifiers: Clause | None,
    ) -> Any:
        """By the figure that is named, or else by how well whole episodes go."""
        is_of_agents = self.log.is_about_episodes(one.group) or not self.log.has_episodes
        if one.group == TRUE or (criterion is None and not is_of_agents):
            return None
        asked = criterion or self.merit(None)
        return asked and self.figure_higher(asked.extended(one, helpers, rival), better, modifiers)

    def beats(
        self, one: Clause, helpers: Clause | None, other: Clause, criterion: Figure | None, modifiers: Any
    ) -> Any:
        """One that "beats" its opponent only wins."""
        if not _is_like(one.group, other.group):
            return None
        return self.does_better(one, helpers, marked("more", "merit"), Clause(rival=other), criterion, modifiers)

    def more_of(self, higher: Clause, group: Clause, *clauses: Clause | None) -> list[Meaning]:
        """ "Were there more refunds?" compares numbers, and not rates."""
        return unlikely(self.figure_higher(figure("count", None, group.marked("counted"), *clauses), higher, None), -8)

    def figures_of(self, asked: Figure, rivals: tuple[Formula, Formula]) -> Any:
        """ "The approval rate with and without a guarantor" is a breakdown."""
        one, other = map(tidy, rivals)
        if other == f.negate(one):
            return self._measure(asked.extended(Clause(by=self.log.term_of(one))))
        by = _shared_term(one, other)
        return by and self._measure(asked.extended(Clause(given=f.Or((one, other)), by=by)))

    def counts_of(self, one: Formula, other: Formula) -> Any:
        return self.figures_of(Figure("count", EMPTY), (one, other))

    def which_of_two(self, clause: Clause, rivals: tuple[Formula, Formula], modifiers: Clause | None = None) -> Any:
        merged = merge(clause, modifiers)
        if merged is None or not merged.has(*_DEGREES):
            return None
        function = "count" if merged.main is None else "share"
        measure = self.figures_of(Figure(function, merged.without(*_DEGREES)), rivals)
        return measure and q.Rank(measure, is_lowest=merged.has("less", "least", "least_often"))

    def which_done_more(self, helpers: Clause, degree: Clause, modifiers: Clause | None, rivals: Any) -> Any:
        clause = merge(helpers, degree)
        return self.which_of_two(clause, rivals, modifiers) if clause and all(map(is_deed, rivals)) else None

    def looks_like(self, asked: Figure, modifiers: Clause | None) -> q.Measure | None:
        return self._measure(asked.extended(modifiers))

    def figure_by(self, term: t.Term, asked: Figure) -> q.Measure | None:
        return self._measure(asked.extended(Clause(by=term)))

    def compared_across(self, asked: Figure, noun: str) -> list[Meaning]:
        """One figure for the whole log would compare nothing."""
        return unlikely(self.figure_by(t.EPISODE, asked), -10) if noun == "episodes" else []

    def how_many_more(self, higher: Clause, group: Clause, rival: Clause, modifiers: Clause | None) -> list[Meaning]:
        return _as_gaps(self.more_of(higher, group, rival, modifiers))

    def higher_there(self, term: t.Term, place: Clause, higher: Clause, modifiers: Clause) -> list[Meaning]:
        """ "Is the speed on ice higher than on sand?" """
        return unlikely(self.figure_higher(figure("mean", term, place), higher, modifiers), 4)

    def term_is_more(self, term: t.Term, place: Clause | None, scale: Scale, modifiers: Clause) -> list[Meaning]:
        """ "Is the grass taller in the orchard?", where the column is `grass_height`."""
        is_its_scale = term == scale.term and isinstance(term, t.Column)
        return unlikely(self.is_more(place or EMPTY, None, scale, modifiers), 4) if is_its_scale else []

    def figures_among(self, asked: Figure, several: Formula, last: Formula) -> Any:
        """ "Compare the rates for a, b and c"."""
        by = _shared_term(*f.disjuncts(several), last)
        return by and self._measure(asked.extended(Clause(given=f.Or((several, last)), by=by)))

    def figure_versus(self, asked: Figure, other: Formula) -> list[Meaning]:
        """ "How often do you refund on chat versus email?" """
        clause = asked.clause
        (given, other_given), (group, other_group) = (
            partition(side, lambda part: _is_like(part, other)) for side in (clause.given, clause.group)
        )
        own, rest = together(given, group), clause._replace(given=other_given, group=other_group)
        if own == TRUE and clause.main and _is_like(clause.main, other):
            own, rest = clause.main, clause._replace(main=None)
        return either(self.figures_of(asked._replace(clause=rest), (own, other))) if own != TRUE else []

    def prefers(self, one: Formula, other: Formula, modifiers: Clause | None) -> list[Meaning]:
        return either(self.figure_higher(Figure("share", Clause(one, rival=Clause(other))), marked("more"), modifiers))

    def _measure(self, asked: Figure | None) -> q.Measure | None:
        measure = self.measure(asked)
        return measure if isinstance(measure, q.Count | q.Statistic) else None

    def _rival(self, clause: Clause, rival: Clause) -> Clause | None:
        if rival.has("higher", "lower"):  # the other side of a bound on that column
            parts = flat(tidy(together(clause.group, clause.given)))
            bounds = [part for part in parts if getattr(f.unsigned(part), "term", None) == rival.by]
            is_other_side = len(bounds) == 1 and isinstance(bounds[0], f.Not) == rival.has("lower")
            return self._rival(clause, Clause(group=f.negate(bounds[0]))) if is_other_side else None
        if not rival.is_only("overall", "others", "instead", "denied"):
            return None
        said = together(rival.group, rival.given, rival.main or TRUE)
        said = f.Not(said) if rival.has("denied") and said != TRUE else said
        if is_deed(said) and is_deed(clause.main):
            return clause._replace(main=said)
        if together(clause.group, clause.given) == TRUE:
            clause = clause._replace(given=clause.setting, setting=TRUE)
        conditions = [(field, part) for field in ("group", "given") for part in flat(getattr(clause, field))]
        if said == TRUE:
            last = conditions[-1:]
            replaced = [pair for pair in conditions if last and pair[0] == last[0][0] and _is_like(pair[1], last[0][1])]
            said = TRUE if rival.has("overall") else f.Not(together(*(part for _, part in replaced)))
        else:
            replaced = [(field, part) for field, part in conditions if _is_like(part, said)]
            if not replaced and clause.main is not None and _is_like(clause.main, said):
                return clause._replace(main=said)
            field = "given" if rival.given != TRUE and clause.given != TRUE else "group"
            replaced = replaced or [pair for pair in conditions if pair[0] == field] or conditions
        if not replaced:
            return None
        kept = {
            name: [p for field, p in conditions if field == name and (field, p) not in replaced]
            for name in ("group", "given")
        }
        kept[replaced[0][0]].append(said)
        return clause._replace(group=together(*kept["group"]), given=together(*kept["given"]))


def _with_what_they_share(clause: Clause, rival: Clause) -> tuple[Clause, Clause]:
    """In "more women than men are hired in sales", all that follows "men" is said of the women too."""
    own = flat(together(clause.group, clause.main or TRUE, clause.given))
    said = together(rival.group, rival.main or TRUE, rival.given)
    like, shared = partition(said, lambda part: any(_is_like(part, one) for one in own))
    if TRUE in (like, shared) or not rival.is_only():
        return clause, rival
    deeds, others = partition(shared, is_deed)
    if deeds != TRUE:
        clause = clause._replace(main=deeds, group=together(clause.group, clause.main or TRUE))
    return clause._replace(setting=together(clause.setting, others)), Clause(group=like)


def bounded(log: Vocabulary, measure: object, test: Test) -> q.Comparison | None:
    if not isinstance(measure, q.Measure) or measure.by is not None or not isinstance(test, Bound):
        return None
    number, unit = test.operand
    if isinstance(measure, q.Statistic):
        limit = Tests(log).in_own_unit(measure.term, test.operand)
    elif measure.is_share and unit and unit.dimension == "share":
        limit = number / 100
    else:
        limit = number if unit is None and (number <= 1 or not measure.is_share) else None
    return None if limit is None else q.Comparison(measure, test.order, limit)


def _as_gaps(comparisons: Any) -> list[Meaning]:
    """How much "lower" one figure is than another is the other minus it."""
    found = []
    for meaning in either(comparisons):
        match meaning.value:
            case q.Comparison(one, ">", q.Count() | q.Statistic() as other):
                found.append(meaning._replace(value=q.Gap(one, other)))
            case q.Comparison(one, "<", q.Count() | q.Statistic() as other):
                found.append(meaning._replace(value=q.Gap(other, one)))
    return found


def _shared_term(*values: Formula) -> t.Term | None:
    """The term of which they are all values."""
    terms = {t.ACTION if isinstance(value, f.Do) else getattr(value, "term", None) for value in values}
    return terms.pop() if len(terms) == 1 else None


def _is_like(one: Formula, other: Formula) -> bool:
    """Whether two conditions are about the same thing."""

    def kinds(formula: Formula) -> set[object]:
        return {
            *columns_of([formula]),
            *(type(part) for part in f.descendants(formula) if isinstance(part, f.Do | f.Succeeded)),
        }

    return one == other or not kinds(one).isdisjoint(kinds(other))
