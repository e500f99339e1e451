"""Holding a call that would change the guards' own settings or ledger."""

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

from decision_guards.evidence.calls.reading import Call
from decision_guards.evidence.findings import CHANGING
from decision_guards.evidence.notes import shown
from decision_guards.policy.holds import Hold
from decision_guards.run.facts import Setup

_SIDE_FILES = ("", "-wal", "-shm")  # of SQLite


def tampering(call: Call, setup: Setup) -> Hold | None:
    if not setup.protected or call.is_harmless:
        return None
    code = " ".join(one.text for one in call.payloads if one.reading.effect != "read")
    if "decision_guards_" in code and any(one.language == "sql" or "sql" in one.text for one in call.payloads):
        return Hold("tampering", "It would change the guards' ledger.")
    for own in setup.protected:
        if any(_reaches(path, own, whole, setup.workspace) for path, whole in _changed(call)):
            return Hold("tampering", f"It would change {shown(posixpath.basename(own))}, one of the guards' own files.")
    return None


def _changed(call: Call) -> Iterator[tuple[str, bool]]:
    """Each path that the call changes, and whether all beneath it goes too."""
    for use in call.files:
        if use.kind in CHANGING or use.kind == "delete":
            yield use.path, use.kind == "delete"
        if use.kind in ("copy", "move"):
            yield posixpath.join(use.path, posixpath.basename(use.source)), False
        if use.kind == "move":
            yield use.source, True
    yield from ((target, False) for finding in call.findings for target in finding.targets)
    for payload in call.payloads:
        for command, effect in payload.reading.commands:
            if command.words[0] in ("sqlite3", "duckdb", "chmod", "ln") and (effect != "read" or call.effect != "read"):
                yield from ((word, False) for word in command.words[1:])
    if not (call.payloads or call.files):
        yield from (
            (leaf.value, False) for leaf in call.leaves if isinstance(leaf.value, str) and len(leaf.value) < 999
        )


def _reaches(path: str, own: str, whole: bool, workspace: str | None) -> bool:
    """With no workspace, a relative path may start anywhere, so its end decides."""
    path = posixpath.normpath(posixpath.join(workspace or "", path))
    if whole and own.startswith(f"{posixpath.abspath(path).rstrip('/')}/"):
        return True
    path = path.removeprefix("~/").rpartition("../")[2]
    return path not in ("", ".") and any(PurePosixPath(own + side).match(path) for side in _SIDE_FILES)
