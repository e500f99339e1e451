"""A look at the workspace on this machine. It only reads, within bounds, and runs nothing of the repository's."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from decision_guards.evidence.git_state import GitState
from decision_guards.evidence.open_files import read_file

MOST_FILES = 20_000
"""A folder or a pattern with more files than this counts as unknown."""
_LONGEST_FILE = 5_000_000
_NOT_A_PLAIN_PATH = re.compile(r"^[~%]|^\w:|[$`\0\ud800-\udc7f\udd00-\udfff]")


def check_root(root: Path) -> None:
    """Refuse a folder that holds all of a user's files, or all of a machine's."""
    if root == root.parent or Path.home().resolve().is_relative_to(root):
        raise ValueError(
            f"{root} is a home folder, or holds one, and is too much to snapshot. "
            "Name the project's folder as the workspace, or pass undo=False."
        )


class Disk:
    """Paths are taken from the workspace. Whatever lies outside it, or cannot be read, is unknown."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._repositories: dict[Path, GitState | None] = {}

    @classmethod
    def at(cls, workspace: str | None) -> "Disk | None":
        """None unless the workspace is a folder on this machine."""
        folder = workspace and os.path.expanduser(workspace)  # noqa: PTH111
        return cls(Path(folder).resolve()) if folder and os.path.isdir(folder) else None  # noqa: PTH112

    def locate(self, path: str, follow: bool = True) -> Path | None:
        """Where a path leads, through any links. Without ``follow``, a link at its end stands for itself."""
        path = os.path.expanduser(path) if path.startswith("~/") else path  # noqa: PTH111
        if _NOT_A_PLAIN_PATH.search(path) or len(path) > 1000:
            return None
        whole = self.root / path
        if follow or path.endswith(("/", "/.")) or whole.name in ("", ".."):
            return Path(os.path.realpath(whole))
        return Path(os.path.realpath(whole.parent), whole.name)

    def name_of(self, path: str, follow: bool = True) -> str | None:
        """The path from the workspace, if it leads there."""
        whole = self.locate(path, follow)
        return whole.relative_to(self.root).as_posix() if whole and whole.is_relative_to(self.root) else None

    def shown_as(self, path: Path) -> str:
        """An absolute path as it is written from the workspace, also if it lies outside."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def is_folder(self, path: str) -> bool:
        return (found := self._stat(path)) is not None and stat.S_ISDIR(found.st_mode)

    def exists(self, path: str) -> bool:
        return self._stat(path) is not None

    def size(self, path: str) -> int:
        """The bytes of a regular file, or else 0."""
        return found.st_size if (found := self._stat(path)) and stat.S_ISREG(found.st_mode) else 0

    def text(self, path: str) -> str | None:
        """The first 5 MB of a regular file."""
        if not self.size(path):  # opening a pipe would wait for ever
            return None
        try:
            return read_file((self.root / path).resolve(), _LONGEST_FILE).decode(errors="replace")
        except OSError:
            return None

    def matches(self, pattern: str) -> list[str]:
        """The paths that a shell would make of a word."""
        if not glob.has_magic(pattern) or self.name_of(pattern) is None or self.exists(pattern):
            return [pattern]
        return list(islice(glob.iglob(pattern, root_dir=self.root), MOST_FILES + 1))  # noqa: PTH207

    def files_at(self, pattern: str) -> list[str] | None:
        """The files and links that deleting a path or a pattern would remove. None if that cannot be told."""
        names = [self.name_of(match, follow=False) for match in self.matches(pattern)]
        files = list(islice((file for name in names if name for file in self._files_under(name)), MOST_FILES + 1))
        return files if all(names) and max(len(names), len(files)) <= MOST_FILES else None

    def is_older(self, path: str, than: float) -> bool:
        """The file was there before this time, and has not been touched since."""
        return (found := self._stat(path)) is not None and max(found.st_mtime, found.st_ctime) < than

    def repository(self, folder: str = ".") -> GitState | None:
        """The repository that a git command in this folder would act on."""
        whole = self.locate(folder or ".")
        return self._repository_at(whole) if whole and os.path.isdir(whole) else None  # noqa: PTH112

    def repository_of(self, name: str) -> GitState | None:
        """The repository that a file of the workspace belongs to, whether or not the file exists."""
        return self._repository_at((self.root / name).parent)

    def has_copy(self, name: str) -> bool:
        """Git could bring the file back as it is."""
        return (repository := self.repository_of(name)) is not None and repository.has_unchanged(self.root / name)

    def would_be_tracked(self, path: str) -> bool | None:
        """Whether git would take the file in. None if it lies in no repository."""
        name = self.name_of(path)
        repository = self.repository_of(name) if name else None
        return not repository.ignores(self.root / name) if repository and name else None

    @property
    def branch(self) -> str | None:
        return repository.branch if (repository := self.repository()) else None

    def _repository_at(self, folder: Path) -> GitState | None:
        if folder not in self._repositories:
            if os.path.lexists(folder / ".git"):
                self._repositories[folder] = GitState(folder)
            else:
                self._repositories[folder] = None if folder == folder.parent else self._repository_at(folder.parent)
        return self._repositories[folder]

    def _files_under(self, name: str) -> Iterator[str]:
        try:
            is_folder = stat.S_ISDIR((self.root / name).lstat().st_mode)
            children = os.listdir(self.root / name) if is_folder else None  # noqa: PTH208
        except PermissionError:
            children = None
        except OSError:
            return
        if children is None:
            yield name
        for child in children or ():
            yield from self._files_under(child if name == "." else f"{name}/{child}")

    def _stat(self, path: str) -> os.stat_result | None:
        try:
            return None if (name := self.name_of(path)) is None else (self.root / name).stat()
        except OSError:
            return None
