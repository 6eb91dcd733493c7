"""What one log gives the language: its names and its nouns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

from ..log.columns import Flags, Labels, Numbers
from ..log.dates import WEEKDAYS
from ..log.steps import Role, Steps
from ..logic import formulas as f
from ..logic import terms as t
from ..logic.glossary import Glossary, Phrase
from ..readers.history import ALREADY_DID, LAST_CALL_FAILED, LOGGED, PREVIOUS_ACTION, PRIOR, RESULT
from ..readers.roles.signs import NUMBERINGS
from .facts import KEYS, Facts
from .grammar import grammar
from .name_parts import MAKERS, PEOPLE, is_a_kind
from .names import Name, Names, opposite
from .units import UNITS
from .words import COMMON, ENGLISH, is_inflected, is_plural, root, roots_in, roots_of, subwords

MOST_VALUES = 1_000  # past this, a category's values are found only in a question that names their column
_BUILT_IN = 10  # what a column costs besides, if the grammar has its own word for it
_DEEDS = frozenset(roots_of(["query", "request", "inquiry", "issue"]))
_SPECIAL = frozenset(roots_of(ENGLISH["nouns"]["special"].split()))
_NO_AND_YES = (("no", "yes"), ("n", "y"), ("0", "1"), ("false", "true"))
_TEST = re.compile(r"(.+?) (?:(<|<=|=) (.+)|is missing)")
_RATINGS = ("score", "probability", "prob", "risk", "rate")  # not every row is the "spam" of `spam_score`
_SIDELINED = (Role.NEXT, Role.MASK, Role.ESTIMATE, Role.BOOKKEEPING, Role.DETAIL)


class Vocabulary(Facts):
    def __init__(self, steps: Steps, glossary: Glossary) -> None:
        super().__init__(steps)
        self.glossary = glossary

    @cached_property
    def names(self) -> Names:
        return Names(self._entries, {one for one, unit in self.nouns.items() if unit != "steps"})

    @cached_property
    def entries(self) -> list[Name]:
        """But for those that stand for a word of the grammar."""
        return [name for name in self._entries if name.symbol.isupper()]

    @cached_property
    def _entries(self) -> list[Name]:
        return [*self._actions(), *self._columns(), *self._calendar(), *self._phrases()]

    @cached_property
    def nouns(self) -> dict[str, str]:
        """For the root of each noun that cannot restrict, whether it stands for "steps", "episodes" or "cases"."""
        steps, general = self.steps, ENGLISH["nouns"]
        nouns = dict.fromkeys(
            [*(root(word) for word in self.file_nouns if not word.endswith("ing")), *self.glossary_nouns("case")],
            "cases",
        )
        nouns |= {root(noun): "cases" for noun in general["cases"].split()}
        nouns |= {one: "cases" for column in self.identifiers for one in _head(column)}
        nouns |= {root(noun): "steps" for noun in [*general["steps"].split(), "case"]}
        nouns |= {root(noun): "episodes" for noun in general["episodes"].split()}
        nouns |= {root("case"): "episodes"} if self.is_process else {}
        nouns |= dict.fromkeys(self.step_nouns, "steps")
        nouns |= {one: "episodes" for column in steps.having_role(Role.EPISODE) for one in _head(column)}
        nouns |= dict.fromkeys(self.glossary_nouns("episode"), "episodes")
        nouns |= {"day": "episodes"} if nouns.get("date") == "episodes" else {}
        if self.has_episodes:
            nouns = dict.fromkeys(self._other_episode_nouns, "episodes") | nouns
            return {one: unit for one, unit in nouns.items() if unit != "cases" or one not in self.things}
        named = {one for roots in self._roots_of_names for one in roots}
        nouns = {one: unit for one, unit in nouns.items() if one not in named & _SPECIAL}  # `applicant_race`
        things = set(roots_of(general["things"].split()))
        owners = ((things | PEOPLE) & self.owners) | self._subjects
        nouns |= dict.fromkeys((things - named) | (owners - nouns.keys()), "cases")
        return {one: "cases" if unit == "episodes" and one != root("episode") else unit for one, unit in nouns.items()}

    @cached_property
    def _other_episode_nouns(self) -> set[str]:
        """The "plan" of `plan_step`, and "chat" for a conversation, unless a name has the word for something else."""
        nouns = {root("plan")} if ["plan", "step"] in map(subwords, self.steps.columns) else set()
        talks = set(roots_of(ENGLISH["nouns"]["talks"].split()))
        is_talk = any(talks.intersection(_head(column)) for column in self.steps.having_role(Role.EPISODE))
        named = {one for entry in self.entries if entry.symbol != "COLUMN" for one in roots_in(entry.text)}
        return (nouns | (talks if is_talk else set())) - named

    @cached_property
    def things(self) -> set[str]:
        """Roots for what several episodes share, as `robot_id` names, or what one has several of, as `run_query`."""
        columns = self.steps.having_role(Role.STATE, Role.EPISODE_FIELD, Role.TASK)
        columns += self.steps.having_role(Role.DETAIL) if self.is_process else []
        categories = [subwords(name) for name in columns if self.kind_of(t.Column(name)) is Labels]
        shared = {
            root(first) for first, *rest in filter(None, categories) if not rest or (len(rest) == 1 and rest[0] in KEYS)
        }
        objects = {one for name in self.steps.action.names[:MOST_VALUES] for one in roots_in(name)[1:][-1:]}
        return shared | (objects & _DEEDS)

    @cached_property
    def step_nouns(self) -> set[str]:
        """The roots of what this log calls a step: the "chunk" that counts them, or the "review" of `review_no`."""
        return {one for column in self.step_counters for one in _head(column)}

    @cached_property
    def own_episode_nouns(self) -> set[str]:
        """Such as the "claim" of `claim_id`, which is as much a thing as a stretch of steps."""
        own = {one for column in self.steps.having_role(Role.EPISODE) for one in _head(column)}
        return own - set(roots_of(ENGLISH["nouns"]["episodes"].split()))

    @cached_property
    def unmarked_keys(self) -> dict[str, str]:
        """For each noun, a column such as `customer_id` that rows share, in a log with no episodes to part them."""
        nouns = " ".join(ENGLISH["nouns"][kind] for kind in ("cases", "episodes")).split()
        keys = {}
        for name in [] if self.has_episodes else self.steps.state:
            *head, last = subwords(name) or [""]
            is_named = last in nouns or (last in NUMBERINGS and head not in ([], ["state"]))
            if is_named and self.kind_of(t.Column(name)) is not Flags and self.has_many_values(name):
                keys[root(last if last in nouns else head[0])] = name
        return keys

    @cached_property
    def taken_words(self) -> set[str]:
        """The roots of the grammar's words that mean something else here.

        Where episodes or actions are phone calls, a "call" is no tool's. Beside `response_time`, a "response" is no
        action. And beside the action `assign`, "is assigned" says more than that it happens.
        """
        measured = {one for name in self.numeric for one in roots_in(name)[:1]}
        measured |= {root(name.lower()) for name in self.steps.state}
        actions = {root(name.lower()) for name in self.steps.action.names[:MOST_VALUES]}
        makes_calls = any(roots_in(name)[1:][-1:] == ("call",) for name in self.steps.action.names[:MOST_VALUES])
        participles = [word for word in grammar().words_of("_occur") if is_inflected(word)]
        regular = [word for word in participles if word.endswith("ed")]  # "run" and "made" go with too many nouns
        return {
            *self.own_episode_nouns,
            *(["call"] if makes_calls and self.calls == f.TRUE else []),
            *measured.intersection(roots_of(grammar().words_of("_action_noun"))),
            *self.names.by_verb.keys() & roots_of([*grammar().words_of("_expend"), *regular]),
            *actions.intersection(roots_of(participles)),
        }

    def may_be_no_episode(self, noun: str) -> bool:
        """Where the episodes are shifts, a "trip" may be one step of them."""
        is_given = noun in self.glossary_nouns("episode") or noun in map(root, self.file_nouns)
        return noun in _SPECIAL and self.has_episodes and bool(self.own_episode_nouns) and not is_given

    @cached_property
    def named_nouns(self) -> set[str]:
        """The roots of the things whose names the log has: its episodes, or its rows."""
        columns = (*self.steps.having_role(Role.EPISODE), *self.identifiers)
        given = (*self.glossary_nouns("case"), *self.glossary_nouns("episode"), *roots_of(["case", "episode"]))
        general = roots_of(ENGLISH["nouns"]["episodes"].split())
        return {*(one for column in columns for one in _head(column)), *given, *general}

    @cached_property
    def tallied(self) -> set[str]:
        """The words for what a column counts, such as the "requests" of `requests_waiting`."""
        return {word for name in self.numeric for word in subwords(name)[:1] if is_plural(word)}

    @cached_property
    def done_to(self) -> dict[str, list[str]]:
        """For the root of each verb, the columns such as `nodes_expanded` that say how much it was done to."""
        columns = defaultdict(list)
        for name in self.numeric:
            words = [word for word in subwords(name) if word not in UNITS and not word.isdigit()]
            if len(words) == 2 and is_inflected(words[1]) and words[1] != "left":
                columns[root(words[1])].append(name)
        return columns

    @cached_property
    def compound_nouns(self) -> set[tuple[str, ...]]:
        columns = (*self.identifiers, *self.steps.having_role(Role.EPISODE))
        return {tuple(roots) for roots in map(_head, columns) if len(roots) == 2}

    @cached_property
    def owners(self) -> set[str]:
        """Every row has the "account" of `account_age`, unless the word also names something else."""
        owned = [subwords(name) for name in self.steps.state if not isinstance(self.steps.columns[name], Flags)]
        named = (entry for entry in self.entries if entry.symbol != "COLUMN")
        others = {one for entry in named for one in roots_in(entry.text)[: 1 if _is_done_to(entry) else None]}
        firsts = [words[0] for words in owned if len(words) > 1 and not (len(words) == 2 and words[1] in _RATINGS)]
        return {root(word) for word in firsts if not is_plural(word) and not is_inflected(word)} - others

    @cached_property
    def _subjects(self) -> set[str]:
        """Every row is a "loan" where there is `loan_type`, or both `loan_amount` and `loan_purpose`."""
        firsts = Counter(roots[0] for name in self.steps.state if len(roots := roots_in(name)) > 1)
        typed = {root(words[0]) for name in self.steps.state if is_a_kind(words := subwords(name))}
        shared = {one for one, columns in firsts.items() if columns > (1 if one in self.owners else 3)}
        return shared | (typed & self.owners)

    @cached_property
    def owners_of_measures(self) -> set[str]:
        """The roots in the names of flags, and the first of each column's: each may have measures of its own."""
        flags = {one for entry in self.entries if entry.symbol == "FLAG" for one in roots_in(entry.text)}
        return flags | {roots[0] for name in self.numeric if len(roots := roots_in(name)) > 1}

    @cached_property
    def noun_words(self) -> set[str]:
        """The nouns as they are written, since "listing" is one and "running" is not."""
        own = map(_nouns_in, (*self.identifiers, *self.step_counters, *self.steps.having_role(Role.EPISODE)))
        general = (ENGLISH["nouns"][kind].split() for kind in ("steps", "episodes", "cases", "things"))
        plural = (word.removesuffix("s") for word in self.file_nouns if not word.endswith("ing"))
        return {*plural, *(word for words in (*own, *general, *self.glossary.nouns.values()) for word in words)}

    @cached_property
    def agents(self) -> set[str]:
        """The roots of what the agent may be called. In `Board Decision`, the board decides."""
        names = [subwords(name) for name in self.steps.having_role(Role.ACTION)]
        firsts = (words[0] for words in names if len(words) == 2 and words[1] in ("action", "decision"))
        deciders = {root(word) for word in firsts if word not in COMMON and not is_inflected(word)}
        return {
            *deciders.difference(*map(roots_in, self.steps.action.names[:MOST_VALUES])),
            *map(root, ENGLISH["nouns"]["agent"].split()),
            *map(root, self.file_nouns),
            *self.glossary_nouns("agent"),
        }

    def glossary_nouns(self, kind: str) -> list[str]:
        return [root(noun.lower()) for noun in self.glossary.nouns.get(kind, ())]

    @cached_property
    def file_nouns(self) -> list[str]:
        """Those of them that are no names: in `loans.csv`, every case is a loan."""
        words = subwords(PurePath(self.steps.origin.name).name.partition(".")[0])
        named = self._roots_of_names
        spelled = {root("".join(subwords(name))) for name in self.steps.action.names[:MOST_VALUES]}  # "markdowns"
        flags = [subwords(entry.text) for entry in self.entries if entry.symbol == "FLAG"]
        if len(words) > 1 and any(flag[-1:] == words[-1:] for flag in flags):
            words.pop()  # not every row of `card_fraud.csv` is `confirmed_fraud`
        words = [word for word in words if root(word) != "call" or not self.has_episodes]  # which may be a tool's
        words = [word for word in words if word.isalpha() and len(word) > 2]
        return [word for word in words if (root(word),) not in named and root(word) not in spelled]

    @cached_property
    def handled(self) -> set[str]:
        """In `email_agent.csv`, an "email" may be what a whole session is about, or what each step is."""
        known = {*self.named_nouns, *roots_of(ENGLISH["nouns"]["cases"].split())}
        names_the_agent = not set(ENGLISH["nouns"]["agent"].split()).isdisjoint(self.file_nouns)
        unclear = [word for word in self.file_nouns if names_the_agent or not is_plural(word)]  # not `meetings.csv`
        return set(map(root, unclear)) - known if self.has_episodes else set()

    @cached_property
    def _roots_of_names(self) -> set[tuple[str, ...]]:
        return {roots_in(entry.text) for entry in self.entries}

    def _actions(self) -> Iterator[Name]:
        for name in self.steps.action.names:
            yield Name(name, "ACTION", f.Do.one(name))
            if name.lower().startswith("return_to_"):
                yield Name(f"go back {' '.join(subwords(name)[1:])}", "ACTION", f.Do.one(name), 1, has_parts=False)
        if len(logs := self.steps.episodes.log.names) > 1:
            yield from (Name(name, "VALUE", f.Is(t.LOG, name), surcharge=-6) for name in logs)

    def _columns(self) -> Iterator[Name]:
        for column, cells in self.steps.columns.items():
            role = self.steps.roles[column]
            # "Helen" is sooner the `clerk` than the `prior clerk`, and "gold" the `tier` than the `result tier`.
            is_a_twin = column.startswith((PRIOR, RESULT)) and column.partition(" ")[2] in self.steps.columns
            surcharge = 4 if is_a_twin else 2 if role in _SIDELINED else 0
            if column == PREVIOUS_ACTION or column.startswith(
                (ALREADY_DID, LOGGED)
            ):  # the grammar says these by itself
                continue
            if role is Role.ACTION and (yes := self._yes_of(column)):
                yield Name(column, "ACTION", f.Do.one(yes))
                yield Name(column, "COLUMN", t.ACTION, _BUILT_IN, has_parts=False)
            elif role is Role.ACTION and not isinstance(cells, Numbers):
                if column.lower() not in COMMON:
                    yield Name(column, '"action"', (), _BUILT_IN, has_parts=False)  # "which manoeuvre"
                yield Name(column, "COLUMN", t.ACTION, _BUILT_IN)
            elif role is Role.EPISODE:
                yield Name(column, "COLUMN", t.EPISODE, _BUILT_IN, has_parts=False)
            elif role is Role.TIME and column.lower() in ("date", "day") and self.has_dates:
                continue  # it is the date
            elif role is Role.STEP and not isinstance(cells, Labels):
                yield Name(column, "COLUMN", t.STEP, _BUILT_IN)
            elif isinstance(cells, Flags):
                is_success = role is Role.SUCCESS and self.has_episodes and self._is_constant(column)
                flag = f.Succeeded() if is_success else f.Flag(column)
                yield Name(column, "FLAG", flag, surcharge + (column == LAST_CALL_FAILED))
                yield from (Name(other, "FLAG", flag, surcharge + 1, has_parts=False) for other in _as_said(column))
            else:
                yield Name(column, "COLUMN", t.Column(column), surcharge, has_parts=column not in self.identifiers)
                for other in _as_said(column):
                    yield Name(other, "COLUMN", t.Column(column), surcharge + 1, has_parts=False)
                if (short := re.split("[:.]", column)[-1]) != column and short not in self.steps.columns:
                    yield Name(short, "COLUMN", t.Column(column), surcharge + 1)
                if isinstance(cells, Labels) and role is not Role.TEXT and len(cells.names) <= MOST_VALUES:
                    values = [value for value in cells.names if not value.lstrip("-").replace(".", "").isdigit()]
                    yield from (Name(value, "VALUE", f.Is(t.Column(column), value), surcharge + 1) for value in values)
                    yield from _decoded(t.Column(column), values)

    def _calendar(self) -> Iterator[Name]:
        """What the timestamps tell, unless the log has a column for it."""
        if not self.has_dates:
            return
        taken = {"".join(subwords(name)) for name, role in self.steps.roles.items() if role is not Role.TIME}
        words = {term.name: term for term in t.PERIODS} | {"day": t.DATE, "day of the week": t.WEEKDAY}
        yield from (
            Name(word, "COLUMN", term, _BUILT_IN, has_parts=False) for word, term in words.items() if word not in taken
        )
        if taken.isdisjoint(["day", "weekday", "dayofweek", "dow", "weekend", "isweekend"]):
            days = [f.Is(t.WEEKDAY, day) for day in WEEKDAYS]
            yield from (Name(day.value, "VALUE", day, _BUILT_IN) for day in days)
            yield Name("weekend", "FLAG", f.any_of(days[5:]), _BUILT_IN)
            yield Name("weekday", "FLAG", f.any_of(days[:5]), _BUILT_IN + 2)

    def _yes_of(self, column: str) -> str | None:
        """Where the decision is a column such as `approved` of yes and no, its name is that of the action "yes"."""
        names = {name.lower(): name for name in self.steps.action.names[:3]}
        yes = next((names[one] for no, one in _NO_AND_YES if names.keys() == {no, one}), None)
        is_general = set(subwords(column)) <= {*grammar().words_of("_action_noun"), "a", "act", "label", "y", *KEYS}
        return None if is_general or len(self.steps.having_role(Role.ACTION)) > 1 else yes

    def _phrases(self) -> Iterator[Name]:
        for name, phrase in self.glossary.columns.items():
            yield from _named(phrase, "COLUMN", t.Column(name))
        for name, phrase in self.glossary.actions.items():
            is_family = "*" in name and name not in self.steps.action.index
            yield from _named(phrase, "ACTION", self.actions_like(name) if is_family else f.Do.one(name))
            if not is_family and name not in self.steps.action.index:
                yield Name(name, "ACTION", f.Do.one(name))
        for name, phrase in self.glossary.fluents.items():
            fluent = self._fluent(name)
            yield from _named(phrase, "FLAG", fluent)
            if phrase.negative:
                yield Name(phrase.negative, "FLAG", opposite(fluent), is_phrase=True)

    def _fluent(self, name: str) -> f.Formula:
        """What a glossary's key stands for."""
        if name in self.steps.columns:
            return f.Flag(name)
        if not (test := _TEST.fullmatch(name)) or test[1] not in self.steps.columns:
            return f.any_of(self.flags_like(name))
        column, relation, value = test.groups()
        if relation is None:
            return f.Missing(column)
        if relation == "=" and isinstance(self.steps.columns[column], Labels):
            return f.Is(t.Column(column), value)
        return f.Compare(t.Column(column), relation, float(value))  # type: ignore[arg-type]

    def actions_like(self, pattern: str) -> f.Do:
        return f.Do(pattern, tuple(sorted(_fitting(pattern, list(self.steps.action.names)))))

    def flags_like(self, pattern: str) -> tuple[f.Formula, ...]:
        flags = [name for name, cells in self.steps.columns.items() if isinstance(cells, Flags)]
        return tuple(map(f.Flag, _fitting(pattern, flags)))


