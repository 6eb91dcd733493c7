"""Settles the terminals whose role depends on their neighbours, and drops the fillers.

"When" may ask or introduce a condition; "not" may deny an action, negate what follows or negate
what came before; "and" may join conditions, actions or clauses.
"""

import re
from itertools import pairwise

from .failures import Ambiguous
from .lexer import Terminal

_ATOM_STARTS = {"FLUENT", "FAMILY", "COLUMN", "NUMBER", "VALUE", "ORDER", "BETWEEN", "SIGN", "MISSING"}
_ATOM_ENDS = {"FLUENT", "FAMILY", "COLUMN", "NUMBER", "VALUE", "BOUND", "SIGN", "MISSING", "_CLOSE"}
_PREFIXES = {"NOT", "DONT", "NO", "NONE", "NOT_ALL", "ALL", "ANY", "_OPEN"}
_NEGATORS = {"NOT", "DONT", "NO"}
_JOINTS = {"AND", "OR", "NOR", "BUT", "COMMA"}
_OPENERS = {"IF", "UNLESS", "WHEN"}
_BACK_TO_FRONT = {("COLUMN", "NONE"), ("COLUMN", "ANY"), ("VALUE", "COLUMN")}  # "row is neither 1 nor 2", "red light"
_TRUTHS = {"TRUE", "FALSE"}
# Whether "false" is about one operand or a list, by the words before it.
_GRAMMATICAL_NUMBER = {
    "tight": r"=",
    "plural": r"\b(are|were|both|all|each|fail|do|(do|are|were)n'?t)\b",
    "singular": r"\b(is|was|does|fails|(does|is|was)n'?t)\b",
    "unknown": r"",
}
_ASKS = re.compile(r"\s+(whether|if|how|when|why|which|what|the)\b")
_AUXILIARY = r"\s*(is|are|was|were|do|does|did|would|will)\b"


def settle(terminals: list[Terminal], text: str) -> list[Terminal]:
    meaningful = [terminal for terminal in terminals if terminal.type not in ("FILLER", "REMARK")]
    settler = _Settler(_without_brackets_round_actions(_as_infix(meaningful)), text)
    settler.is_probability = any(a.type == "OFTEN" and a.start == b.start for a, b in pairwise(terminals))
    settled = settler.run()
    if settled and terminals[0].type == "FILLER" and re.match(r"\s*(is|are|was|were|do|does|did|has)\b", text, re.I):
        settled.insert(0, terminals[0]._replace(type="POLAR"))
    return settled


