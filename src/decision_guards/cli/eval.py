"""``decision-guards eval``: score the guards on labelled files."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table

from decision_guards.cli.policy_options import SettingsOption, gate_of
from decision_guards.cli.terminal import err, out, plain

if TYPE_CHECKING:
    from decision_guards.trust.scoring import Figure


def eval(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines for any guard, or CSV for the gate.")],
    decider: Annotated[str | None, typer.Option(help="Such as local, typesafe:jev-latest or a URL.")] = None,
    thresholds: Annotated[Path | None, typer.Option(help="A file from calibrate, for the gate.")] = None,
    settings: SettingsOption = None,
    misses: Annotated[int, typer.Option(min=0, help="List up to so many wrong cases for each figure.")] = 0,
    at_least: Annotated[float, typer.Option(min=0, max=1, help="Exit with 1 if a figure is below this share.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print each figure as a line of JSON.")] = False,
) -> None:
    """Score the guards on labelled files."""
    from decision_guards.guards.gate import Gate
    from decision_guards.trust import evaluate

    if thresholds and not (decider or settings):
        raise ValueError("Thresholds apply to a decider's answers. Give --decider too.")
    gate = gate_of(settings, decider=decider, gate=Gate(thresholds=thresholds) if thresholds else None)
    figures = evaluate(*files, decider=gate.setup.decider, gate=gate)
    if not figures:
        raise ValueError("No row has a label to score. A run needs loop or success.")
    totals = [figure for figure in figures if figure.kind is None]
    if as_json:
        for figure in figures:
            print(json.dumps({**asdict(figure), **figure.rate._asdict()}))
    else:
        out.print(_table(figures))
        for figure in (figure for figure in totals if misses and figure.wrong):
            out.print(plain(f"\nWrong in {figure.guard}: {figure.name}", "bold"))
            for case in figure.wrong[:misses]:
                out.print(plain(case, limit=240), soft_wrap=True)
    if unanswered := sum(figure.unanswered for figure in totals):
        err.print(f"The decider gave no answer in {unanswered:,} cases, so these figures do not measure it.")
    if unanswered or any((figure.rate.value or 0) < at_least for figure in totals):
        raise typer.Exit(1)


def _table(figures: "list[Figure]") -> Table:
    numbers = [Column(name, justify="right", no_wrap=True) for name in ("Cases", "Right", "95% interval")]
    table = Table("Guard", Column("Figure", overflow="fold"), *numbers, box=None, pad_edge=False)
    for figure in figures:
        value, low, high = figure.rate
        names = ("", plain(f"  {figure.kind}", "dim")) if figure.kind else (figure.guard, figure.name)
        table.add_row(*names, f"{figure.cases:,}", f"{value:.1%}", f"{low:.1%} to {high:.1%}")
    return table
