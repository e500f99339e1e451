"""``decision-guards backtest``: what the guards would have done in runs that were logged without them."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.padding import Padding
from rich.table import Table

from decision_guards.cli.terminal import action, err, out, plain

FORMAT = 1
_UNREAD_SHOWN = 20


def backtest(
    file: Annotated[Path, typer.Argument(help="Runs as JSON Lines or JSON: OpenAI chat or LangChain messages.")],
    decider: Annotated[str | None, typer.Option(help="A decider to ask. It is sent masked parts of the runs.")] = None,
    task: Annotated[str | None, typer.Option(help="The agent's standing instructions, as for task=.")] = None,
    workspace: Annotated[str | None, typer.Option(help="The folder that the agent worked in.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="How many examples to show of each action.")] = 2,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Replay logged runs through the guards, running no tool, and report what each would have done."""
    from rich.progress import open as open_with_progress

    from decision_guards.formats.logs import Run, encoding_of, read_runs
    from decision_guards.pipeline.replay import INTERVENTIONS, Replay

    replay, unread = Replay(decider, examples, task=task, workspace=workspace), []
    bar: dict[str, Any] = {
        "description": "Replaying",
        "console": err,
        "transient": True,
        "disable": not err.is_terminal,
    }
    with open_with_progress(file, "rt", encoding=encoding_of(file), errors="replace", **bar) as lines:
        for found in read_runs(lines):
            if isinstance(found, Run):
                replay.add(found)
                continue
            unread.append(found._asdict())
            if len(unread) <= _UNREAD_SHOWN:
                err.print(plain(f"Skipped {found.where}: {found.problem}", "yellow"), soft_wrap=True)
    if not replay.totals["runs"]:
        raise ValueError(f'{file} holds no run that can be read. Each line should be {{"messages": [...]}}.')

    actions = [{"guard": kind[0], "action": kind[1], **vars(replay.tallies[kind])} for kind in INTERVENTIONS]
    report = {"format": FORMAT, **replay.totals, "actions": actions, "skipped": unread}
    if as_json:
        print(json.dumps(report, indent=2, default=repr))
    else:
        _show(report, list(INTERVENTIONS.values()))


def _show(report: dict[str, Any], meanings: list[str]) -> None:
    runs = report["runs"]
    out.print(plain(f"Replayed {_count(runs, 'run')} with {_count(report['calls'], 'tool call')}.", "bold"))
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
            args = "" if example["args"] is None else json.dumps(example["args"], ensure_ascii=False, default=repr)
            call = plain(f"{example['run']}  {example['tool'] or ''} {args}", "dim", limit=out.width - 2)
            out.print(plain("  ") + call, no_wrap=True)
            out.print(Padding(plain(" ".join(example["reasons"]), limit=300), (0, 0, 0, 4), expand=False))

    notes = {
        'Runs with no "tools", where only the JSON of calls could be checked': report["runs_without_tools"],
        "Verdicts for which the decider gave no usable answer": report["fallbacks"],
        "Lines or items that were skipped": len(report["skipped"]),
    }
    if lines := [f"{note}: {number:,}." for note, number in notes.items() if number]:
        out.print("", *lines, sep="\n")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
