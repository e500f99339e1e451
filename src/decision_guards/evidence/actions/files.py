"""What a file tool does with its paths: reads, lists, writes, edits, copies or moves them, or applies a patch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from decision_guards.evidence.actions.arguments import Argument, texts_of
from decision_guards.evidence.actions.profiles import Profile
from decision_guards.evidence.readings import FileUse, Use
from decision_guards.evidence.words import wordset

# By the last word of an argument's name.
PATH_KEYS = wordset("path filepath file filename dir directory folder destination dest dst")
_CONTENT_KEYS = wordset("content text file data body code source")
_PART_KEYS = wordset("offset limit start end line range head tail max page")

FOLDER_NOUNS = wordset("dir directory folder tree path")
FILE_NOUNS = FOLDER_NOUNS | wordset("file fs filesystem editor")
_FILE_VERBS = wordset("rm rmdir mv cp mkdir touch unlink")
_TRANSFERS: dict[str, Use] = {"move": "move", "mv": "move", "rename": "move", "copy": "copy", "cp": "copy"}
_IN_PART = wordset("append insert add edit patch replace")
_PATCHED = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?((?:(?!\*\*\* \w+ File: ).*\n?)*+)", re.M)
_PATCH_KINDS: dict[str, Use] = {"Add": "write", "Update": "edit", "Delete": "delete"}
_DIFF_HEADER = re.compile(r"^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ (?:b/)?([^\t\r\n]+).*\n(?=@@)", re.M)


def paths_of(profile: Profile, leaves: Sequence[Argument]) -> tuple[str, ...]:
    """The local paths among the arguments."""
    named = [leaf for leaf in leaves if leaf.key in PATH_KEYS and not _is_content(leaf)]
    if profile.nouns.isdisjoint(FILE_NOUNS) and profile.verb not in _FILE_VERBS:  # a flight has a destination too
        named = [one for one in named if not one.key.startswith(("des", "dst")) or re.search(r"/|\.\w", str(one.value))]
    elif not named:
        named = [leaf for leaf in leaves if leaf.key in ("name", "target", "pattern")]
    return tuple(path for leaf in named for path in texts_of(leaf.value) if path and "://" not in path)


def looks_of(profile: Profile, leaves: Sequence[Argument]) -> tuple[FileUse, ...]:
    """The uses of a tool that only reads."""
    if profile.verb in ("list", "ls"):
        kind: Use = "list"
    elif profile.verb in ("read", "view", "cat", "get", "show"):
        kind = "peek" if any(leaf.key in _PART_KEYS and leaf.value for leaf in leaves) else "read"
    else:
        return ()
    return tuple(map(partial(FileUse, kind), paths_of(profile, leaves)))


def changes_of(profile: Profile, leaves: Sequence[Argument], paths: Sequence[str]) -> tuple[FileUse, ...]:
    """The uses of a tool that makes or changes something at these paths."""
    if kind := _TRANSFERS.get(profile.verb):
        texts = (leaf.value for leaf in leaves if leaf.key not in ("description", "reason"))
        ends = [text for text in texts if isinstance(text, str) and 0 < len(text) < 1000]
        if len(ends) == 2:
            is_target_first = re.match("dest|dst|new|to|target", leaves[0].name.lower())
            source, target = ends[::-1] if is_target_first else ends
            return (FileUse(kind, target, source=source),)
    if profile.verb == "mkdir" or (profile.act == "create" and profile.nouns & (FOLDER_NOUNS - {"path"})):
        return tuple(FileUse("folder", path, if_absent=True) for path in paths)
    objects = {id(leaf.siblings): leaf.siblings for leaf in leaves}.values()
    edits = [edit for arguments in objects for edit in _edit(arguments)]
    content = next((leaf.value for leaf in leaves if _is_content(leaf)), None)
    appends = profile.verb in _IN_PART or any(leaf.value in ("append", "a") for leaf in leaves if leaf.key == "mode")
    appends |= any(leaf.value is True for leaf in leaves if leaf.key == "append")
    is_whole = profile.act == "create" or profile.verb == "overwrite" or {"create", "file"} <= profile.nouns
    if edits or appends or not is_whole:
        old, new = ("\n".join(texts) for texts in zip(*edits, strict=True)) if edits else ("*", content)
        return tuple(FileUse("edit", path, new, old) for path in paths)
    is_file_tool = profile.verb in ("write", "save", "overwrite") or profile.nouns & (FILE_NOUNS | {"edit"})
    return tuple(FileUse("write", path, content if is_file_tool and len(paths) == 1 else None) for path in paths)


def patch_of(leaves: Sequence[Argument]) -> tuple[FileUse, ...]:
    """The uses of a patch: a unified diff, or one in the form that OpenAI's models write."""
    uses: dict[str, FileUse] = {}
    for text in (leaf.value for leaf in leaves if isinstance(leaf.value, str)):
        for kind, path, body, moved in _patched_files(text):
            added, removed = ("\n".join(re.findall(rf"(?m)^\{sign}(.*)", body)) for sign in "+-")
            uses[path] = FileUse(kind, path, added, removed)  # deleted and added again is a write
            if moved and moved != path:
                uses[moved] = FileUse("move", moved, source=path)
    return tuple(uses.values())


def _patched_files(text: str) -> Iterator[tuple[Use, str, str, str]]:
    """What is done to each file, its path, the changed lines, and where it is moved."""
    if "*** Begin Patch" in text[:99]:
        for kind, path, body in _PATCHED.findall(text):
            moved = re.match(r"\*\*\* Move to: (.+)", body)
            yield _PATCH_KINDS[kind], path.strip(), body, moved[1].strip() if moved else ""
        return
    parts = _DIFF_HEADER.split(text)
    for old, new, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if "/dev/null" in (old, new):
            yield ("write", new, body, "") if old == "/dev/null" else ("delete", old, body, "")
        else:
            yield "edit", new, body, ""


def _is_content(leaf: Argument) -> bool:
    """``file_text`` has the key ``file`` too, but a path is one line."""
    is_text = isinstance(leaf.value, str) and leaf.key in _CONTENT_KEYS
    return is_text and (leaf.key != "file" or "\n" in leaf.value or leaf.value is leaf.siblings.get("file_text"))


def _edit(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    texts = {str(name).lower()[:3]: value for name, value in arguments.items() if isinstance(value, str)}
    if "old" in texts:
        yield texts["old"], texts.get("new", "")
    elif "sea" in texts and "rep" in texts:
        yield texts["sea"], texts["rep"]
