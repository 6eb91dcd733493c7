"""A whole answer with its baseline, beside Espresso and a full decision tree."""

from functools import partial

import numpy as np
from measure import best, duration, ratio, table, whole_answer, within

import whenwhy
from whenwhy import bits

# What the first release found on traffic-p2-full, in about fifteen times the tree's time.
EARLIER_TERMS = {"PHASE_EW_GREEN": 705, "PHASE_EWL_GREEN": 469, "PHASE_NS_GREEN": 654, "PHASE_NSL_GREEN": 433}


def fires(terms, names, states):
    def truth(literal):
        return states[:, names.index(literal)] if isinstance(literal, str) else ~truth(literal[1])

    return np.any([np.all([truth(literal) for literal in term], axis=0) for term in terms], axis=0)


def with_espresso(states, is_on):
    from pyeda.boolalg import espresso

    espresso.set_config(single_expand=False, remove_essential=True, force_irredundant=True, unwrap_onset=True)
    cover = {(tuple(row), (int(on),)) for row, on in zip((states + 1).tolist(), is_on, strict=True)}
    return len(espresso.espresso(states.shape[1], 1, cover, intype=espresso.FTYPE | espresso.RTYPE))


def with_tree(rows, is_on):
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(random_state=0).fit(rows, is_on)


def answers(path):
    """For each action: the time of a whole default answer, the size of its checked cover, and its ON states."""
    policy = whenwhy.load(path)
    cases = policy.log.cases
    assert len(cases.states) == len(cases.steps)
    states = bits.unpack(cases.states, len(cases.fluents))
    for action in cases.actions:
        seconds, (_, answer) = whole_answer(path, f"When would you do {action}?")
        terms, is_on = answer["baseline"][0]["terms"], cases.doing([action])
        assert (fires(terms, policy.compiled.names, states) == is_on).all()
        yield action, seconds, len(terms), states, is_on


def at_most(terms, limit):
    return f"{terms:,}" if terms <= limit else f"{terms:,} (missed)"


def beside_espresso(path, time_limit):
    for action, ours, terms, states, is_on in answers(path):
        seconds, size = within(time_limit, partial(with_espresso, states, is_on))
        if size is None:
            yield action, terms, "-", duration(ours), duration(seconds), "-"
        else:
            faster = ratio(seconds / ours, at_least=100)
            yield action, at_most(terms, size), size, duration(ours), duration(seconds), faster


def beside_a_tree(path):
    rows = whenwhy.read_log(path).cases.model_of
    for action, ours, terms, states, is_on in answers(path):
        on_steps, tree = best(partial(with_tree, states[rows], is_on[rows]), 3)
        on_states, _ = best(partial(with_tree, states, is_on), 3)
        sizes = at_most(terms, 1.1 * EARLIER_TERMS[action]), EARLIER_TERMS[action], len(set(tree.apply(states[is_on])))
        slower = ratio(ours / on_steps, at_most=3)
        yield action, *sizes, duration(ours), duration(on_steps), slower, duration(on_states)


def run(arguments):
    table(
        ["traffic-p2", "terms (no more)", "Espresso's", "whole answer", "Espresso", "faster (100x)"],
        beside_espresso(arguments.logs / "traffic-p2.json", arguments.time_limit),
    )
    sizes = ["terms (10% more)", "first release's", "the tree's"]
    table(
        ["traffic-p2-full", *sizes, "whole answer", "tree on the steps", "slower (3x)", "tree on the distinct states"],
        beside_a_tree(arguments.logs / "traffic-p2-full.json"),
    )
