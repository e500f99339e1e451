"""Options of the commands that read settings or logs."""

import json
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from decision_guards.cli.terminal import err, plain

if TYPE_CHECKING:
    from decision_guards.formats.runs import LoggedRun
    from decision_guards.guards.gate import Gate

SettingsOption = Annotated[Path | None, typer.Option(help="A TOML file of options and rules.")]
LogsArgument = Annotated[list[str], typer.Argument(help="Files or folders of logs, or a checkpointer's file or URL.")]

_UNREAD_SHOWN = 20
_UNREAD_KEPT = 10_000


def trial_options(settings: Path | None, **given: Any) -> dict[str, Any]:
    """The options for trying settings out: nothing is stored, nobody is asked, and every guard enforces."""
    from decision_guards.pipeline.settings import with_settings

    options = {name: value for name, value in given.items() if value is not None}
    if settings:
        options = with_settings({**options, "settings": settings, "on_review": "refuse", "mode": "enforce"})
    return {name: value for name, value in options.items() if name not in ("settings", "ledger")}


def gate_of(settings: Path | None, **given: Any) -> "Gate":
    """The gate that a settings file and the command's options give."""
    from decision_guards.pipeline.callbacks import guards_of

    if (gate := guards_of(None, {**trial_options(settings, **given), "limits": None}).gate) is None:
        raise ValueError(f"{settings} turns the gate off, so there is nothing to judge by. Remove gate = false.")
    return gate


def own_code(rules: Iterable[str], guards: Iterable[str]) -> dict[str, Any]:
    """The options ``gate`` and ``guards``, from the import paths of a team's rules and guards."""
    from decision_guards.guards.gate import Gate

    found = [one for path in rules for one in _imported(path)]
    gate = found[0] if len(found) == 1 and isinstance(found[0], Gate) else Gate(rules=found) if found else None
    own = [one() if isinstance(one, type) else one for path in guards for one in _imported(path)]
    return {"gate": gate, "guards": own or None}


def _imported(path: str) -> list[Any]:
    """What ``module:name`` stands for, as a list. The module may lie in the current folder."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = pkgutil.resolve_name(path if ":" in path.strip(":") else "")
    except (ImportError, AttributeError, ValueError) as error:
        why = "" if isinstance(error, ValueError) else f" {error}."
        raise ValueError(
            f"{path} cannot be imported.{why} Give it as module:name, such as shop.policy:RULES."
        ) from None
    return list(found) if isinstance(found, list | tuple) else [found]


def json_object(text: str, name: str) -> dict[str, Any]:
    """Parse an argument that must be a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise ValueError(f"""{name} must be a JSON object, such as '{{"role": "admin"}}'.""")


def time_of(text: str | None) -> datetime | None:
    """The time that ``--now`` gives. With no zone it is UTC."""
    try:
        time = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise ValueError(f"--now takes a time such as 2030-01-31T09:00:00Z, not {text!r:.80}.") from None
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def runs_in(sources: Iterable[str], skipped: list[dict[str, str]]) -> Iterator["LoggedRun"]:
    """The runs in these logs. What cannot be read is reported, and added to ``skipped``."""
    from decision_guards.formats.runs import LoggedRun
    from decision_guards.formats.sources import KNOWN, read_sources

    count = 0
    with err.status("Reading") as status:
        for found in read_sources(sources):
            if isinstance(found, LoggedRun):
                count += 1
                status.update(f"Reading run {count:,}")
                yield found
            elif len(skipped) < _UNREAD_KEPT:
                skipped.append(found._asdict())
                if len(skipped) <= _UNREAD_SHOWN:
                    err.print(plain(f"Skipped {found.where}: {found.problem}", "yellow"), soft_wrap=True)
    if not count:
        raise ValueError(f"The log holds no run that can be read. {KNOWN}")