class _Settler:
    """Walks the terminals once. Each method emits what the current one means there, or nothing."""

    def __init__(self, terminals: list[Terminal], text: str) -> None:
        self.terminals, self.text = terminals, text.lower() if len(text.lower()) == len(text) else text
        self.done: list[Terminal] = []
        self.index = 0
        self.is_probability = False  # inside P(x | y), whose first bar means "given"
        self._starts_operand = [False] * (len(terminals) + 3)
        for index, (kind, *_) in reversed(list(enumerate(terminals))):
            self._starts_operand[index] = kind in _ATOM_STARTS or (
                kind in _PREFIXES and self._starts_operand[index + 1]
            )

    def run(self) -> list[Terminal]:
        while self.index < len(self.terminals):
            kind = self.kind(0)
            if kind in _NEGATORS:
                self._negator()
            elif kind in _OPENERS:
                self._opener()
            elif kind in _JOINTS:
                self._joint()
            else:
                self._other()
            self.index += 1
        return self.done

    def kind(self, offset: int) -> str:
        at = self.index + offset
        return self.terminals[at].type if 0 <= at < len(self.terminals) else ""

    def is_operand(self, offset: int) -> bool:
        return self._starts_operand[self.index + offset]

    def gap(self, offset: int) -> str:
        """The text, fillers included, just before a terminal."""
        at = self.index + offset
        start = self.terminals[at - 1].end if at else 0
        return self.text[start : self.terminals[at].start if at < len(self.terminals) else None]

    @property
    def typed(self) -> str:
        return self.text[self.terminals[self.index].start : self.terminals[self.index].end]

    @property
    def previous(self) -> str:
        return self.done[-1].type if self.done else ""

    @property
    def follows_atom(self) -> bool:
        return self.previous in _ATOM_ENDS and self.kind(-1) not in _JOINTS and not re.search(r"[?!]|\. ", self.gap(0))

    @property
    def follows_operand(self) -> bool:
        has_truth = self.previous in (*_TRUTHS, "NOT_ALL") and len(self.done) > 1 and self.done[-2].type in _ATOM_ENDS
        return has_truth or self.follows_atom

    def emit(self, kind: str, value: object = None, consuming: int = 0) -> None:
        terminal, last = self.terminals[self.index], self.terminals[self.index + consuming]
        self.done.append(terminal._replace(type=kind, value=value or terminal.value, end=last.end))
        self.index += consuming

    def emit_truth(self, is_true: bool, consuming: int = 0) -> None:
        said = self.text[self.done[-1].end : self.terminals[self.index + consuming].end] if self.done else ""
        number = next(name for name, pattern in _GRAMMATICAL_NUMBER.items() if re.search(pattern, said))
        self.emit("TRUE" if is_true else "FALSE", number, consuming)

    def refuse(self, reason: str) -> None:
        raise Ambiguous(reason, self.terminals[self.index].start)

    def _is_bit(self, offset: int) -> bool:
        return self.kind(offset) == "NUMBER" and float(self.terminals[self.index + offset].value) in (0, 1)

    def _negator(self) -> None:
        kind, following = self.kind(0), self.kind(1)
        # In "X is not chosen at(a)" the verb claims the negation; in "X and not at(a)" the fluent does.
        is_verbal = self.previous in ("WHY", "ACTION") and self.kind(-1) not in _JOINTS and self.typed[0].isalpha()
        if self.kind(-1) == "IF" and following == "ACTION" and self.typed.startswith(("can", "could")):
            self.refuse("The log shows what I did, not what I would do if an action were taken away.")
        elif self.previous == "COLUMN":
            self.emit("NOT")
        elif self.follows_atom and following in _TRUTHS:
            self.emit_truth(following == "FALSE", consuming=1)
        elif self.follows_atom and self._is_bit(1):
            self.emit_truth(not float(self.terminals[self.index + 1].value), consuming=1)
        elif self.is_operand(1) and not (is_verbal and (self.previous == "WHY" or self.gap(1).strip())):
            self.emit("NEGATIVE_QUESTION" if kind == "DONT" and not self.done else "NO" if kind == "DONT" else kind)
        elif self.follows_atom and following not in ("ACTION", "EVER", "ALWAYS", "TRIGGER") and self.typed != "!":
            self.emit_truth(False)  # "a is true but b is not"
        elif kind == "DONT" and not self.done and not re.search(r"\b(you|it|the \w+)\s+$", self.gap(0)):
            self.emit("NEGATIVE_QUESTION")
        elif following == "ACTION" and (kind != "NO" or not self.gap(1).strip()):
            self.emit("DENY")
        elif (
            kind == "NO"
            and self.typed == "no"
            and not self.done
            and re.match(r"\s*(wait)?[,.!]", self.text[self.terminals[self.index].end :])
        ):
            pass  # "No, when do you go?"
        elif kind == "NO" and self.typed == "no":
            self.refuse("I cannot tell what this 'no' is about.")
        else:
            self.emit("NOT" if self.typed == "!" else "DENY")

    def _opener(self) -> None:
        kind, following = self.kind(0), self.kind(1)
        is_before_action = following in ("ACTION", "NOT", "DONT")
        if kind == "IF" and following in ("SITUATION", "EVERY"):
            return  # "restricted to states where"
        is_adverb = len(self.done) == 1 and re.match(_AUXILIARY, self.text) and not self.gap(1).strip()
        if self.previous == "EVERY" and not self.is_operand(1) and (is_adverb or not is_before_action):
            return  # "does it do that every time?"
        if kind == "WHEN" and following == "IF" and self.is_operand(2):
            return  # "when given a"
        if kind == "WHEN" and (not self.is_operand(1) or re.match(_AUXILIARY, self.gap(1))):
            self.emit("WHEN")
        elif kind == "UNLESS" or not following:
            self.emit(kind)
        elif self.is_operand(1):
            if self.previous not in (*_JOINTS, "IF"):  # "when a or when b" is one condition
                self.emit("IF")
        elif self.typed == "if" and is_before_action and any(t.type in ("WHAT", "OFTEN") for t in self.terminals):
            self.emit("WHEN")  # otherwise "if" just means "whether"

    def _joint(self) -> None:
        kind, following = self.kind(0), self.kind(1)
        reopens = following in ("IF", "WHEN") and self.is_operand(2)
        is_last = not self.kind(4) and all(self.kind(at) in (*_JOINTS, *_PREFIXES, "") for at in (1, 2, 3))
        is_new_clause = kind == "COMMA" and re.match(_AUXILIARY, self.gap(1))  # "if a, is b ever true?"
        is_tag = following == "DONT" or (following == "NO" and any(t.type == "ACTION" for t in self.done))
        if self.follows_atom and self.gap(0).split()[-1:] == ["on"]:  # "with a on and b off"
            self.emit("TRUE", "tight")
        if self.typed == "|" and self.is_probability:
            self.is_probability = False
            self.emit("IF")
        elif kind == "COMMA" and is_tag and not self.kind(2):
            self.index += 1  # "You go, don't you?"
        elif self.follows_operand and kind == "COMMA" and following in ("AND", "OR", "BUT") and self.is_operand(2):
            self.emit(following, "word" if following == "BUT" else "after a comma", consuming=1)
        elif self.follows_operand and not is_new_clause and (self.is_operand(1) or (reopens and kind == "OR")):
            self.emit(kind, "word" if self.typed[0].isalpha() else "symbol")
        elif (
            kind != "COMMA"
            and any(t.type == "IF" for t in self.done)
            and ((reopens and following == "WHEN") or (following == "NOT" and self.kind(2) in _OPENERS))
        ):
            self.refuse("That is two questions. Ask them one at a time, or join the conditions without 'when'.")
        elif kind != "OR" and following in ("NOT", "DONT", "NEVER") and self._is_another_action(2):
            self.emit("RATHER", consuming=1)  # "why this and not that"
        elif (
            kind in ("OR", "NOR") and following == "ACTION" and self.previous in ("ACTION", "SITUATION", "ALTERNATIVE")
        ):
            self.emit("ALTERNATIVE")
        elif kind == "AND" and self.previous == "WHEN" and following == "ACTION":
            pass  # "when do you go and collect"
        elif kind == "OR" and following == "NOT" and not self.kind(2) and self.previous == "ACTION":
            self.index += 1  # "do you go or not?"
        elif (
            kind in ("OR", "NOR")
            or (is_last and following in _PREFIXES)
            or (kind != "COMMA" and (is_last or self.previous in _OPENERS | _JOINTS))
        ):
            self.emit(kind)  # dangling: the parser will say so

    def _is_another_action(self, offset: int) -> bool:
        action = self.terminals[self.index + offset].value if self.kind(offset) == "ACTION" else None
        return action is not None and any(t.type == "ACTION" and t.value != action for t in self.done)

    def _is_a_requirement(self) -> bool:
        """ "Must a hold for you to go?" is about the fluent, and "Must you go when a?" about the action."""
        later = (t.type for t in self.terminals[self.index + 1 :] if t.type in ("ACTION", *_OPENERS))
        return (self.is_operand(1) or self.kind(1) in _TRUTHS) and next(later, "") == "ACTION"

    def _other(self) -> None:
        kind, following, start = self.kind(0), self.kind(1), self.terminals[self.index].start
        if kind in _TRUTHS:
            self.emit_truth(kind == "TRUE")
        elif self.typed == "need" and not (self.done or self.is_operand(1) or re.search(_AUXILIARY, self.gap(0))):
            pass  # "Need the rule for go."
        elif self.typed in ("state", "determine") and _ASKS.match(self.text, self.terminals[self.index].end):
            pass  # "State why you go."
        elif kind == "EVERY" and self._is_a_requirement():
            self.emit("NEEDS")
        elif kind == "OFTEN" and self.previous == "NUMBER" and re.match(r"%|p(er)?c", self.typed):
            self.refuse("Write the number as the log does, such as 40 or 0.4, without a percent sign.")
        elif (kind, following) == ("COLUMN", "MATTERS"):
            self.emit("MATTERS", consuming=1)  # whose value is then the column
        elif kind == "HOW_MANY_OF":
            self.refuse("Spell this out with and, or and not.")
        elif kind == "REGARDLESS":
            if self.is_operand(1) and self.done:
                self.refuse("Leave out whatever should not matter, or ask once with it and once without.")
        elif kind == "NUMBER" and re.search(r"\b(about|roughly|approx\w*|within|by|from|per)\s*$", self.gap(0)):
            self.refuse("Give an exact number or a range, such as 'between 1 and 2'.")
        elif self._is_bit(0) and self.previous in ("FLUENT", "FAMILY"):
            number = (
                "plural" if re.search(_GRAMMATICAL_NUMBER["plural"], self.text[self.done[-1].end : start]) else "tight"
            )
            self.emit("TRUE" if float(self.terminals[self.index].value) else "FALSE", number)
        elif kind == "ALL" and self.follows_atom and self._is_bit(1):
            pass  # "a and b are both 0"
        elif (
            kind == "ORDER" and self.previous == "FLUENT" and following == "NUMBER"
        ):  # lives > 0, for a column of 0 and 1
            relation, value = self.terminals[self.index].value, float(self.terminals[self.index + 1].value)
            zero, one = ((bit < value, bit == value, bit > value) for bit in (0, 1))
            if_false, if_true = (
                any(holds and sign in relation for holds, sign in zip(bit, "<=>", strict=True)) for bit in (zero, one)
            )
            if if_false == if_true:
                self.refuse("That fluent is only ever 0 or 1.")
            self.emit("TRUE" if if_true else "FALSE", "tight", consuming=1)
        elif (kind, following) in _BACK_TO_FRONT and not (kind == "VALUE" and self.is_operand(2)):
            self.done += [self.terminals[self.index + 1], self.terminals[self.index]]
            self.index += 1
        elif kind == "NONE" and following == "ACTION":
            self.emit("DENY")
        elif kind == "NOT_ALL" and self.follows_atom:
            self.emit(kind, consuming=following == "TRUE")
        elif kind == "TRIGGER" and self.follows_operand and self.is_operand(1):
            self.refuse(
                "A condition cannot say that one fluent leads to another. For 'a implies b', write 'not a or b'."
            )
        elif kind == "CHOICE" and self.typed == "between" and following == "NUMBER":
            self.emit("BETWEEN")
        elif kind == "RATHER" and self.typed == "over" and following != "ACTION":
            if following == "NUMBER":
                self.emit("ORDER", ">")
        elif kind not in ("ALL", "ANY") or self.is_operand(1):  # but not in "are both true" or "list all actions"
            self.emit(kind)


