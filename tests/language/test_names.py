"""Names are found as people say them, and never by a part that means something else."""

import random
from functools import cache

import pytest
from language_logs import read

import whenwhy
from whenwhy.language.units import UNITS, unit_of
from whenwhy.language.words import inflected_like


@cache
def market():
    rng = random.Random(3)
    rows = [
        {
            "listing_id": f"L{number}",
            "vehicle": rng.choice(["car", "van"]),
            "country": rng.choice(["France", "US"]),
            "officer": rng.choice(["May", "Singh"]),
            "verified_seller": rng.random() < 0.5,
            "is_human_nearby": rng.random() < 0.5,
            "engine_rpm": rng.randint(0, 900),
            "gearbox_temp_c": rng.randint(20, 90),
            "dirt": rng.randint(0, 90),
            "confidence": rng.random(),
            "num_photos": rng.randint(0, 9),
            "treatment": rng.choice(["open_pr", "ban_user", "water_heavy"]),
        }
        for number in range(200)
    ]
    return whenwhy.load(rows, action="treatment")


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("How many PRs were opened?", "How many times do you open_pr?"),
        ("How often do you open a PR?", "How often do you open_pr?"),
        ("How often do you water heavily?", "How often do you water_heavy?"),
        ("What is the highest gearbox temperature?", "What is the highest gearbox_temp_c?"),
        ("What is the mean engine speed?", "What is the mean engine_rpm?"),
        ("How many listings have more than 3 photos?", "How many cases have num_photos > 3?"),
        ("How many listings are 3-photo?", "How many cases have num_photos = 3?"),
        ("What is the dirtiest listing?", "What is the highest dirt?"),
        ("How confident are you on average?", "What is the mean confidence?"),
        ("How often does May ban users?", "How often do you ban_user when officer = May?"),
        ("How many US listings are there?", "How many cases have country = US?"),
        ("How many French listings are there?", "How many cases have country = France?"),
        ("How many vehicles were banned?", "How many times do you ban_user?"),
        ("Which treatment is the most common?", "Which action is the most common?"),
        ("What do you do when there is a human?", "What do you do when is_human_nearby?"),
    ],
)
def test_a_name_is_found_as_it_is_said(said, written):
    assert read(market(), said) == read(market(), written)


@pytest.mark.parametrize(
    "text",
    [
        "What do you do for sellers?",
        "When do you open_pr for a seller?",
        "How many gearboxes are there?",
        "How many conversions are there?",
        "How many PRs are there?",
    ],
)
def test_a_part_that_loses_the_restriction_is_not_the_name(text):
    with pytest.raises(whenwhy.QuestionError):
        read(market(), text)


@pytest.mark.parametrize(
    ("column", "unit"), [("wind_speed_ms", "m/s"), ("latency_ms", "ms"), ("shake_mm_s", "mm/s"), ("km_per_h", "km/h")]
)
def test_a_name_declares_its_unit(column, unit):
    assert unit_of(column) == UNITS[unit]


@pytest.mark.parametrize(
    ("verb", "model", "form"),
    [
        ("decline", "rejected", "declined"),
        ("deny", "rejects", "denies"),
        ("ban", "blocking", "banning"),
        ("sell", "dumped", "sold"),
        ("flee", "escaping", "fleeing"),
    ],
)
def test_a_verb_takes_the_form_of_another(verb, model, form):
    assert inflected_like(verb, model) == form


@pytest.mark.parametrize("column", ["booking_ref", "BOOKING_NO", "hotelBookingId"])
def test_a_column_that_names_the_rows_gives_their_noun(column):
    policy = whenwhy.load(
        [{column: f"B{row}", "late": row % 4 == 0, "action": "ab"[row % 3 % 2]} for row in range(120)]
    )
    assert policy.ask("How many bookings are late?").value == 30


def test_a_part_that_says_whose_a_number_is_does_not_count_them():
    rows = [{"heat_position": row % 7, "pit_stops": row % 3, "action": "ab"[row % 2]} for row in range(30)]
    policy = whenwhy.load(rows)
    assert policy.ask("How many stops are there in total?").value == 30
    with pytest.raises(whenwhy.QuestionError):
        policy.ask("How many heats are there?")


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many meetings are there?", 12),
        ("How many interviews are there?", 4),
        ("How many interviews got a reminder?", 4),
        ("How many reminders were sent for interviews?", 8),
        ("How many 2-guest meetings are there?", 6),
        ("How many steps where you do anything but wait?", 24),
        ("How many meetings do something other than wait?", 12),
    ],
)
def test_what_is_counted_follows_from_the_noun(question, value, write):
    rows = (
        f"{episode},{'review' if episode % 3 else 'interview'},{1 + episode % 2},{action}"
        for episode in range(12)
        for action in ("send_reminder", "wait", "send_reminder")
    )
    text = "\n".join(["episode,kind,guests,action", *rows])
    for name in ("meeting_bot.csv", "meetings.csv"):
        assert whenwhy.load(write(name, text)).ask(question).value == value


def test_what_is_sometimes_done_is_compared_by_steps():
    said = "It sometimes does open_pr and sometimes ban_user. What's the difference?"
    rows = [{"episode": row // 4, "x": row % 2, "action": ("open_pr", "ban_user")[row % 2]} for row in range(40)]
    policy = whenwhy.load(rows)
    assert read(policy, said) == read(policy, "Why open_pr rather than ban_user?")


@cache
def shop():
    rows = [
        {
            "content_type": ("video", "text")[row % 2],
            "sex": "FFM"[row % 3],
            "dow": ("Fri", "Sat", "Sun", "Mon")[row % 4],
            "current_kts": row % 5,
            "files_read": row % 6,
            "action": ("allow", "go_slow")[row % 7 > 2],
        }
        for row in range(84)
    ]
    return whenwhy.load(rows)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("How many items were allowed?", "How many times do you allow?"),
        ("What share of content is allowed?", "How often do you allow?"),
        ("How often do you allow women?", "How often do you allow when sex = F?"),
        ("How often do you allow on Friday?", "How often do you allow when dow = Fri?"),
        ("How often do you allow on weekends?", "How often do you allow when dow = Sat or dow = Sun?"),
        ("What do you do when the current is above 2 knots?", "What do you do when current_kts > 2?"),
        ("When do you go slowly?", "When do you go_slow?"),
    ],
)
def test_codes_and_general_nouns_are_understood(said, written):
    assert read(shop(), said) == read(shop(), written)


def test_a_count_of_things_does_not_say_which():
    with pytest.raises(whenwhy.QuestionError):
        read(shop(), "Which file is allowed the most?")


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("What position did you finish race 2 in?", "What is the last position in episode 2?"),
        ("What do you do in the first 2 steps of each episode?", "What do you do in the first 2 steps?"),
        ("calls per action", "How many steps are there, by action?"),
    ],
)
def test_races_that_only_their_laps_mark(said, written):
    rows = [
        {"race": race, "lap": lap, "position": (race + lap) % 4, "action": "ab"[lap % 2]}
        for race in range(1, 7)
        for lap in range(1, 6)
    ]
    policy = whenwhy.load(rows)
    assert read(policy, said) == read(policy, written)
    with pytest.raises(whenwhy.QuestionError):
        read(policy, "How many b stops in total?")


def test_a_number_before_a_plural_counts_it_and_is_no_action():
    policy = whenwhy.load([{"x": row % 4, "action": row % 4} for row in range(40)])
    assert read(policy, "Give me the rules for 3") == read(policy, "When do you do 3?")
    with pytest.raises(whenwhy.QuestionError):
        read(policy, "Give me 3 rules")
