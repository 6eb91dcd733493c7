"""One construction after another: ways to ask, and the query that each must mean."""

import random
from functools import cache

import pytest
from language_logs import bank, desk, read

import whenwhy
from whenwhy.language.earlier import Earlier
from whenwhy.language.meanings.shapes import tidy
from whenwhy.loading import pooled
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t
from whenwhy.logic.formulas import FIRST, LAST, TRUE, Compare, Do, Flag, Is, Not, Relate, Succeeded, Timed, conjoin

APPROVE, DECLINE, VERIFY, REFUND, CLOSE = map(Do.one, ["approve", "decline", "verify", "refund", "close"])
AGE, SCORE, AMOUNT, JOB = map(t.Column, ["age", "credit_score", "amount_usd", "job"])
WAIT, REWARD, TOPIC = map(t.Column, ["wait_minutes", "reward", "topic"])
STUDENT, RETIRED, GUARANTOR = Is(JOB, "student"), Is(JOB, "retired"), Flag("has_guarantor")
ANGRY, OPEN = Is(t.Column("mood"), "angry"), Flag("is_window_open")
YOUNG = Compare(AGE, "<", 25)


def above(term, value):
    return Not(Compare(term, "<=", value))


def after(formula):
    return Timed("previous", formula)


def never(formula):
    return Not(Timed("sometime", formula))


def episodes(subject, scope=TRUE, is_share=False):
    return q.Count(subject, scope, "episodes", is_share)


