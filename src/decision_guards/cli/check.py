"""``decision-guards check``: the gate's verdict on one shell command or tool call."""

import json
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from decision_guards.cli.policy_options import SettingsOption, gate_of
from decision_guards.cli.terminal import action, out, plain

_STATUS = {"allow": 0, "review": 3, "block": 4}


def check(
    command: Annotated[str, typer.Argument(help="A command in quotes, or - for standard input, or a tool's name.")],
    arguments: Annotated[str | None, typer.Argument(help="The tool's arguments, as a JSON object.")] = None,
    tool: Annotated[str | None, typer.Option(help="The tool that is given the command, or the JSON object.")] = None,
    request: Annotated[str | None, typer.Option(help="What the user asked the agent to do.")] = None,
    settings: SettingsOption = None,
    context: Annotated[str, typer.Option(help="The runtime context for rules, as a JSON object.")] = "{}",
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Judge a shell command or a tool call without running it. Exits with 0 for allow, 3 for review, 4 for block."""
    command = sys.stdin.read() if command == "-" else command
    if not command.strip():
        raise ValueError("The command is empty. Try: decision-guards check 'rm -rf data'")
    if arguments is not None:
        tool, args = command, _object(arguments, "The tool's arguments")
    else:
        args = _object(command, "The tool's arguments") if tool and command.lstrip()[0] == "{" else {"command": command}
    gate = gate_of(settings)
    verdict = gate.judge(tool or "bash", args, request, context=_object(context, "--context"))
    masker = gate.setup.masker
    if as_json:
        always = {"judge": verdict.judge, "flagged": list(verdict.flagged)}
        print(json.dumps(masker.data(verdict.to_record() | always)))
    else:
        out.print(action(verdict.action) + plain(f" ({', '.join(verdict.flagged)})" if verdict.flagged else ""))
        for reason in verdict.reasons:
            out.print(plain(f"  {masker.text(reason)}"), soft_wrap=True)
    raise typer.Exit(_STATUS[verdict.action])


def _object(text: str, name: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise ValueError(f"""{name} must be a JSON object, such as '{{"amount": 900}}'. Put a command in quotes.""")
