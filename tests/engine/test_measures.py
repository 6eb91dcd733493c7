"""Counts, statistics, ranks and claims against brute force."""

import json
import statistics
from collections import Counter

import pytest
from helpers import STATISTICS, by_episode, episode_rows

import whenwhy
from whenwhy.logic import queries as q
from whenwhy.logic import terms as t
from whenwhy.logic.formulas import LAST, Compare, Do, Flag, Is, Not, Succeeded, Timed, conjoin

GO, TURN, WET = Do.one("go"), Do.one("turn"), Flag("wet")
X, LIGHT = t.Column("x"), t.Column("light")


@pytest.fixture(scope="module", params=range(3))
def log(request):
    rows = episode_rows(request.param, episodes=40)
    policy = whenwhy.load(rows)
    return rows, lambda query: json.loads(json.dumps(policy.answer(query).to_dict()))


def test_counts_by_group(log):
    rows, ask = log
    wet = [row for row in rows if row["wet"]]
    sizes, going = (
        Counter(r["light"] for r in wet if r["light"] and r["action"] in names)
        for names in (["go", "stay", "turn"], ["go"])
    )
    assert ask(q.Count(GO, WET))["value"] == sum(row["action"] == "go" for row in wet) / len(wet)
    assert ask(q.Count(GO, WET, by=LIGHT))["groups"] == {light: going[light] / sizes[light] for light in sizes}
    assert ask(q.Count(scope=WET, is_share=False, by=LIGHT))["groups"] == sizes
    assert ask(q.Count(scope=WET, by=LIGHT))["groups"] == {light: sizes[light] / len(wet) for light in sizes}


def test_counts_of_episodes(log):
    rows, ask = log
    episodes = by_episode(rows)
    never = [name for name, steps in episodes.items() if all(row["action"] != "turn" for row in steps)]
    subject = Not(Timed("sometime", TURN))
    assert ask(q.Count(subject, unit="episodes", is_share=False))["value"] == len(never)
    assert sorted(ask(q.Examples(subject, unit="episodes"))["episodes"]) == sorted(never)
    always = ask(q.Claim("always", Timed("sometime", TURN), unit="episodes"))
    assert (always["verdict"], sorted(always["episodes"])) == (False, sorted(never))
    ending = Timed("sometime", conjoin(GO, LAST))
    assert (
        ask(q.Count(ending, unit="episodes"))["value"] == sum(e[-1]["action"] == "go" for e in episodes.values()) / 40
    )
    having = Counter(action for steps in episodes.values() for action in {row["action"] for row in steps})
    assert ask(q.Count(unit="episodes", is_share=False, by=t.ACTION))["groups"] == having


def test_an_episode_counts_once_in_each_group_that_it_has(log):
    rows, ask = log
    episodes = by_episode(rows).values()
    lengths = {
        action: statistics.mean(len(steps) for steps in episodes if any(row["action"] == action for row in steps))
        for action in ("go", "stay", "turn")
    }
    assert ask(q.Statistic("mean", t.Length(), unit="episodes", by=t.ACTION))["groups"] == pytest.approx(lengths)


@pytest.mark.parametrize("function", STATISTICS)
def test_statistics(log, function):
    rows, ask = log

    def of(rows):
        return pytest.approx(STATISTICS[function]([row["x"] for row in rows if row["x"] is not None]))

    going = [row for row in rows if row["action"] == "go"]
    assert ask(q.Statistic(function, X, GO))["value"] == of(going)
    groups = ask(q.Statistic(function, X, GO, by=LIGHT))["groups"]
    assert groups == {light: of(row for row in going if row["light"] == light) for light in ("red", "green", "amber")}
    returns = [sum(r["reward"] for r in steps) for steps in by_episode(rows).values() if any(r["wet"] for r in steps)]
    assert ask(q.Statistic(function, t.RETURN, WET, "episodes"))["value"] == pytest.approx(
        STATISTICS[function](returns)
    )


def test_a_correlation(log):
    rows, ask = log
    pairs = [(row["x"], row["reward"]) for row in rows if row["wet"] and row["x"] is not None]
    found = ask(q.Correlation(X, t.Column("reward"), WET))["value"]
    assert found == pytest.approx(statistics.correlation(*zip(*pairs, strict=True)))


