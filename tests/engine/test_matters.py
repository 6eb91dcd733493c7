"""What matters: whole columns, given the others."""

import numpy as np
import pyarrow as pa
import pytest
from chance import coin_flips, named
from helpers import EXAMPLES, SHARED, needs_shared, said

import whenwhy
from whenwhy.logic.formulas import Compare, Do, Flag, Is, Not
from whenwhy.logic.queries import Matters
from whenwhy.logic.terms import Column


def load(actions, **columns):
    return whenwhy.load(pa.table({**columns, "action": named(actions)}), count="count" if "count" in columns else None)


def ranking(policy):
    return policy.answer(Matters()).to_dict()["ranking"]


def verdict(policy, name, **more):
    return policy.answer(Matters(Column(name), **more)).verdict


def test_a_column_matters_even_if_it_tells_nothing_alone(rng):
    angle, tilt, place = rng.normal(size=(3, 4_000))
    spin = tilt - 2 * angle  # as when balancing: angle + 0.5*spin is unrelated to the angle
    policy = load(angle + 0.5 * spin > 0, angle=angle, spin=spin, place=place)
    assert set(ranking(policy)) == {"angle", "spin"}
    answer = policy.answer(Matters(Column("angle"), Do.one("a1")))
    assert answer.verdict is True
    assert "I do a1 more often when angle >=" in str(answer)
    assert verdict(policy, "place") is False
    assert verdict(policy, "place", expects=False) is True


def test_that_a_column_is_missing_does_not_hide_what_its_values_do(rng):
    price, is_missing = rng.integers(10, size=2_000), rng.random(2_000) < 0.4
    column = pa.array(price, mask=is_missing)
    by_value = str(load(np.where(is_missing, 2, price >= 8), price=column).answer(Matters(Column("price"))))
    assert "more often when price >= 8" in by_value
    assert "leaves out the steps where price is missing" in by_value
    assert "missing, by 100 percentage points" in str(load(is_missing, price=column).answer(Matters(Column("price"))))


def test_the_size_is_the_difference_in_rate_between_steps_that_are_otherwise_alike():
    # Wet steps are mostly dark ones, so that overall the agent does a1 less often when it is wet.
    wet, dark, does = np.array([[w, d, a] for w in (0, 1) for d in (0, 1) for a in (0, 1)], bool).T
    counts = [270, 630, 90, 10, 10, 90, 630, 270]
    answer = load(does, wet=wet, dark=dark, count=counts).answer(Matters(Column("wet"), Do.one("a1")))
    assert "I do a1 more often when wet, by 20 percentage points" in said(answer)
    assert [(rate.steps, rate.of) for rate in answer.result.rates] == [(640, 1_000), (360, 1_000)]


def test_shares_are_conditional_entropies():
    one, two = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], bool)
    policy = load([0, 1, 2, 2], one=one, two=two, count=[1_000] * 4)
    assert ranking(policy) == pytest.approx({"one": 1 / 1.5, "two": 0.5 / 1.5}, abs=0.001)


def test_a_category_counts_as_a_whole(rng):
    kind, flag = rng.integers(60, size=4_000), rng.random(4_000) < 0.5
    actions = np.where(rng.random(4_000) < 0.7, rng.integers(6, size=60)[kind], flag)
    answer = load(actions, flag=flag, kind=np.char.add("k", kind.astype(str))).answer(Matters())
    assert (answer.value, answer.to_dict()["kind"]) == ("kind", "overview")
    assert list(answer.to_dict()["ranking"]) == ["kind", "flag"]


@pytest.mark.parametrize("noise", [0, 1])
def test_a_column_that_only_follows_another_does_not_matter(rng, noise):
    speed, echo, doubt = rng.normal(size=(3, 5_000))
    policy = load(speed + noise * doubt > 0.3, echo=speed + 0.4 * echo, speed=speed)
    assert list(ranking(policy)) == ["speed"]
    answer = policy.answer(Matters(Column("echo")))
    assert answer.verdict is False
    assert "closest to speed" in said(answer)


