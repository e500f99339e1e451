"""The ``decision-guards`` command."""

import io
import sys
from importlib import import_module

import typer

from decision_guards.cli.terminal import err, plain
from decision_guards.errors import DeciderError

# Each entry is "module:function" in this package; the function's name is the command's.
COMMANDS: list[str] = [
    "demo:demo",
    "check:check",
    "checks:checks",
    "backtest:backtest",
    "init:init",
    "suggest:suggest",
    "undo:changes",
    "undo:undo",
    "prune:prune",
    "ask:ask",
    "lint:lint",
    "serve:serve",
    "log:log",
    "report:report",
    "label:label",
    "grade:grade",
    "eval:eval",
    "calibrate:calibrate",
    "trust:trust",
    "train:train",
    "models:models",
    "diff:diff",
    "console:console",
]


def build() -> typer.Typer:
    """The command with all its subcommands."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Guards that make a LangGraph agent safe to leave alone.")(lambda: None)
    for entry in COMMANDS:
        module, function = entry.split(":")
        app.command()(getattr(import_module(f"{__name__}.{module}"), function))
    return app


def main(argv: list[str] | None = None) -> None:
    """Run the command with these arguments, or with those of the process."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it takes only the code page's characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build()(argv, prog_name="decision-guards")
    except (ValueError, OSError, ImportError, DeciderError) as error:
        err.print(plain("error: ", "bold red") + plain(error), soft_wrap=True)
        sys.exit(2)
