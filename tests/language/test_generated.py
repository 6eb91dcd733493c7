"""Random sentences of the grammar, most of them nonsense. Each is answered or refused, and nothing else happens."""

import random
from collections import defaultdict
from contextlib import suppress

import pytest
from language_logs import bank, desk

import whenwhy
from whenwhy.language.grammar import grammar

SHARED_WORDS = {
    "NUMBER": "0|1|3|25|0.5",
    "ORDINAL": "third",
    "UNIT": "minutes|%|$",
    "TEXT": '"yes"',
    "NAME": "7",
    "SCALE": "long|old",
    "MORE": "longer|younger",
    "MOST": "longest|youngest",
    "NOUN": "steps|episodes|customers",
    "_AGENT": "agent",
    "_EPISODE": "episode",
    "_STEP_NUMBER": "step",
}
WORDS = {
    desk: {
        "ACTION": "verify|refund",
        "DONE": "refunded",
        "FLAG": "is_window_open|premium|success",
        "VALUE": "angry|billing",
        "COLUMN": "attempts|topic|reward|wait_minutes|is_premium",
        "PLURAL": "topics",
        "TOPIC": "window",
    },
    bank: {
        "ACTION": "approve|decline",
        "DONE": "approved",
        "FLAG": "guarantor",
        "VALUE": "student|retired",
        "COLUMN": "age|job|amount",
        "PLURAL": "jobs",
        "TOPIC": "credit",
    },
}
DEPTH = 9


def sentences(words, seed):
    rng, rules = random.Random(seed), defaultdict(list)
    for production in grammar().productions:
        rules[production.origin].append(production.parts)
    heights = dict.fromkeys(grammar().terminals, 0)

    def height(parts):
        return 1 + max((heights.get(part.symbol, 99) for part in parts if not part.is_optional), default=0)

    for _ in range(12):
        heights |= {origin: min(map(height, ways)) for origin, ways in rules.items()}

    def grow(symbol, room):
        if symbol not in rules:
            return [symbol[1:-1] if symbol[0] == '"' else rng.choice(words.get(symbol, words["VALUE"]).split("|"))]
        parts = rng.choice([parts for parts in rules[symbol] if height(parts) <= max(room, heights[symbol])])
        kept = [part for part in parts if not part.is_optional or rng.random() < 0.25]
        return [word for part in kept for word in grow(part.symbol, room - 1)]

    while True:
        if 0 < len(sentence := grow("sentence", DEPTH + rng.randrange(4))) < 16:
            yield " ".join(sentence)


@pytest.mark.parametrize("policy", WORDS)
def test_any_sentence_is_answered_or_refused(policy):
    answered = 0
    for text, _ in zip(sentences(SHARED_WORDS | WORDS[policy], seed=0), range(150), strict=False):
        with suppress(whenwhy.QuestionError):
            attempt = policy().parser.attempt(text)
            if attempt.is_clear:
                answered += bool(str(policy().answer(attempt.meanings[0].value)))
    assert answered > 25
