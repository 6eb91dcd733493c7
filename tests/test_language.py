import json
from functools import cache

import pytest
from helpers import EXAMPLES, ROOT, SHARED, equivalent, needs_shared

import whenwhy
from whenwhy.formula import as_lists
from whenwhy.language.suggestions import completions, examples

FLUENTS = ["a", "b", "c", "not-open", "open", "on(b3 b2)", "on(b2 b3)", "emptyhand()", "car_in_S-0", "car_in_S-1"]
ACTIONS = ["go", "stay", "pick-up_b5_b4", "pick-up_b3_b2", "move_l-2-1"]
POLICY = whenwhy.load([({fluent}, ACTIONS[index % 5]) for index, fluent in enumerate(FLUENTS)])
load = cache(whenwhy.load)


def NOT(formula):
    return ["not", formula]


def read(policy, text):
    question = policy.parser.parse(text)
    actions = [action and action.label for action in (question.action, question.other)]
    return question.kind, *actions, as_lists(question.fluent), as_lists(question.given)


def score(path, log_for):
    """The questions that were refused though they have a meaning, and those that were misread."""
    refused, misread = [], []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        try:
            kind, action, other, fluent, given = read(load(log_for(row["log"])), row["question"])
        except whenwhy.QuestionError:
            refused += [row["question"]] * (row["kind"] != "refuse")
            continue
        is_right = (kind, action, other) == (row["kind"], row.get("action"), row.get("other"))
        if not (is_right and equivalent(fluent, row.get("fluent")) and equivalent(given, row.get("given"))):
            misread.append(row["question"])
    return refused, misread


@needs_shared
def test_the_shared_questions():
    assert score(SHARED / "questions.jsonl", lambda name: SHARED / "logs/paper" / name) == ([], [])


@needs_shared
def test_our_model_written_questions():
    refused, misread = score(ROOT / "tests/data/questions.jsonl", lambda name: SHARED / "logs/paper" / name)
    assert misread == []
    assert len(refused) <= 2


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
    kind, *_, given = read(POLICY, f"What do you do when {words}?")
    assert kind == "what"
    assert equivalent(given, formula)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Do you never go when b?", "Do you ever do go when b?"),
        ("Do you ever fail to go when b?", "Do you always do go when b?"),
        ("Do you always avoid go?", "Do you ever do go?"),
        ("Which is more common, go or stay?", "Why do you do go rather than stay?"),
        ("Is go more likely when b?", "How often do you do go when b?"),
        ("When do you do neither go nor stay?", "When do you not do go or stay?"),
        ("State why you go when b.", "Why do you do go when b?"),
        ("Determine when you go.", "When do you do go?"),
        ("Does go depend on b?", "How often do you do go when b?"),
        ("Rather than stay, why go?", "Why do you do go rather than stay?"),
        ("When do you go or stay?", "When do you do go or stay?"),
        ("How often is b true when you go?", "How often is it true that b when you do go?"),
        ("how often do you not go", "How often do you not do go?"),
        ("P(go | b)", "How often do you do go when b?"),
        ("Is b required for go?", "Do you do go only when b?"),
        ("What stops you from staying when b?", "Why do you not do stay when b?"),
        ("What do you never do when b?", "What do you never do when b?"),
        ("when were you picking up b5 b4", "When do you do pick-up_b5_b4?"),
        ("When do you pick-up_*?", "When do you do pick-up_*?"),
        ("why go at step 0", "Why do you do go at episode 0, step 0?"),
    ],
)
def test_the_reading_is_shown_and_can_be_asked_again(text, reading):
    assert f"Read as: {reading}\n" in str(POLICY.ask(text)) + "\n"
    assert read(POLICY, reading) == read(POLICY, text)