@pytest.mark.parametrize(("sign", "verdict"), [("positive", False), ("negative", True), (None, None)])
def test_the_sign_of_a_correlation(sign, verdict):
    policy = whenwhy.load([{"x": x, "y": -x * x, "action": "go"} for x in range(5)])
    assert policy.answer(q.Correlation(X, t.Column("y"), sign=sign)).verdict is verdict


def test_a_breakdown_by_two_terms(log):
    rows, ask = log
    pairs = Counter(f"{row['light']}, {row['action']}" for row in rows if row["light"])
    assert ask(q.Count(is_share=False, by=t.Pair(LIGHT, t.ACTION)))["groups"] == pairs


def test_a_gap(log):
    rows, ask = log
    taken = Counter(row["action"] for row in rows)
    found = ask(q.Gap(q.Count(GO), q.Count(TURN)))
    assert found["value"] == pytest.approx((taken["go"] - taken["turn"]) / len(rows))
    assert "percentage points" in found["text"]


def test_the_groups_that_pass_a_bound(log):
    rows, ask = log
    sizes = Counter(row["light"] for row in rows if row["light"])
    bound = statistics.median(sizes.values())
    passing = {light: size for light, size in sizes.items() if size >= bound}
    measure = q.Count(is_share=False, by=LIGHT)
    assert sorted(ask(q.Having(measure, ">=", bound))["value"]) == sorted(passing)
    assert ask(q.Having(measure, ">=", bound))["groups"] == passing
    assert ask(q.Having(measure, "<", bound, is_counted=True))["value"] == len(sizes) - len(passing)


def test_a_share_of_a_total():
    steps = [{"x": x, "y": x - 2, "action": action} for x, action in [(1, "go"), (3, "go"), (4, "turn")]]
    assert whenwhy.load(steps).answer(q.Portion(X, GO)).value == 0.5
    with pytest.raises(whenwhy.QuestionError, match="gains and losses"):
        whenwhy.load(steps).answer(q.Portion(t.Column("y"), GO))


def test_an_action_that_only_comes_later_is_mentioned():
    policy = whenwhy.load([{"episode": 1, "wet": True, "action": action} for action in ("go", "stay", "turn", "turn")])
    answer = policy.ask("Do you ever turn after you go?")
    assert answer.verdict is False
    assert "It does come later on, in 2 steps." in str(answer)
    assert "later on" not in str(policy.ask("Do you ever go after you turn?"))


def test_a_later_place_and_its_ties():
    policy = whenwhy.load([{"wet": True, "action": action} for action in "aaaabbccd"])
    assert policy.ask("What is the second most common action?").value == ["b", "c"]
    assert policy.ask("What is the fourth most common action?").value == "d"
    with pytest.raises(whenwhy.QuestionError, match="only 4"):
        policy.ask("What is the fifth most common action?")


@pytest.mark.parametrize("function", STATISTICS)
def test_counted_rows_give_the_same_statistics(function):
    rows = [(row["y"], row["action"]) for row in episode_rows(0, episodes=30)]
    counted = [{"y": y, "action": action, "n": n} for (y, action), n in Counter(rows).items()]
    query = q.Statistic(function, t.Column("y"), by=t.ACTION)
    plain = whenwhy.load([{"y": y, "action": action} for y, action in rows]).answer(query).to_dict()["groups"]
    assert whenwhy.load(counted, count="n").answer(query).to_dict()["groups"] == pytest.approx(plain)


def test_ranks_list_every_tie(log):
    rows, ask = log
    longest = ask(q.Rank(q.Statistic("highest", t.Length(), unit="episodes", by=t.EPISODE)))
    assert sorted(longest["value"]) == sorted(name for name, steps in by_episode(rows).items() if len(steps) == 7)
    assert longest["episodes"] == longest["value"]
    assert ask(q.Rank(q.Count(by=t.ACTION)))["value"] == "go"


@pytest.mark.parametrize(("extent", "verdicts"), [
    ("ever", [False, True, True]), ("never", [True, False, False]),
    ("always", [False, False, True]), ("not always", [True, True, False]),
])  # fmt: skip
def test_a_verdict_answers_the_question_as_asked(extent, verdicts):
    actions = {"red": ["stay", "stay"], "amber": ["go", "stay"], "green": ["go", "go"]}
    policy = whenwhy.load([{"light": light, "action": action} for light in actions for action in actions[light]])
    assert [policy.answer(q.Claim(extent, GO, Is(LIGHT, light))).verdict for light in actions] == verdicts
    assert [policy.answer(q.Claim(extent, Not(GO), Is(LIGHT, light))).verdict for light in actions] == verdicts[::-1]


