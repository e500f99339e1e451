"""``decision-guards backtest``: what the guards would have done in runs that were logged without them."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.padding import Padding
from rich.table import Table

from decision_guards.cli.ledger_options import check_output
from decision_guards.cli.policy_options import LogsArgument, runs_in, trial_options
from decision_guards.cli.terminal import action, counted, out, plain
from decision_guards.verdict import Verdict

FORMAT = 1
_MOVES_KEPT = 1000


def backtest(
    logs: LogsArgument,
    decider: Annotated[str | None, typer.Option(help="A decider to ask. It is sent masked parts of the runs.")] = None,
    task: Annotated[str | None, typer.Option(help="The agent's standing instructions, as for task=.")] = None,
    workspace: Annotated[str | None, typer.Option(help="The folder that the agent worked in.")] = None,
    settings: Annotated[list[Path] | None, typer.Option(help="A settings file. Give two to list what moves.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="How many examples to show of each action.")] = 2,
    html: Annotated[Path | None, typer.Option(help="Also write the report as one page, grouped by cause.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Replay logged runs through the guards, running no tool, and report what each would have done."""
    from decision_guards.cli.backtest_page import page
    from decision_guards.formats.files import write_atomically
    from decision_guards.pipeline.replay import Replay

    if len(settings or ()) > 2:
        raise ValueError("Give --settings once, or twice to compare an old file with a new one.")
    check_output(html, *map(Path, logs), *(settings or ()))
    given = {"decider": decider, "task": task, "workspace": workspace}
    *old, replay = [Replay(examples, trial_options(path, **given)) for path in (*(settings or ()),) or (None,)]
    skipped: list[dict[str, str]] = []
    moves: dict[str, Any] = {"count": 0, "verdicts": []}
    for run in runs_in(logs, skipped):
        acts = replay.add(run)
        for was, now, verdict in _moved(old[0].add(run), acts) if old else ():
            moves["count"] += 1
            if moves["count"] <= _MOVES_KEPT:
                moves["verdicts"].append(
                    {"guard": verdict.guard, "from": was, "to": now, **replay.example(run, verdict)}
                )

    actions = [{"guard": kind[0], "action": kind[1], **vars(replay.tallies[kind])} for kind in replay.interventions]
    report = {
        "format": FORMAT,
        **replay.totals,
        "actions": actions,
        "skipped": skipped,
        **({"moved": moves} if old else {}),
    }
    if html:
        write_atomically(html, page(replay, report).encode(errors="backslashreplace"))
    if as_json:
        print(json.dumps(report, indent=2, default=repr))
    else:
        _show(report, list(replay.interventions.values()))
        if old:
            _show_moves(moves)


def _moved(old: list[Verdict], new: list[Verdict]) -> Iterator[tuple[str, str, Verdict]]:
    """Each verdict whose action or approver differs, as it was and as it is."""
    before, after = _by_place(old), _by_place(new)
    for place, verdict in (before | after).items():
        was, now = (_what(side.get(place)) for side in (before, after))
        if was != now:
            yield was, now, verdict


def _by_place(verdicts: list[Verdict]) -> dict[tuple[Any, ...], Verdict]:
    """Some logs use one call id many times."""
    places, seen = {}, Counter[tuple[Any, ...]]()
    for verdict in verdicts:
        seen[place := (verdict.guard, verdict.call_id, verdict.tool, str(verdict.args))] += 1
        places[*place, seen[place]] = verdict
    return places


def _what(verdict: Verdict | None) -> str:
    return (
        "allow"
        if verdict is None
        else f"{verdict.action} by {verdict.approver}"
        if verdict.approver
        else verdict.action
    )


def _show_moves(moves: dict[str, Any]) -> None:
    out.print(plain(f"\n{counted(moves['count'], 'verdict')} moved from the first settings to the second.", "bold"))
    for move in moves["verdicts"]:
        out.print(plain(f"{move['guard']}: {move['from']} → {move['to']}"))
        _show_example(move)


def _show_example(example: dict[str, Any]) -> None:
    args = "" if example["args"] is None else json.dumps(example["args"], ensure_ascii=False, default=repr)
    call = plain(f"{example['run']}  {example['tool'] or ''} {args}", "dim", limit=out.width - 2)
    out.print(plain("  ") + call, no_wrap=True)
    out.print(Padding(plain(" ".join(example["reasons"]), limit=300), (0, 0, 0, 4), expand=False))


def _show(report: dict[str, Any], meanings: list[str]) -> None:
    runs = report["runs"]
    out.print(plain(f"Replayed {counted(runs, 'run')} with {counted(report['calls'], 'tool call')}.", "bold"))
    out.print(f"The guards would have left {report['untouched_runs']:,} untouched. No tool was run.\n")
    table = Table("Guard", "Would have", box=None, pad_edge=False, header_style="bold underline")
    for heading in ("Times", "In runs", "Of all runs"):
        table.add_column(heading, justify="right")
    for row, meaning in zip(report["actions"], meanings, strict=True):
        figures = f"{row['times']:,}", f"{row['runs']:,}", f"{row['runs'] / runs:.1%}"
        table.add_row(row["guard"], meaning, *figures, style="" if row["times"] else "dim")
    out.print(table)

    for row in report["actions"]:
        if row["examples"]:
            out.print(plain(f"\n{row['guard']}: ", "bold") + action(row["action"]))
        for example in row["examples"]:
            _show_example(example)

    notes = {
        'Runs with no "tools", where only the JSON of calls could be checked': report["runs_without_tools"],
        "Verdicts for which the decider gave no usable answer": report["fallbacks"],
        "Lines or items that were skipped": len(report["skipped"]),
    }
    if lines := [f"{note}: {number:,}." for note, number in notes.items() if number]:
        out.print("", *lines, sep="\n")