@pytest.mark.parametrize(
    ("text", "message", "at"),
    [
        ("When do you pick-up_b9_b4?", "Did you mean pick-up_b5_b4", "pick-up_b9"),
        ("When do you pick up b5 b9?", "pick-up_b5_b4", "pick up b5"),
        ("When do you pick-up?", "could be pick-up_b3_b2, pick-up_b5_b4", "pick-up"),
        ("What do you do when on(b3 b7)?", "Did you mean on(b3 b2)", "on(b3"),
        ("What do you do when no-open?", "is not in this log", "no-open"),
        ("What do you do after b?", "I do not know 'after'", "after"),
        ("What do you do when b and", "I expected a fluent", ""),
        ("What do you do when (b or c", "a closing bracket", ""),
        ("What do you do when b c?", "I expected 'and' or 'or'", "c?"),
        ("What do you do when b & c doesn't hold?", "the last fluent or about all", "doesn't"),
        ("Why don't you always go?", "I cannot fit 'always'", "always"),
        ("What happens when you go?", "not what follows", "go?"),
        ("Why go when", "I expected a condition", "when"),
        ("Why go at episode 3, step 1?", "no episode 3", "episode"),
        ("Why go at step 99?", "steps run from 0 to 9", "step"),
    ],
)
def test_an_error_points_at_the_place_and_suggests_a_question_that_works(text, message, at):
    with pytest.raises(whenwhy.QuestionError) as caught:
        POLICY.ask(text)
    error = caught.value
    assert message in error.reason
    assert text[error.position :].startswith(at) if at else error.position == len(text)
    assert str(error).splitlines()[2].index("^") == 2 + error.position
    assert POLICY.ask(error.suggestions[0]).findings.total.steps == 10


def test_a_respelling_and_a_remark_are_declared():
    text = str(POLICY.ask("I'm new here! When do you move_1-2-1?"))
    assert "I took move_1-2-1 for move_l-2-1" in text
    assert "I set aside I'm new here!" in text


def test_a_spelling_that_fits_two_names_is_refused():
    policy = whenwhy.load([({"Wet"}, "go"), ({"WET"}, "stay")])
    assert read(policy, "What do you do when WET?")[-1] == "WET"
    with pytest.raises(whenwhy.QuestionError, match="could be WET, Wet"):
        policy.ask("What do you do when wet?")


def test_names_that_are_also_words_of_the_language():
    policy = whenwhy.load([({"when"}, "do"), ({"hold", "i"}, "pick"), ({"true"}, "skip"), (set(), "0")])
    assert read(policy, "What do you do when hold?") == ("what", None, None, None, "hold")
    assert read(policy, "When do I pick?")[:2] == ("when", "pick")
    assert read(policy, "When do you skip?")[:2] == ("when", "skip")
    assert read(policy, "Why 0 when hold is 0?") == ("why", "0", None, None, NOT("hold"))


def test_a_condition_with_a_huge_dnf_is_answered():
    policy = whenwhy.load([({f"p{i}" for i in range(0, 120, step)}, f"x{step}") for step in (1, 2, 3)] + [(set(), "y")])
    condition = " and ".join(f"(p{i} or p{i + 1})" for i in range(0, 120, 2))
    assert list(policy.ask(f"What do you do when {condition}?").to_dict()["actions"]) == ["x1", "x2"]


def test_follow_ups(tireworld):
    answer = tireworld.ask("What do you do when vehicle-at(l-2-1)?")
    readings = []
    for text in [
        "and if not not-flattire()?",
        "why?",
        "what about move-car_l-2-1_l-3-1?",
        "and if not-flattire()?",
        "show me",
    ]:
        answer = tireworld.ask(text, after=answer)
        readings.append(answer.body[1].text.replace("\x01", "").replace("\x02", ""))
    assert readings == [
        "Read as: What do you do when vehicle-at(l-2-1) and not not-flattire()?",
        "Read as: Why do you do changetire_l-2-1 when vehicle-at(l-2-1) and not not-flattire()?",
        "Read as: Why do you do move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not not-flattire()?",
        "Read as: Why do you do move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not-flattire()?",
        "Read as: Show examples where you do move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not-flattire().",
    ]
    with pytest.raises(whenwhy.QuestionError):
        tireworld.ask("why?")


def test_more_leaves_nothing_out():
    policy = load(EXAMPLES / "traffic.json")
    short = policy.ask("When do you PHASE_NS_GREEN?")
    assert "Shortened" in str(short)
    assert str(policy.ask("more", after=short)) == str(policy.ask("When do you PHASE_NS_GREEN?", full=True))


@pytest.mark.parametrize(
    "name", ["kettle.json", "blocks.json", "elevators.json", "tireworld.json", "traffic.json", "courier.csv"]
)
def test_every_glossary_phrase_and_suggested_question_is_understood(name):
    policy = whenwhy.load(EXAMPLES / name, glossary=(EXAMPLES / name).with_suffix(".toml"))
    assert not policy.glossary.unmatched
    assert len([policy.ask(question) for question in examples(policy.parser)]) == 3
    for action, phrase in policy.glossary.actions.items():
        assert read(policy, f"When do you {phrase.positive}?")[:2] == ("when", action)
    for fluent in policy.glossary.fluents:
        for literal in (fluent, ("not", fluent)):
            said = policy.wording.literal(literal).strip("\x01\x02")
            assert read(policy, f"What do you do when {said}?")[-1] == as_lists(literal)


