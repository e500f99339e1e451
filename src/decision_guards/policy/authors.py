"""Whose work a file on this machine holds. The snapshots and git say so, and the thread's actions where they cannot."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.disk import Disk
from decision_guards.evidence.git_state import GitState, Uncommitted
from decision_guards.policy.facts import Facts
from decision_guards.run.changes import is_by_product
from decision_guards.workspace.history import Revision, own_run, standing
from decision_guards.workspace.losses import users_contents
from decision_guards.workspace.recording import catch_up
from decision_guards.workspace.scanning import paths_in_view
from decision_guards.workspace.store import Store, has_store
from decision_guards.workspace.versions import ABSENT, read_version

Author: TypeAlias = Literal["agent", "user"] | None
"""``agent`` if nothing but the agent's work would be lost with it. None if that cannot be told."""
CLOCK_SLACK = 0.05


class Authors:
    """Made once for a call, by ``authors_of``."""

    def __init__(self, disk: Disk, facts: Facts) -> None:
        self.disk, self._journal = disk, facts.journal
        self._tree = facts.journal.repository.tree

    @property
    def has_changed_files(self) -> bool:
        """Whether the agent has changed anything in this thread."""
        return bool(self._revisions) or any(file.changed for _, file in self._journal.files.under("."))

    def of_changes(self, repository: GitState) -> dict[Path, Author] | None:
        """Whose the uncommitted changes of each tracked file are. None if git cannot say which there are."""
        if repository.uncommitted is None:
            return None
        return {path: self.of_change(path, state) for path, state in repository.uncommitted.items()}

    def of_change(self, path: Path, state: Uncommitted | None = None) -> Author:
        """Whose the difference from the last commit is. A file with no ``state`` is untracked."""
        if not path.is_relative_to(self.disk.root):
            return "user"
        name = path.relative_to(self.disk.root).as_posix()
        committed, staged = (state.committed, state.staged) if state else ("", "")
        run = own_run(self._revisions[name], read_version(path)) if name in self._revisions else []
        starts = (
            n for n, one in enumerate(run) if (one.before.digest == committed if committed else one.before == ABSENT)
        )
        if (start := next(starts, None)) is not None:
            written = {revision.after.digest for revision in run[: start + 1]}
            is_from_user = not self._users_contents.isdisjoint(written - {committed})
            is_from_user = is_from_user or (state is not None and self._tree.took_stash)
            return None if is_from_user or staged not in (committed, *written) else "agent"
        if not self._tree.has_gap:
            return "user"
        repository, key = self._journal.repository, self._journal.files.key(name)
        if key in repository.users_files or self.is_older_than_thread(name):
            return "user"
        is_main = self.disk.repository_of(name) is self.disk.repository()
        return "agent" if state and is_main and repository.is_agents(key, self._journal.turn) else None

    def of_files(self, names: Iterable[str]) -> Author:
        """Whose work would be lost with these files. What git has unchanged is nobody's loss."""
        found = set[Author]()
        for name in names:
            if not is_by_product(name) and not self.disk.has_copy(name):
                found.add(self._of_file(name))
        return "user" if "user" in found else None if None in found else "agent"

    def is_older_than_thread(self, name: str) -> bool:
        return bool(self._journal.began) and self.disk.is_older(name, self._journal.began - CLOCK_SLACK)

    def _of_file(self, name: str) -> Author:
        path, repository = self.disk.root / name, self.disk.repository_of(name)
        author = self.of_change(path, (repository.uncommitted or {}).get(path) if repository else None)
        if author != "user" or name in self._revisions or self.is_older_than_thread(name):
            return author
        return "user" if name in self._in_view else None  # nothing is known of who made an ignored file

    @cached_property
    def _revisions(self) -> Mapping[str, list[Revision]]:
        if self._tree.thread and has_store(self.disk.root):
            with suppress(OSError, ValueError), Store.open(self.disk.root) as store:
                return standing(store, self._tree.thread)
        return {}  # with no record, nothing passes for the agent's

    @cached_property
    def _users_contents(self) -> set[str]:
        """A file of the agent's that holds one of these is a moved or copied file of the user's."""
        return users_contents(self._revisions)

    @cached_property
    def _in_view(self) -> set[str]:
        if self._tree.thread:
            with suppress(OSError, ValueError), Store.open(self.disk.root) as store:
                catch_up(store)
                return paths_in_view(store)
        return set()


def authors_of(action: Action, facts: Facts) -> Authors | None:
    """None unless the workspace is on this machine."""
    return facts.once(_authors, action)


def _authors(action: Action, facts: Facts) -> Authors | None:
    return Authors(facts.disk, facts) if facts.disk else None


def note_uncommitted(action: Action, facts: Facts) -> None:
    """Tell the journal whose the uncommitted changes are: before a stash, and if there are no snapshots."""
    journal, authors = facts.journal, authors_of(action, facts)
    is_stash = any(command.words[:2] == ("git", "stash") for command in action.commands)
    tree = journal.repository.tree
    is_new_turn = tree.known_in != journal.turn and (tree.has_gap or not tree.thread)
    repository = authors.disk.repository() if authors and (is_stash or is_new_turn) else None
    if authors and repository and (changes := authors.of_changes(repository)) is not None:
        names = {Path(os.path.relpath(path, authors.disk.root)).as_posix(): who for path, who in changes.items()}
        others = [name for name, who in names.items() if who != "agent"]
        users = {n for n in others if names[n] == "user" or not journal.files.was_changed(journal.files.key(n))}
        journal.repository.note_uncommitted(users, others, journal.turn)
