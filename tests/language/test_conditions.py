"""Conditions, the spelling of names, and the questions of the paper."""

import pytest
from helpers import equivalent
from language_logs import example, read, written

import whenwhy
from whenwhy.logic import formulas as f
from whenwhy.logic import queries as q
from whenwhy.render import data

FLUENTS = ["a", "b", "c", "not-open", "open", "on(b3 b2)", "on(b2 b3)", "emptyhand()", "car_in_S-0", "car_in_S-1"]
ACTIONS = ["go", "stay", "pick-up_b5_b4", "pick-up_b3_b2", "move_l-2-1"]
POLICY = whenwhy.load([({fluent}, ACTIONS[index % 5]) for index, fluent in enumerate(FLUENTS)])
COURIER = example("courier.csv")
LIFT = whenwhy.load([({"a"}, "up"), (set(), "pick_up")])
GYM = whenwhy.load([({"speed": speed, "grade": "AB"[speed % 2], "a": speed > 1}, speed % 3) for speed in range(5)])


def NOT(formula):
    return ["not", formula]


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        ("a and b or c", ["or", ["and", "a", "b"], "c"]),
        ("a or b, and c", ["and", ["or", "a", "b"], "c"]),
        ("a or b but not c", ["and", ["or", "a", "b"], NOT("c")]),
        ("a or b, but not c", ["and", ["or", "a", "b"], NOT("c")]),
        ("a, b or c", ["or", "a", "b", "c"]),
        ("a, b, and c", ["and", "a", "b", "c"]),
        ("c and either a or b", ["and", "c", ["or", "a", "b"]]),
        ("not a or b", ["or", NOT("a"), "b"]),
        ("there is no b or c", NOT(["or", "b", "c"])),
        ("neither a nor b holds and c", ["and", NOT("a"), NOT("b"), "c"]),
        ("b and c are 0", ["and", NOT("b"), NOT("c")]),
        ("b and c = 0", ["and", "b", NOT("c")]),
        ("b and c are false", ["and", NOT("b"), NOT("c")]),
        ("b and c is false", ["and", "b", NOT("c")]),
        ("b is true and c isn’t", ["and", "b", NOT("c")]),
        ("b and c are not both true", NOT(["and", "b", "c"])),
        ("either b or c is false", ["or", NOT("b"), NOT("c")]),
        ("it is not the case that b or c", NOT(["or", "b", "c"])),
        ("b unless c", ["and", "b", NOT("c")]),
        ("!(b & c) | a", ["or", NOT(["and", "b", "c"]), "a"]),
        ("b && c == 0", ["and", "b", NOT("c")]),
        ("(and (on b3 b2) (not (emptyhand)))", ["and", "on(b3 b2)", NOT("emptyhand()")]),
        ("not open", NOT("open")),
        ("not-open", "not-open"),
        ("ON(b2, b3)", "on(b2 b3)"),
        ("any car_in_S*", ["or", "car_in_S-0", "car_in_S-1"]),
        ("all car_in_S*", ["and", "car_in_S-0", "car_in_S-1"]),
        ("no car_in_S*", NOT(["or", "car_in_S-0", "car_in_S-1"])),
    ],
)
def test_conditions(words, formula):
    query = read(POLICY, f"What do you do when {words}?")
    assert isinstance(query, q.Choices)
    assert equivalent(data.formula(query.scope), formula)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Do you never go when b?", "Do you never go when b?"),
        ("Do you ever fail to go when b?", "Do you not always go when b?"),
        ("Do you always avoid go?", "Do you never go?"),
        ("Which is more common, go or stay?", "What is the most common action when you go or you stay?"),
        ("Is go more likely when b?", "Is the chance that you go when b above the chance that you go when not b?"),
        ("When do you do neither go nor stay?", "When do you not go or stay?"),
        ("State why you go when b.", "Why do you go when b?"),
        ("Determine when you go.", "When do you go?"),
        ("Does go depend on b?", "Does b matter for whether you go?"),
        ("Rather than stay, why go?", "Why do you go rather than stay?"),
        ("When do you go or stay?", "When do you go or stay?"),
        ("When do you go, given b?", "When do you go given that b?"),
        ("How often is it true that b when you do go?", "How often is b true when you go?"),
        ("how often do you not go", "How often do you not go?"),
        ("P(go | b)", "How often do you go when b?"),
        ("Is b required for go?", "Do you go only when b?"),
        ("What stops you from staying when b?", "Why do you not stay when b?"),
        ("What do you never do when b?", "What do you never do when b?"),
        ("when were you picking up b5 b4", "When do you pick-up_b5_b4?"),
        ("When do you pick-up_*?", "When do you pick-up_*?"),
        ("why go at step 0", "Why do you go at step 0?"),
        ("Why at step 1?", "Why do you stay at step 1?"),
        ("Why do you do go at episode 0, step 0?", "Why do you go in episode 0 at step 0?"),
    ],
)
def test_the_reading_can_be_asked_again(text, reading):
    assert written(POLICY, read(POLICY, text)) == reading
    assert read(POLICY, reading) == read(POLICY, text)


