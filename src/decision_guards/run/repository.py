"""What is known of the git repository: the current branch, the stashes, and which uncommitted work is the user's."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from decision_guards.evidence import paths
from decision_guards.evidence.readings import Invocation
from decision_guards.evidence.work.git_status import status_in
from decision_guards.evidence.work.reports import branch_in
from decision_guards.run.changes import may_change_files
from decision_guards.run.files import KnownFiles
from decision_guards.run.sections import Result, Section, Setup
from decision_guards.run.tables import Tables

_MOST_STASHES = 20
_HOOK_FAILED = re.compile(r"(?i)\b(?:hook|pre-commit|pre-push|commit-msg)\b.*\b(?:fail|declin|exit|reject)|\.{5}Failed")


class Tree(NamedTuple):
    branch: str = ""
    known_in: int = -1
    """The user's turn in which all of their uncommitted files became known. Later changes are the agent's."""
    stash_applied: bool = False
    rewritten: bool = False
    """The agent has rebased or amended."""
    stashes: tuple[bool, ...] = ()
    """For each stash that the agent made, the latest first: whether it holds only the agent's own work."""
    thread: str = ""
    """The name that this thread's snapshots are stored under."""
    has_gap: bool = False
    """Some call may have changed files with no snapshot around it."""
    entered: str = ""
    """The folder of the latest ``cd``. A shell that lives on is still there."""
    refused: tuple[str, ...] = ()
    """``commit`` or ``push``, if the latest one failed."""
    took_stash: bool = False
    """The agent has applied a stash that it did not make, so what it seems to have written may be the user's."""


class _Uncommitted(NamedTuple):
    turn: int
    is_sure: bool = True
    """False for a file that the agent changed in an earlier turn, and that the user may have changed since."""


