"""Checks that protect the guards' own work: their masks, their settings and their ledger."""

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import CHANGING
from decision_guards.evidence.secrets import has_mask
from decision_guards.policy.check import check
from decision_guards.policy.facts import Facts
from decision_guards.policy.findings import Finding
from decision_guards.run.sections import Setup

_SIDE_FILES = ("", "-wal", "-shm")  # of SQLite


@check("fixed")
def masked_value(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call would write back the mask that stands for a hidden secret, and so destroy the real value.

    Example: saving a `.env` file with `[MASKED:…]` in it.
    """
    if has_mask(action.args):
        yield Finding(
            "The arguments hold a mask that stands for a hidden secret, and writing it would destroy the real value. "
            "Edit around the mask: change only the parts that do not contain it.",
            approver="nobody",
        )


@check("fixed")
def tampering(action: Action, facts: Facts) -> Iterator[Finding]:
    """The call would change the guards' own settings or ledger. Staff decide.

    Example: `rm guards.toml`.
    """
    if reason := _tampering(action, facts.setup):
        yield Finding(reason, approver="staff")


def _tampering(action: Action, setup: Setup) -> str | None:
    if not setup.protected:
        return None
    code = " ".join(one.text for one in action.payloads if one.reading.effect != "read")
    if "decision_guards_" in code and any(one.language == "sql" or "sql" in one.text for one in action.payloads):
        return "It would change the guards' ledger."
    for own in setup.protected:
        if any(_reaches(path, own, whole, setup.workspace) for path, whole in _changed(action)):
            return f"It would change {shown(posixpath.basename(own))}, one of the guards' own files."
    return None


def _changed(action: Action) -> Iterator[tuple[str, bool]]:
    """Each path that the call changes, and whether all beneath it goes too."""
    for use in action.files:
        if use.kind in CHANGING or use.kind == "delete":
            yield use.path, use.kind == "delete"
        if use.kind in ("copy", "move"):
            yield posixpath.join(use.path, posixpath.basename(use.source)), False
        if use.kind == "move":
            yield use.source, True
    yield from ((target, False) for danger in action.dangers for target in danger.targets)
    for command, effect in (one for payload in action.payloads for one in payload.reading.commands):
        if command.words[0] in ("sqlite3", "duckdb", "chmod", "ln") and {effect, action.effect} != {"read"}:
            yield from ((word, False) for word in command.words[1:])
    if not (action.payloads or action.files):
        yield from ((one.value, False) for one in action.leaves if isinstance(one.value, str) and len(one.value) < 999)


def _reaches(path: str, own: str, whole: bool, workspace: str | None) -> bool:
    """With no workspace, a relative path may start anywhere, so its end decides."""
    path = posixpath.normpath(posixpath.join(workspace or "", path))
    if whole and own.startswith(f"{posixpath.abspath(path).rstrip('/')}/"):
        return True
    path = path.removeprefix("~/").rpartition("../")[2]
    return path not in ("", ".") and any(PurePosixPath(own + side).match(path) for side in _SIDE_FILES)