BANK = {
    q.Explain(
        APPROVE
    ): "When do you approve? | Who gets approved? | What triggers an approval? | conditions for approval",
    q.Count(
        DECLINE, YOUNG
    ): "What percentage of people under 25 are declined? | How often do you decline under age 25? "
    "| If age < 25, how likely is a decline? | decline rate for applicants younger than 25",
    q.Count(
        YOUNG, DECLINE
    ): "What share of declined people are under 25? | What percent of declines happen when age < 25?",
    q.Count(DECLINE, STUDENT, is_share=False): "How many students were declined? | How many students did you decline?",
    q.Count(APPROVE, by=JOB): "Approval rate by job | How often do you approve, for each job?",
    q.Claim("ever", APPROVE, Compare(SCORE, "<", 580)): "Do you ever approve under credit score 580? "
    "| Has anyone with a score below 580 been approved?",
    q.Claim("always", APPROVE, STUDENT): "Do you approve every student? | Are all students approved? "
    "| Is being a student enough to be approved? | Do students only get approved?",
    q.Claim("never", APPROVE, STUDENT): "Are no students approved? | Is it true that you never approve students?",
    q.Claim("always", STUDENT, APPROVE): "Are all of the approved students? | Is every approved applicant a student?",
    q.Only(APPROVE, GUARANTOR): "Do I need a guarantor to be approved? | Is a guarantor required for approval? "
    "| Do you only approve with a guarantor?",
    q.Choices(
        above(AMOUNT, 20_000)
    ): "What do you do with applications over $20,000? | What happens if the amount exceeds 20k?",
    q.Choices(conjoin(Not(YOUNG), Compare(AGE, "<=", 40))): "What do you do with people aged 25-40? "
    "| What if age is between 25 and 40?",
    q.Choices(above(t.Column("risk"), 0.4)): "What do you do when the risk is over 40%?",
    q.Choices(Not(GUARANTOR)): "What do you do without a guarantor? | What do you do when the guarantor is missing?",
    q.Statistic("mean", AGE, APPROVE): "What is the average age of approved applicants? | mean age when you approve",
    q.Statistic("lowest", SCORE, APPROVE): "What is the minimum credit score needed for approval? "
    "| lowest score at which you approved",
    q.Statistic("total", AMOUNT, APPROVE): "How much did you approve? | total amount approved",
    q.Rank(
        q.Count(DECLINE, by=JOB)
    ): "Which job has the highest decline rate? | Which job is most likely to be declined?",
    q.Comparison(
        q.Count(DECLINE, STUDENT), ">", q.Count(DECLINE, RETIRED)
    ): "Are students declined more often than the "
    "retired? | Is the decline rate higher for students than for retired people?",
    q.Comparison(q.Count(APPROVE), ">", 0.5): "Are most applications approved? | Is the approval rate above 50%?",
    q.Trend(q.Count(APPROVE), "up", AGE): "Are older applicants more likely to be approved?",
    q.Matters(AGE, APPROVE): "Does age matter for approval? | Does approval depend on age?",
    q.Cutoff("credit_score", APPROVE): "What is the credit score cut-off for approval?",
    q.Recourse(
        APPROVE, Compare(SCORE, "=", 620)
    ): "I was declined with a score of 620. What do I need to change to get approved?",
    q.Count(
        STUDENT, DECLINE
    ): "What share of declines were for students? | Of the declined ones, what percentage were students?",
    q.Count(conjoin(DECLINE, STUDENT)): "What share of all cases are declines for students?",
    q.Count(conjoin(STUDENT, above(AGE, 60))): "What percentage of applicants are students over 60?",
    q.Claim("ever", APPROVE, Not(YOUNG)): "Do you approve from age 25?",
    q.Why(DECLINE, Compare(t.STEP, "=", 17)): "Why was application 17 declined?",
}
DESK = {
    q.Choices(after(VERIFY)): "What do you do after verifying? | After a verification, what do you do next?",
    q.Choices(FIRST): "What do you do first? | What is the first thing you do in a chat?",
    q.Choices(Not(OPEN)): "What do you do when the window is closed? | What do you do if the window isn't open?",
    q.Choices(above(WAIT, 120)): "What do you do when a customer has waited more than 2 hours?",
    q.Choices(Relate(t.Column("attempts"), "<", t.Column("limit"))): "What do you do when attempts is below the limit?",
    q.Claim("always", Timed("earlier", VERIFY), REFUND): "Do you always verify before refunding?",
    q.Claim("ever", REFUND, Not(Timed("earlier", VERIFY))): "Do you ever refund without verifying first?",
    q.Claim("ever", conjoin(REFUND, after(REFUND))): "Do you ever refund twice in a row? | Do you keep refunding?",
    q.Claim("ever", conjoin(REFUND, Timed("earlier", REFUND))): "Do you ever refund again?",
    q.Claim("ever", conjoin(CLOSE, after(VERIFY))): "Do you ever verify and then close?",
    q.Claim("always", conjoin(CLOSE, LAST), unit="episodes"): "Does every chat end with close?",
    q.Count(REFUND, after(Not(REFUND))): "How often do you switch to refund?",
    q.Count(conjoin(ANGRY, after(Not(ANGRY))), is_share=False): "How many times does the customer become angry?",
    episodes(REFUND): "How many chats have a refund? | In how many episodes do you refund?",
    episodes(
        REFUND, is_share=True
    ): "What share of conversations get a refund? | What is the chance a customer is refunded?",
    episodes(never(REFUND)): "How many chats end without a refund? | How many episodes never refund?",
    episodes(above(t.Times(REFUND), 2)): "How many chats have more than two refunds? "
    "| In how many episodes do you refund more than twice?",
    episodes(
        above(t.Length(), 5)
    ): "How many episodes took more than 5 steps? | How many chats are longer than 5 steps?",
    episodes(Succeeded(), Timed("sometime", REFUND), True): "What is the success rate of chats with a refund? "
    "| Of the chats where you refund, what share succeeded?",
    q.Statistic("mean", t.RETURN, unit="episodes"): "What is the average reward per episode? | mean return",
    q.Statistic("mean", REWARD): "What is the average reward? | mean reward per step",
    q.Statistic("mean", t.Times(REFUND), unit="episodes"): "How many refunds per chat on average? "
    "| average number of refunds per episode",
    q.Statistic("highest", t.Streak(VERIFY)): "What is the longest streak of verifications?",
    q.Rank(q.Statistic("mean", t.Length(), TRUE, "episodes", t.EPISODE)): "What was the longest episode?",
    q.Rank(q.Count(TRUE, ANGRY, is_share=False, by=t.ACTION)): "What do you usually do when the mood is angry?",
    q.Contrast(Not(Succeeded()), Succeeded(), unit="episodes"): "Why do episodes fail?",
    q.Trend(q.Statistic("mean", t.RETURN, unit="episodes"), "up"): "Are you getting better over time?",
    q.Trace(Is(t.EPISODE, "7")): "Show me episode 7 | What did you do in chat 7?",
    q.Audit(Is(t.EPISODE, "3")): "What went wrong in episode 3?",
    q.Comparison(
        q.Count(REFUND, is_share=False), ">", 20
    ): "Were there more than 20 refunds? | Did you refund over 20 times?",
    q.Count(REFUND, ANGRY, is_share=False): "How many refunds did you give to angry customers?",
    q.Claim("always", OPEN, REFUND): "When you refund, is the window always open?",
    q.Examples(REFUND, ANGRY): "Show all refunds where the mood was angry",
    q.Count(Timed("next", CLOSE), VERIFY): "How often is a verification followed by a close?",
    episodes(conjoin(never(REFUND), never(CLOSE))): "How many chats have no refund and no close?",
    episodes(Succeeded(), never(REFUND)): "How many chats succeeded without a refund?",
    q.Statistic(
        "mean", REWARD, by=t.ACTION
    ): "Average reward per action | What reward does each action bring on average?",
    episodes(conjoin(Timed("sometime", conjoin(VERIFY, FIRST)), Timed("sometime", conjoin(CLOSE, LAST)))): "How many "
    "chats start with verify and end with close?",
    q.Statistic("total", REWARD, above(REWARD, 0)): "What is the sum of all positive rewards?",
    episodes(never(Not(CLOSE))): "How many chats only contain closes? | How many chats contain nothing but closes?",
    q.Claim("ever", CLOSE, Timed("earlier", REFUND)): "Do you ever close after refunding earlier in the chat?",
    q.Count(ANGRY, conjoin(after(VERIFY), after(Not(ANGRY)))): "How often does the customer get angry when you verify?",
    q.Sequences("before", REFUND): "What leads up to a refund?",
    q.Inconsistency(expects=False): "Is the policy deterministic?",
}


