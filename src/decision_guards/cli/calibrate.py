"""``decision-guards calibrate``: choose the gate's thresholds from labels."""

import math
from pathlib import Path
from typing import Annotated

import typer

from decision_guards.cli.ledger_options import SinceOption, check_output, moment
from decision_guards.cli.terminal import out, plain
from decision_guards.formats.files import write_atomically


def calibrate(
    files: Annotated[list[Path] | None, typer.Argument(help="Labelled calls, as JSON Lines or CSV.")] = None,
    ledger: Annotated[
        str | None, typer.Option(envvar="DECISION_GUARDS_LEDGER", help="With no files, use this ledger's labels.")
    ] = None,
    decider: Annotated[str | None, typer.Option(help="The decider to put the files' calls to.")] = None,
    miss_rate: Annotated[float, typer.Option(help="The largest share of bad calls that may get through.")] = 0.05,
    confidence: Annotated[float, typer.Option(help="How sure that promise must be.")] = 0.95,
    since: SinceOption = None,
    keep: Annotated[list[str] | None, typer.Option(help="ID=THRESHOLD, for each question of your own.")] = None,
    output: Annotated[Path, typer.Option("--out", help="The file for Gate(thresholds=...).")] = Path("thresholds.json"),
    plot: Annotated[Path | None, typer.Option(help="Also write the reliability plot, as SVG.")] = None,
) -> None:
    """Choose the gate's thresholds for a stated miss rate."""
    from decision_guards import trust
    from decision_guards.ledger import Ledger

    if not files and ledger is None:
        raise ValueError("Give labelled files and --decider, or --ledger.")
    if (files and since) or (decider and not files):
        raise ValueError("--decider goes with files, and --since with a ledger, which holds its decider's answers.")
    for path in (output, plot):
        check_output(path, *files or ())
    sources: list[Path] | list[Ledger] = files or [Ledger(str(ledger), create=False)]
    kept = dict(map(_threshold, keep or ()))
    result = trust.calibrate(
        *sources, miss_rate=miss_rate, confidence=confidence, decider=decider, since=moment(since), keep=kept
    )
    result.save(output)
    if result.report:
        out.print(plain(f"{result.report}\n"), soft_wrap=True)
        if plot:
            write_atomically(plot, result.report.svg())
    out.print(plain(f"{result}\nUse it with Gate(thresholds={str(output)!r})."), soft_wrap=True)


def _threshold(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        if name and 0 <= float(number) < math.inf:
            return name, float(number)
    except ValueError:
        pass
    raise ValueError(f"--keep takes a question's id and its threshold, as in pii=0.8, not {text!r}.")
