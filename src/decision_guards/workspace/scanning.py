"""Taking a snapshot: finding what differs from the last one, and saving the new contents.

As in git's index, a file whose size, times and inode are as they were is not read again. Each folder also has a
signature of those for all its entries, so a folder in which nothing changed costs one comparison.
"""

import hashlib
import json
import marshal
import os
import stat
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from decision_guards.workspace.ignoring import Ignoring, is_transient
from decision_guards.workspace.store import Store, stores_folder
from decision_guards.workspace.versions import ABSENT, IGNORED, FileVersion, is_reached_directly, read_version

MOST_ENTRIES = 200_000
MOST_SAVED_AT_ONCE = 500_000_000
"""Bytes. The smallest files are saved first."""
_FINE_TICK, _COARSE_TICK, _SECOND = 20_000_000, 2_000_000_000, 1_000_000_000

Status: TypeAlias = tuple[int, int, int, int, int]
"""Mode, size, the times of the last write and the last change, and inode."""
Entries: TypeAlias = dict[str, tuple[Any, FileVersion]]
"""By name: the status, or None if that cannot be relied on, and the version."""


class Difference(NamedTuple):
    """A path that differs between two snapshots."""

    path: str
    before: FileVersion
    after: FileVersion

    @property
    def is_of_a_file(self) -> bool:
        """It is not just a folder that came or went."""
        return not {self.before.kind, self.after.kind} <= {"absent", "folder"}


class _Folder(NamedTuple):
    """One that does not match its signature."""

    signature: bytes
    listing: dict[str, Status]
    ignored: set[str]


def scan(store: Store) -> list[Difference]:
    """Bring the snapshot up to date. What merely came into view or went out of it, by an ignore rule, is no change."""
    started = time.time_ns()
    signatures = {os.fsdecode(path): mark for path, mark in store.db.execute("SELECT path, signature FROM folders")}
    own_files = [os.fsdecode(path) for (path,) in store.db.execute("SELECT path FROM own_files")]
    seen, changed = _walk(store, signatures, Ignoring.above(store.root, [*own_files, stores_folder().as_posix()]))
    old = {prefix: entries_of(store, prefix) for prefix in (*changed, *(signatures.keys() - seen))}
    versions = _read(store, changed, old)
    differences, compared = list[Difference](), set[str]()
    for prefix in sorted(old):  # a folder comes before what is in it
        folder, parent = changed.get(prefix), _parent_of(prefix)
        new: Entries = {name: (s, versions[prefix + name]) for name, s in folder.listing.items()} if folder else {}
        if folder is None:  # it is gone, unless it is merely ignored or closed to us
            is_comparable = not (os.path.isdir(store.root / prefix) and is_reached_directly(store.root, f"{prefix}a"))  # noqa: PTH112
        elif prefix in signatures or parent not in compared:
            is_comparable = prefix in signatures
        else:
            is_comparable = old[parent].get(prefix[len(parent) : -1], (None, ABSENT))[1].kind in (
                "absent",
                "file",
                "link",
            )
        if is_comparable:
            compared.add(prefix)
            differences += _compare(store, prefix, old[prefix], new)
        _write(store, prefix, folder, new, started)
    return differences


def entries_of(store: Store, prefix: str) -> Entries:
    """What the snapshot holds for a folder. ``prefix`` is its path with a slash at the end, or empty for the root."""
    row = store.db.execute("SELECT entries FROM folders WHERE path = ?", (os.fsencode(prefix),)).fetchone()
    stored = json.loads(row[0]) if row else {}
    return {name: (status and tuple(status), FileVersion.parse(version)) for name, (status, version) in stored.items()}


def paths_in_view(store: Store) -> set[str]:
    """All that the snapshot holds, which is all that is not ignored."""
    folders = ((os.fsdecode(p), json.loads(text)) for p, text in store.db.execute("SELECT path, entries FROM folders"))
    ignored = str(IGNORED)
    return {prefix + name for prefix, entries in folders for name, entry in entries.items() if entry[1] != ignored}


