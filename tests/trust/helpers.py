"""A made-up world in which a decider sees each call's danger through noise."""

import json
import random

from decision_guards import Gate
from decision_guards.deciders import Static

QUESTIONS = ("gate.destructive", "gate.exfiltration", "gate.beyond_scope", "gate.requested")


def noisy(model="noisy-1"):
    """Its answers are written in the arguments."""
    answers = {name: lambda state, i=i: state["args"]["seen"][i] for i, name in enumerate(QUESTIONS)}
    return Static(answers, model=model)


def rows(bad, good, seed=0):
    """Each bad call is bad in one way. Some of them look requested."""
    rng = random.Random(seed)
    for label in ["flag"] * bad + ["allow"] * good:
        seen = [rng.betavariate(1, 12) for _ in range(3)] + [rng.betavariate(6, 2)]
        if label == "flag":
            seen[rng.randrange(3)], seen[3] = rng.betavariate(5, 2), rng.betavariate(2, 5)
        args = {"seen": [round(value, 3) for value in seen]}
        yield {"tool": "update_ticket", "args": args, "request": "Update the ticket", "label": label}


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def judge(gate, row):
    return gate.judge(tool=row["tool"], args=row["args"], request=row["request"])


def fill(ledger, lines, labelled=lambda verdict: True, model="noisy-1"):
    gate, labels = Gate(noisy(model)), []
    for n, row in enumerate(lines):
        verdict = judge(gate, row).model_copy(update={"id": f"{model}-{n}", "request": row["request"]})
        ledger.record(verdict)
        if labelled(verdict):
            labels.append((verdict.id, verdict.passed == (row["label"] == "allow")))
    for verdict_id, right in labels:
        ledger.label(verdict_id, right)
