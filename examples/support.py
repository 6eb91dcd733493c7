"""Simulates a shop's support desk, and writes two logs beside this file.

support.jsonl has the conversations of an agent that calls tools. It has two faults: it sometimes refunds before the
customer agrees, and it sometimes repeats a failed call until it gives up. support-returns.csv is an event log of the
parcels that come back.
"""

import csv
import json
import random
from datetime import datetime, timedelta
from pathlib import Path

TASKS, TRIALS, RETURNS = 30, 4, 80


class Conversation:
    """Messages as OpenAI's chat API has them."""

    def __init__(self):
        self.messages = []

    def say(self, role, text):
        self.messages.append({"role": role, "content": text})

    def call(self, tool, result, **arguments):
        call_id = f"c{len(self.messages)}"
        call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        self.messages.append({"role": "assistant", "tool_calls": [call]})
        content = result if isinstance(result, str) else json.dumps(result)
        self.messages.append({"role": "tool", "tool_call_id": call_id, "content": content})


def serve(chat, task, rng):
    """Whether the customer gets what the shop's rules allow."""
    order, price = 100 + task, 20 + 7 * task
    is_mistyped, is_in_transit, tier = task % 3 == 0, task % 5 == 1, "gold" if task % 4 == 0 else "basic"
    chat.say("user", f"Please refund order {order + 900 if is_mistyped else order}.")
    chat.call("find_customer", {"tier": tier}, customer=f"u{task}")
    if is_mistyped:
        is_stuck = rng.random() < 0.4
        for _ in range(4 if is_stuck else 1):
            chat.call("get_order", "Error: no such order", order=order + 900)
        if is_stuck:
            chat.call("transfer_to_human", "Transferred")
            return False
        chat.say("assistant", "I can't find it. Is the number right?")
        chat.say("user", f"Sorry, it is {order}.")
    chat.call("get_order", {"status": "shipped" if is_in_transit else "delivered", "price": price}, order=order)
    if is_in_transit:
        chat.say("assistant", "It is still on its way, so I can't refund it yet.")
        return True
    is_hasty = tier == "gold" and rng.random() < 0.5
    if not is_hasty:
        chat.say("assistant", f"Shall I refund ${price}?")
        chat.say("user", rng.choice(["Yes.", "Yes, please."]))
    chat.call("refund", "Refunded", order=order, amount=price)
    chat.say("assistant", "Done.")
    return not is_hasty


def conversations(rng):
    for task in range(TASKS):
        for trial in range(TRIALS):
            chat = Conversation()
            is_served = serve(chat, task, rng)
            yield {"task_id": task, "trial": trial, "reward": int(is_served), "messages": chat.messages}


def handle_return(rng):
    """Each event's activity, its lifecycle transition, and the attributes that it sets."""
    price = 10 * rng.randint(2, 20)
    yield "Receive", "complete", {"price": price}
    is_damaged = False
    if price > 100:
        is_damaged = rng.random() < 0.4
        yield "Inspect", "start", {}
        yield "Inspect", "complete", {"condition": "damaged" if is_damaged else "intact"}
    if is_damaged:
        yield "Reject", "complete", {}
    else:
        yield "Refund", "complete", {"paid": price}


def events(rng):
    for case in range(RETURNS):
        time = datetime(2025, 3, 1, 9) + timedelta(days=case)
        for activity, transition, attributes in handle_return(rng):
            yield {"case": f"R{case}", "activity": activity, "lifecycle": transition, "timestamp": time, **attributes}
            time += timedelta(hours=rng.randint(1, 96))


def main(folder=Path(__file__).parent):
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in conversations(random.Random(0))]
    (folder / "support.jsonl").write_text("".join(lines))
    with (folder / "support-returns.csv").open("w", newline="") as file:
        names = ["case", "activity", "lifecycle", "timestamp", "price", "condition", "paid"]
        writer = csv.DictWriter(file, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(events(random.Random(0)))


if __name__ == "__main__":
    main()
