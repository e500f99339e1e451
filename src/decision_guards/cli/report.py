"""``decision-guards report``: sum a ledger up by guard and tool."""

import json
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Column, Table
from rich.text import Text

from decision_guards.cli import ledger_options as options
from decision_guards.cli import terminal
from decision_guards.cli.terminal import out, plain

if TYPE_CHECKING:
    from decision_guards.ledger.records import Count


def report(
    ledger: options.LedgerOption,
    guard: options.GuardOption = None,
    tool: options.ToolOption = None,
    thread: options.ThreadOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each row as a line of JSON.")] = False,
) -> None:
    """Sum up a ledger's verdicts by guard and tool."""
    store = options.open_ledger(ledger, guard)
    groups: dict[tuple[str, str], list[Count]] = defaultdict(list)
    start, end = options.moment(since), options.moment(until)
    for count in store.counts(guard=guard, tool=tool, thread=thread, since=start, until=end):
        if count.judge not in ("person", "timeout"):  # a review is a label on the held verdict, not one more call
            groups[count.guard, count.tool or ""].append(count)
    rows = [_summed(groups[key]) for key in sorted(groups)]
    if as_json:
        for row in rows:
            print(json.dumps(row))
    elif rows:
        _show(rows)
    else:
        out.print("No verdicts match.")


def _summed(counts: "list[Count]") -> dict[str, Any]:
    actions: Counter[str] = Counter()
    judges: Counter[str] = Counter()
    for count in counts:
        actions[count.action] += count.verdicts
        judges[count.judge] += count.verdicts
    return {
        "guard": counts[0].guard,
        "tool": counts[0].tool,
        "verdicts": actions.total(),
        "actions": dict(actions.most_common()),
        "judges": dict(judges.most_common()),
        "shadow": sum(count.verdicts for count in counts if count.shadow),
        "right": sum(count.right for count in counts),
        "wrong": sum(count.wrong for count in counts),
        "mean_ms": round(1000 * sum(count.seconds for count in counts) / actions.total(), 3),
    }


def _show(rows: list[dict[str, Any]]) -> None:
    numbers = [Column(name, justify="right") for name in ("Verdicts", "Right", "Wrong", "Mean ms")]
    table = Table("Guard", Column("Tool", overflow="fold"), "Actions", *numbers, box=None, pad_edge=False)
    for row in rows:
        actions = Text("\n").join(terminal.action(name) + f" {n:,}" for name, n in row["actions"].items())
        figures = [f"{row[name]:,}" for name in ("verdicts", "right", "wrong")]
        table.add_row(
            plain(row["guard"]), plain(row["tool"] or "", limit=40), actions, *figures, f"{row['mean_ms']:.2f}"
        )
    out.print(table)

    total = sum(row["verdicts"] for row in rows)
    if shadow := sum(row["shadow"] for row in rows):
        out.print(f"\nMade in shadow mode, changing nothing: {shadow:,} of {total:,}.")
    if fallbacks := sum(row["judges"].get("fallback", 0) for row in rows):
        out.print(f"\nA guard failed, or the decider gave no answer for {fallbacks:,} of {total:,}.", end=" ")
        out.print("See: log --judge fallback")