@pytest.mark.parametrize(
    ("policy", "text", "same_as"),
    [
        (COURIER, "What do you do without wall_east?", "What do you do when not wall_east?"),
        (COURIER, "No, when do you go east?", "When do you east?"),
        (COURIER, "Of the times you deliver, how often are you loaded?", "How often is loaded true when you deliver?"),
        (COURIER, "What fraction of east steps have wall_east?", "How often is wall_east true when you east?"),
        (COURIER, "Do you ever go east and not wall_east?", "Do you ever east when not wall_east?"),
        (COURIER, "Must loaded hold for you to deliver?", "Do you only deliver when loaded?"),
        (COURIER, "Does loaded have to be true for you to deliver?", "Do you only deliver when loaded?"),
        (COURIER, "Does loaded hold when you deliver?", "Is loaded always true when you deliver?"),
        (
            COURIER,
            "Do you do anything but deliver when loaded?",
            "Is it ever true that you do not deliver when loaded?",
        ),
        (COURIER, "What do you do when row < 1,000?", "What do you do when row < 1000?"),
        (LIFT, "How often do you pick it up?", "How often do you pick_up?"),
        (LIFT, "How often do you pick up?", "How often do you pick_up?"),
        (LIFT, "How often do you go up?", "How often do you do up?"),
        (COURIER, "Do you mostly go north?", "Do you go north more than half of the time?"),
        (COURIER, "Must you deliver when loaded?", "Do you always deliver when loaded?"),
        (COURIER, "When loaded, do you only go east?", "Do you always east when loaded?"),
        (COURIER, "You always deliver when loaded, don't you?", "Do you always deliver when loaded?"),
        (COURIER, "Does wall_east imply loaded?", "Is loaded always true when wall_east?"),
        (COURIER, "When loaded is false, is wall_east ever true?", "Is wall_east ever true when not loaded?"),
        (COURIER, "what if no parcel_* is false", "what if parcel_north and parcel_south"),
        (COURIER, "what if row is 0 or 1 and loaded", "what if (row = 0 or row = 1) and loaded"),
        (COURIER, "what if row is neither 1 nor 2", "what if not (row = 1 or row = 2)"),
        (COURIER, "what if loaded > 0", "what if loaded"),
        (GYM, "How often do you do 1 when speed is 1 or 2?", "How often do you 1 when (speed = 1 or speed = 2)?"),
        (GYM, "What do you do in a state where speed > 2?", "What do you do when speed > 2?"),
        (GYM, "What do you do when a?", "what if a is true"),
    ],
)
def test_near_misses_are_read_rightly(policy, text, same_as):
    assert read(policy, text) == read(policy, same_as)


