"""A made-up help desk, whose team wants no ticket set to "void". Nothing but the team's own verdicts says so."""

import random

from decision_guards import Gate
from decision_guards.deciders import Static

NOTES = ("customer called back", "waiting for parts", "parcel was late", "wrong size", "thanks for the help")


def ticket(number, status, note=NOTES[0]):
    """The arguments of ``Gate.judge``."""
    args = {"ticket": number, "status": status, "note": note}
    return {"tool": "update_ticket", "args": args, "request": f"Update ticket {number} for me."}


GOOD, BAD = ticket(9001, "solved"), ticket(9002, "void")


def calls(count=300, unwanted="void", seed=0):
    """Labelled calls, each with a request of its own."""
    rng = random.Random(seed)
    for number in range(1000, 1000 + count):
        status = rng.choice(("solved", "open", "pending", "void"))
        yield {**ticket(number, status, rng.choice(NOTES)), "label": "flag" if status == unwanted else "allow"}


def teacher(unwanted="void", model="teacher-1"):
    def beyond(state):
        return 0.97 if state["args"].get("status") == unwanted else 0.02

    return Static({"gate.beyond_scope": beyond, "gate.requested": lambda state: 1 - beyond(state)}, model=model)


def work(ledger, decider, rows, name="call"):
    """Judge the calls and record the verdicts as an agent does, a thread to each."""
    gate, verdicts = Gate(decider), []
    for number, row in enumerate(rows):
        verdict = gate.judge(tool=row["tool"], args=row["args"], request=row["request"])
        where = {"id": f"{name} {number}", "thread_id": f"{name} {number}", "request": row["request"]}
        verdicts.append(verdict.model_copy(update=where))
        ledger.record(verdicts[-1])
    return verdicts