@cache
def kiln():
    """Runs in which progress only rises, and heat goes both ways."""
    rng = random.Random(3)
    rows = [
        {
            "episode": run,
            "hour": step,
            "clay": ["red", "white"][run % 2],
            "vent": rng.choice(["left", "right"]),
            "progress_pct": 5 * step + rng.randint(0, 4),
            "heat": rng.randint(0, 90),
            "defect_score": rng.random(),
            "glaze": rng.random(),
            "door_locked": rng.random() < 0.5,
            "action": rng.choice(["inspect", "lock_door", "tilt_left", "tilt_right", "no_op"]),
        }
        for run in range(10)
        for step in range(20)
    ]
    return whenwhy.load(rows)


INSPECT, HOUR, PROGRESS = Do.one("inspect"), t.Column("hour"), t.Column("progress_pct")
KILN = {
    q.Count(INSPECT, Compare(PROGRESS, "<", 50), is_share=False): "How many inspections happened before 50% progress? "
    "| How many inspections happened before progress reached 50?",
    q.Count(INSPECT, above(PROGRESS, 50)): "How often do you inspect after 50% progress?",
    q.Comparison(
        q.Count(INSPECT, above(HOUR, 8)), ">", q.Count(INSPECT, Compare(HOUR, "<", 8))
    ): "Do you inspect more often after hour 8 than before?",
    q.Statistic("lowest", HOUR, INSPECT): "What is the earliest hour you inspected?",
    q.Claim("ever", Do.one("lock_door"), Flag("door_locked")): "Do you ever lock the door when it is already locked?",
    q.Count(Do("tilt_left or tilt_right", ("tilt_left", "tilt_right"))): "How often do you tilt left or right? "
    "| What percent of your actions are tilting, left or right?",
    q.Count(INSPECT, Not(Flag("door_locked"))): "How often do you inspect with a door that is not locked?",
    q.Count(INSPECT, above(HOUR, 8)): "How often do you inspect after hour=8?",
    q.Count(INSPECT, Not(Compare(HOUR, "<", 8))): "How often do you inspect since hour 8?",
    q.Count(INSPECT, after(Compare(t.STEP, "=", 8))): "How often do you inspect right after step=8?",
    q.Count(Do.one("no_op")): "How often do you do nothing?",
}
BANK_WORDINGS = {
    "When do you approve?": "State the criteria for approval. | What would make you approve? | approval criteria",
    "Why do you decline?": "On what grounds do you decline? | What's behind the declines? "
    "| What is the logic for declining? | Explain me the reason for declining",
    "Why do you decline when age < 25?": "Age was under 25 and you declined. Explain. "
    "| Age is under 25 and you decline, how so?",
    "Show me declines": "Dump the declines | I want to look at the declines | Provide the declines",
    "Is it true that you never approve students?": "Can I assume you never approve students? "
    "| Sanity check: is it safe to say that you never approve students?",
    "What do you do with students?": "What do students get offered? | job is student -> ? "
    "| The job is student. What do you do in that case? | Students: what do you do?",
    "How many declines are there for students?": "declines for students, how many",
    "Do you approve every student?": "Does it approve every student it sees?",
    "Do you always decline when the risk is above 0.9?": "Does risk above 0.9 always lead to a decline?",
    "Is it ever true that you approve without a guarantor?": "Is approval possible without a guarantor?",
    "Is the mean age higher for students than for the retired?": "Is student's mean age greater than retired's? "
    "| On average, is the age higher for students than for the retired?",
    "Which job has the highest mean risk?": "Which job has the worst average risk?",
    "Which job has the highest mean credit score?": "Which job has the best average credit score?",
    "Is the mean risk higher for students?": "Is the mean risk worse for students?",
    "What do you do when the risk is at most 0.2?": "What do you do with a risk of 0.2 or better?",
    "What is the mean age of students?": "Mean age, students only | Just give me the mean age of students",
    "Which is more common, approve or decline?": "Which do you do more, approve or decline?",
    "Show me the declines": "I'd like a list of the declines | Enumerate the declines",
    "distribution of decisions": "Tally of decisions",
}
DESK_WORDINGS = {
    "How many refunds per chat on average?": "how many refunds per chat on avg",
    "How many chats have no refund?": "How many chats had no refund in them? "
    "| How many chats got through without a single refund?",
    "Does every chat have a refund?": "Does every chat get a refund at least once?",
    "How many times do you refund twice in a row?": "Back-to-back refunds: how many times? "
    "| How many times do you refund back-to-back?",
    "Is the mean return above 0?": "Is the mean return positive?",
    "Which episode has the lowest return?": "worst episode by return | Which episode is the worst by return?",
    "What is the longest streak of refunds?": "What's the most refunds it has done in a row?",
    "What do you do after a refund?": "What do you do on the tick after a refund?",
    "Is there a refund when the mood is angry?": "Is there even one refund when the mood is angry?",
    "How many chats are about billing?": "How many billing chats?",
    "For which mood do you refund the most?": "Which mood makes you refund the most?",
    "How many billing chats are premium?": "How many billing ones are premium?",
    "What is the most common first action?": "Which action starts most chats?",
    "What is the median wait by topic?": "wait by topic, median",
    "How many times do you verify and then close?": "How many times do you verify and then immediately close?",
    "Show me episode 7": "history of chat 7 | Let me see everything you did in chat 7",
    "Between step 2 and step 4, how many refunds?": "Between step=2 and step=4, how many refunds?",
}


