"""Settles the terminals whose role depends on their neighbours, and drops the fillers.

"When" may ask or introduce a condition; "not" may deny an action, negate what follows or negate
what came before; "and" may join conditions, actions or clauses.
"""

import re
from itertools import pairwise

from .lexer import Terminal

_ATOM_STARTS = {"FLUENT", "FAMILY", "COLUMN", "NUMBER", "VALUE", "ORDER", "BETWEEN", "SIGN", "MISSING"}
_PREFIXES = {"NOT", "DONT", "NO", "NONE", "NOT_ALL", "ALL", "ANY", "_OPEN"}
_ATOM_ENDS = {"FLUENT", "FAMILY", "COLUMN", "NUMBER", "VALUE", "BOUND", "SIGN", "MISSING", "_CLOSE"}
_JOINTS = {"AND", "OR", "NOR", "BUT", "COMMA"}
_OPENERS = {"IF", "UNLESS", "WHEN"}
_TRUTHS = {"TRUE", "FALSE"}
_PLURAL = re.compile(r"\b(are|were|both|all|each|fail|do|(do|are|were)n'?t)\b", re.IGNORECASE)
_SINGULAR = re.compile(r"\b(is|was|does|fails|(does|is|was)n'?t)\b", re.IGNORECASE)
_POLAR = re.compile(r"\s*(is|are|was|were|does|did|has)\b", re.IGNORECASE)
_INVERSION = re.compile(r"\s+(is|are|was|were|do|does|did|would|will)\b", re.IGNORECASE)


