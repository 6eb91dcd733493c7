"""Makes the example logs: `python examples/simulate.py`.

These are small seeded simulators of our own. The planning and traffic domains borrow their names
from Muise et al., so that the paper's questions can be asked of them.
"""

import json
import random
import sys
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path


def kettle(rng):
    """The paper's Figure 1."""
    if rng.random() < 0.7:
        yield set(), "Fill_in_pot"
    yield {"Water_In_Pot"}, "Turn_On_Stove"
    yield {"Water_In_Pot", "Boiling_Water"}, "Turn_Off_Stove"


def blocks(rng):
    """Exploding blocks: a block that is set down may detonate, and destroys what is under it."""
    under = {"b1": "table", "b2": "b1", "b3": "table", "b4": "table", "b5": "b4"}
    detonated, destroyed = set(), set()

    def state(held=None):
        facts = {f"holding({held})" if held else "emptyhand()"}
        facts |= {f"on-table({a})" if b == "table" else f"on({a} {b})" for a, b in under.items()}
        facts |= {f"clear({block})" for block in under if block not in under.values()}
        for block in ("b2", "b3", "b5"):
            facts.add(f"detonated({block})" if block in detonated else f"no-detonated({block})")
        return facts | {
            "no-destroyed-table()" if x == "table" else f"no-destroyed({x})" for x in {"table", "b1", "b2"} - destroyed
        }

    moves = [("b2", "table"), ("b3", "b2"), ("b5", "b1"), ("b3", "b4")]
    for block, target in moves:
        before, source = state(), under.pop(block)
        yield before, f"pick-up-from-table_{block}" if source == "table" else f"pick-up_{block}_{source}"
        kind = "det" if block in detonated else "nodet"
        yield (
            state(block),
            f"put-down-{kind}_{block}" if target == "table" else f"put-on-block-{kind}_{block}_{target}",
        )
        under[block] = target
        if block not in detonated and rng.random() < 0.4:
            detonated.add(block)
            destroyed.add(target)


def elevators(rng):
    """Collect three coins on three floors, riding whichever of two lifts is there."""
    lifts = {"e1": rng.randint(1, 3), "e2": 1}
    coins = {"c2": (2, 2), "c1": (3, 2), "c3": (1, 4)}
    floor, place, inside = 1, 1, None

    def state():
        facts = {f"inside({inside})" if inside else f"at(f{floor} p{place})"}
        facts |= {f"in({lift} f{level})" for lift, level in lifts.items()}
        return facts | {
            f"coin-at({c} f{coins[c][0]} p{coins[c][1]})" if c in coins else f"have({c})" for c in ("c1", "c2", "c3")
        }

    for coin, (goal_floor, goal_place) in list(coins.items()):
        while inside or (floor, place) != (goal_floor, goal_place):
            before = state()
            if inside and floor != goal_floor:
                lifts[inside] = level = floor + (1 if goal_floor > floor else -1)
                action, floor = f"go-{'up' if level > floor else 'down'}_{inside}_f{floor}_f{level}", level
            elif inside:
                action, inside = f"step-out_{inside}_f{floor}_p{place}", None
            elif floor != goal_floor and place == 2:
                inside = "e1" if lifts["e1"] == floor == 3 else "e2"
                action = f"step-in_{inside}_f{floor}_p{place}"
            else:
                action, place = f"move-right-nogate_f{floor}_p{place}_p{place + 1}", place + 1
            yield before, action
        yield state(), f"collect_{coin}_f{floor}_p{place}"
        del coins[coin]


def tireworld(rng):
    """Take the long way round, past the spares; each drive may give a flat tyre."""
    route = ["l-1-1", "l-2-1", "l-3-1", "l-2-2", "l-1-3"]
    spares, is_flat = set(route[1:-1]), False

    def state(place):
        return {f"vehicle-at({place})", *(f"spare-in({s})" for s in spares), *["not-flattire()"] * (not is_flat)}

    for here, there in pairwise(route):
        if is_flat:
            yield state(here), f"changetire_{here}"
            spares.remove(here)
            is_flat = False
        yield state(here), f"move-car_{here}_{there}"
        is_flat = rng.random() < 0.5


def traffic(rng):
    """A junction that gives green to the busiest lanes; G0 goes straight and G1 turns left."""
    phases = {"NS": ("NS", 0, 1.2), "EW": ("EW", 0, 1.1), "NSL": ("NS", 1, 0.9), "EWL": ("EW", 1, 0.8)}
    waiting = set()
    for _ in range(60):
        waiting |= {(side, lane) for side in "NSEW" for lane in (0, 1) if rng.random() < (0.3, 0.12)[lane]}
        demand = {
            name: weight * sum((s, lane) in waiting for s in sides) for name, (sides, lane, weight) in phases.items()
        }
        phase = max(demand, key=demand.get) if waiting else "NSL"
        yield {f"car_in_{side}-G{lane}_0-7" for side, lane in waiting}, f"PHASE_{phase}_GREEN"
        waiting -= {(side, phases[phase][1]) for side in phases[phase][0]}


def courier(rng, is_fixed=False):
    """Fetches a parcel from the west and takes it east. Until it is fixed, it gets round a wall in one row of two."""
    row, column, is_loaded = rng.randrange(4), rng.randrange(5), False
    parcel_row = rng.randrange(4)
    for _ in range(40):
        is_blocked = column == 2 and row in (1, 2)
        if not is_loaded:
            action = "north" if row > parcel_row else "south" if row < parcel_row else "west" if column else "load"
        else:
            action = "deliver" if column == 4 else "north" if is_blocked and row == 1 else "east"
            if is_fixed and is_blocked and row == 2:
                action = "south"
        parcel = {
            "parcel_north": not is_loaded and row > parcel_row,
            "parcel_south": not is_loaded and row < parcel_row,
        }
        yield {"row": row, "column": column, **parcel, "loaded": is_loaded, "wall_east": is_blocked}, action
        if action == "deliver":
            return
        is_loaded |= action == "load"
        row += (action == "south") - (action == "north")
        column += (action == "east" and not is_blocked) - (action == "west")


def episodes(simulator, count):
    rng = random.Random(1)
    return [list(simulator(rng)) for _ in range(count)]


def as_json(runs, unused_actions=()):
    steps = [step for run in runs for step in run]
    vocabulary = {
        "actions": sorted({action for _, action in steps} | set(unused_actions)),
        "fluents": sorted(set().union(*(state for state, _ in steps))),
    }
    traces = (
        f'"{number}": ' + json.dumps({"action": [a for _, a in run], "state": [sorted(s) for s, _ in run]})
        for number, run in enumerate(runs)
    )
    return json.dumps(vocabulary)[:-1] + ', "traces": {\n' + ",\n".join(traces) + "\n}}\n"


def as_csv(runs):
    lines = [["episode", *runs[0][0][0], "action"]]
    lines += [[number, *state.values(), action] for number, run in enumerate(runs) for state, action in run]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def logs():
    shortcuts = [f"move-car_{a}_{b}" for a, b in permutations(["l-1-1", "l-1-2"])]
    return {
        "kettle.json": as_json(episodes(kettle, 20)),
        "blocks.json": as_json(episodes(blocks, 24)),
        "elevators.json": as_json(episodes(elevators, 12)),
        "tireworld.json": as_json(episodes(tireworld, 60), shortcuts),
        "traffic.json": as_json(episodes(traffic, 15)),
        "courier.csv": as_csv(episodes(courier, 120)),
        "courier-fixed.csv": as_csv(episodes(partial(courier, is_fixed=True), 120)),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, text in logs().items():
        (folder / name).write_text(text, newline="\n")
