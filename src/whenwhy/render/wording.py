"""Names, conditions and counts in words, with a glossary's phrases where there are any."""

import re
from collections import Counter
from collections.abc import Sequence

from ..circuit.compiled import Counts
from ..formula import Formula, operator
from ..language.question import Actions, Question
from ..logs.glossary import Glossary
from ..logs.log import Comparison, Log, number_text
from .blocks import named, printable

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!="}


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def out_of(part: Counts, whole: Counts) -> str:
    cases = f"{part.models:,} of {counted(whole.models, 'distinct case')}"
    return f"{part.steps:,} of {counted(whole.steps, 'step')} ({cases})"


def series(items: Sequence[str], most: int | None = None, last: str = "and") -> str:
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


class Wording:
    def __init__(self, log: Log, glossary: Glossary) -> None:
        self.log, self.glossary = log, glossary

    def action(self, name: str) -> str:
        """For a table or a list."""
        return named(self.glossary.actions[name].positive if name in self.glossary.actions else name)

    def deed(self, action: Actions) -> str:
        """After "I" or "you"."""
        is_verb = action.label in self.glossary.actions or action.label.startswith("do ")
        return "do " * (not is_verb) + self.action(action.label)

    def literal(self, literal: Formula) -> str:
        is_negative = operator(literal) == "not"
        atom = literal[1] if is_negative else literal
        if not isinstance(atom, str):
            return f"you {'do not ' * is_negative}{self.deed(Actions.one(atom[1]))}"
        if phrase := self.glossary.fluents.get(atom):
            opposite = phrase.negative or re.sub(r"\b(is|are|am)\b", r"\1 not", phrase.positive, count=1)
            if not is_negative or opposite != phrase.positive:
                return named(opposite if is_negative else phrase.positive)
            return f"not ({named(phrase.positive)})"
        if test := self.log.comparisons.get(atom):
            relation = _OPPOSITE[test.relation] if is_negative else test.relation
            return named(f"{self.column(test.column)} {relation} {_value(test)}")
        if is_negative and atom.endswith(" is missing"):
            return named(atom.removesuffix("missing") + "not missing")
        return "not " * is_negative + named(atom)

    def column(self, name: str) -> str:
        return self.glossary.columns[name].positive if name in self.glossary.columns else name

    def topic(self, fluent: str) -> str:
        """What something depends on: a column, or whether a fluent holds."""
        if fluent in self.glossary.fluents:
            return f"whether {self.literal(fluent)}"
        return named(self.column(self.log.column_of(fluent)))

    def informative(self, literals: Sequence[Formula]) -> list[Formula]:
        """Literals that hold together, without those that a tighter test of the same column implies."""
        tests = {literal: test for literal in literals if (test := self._test(literal))}
        pinned = {test.column for literal, test in tests.items() if test.relation == "=" and isinstance(literal, str)}
        bounds = sorted((lit for lit in tests if tests[lit].relation != "="), key=lambda lit: tests[lit][::-1])
        upper = {tests[literal].column: literal for literal in reversed(bounds) if isinstance(literal, str)}
        lower = {tests[literal].column: literal for literal in bounds if not isinstance(literal, str)}

        def is_implied(literal: Formula, test: Comparison) -> bool:
            if test.relation == "=":
                return test.column in pinned and not isinstance(literal, str)
            return test.column in pinned or literal not in (upper.get(test.column), lower.get(test.column))

        return [literal for literal in literals if literal not in tests or not is_implied(literal, tests[literal])]

    def facts(self, literals: Sequence[Formula]) -> list[str]:
        """The informative literals in words, with a range in one piece."""
        tests = {literal: self._test(literal) for literal in self.informative(literals)}
        bounds = {(t.column, isinstance(literal, str)): t for literal, t in tests.items() if t and t.relation != "="}
        said = []
        for literal, test in tests.items():
            lower, upper = (bounds.get((test.column, is_upper)) if test else None for is_upper in (False, True))
            if lower and upper and test in (lower, upper):
                start = f"{_value(lower)} {'<=' if lower.relation == '<' else '<'}"
                said.append(named(f"{start} {self.column(upper.column)} {upper.relation} {_value(upper)}"))
            else:
                said.append(self.formula(literal, nested=True))
        return list(dict.fromkeys(said))

    def _test(self, literal: Formula) -> Comparison | None:
        atom = literal[1] if operator(literal) == "not" else literal
        return self.log.comparisons.get(atom) if isinstance(atom, str) else None

    def all_of(self, literals: Sequence[Formula], most: int | None = None) -> str:
        facts = self.facts(literals)
        if most is not None and len(facts) > most + 1:
            return " and ".join([*facts[:most], f"{len(facts) - most:,} more facts"])
        denied = [fact.removeprefix("not ") for fact in facts if fact.startswith("not ")]
        if len(denied) > 2:
            facts = [*(fact for fact in facts if not fact.startswith("not ")), f"none of {series(denied, last='or')}"]
        return " and ".join(facts)

    def state(self, literals: Sequence[Formula], most: int | None) -> str:
        """A whole state, by what is true in it."""
        ranges = [
            lit for lit in literals if isinstance(lit, str) or ((test := self._test(lit)) and test.relation != "=")
        ]
        return series(self.facts(ranges), most) or "no fluent is true"

    def formula(self, formula: Formula, nested: bool = False) -> str:
        connective = operator(formula)
        if connective not in ("and", "or"):
            is_group = connective == "not" and operator(formula[1])
            return f"not ({self.formula(formula[1])})" if is_group else self.literal(formula)
        text = f" {connective} ".join(self.formula(part, nested=True) for part in formula[1:])
        return f"({text})" if nested else text

    def never_true(self, literals: Sequence[Formula]) -> list[str]:
        """Negative literals as the fluents they deny; a family with one true member is summed up."""
        heads = Counter(_head(fluent) for fluent in self.log.fluents)
        denied = [str(literal[1]) for literal in literals]
        denied_heads = Counter(map(_head, denied))

        def say(fluent: str) -> str:
            head = _head(fluent)
            if denied_heads[head] < 3 or denied_heads[head] < heads[head] - 1 or fluent in self.glossary.fluents:
                return self.literal(fluent)
            return (
                f"the {denied_heads[head]} {'other ' * (denied_heads[head] < heads[head])}{named(head + '(*)')} fluents"
            )

        return list(dict.fromkeys(map(say, denied)))

    def term(self, literals: Sequence[Formula]) -> str:
        """A baseline's term, in the log's own names."""
        plain = Wording(self.log, Glossary(columns=self.glossary.columns))
        return " & ".join(re.sub("^not (.)", r"\1!", fact) for fact in plain.facts(literals)) or "true"

    def reading(self, question: Question) -> str:
        """The question as it was understood, in a form that can be asked again."""
        deed = self.deed(question.action) if question.action else ""
        subject = self.formula(question.fluent, nested=True) if question.fluent else ""
        subject = named(self.column(question.column)) if question.kind == "overview" and question.column else subject
        instance = f"you {deed}" if deed else subject
        asked = {
            "when": f"When do you {deed}",
            "when_not": f"When do you not {deed}",
            "what": "What do you do",
            "what_not": "What do you never do",
            "why": f"Why do you {deed}",
            "why_not": f"Why do you not {deed}",
            "compare": f"Why do you {deed} rather than {self.action(question.other.label) if question.other else ''}",
            "how_often": f"How often do you {deed}" if deed else f"How often is it true that {subject}",
            "how_often_not": f"How often do you not {deed}",
            "ever": f"Do you ever {deed}" if deed else f"Is it ever true that {subject}",
            "always": f"Do you always {deed}" if deed else f"Is it always true that {subject}",
            "only": f"Do you {deed} only",
            "evidence": f"Show examples where {instance}" if instance else "Show examples",
            "evidence_not": f"Show examples where you do not {deed}",
            "overview": f"Does {subject} matter" if subject else "What matters most",
            "inconsistent": "Where are you inconsistent",
        }[question.kind]
        if question.moment:
            asked += f" at episode {printable(question.moment.episode)}, step {question.moment.step}"
        if question.kind == "only" and question.given and question.assumed:
            asked = f"Assuming {self.formula(question.assumed)}: {asked} when {self.formula(question.given)}"
        elif question.condition is not None:
            link = ", given" if question.kind in ("when", "when_not") else " when"
            asked += f"{link} {self.formula(question.condition)}"
        return asked + ("." if asked.startswith("Show") else "?")


def _value(test: Comparison) -> str:
    return test.value if isinstance(test.value, str) else number_text(test.value)


def _head(fluent: str) -> str:
    return fluent.partition("(")[0]
