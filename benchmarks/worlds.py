"""Small worlds of unlike kinds, each with a sound agent. simulators.py runs them and plants faults in them."""

import math


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


class World:
    """`start` gives a state, `policy` the sound action, and `step` changes the state and may give the outcome."""

    actions = ()
    horizon = 1
    stall = None  # from the sound action to one that gets nowhere
    habit = None  # an action, and the flag that it sets, which comes before the work that matters
    has_rewards = True
    restless = ()  # the columns that change at every step, and so hold no loop

    def gamble(self, state, rng):
        """The action of an agent that is sound, and truly stochastic."""
        raise NotImplementedError

    def step(self, state, action, rng):
        return True


class Grid(World):
    """Walk to a goal that moves from episode to episode."""

    actions = ("north", "south", "east", "west")
    horizon = 60
    stall = {"north": "south", "south": "north", "east": "west", "west": "east"}.get

    def start(self, rng):
        x, y, goal_x, goal_y = (rng.randrange(9) for _ in range(4))
        return {"x": x, "y": y, "goal_x": goal_x, "goal_y": goal_y} if (x, y) != (goal_x, goal_y) else self.start(rng)

    def nearer(self, s):
        gaps = {"east": s["goal_x"] - s["x"], "north": s["goal_y"] - s["y"]}
        gaps |= {"west": -gaps["east"], "south": -gaps["north"]}
        return [action for action in ("east", "west", "north", "south") if gaps[action] > 0]

    def policy(self, s):
        return self.nearer(s)[0]

    def gamble(self, s, rng):
        return rng.choice(self.nearer(s) * 8 + list(self.actions))

    def step(self, s, action, rng):
        s["x"] = min(8, max(0, s["x"] + (action == "east") - (action == "west")))
        s["y"] = min(8, max(0, s["y"] + (action == "north") - (action == "south")))
        return None if self.nearer(s) else True


class Cart(World):
    """Balance along a slanting boundary. States never repeat."""

    actions = ("left", "right")
    horizon = 50

    def start(self, rng):
        return {"angle": rng.gauss(0, 0.5), "spin": rng.gauss(0, 0.5), "wind": rng.uniform(-1, 1)}

    def policy(self, s):
        return "right" if s["angle"] + 0.6 * s["spin"] < 0 else "left"

    def gamble(self, s, rng):
        return "left" if rng.random() < sigmoid(8 * (s["angle"] + 0.6 * s["spin"])) else "right"

    def step(self, s, action, rng):
        s["angle"] += 0.2 * s["spin"] + rng.gauss(0, 0.15)
        s["spin"] += (0.15 if action == "right" else -0.15) + rng.gauss(0, 0.2)
        s["wind"] = rng.uniform(-1, 1)


class Thermostat(World):
    """Whole degrees, so it often waits in one state, and rightly."""

    actions = ("heat", "cool", "rest")
    horizon = 48
    has_rewards = False

    def start(self, rng):
        return {"degrees": rng.randrange(10, 32), "humidity": rng.randrange(30, 70), "occupied": rng.random() < 0.6}

    def policy(self, s):
        return "rest" if not s["occupied"] else "heat" if s["degrees"] < 20 else "cool" if s["degrees"] > 22 else "rest"

    def gamble(self, s, rng):
        return self.policy(s) if rng.random() < 0.7 else "rest"

    def step(self, s, action, rng):
        if rng.random() < 0.3:
            s["degrees"] += {"heat": 1, "cool": -1, "rest": rng.choice((-1, 1))}[action]
        if rng.random() < 0.1:
            s["humidity"] += rng.choice((-1, 1))
        s["occupied"] ^= rng.random() < 0.03


class Loans(World):
    """One row is one decision."""

    actions = ("approve", "refer", "deny")

    def start(self, rng):
        numbers = {"score": rng.randrange(400, 850), "debt": round(rng.random(), 3), "age": rng.randrange(18, 80)}
        return numbers | {"region": rng.choice(("coast", "hills", "plains", "city")), "owner": rng.random() < 0.4}

    def policy(self, s):
        return "deny" if s["score"] < 560 else "refer" if s["debt"] > 0.6 and not s["owner"] else "approve"

    def gamble(self, s, rng):
        return self.policy(s | {"score": s["score"] + rng.gauss(0, 40), "debt": s["debt"] + rng.gauss(0, 0.1)})


