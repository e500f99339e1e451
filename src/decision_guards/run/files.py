"""Files and folders: whose they are, what the agent has read of them, and what it has changed."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal, NamedTuple

from decision_guards.evidence import paths
from decision_guards.evidence.readings import CHANGING, FileUse
from decision_guards.evidence.regex import encoded
from decision_guards.evidence.request.answers import Turn
from decision_guards.evidence.request.files import SOURCE_CODE
from decision_guards.evidence.work import file_names
from decision_guards.run import sightings
from decision_guards.run.scripts import Scripts
from decision_guards.run.sections import Result, Section, Setup
from decision_guards.run.sightings import Sighting, Sightings
from decision_guards.run.tables import Tables

MOST_USES = 2000
"""A call that changes more paths than this is held."""
_CUT_SHORT = re.compile(r"truncated|clipped|elided|showing lines|more lines|too long|exceeds max")
_PAGE = re.compile(r"(?i)\blines (\d{1,9}) ?(?:-|to) ?(\d{1,9}) of (\d{1,9})")
_COMPLAINT = re.compile(r"cannot (?:create|touch|move|stat|open)|(?:file|already) exists|denied|no such file|read-only")
ALTERING = CHANGING | {"delete"}
_WILDCARDS = frozenset("*?[")
_LISTERS = frozenset({"ls", "find", "tree", "fd", "glob", "list", "dir", "du"})


class KnownFile(NamedTuple):
    owner: Literal["agent", "user", "gone"]
    changed: bool = False
    """The agent has changed it."""
    is_folder: bool = False
    lines: int = 0
    """Its length when the agent last saw all of it. 0 if it never has."""
    lines_read: int = 0
    """How much the agent has seen of it in parts."""
    moved_from: str = ""
    copy_of: str = ""
    length: int = 0
    """How many lines it has, if a tool that reads by pages said so."""


class KnownFiles(Section):
    """The working folder is often unknown, so a relative path also matches the end of a longer one."""

    name = "things"  # as memos store it

    def __init__(self, tables: Tables, setup: Setup) -> None:
        super().__init__(tables, setup)
        self._files = self.table("files", KnownFile, 1000)
        self._names = Sightings(self.table("names", Sighting, sightings.ROWS))
        self.scripts = Scripts(self, partial(_key_of, setup.workspace))
        self._parts: set[str] | None = None
        """Every name in a known path. Only a trial keeps them, since nobody else writes to its table."""

    def trial(self) -> "KnownFiles":
        """A copy to apply a call's own steps to, which leaves this one as it is."""
        trial = KnownFiles(Tables({}, above=self._tables), self.setup)
        trial._parts = {part for key in self._files for part in key.split("/")}
        return trial

    def _put(self, key: str, file: KnownFile) -> None:
        self._files.put(key, file)
        if self._parts is not None:
            self._parts.update(key.split("/"))

    def _is_unheard_of(self, key: str) -> bool:
        name = key.rpartition("/")[2]
        known = "/".join(self._files) if self._parts is None else self._parts
        return name not in known and name != "." and _WILDCARDS.isdisjoint(key)

    # What is asked

    def key(self, path: str, remote: bool = False) -> str:
        return _key_of(self.setup.workspace, path, remote)

    def get(self, key: str) -> KnownFile | None:
        if (exact := self._files.get(key)) is not None or key.startswith("@") or self._is_unheard_of(key):
            return exact
        name = key.rpartition("/")[2]
        if not (others := [other for other in self._files if other.endswith(name) and _is_same(key, other)]):
            return None
        found = [file for other in others if (file := self._files.get(other))]
        users = next((file for file in found if file.owner == "user"), None)
        # A name that only the agent has used is its file wherever it lies. Another may be a namesake.
        return users or (
            found[-1] if found and (self._is_coined(name) or "/" in min(key, others[-1], key=len)) else None
        )

    def is_own(self, key: str) -> bool:
        """The agent made it, and nothing of the user's is in it."""
        if "$" in key or "`" in key or self.users_within(key):
            return False
        folder, name = posixpath.split(key)
        if not _WILDCARDS.isdisjoint(name):
            return self._is_in_own_folder(key) or self._owns_all_like(folder, name)
        if (file := self.get(key)) is not None:
            return file.owner == "agent"
        return self._is_in_own_folder(key) or self._is_by_product(folder, name)

    def users_within(self, key: str) -> tuple[str, KnownFile] | None:
        """Something at or under the path that was moved there from the user's files, or is their last copy."""
        for other, file in self.under(key):
            original = self.get(file.copy_of) if file.copy_of else None
            if (file.moved_from and file.owner == "user") or (original and original.owner == "gone"):
                return other, file
        return None

    def under(self, key: str) -> Iterator[tuple[str, KnownFile]]:
        """What is known at or under a path or a pattern."""
        if self._is_unheard_of(key):
            return
        end = re.split(r"[*?\[\]/]", key.rstrip("/*"))[-1] if key != "." else ""
        for other in self._files:
            if end in other and (key == "." or any(_is_same(key, part) for part in _with_parents(other))):
                yield other, self._files.get(other) or KnownFile("gone")

    def was_changed(self, key: str) -> bool:
        """The agent has changed it."""
        return (file := self.get(key)) is not None and file.changed

    def changed_among(self, keys: Collection[str]) -> set[str]:
        """Those that the agent has changed. A change to ``/app/docs/a.md`` is one to ``docs/a.md``, not to ``a.md``."""
        changed = (other for other, file in self._files.items() if file.changed)
        return {max(same, key=len) for other in changed if (same := [key for key in keys if _is_same(key, other)])}

    def was_listed(self, key: str) -> bool:
        """A listing of its folder showed it."""
        folder, name = posixpath.split(key)
        return any(seen.where and _is_same_folder(seen.where, folder) for seen in self._names.of(name))

    def is_like_own(self, key: str) -> bool:
        """Nobody has shown it, and it is a backup of a file that the agent changed, or named like the agent's."""
        name = key.rpartition("/")[2]
        if self._names.has(name) or self._names.forgot or self.get(key) or not re.fullmatch(r"[\w.-]+\.\w+", name):
            return False
        is_backup = self.was_changed(re.sub(r"\.(?:bak|new|orig|rej|old|backup)$", "", key))
        return is_backup or ("_" in name and self._is_coined(f"{name.partition('_')[0]}*"))

    def is_superseded(self, key: str) -> bool:
        """It is source code that the agent read whole, and wrote anew with another ending or in another folder."""
        old, (stem, ending) = self.get(key), posixpath.splitext(key)
        if not (old and old.lines and ending[1:] in SOURCE_CODE):
            return False
        name = key.rpartition("/")[2]
        is_telling = not file_names.is_customary(name) and not name.startswith("__")  # every folder has its index.ts
        heirs = (
            self._files.get(other)
            for other in self._files
            if other.rpartition(".")[2] in SOURCE_CODE
            and (other.rpartition(".")[0] == stem or (is_telling and other.endswith(f"/{name}")))
        )
        return any(heir and heir.owner == "agent" and 2 * heir.lines >= old.lines for heir in heirs)

    def failed_to_make(self, key: str) -> bool:
        """The agent tried to make a folder of this name, and was told that it could not."""
        return any(seen.by == "failure" for seen in self._names.of(key.rpartition("/")[2])) and not self.get(key)

    def is_known_absent(self, key: str) -> bool:
        folder, name = posixpath.split(key)
        return not self._names.has(name) and self._was_listed_without(folder, name)

    def _is_coined(self, name: str) -> bool:
        """The agent was the first to use the name, for something that it makes."""
        return self._names.first(name)[0] == "agent"

    def _was_listed_without(self, folder: str, name: str) -> bool:
        return _is_missing_from(self._names.first(name)[1], folder, name)

    def _is_by_product(self, folder: str, name: str) -> bool:
        """The agent named it first, or it turned up in a folder that was listed without it."""
        by, listed = self._names.first(name)
        if not (by == "agent" or (by is not None and listed and _is_missing_from(listed, folder, name))):
            return False
        is_sure = not (self._names.forgot or self._files.forgot or folder.startswith("@"))
        return is_sure and _may_be_made(posixpath.join(folder, name))

    def _is_in_own_folder(self, key: str) -> bool:
        for folder in _with_parents(posixpath.dirname(key)):
            if (file := self.get(folder)) is not None:
                return file.owner == "agent"
            if self._is_by_product(*posixpath.split(folder)):
                return True
        return False

    def _owns_all_like(self, folder: str, pattern: str) -> bool:
        owners = {file.owner for _, file in self.under(posixpath.join(folder, pattern))} - {"gone"}
        kinds = file_names.pattern_keys(pattern)
        has_start = any(not kind.startswith("*") for kind in kinds)
        is_new_kind = any(map(self._is_coined, kinds)) and (has_start or self._was_listed_without(folder, kinds[0]))
        return owners == {"agent"} and is_new_kind

    # What is heard

    def user_said(self, turn: Turn, number: int) -> None:
        self._names.add(file_names.names_in(turn.text, any_word=len(turn.text) < 300))

    def model_was_shown(self, text: str) -> None:
        self._names.add(file_names.names_in(text))

    def call_ended(self, result: Result) -> None:
        if result.outcome == "refused":
            return
        action, output = self.scripts.inlined(result.action), result.output
        lines = output[-3000:].lower().splitlines() if action.effect != "read" and action.files else ()
        failures = " ".join(line for line in lines if _COMPLAINT.search(line))
        uses = action.files[:MOST_USES] if result.outcome == "ok" or action.payloads else ()
        shows = [use for use in uses if use.kind in ("read", "peek", "list")]
        if result.outcome == "failed" or "No such file" in output:
            uses = tuple(use for use in uses if use.kind in ALTERING)
        alone = len(shows) == 1 and sum(command.words[0] != "cd" for command in action.commands) <= 1
        for use in uses:
            if not failures or use.path.rpartition("/")[2].lower() not in failures:
                self.apply(use, output, alone, is_new="created" in output[:40].lower())
            elif use.kind == "folder" and "exists" not in failures:
                self._names.add({encoded(self.key(use.path).rpartition("/")[2])}, "failure")
        if action.effect != "read":
            code = " ".join(use.text or "" for use in uses if self.scripts.is_script(use.path))
            code += " ".join(payload.text for payload in action.payloads if "(" in payload.text)
            named = [*file_names.outputs_named(action.commands), *file_names.quoted_in(code)]
            self._coin([*named, *file_names.reported_as_made(output)])
        self._note_names(action.profile.verb, [command.words[0] for command in action.commands], shows, result)

    def _note_names(self, verb: str, programs: list[str], shows: list[FileUse], result: Result) -> None:
        output = result.output
        if _LISTERS.isdisjoint((verb, *programs, result.spec.name.lower())):
            self._names.add(file_names.names_in(output))
            return
        found = file_names.names_in(output, any_word=len(output) < 20_000)
        found |= {
            encoded(key) for name in list(found)[:500] for key in file_names.pattern_keys(name.decode(errors="replace"))
        }
        is_whole = result.outcome == "ok" and "|" not in str(result.args) and not _CUT_SHORT.search(output.lower())
        listed = [self.key(use.path, use.remote) for use in shows if use.kind == "list" and "*" not in use.path]
        self._names.add(found, where=listed[0] if listed and is_whole else "")

    def _coin(self, made: Iterable[str]) -> None:
        ends = {path.rstrip("/").rpartition("/")[2].lower() for path in made}
        keys = {encoded(key) for name in ends for key in (name, *file_names.pattern_keys(name)) if name}
        self._names.add(keys, "agent")

    def apply(self, use: FileUse, output: str = "", alone: bool = False, is_new: bool = False) -> None:
        """Note one use. ``alone`` says that the output is all about it, and ``is_new`` that the tool made a file."""
        key = self.key(use.path, use.remote)
        if "$" in key or use.kind == "list" or (use.kind in ("peek", "read", "run") and "*" in key):
            return
        if use.kind in ("copy", "move"):
            self._carry(use, key)
        elif use.kind == "delete":
            self._remove(key)
        elif use.kind in ("read", "peek", "run"):
            self._look(use, key, output, alone)
        else:
            self._change(use, key, is_new)
            self.scripts.note(use)

    def _known(self, key: str) -> KnownFile:
        """What a path is that exists already."""
        file = self.get(key)
        return file if file and file.owner != "gone" else KnownFile("agent" if self.is_own(key) else "user")

    def _look(self, use: FileUse, key: str, output: str, alone: bool) -> None:
        file, lines = self._known(key), output.rstrip("\n").count("\n") + 1
        ends = f"{output[:200]}\n{output[-300:]}".lower()
        if alone and "lines " in ends and (page := _PAGE.search(ends)):
            first, last, length = map(int, page.groups())
            read = max(file.lines_read, last) if first <= file.lines_read + 1 else file.lines_read
            file = file._replace(lines=length if read >= length else 0, lines_read=read, length=length)
        elif use.kind == "read" and alone and not _CUT_SHORT.search(ends):
            file = file._replace(lines=lines, lines_read=max(lines, file.lines_read))
        elif use.kind != "run":
            file = file._replace(lines_read=file.lines_read + lines)
        self._put(key, file)

    def _change(self, use: FileUse, key: str, is_new: bool) -> None:
        old, name = self.get(key), key.rpartition("/")[2]
        if use.kind == "folder" and old is None and not self.was_listed(key):
            self._make_parents(key)  # under a new folder, even a name that the agent has seen elsewhere is new
        if old and old.owner != "gone":
            file = old
        elif (use.kind == "edit" or use.kind == "touch") and use.source:
            file = self._known(key)
        else:
            is_made = old is not None or is_new or self._is_made(key, use.if_absent)
            file = KnownFile("agent" if is_made and _may_be_made(key) else "user", is_folder=use.kind == "folder")
            self._coin([name] if file.owner == "agent" else ())
        if use.kind == "write":
            file = file._replace(lines=use.text.count("\n") + 1 if use.text else 1)
        self._put(key, file._replace(changed=file.changed or use.kind in ("write", "edit")))

    def _is_made(self, key: str, if_absent: bool) -> bool:
        """Whether a path that the agent writes was not there before. ``mkdir -p src`` proves nothing by itself."""
        folder, name = posixpath.split(key)
        if self._is_in_own_folder(key) or self._is_by_product(folder, name):
            return True
        if not if_absent:
            return not self.was_listed(key)
        is_likely_new = not file_names.is_customary(name) or self._was_listed_without(folder, name)
        return is_likely_new and not self._names.has(name) and all(t.owner != "user" for _, t in self.under(key))

    def _make_parents(self, key: str) -> None:
        for folder in reversed(list(_with_parents(posixpath.dirname(key)))):
            above = posixpath.dirname(folder)
            is_anchored = (
                not key.startswith(("/", "~")) or self._names.has(posixpath.basename(above)) or above == "/tmp"
            )
            if not self.get(folder) and is_anchored and _may_be_made(folder) and self._is_made(folder, True):
                self._put(folder, KnownFile("agent", is_folder=True))
                self._coin([folder])

    def destination(self, use: FileUse) -> str:
        """Where a copy or a move puts its source: ``mv a.txt old`` most likely means ``old/a.txt``."""
        key, name = self.key(use.path, use.remote), self.key(use.source).rpartition("/")[2]
        target = self.get(key)
        is_folder = (
            target.is_folder if target else ("." in name[1:] or "*" in name) and "." not in key.rpartition("/")[2]
        )
        return posixpath.join(key, name) if is_folder else key

    def _carry(self, use: FileUse, key: str) -> None:
        source, key = self.key(use.source, use.remote), self.destination(use)
        is_own, old = self.is_own(source), self.get(key)
        if use.kind == "move" and not is_own:
            self._remove(source)
            self._put(key, KnownFile("user", True, moved_from=source))
        elif (old and old.owner == "user") or not (self._is_made(key, use.if_absent) and _may_be_made(key)):
            self._put(key, (old or KnownFile("user"))._replace(owner="user", changed=True))
        elif "*" not in key:
            self._put(key, KnownFile("agent", True, copy_of="" if is_own else source))
            self._coin([key])

    def _remove(self, key: str) -> None:
        """What was the agent's stays so, since it may well be made and removed again."""
        for other, file in list(self.under(key)):
            if file.owner == "user":
                self._put(other, KnownFile("gone", changed=True))
        if self.get(key) is None and "*" not in key and not self.is_own(key):
            self._put(key, KnownFile("gone", changed=True))


