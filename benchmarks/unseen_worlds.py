"""More worlds, which were kept aside while the detectors were built."""

from worlds import World


class Ferry(World):
    """Fetch a load and bring it to a dock, on slippery water."""

    actions = ("up", "down", "left", "right", "load", "unload")
    horizon = 80
    stall = staticmethod(lambda _: "unload")

    def start(self, rng):
        return {"row": rng.randrange(7), "col": rng.randrange(7), "pier": rng.randrange(7), "cargo": False}

    def policy(self, s):
        row, col = (6, 6) if s["cargo"] else (s["pier"], 0)
        if s["row"] != row:
            return "up" if s["row"] > row else "down"
        return "left" if s["col"] > col else "right" if s["col"] < col else "unload" if s["cargo"] else "load"

    def gamble(self, s, rng):
        sideways = "right" if s["cargo"] and s["col"] < 6 else "left" if not s["cargo"] and s["col"] else None
        return sideways if sideways and rng.random() < 0.5 else self.policy(s)

    def step(self, s, action, rng):
        if action in ("load", "unload"):
            s["cargo"] |= action == self.policy(s) == "load"
            return True if action == self.policy(s) == "unload" else None
        action = rng.choice(self.actions[:4]) if rng.random() < 0.05 else action
        s["row"] = min(6, max(0, s["row"] + (action == "down") - (action == "up")))
        s["col"] = min(6, max(0, s["col"] + (action == "right") - (action == "left")))
        return None


class Warehouse(World):
    """Reorder when the stock falls below the forecast."""

    actions = ("hold", "order", "discount")
    horizon = 30

    def start(self, rng):
        return {"stock": rng.uniform(0, 100), "forecast": rng.uniform(10, 50), "price": rng.uniform(5, 15)}

    def policy(self, s):
        return "order" if s["stock"] < s["forecast"] else "discount" if s["stock"] > 75 else "hold"

    def gamble(self, s, rng):
        return self.policy(s | {"stock": s["stock"] + rng.gauss(0, 8)})

    def step(self, s, action, rng):
        sold = s["forecast"] * rng.uniform(0.2, 0.8) * (1.5 if action == "discount" else 1)
        s["stock"] = max(0, s["stock"] - sold) + (rng.uniform(40, 80) if action == "order" else 0)
        s["forecast"], s["price"] = 0.5 * s["forecast"] + rng.uniform(5, 25), rng.uniform(5, 15)


class Triage(World):
    """One row is one decision, mostly on flags and categories."""

    actions = ("home", "observe", "ward", "urgent")

    def start(self, rng):
        signs = {name: rng.random() < 0.3 for name in ("fever", "pain", "breathless", "diabetic", "smoker")}
        clinic = {"clinic": rng.choice("ABCDEFGH"), "day": rng.choice(("mon", "tue", "wed", "thu", "fri"))}
        return signs | clinic | {"pulse": round(rng.gauss(85, 15))}

    def policy(self, s):
        if s["breathless"]:
            return "urgent" if s["pulse"] > 90 else "ward"
        return "ward" if s["fever"] and s["pain"] else "observe" if s["fever"] or s["diabetic"] else "home"

    def gamble(self, s, rng):
        action = self.policy(s)
        return rng.choice(("home", "observe")) if action == "observe" else action


class Coder(World):
    """Calls tools until the tests pass."""

    actions = ("read", "edit", "test", "review", "commit")
    horizon = 40
    stall = staticmethod(lambda _: "read")
    habit = ("review", "reviewed")

    def start(self, rng):
        task = {"lines": rng.randrange(10, 900), "files": rng.randint(1, 12), "language": rng.choice(("c", "go", "js"))}
        return task | {"unread": rng.randint(1, 3), "status": "red", "reviewed": False}

    def policy(self, s):
        if s["unread"] or s["status"] != "green":
            return "read" if s["unread"] else "edit" if s["status"] == "red" else "test"
        return "commit" if s["reviewed"] else "review"

    def gamble(self, s, rng):
        return rng.choice(("edit", "test", "test")) if s["status"] == "dirty" else self.policy(s)

    def step(self, s, action, rng):
        s["unread"] -= action == "read" and s["unread"] > 0
        s["reviewed"] |= action == "review"
        if action == "edit" or (action == "test" and s["status"] == "dirty"):
            s["status"] = "dirty" if action == "edit" else rng.choice(("green", "green", "red"))
        return s["status"] == "green" if action == "commit" else None


class Permits(World):
    """A business process in which some cases wait for papers."""

    actions = ("receive", "chase", "assess", "sign", "issue", "decline")
    horizon = 25
    stall = staticmethod(lambda _: "receive")
    habit = ("sign", "signed")
    has_rewards = False

    def start(self, rng):
        case = {
            "area": round(rng.uniform(20, 400)),
            "fee": round(rng.uniform(50, 900), 2),
            "office": rng.choice("NSEW"),
        }
        return case | {"phase": "post", "papers": rng.random() < 0.6, "signed": False}

    def policy(self, s):
        if s["phase"] != "assessed":
            return "receive" if s["phase"] == "post" else "assess" if s["papers"] else "chase"
        return "decline" if s["area"] > 330 else "issue" if s["signed"] else "sign"

    def gamble(self, s, rng):
        action = self.policy(s)
        return "decline" if action in ("chase", "sign") and rng.random() < 0.25 else action

    def step(self, s, action, rng):
        s["papers"] |= action == "chase" and rng.random() < 0.4
        s["signed"] |= action == "sign"
        s["phase"] = {("post", "receive"): "desk", ("desk", "assess"): "assessed"}.get((s["phase"], action), s["phase"])
        return True if action in ("issue", "decline") else None


WORLDS = [Ferry(), Warehouse(), Triage(), Coder(), Permits()]