def _as_infix(terminals: list[Terminal]) -> list[Terminal]:
    """PDDL's `(and a b)` becomes `(a and b)`."""
    result: list[Terminal] = []
    connectives: list[Terminal | None] = [None]  # one for each open bracket
    for terminal in terminals:
        previous = result[-1].type if result else ""
        if terminal.type in ("AND", "OR") and previous == "_OPEN" and not connectives[-1]:
            connectives[-1] = terminal
            continue
        if connectives[-1] and previous in _ATOM_ENDS and terminal.type in {"FLUENT", "FAMILY", *_PREFIXES}:
            result.append(connectives[-1])
        result.append(terminal)
        if terminal.type == "_OPEN":
            connectives.append(None)
        elif terminal.type == "_CLOSE" and len(connectives) > 1:
            connectives.pop()
    return result


def _without_brackets_round_actions(terminals: list[Terminal]) -> list[Terminal]:
    """`(pick-up b1)` is just an action, and `()` or `(if ...)` are just punctuation."""
    opened, dropped = [], set()
    for index, terminal in enumerate(terminals):
        if terminal.type == "_OPEN":
            opened.append(index)
        elif terminal.type == "_CLOSE" and opened:
            start = opened.pop()
            is_call = start > 0 and terminals[start - 1].start == terminals[start].start
            if is_call or terminals[start + 1].type not in _ATOM_STARTS | _PREFIXES:
                dropped |= {start, index}
    return [terminal for index, terminal in enumerate(terminals) if index not in dropped]