def _parent_of(prefix: str) -> str:
    return prefix[: prefix.rfind("/", 0, -1) + 1]


def _walk(store: Store, signatures: dict[str, bytes], above: Ignoring) -> tuple[set[str], dict[str, _Folder]]:
    """All the folders that are in view, and those of them that need a closer look."""
    root, children = store.root.as_posix(), defaultdict[str, list[str]](list)
    for prefix in filter(None, signatures):
        children[_parent_of(prefix)].append(prefix)
    seen, changed, count, waiting = set[str](), dict[str, _Folder](), 0, [("", above)]
    for prefix, rules in waiting:
        listing = _list(f"{root}/{prefix}")
        if listing is None:
            continue
        seen.add(prefix)
        if (count := count + len(listing)) > MOST_ENTRIES:
            raise ValueError(
                f"The workspace has more than {MOST_ENTRIES:,} files. Ignore some in .gitignore, or pass undo=False."
            )
        if ".gitignore" in listing:
            rules = rules.with_file(store.root / prefix)
        signature = hashlib.sha1(rules.digest + marshal.dumps(listing, 2), usedforsecurity=False).digest()
        if signature == signatures.get(prefix):
            waiting += [(child, rules) for child in children[prefix]]
            continue
        folders = {name for name, status in listing.items() if stat.S_ISDIR(status[0])}
        ignored = {name for name in listing if rules.covers(f"{root}/{prefix}{name}", name in folders)}
        changed[prefix] = _Folder(signature, listing, ignored)
        waiting += [(f"{prefix}{name}/", rules) for name in folders - ignored]
    return seen, changed


def _list(folder: str) -> dict[str, Status] | None:
    """None if the folder is gone or closed to us."""
    listing = {}
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                try:
                    found = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                listing[entry.name] = found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    except OSError:
        return None
    return listing


def _read(store: Store, changed: dict[str, _Folder], old: dict[str, Entries]) -> dict[str, FileVersion]:
    """The version of each entry of these folders, by path."""
    versions, unread, room = {}, [], MOST_SAVED_AT_ONCE
    for prefix, folder in changed.items():
        for name, status in folder.listing.items():
            was, version = old[prefix].get(name, (None, IGNORED))
            if name in folder.ignored:
                versions[prefix + name] = IGNORED
            elif status == was and version != IGNORED:
                versions[prefix + name] = version
            else:
                unread.append((status[1], prefix + name))
    for size, path in sorted(unread):
        versions[path] = read_version(store.root / path, store.save, room)
        room -= size
    return versions


def _compare(store: Store, prefix: str, old: Entries, new: Entries) -> Iterator[Difference]:
    for name in sorted(old.keys() | new.keys()):
        path = prefix + name
        (was, before), (status, after) = old.get(name, (None, ABSENT)), new.get(name, (None, ABSENT))
        if before == after:
            continue
        if after == IGNORED and before != ABSENT:
            after = read_version(store.root / path)
        elif before == IGNORED and (is_transient(path) if after == ABSENT else was in (status, None)):
            continue
        if after not in (before, IGNORED) and (before, after.kind) != (IGNORED, "folder"):
            yield Difference(path, before, after)


def _write(store: Store, prefix: str, folder: _Folder | None, entries: Entries, started: int) -> None:
    if folder is None:
        store.db.execute("DELETE FROM folders WHERE path = ?", (os.fsencode(prefix),))
        return
    fresh = {name for name, (status, version) in entries.items() if version != IGNORED and _is_fresh(status, started)}
    stored = {name: (None if name in fresh else status, str(version)) for name, (status, version) in entries.items()}
    row = os.fsencode(prefix), b"" if fresh else folder.signature, json.dumps(stored)
    store.db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", row)


def _is_fresh(status: Status, started: int) -> bool:
    """It changed within one tick of the file system's clock, so it could change again and keep its status."""
    return max(status[2:4]) > started - (_FINE_TICK if status[3] % _SECOND else _COARSE_TICK)
