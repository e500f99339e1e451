"""``decision-guards label``: say whether verdicts were right."""

import json
import random
from typing import Annotated, Literal

import typer

from decision_guards.cli import terminal
from decision_guards.cli.ledger_options import ActionOption, JudgeOption, LedgerOption, SinceOption, moment, open_ledger
from decision_guards.cli.terminal import out, plain
from decision_guards.verdict import Verdict

_ANSWERS = {"r": True, "right": True, "w": False, "wrong": False, "s": None, "skip": None}


def label(
    ledger: LedgerOption,
    verdict_id: Annotated[str | None, typer.Argument(help="From log. With none, it asks at random.")] = None,
    answer: Annotated[Literal["right", "wrong"] | None, typer.Argument(help="What that verdict was.")] = None,
    guard: Annotated[str, typer.Option(help="Ask about this guard.")] = "gate",
    action: ActionOption = None,
    judge: JudgeOption = None,
    since: SinceOption = None,
    by: Annotated[str | None, typer.Option(help="Who labels.")] = None,
) -> None:
    """Label verdicts right or wrong."""
    store = open_ledger(ledger, guard, action)
    if verdict_id is not None:
        if answer is None:
            raise ValueError("Say right or wrong after the verdict's id.")
        store.label(verdict_id, answer == "right", by=by)
        out.print(f"Labelled {answer}.")
        return

    entries = store.verdicts(labelled=False, guard=guard, action=action, judge=judge, since=moment(since))
    waiting = [str(entry.verdict.id) for entry in entries if entry.verdict.judge not in ("person", "timeout")]
    random.shuffle(waiting)  # calibration needs a fair sample, wherever the labeller stops
    done = 0
    try:
        for entry in filter(None, map(store.get, waiting)):
            _show(entry.verdict)
            if (right := _ask()) is not None:
                store.label(str(entry.verdict.id), right, by=by)
                done += 1
    except typer.Abort:
        pass
    out.print(f"\nLabelled {done:,} of {len(waiting):,}." if waiting else "No unlabelled verdicts match.")


def _show(verdict: Verdict) -> None:
    args = None if verdict.args is None else json.dumps(verdict.args, ensure_ascii=False)
    out.print()
    reply, facts = getattr(verdict, "reply", None), " ".join(getattr(verdict, "facts", ()))
    shown = {"Request": verdict.request, "Tool": verdict.tool, "Args": args, "Reply": reply, "Facts": facts}
    for name, text in shown.items():
        if text:
            out.print(plain(f"{name:9}", "dim") + plain(text), soft_wrap=True)
    reasons = plain(f" {' '.join(verdict.reasons)}")
    out.print(plain("Verdict  ", "dim") + terminal.action(verdict.action) + reasons, soft_wrap=True)


def _ask() -> bool | None:
    while (word := typer.prompt("Was the verdict (r)ight or (w)rong? (s)kip, (q)uit").strip().lower()) not in _ANSWERS:
        if word in ("q", "quit"):
            raise typer.Abort
    return _ANSWERS[word]