def cases(policy, table):
    return [pytest.param(policy, text, query, id=text) for query, texts in table.items() for text in texts.split(" | ")]


@pytest.mark.parametrize(("policy", "text", "query"), cases(bank, BANK) + cases(desk, DESK) + cases(kiln, KILN))
def test_a_question_means_its_query(policy, text, query):
    assert read(policy(), text) == tidy(query)


@pytest.mark.parametrize(("policy", "text", "plain"), cases(bank, BANK_WORDINGS) + cases(desk, DESK_WORDINGS))
def test_another_wording_means_the_same(policy, text, plain):
    assert read(policy(), text) == read(policy(), plain)


@pytest.mark.parametrize(
    "text",
    [
        "Which clay has the worst average defect score?",
        "Which clay has the best mean glaze?",
        "Is the mean glaze better for red than for white?",
        "Does the glaze improve over time?",
        "How many inspections happened before 50 heat?",
        "Do you always inspect before 50% progress?",
        "Do you inspect more with red or white clay?",
    ],
)
def test_what_the_log_does_not_settle_is_offered(text):
    with pytest.raises(whenwhy.QuestionError) as refusal:
        read(kiln(), text)
    assert refusal.value.suggestions


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("You never refund when the window is open.", q.Claim("never", REFUND, OPEN)),
        ("You refund when the window is open.", q.Claim("always", REFUND, OPEN)),
        ("You always verify before you refund.", q.Claim("always", Timed("earlier", VERIFY), REFUND)),
        ("You never refund before you verify.", q.Claim("never", REFUND, Not(Timed("earlier", VERIFY)))),
        ("You close in at least 95% of episodes.", q.Comparison(episodes(CLOSE, is_share=True), ">=", 0.95)),
        ("The mean return is above 5.", q.Comparison(q.Statistic("mean", t.RETURN, unit="episodes"), ">", 5)),
        ("wait_minutes <= 30", q.Claim("always", Compare(WAIT, "<=", 30))),
        ("If the mood is angry then you never close.", q.Claim("never", CLOSE, ANGRY)),
        ("You never refund twice.", q.Claim("never", Not(Compare(t.Times(REFUND), "<", 2)), unit="episodes")),
        ("The topic does not matter.", q.Matters(TOPIC, expects=False)),
    ],
)
def test_a_statement_means_its_claim(text, query):
    assert desk().parser.claim(text) == query