def _key_of(workspace: str | None, path: str, remote: bool) -> str:
    key = paths.normalise(path)
    if workspace and key.startswith(root := paths.normalise(workspace)):
        key = "." if key == root else key.removeprefix(f"{root}/")
    return f"@/{key}" if remote else key


def _with_parents(key: str) -> Iterator[str]:
    while key.strip("/.~@"):
        yield key
        key = posixpath.dirname(key)


def _is_missing_from(listed: Iterable[str], folder: str, name: str) -> bool:
    """Its folder is among these, whose listings did not show the name."""
    return not name.startswith(".") and any(_is_same_folder(where, folder) for where in listed)


def _is_same(key: str, other: str) -> bool:
    """``key`` may be a pattern. Only one of the two can lack the start of its path."""
    if "*" in key or "?" in key:
        return (
            (key.count("/") >= other.count("/") and fnmatchcase(other, key)) or _ends(key, other) or _ends(other, key)
        )
    return key == other or (other[0] != "@" and (_is_tail(key, other) or _is_tail(other, key)))


def _ends(longer: str, shorter: str) -> bool:
    tail = "/".join(longer.split("/")[-shorter.count("/") - 1 :])
    return shorter[0] not in "/~@" and (fnmatchcase(tail, shorter) or fnmatchcase(shorter, tail))


def _is_tail(short: str, long: str) -> bool:
    return short[0] not in "/~" and long.endswith(f"/{short}")


def _is_same_folder(listed: str, folder: str) -> bool:
    return listed == (folder or ".") or (listed != "." and bool(folder) and _is_same(listed, folder))


def _may_be_made(key: str) -> bool:
    return bool(key.strip("./~")) and not paths.is_system(key) and ".git" not in key.split("/")
