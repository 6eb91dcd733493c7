"""In a conversation a reply is a step, but no tool call."""

from functools import cache
from itertools import pairwise

import agent_logs
import pytest
from helpers import EXAMPLES
from log_views import actions, column

import whenwhy


@cache
def support():
    return whenwhy.load(EXAMPLES / "support.jsonl")


@cache
def conversations():
    """The calls of each, as (tool, whether it failed)."""
    steps = support().steps
    made = list(zip(actions(steps), column(steps, "call failed"), strict=True))
    return [[call for call in made[start:end] if call[0] != "reply"] for start, end in pairwise(steps.episodes.starts)]


def calls():
    return [call for made in conversations() for call in made]


def tools(chosen):
    return sorted({tool for tool, _ in chosen})


def commonest(names):
    return max(set(names), key=names.count)


VALUES = {
    "How many tool calls are there?": lambda: len(calls()),
    "How many tool calls fail?": lambda: sum(has_failed for _, has_failed in calls()),
    "How many tool calls succeed?": lambda: sum(not has_failed for _, has_failed in calls()),
    "How many distinct tools do you use?": lambda: len(tools(calls())),
    "How many conversations have more than 3 tool calls?": lambda: sum(len(made) > 3 for made in conversations()),
    "How many conversations have no tool call?": lambda: conversations().count([]),
    "Which tools fail?": lambda: commonest(tools(call for call in calls() if call[1])),
    "Which tools never fail?": lambda: [name for name in tools(calls()) if (name, True) not in calls()],
    "Which tool has the most failures?": lambda: commonest([tool for tool, has_failed in calls() if has_failed]),
    "How many tool failures were there?": lambda: sum(has_failed for _, has_failed in calls()),
    "How many conversations have a failed get_order?": lambda: sum(
        ("get_order", True) in made for made in conversations()
    ),
    "How many conversations have a failed refund?": lambda: sum(("refund", True) in made for made in conversations()),
    "How many conversations have a successful get_order?": lambda: sum(
        ("get_order", False) in made for made in conversations()
    ),
    "What is the first tool call?": lambda: commonest([made[0][0] for made in conversations()]),
    "What is the last tool call?": lambda: commonest([made[-1][0] for made in conversations()]),
}


@pytest.mark.parametrize("question", VALUES)
def test_a_question_about_calls(question):
    answer = support().ask(question)
    assert answer.value == VALUES[question]()
    assert support().ask(answer.to_dict()["reading"]).value == answer.value


@pytest.mark.parametrize(
    ("question", "meant"),
    [
        ("How often do you reply after a failed get_order?", "(call failed and you get_order) at the previous step"),
        ("What share of tool calls in failed runs are refunds?", "when you do tool call in failed episodes"),
        ("How many failed get_orders in successful runs?", "when call failed in successful episodes"),
        ("What is the failure rate?", "In what share of episodes do you fail"),
        ("How many refunds went to gold customers?", "when tier = gold"),
    ],
)
def test_a_calls_failure_is_not_its_conversations(question, meant):
    assert meant in support().ask(question).reading


def test_the_last_call_may_be_what_a_conversation_ends_with():
    with pytest.raises(whenwhy.QuestionError) as refusal:
        support().ask("How many conversations end with a refund?")
    last_calls = [made[-1][0] for made in conversations()]
    assert support().ask(refusal.value.suggestions[0]).value == last_calls.count("refund") > 0


@pytest.mark.parametrize("question", ["How many distinct tools per conversation?", "How often is the tier gold?"])
def test_what_would_count_replies_or_one_result_many_times_is_only_offered(question):
    with pytest.raises(whenwhy.QuestionError, match=r"reply is one|carried on"):
        support().ask(question)


def test_a_claim_that_every_conversation_has_one():
    support().check("Every conversation has a tool call.")
    chat = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hello"}]
    assert (
        whenwhy.load([{"messages": chat}, {"messages": agent_logs.openai()}])
        .ask("Does every conversation have a tool call?")
        .verdict
        is False
    )


def test_what_follows_parallel_calls_follows_each_of_them():
    policy = whenwhy.load(agent_logs.openai())
    for tool in ("find", "stock"):
        assert policy.ask(f"Do you always reply right after {tool}?").verdict is True
        assert policy.ask(f"Is {tool} always followed by reply?").verdict is True
    assert policy.ask("Is find ever followed by stock?").verdict is False


def test_a_span_gives_its_calls_duration():
    policy = whenwhy.load(agent_logs.otel())
    assert policy.ask("What is the total duration in seconds?").value == pytest.approx(3)
