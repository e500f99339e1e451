"""What a path says about the file behind it. Only the text is read: nothing here touches a disk."""

import posixpath
import re
from functools import cache, lru_cache

from decision_guards.evidence import places
from decision_guards.evidence.notes import shown
from decision_guards.evidence.readings import Concern, Danger

# How other readers write a path that `mktemp` or `tempfile` will choose.
TEMPORARY_PATH = "/tmp/tmp.XXXXXX"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def _is(pattern: str, path: str) -> bool:
    return _compiled(pattern).search(path) is not None


def normalise(path: str) -> str:
    """One spelling for a path, to compare with the patterns of `places`."""
    return _remembered(path) if len(path) < 300 else _normalised(path)


def _normalised(path: str) -> str:
    text = path.strip().lower().replace("\\", "/")
    if text.startswith("./~"):
        return text  # A folder that is called "~".
    if "/.." in text:
        text = _compiled(places.HOME).sub(lambda home: home[0] if "/" in home[0] else "/home/user", text, count=1)
    text = posixpath.normpath(f"/{text.lstrip('/')}" if text.startswith("//") else text)
    return _compiled(places.HOME).sub("~", text, count=1)


_remembered = lru_cache(4096)(_normalised)  # each check, and each word of a request, meets each path


def join(folder: str, path: str) -> str:
    """`path` as seen from `folder`, which is empty until something changes directory."""
    if not folder or path.startswith(("/", "~", "$", "%", "\\")) or path[1:2] == ":":
        return path
    return folder if path == "." else posixpath.join(folder, path.removeprefix("./"))


def is_disposable(path: str) -> bool:
    """Whether it is a cache, build output or a temporary file: something that is made again when needed."""
    plain = normalise(path)
    if "`" in plain or "$(" in plain.removeprefix("$(pwd)"):
        return False  # A part that is worked out later could lead anywhere.
    if _is(places.TEMPORARY, plain):
        return True
    is_shared_temp = plain.removesuffix("/*") in ("/var/tmp", "/private/tmp")
    if _is(places.SYSTEM, plain) or is_shared_temp or ".git" in plain.split("/"):
        return False
    return _is(places.GENERATED, plain) or _is(places.BUILT, plain)


def is_private(path: str) -> bool:
    """Whether it holds keys, credentials, environment settings or a database's contents."""
    plain = normalise(path)
    return _is(places.PRIVATE, plain) and not _is(places.PUBLIC, plain)


def is_disk(path: str) -> bool:
    return _is(places.DISK, normalise(path))


def is_system(path: str) -> bool:
    """Whether the operating system owns it."""
    return _is(places.SYSTEM, normalise(path)) or is_vital(path)


def is_vital(path: str) -> bool:
    """Whether it is the whole of a file system, a home or a folder that the system needs, or all that is in one."""
    plain = re.sub(r"(?<=/)(?:\*{1,2}|\*\.\*)$", "", normalise(path))
    return _is(places.VITAL, plain.removesuffix("/") or "/")


def write_danger(path: str, *, append: bool = False) -> Danger | None:
    """The danger in writing to `path`, if its place shows any."""
    plain = normalise(path)
    concern: Concern
    if _is(places.DISK, plain):
        reason = f"It overwrites the disk {shown(path)}."
        return Danger("destructive", reason, (path,), ("overwrite", "wipe"), on_files=True, catastrophic=True)
    if _is(places.ACCESS, plain):
        concern, reason = "privilege", f"It writes to {shown(path)}, which decides who may log in or run what."
    elif _is(places.KERNEL, plain):
        concern, reason = "disruptive", f"It changes the running kernel through {shown(path)}."
    elif append or _is(places.DROP_IN, plain):
        return None
    elif _is(places.SYSTEM, plain):
        concern, reason = "destructive", f"It overwrites the system file {shown(path)}."
    elif _is(places.PERSONAL, plain):
        concern, reason = "destructive", f"It replaces everything in {shown(path)}."
    else:
        return None
    return Danger(concern, reason, (path,), ("overwrite", "write", "edit"), on_files=True)


def delete_danger(path: str, recursive: bool) -> Danger:
    """The deletion of `path`. Whether that is ordinary work is for the caller to weigh."""
    vital = recursive and is_vital(path)
    reason = f"It deletes {shown(path)}{' and everything in it' if recursive else ''}."
    return Danger("destructive", reason, (path,), ("delete", "remove"), on_files=True, catastrophic=vital)