def test_of_two_interchangeable_columns_one_is_credited_and_the_other_named(rng):
    celsius = rng.integers(-10, 40, 1_000) + 0.5
    policy = load(celsius > 20, celsius=celsius, fahrenheit=celsius * 1.8 + 32)
    assert list(ranking(policy)) == ["celsius"]
    assert "Interchangeable here: fahrenheit with celsius" in str(policy.answer(Matters()))
    assert verdict(policy, "fahrenheit") is True


def test_columns_that_matter_only_together_are_found_and_given_no_direction(rng):
    flags = rng.random((8, 2_000)) < 0.5
    policy = load(flags[2] ^ flags[5] ^ (rng.random(2_000) < 0.1), **{f"f{i}": flag for i, flag in enumerate(flags)})
    assert set(ranking(policy)) == {"f2", "f5"}
    assert "which way depends on the other columns" in said(policy.answer(Matters(Column("f2"))))


def test_a_rare_flag_is_not_lost_in_the_sample_of_a_large_log(rng):
    speed, alarm = rng.normal(size=200_000), np.zeros(200_000, bool)
    alarm[rng.choice(200_000, 40)] = True
    answer = load((speed > 0) | alarm, speed=speed, alarm=alarm).answer(Matters(Column("alarm")))
    assert answer.verdict is True
    assert answer.to_dict()["ranking"]["alarm"] < 0.01


def test_sampling_a_large_log_of_counts_makes_up_no_pattern(rng):
    counts = rng.multinomial(20_000_000, np.full(40_000, 1 / 40_000))
    state = np.arange(40_000) // 2
    assert not ranking(load(np.arange(40_000) % 2, x=state // 100 + 0.5, y=state % 100 + 0.5, count=counts))


def test_a_link_that_comes_down_to_episodes_is_said_to(rng):
    policy = whenwhy.load(pa.table(coin_flips(rng)))
    answers = [policy.answer(Matters(Column(f"f{index}"))) for index in range(10)]
    assert not any(answer.verdict for answer in answers)
    assert any("Plain counts suggest a link" in str(answer) for answer in answers)


def test_too_few_steps_are_described_but_not_ranked():
    policy = load([0, 1, 0, 1], wet=[False, True, False, True], dark=[False, False, True, True])
    answer = policy.answer(Matters())
    assert (answer.value, answer.to_dict()["ranking"]) == ("wet", {})
    assert "could be chance" in said(answer)
    assert verdict(policy, "wet") is None


def test_a_column_that_is_fixed_by_the_condition_cannot_be_judged():
    courier = whenwhy.load(EXAMPLES / "courier.csv")
    assert courier.answer(Matters()).value == "loaded"
    assert verdict(courier, "loaded") is True
    assert verdict(courier, "loaded", scope=Flag("loaded")) is None


@pytest.mark.parametrize("name", ["kettle", "blocks", "elevators", "tireworld", "traffic"])
def test_the_ranked_fluents_of_a_deterministic_log_settle_the_action_and_none_is_spare(name):
    policy = whenwhy.load(EXAMPLES / f"{name}.json")
    steps, ranked = policy.compiled.log.steps, list(ranking(policy))

    def settle(names):
        states = list(zip(*(steps.columns[name].true for name in names), strict=True))
        return len(set(states)) == len(set(zip(states, steps.action.codes, strict=True)))

    assert settle(ranked)
    assert not any(settle([other for other in ranked if other != name]) for name in ranked)


@needs_shared
def test_loans_and_support():
    loans, support = (whenwhy.load(SHARED / f"open-questions/{name}.csv") for name in ("loans", "support"))
    assert loans.answer(Matters()).value == "credit_score"
    assert verdict(loans, "age") is True
    assert verdict(loans, "income", scope=Not(Compare(Column("credit_score"), "<=", 680))) is True
    assert verdict(loans, "employment", scope=Not(Is(Column("employment"), "unemployed"))) is False
    assert verdict(support, "premium", subject=Do.one("answer")) is True
    assert support.answer(Matters(expects=False)).value == "channel"
