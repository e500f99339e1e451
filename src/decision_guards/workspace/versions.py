"""What stands at a path at one moment, and reading that from the disk."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast

from decision_guards.evidence.open_files import read_file

LARGEST_FILE = 50_000_000

Kind: TypeAlias = Literal["absent", "file", "link", "folder", "ignored", "large", "unreadable", "pruned"]
_WHY_UNSAVED = {
    "ignored": "it is ignored, or came from outside the workspace",
    "large": "it is over the size limit",
    "unreadable": "it could not be read",
    "pruned": "its copy was pruned for age or size",
}


class FileVersion(NamedTuple):
    """A file with its mode and content, a link with its target, a folder, nothing, or something that has no copy."""

    kind: Kind
    mode: int = 0
    digest: str = ""
    """Git's name for the content, so that a repository can be asked whether it has a copy.

    For a ``pruned`` version, it is the kind that it had.
    """

    def __str__(self) -> str:
        return f"{self.kind} {self.mode:o} {self.digest}"

    @classmethod
    def parse(cls, text: str) -> "FileVersion":
        kind, mode, digest = text.split(" ")
        return cls(cast(Kind, kind), int(mode, 8), digest)

    @property
    def why_unsaved(self) -> str | None:
        """None if it can be brought back."""
        return _WHY_UNSAVED.get(self.kind)


ABSENT, IGNORED = FileVersion("absent"), FileVersion("ignored")


def read_version(
    path: Path, save: Callable[[str, bytes], None] | None = None, largest: int = LARGEST_FILE
) -> FileVersion:
    """What is at the path. A link is not followed. ``save`` is given the digest and the content."""
    try:
        found = path.lstat()
        mode = stat.S_IMODE(found.st_mode)
        if stat.S_ISDIR(found.st_mode):
            return FileVersion("folder", mode)
        if stat.S_ISLNK(found.st_mode):
            version, content = FileVersion("link"), os.readlink(os.fsencode(path))  # noqa: PTH115 (it must stay as written)
        elif not stat.S_ISREG(found.st_mode):
            return IGNORED
        elif found.st_size > min(largest, LARGEST_FILE):
            return FileVersion("large", mode, f"{found.st_size}-{found.st_mtime_ns}")
        else:
            version, content = FileVersion("file", mode), read_file(path, LARGEST_FILE)
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError:
        return FileVersion("unreadable")
    digest = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
    if save:
        save(digest, content)
    return version._replace(digest=digest)


def is_reached_directly(root: Path, path: str) -> bool:
    """No link lies on the way from the root to the path's folder."""
    folder = (root / path).parent
    return Path(os.path.realpath(folder)) == folder