def settle(terminals: list[Terminal], text: str) -> list[Terminal]:
    rest = [terminal for terminal in terminals if terminal.type not in ("FILLER", "REMARK")]
    rest = _without_brackets_round_actions(_as_infix(rest))
    is_probability = any(a.type == "OFTEN" and a.start == b.start for a, b in pairwise(terminals))  # P(x | y)
    starts_operand = [False] * (len(rest) + 3)
    for index, terminal in reversed(list(enumerate(rest))):
        starts_operand[index] = terminal.type in _ATOM_STARTS or (
            terminal.type in _PREFIXES and starts_operand[index + 1]
        )
    done: list[Terminal] = []
    index = 0

    def ahead(offset: int) -> str:
        return rest[index + offset].type if index + offset < len(rest) else ""

    def emit(kind: str, value: object = None, consuming: int = 0) -> None:
        nonlocal index
        end = rest[index + consuming].end
        done.append(rest[index]._replace(type=kind, value=value or rest[index].value, end=end))
        index += consuming

    def emit_truth(kind: str, consuming: int = 0) -> None:
        """The verb says whether "false" is about one operand or a list: "is false", "are false"."""
        said = text[done[-1].end : rest[index + consuming].end] if done else ""
        number = (
            "tight"
            if "=" in said
            else "plural"
            if _PLURAL.search(said)
            else "singular"
            if _SINGULAR.search(said)
            else "unknown"
        )
        emit(kind, number, consuming)

    while index < len(rest):
        terminal, kind = rest[index], ahead(0)
        previous = done[-1].type if done else ""
        after_atom = previous in _ATOM_ENDS and rest[index - 1].type not in _JOINTS
        after_operand = after_atom or (
            previous in _TRUTHS | {"NOT_ALL"} and len(done) > 1 and done[-2].type in _ATOM_ENDS
        )
        before_operand = starts_operand[index + 1]
        typed = text[terminal.start : terminal.end].lower()

        if kind in ("NOT", "DONT", "NO"):
            if previous == "COLUMN":
                emit("NOT")
            elif after_atom and ahead(1) in _TRUTHS:
                emit_truth("FALSE" if ahead(1) == "TRUE" else "TRUE", consuming=1)
            elif after_atom and ahead(1) == "NUMBER" and float(rest[index + 1].value) in (0, 1):
                emit_truth("FALSE" if float(rest[index + 1].value) else "TRUE", consuming=1)
            elif (
                after_atom
                and ahead(1) not in ("ACTION", "EVER", "ALWAYS", "TRIGGER")
                and not before_operand
                and typed != "!"
            ):
                emit_truth("FALSE")  # "a is true but b is not"
            elif kind == "DONT" and not done:
                emit("NEGATIVE_QUESTION")
            elif before_operand and (previous not in ("WHY", "ACTION") or (not typed.isalpha() and kind == "NOT")):
                emit("NO" if kind == "DONT" else kind)
            else:
                emit("DENY" if typed != "!" or ahead(1) == "ACTION" else "NOT")
        elif kind in _TRUTHS:
            emit_truth(kind)
        elif kind == "NUMBER" and previous in ("FLUENT", "FAMILY") and float(terminal.value) in (0, 1):
            emit("TRUE" if float(terminal.value) else "FALSE", "tight")
        elif kind == "NOT_ALL" and after_atom:
            emit(kind, consuming=ahead(1) == "TRUE")
        elif kind in ("ALL", "ANY") and not before_operand:
            pass  # "are both true", "list all actions"
        elif kind in _OPENERS:
            if ahead(1) in ("SITUATION", "EVERY") and kind == "IF":
                pass  # "restricted to states where"
            elif previous == "EVERY" and not before_operand and ahead(1) not in ("ACTION", "NOT", "DONT"):
                pass  # "does it do that every time?"
            elif kind == "WHEN" and (not before_operand or _INVERSION.match(text, terminal.end)) and ahead(1) != "IF":
                emit("WHEN")
            elif before_operand:
                if previous not in _JOINTS | {"IF"} or kind == "UNLESS":  # "when a or when b"
                    emit("UNLESS" if kind == "UNLESS" else "IF")
            elif kind == "UNLESS" or not ahead(1):
                emit(kind)
            elif (
                typed == "if"
                and ahead(1) in ("ACTION", "NOT", "DONT")
                and any(t.type in ("WHAT", "OFTEN") for t in rest)
            ):
                emit("WHEN")
        elif typed == "|" and is_probability:
            is_probability = False
            emit("IF")
        elif kind == "CHOICE" and typed == "between" and ahead(1) == "NUMBER":
            emit("BETWEEN")
        elif kind == "RATHER" and typed == "over" and ahead(1) != "ACTION":
            emit("ORDER", ">") if ahead(1) == "NUMBER" else None
        elif kind in _JOINTS:
            is_last = all(later.type in _JOINTS | _PREFIXES for later in rest[index + 1 : index + 4]) and not ahead(4)
            reopened = ahead(1) in ("IF", "WHEN") and starts_operand[index + 2]
            if after_operand and kind == "COMMA" and ahead(1) in ("AND", "OR") and starts_operand[index + 2]:
                emit(ahead(1), "after a comma", consuming=1)
            elif after_operand and (before_operand or (reopened and (kind == "OR" or ahead(2) == "NO"))):
                emit(kind, "symbol" if not typed[0].isalpha() else "word")
            elif (
                kind != "OR"
                and ahead(1) in ("NOT", "DONT", "NEVER")
                and ahead(2) == "ACTION"
                and _names_another(done, rest[index + 2])
            ):
                emit("RATHER", consuming=1)  # "why this and not that"
            elif kind in ("OR", "NOR") and ahead(1) == "ACTION":
                emit("ALTERNATIVE")
            elif kind == "AND" and previous == "WHEN" and ahead(1) == "ACTION":
                pass  # "when do you go and collect"
            elif kind == "OR" and ahead(1) == "NOT" and not ahead(2) and previous == "ACTION":
                index += 1  # "do you go or not?"
            elif (
                kind in ("OR", "NOR")
                or (is_last and ahead(1) in _PREFIXES)
                or (kind != "COMMA" and (is_last or previous in _OPENERS | _JOINTS))
            ):
                emit(kind)  # dangling: the parser will say so
        else:
            emit(kind)
        index += 1
    if done and terminals[0].type == "FILLER" and _POLAR.match(text):
        done.insert(0, terminals[0]._replace(type="POLAR"))
    return done


def _names_another(done: list[Terminal], action: Terminal) -> bool:
    return any(terminal.type == "ACTION" and terminal.value != action.value for terminal in done)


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
