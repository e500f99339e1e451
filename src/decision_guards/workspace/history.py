"""The changes of a thread that still stand."""

import os
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from decision_guards.workspace.store import Store
from decision_guards.workspace.versions import FileVersion

_CHANGES = """
    SELECT changes.id, path, before, after, certain, undoes_from, call, call_id, tool, at
    FROM changes JOIN calls ON calls.id = call WHERE thread = ? AND before != after ORDER BY changes.id DESC
"""


@dataclass(frozen=True)
class FileChange:
    """What one call did to one file or link."""

    path: str
    """From the workspace, with forward slashes."""
    call_id: str
    tool: str
    kind: Literal["created", "modified", "deleted"]
    at: float
    """When the call began, in seconds since the epoch."""
    saved: bool = True
    """There is a copy of what was there before."""
    certain: bool = True
    """False if another thread or the user may have made it. An undo leaves such a file alone."""


class Revision(NamedTuple):
    """One stored change to a file, a link or a folder."""

    id: int
    before: FileVersion
    after: FileVersion
    is_certain: bool
    call: int
    call_id: str
    tool: str
    at: float


def standing(store: Store, thread: str, call_id: str | None = None) -> dict[str, list[Revision]]:
    """By path, the latest first: what the thread changed, from a call on, and has not been undone since.

    An undo counts as a change only if it is the call that is asked about.
    """
    first = _call_named(store, thread, call_id) if call_id is not None else 0
    found, undone_from = defaultdict[str, list[Revision]](list), dict[str, int]()
    for number, raw, before, after, is_certain, undoes_from, call, *rest in store.db.execute(_CHANGES, (thread,)):
        path = os.fsdecode(raw)
        if call < first or number >= undone_from.get(path, number + 1):
            continue
        if undoes_from is not None and call != first:
            undone_from[path] = undoes_from
        else:
            found[path].append(
                Revision(number, FileVersion.parse(before), FileVersion.parse(after), is_certain, call, *rest)
            )
    return dict(found)


def as_changes(revisions: dict[str, list[Revision]]) -> list[FileChange]:
    """One for each call and file, oldest first. Folders are left out."""
    by_call = defaultdict[tuple[int, str], list[Revision]](list)
    for path, latest_first in revisions.items():
        for revision in latest_first:
            by_call[revision.call, path].append(revision)
    changes = []
    for (_, path), parts in sorted(by_call.items()):
        last = parts[0]
        before, after = parts[-1].before, last.after
        if before != after and (_is_file(before) or _is_file(after)):
            kind: Literal["created", "modified", "deleted"]
            kind = "created" if not _is_file(before) else "modified" if _is_file(after) else "deleted"
            is_certain = all(part.is_certain for part in parts)
            changes.append(FileChange(path, last.call_id, last.tool, kind, last.at, not before.why_unsaved, is_certain))
    return changes


def own_run(revisions: list[Revision], current: FileVersion) -> list[Revision]:
    """The latest revisions that lead to the current version with nobody else's change in between."""
    run = []
    for revision in revisions:
        if not revision.is_certain or not _is_same(revision.after, current):
            break
        run.append(revision)
        current = revision.before
    return run


def _is_file(version: FileVersion) -> bool:
    return (version.digest if version.kind == "pruned" else version.kind) not in ("absent", "folder")


def _is_same(one: FileVersion, other: FileVersion) -> bool:
    return one == other and one.kind not in ("ignored", "unreadable", "pruned")


def _call_named(store: Store, thread: str, call_id: str) -> int:
    """A call that was tried again is several rows in a row. An id that a model used twice means its latest use."""
    rows = store.db.execute("SELECT id, call_id FROM calls WHERE thread = ? ORDER BY id", (thread,)).fetchall()
    starts = [call for n, (call, name) in enumerate(rows) if name == call_id and (n == 0 or rows[n - 1][1] != name)]
    if not starts:
        raise ValueError(f"The thread {thread!r} has no call {call_id!r} that could change files. See its changes.")
    return int(starts[-1])
