"""Two properties: a reading means its query, and no meaningful word is ever passed over."""

import random

import pytest
from language_logs import Queries, bank, desk, example, read, written

import whenwhy
from whenwhy.language.reading import statement
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.logic.phrasing import Phrasing, name_of

MEANINGFUL = "again first last short correct only never not most before after later quickly wrongly female twice half"
QUESTIONS = [
    "When do you refund?",
    "What do you do when the mood is angry?",
    "Why didn't you escalate when attempts > 2?",
    "How often do you refund for premium customers?",
    "How many chats end with close?",
    "Do you ever refund when the window is open?",
    "Do you always verify before you refund?",
    "What is the mean wait by topic?",
    "Which topic has the highest escalation rate?",
    "What share of refunds are for billing?",
    "Does the mood matter for escalating?",
    "Show me examples of refunds.",
    "Are angry customers escalated more often than calm ones?",
    "Is anything unusual?",
]


@pytest.mark.parametrize("batch", range(3))
def test_every_reading_parses_back_to_its_query(batch):
    for seed in range(batch * 150, (batch + 1) * 150):
        query = Queries(seed).query()
        text = written(desk(), query)
        assert read(desk(), text) == query, text


def test_every_statement_parses_back_to_its_claim():
    parser = desk().parser
    claims = [
        query for seed in range(650) if isinstance(query := Queries(seed).query(), q.Claim | q.Only | q.Comparison)
    ]
    assert len(claims) > 50
    for query in claims:
        text = statement(query, Phrasing(parser.glossary), parser.steps)
        assert text.endswith(".")
        assert parser.claim(text) == query, text


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_meaningful_word_changes_the_query_or_stops_it(question):
    parser, rng = desk().parser, random.Random(question)
    query, words = parser.parse(question).query, question[:-1].split()
    for place in range(1, len(words) + 1):
        for word in rng.sample(MEANINGFUL.split(), 6):
            text = " ".join([*words[:place], word, *words[place:]]) + "?"
            attempt = parser.attempt(text)
            assert not attempt.is_clear or attempt.meanings[0].value != query, text


@pytest.mark.parametrize(
    ("policy", "text", "expected"),
    [
        (bank, "approval rate by job", "How often do you approve, by job?"),
        (bank, "Who gets declined among students?", "When do you decline given that job = student?"),
        (bank, "which job is declined the most", "For which job do you decline the most times?"),
        (desk, "what follows verify", "What do you do right after you verify?"),
        (desk, "Does verifying always precede a refund?", "Do you always verify before you refund?"),
        (desk, "Is there a refund without verification?", "Do you ever refund with no earlier verify?"),
        (desk, "Number of times you revisit a state", "How many times do you come back to a state?"),
        (desk, "worst chat", "Which episode has the lowest return?"),
        (desk, "how long are chats", "What is the mean episode length?"),
    ],
)
def test_readings_are_plain(policy, text, expected):
    assert written(policy(), read(policy(), text)) == expected


def test_a_glossary_is_said_in_the_person_who_speaks():
    glossary = example("courier.csv", has_glossary=True).parser.glossary
    assert Phrasing(glossary, "I").formula(f.Flag("loaded")) == "I have the parcel"
    assert Phrasing(glossary, "you").formula(f.Not(f.Flag("loaded"))) == "you are empty"
    assert name_of(f.Not(f.Flag("not-flattire()"))) == "not-flattire() is false"


@pytest.mark.parametrize("name", ["attempts < 2", "topic = billing", "attempts is missing", "attempts + 0.5*limit < 0"])
def test_a_fluent_is_named_as_it_is_typed(name):
    assert name_of(desk().parser.condition(name)) == name


@pytest.mark.parametrize(
    "text",
    [
        "Do you ever push before the first align?",
        "How many times do you change action in episode 2?",
        "Which episode has the most steps?",
        "Show the steps where the peg is round",
    ],
)
def test_readings_read_back_beside_columns_that_are_words_of_theirs(text):
    rows = [
        {
            "episode": n // 5,
            "peg": ["round", "square"][n // 5 % 2],
            "done": n % 5 == 4,
            "tool": ["push", "align"][n % 3 > 0],
        }
        for n in range(30)
    ]
    policy = whenwhy.load(rows)
    query = read(policy, text)
    assert read(policy, written(policy, query)) == query
