"""``decision-guards log``: list or export a ledger's verdicts."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from decision_guards.cli import ledger_options as options
from decision_guards.cli import terminal
from decision_guards.cli.terminal import err, out, plain

if TYPE_CHECKING:
    from decision_guards.ledger.queries import Filters
    from decision_guards.ledger.records import LedgerEntry

_SCREENFUL = 50


def log(
    ledger: options.LedgerOption,
    guard: options.GuardOption = None,
    tool: options.ToolOption = None,
    action: options.ActionOption = None,
    judge: options.JudgeOption = None,
    thread: options.ThreadOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"Only the latest so many: by default {_SCREENFUL}, or all with --json.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print whole records, as JSON Lines.")] = False,
) -> None:
    """List the verdicts in a ledger, oldest first."""
    store = options.open_ledger(ledger, guard, action)
    filters: Filters = {"guard": guard, "tool": tool, "action": action, "judge": judge, "thread": thread}
    filters |= {"since": options.moment(since), "until": options.moment(until)}
    if as_json and limit is None:
        for entry in store.verdicts(**filters):
            print(json.dumps(entry.to_record()))
        return

    limit = limit or _SCREENFUL
    latest = list(store.verdicts(newest_first=True, limit=limit + 1, **filters))
    for entry in reversed(latest[:limit]):
        if as_json:
            print(json.dumps(entry.to_record()))
        else:
            out.print(_lines(entry), soft_wrap=True)
    if not as_json and len(latest) > limit:
        err.print(f"These are the latest {limit}. For more, use --limit or --json.", style="dim")
    elif not as_json and not latest:
        err.print("No verdicts match.")


def _lines(entry: "LedgerEntry") -> Text:
    from decision_guards.ledger.reviews import settled_by

    verdict = entry.verdict
    notes = [settled_by(verdict), *["shadow"] * verdict.shadow]
    if getattr(verdict, "cure", None):
        notes.append("sent back to the model")
    if entry.label:
        notes.append(f"{'right' if entry.label.right else 'wrong'} by {entry.label.source}")
    parts = [
        plain(f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}", "dim"),
        plain(f"{verdict.guard:10}"),
        terminal.action(verdict.action) + " " * (8 - len(verdict.action)),
        plain(verdict.tool or "", "bold", limit=40),
        plain("" if verdict.args is None else json.dumps(verdict.args, ensure_ascii=False), limit=80),
        plain(f"({', '.join(notes)}) {verdict.id}", "dim"),
    ]
    facts = getattr(verdict, "facts", ())
    reasons = [Text("    ") + plain(reason, limit=300) for reason in (*verdict.reasons, *facts)]
    return Text("\n").join([Text(" ").join(part for part in parts if part), *reasons])