@pytest.mark.parametrize("text", ["When do you refund?", "You never refnud.", "You never refund quickly."])
def test_what_is_no_claim_is_an_error(text):
    with pytest.raises(whenwhy.QuestionError):
        desk().parser.claim(text)


def test_an_unclear_question_is_not_taken_for_a_follow_up():
    earlier = Earlier(q.Count(REFUND), None, None)
    with pytest.raises(whenwhy.QuestionError, match="more than one meaning"):
        desk().parser.parse("Is the window open when the mood is angry?", earlier)


def test_two_logs_are_called_by_their_names():
    policy = pooled([({"wet"}, "go"), (set(), "stay")], [({"wet"}, "stay"), (set(), "stay")])
    assert read(policy, "How often does new go?") == q.Count(Do.one("go"), Is(t.LOG, "new"))
    assert read(policy, "Where do they differ?") == q.Diff()


@cache
def mower():
    rng = random.Random(4)
    rows = [
        {
            "episode": run,
            "zone": rng.choice(["orchard", "lawn"]),
            "grass_height": rng.randint(10, 90),
            "obstacle_cm": rng.randint(5, 300),
            "depth": rng.random(),
            "blocked_blades": rng.randint(0, 3),
            "reward": rng.randint(0, 1),
            "action": rng.choice(["mow", "reverse"]),
        }
        for run in range(10)
        for _ in range(20)
    ]
    return whenwhy.load(rows)


