"""A look at the workspace on this machine. It only reads, within bounds, and runs nothing of the repository's."""

import glob
import os
import re
import stat
import subprocess
from functools import cached_property
from itertools import islice
from pathlib import Path

_MOST_FILES = 2000
_LONGEST_FILE = 1_000_000
_GIT_SECONDS = 3
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")


class Disk:
    """Paths are taken from the workspace. Whatever lies outside it, or cannot be read, is unknown."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def at(cls, workspace: str | None) -> "Disk | None":
        """None unless the workspace is a folder on this machine."""
        return cls(Path(workspace).resolve()) if workspace and os.path.isdir(workspace) else None  # noqa: PTH112

    def name_of(self, path: str) -> str | None:
        """The path from the workspace, if it lies there."""
        if re.match(r"[~$%]|\w:", path) or "\0" in path or len(path) > 1000:
            return None
        whole = Path(os.path.realpath(self.root / path))
        return whole.relative_to(self.root).as_posix() if whole.is_relative_to(self.root) else None

    def is_folder(self, path: str) -> bool:
        return (found := self._stat(path)) is not None and stat.S_ISDIR(found.st_mode)

    def exists(self, path: str) -> bool:
        return self._stat(path) is not None

    def size(self, path: str) -> int:
        """The bytes of a regular file, or else 0."""
        return found.st_size if (found := self._stat(path)) and stat.S_ISREG(found.st_mode) else 0

    def text(self, path: str) -> str | None:
        """The start of a regular file."""
        if not self.size(path):  # opening a pipe would wait for ever
            return None
        try:
            with (self.root / path).open("rb") as file:
                return file.read(_LONGEST_FILE).decode(errors="replace")
        except OSError:
            return None

    def older_file(self, path: str, than: float) -> str | None:
        """A file at or under a path or a pattern that was there before this time, and has not been touched since."""
        matches = islice(glob.iglob(path, root_dir=self.root), _MOST_FILES) if self.name_of(path) else ()  # noqa: PTH207
        walks = ([match] if not self.is_folder(match) else self._files_under(match) for match in matches)
        for name in islice((name for walk in walks for name in walk), _MOST_FILES):
            if (found := self._stat(name)) and max(found.st_mtime, found.st_ctime) < than:
                return self.name_of(name)
        return None

    @cached_property
    def uncommitted(self) -> list[str] | None:
        """The tracked files with changes that git has no copy of. None if git cannot say."""
        # Git would run a repository's filters to compare a file, so each one is switched off.
        filters = self._git("config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        off = [word for name in filters.split("\0") if name for word in ("-c", f"{name}=")]
        names = self._git(*off, "status", "--porcelain", "-z", "-uno", "--no-renames", "--ignore-submodules", ".")
        prefix = (self._git("rev-parse", "--show-prefix") or "").strip() if names else ""
        return None if names is None else [line[3:].removeprefix(prefix) for line in names.split("\0") if line]

    def has_copy(self, path: str) -> bool:
        """Git could bring the file back as it is."""
        name = self.name_of(path)
        return bool(
            name and self._git("--literal-pathspecs", "ls-files", "--", name) and name not in (self.uncommitted or ())
        )

    def would_be_tracked(self, path: str) -> bool:
        """The file is in a repository, and not ignored."""
        name = self.name_of(path)
        return bool(name and self._git("rev-parse", "--git-dir") and not self._git("check-ignore", "--", name))

    @cached_property
    def branch(self) -> str | None:
        return (self._git("symbolic-ref", "--short", "-q", "HEAD") or "").strip() or None

    def _files_under(self, folder: str) -> "map[str]":
        walk = islice(os.walk(self.root / folder), _MOST_FILES)
        return map(str, (Path(parent, name) for parent, _, names in walk for name in names))

    def _stat(self, path: str) -> os.stat_result | None:
        try:
            return None if (name := self.name_of(path)) is None else (self.root / name).stat()
        except OSError:
            return None

    def _git(self, *words: str) -> str | None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                [*_GIT, *words], cwd=self.root, env=environment, capture_output=True, timeout=_GIT_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout.decode(errors="replace")
