"""Snapshots before and after each call, and whose each difference is."""

import json
import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from decision_guards.evidence.open_files import inode_of, open_inodes
from decision_guards.workspace.ignored import changed_ignored, save_ignored, watched
from decision_guards.workspace.ignoring import SCRATCH
from decision_guards.workspace.pruning import prune
from decision_guards.workspace.scanning import Difference, scan
from decision_guards.workspace.store import Store
from decision_guards.workspace.versions import ABSENT, IGNORED, FileVersion, read_version


class CallPlan(NamedTuple):
    """What is known of a call before it runs. Paths are from the workspace."""

    call_id: str
    tool: str
    changes: Sequence[str] = ()
    """The files and folders that it says it changes."""
    mentions: Sequence[str] = ()
    """Other paths that it names. An ignored file is saved if it is here or in ``changes``."""
    is_exact: bool = False
    """It runs no program, so it is not expected to change anything else."""
    brings_in: Sequence[str] = ()
    """The paths that it moves something to from outside the workspace."""
    held_open: Sequence[int] = ()
    """The inodes of the files that the app had open before the call, such as its checkpoints or its log."""


class Recorded(NamedTuple):
    """A call that has had both of its snapshots."""

    thread: str
    plan: CallPlan
    call: int
    number: int
    """That of the snapshot before it."""
    changes: list[Difference]
    """Also those that it only may have made."""


class _Running:
    """A call that has had its first snapshot and not its second."""

    def __init__(self, store: Store, call: int, thread: str, at: float, plan: str) -> None:
        self.id, self.thread, self.at, self.plan = call, thread, at, CallPlan(*json.loads(plan))
        self.is_alive = _is_alive(store, call)
        self.places = set(self.plan.changes)
        self.endings = tuple(f"/{path}" for path in self.places)
        self.parents = {parent for path in self.places for parent in with_parents(path)}

    def names(self, path: str) -> bool:
        is_from_other_root = self.plan.is_exact and path.endswith(self.endings)
        return not self.places.isdisjoint(with_parents(path)) or path in self.parents or is_from_other_root


class Recording:
    """The time in which some calls of one thread run. Making it takes the first snapshot, and ``finish`` the second."""

    def __init__(self, root: Path, thread: str, plans: Sequence[CallPlan], own_files: Collection[str] = ()) -> None:
        self._root, self._thread, self._plans = root, thread, plans
        with Store.open(root) as store:
            store.db.executemany("INSERT OR IGNORE INTO own_files VALUES (?)", [(os.fsencode(p),) for p in own_files])
            catch_up(store)
            prune(store)
            self._number = _latest(store)
            self._calls = [start_call(store, thread, plan) for plan in plans]
            for call, plan in zip(self._calls, plans, strict=True):
                for saved in save_ignored(store, plan.changes, plan.mentions):
                    add_change(store, call, saved)
            self._locks = [store.lock_of(call) for call in self._calls]
            for lock in self._locks:
                lock.acquire()

    def finish(self) -> list[Recorded]:
        try:
            with Store.open(self._root) as store:
                catch_up(store, ending=self._calls[0])
                for call, lock in zip(self._calls, self._locks, strict=True):
                    lock.release()
                    _end_call(store, call)
                calls = zip(self._plans, self._calls, strict=True)
                return [Recorded(self._thread, plan, n, self._number, _net(store, "call = ?", n)) for plan, n in calls]
        finally:
            for lock in self._locks:
                lock.release()


def catch_up(store: Store, ending: int | None = None) -> None:
    """Take a snapshot, and put its differences down to the calls that are running.

    What changes while no call runs is the user's. Such a change has no call, and no copy is kept for it.
    """
    undos = store.db.execute("SELECT id FROM calls WHERE running IS NOT NULL AND is_undo").fetchall()
    for (undo,) in undos:
        _settle_undo(store, undo)
    rows = store.db.execute("SELECT id, thread, at, running FROM calls WHERE running IS NOT NULL").fetchall()
    running = [_Running(store, *row) for row in rows]
    saved = watched(store)
    differences = [one for one in scan(store) if one.before != IGNORED or one.path not in saved]
    vanished = [one.before for one in differences if one.after == ABSENT]
    moved = {version.digest for version in vanished} if IGNORED in vanished else None
    for one in differences:
        suspects = _suspects(one.path, [] if undos else running, ending)
        for call, is_certain in suspects:
            before = IGNORED if _may_be_moved_in(store, one, call, moved) else one.before
            is_apps = not call.names(one.path) and inode_of(store.root / one.path) in call.plan.held_open
            add_change(store, call.id, one._replace(before=before), is_certain and not is_apps)
        if not suspects:
            add_change(store, None, one)
    for call in running:
        if not call.is_alive:
            _end_call(store, call.id, has_died=True)


