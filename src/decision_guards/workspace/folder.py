"""``Workspace``: listing and undoing what an agent did to a folder."""

import os
from contextlib import suppress
from pathlib import Path

from decision_guards.evidence.disk import check_root
from decision_guards.workspace.history import FileChange, as_changes, standing
from decision_guards.workspace.recording import catch_up
from decision_guards.workspace.store import Store, has_store, roots
from decision_guards.workspace.undoing import Undo, undo


class Workspace:
    """The snapshots of a folder that was given to the guards as ``workspace=``.

    Example:
        >>> workspace = Workspace("project")
        >>> [change.path for change in workspace.changes("thread-1")]
        ['src/app.py']
        >>> done = workspace.undo("thread-1")
        >>> workspace.undo("thread-1", call_id=done.call_id)  # takes the undo back
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.root = Path(folder).expanduser().resolve()
        check_root(self.root)
        if not self.root.is_dir() and not has_store(self.root):
            raise ValueError(f"{self.root} is not a folder. Give the one that the agent had as workspace=.")

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def threads(self) -> list[str]:
        """The threads that have changed files here, the latest last."""
        if not has_store(self.root):
            return []
        query = "SELECT thread FROM calls JOIN changes ON call = calls.id GROUP BY thread ORDER BY max(calls.id)"
        with Store.open(self.root) as store:
            return [thread for (thread,) in store.db.execute(query)]

    def changes(self, thread_id: object, call_id: str | None = None) -> list[FileChange]:
        """What the agent changed in a thread, oldest first, from ``call_id`` on. What was undone is left out."""
        if not has_store(self.root):
            return []
        with Store.open(self.root) as store:
            _settle(store)
            return as_changes(standing(store, str(thread_id), call_id))

    def undo(self, thread_id: object, call_id: str | None = None, *, dry_run: bool = False) -> Undo:
        """Take back what the agent changed in a thread, or in ``call_id`` and the later calls.

        Contents, modes and links come back exactly. A file that somebody else has changed or made since stays as it
        is, and is listed in ``kept``. With ``dry_run``, nothing is changed, and the result says what would be.
        """
        if not has_store(self.root):
            return Undo()
        with Store.open(self.root) as store:
            _settle(store)
            done = undo(store, str(thread_id), call_id, dry_run)
            _settle(store)
            return done


def changes_of_thread(thread_id: str) -> dict[str, list[FileChange]]:
    """A thread's changes in each workspace that this user has snapshots of, by folder."""
    found = {str(root): Workspace(root).changes(thread_id) for root in list(roots())}
    return {root: changes for root, changes in found.items() if changes}


def _settle(store: Store) -> None:
    """Bring the record up to date if a call or an undo is open, which it also is if its process was killed."""
    if store.db.execute("SELECT 1 FROM calls WHERE running IS NOT NULL").fetchone():
        with suppress(ValueError):  # a workspace that has outgrown the limit can still be undone
            catch_up(store)
