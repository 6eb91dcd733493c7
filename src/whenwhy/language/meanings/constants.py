"""The meanings of productions that have no parts to build from."""

from ...logic import formulas as f
from ...logic import queries as q
from ...logic import terms as t
from .bounds import Bound, Quantity
from .clause import EMPTY, Clause, marked
from .rankings import Top
from .shapes import STEPS_SO_FAR

_FOLLOW_UPS = "why why_not how_often how_many when when_not ever always examples more"
_MARKS = """again agent already always as_number as_rate at_large at_once averaged avoided by_now can consumed copula
denied eventually ever every first_time later least least_likely least_often less merely more most most_likely most_of
most_often never next none obliged only only_these possession rarely summed throughout usually"""
_WORDS = """but but_not comma comma_and comma_or conjunction deviation disjunction down highest lowest mean median
improving range total up worsening"""

CONSTANTS: dict[str, object] = {
    **{mark: marked(mark) for mark in _MARKS.split()},
    **{word: word for word in _WORDS.split()},
    **{f"again_{kind}": kind for kind in _FOLLOW_UPS.split()},
    "all_of_them": marked("every", "all"),
    "not_yet": marked("denied", "already"),
    "fails": marked("fails")._replace(main=f.Not(f.Succeeded())),
    "succeeds": marked("succeeds")._replace(main=f.Succeeded()),
    "at_start": f.FIRST,
    "nothing": EMPTY,
    "anyone": marked("anyone")._replace(noun="cases"),
    "everyone": marked("every")._replace(noun="cases"),
    "no_one": marked("none")._replace(noun="cases"),
    "at_first": Clause(given=f.FIRST),
    "at_last": Clause(given=f.LAST),
    "repeatedly": Clause(times=(">", 1.0)),
    "repeats_action": Clause(f.Relate(t.ACTION, "=", t.Shifted(t.ACTION, -1))),
    "changes_action": Clause(f.And((f.Not(f.Relate(t.ACTION, "=", t.Shifted(t.ACTION, -1))),))),
    "than_otherwise": Clause(rival=EMPTY),
    "than_overall": Clause(rival=marked("overall")),
    "positively": "positive",
    "negatively": "negative",
    "as_share": "share",
    "as_count": "count",
    "true": True,
    "false": False,
    "is_highest": Top(True),
    "is_lowest": Top(False),
    "is_best": Top(True, is_merit=True),
    "is_worst": Top(False, is_merit=True),
    "bigger": marked("more", "sized"),
    "smaller": marked("less", "sized"),
    "better": marked("more", "merit"),
    "worse": marked("less", "merit"),
    "is_most": Top(True, is_amount=True, is_counting=True),
    "is_fewest": Top(False, is_amount=True, is_counting=True),
    "is_least": Top(False, is_counting=True),
    "one": 1.0,
    "two": 2.0,
    "one_half": 0.5,
    "half": Quantity(0.5),
    "third": Quantity(1 / 3),
    "quarter": Quantity(0.25),
    "below": "<",
    "above": ">",
    "no_more": "<=",
    "no_less": ">=",
    "exactly": "=",
    "previous_step": "previous",
    "next_step_word": "next",
    "earlier_step": "earlier",
    "later_step": "later",
    "some_step": ("sometime", True),
    "no_step": ("sometime", False),
    "in_steps": "steps",
    "any_direction": "any",
    "the_action": t.ACTION,
    "is_empty": Bound("<=", Quantity(0.0)),
    "positive": Bound(">", Quantity(0.0)),
    "negative": Bound("<", Quantity(0.0)),
    "nonzero": Bound("!=", Quantity(0.0)),
    "high": Bound(">", "vague"),
    "low": Bound("<", "vague"),
    "rises": Bound(">", "previous"),
    "falls": Bound("<", "previous"),
    "changes": Bound("!=", "previous"),
    "is_unchanged": Bound("=", "previous"),
    "is_missing": Bound("=", "missing"),
    "action": t.ACTION,
    "state": t.STATE,
    "step_number": t.STEP,
    "episode_name": t.EPISODE,
    "ending": t.ENDING,
    "steps_so_far": STEPS_SO_FAR,
    "help": q.Describe("help"),
    "columns": q.Describe("columns"),
    "behaviour_changes": q.Trend(q.Count()),
    "policy": q.Choices(),
    "over_time": (None, False),
}