def test_phrases_take_any_tense():
    policy = whenwhy.load(EXAMPLES / "tireworld.json", glossary=EXAMPLES / "tireworld.toml")
    answer = policy.ask("Why didn't you move on when the tyre was flat?")
    assert str(answer).startswith("I never move on when the tyre is flat.")
    assert read(policy, "Do you always move on when the tyre isn't flat?")[::4] == ("always", "not-flattire()")


def test_completion():
    offered = [(start, text) for start, text, _ in completions(POLICY.parser, "What do you do when on(b3")]
    assert offered == [(20, "on(b3 b2)")]
    assert next(completions(POLICY.parser, "Why d"))[1] == "Why did you"
    assert "neither" in [text for _, text, _ in completions(POLICY.parser, "Why go if nei")]


COURIER = whenwhy.load(EXAMPLES / "courier.csv")
LIFT = whenwhy.load([({"a"}, "up"), (set(), "pick_up")])
GYM = whenwhy.load([({"speed": speed, "grade": "AB"[speed % 2], "a": speed > 1}, speed % 3) for speed in range(5)])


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
        (COURIER, "Do you do anything but deliver when loaded?", "Do you always deliver when loaded?"),
        (COURIER, "What do you do when row < 1,000?", "What do you do when row < 1000?"),
        (LIFT, "How often do you pick it up?", "How often do you pick_up?"),
        (LIFT, "How often do you pick up?", "How often do you pick_up?"),
        (LIFT, "How often do you go up?", "How often do you do up?"),
        (COURIER, "Do you mostly go north?", "How often do you north?"),
        (COURIER, "Must you deliver when loaded?", "Do you always deliver when loaded?"),
        (COURIER, "When loaded, do you only go east?", "Do you always east when loaded?"),
        (COURIER, "You always deliver when loaded, don't you?", "Do you always deliver when loaded?"),
        (COURIER, "Does wall_east imply loaded?", "Is loaded always true when wall_east?"),
        (COURIER, "When loaded is false, is wall_east ever true?", "Is wall_east ever true when not loaded?"),
        (COURIER, "what if no parcel_* is false", "what if not (not parcel_north or not parcel_south)"),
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
        (COURIER, "What is the probability of east and wall_east?"),
        (COURIER, "Do you go east when loaded but not when wall_east?"),
        (COURIER, "What do you do when loaded and when not loaded?"),
        (COURIER, "Do you deliver if and only if loaded?"),
        (COURIER, "Do you deliver exactly when loaded?"),
        (COURIER, "Are loaded and wall_east ever both false?"),
        (COURIER, "What do you do when exactly one of loaded, wall_east holds?"),
        (COURIER, "What do you do when at most one of loaded, wall_east holds?"),
        (COURIER, "What do you do when loaded, whether or not wall_east?"),
        (COURIER, "Which is more common, loaded or wall_east?"),
        (COURIER, "Do you ever go east? And what do you do when loaded?"),
        (COURIER, "Do you go east when loaded? And if wall_east?"),
        (COURIER, "What do you do when loaded and the row is high?"),
        (COURIER, "How often do you go east per row?"),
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
        (COURIER, "In how many episodes do you deliver?"),
        (COURIER, "What do you do when row is about 2?"),
        (COURIER, "What do you do when row < 0,5?"),
        (GYM, "What do you do when grade is not A or B?"),
        (GYM, "What do you do when grade is B-?"),
        (GYM, "Show me 2 examples."),
    ],
)
def test_what_could_be_misread_is_refused(policy, text):
    with pytest.raises(whenwhy.QuestionError):
        policy.ask(text)


def test_whether_a_fluent_matters_is_not_a_condition():
    answer = COURIER.ask("Does wall_east matter?").to_dict()
    assert (answer["fluent"], answer["given"], "wall_east" in answer["ranking"]) == ("wall_east", None, True)


def test_an_assumption_is_no_part_of_only_when():
    assuming = COURIER.parser.condition("row < 2")
    assert COURIER.ask("Do you only deliver when loaded?", assuming=assuming).to_dict()["verdict"]


def test_the_hint_for_an_opposite_name_keeps_the_meaning():
    with pytest.raises(whenwhy.QuestionError, match="Did you mean not loaded"):
        COURIER.ask("What do you do when unloaded?")