class Repository(Section):
    name = "repository"

    def __init__(self, tables: Tables, setup: Setup) -> None:
        super().__init__(tables, setup)
        self._tree = self.table("tree", Tree, 1)
        self._users = self.table("uncommitted", _Uncommitted, 200)
        self._files = KnownFiles(tables, setup)

    @property
    def tree(self) -> Tree:
        return self._tree.get("") or Tree()

    @property
    def users_files(self) -> list[str]:
        """The files that hold uncommitted work of the user's."""
        return [key for key, row in self._users.items() if row.is_sure]

    def is_known(self, turn: int) -> bool:
        """Any uncommitted change outside ``users_files`` is the agent's."""
        return self.tree.known_in == turn and not self._users.forgot

    def is_agents(self, key: str, turn: int) -> bool:
        """The file had no uncommitted change when this turn began."""
        return self.is_known(turn) and key not in self._users

    def note_uncommitted(self, users: Collection[str], unsure: Collection[str], turn: int) -> None:
        """Take these for all the files whose uncommitted changes are, or may be, the user's."""
        found = {self._files.key(file): file in users for file in (*unsure, *users)}
        for old in set(self._users) - found.keys():
            self._users.drop(old)
        for key, is_sure in found.items():
            self._users.put(key, _Uncommitted(turn, is_sure))
        self._update(self.tree._replace(known_in=turn))

    def call_ended(self, result: Result) -> None:
        if result.outcome == "refused":
            return
        if result.snapshot:
            self._update(self.tree._replace(thread=result.snapshot["thread"]))
        elif self.setup.workspace and may_change_files(result.action):
            self._update(self.tree._replace(has_gap=True))
        local = [command for command in result.action.commands if command.words[1:] and not command.remote]
        for command in local if self.setup.workspace else ():
            if command.words[0] == "cd":
                self._update(self.tree._replace(entered=paths.join(command.folder, command.words[-1])[:1000]))
        commands = [command for command in local if command.words[0] == "git"]
        if not commands or any(self._is_elsewhere(command) for command in commands):
            return
        done = {command.words[1] for command in commands}
        if result.outcome == "ok" and done.isdisjoint(("show", "stash")) and not self.is_known(result.turn):
            self._read_status(commands, result)
        tree = self.tree._replace(branch=branch_in(result.output) or _switched_to(commands, result) or self.tree.branch)
        if "rebase" in done or any("--amend" in command.words for command in commands):
            tree = tree._replace(rewritten=True)
        if steps := done & {"commit", "push"}:
            has_failed = result.outcome == "failed" or _HOOK_FAILED.search(result.output[-5000:])
            tree = tree._replace(refused=tuple(sorted(steps)) if has_failed else ())
        for command in commands:
            tree = self._after_stash(tree, command, result) if command.words[1] == "stash" else tree
        self._update(tree)

    def _update(self, tree: Tree) -> None:
        if tree != self.tree:
            self._tree.put("", tree)

    def _is_elsewhere(self, command: Invocation) -> bool:
        """It runs in a scratch repository."""
        return command.folder.startswith("/tmp") and self._files.key(command.folder).startswith("/")

    def _after_stash(self, tree: Tree, command: Invocation, result: Result) -> Tree:
        verb = stash_verb(command)
        if verb in ("push", "save"):
            if (result.outcome != "ok" and "Saved working" not in result.output) or "No local changes" in result.output:
                return tree
            takes_untracked = any(re.fullmatch(r"-\w*[ua]\w*|--all|--include-untracked", w) for w in command.words)
            is_own = self.is_known(result.turn) and not self._users and not takes_untracked
            named = [self._files.key(paths.join(command.folder, path)) for path in _stashed_paths(command)]
            is_own = is_own or (bool(named) and all(self._files.was_changed(k) and k not in self._users for k in named))
            is_own = is_own or (bool(command.folder) and self._files.is_own(self._files.key(command.folder)))
            return tree._replace(stashes=(is_own, *tree.stashes)[:_MOST_STASHES], stash_applied=False)
        number = stash_number(command) if verb in ("apply", "pop", "drop") else None
        if verb in ("apply", "pop", "branch") and (number is None or number >= len(tree.stashes)):
            tree = tree._replace(took_stash=True, known_in=-1)
        if verb == "apply" or (verb == "pop" and (result.outcome != "ok" or "CONFLICT" in result.output)):
            return tree._replace(stash_applied=number == 0)
        if verb in ("pop", "drop", "clear", "branch"):
            left = () if number is None else tree.stashes[:number] + tree.stashes[number + 1 :]
            return tree._replace(stashes=left, stash_applied=False)
        return tree

    def _read_status(self, commands: list[Invocation], result: Result) -> None:
        shows = [command for command in commands if command.words[1] in ("status", "diff")]
        if not shows or not all(map(_shows_the_tree, shows)):
            return
        status = next((command for command in shows if command.words[1] == "status"), None)
        changed, is_whole = status_in(result.output, status.words[2:] if status else ["--", "."])
        keys = list(map(self._files.key, changed))
        own = self._files.changed_among(keys).difference(self.users_files)
        users = [key for key in keys if key not in own]
        is_here = status is not None and (status.folder in ("", ".") or status.folder.startswith(("/", "~")))
        if is_whole and is_here and "|" not in str(result.args):
            self.note_uncommitted(users, (), result.turn)
        else:
            for key in users:
                self._users.put(key, _Uncommitted(result.turn))


def stash_verb(command: Invocation) -> str:
    """``git stash`` with no verb is a ``push``."""
    return next((word for word in command.words[2:3] if not word.startswith("-")), "push")


def _stashed_paths(command: Invocation) -> list[str]:
    """The paths that a ``git stash push`` is limited to."""
    words = command.words[2:] if stash_verb(command) == "push" else ()
    return [
        word for before, word in pairwise(words) if word[:1] != "-" and not re.fullmatch(r"-\w*m|--message", before)
    ]


def stash_number(command: Invocation) -> int | None:
    """Which stash a command means, counting from the latest. None if that cannot be told."""
    named = "".join(word for word in command.words[3:] if not word.startswith("-")) or "0"
    return int(found[1]) if (found := re.fullmatch(r"(?:stash@\{?)?(\d{1,4})\}?", named)) else None


def _shows_the_tree(command: Invocation) -> bool:
    """``git diff main`` shows commits too."""
    operands = [word for word in command.words[2:] if not word.startswith("-") and word != "HEAD"]
    return command.words[1] == "status" or all("." in w.strip(".") and ".." not in w for w in operands)


def _switched_to(commands: list[Invocation], result: Result) -> str | None:
    switches = [c.words for c in commands if c.words[1] in ("checkout", "switch") and "--" not in c.words]
    names = [word for words in switches[-1:] for word in words[2:] if not word.startswith("-")]
    return names[0] if names and result.outcome == "ok" and "." not in names[0] else None
