"""What the agent does in some situation."""

from typing import Any

from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from ...logic.formulas import TRUE, Formula
from ...readers.history import LAST_CALL_FAILED
from ..interpreter import Meaning, doubted, guessed, unlikely
from .builder import Builder
from .clause import EMPTY, Clause, merge
from .shapes import STEPS_SO_FAR, flat, is_a_place, is_after, partition, previous, tidy, together

_NEXT = "I cannot tell whether that is about this step or the one after it."


class ChoiceQuestions(Builder):
    def choices(self, *clauses: Clause | None) -> Any:
        clause = merge(*clauses)
        if clause is None or clause.main is not None:
            return None
        for mark in ("most", "least"):
            clause = clause.without(f"{mark}_often").marked(mark) if clause.has(f"{mark}_often") else clause
        if clause.has("next", "once") and isinstance(given := tidy(clause.given), f.Timed) and given.when == "earlier":
            clause = clause._replace(given=previous(given.formula))  # "Once you have X, what comes next?"
        is_never = clause.has("never", "denied", "avoided")
        rest = clause.without("never", "denied", "avoided", "ever", "usually", "most", "least", "most_likely", "next")
        if rest.noun == "episodes" and rest.given != TRUE:
            rest = rest.without("every")  # "at the start of each episode"
        scope = self.formula(rest._replace(by=None, noun=None))
        if scope is None or any(isinstance(part, f.Do) and part != self.log.calls for part in flat(scope)):
            return None
        if clause.has("next") and not any(
            isinstance(part, f.Timed) or part == f.Flag(LAST_CALL_FAILED) for part in flat(scope)
        ):
            return (
                None if self._is_one_step(tidy(scope)) else guessed(_NEXT, q.Choices(scope), q.Choices(previous(scope)))
            )
        if clause.has("usually", "most", "least", "most_likely") and not clause.by:
            counts = q.Count(TRUE, scope, is_share=False, by=t.ACTION)
            return None if is_never else q.Rank(counts, is_lowest=clause.has("least"))
        is_named = any(isinstance(part, f.Is) and part.term == t.EPISODE for part in flat(scope))
        if is_named and not is_never and not clause.by and all(map(is_a_place, flat(scope))):
            return q.Trace(scope)
        if clause.by == t.ACTION and not is_never:
            return q.Count(TRUE, scope, is_share=False, by=t.ACTION)
        is_of_each = clause.by == t.EPISODE and any(map(_is_a_place_in_an_episode, flat(scope)))
        return q.Choices(scope, is_never, None if is_of_each else clause.by)

    def how_it_goes(self, *clauses: Clause | None) -> Any:
        """How an episode ends is its result, where a column has that. Otherwise it is its last action."""
        clause = merge(*clauses)
        if clause is None or f.LAST not in flat(clause.given) or len(self.log.results) != 1:
            return self.choices(*clauses)
        (result,) = self.log.results
        scope = self.scope(clause.without("usually", "most_of", "most_often")._replace(noun=None))
        if scope is None:
            return self.choices(*clauses)
        if self.log.is_about_episodes(result):
            scope = partition(scope, lambda part: part == f.LAST)[1]
        if clause.has("named"):
            return q.Values(result, scope)
        counts = q.Count(TRUE, scope, "episodes", is_share=False, by=result)
        return q.Rank(counts) if clause.has("usually", "most_of", "most_often") else counts

    def edge_choices(self, edge: Clause, *clauses: Clause | None) -> Any:
        """ "The first action after X" and "the last before X" are those next to it."""
        return self.choices(*clauses) if _is_beside(edge, merge(*clauses)) else self.choices(edge, *clauses)

    def outermost_tool(self, edge: Clause, *clauses: Clause | None) -> list[Meaning]:
        """A conversation may begin with a reply, and ends with one."""
        calls = self.log.calls
        if calls == TRUE:
            return []
        if _is_beside(edge, merge(*clauses)):
            return doubted("I can only tell the step next to it, which may be a reply.", self.choices(*clauses))
        beyond = f.Timed("earlier" if edge.given == f.FIRST else "later", calls)
        return unlikely(self.choices(edge._replace(given=together(calls, f.Not(beyond))), *clauses), -2)

    def outset_of(self, helpers: Clause | None, edge: Clause, group: Clause) -> Any:
        """ "Which action starts most runs?" """
        if group.noun not in ("episodes", "cases") or not self.log.has_episodes:
            return None
        return self.choices(helpers, edge, group.without("most_of").marked("most") if group.has("most_of") else group)

    def nth_choices(self, place: int, *clauses: Clause | None) -> Any:
        """ "The second action after X" is not the episode's second."""
        clause = merge(*clauses) or EMPTY
        if not self.log.has_episodes or clause.before or not self.takes_whole_episodes(clause.given):
            return None
        return self.choices(Clause(given=f.Compare(STEPS_SO_FAR, "=", float(place))), *clauses)

    def premised_choices(self, premise: Clause, choice: Clause) -> list[Meaning]:
        return unlikely(self.choices(premise, choice), -2)

    def what_then(self, premise: Clause) -> list[Meaning]:
        return unlikely(self.choices(premise), 4)

    def what_if(self, modifiers: Clause | None) -> list[Meaning]:
        return unlikely(self.choices(modifiers), 2)

    def what_happens(self, helpers: Clause | None, modifiers: Clause | None) -> Any:
        """ "What happens when you load?" can only be about the step after."""
        clause = merge(helpers, modifiers) or EMPTY
        deeds = [part for part in flat(clause.given) if isinstance(part, f.Do)]
        if deeds:
            others = (part for part in flat(clause.given) if part not in deeds)
            after = self.choices(clause._replace(given=previous(together(*deeds, *others))))
            return guessed("I can tell what is done next, but not what an action brings about.", after)
        return self.choices(clause) if modifiers else None

    def follows(self, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.choices(helpers, Clause(given=previous(event)), modifiers)

    def followed_by_what(self, event: Formula, helpers: Clause | None) -> Any:
        return self.follows(helpers, event, None)

    def follows_with(self, helpers: Clause, event: Formula) -> Any:
        return self.follows(helpers, event, None)

    def precedes(self, helpers: Clause | None, event: Formula, modifiers: Clause | None) -> Any:
        return self.choices(helpers, Clause(before=f.Timed("next", event)), modifiers)

    def _is_one_step(self, scope: Formula) -> bool:
        return any(isinstance(part, f.Compare) and part.term == t.STEP for part in flat(scope))


def _is_beside(edge: Clause, clause: Clause | None) -> bool:
    clause = clause or EMPTY
    return any(map(is_after, flat(clause.given))) if edge.given == f.FIRST else clause.before is not None


def _is_a_place_in_an_episode(part: Formula) -> bool:
    """In "the first 10 steps of each episode", the last words ask for no breakdown."""
    return isinstance(part, f.Edge) or STEPS_SO_FAR in f.descendants(part)