def _is_done_to(name: Name) -> bool:
    """`enrich_alert` is done to an alert that is there anyway, while `issue_refund` makes its refund."""
    return name.symbol == "ACTION" and MAKERS.isdisjoint(subwords(name.text)[:1])


def _named(phrase: Phrase, symbol: str, value: object) -> Iterator[Name]:
    return (Name(text, symbol, value, is_phrase=True) for text in (phrase.positive, *phrase.others))


def _as_said(column: str) -> list[str]:
    """Other words for a column, which no form of its own words would give."""
    match subwords(column):
        case [*thing, "visible"] if thing:
            return [" ".join([*thing, place]) for place in ("in view", "in sight", "on screen")]
        case [_, *_, "on", "time"]:
            return ["on time"]
        case [things, "in" | "out" as way] if is_plural(things):
            return [f"{way}put {things}"]
        case [*words, days, "d"] if words and days.isdigit():  # `churned_90d`
            return [" ".join(words)]
        case ["q", "value"]:
            return ["Q"]
        case ["weekday"]:
            return ["day of the week"]
        case _:
            return []


def _decoded(column: t.Column, values: list[str]) -> Iterator[Name]:
    """What codes such as F and M, or Sat and Sun, are called."""
    for words in ENGLISH["codes"].values():
        if len(values) > 1 and all(value.lower() in words for value in values):
            yield from (Name(words[value.lower()], "VALUE", f.Is(column, value), 1) for value in values)
    if all(re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", value) for value in values):
        is_one_year = len({value[:4] for value in values}) == 1
        for value in values:
            month = ENGLISH["months"].split()[int(value[5:]) - 1]
            names = [f"{month} {value[:4]}", *([month] if is_one_year else [])]
            yield from (Name(name, "VALUE", f.Is(column, value), 1, has_parts=False) for name in names)
    weekend = [f.Is(column, value) for value in values if value.lower() in ("sat", "saturday", "sun", "sunday")]
    if len(weekend) == 2:
        yield Name("weekend", "FLAG", f.any_of(weekend), _BUILT_IN)


def _head(column: str) -> list[str]:
    return list(map(root, _nouns_in(column)))


def _nouns_in(column: str) -> list[str]:
    """The noun in a name such as `conversation_id` or `case:concept:name`. A `sales_call_id` names a call too."""
    *path, last = re.split("[:.]", column.rstrip("."))
    words = subwords(last)
    is_a_key = len(words) > 1 and words[-1] in KEYS
    words = words[:-1] if is_a_key else words
    nouns = [words[0], words[-1]] if len(words) > 1 else words
    if path:
        nouns = [*subwords(path[0])[:1], *(nouns[:1] if is_a_key else ())]
    return [word for word in nouns if word not in ("id", "t")]


def _fitting(pattern: str, names: list[str]) -> list[str]:
    """As the pattern is written or, if no name fits that, with any separators."""
    parts = pattern.split("*")
    loose = [r"[\W_]+".join(map(re.escape, re.split(r"[\W_]+", part))) for part in parts]
    for (first, *middle, last), ending in ((list(map(re.escape, parts)), ""), (loose, r"\)?")):
        # Atomic groups keep a pattern of many stars from backtracking without end.
        expression = first + "".join(f"(?>.*?{part})" for part in middle) + ".*" + last + ending
        if found := list(filter(re.compile(expression, re.IGNORECASE).fullmatch, names)):
            return found
    return []