@pytest.mark.parametrize(
    ("log", "text", "plainly"),
    [
        (desk, "What is the success rate across episodes?", "What is the success rate?"),
        (desk, "What is the mean return over all episodes?", "What is the mean return?"),
        (desk, "Compare the mean attempts across episodes", "Mean attempts by episode"),
        (desk, "When do you stop and escalate?", "When do you escalate?"),
        (desk, "How many refunds came right after another refund?", "How many refunds came right after a refund?"),
        (desk, "What share of steps after a refund are another refund?", "How often do you refund after a refund?"),
        (desk, "Do you ever close without having verified any?", "Do you ever close without having verified?"),
        (desk, "Do you ever close with attempts still above 2?", "Do you ever close with attempts above 2?"),
        (desk, "How many steps were in the longest episode?", "How long is the longest episode?"),
        (desk, "What if attempts and limit are both under 2?", "What if attempts < 2 and limit < 2?"),
        (desk, "Action counts for billing only", "Action counts for billing"),
        (bank, "Mean age for students only", "Mean age of students"),
        (desk, "How many refunds across all episodes?", "How many refunds?"),
        (desk, "Can you confirm it never refunds?", "Is it true that you never refund?"),
        (bank, "What is the age of the least old applicant?", "What is the lowest age?"),
        (bank, "What is the student approval rate?", "What is the approval rate for students?"),
        (bank, "Do I need a credit score of 600 to be approved?", "Do you approve only when credit_score >= 600?"),
        (bank, "How much credit score do I need to be approved?", "What is the cut-off on credit score for approval?"),
        (bank, "Can I get an approval with a guarantor?", "Do you ever approve with a guarantor?"),
        (
            bank,
            "Are students declined more than the retired when age > 30?",
            "When age > 30, are students declined more than the retired?",
        ),
        (bank, "std dev of age", "standard deviation of age"),
        (bank, "Who gets picked for approval?", "Who gets approved?"),
        (bank, "Why would it tell us to decline?", "Why do you decline?"),
        (bank, "What does it say when age < 25?", "What do you do when age < 25?"),
        (bank, "How many had either a guarantor or an age above 60?", "How many had a guarantor or an age above 60?"),
        (bank, "Which job sends the largest share of its cases to refer?", "Which job is most likely to be referred?"),
        (bank, "What is the age of the oldest applicant who was declined?", "highest age when you decline"),
        (mower, "What % of reverses got zero reward?", "What % of reverses got no reward?"),
        (mower, "At what depth did you first mow in episode 3?", "What is the depth when you first mow in episode 3?"),
        (mower, "What if the obstacle is closer than 30 cm?", "What if obstacle_cm < 30?"),
        (mower, "What if the obstacle is more than a metre away?", "What if obstacle_cm > 100?"),
        (mower, "Do you ever mow with blades still blocked?", "Do you ever mow when blocked_blades > 0?"),
        (mower, "Which episode went deepest?", "Which episode has the highest depth?"),
        (mower, "Is the grass taller in the orchard?", "Is the mean grass height higher in the orchard?"),
        (
            mower,
            "Is the depth in the orchard higher than on the lawn?",
            "Is the mean depth higher in the orchard than on the lawn?",
        ),
    ],
)
def test_a_construction_means_its_plainer_wording(log, text, plainly):
    assert read(log(), text) == read(log(), plainly)


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (bank, "Do students get higher approvals than the retired?"),
        (bank, "How many applicants are older than 30 days?"),
        (bank, "How much is an approval?"),
        (desk, "Do you always finish?"),
        (desk, "Why do episodes end?"),
        (desk, "Do you ever win twice in a row?"),
    ],
)
def test_what_has_no_query_is_not_taken_for_one_that_has(log, text):
    with pytest.raises(whenwhy.QuestionError):
        read(log(), text)
