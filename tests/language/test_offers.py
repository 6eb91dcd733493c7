"""What is said when a question has no single meaning, follow-ups, and completion."""

import pytest
from language_logs import bank, desk, example, read, written

import whenwhy
from whenwhy.language.earlier import Earlier
from whenwhy.language.suggestions import completions, examples


def refusal(policy, text):
    with pytest.raises(whenwhy.QuestionError) as caught:
        read(policy, text)
    for offer in caught.value.suggestions:
        read(policy, offer)
    assert 1 <= len(caught.value.suggestions) <= 3
    return caught.value


@pytest.mark.parametrize(
    ("text", "offer", "note"),
    [
        ("Do you ever reject students?", "Do you ever decline students?", "has 'decline' for 'reject'"),
        ("Why do you turn down students?", "Why do you decline students?", "has 'decline' for 'turn down'"),
        ("wen do you aprove?", "when do you approve?", "has 'when' for 'wen' and 'approve' for 'aprove'"),
        ("When do you approve quickly?", "When do you approve?", "leaves out 'quickly'"),
        ("I'm new here! When do you refer?", "When do you refer?", 'leaves out "I\'m new here!"'),
        ("Do you approve risky cases?", "Do you ever approve when risk > ", "tried its median"),
        ("Do you approve a low credit score?", "Do you ever approve when credit_score < ", "tried its median"),
    ],
)
def test_a_guess_is_offered_and_explained(text, offer, note):
    error = refusal(bank(), text)
    assert error.suggestions[0].startswith(offer)
    assert note in error.reason


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        ("How many chats were handed over?", "How many chats were escalated?"),
        ("Why do you hand customers over?", "Why do you escalate?"),
        ("How many chats were escalted?", "How many chats were escalated?"),
        ("Boss wants this: how ofen do you reimburse? It is for a slide.", "how often do you refund?"),
        (
            "My colleague looked at the refund numbers for billing yesterday and got confused. Anyway, how often do "
            "premium chats get handed over? Thanks a million, it is for the quarterly review.",
            "Anyway, how often do premium chats get escalated?",
        ),
        ("When do you forgo refunding?", "When do you avoid refunding?"),
    ],
)
def test_the_first_offer_keeps_the_askers_words_and_their_forms(text, offer):
    assert refusal(desk(), text).suggestions[0] == offer


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Why do you honestly not bother to reimburse furious folk?", "Why do you not refund when mood = angry?"),
        ("What is the mean wait for the billing stuff you get handed?", "What is the mean wait for billing?"),
        ("Mean wait according to topic, off the top of your head", "mean wait by topic"),
    ],
)
def test_several_guesses_together_keep_what_the_question_tells(text, meant):
    assert read(desk(), refusal(desk(), text).suggestions[0]) == read(desk(), meant)


def test_an_unknown_word_is_offered_as_the_one_name_that_fits():
    policy = whenwhy.load([{"depth": depth, "action": "dive" if depth < 5 else "rise"} for depth in range(30)])
    assert refusal(policy, "What is the mean fathomage?").suggestions[0] == "What is the mean depth?"


def test_an_unknown_verb_is_offered_as_the_action_that_suits_the_condition():
    policy = whenwhy.load([{"depth": depth, "action": "dive" if depth < 5 else "rise"} for depth in range(30)])
    offers = [refusal(policy, f"How often do you flump when depth {sign} 9?").suggestions[0] for sign in "<>"]
    assert ["dive" in offers[0], "rise" in offers[1]] == [True, True]


def test_a_near_spelling_leaves_no_room_for_other_actions():
    assert refusal(example("courier.csv"), "When do you dleivr?").suggestions == ("When do you deliver?",)


def test_an_accepted_synonym_can_be_kept():
    (synonyms, *_) = refusal(bank(), "Do you ever reject students?").synonyms
    assert synonyms == {"reject": "decline"}
    parsed = bank().parser.parse("How many were rejected?", synonyms=synonyms)
    assert parsed.query == read(bank(), "How many were declined?")


def test_two_meanings_are_both_offered():
    policy = example("courier.csv")
    error = refusal(policy, "What do you do when loaded & wall_east doesn't hold?")
    assert set(error.suggestions) == {
        "What do you do when loaded and not wall_east?",
        "What do you do when not loaded and not wall_east?",
    }