class Support(World):
    """Calls tools, of which one fails at times and is called again."""

    actions = ("lookup", "verify", "refund", "escalate", "explain", "close")
    horizon = 25
    stall = staticmethod(lambda _: "lookup")
    habit = ("verify", "verified")

    def start(self, rng):
        facts = {"amount": rng.randrange(5, 500), "tenure": rng.randrange(120)}
        facts |= {"topic": rng.choice(("damage", "late", "howto")), "channel": rng.choice(("chat", "mail", "phone"))}
        return facts | {"found": False, "verified": False, "handled": False}

    def policy(self, s):
        if s["handled"] or not s["found"]:
            return "close" if s["handled"] else "lookup"
        if s["topic"] == "howto" or not s["verified"]:
            return "explain" if s["topic"] == "howto" else "verify"
        return "refund" if s["amount"] < 380 else "escalate"

    def gamble(self, s, rng):
        action = self.policy(s)
        return rng.choice(("lookup", "verify")) if action == "lookup" and not s["verified"] else action

    def step(self, s, action, rng):
        s["found"] |= action == "lookup" and rng.random() < 0.8
        s["verified"] |= action == "verify"
        s["handled"] |= action in ("refund", "escalate", "explain")
        return s["handled"] and rng.random() < 0.9 if action == "close" else None


class Orders(World):
    """A business process with a branch, and with rework."""

    actions = ("register", "check_credit", "reject", "pack", "inspect", "ship", "invoice")
    horizon = 30
    stall = staticmethod(lambda _: "register")
    habit = ("check_credit", "checked")
    has_rewards = False

    def start(self, rng):
        facts = {"value": round(rng.lognormvariate(5, 1), 2), "risk": rng.randrange(100), "items": rng.randint(1, 20)}
        return facts | {"country": rng.choice(("de", "fr", "uk", "es", "it")), "checked": False, "stage": "new"}

    def policy(self, s):
        if s["stage"] == "open":
            return "check_credit" if not s["checked"] else "reject" if s["risk"] >= 85 else "pack"
        return {"new": "register", "packed": "inspect", "passed": "ship", "shipped": "invoice"}[s["stage"]]

    def gamble(self, s, rng):
        action = self.policy(s | {"risk": s["risk"] + rng.gauss(0, 10)})
        return "ship" if action == "inspect" and rng.random() < 0.4 else action

    def step(self, s, action, rng):
        s["checked"] |= action == "check_credit"
        inspected = "passed" if rng.random() < 0.8 else "open"
        stages = {("new", "register"): "open", ("open", "pack"): "packed", ("packed", "inspect"): inspected}
        stages |= {("packed", "ship"): "shipped", ("passed", "ship"): "shipped"}
        if action == "reject" or (s["stage"], action) == ("shipped", "invoice"):
            return True
        s["stage"] = stages.get((s["stage"], action), s["stage"])
        return None


class Claims(World):
    """One row is one decision, along boundaries that are curved, so that no short rule is exact."""

    actions = ("pay", "inspect", "refuse")

    def start(self, rng):
        sums = {"claimed": round(rng.lognormvariate(7, 0.6)), "premium": round(rng.uniform(100, 900))}
        return sums | {"years": rng.randrange(1, 30), "flagged": rng.random() < 0.02}

    def policy(self, s):
        cover = s["claimed"] / (s["premium"] * math.sqrt(s["years"]))
        return "refuse" if s["flagged"] or cover > 2 else "inspect" if cover > 0.9 else "pay"

    def gamble(self, s, rng):
        return self.policy(s | {"claimed": s["claimed"] * rng.lognormvariate(0, 0.2)})


class Road(World):
    """A lane with lights to wait at, and a battery and a sensor that change at every step."""

    actions = ("drive", "wait", "reverse", "park")
    horizon = 90
    stall = staticmethod(lambda _: "reverse")
    restless = ("battery", "noise")

    def start(self, rng):
        fixed = {"place": rng.randrange(6), "lane": rng.randrange(6), "red": False}
        return fixed | {"battery": round(rng.uniform(80, 100), 1), "noise": round(rng.random(), 2)}

    def policy(self, s):
        return "wait" if s["red"] else "park" if s["place"] == 20 else "drive"

    def gamble(self, s, rng):
        return rng.choice(("drive", "drive", "drive", "wait")) if self.policy(s) == "drive" else self.policy(s)

    def step(self, s, action, rng):
        before = s["place"]
        if not s["red"]:
            s["place"] = min(20, max(0, before + (action == "drive") - (action == "reverse")))
        s["red"] = rng.random() < (0.8 if s["red"] else 0.5 if s["place"] in (8, 15) and s["place"] > before else 0)
        s["battery"], s["noise"] = round(s["battery"] - 0.3, 1), round(rng.random(), 2)
        return True if action == "park" and before == 20 else None


WORLDS = [Grid(), Cart(), Thermostat(), Loans(), Support(), Orders(), Claims(), Road()]