@pytest.mark.parametrize(("last", "verdict"), [(3, True), (None, None), (0, False)])
def test_a_missing_value_proves_nothing(last, verdict):
    policy = whenwhy.load([({"x": 2}, "go"), ({"x": 0.5}, "stay"), ({"x": last}, "go")])
    above = Not(Compare(X, "<=", 1))
    assert policy.answer(q.Only(GO, above)).verdict is verdict
    assert policy.answer(q.Claim("always", above, GO)).verdict is verdict


def test_comparisons():
    policy = whenwhy.load([{"x": 0.1, "action": "go"}] * 3 + [{"x": 0.7, "action": "turn"}])
    assert policy.answer(q.Comparison(q.Count(GO), ">", q.Count(TURN))).verdict is True
    assert policy.answer(q.Comparison(q.Count(GO), ">", 0.75)).verdict is False
    assert policy.answer(q.Comparison(q.Statistic("total", X, GO), "<=", 0.3)).verdict is True
    assert policy.answer(q.Comparison(q.Count(GO), ">", q.Count(GO, Compare(X, "<", 0)))).verdict is None


def test_a_number_with_many_values_is_broken_down_by_ranges():
    rows = [{"x": x / 7, "action": "go" if x >= 300 else "turn"} for x in range(600)]
    groups = whenwhy.load(rows).answer(q.Count(is_share=False, by=X)).to_dict()["groups"]
    first, *_ = groups
    assert (len(groups), sum(groups.values())) == (6, 600)
    assert groups[first] == sum(row["x"] < float(first.removeprefix("under ")) for row in rows)


def test_a_category_has_no_mean(log):
    with pytest.raises(whenwhy.QuestionError, match="not a number"):
        log[1](q.Statistic("mean", LIGHT))


def test_sequences(log):
    rows, ask = log
    courses = [[row["action"] for row in steps] for steps in by_episode(rows).values()]
    whole = Counter(", ".join(course) for course in courses)
    assert all(whole[course] == times for course, times in ask(q.Sequences())["groups"].items())
    assert whole[ask(q.Sequences())["value"]] == max(whole.values())
    before = Counter(["", *course][at] for course in courses for at, action in enumerate(course) if action == "turn")
    assert ask(q.Sequences("before", TURN))["groups"] == before
    pairs = Counter(", ".join(course[at : at + 2]) for course in courses for at in range(len(course) - 1))
    found = ask(q.Sequences(length=2))["groups"]
    assert found == {pair: pairs[pair] for pair in found}
    assert max(found.values()) == max(pairs.values())


def test_a_cited_state_has_the_count_beside_it(log):
    rows, _ = log
    policy = whenwhy.load([{key: row[key] for key in ("episode", "wet", "light", "action")} for row in rows])
    cases = policy.answer(q.Examples(GO), full=True).result.cases
    assert sum(case.actions[0][1] for case in cases) == sum(row["action"] == "go" for row in rows)
    for case in cases:
        assert policy.answer(q.Count(GO, conjoin(*case.facts), is_share=False)).value == case.actions[0][1]


def test_a_comparison_of_episodes_allows_for_their_task():
    def episode(number):
        is_easy, turns = number % 20 < 10, (number % 20 < 10) == (number < 160)
        return {
            "episode": number,
            "task_id": f"t{number % 20}",
            "x": 1,
            "action": "turn" if turns else "go",
            "success": is_easy,
        }

    turning = Timed("sometime", TURN)
    one, other = (q.Count(Succeeded(), scope, "episodes") for scope in (turning, Not(turning)))
    policy = whenwhy.load([episode(number) for number in range(200) for _ in range(2)])
    answer = policy.answer(q.Comparison(one, ">", other))
    assert answer.verdict is True
    assert "within a task, I found no reliable difference" in str(answer)


def test_a_column_of_counts_is_not_weighted_by_itself():
    rows = [{"wet": True, "action": "go", "n": 3}, {"wet": False, "action": "stay", "n": 4}]
    assert whenwhy.load(rows, count="n").answer(q.Statistic("total", t.Column("n"))).value == 7
