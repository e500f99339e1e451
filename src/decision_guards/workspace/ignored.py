"""Ignored files that a call names, such as ``.env``. They are saved for that call alone.

Each is stored as a change whose two sides are the same, and that is put right when the call ends.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from decision_guards.evidence.paths import is_disposable
from decision_guards.workspace.ignoring import is_never_saved
from decision_guards.workspace.scanning import MOST_SAVED_AT_ONCE, Difference, entries_of
from decision_guards.workspace.store import Store
from decision_guards.workspace.versions import ABSENT, IGNORED, FileVersion, is_reached_directly, read_version

MOST_IN_A_FOLDER = 2000
"""A folder with more ignored files than this is not saved."""


def save_ignored(store: Store, changes: Sequence[str], mentions: Sequence[str]) -> Iterator[Difference]:
    """Save the ignored files at and under the paths that a call changes, and at those that it only mentions."""
    is_in_view, room = _view_of(store), MOST_SAVED_AT_ONCE
    found = [path for path in mentions if os.path.isfile(store.root / path)]  # noqa: PTH113 (a word may be too long)
    for named in changes:
        ignored = list(islice((p for p in _at_and_under(store, named) if not is_in_view(p)), MOST_IN_A_FOLDER + 1))
        found += ignored if len(ignored) <= MOST_IN_A_FOLDER else ()
    for path in dict.fromkeys(found):
        if not is_in_view(path) and not is_never_saved(path) and is_reached_directly(store.root, path):
            version = read_version(store.root / path, store.save, room)
            room -= (store.root / path).stat().st_size if version.kind == "file" else 0
            yield Difference(path, version, version)


def watched(store: Store) -> set[str]:
    """The ignored paths that running calls have saved."""
    query = "SELECT path FROM calls JOIN changes ON call = calls.id WHERE running IS NOT NULL AND before = after"
    return {os.fsdecode(path) for (path,) in store.db.execute(query)}


def changed_ignored(store: Store, call: int) -> Iterator[tuple[Difference, bool]]:
    """What became of the files that were saved for a call, and whether no other thread had named them too."""
    db, is_in_view = store.db, _view_of(store)
    rows = db.execute("SELECT path, before, certain FROM changes WHERE call = ? AND before = after", (call,)).fetchall()
    db.execute("DELETE FROM changes WHERE call = ? AND before = after", (call,))
    rivals = """
        UPDATE changes SET certain = 0 WHERE path = ? AND before = after AND call IN
        (SELECT id FROM calls WHERE running IS NOT NULL AND thread != (SELECT thread FROM calls WHERE id = ?))
    """
    for raw, text, is_certain in rows:
        path, before = os.fsdecode(raw), FileVersion.parse(text)
        after = read_version(store.root / path) if is_reached_directly(store.root, path) else ABSENT
        if after != before and not (before == ABSENT and is_in_view(path)):
            yield Difference(path, before, after), not db.execute(rivals, (raw, call)).rowcount and is_certain


def _view_of(store: Store) -> Callable[[str], bool]:
    """Tells whether the latest snapshot has a path."""
    entries = cache(lambda prefix: entries_of(store, prefix))

    def is_in_view(path: str) -> bool:
        cut = path.rfind("/") + 1
        return entries(path[:cut]).get(path[cut:], (None, IGNORED))[1] != IGNORED

    return is_in_view


def _at_and_under(store: Store, path: str) -> Iterator[str]:
    if os.path.islink(store.root / path) or not os.path.isdir(store.root / path):  # noqa: PTH112, PTH114
        yield path
    elif not is_never_saved(path) and not is_disposable(path):
        yield path
        for parent, folders, files in os.walk(store.root / path):
            prefix = parent[len(str(store.root)) + 1 :].replace(os.sep, "/")
            folders[:] = [name for name in folders if not is_never_saved(name)]
            yield from (f"{prefix}/{name}" for name in (*folders, *files))
