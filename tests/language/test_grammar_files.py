"""The grammar's files and the methods that they name agree."""

import inspect

from language_logs import desk
from lark.load_grammar import load_grammar

from whenwhy.language import grammar, meanings

STARTS = {"question", "statement", "lone_condition", "follow_up"}
PRODUCTIONS = grammar.grammar().productions


def test_lark_reads_the_same_rules():
    loaded, _ = load_grammar(grammar.source(), "grammar", [], False)
    assert {str(name) for name, *_ in loaded.rule_defs} == {one.origin for one in PRODUCTIONS if one.origin[0] != "("}


def test_every_rule_is_used():
    used = {part.symbol for production in PRODUCTIONS for part in production.parts}
    assert {production.origin for production in PRODUCTIONS} - used == STARTS


def test_every_production_has_a_method_that_takes_its_parts():
    methods = meanings.methods(desk().parser.vocabulary)
    for production in PRODUCTIONS:
        values = [None for part in production.parts if part.has_value]
        if production.method:
            inspect.signature(methods[production.method]).bind(*values)
        else:
            assert bool(values) or production.origin[0] in "_(", production
