"""Options that the commands which read a ledger share."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from decision_guards.verdict import GuardName, Judge, Verdict

if TYPE_CHECKING:
    from decision_guards.ledger import Ledger

LedgerOption = Annotated[
    str, typer.Option(envvar="DECISION_GUARDS_LEDGER", help="The ledger: a SQLite file or a PostgreSQL URL.")
]
GuardOption = Annotated[str | None, typer.Option(help="Only this guard, such as gate, or one of your own.")]
ActionOption = Annotated[str | None, typer.Option(help="Only this action, such as review.")]
JudgeOption = Annotated[Judge | None, typer.Option(help="Only what this judge settled.")]
ToolOption = Annotated[str | None, typer.Option(help="Only calls of this tool.")]
ThreadOption = Annotated[str | None, typer.Option(help="Only this thread.")]
SinceOption = Annotated[str | None, typer.Option(help="From this time: an age (30m, 12h, 7d) or an ISO date or time.")]
UntilOption = Annotated[str | None, typer.Option(help="Up to this time, written like --since.")]

SQLITE_HEADER = b"SQLite format 3\0"
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def open_ledger(where: str, guard: str | None = None, action: str | None = None) -> "Ledger":
    """The ledger, if it exists and the names to filter by do. A mistyped one would look like good news: no match."""
    from decision_guards.ledger import Ledger

    ledger = Ledger(where, create=False)
    actions = [name for kind in Verdict.__subclasses__() for name in get_args(kind.model_fields["action"].annotation)]
    for field, wanted, built_in in [("guard", guard, get_args(GuardName)), ("action", action, actions)]:
        if wanted is not None and wanted not in built_in and wanted not in (stored := ledger.names(field)):
            known = ", ".join(dict.fromkeys([*built_in, *stored]))
            raise ValueError(f"There is no {field} {wanted!r}, built in or in this ledger. Use one of: {known}.")
    return ledger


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


def check_output(path: Path | None, *inputs: Path) -> None:
    """Refuse, before any work is done, a file that cannot be written or that would replace an input or a database."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: give a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(SQLITE_HEADER)) == SQLITE_HEADER or path.resolve() in map(Path.resolve, inputs):
                raise ValueError(f"Cannot write {path}: it must not be an input or a database. Choose another name.")