@pytest.mark.parametrize(
    ("policy", "text"),
    [
        (COURIER, "What do you do when loaded? No, wall_east."),
        (COURIER, "Do you go east when loaded but not when wall_east?"),
        (COURIER, "What do you do when loaded and when not loaded?"),
        (COURIER, "Do you deliver if and only if loaded?"),
        (COURIER, "Do you deliver exactly when loaded?"),
        (COURIER, "What do you do when exactly one of loaded, wall_east holds?"),
        (COURIER, "What do you do when at most one of loaded, wall_east holds?"),
        (COURIER, "What do you do when loaded, whether or not wall_east?"),
        (COURIER, "Do you ever go east? And what do you do when loaded?"),
        (COURIER, "Do you go east when loaded? And if wall_east?"),
        (COURIER, "What do you do when loaded and the row is high?"),
        (COURIER, "When row is true, do you go east?"),
        (COURIER, "Do you ever deliver to a student?"),
        (COURIER, "How often does the opponent deliver?"),
        (COURIER, "How often does the female user deliver?"),
        (COURIER, "What do you do when row < 40%?"),
        (COURIER, "Do you go east whether or not loaded?"),
        (COURIER, "What would you do if you couldn't go east?"),
        (COURIER, "What do you do when any parcel_* but parcel_north?"),
        (COURIER, "What do you do when loaded -> wall_east?"),
        (COURIER, "What don't you always do when loaded?"),
        (COURIER, "What did you do next at episode 0, step 0?"),
        (COURIER, "What do you do when row is about 2?"),
        (COURIER, "What do you do when row < 0,5?"),
        (GYM, "What do you do when grade is not A or B?"),
        (GYM, "What do you do when grade is B-?"),
    ],
)
def test_what_could_be_misread_is_refused(policy, text):
    with pytest.raises(whenwhy.QuestionError):
        read(policy, text)


def test_a_respelling_is_declared():
    assert POLICY.parser.parse("When do you move_1-2-1?").remarks == ("I took move_1-2-1 for move_l-2-1.",)
    with pytest.raises(whenwhy.QuestionError, match="must spell names as the log does"):
        POLICY.parser.claim("You never move_1-2-1.")


def test_a_spelling_that_fits_two_names_is_not_answered():
    policy = whenwhy.load([({"Wet"}, "go"), ({"WET"}, "stay")])
    assert read(policy, "What do you do when WET?").scope == f.Flag("WET")
    with pytest.raises(whenwhy.QuestionError) as caught:
        read(policy, "What do you do when wet?")
    assert set(caught.value.suggestions) == {"What do you do when WET?", "What do you do when Wet?"}


def test_names_that_are_also_words_of_the_language():
    policy = whenwhy.load([({"when"}, "do"), ({"hold", "i"}, "pick"), ({"true"}, "skip"), (set(), "0")])
    assert read(policy, "What do you do when hold?") == q.Choices(f.Flag("hold"))
    assert read(policy, "When do I pick?") == q.Explain(f.Do.one("pick"))
    assert read(policy, "When do you skip?") == q.Explain(f.Do.one("skip"))
    assert read(policy, "Why 0 when hold is 0?") == q.Why(f.Do.one("0"), f.Not(f.Flag("hold")))


def test_a_name_of_both_an_action_and_a_flag_is_what_its_place_needs():
    policy = whenwhy.load([({"open"}, "wait"), (set(), "open"), ({"lit"}, "open")])
    assert read(policy, "Do you ever open when open?") == q.Claim("ever", f.Do.one("open"), f.Flag("open"))


def test_a_long_condition_is_read():
    policy = whenwhy.load([({f"p{i}" for i in range(0, 120, step)}, f"x{step}") for step in (1, 2, 3)] + [(set(), "y")])
    condition = " and ".join(f"(p{i} or p{i + 1})" for i in range(0, 120, 2))
    assert len(read(policy, f"What do you do when {condition}?").scope.parts) == 60


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a" * 20_001, "may have 20,000 characters"),
        ("What do you do when " + "a and " * 600 + "b?", "may have 1,000 words"),
        ("What do you do when " + "(" * 51 + "a" + ")" * 51, "nested 50 deep"),
        ("What do you do when " + "a b " * 450, "too long or too tangled"),
        ("  ", "I expected a question"),
    ],
    ids=lambda value: value[:24],
)
def test_limits(text, message):
    with pytest.raises(whenwhy.QuestionError, match=message):
        read(POLICY, text)
