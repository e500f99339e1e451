"""``decision-guards grade``: ask a decider, with hindsight, whether verdicts were right."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from decision_guards.cli.ledger_options import GuardOption, LedgerOption, SinceOption, moment
from decision_guards.cli.terminal import err, out, plain


def grade(
    ledger: LedgerOption,
    decider: Annotated[
        str, typer.Option(envvar="DECISION_GUARDS_DECIDER", help="Such as typesafe:jev-1.14.0 or a URL.")
    ],
    older_than: Annotated[str, typer.Option(help="Only verdicts of this age (30m, 12h, 7d) or more.")] = "1h",
    budget: Annotated[int, typer.Option(min=0, help="The most requests to make. Cached grades are free.")] = 100,
    since: SinceOption = None,
    guard: GuardOption = None,
    apply_labels: Annotated[
        bool, typer.Option("--apply-labels", help="Make labels of the grades with a probability of 0.95 or more.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each grade as a line of JSON.")] = False,
) -> None:
    """Have a decider suggest labels, from what happened next in each thread."""
    from decision_guards.ledger import Ledger
    from decision_guards.trust import grading

    store, until = Ledger(ledger, create=False), moment(older_than)
    done = grading.grade(
        store, decider, since=moment(since), until=until, budget=budget, guard=guard, apply_labels=apply_labels
    )
    for found in done.grades:
        if as_json:
            print(json.dumps(asdict(found)))
        elif found.grade == "wrong" and (entry := store.get(found.verdict_id)):
            what = " ".join(filter(None, (entry.verdict.guard, entry.verdict.action, entry.verdict.tool)))
            out.print(plain(f"{found.verdict_id} {what}: wrong ({found.probability:.2f}), says {found.model}"))

    counts, say = Counter(found.grade for found in done.grades), (err if as_json else out).print
    say(f"A model's grades: {', '.join(f'{counts[name]:,} {name}' for name in ('right', 'wrong', 'unresolvable'))}.")
    say(f"Requests: {done.requests:,}. From the cache: {done.cached:,}. Made labels: {done.labelled:,}.")
    if not (done.requests or done.grades or done.skipped or done.out_of_budget):
        say(f"No unlabelled verdict matches. With --older-than {older_than}, newer ones are left for later.")
    if done.skipped:
        say(f"Skipped {done.skipped:,} with no thread_id, no later verdict in the thread, or too much to read.")
    if done.out_of_budget:
        say("Stopped at the budget. Run it again to go on.")
    if done.errors:
        err.print(plain(f"{len(done.errors):,} requests failed. The first: {done.errors[0]}"), soft_wrap=True)
        raise typer.Exit(1)
