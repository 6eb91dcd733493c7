"""Rules beside a decision tree, and the baseline beside Espresso and a full tree."""

import json
from functools import partial

import numpy as np
from measure import best, duration, ratio, table, within

import whenwhy
from whenwhy import bits


def fires(terms, fluents, states):
    def truth(literal):
        return states[:, fluents.index(literal)] if isinstance(literal, str) else ~truth(literal[1])

    return np.any([np.all([truth(literal) for literal in term], axis=0) for term in terms], axis=0)


def tree_literals(tree):
    """The literals of the rules that a tree amounts to: the paths to its positive leaves."""
    depths, nodes = tree.tree_.compute_node_depths() - 1, tree.tree_
    return int(depths[(nodes.children_left < 0) & (nodes.value[:, 0].argmax(axis=1) == 1)].sum())


def rules(arguments):
    from sklearn.metrics import f1_score
    from sklearn.tree import DecisionTreeClassifier

    document = json.loads((arguments.logs / "traffic-p2-full.json").read_text())
    fluents, traces = document["fluents"], list(document["traces"].values())
    rows = []
    for split, (seen, unseen) in {"first 70": (traces[:70], traces[70:]), "even": (traces[::2], traces[1::2])}.items():
        pairs = [[pair for t in part for pair in zip(t["state"], t["action"], strict=True)] for part in (seen, unseen)]
        states = [np.array([[name in state for name in fluents] for state, _ in part]) for part in pairs]
        policy, scores = whenwhy.load(pairs[0]), []
        for action in policy.log.actions:
            done, to_predict = ([other == action for _, other in part] for part in pairs)
            answer = policy.ask(f"When do you {action}?", baseline=False).to_dict()
            terms = [rule["literals"] for rule in answer["rules"]]
            budget = 2 * sum(map(len, terms))
            trees = [
                DecisionTreeClassifier(max_leaf_nodes=n, random_state=0).fit(states[0], done)
                for n in range(2, budget + 2)
            ]
            # A tree's literals can be counted along its paths, or, more generously, as one for each split.
            rivals = [tree for tree in trees if tree_literals(tree) <= budget][-1], trees[-1]
            predictions = [fires(terms, fluents, states[1]), *(tree.predict(states[1]) for tree in rivals)]
            scores.append([f1_score(to_predict, prediction) for prediction in predictions])
        rows.append([split, *(f"{score:.3f}" for score in np.mean(scores, axis=0))])
    table(["traces seen", "our mean F1", "tree, 2x the literals on its paths", "tree, 2x our literals as splits"], rows)


def with_espresso(states, is_on):
    from pyeda.boolalg import espresso

    espresso.set_config(single_expand=False, remove_essential=True, force_irredundant=True, unwrap_onset=True)
    cover = {(tuple(row), (int(on),)) for row, on in zip((states + 1).tolist(), is_on, strict=True)}
    return len(espresso.espresso(states.shape[1], 1, cover, intype=espresso.FTYPE | espresso.RTYPE))


def covers(path):
    """For each action: our time to the circuit's part and to the whole answer, the checked cover, and its problem."""
    log = whenwhy.read_log(path)
    assert len(log.states) == len(log.steps)
    states, policy = bits.unpack(log.states, len(log.fluents)), whenwhy.compile(log)
    for index, action in enumerate(log.actions):
        question = f"When would you do {action}?"
        first, _ = best(partial(policy.ask, question), 2)
        whole, answer = best(lambda question=question: policy.ask(question).to_dict(), 2)
        terms, is_on = answer["baseline"][0]["terms"], log.action_of == index
        assert (fires(terms, log.fluents, states) == is_on).all()
        yield action, first, whole, len(terms), states, is_on


def baseline(arguments):
    from sklearn.tree import DecisionTreeClassifier

    rows = []
    for action, _, whole, terms, states, is_on in covers(arguments.logs / "traffic-p2.json"):
        seconds, size = within(arguments.time_limit, partial(with_espresso, states, is_on))
        verdicts = (
            [f"{size}{' (missed)' * (terms > size)}", ratio(seconds / whole, at_least=10)] if size else ["-", "-"]
        )
        rows.append([action, terms, verdicts[0], duration(whole), duration(seconds), verdicts[1]])
    table(["traffic-p2", "terms", "Espresso's", "whole answer", "Espresso", "faster (10x)"], rows)
    rows = []
    for action, first, whole, terms, states, is_on in covers(arguments.logs / "traffic-p2-full.json"):
        leaves = len(set(DecisionTreeClassifier(random_state=0).fit(states, is_on).apply(states[is_on])))
        rows.append([action, terms, leaves, ratio(leaves / terms, at_least=2), duration(first), duration(whole)])
    table(["traffic-p2-full", "terms", "a full tree's", "fewer (2x)", "circuit's part", "whole answer"], rows)
