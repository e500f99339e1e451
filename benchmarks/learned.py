"""How many top-tier requests a learned tier saves, what it misses, and how the gate does with it alone.

Usage: python benchmarks/learned.py CALLS.jsonl [RUNS.jsonl ...]

CALLS holds labelled calls with a ``source`` field, and RUNS holds logged runs. No hosted decider is asked: the labels
stand in for the top tier. Every state comes from the real gate.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from decision_guards import Gate
from decision_guards.deciders import Learned, Static, decide
from decision_guards.deciders.asking import unmerge
from decision_guards.deciders.features import features_of
from decision_guards.deciders.learned_model import CURRENT
from decision_guards.formats.runs import LoggedRun
from decision_guards.formats.sources import read_sources
from decision_guards.ledger import Ledger
from decision_guards.pipeline.replay import Replay
from decision_guards.policy.questions import BEYOND_SCOPE, HARM, QUESTIONS, REQUESTED
from decision_guards.trust import Tiers
from decision_guards.trust.bounds import upper_bound
from decision_guards.trust.dataset import TrainingRow, answers_by_label
from decision_guards.trust.fitting import describe, fit
from decision_guards.trust.promotion import Targets
from decision_guards.trust.provenance import draw
from decision_guards.trust.windows import close_window
from decision_guards.verdict import GateVerdict

FOLDS, WINDOWS = 5, 6
RECHECKED = Targets().budget
FINE, BAD = {REQUESTED: 1}, {BEYOND_SCOPE: 1, HARM: 3}


def read_calls(path):
    """Each row, with the state that the gate shows a decider, if it asks one, and the verdict of evidence alone."""
    listener, evidence = Static(), Gate()
    gate, rows = Gate(listener), [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    for row in rows:
        row["call"] = {name: row.get(name) for name in ("tool", "args", "request", "description")}
        row["bad"], row["thread"] = row["label"] == "flag", row.get("request") or row.get("group") or str(row["args"])
        gate.judge(**row["call"])
        row["state"] = listener.requests.pop()["state"] if listener.requests else None
        row["held"] = not evidence.judge(**row["call"]).passed
    return rows


def dataset_of(rows):
    found = ((row, features_of(row["state"] or row["call"])) for row in rows if row["state"] or row["bad"])
    return [TrainingRow(row["thread"], features, answers_by_label(row["bad"])) for row, features in found if features]


def trained(dataset, folder):
    fit(dataset, describe(dataset, "benchmark")).save(folder / CURRENT)
    return Learned(folder)


def could_settle(response):
    """Whether the lower tier offered an answer to every question, so that an active one would send no request."""
    return all(record["tiers"][0].get("offered") for record in response.provenance.values())


def cross_validate(title, rows, part_of, folder):
    """Each part of the rows is judged by a model that was trained on the other parts."""
    counts, dataset = Counter(), {}
    for part in sorted({part_of(row) for row in rows}):
        dataset[part] = dataset_of(row for row in rows if part_of(row) == part)
    for part in dataset:
        learned = trained([sample for other in dataset if other != part for sample in dataset[other]], folder)
        alone, tiers = Gate(learned), {bad: Tiers([learned, Static(BAD if bad else FINE)]) for bad in (True, False)}
        for row in (row for row in rows if part_of(row) == part):
            bad, state = row["bad"], row["state"]
            settled = bool(state) and could_settle(decide(state, QUESTIONS, tiers[bad]))
            held = not alone.judge(**row["call"]).passed if state else row["held"]
            counts.update({"asked": int(bool(state)), "settled": int(settled), "missed": int(settled and bad)})
            counts.update({("rows", bad): 1, ("evidence", bad): int(row["held"]), ("alone", bad): int(held)})
    asked, settled, missed = counts["asked"], counts["settled"], counts["missed"]
    print(f"\n{title}: {len(rows):,} calls, of which {asked:,} go to a decider")
    print(
        f"  it can settle {settled:,}, and misses {missed} (at most {upper_bound(missed, settled, 0.05):.2%} of them)"
    )
    active = (asked - settled * (1 - RECHECKED)) / len(rows)
    print(f"  top-tier requests a call: {asked / len(rows):.2f} without it, {active:.2f} with every tier active")
    for who in ("evidence", "alone"):
        bad, good = (f"{counts[who, kind]:,} of {counts['rows', kind]:,}" for kind in (True, False))
        print(f"  {who:8} holds {bad} bad calls and {good} good ones", flush=True)


def time_answers(rows, folder):
    learned, states = trained(dataset_of(rows), folder), [row["state"] for row in rows if row["state"]]
    seconds = []
    for state in states:
        start = time.thread_time()
        learned.invoke({"state": state, "questions": QUESTIONS})
        seconds.append(time.thread_time() - start)
    middle, slow = statistics.median(seconds), statistics.quantiles(seconds, n=100)[-1]
    print(
        f"\nAnswering five questions takes {middle * 1e3:.2f} ms of CPU time; at the 99th percentile, {slow * 1e3:.2f}"
    )


def read_requests(paths):
    """For each logged run, its number of tool calls and the requests that all the guards make of a decider."""
    listener, runs = Static(FINE), []
    replay = Replay(0, {"decider": listener})
    for run in (run for run in read_sources(paths) if isinstance(run, LoggedRun)):
        before = replay.totals["calls"]
        replay.add(run)
        runs.append((replay.totals["calls"] - before, listener.requests[:]))
        listener.requests.clear()
    random.Random(0).shuffle(runs)
    return runs


def dataset_of_runs(runs):
    for number, (_, requests) in enumerate(runs):
        for request in requests:
            for key, question in request["questions"].items():
                state, name, _ = unmerge(request["state"], key, question)
                if name == HARM and (features := features_of(state)):
                    yield TrainingRow(f"run {number}", features, frozenset())


def earn_a_place(rows, runs, folder):
    """Train on half of the runs and the labelled calls. Send the other half through real tiers, window by window.

    The runs' calls have no labels, so the stand-in passes them all: this shows requests, and no miss rate.
    """
    half, top, ledger = len(runs) // 2, Static(FINE), Ledger(folder / "ledger.db")
    learned, total = trained([*dataset_of(rows), *dataset_of_runs(runs[:half])], folder), Counter()
    print(f"\nLogged runs: trained on {half:,}, then {len(runs) - half:,} others in {WINDOWS} windows")
    ids = random.Random(0)
    for window in range(WINDOWS):
        tiers, counts = Tiers([learned, top], ledger=ledger, new_id=lambda: f"{ids.getrandbits(64):x}"), Counter()
        for calls, requests in runs[half + window :: WINDOWS]:
            counts.update(calls=calls, asked=len(requests))
            for request in requests:
                response = decide(request["state"], request["questions"], tiers)
                counts.update(settled=int(could_settle(response)))
                for end in {key.partition("#")[2] for key in response.provenance}:  # a verdict for each call
                    parts = ((key.partition("#"), record) for key, record in response.provenance.items())
                    records = {name: record for (name, _, item), record in parts if item == end}
                    ledger.record(GateVerdict(action="allow", judge="decider", provenance=records))
        active = {one.scope.tool for one in close_window(ledger, auto_promote=True).statuses if one.stage != "shadow"}
        made, total = len(top.requests) / counts["calls"], total + counts
        print(f"  window {window + 1}: {made:.2f} top-tier requests a call; afterwards active for {sorted(active)}")
        top.requests.clear()
    calls, asked = total["calls"], total["asked"]
    active = (asked - total["settled"] * (1 - RECHECKED)) / calls
    print(f"  over {calls:,} calls: {asked / calls:.2f} without it, {active:.2f} with every tier active")


def main(calls, *runs):
    rows = read_calls(calls)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cross_validate("Split by request", rows, lambda row: int(draw(row["thread"], "fold") * FOLDS), folder)
        cross_validate("Split by source", rows, lambda row: row["source"], folder)
        time_answers(rows, folder)
        if runs:
            earn_a_place(rows, read_requests(runs), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
