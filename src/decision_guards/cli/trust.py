"""``decision-guards trust``: close a window of the tiers' verdicts, and issue a snapshot."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from decision_guards.cli.ledger_options import LedgerOption, check_output
from decision_guards.cli.terminal import err, out, plain

if TYPE_CHECKING:
    from decision_guards.ledger import Ledger

_KEPT = "It stays for later windows."


def trust(
    ledger: LedgerOption,
    approve: Annotated[list[str] | None, typer.Option(help="The key of a waiting promotion, or all.")] = None,
    decline: Annotated[list[str] | None, typer.Option(help="The key of a waiting promotion to drop, or all.")] = None,
    by: Annotated[str | None, typer.Option(help="Who approves.")] = None,
    auto_promote: Annotated[bool, typer.Option("--auto-promote", help="Promote with no person's approval.")] = False,
    show: Annotated[bool, typer.Option("--show", help="Show the latest snapshot, and close no window.")] = False,
    miss_rate: Annotated[float | None, typer.Option(help=f"The target miss rate, at first 0.01. {_KEPT}")] = None,
    agreement: Annotated[float | None, typer.Option(help=f"The target agreement, at first 0.95. {_KEPT}")] = None,
    confidence: Annotated[float | None, typer.Option(help=f"For both targets, at first 0.95. {_KEPT}")] = None,
    budget: Annotated[float | None, typer.Option(help=f"The most to check again, at first 0.25. {_KEPT}")] = None,
    planted: Annotated[list[Path] | None, typer.Option(help="Labelled calls to check the top tier with.")] = None,
    decider: Annotated[str | None, typer.Option(help="The top tier, for --planted.")] = None,
    planted_budget: Annotated[int, typer.Option(min=1, help="The most requests for --planted in this window.")] = 10,
    thresholds: Annotated[Path | None, typer.Option(help="The gate's calibration file, for --planted.")] = None,
    output: Annotated[Path | None, typer.Option("--out", help="Also write it to a file, for Tiers(snapshot=).")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each row as a line of JSON.")] = False,
) -> None:
    """Close a window: demote tiers that slipped, propose promotions, and issue a snapshot."""
    from decision_guards.ledger import Ledger
    from decision_guards.trust import windows
    from decision_guards.trust.planted import plant, why_halted
    from decision_guards.trust.snapshot import latest_snapshot

    check_output(output, *planted or ())
    if bool(planted) != bool(decider) or (thresholds and not planted):
        raise ValueError("Planted checks need both --planted FILE and --decider, which names the top tier.")
    store = Ledger(ledger, create=False)
    terms = {"miss_rate": miss_rate, "agreement": agreement, "confidence": confidence, "budget": budget}
    targets = {name: value for name, value in terms.items() if value is not None}
    if not (show or approve or decline):
        if planted and decider:
            checks = plant(store, decider, *planted, budget=planted_budget, thresholds=thresholds)
            err.print(plain(f"Planted checks of {checks.model}: {checks.asked} asked, {len(checks.failing)} failing."))
        windows.close_window(store, auto_promote=auto_promote, **targets)
    elif targets or planted or auto_promote or (show and (approve or decline)):
        raise ValueError("Do one thing at a time: close a window, answer promotions, or --show.")
    if decline := _keys(store, decline):
        windows.decline(store, *decline)
    if approve := _keys(store, approve):
        windows.approve(store, *approve, by=by)

    snapshot, rows = latest_snapshot(store), windows.statuses(store)
    if output:
        snapshot.save(output)
    for row in rows:
        print(json.dumps(row)) if as_json else _show(row)
    if not as_json:
        if not rows:
            out.print("No lower tier has offered an answer yet. Run the agent with decider=Tiers([...]) and ledger=.")
        out.print(f"Snapshot {snapshot.number}, {snapshot.hash}", soft_wrap=True)
    if reason := why_halted(store):
        err.print(plain(reason, "yellow"), soft_wrap=True)


def _keys(ledger: "Ledger", given: list[str] | None) -> list[str] | None:
    from decision_guards.trust.windows import statuses

    return [row["key"] for row in statuses(ledger) if row["proposed"]] if given == ["all"] else given


def _show(row: dict[str, Any]) -> None:
    where = " ".join(filter(None, (row["tier"], row["question"], row["tool"])))
    where += f" ({row['model']})" if row["model"].startswith("learned-") else ""
    out.print(
        plain(f"{'retired' if row['retired'] else row['stage']:8}", "bold") + plain(where, limit=120), soft_wrap=True
    )
    facts = f"{row['checked']:,} of {row['offers']:,} offers checked"
    if row["checked"]:
        missed, agreed = row["miss_rate"], row["agreement"]
        facts += f": missed {missed['value']:.2%} (at most {missed['high']:.2%})"
        facts += f", agreed {agreed['value']:.1%} (at least {agreed['low']:.1%})"
    checks = "" if row["stage"] == "shadow" or row["retired"] else f" From now, {row['share']:.1%} are checked."
    out.print(plain(f"        {facts}\n        {row['reason']}{checks}"), soft_wrap=True)
    if row["proposed"]:
        out.print(f"        To make it {row['proposed']}: --approve {row['key']}", style="green")
