"""Options that the commands which read a ledger share."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from decision_guards.verdict import GuardName

LedgerOption = Annotated[
    str, typer.Option(envvar="DECISION_GUARDS_LEDGER", help="The ledger: a SQLite file or a PostgreSQL URL.")
]
GuardOption = Annotated[GuardName | None, typer.Option(help="Only this guard.")]
ToolOption = Annotated[str | None, typer.Option(help="Only calls of this tool.")]
ThreadOption = Annotated[str | None, typer.Option(help="Only this thread.")]
SinceOption = Annotated[str | None, typer.Option(help="From this time: an age (30m, 12h, 7d) or an ISO date or time.")]
UntilOption = Annotated[str | None, typer.Option(help="Up to this time, written like --since.")]

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def moment(text: str | None) -> datetime | None:
    """An age, or an ISO time, which is local unless it names a zone."""
    if text is None:
        return None
    try:
        if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip()):
            return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: float(age[1])})
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time. Write an age such as 12h or 7d, or 2026-03-01T09:00.") from None