def _latest(store: Store) -> int:
    """The number of the latest snapshot, which grows with each change."""
    return int(store.db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0])


def changed_since(root: Path, number: int, but_for: int) -> list[str]:
    """The files that differ now from a snapshot, whoever changed them, apart from one call and the app."""
    with Store.open(root) as store:
        catch_up(store)
        changes, held = _net(store, "id > ? AND call IS NOT ?", number, but_for), open_inodes()
    return [one.path for one in changes if one.is_of_a_file and inode_of(root / one.path) not in held]


def start_call(store: Store, thread: str, plan: CallPlan, is_undo: bool = False) -> int:
    """Store that a call, or an undo, has begun, and give its number."""
    row = thread, plan.call_id, plan.tool, time.time(), is_undo, json.dumps(plan)
    return store.db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def _end_call(store: Store, call: int, has_died: bool = False) -> None:
    for change, is_certain in changed_ignored(store, call):
        add_change(store, call, change, is_certain and not has_died)
    store.db.execute("UPDATE calls SET running = NULL WHERE id = ?", (call,))
    Path(store.lock_of(call).lock_file).unlink(missing_ok=True)


def add_change(
    store: Store, call: int | None, change: Difference, is_certain: bool = True, undoes_from: int | None = None
) -> None:
    """Store a change to one path. With no call, it is the user's."""
    row = call, os.fsencode(change.path), str(change.before), str(change.after), is_certain, undoes_from
    store.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)


def _settle_undo(store: Store, call: int) -> None:
    """An undo notes all that it will do before it starts. Keep what it did, also if it was killed half way."""
    rows = store.db.execute("SELECT id, path, before, after FROM changes WHERE call = ?", (call,)).fetchall()
    for change, path, before, after in rows:
        file = store.root / os.fsdecode(path)
        remove_scratch(file.parent)
        found = str(read_version(file))
        if found == str(ABSENT) and found not in (before, after):  # it was between a file and a folder
            store.db.execute("UPDATE changes SET after = ?, undoes_from = NULL WHERE id = ?", (found, change))
        elif found == before:
            store.db.execute("DELETE FROM changes WHERE id = ?", (change,))
    _end_call(store, call)


def remove_scratch(folder: Path) -> None:
    """Remove what an interrupted undo left in this folder."""
    scratch = folder / SCRATCH
    with suppress(OSError):
        scratch.rmdir() if scratch.is_dir() and not scratch.is_symlink() else scratch.unlink()


def _suspects(path: str, running: Sequence[_Running], ending: int | None) -> list[tuple[_Running, bool]]:
    """For each thread that may have made a change, the likeliest of its calls, and whether that is certain."""
    naming = [call for call in running if call.names(path)]
    able = naming or [call for call in running if not call.plan.is_exact]
    by_thread = {call.thread: call for call in sorted(able or running, key=lambda call: (call.id == ending, call.id))}
    # The user may have been at work since a process died.
    return [(call, bool(able) and len(by_thread) == 1 and call.is_alive) for call in by_thread.values()]


def _may_be_moved_in(store: Store, change: Difference, call: _Running, moved: set[str] | None) -> bool:
    """A file that came from out of view is not new, and removing it could lose its only copy.

    ``moved`` is None unless an ignored file vanished too. Then it has the contents that left a place in view.
    """
    if change.before != ABSENT or change.after.kind == "folder":
        return False
    if any(path in call.plan.brings_in for path in (".", *with_parents(change.path))):
        return True
    try:
        is_unexplained = moved is not None and change.after.digest not in moved
        return is_unexplained and (store.root / change.path).lstat().st_mtime < call.at
    except OSError:
        return False


def with_parents(path: str) -> list[str]:
    """The path, and each folder that it lies in."""
    return list(accumulate(path.split("/"), "{}/{}".format))


def _is_alive(store: Store, call: int) -> bool:
    try:
        with store.lock_of(call):
            return False
    except TimeoutError:
        return True


def _net(store: Store, condition: str, *values: int) -> list[Difference]:
    """The first and the last version of each path among some stored changes, where those differ."""
    found: dict[str, Difference] = {}
    for raw, before, after in store.db.execute(
        f"SELECT path, before, after FROM changes WHERE {condition} ORDER BY id", values
    ):
        path = os.fsdecode(raw)
        found[path] = Difference(
            path, found[path].before if path in found else FileVersion.parse(before), FileVersion.parse(after)
        )
    return [one for one in found.values() if one.before != one.after]
