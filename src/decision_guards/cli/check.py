"""``decision-guards check``: the gate's verdict on one shell command."""

import json
import sys
from typing import Annotated

import typer

from decision_guards.cli.terminal import action, out, plain

_STATUS = {"allow": 0, "review": 3, "block": 4}


def check(
    command: Annotated[str, typer.Argument(help="The command, in quotes, or - to read it from standard input.")],
    request: Annotated[str | None, typer.Option(help="What the user asked the agent to do.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as JSON.")] = False,
) -> None:
    """Judge a shell command without running it. Exits with 0 for allow, 3 for review and 4 for block."""
    from decision_guards.evidence.secrets import Masker
    from decision_guards.guards.gate import Gate

    command = sys.stdin.read() if command == "-" else command
    if not command.strip():
        raise ValueError("The command is empty. Try: decision-guards check 'rm -rf data'")
    verdict = Gate().judge(tool="bash", args={"command": command}, request=request)
    masker = Masker()
    if as_json:
        always = {"judge": verdict.judge, "flagged": list(verdict.flagged)}
        print(json.dumps(masker.data(verdict.to_record() | always)))
    else:
        out.print(action(verdict.action) + plain(f" ({', '.join(verdict.flagged)})" if verdict.flagged else ""))
        for reason in verdict.reasons:
            out.print(plain(f"  {masker.text(reason)}"), soft_wrap=True)
    raise typer.Exit(_STATUS[verdict.action])