def test_an_episode_that_two_files_share_is_asked_about(tmp_path):
    for name in ("seed1", "seed2"):
        (tmp_path / f"{name}.csv").write_text("episode,wet,action\n1,0,go\n1,1,stay\n2,1,stay\n")
    error = refusal(whenwhy.load(tmp_path), "Show me episode 1")
    assert error.suggestions == ("Show episode seed1-1.", "Show episode seed2-1.")


@pytest.mark.parametrize(
    ("text", "message", "at"),
    [
        ("When do you pick-up_b9_b4?", "has 'pick-up_b5_b4' for 'pick-up_b9_b4'", "pick-up_b9"),
        ("When do you pick-up?", "for 'pick-up'", "pick-up"),
        ("What do you do when on(b3 b7)?", "has 'on(b3 b2)' for", "on(b3"),
        ("What do you do when emptyhand() and", "I expected more here", ""),
        ("What do you do when (emptyhand() or on(b3 b2)", "a closing bracket", ""),
        ("Why pick-up_b5_b4 at episode 300, step 1?", "There is no episode 300", "episode"),
        ("Why pick-up_b5_b4 at step 9999?", "steps run from 0 to", "step"),
        ("What is the mean reward?", "no reward column", "reward"),
    ],
)
def test_an_error_points_at_the_place(text, message, at):
    error = refusal(example("blocks.json"), text)
    assert message in error.reason
    assert text[error.position :].startswith(at) if at else error.position == len(text)


def test_follow_ups():
    policy = example("tireworld.json")
    query, readings = read(policy, "What do you do when vehicle-at(l-2-1)?"), []
    for text in ["and if not not-flattire()?", "why?", "what about move-car_l-2-1_l-3-1?", "and if not-flattire()?"]:
        query = policy.parser.parse(text, Earlier(query, "changetire_l-2-1", None)).query
        readings.append(written(policy, query))
    assert readings == [
        "What do you do when vehicle-at(l-2-1) and not-flattire() is false?",
        "Why do you do changetire_l-2-1 when vehicle-at(l-2-1) and not-flattire() is false?",
        "Why do you move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not-flattire() is false?",
        "Why do you move-car_l-2-1_l-3-1 when vehicle-at(l-2-1) and not-flattire()?",
    ]
    with pytest.raises(whenwhy.QuestionError, match="no answer for this to follow"):
        read(policy, "why?")


@pytest.mark.parametrize(
    ("first", "text", "meant"),
    [
        ("How often do you approve students?", "What about the retired?", "How often do you approve the retired?"),
        (
            "How often do you approve students?",
            "And with a guarantor?",
            "How often do you approve students with a guarantor?",
        ),
        ("How often do you approve students?", "what about declines", "How often do you decline students?"),
        ("How often do you approve?", "by job", "approval rate by job"),
        ("Do you ever approve students?", "How often?", "How often do you approve students?"),
        ("Do you ever approve students?", "Show me.", "Show examples of approvals for students"),
        ("What is the mean age of students?", "And for the retired?", "What is the mean age of the retired?"),
        ("What is the mean age of students?", "What about credit score?", "What is the mean credit score of students?"),
    ],
)
def test_a_fragment_changes_one_part(first, text, meant):
    assert bank().parser.parse(text, Earlier(read(bank(), first), None, True)).query == read(bank(), meant)


def test_more_asks_again_in_full():
    query = read(bank(), "When do you approve?")
    assert bank().parser.parse("More.", Earlier(query, None, None)) == (query, (), True, None)


def test_completion_offers_what_the_grammar_accepts_there_with_names_first():
    def offered(text):
        return [candidate for _, candidate, _ in completions(desk().parser, text)]

    assert offered("Why d")[0] == "Why did you"
    assert offered("When do you re")[0] == "refund"
    assert "neither" in offered("Why close if nei")
    assert "refund" not in offered("What is the threshold on re")
    assert not offered("When when when re")
    assert (20, "on(b3 b2)", "fluent") in completions(example("blocks.json").parser, "What do you do when on(b3")


@pytest.mark.parametrize("name", ["kettle.json", "blocks.json", "tireworld.json", "traffic.json", "courier.csv"])
@pytest.mark.parametrize("has_glossary", [False, True])
def test_the_example_questions_work(name, has_glossary):
    policy = example(name, has_glossary)
    assert len({read(policy, question) for question in examples(policy.parser)}) == 3
