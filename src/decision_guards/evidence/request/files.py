"""Whether the words of an order take in a path, and whether those of a prohibition touch it."""

import mimetypes
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from decision_guards.evidence import paths
from decision_guards.evidence.paths import normalise
from decision_guards.evidence.request import english as say
from decision_guards.evidence.request.phrase import Phrase, mentions, telling
from decision_guards.evidence.words import singular, stems_of, words_of, wordset

_ENDINGS = {"text": "txt", "python": "py", "markdown": "md", "backup": "bak", "temporary": "tmp"}
SOURCE_CODE = wordset("js jsx mjs ts tsx vue svelte css scss py rb php java kt swift cs c cpp h go rs sh")
"""The endings of source files."""


def covers_path(phrase: Phrase, path: str, filters: Sequence[str] = ()) -> bool:
    """Whether deleting this path, or what the filters pick in it, stays within the phrase."""
    target, folders = normalise(path), _folders(phrase)
    is_folder = any(_same(target, folder) for folder in folders)
    within = is_folder or any(_is_within(target, folder) for folder in folders)
    if _is_source_of(phrase, target):
        return True
    if folders and not within and "/" in target and not any("/" in thing for thing in phrase.things):
        return False
    base = posixpath.basename(target)
    is_in_a_file = any(posixpath.splitext(folder)[1][1:].isalpha() for folder in folders)
    if is_in_a_file and not phrase.names.intersection(phrase.things):  # "the data in a.csv"
        return False
    if " " in base and mentions(phrase.text.replace(" from ", " in ").partition(" in ")[0], base):
        return True
    wholes = (normalise(thing) for thing in phrase.things if phrase.means_all_of(thing))
    if any(_same(target, name) or _is_within(target, name) for name in wholes):
        return bool(filters) or not (phrase.is_selective and "*" in target)
    if filters:
        return (within or target == "." or not folders) and _covers_filters(phrase, filters)
    if is_folder:  # all that is in a folder, and the empty folder too
        return phrase.is_total and not telling(phrase.things)
    if target in (".", "..", "~") or (target == "*" and folders):
        return False
    return _describes(phrase, target, within or "/" not in target)


def touches_path(names: set[str], path: str) -> bool:
    """Whether a change to this path could reach one of the named paths."""
    target = normalise(path)
    folder, base = posixpath.split(target)
    for name in map(normalise, names):
        if _same(target, name) or _is_within(target, name) or _is_within(name, target):
            return True
        beside = not folder or "/" not in name or _same(folder, posixpath.dirname(name))
        is_of_type = _is_type(name) and base.endswith(name.lstrip("*"))
        if is_of_type or (beside and fnmatchcase(posixpath.basename(name), base)):
            return True
    return False


def _is_source_of(phrase: Phrase, target: str) -> bool:
    """It is a source file of a feature that is to go, as fax.spec.ts is in "remove fax support from the server"."""
    if phrase.names or target.rpartition(".")[2] not in SOURCE_CODE:
        return False
    wanted = telling(filter(str.isalpha, phrase.things))
    subject = stems_of(posixpath.basename(target).partition(".")[0])
    is_dead = bool(wanted & {"dead", "unused"}) and "files" in phrase.things  # only reading the project tells which
    return "*" not in target and (is_dead or (bool(subject) and subject <= wanted - say.SELECTORS))


def is_spoken_of(path: str, text: str) -> bool:
    """Whether the text has a file's name as plain words: "launch plan" for LAUNCH_PLAN.md."""
    stem, extension = posixpath.splitext(posixpath.basename(path))
    words = words_of(stem)
    return bool(extension) and len(words) > 1 and mentions(text, " ".join(words))


def _folders(phrase: Phrase) -> list[str]:
    def is_folder(place: str) -> bool:
        if place in phrase.names:
            return not _is_type(place) or place in phrase.places[-1:]
        around = phrase.neighbours(place)
        is_labelled = not around.isdisjoint(("folder", "directory", "dir"))
        return place not in say.GENERIC - {"data"} and (is_labelled or around <= say.SMALL_WORDS)

    return [normalise(place) for place in phrase.places if is_folder(place)]


def _is_type(token: str) -> bool:
    """It is an ending, such as ``.log`` or ``*.log``."""
    start, _, ending = token.partition(".")
    return start in ("", "*") and ending.isalnum()


def _types(phrase: Phrase) -> set[str]:
    """The endings that the phrase may be naming."""
    tokens = phrase.things + [place for place in phrase.places if phrase.is_tidying or _is_type(place)]
    words = {singular(token.lstrip("*.")) for token in tokens if token.isalnum() or _is_type(token)}
    return words.union(*map(_endings_of, words)) - say.GENERIC


@lru_cache(1024)
def _endings_of(kind: str) -> set[str]:
    """Those of "image" or "video" come from the standard library's table of media types."""
    table = mimetypes.MimeTypes().types_map[True] if kind in ("image", "video", "audio") else {}
    return {_ENDINGS.get(kind, kind), *(suffix[1:] for suffix, media in table.items() if media.startswith(kind))}


def _covers_filters(phrase: Phrase, filters: Sequence[str]) -> bool:
    if patterns := [stems_of(pattern) for pattern in filters if not pattern.startswith("-") and stems_of(pattern)]:
        return all(pattern <= phrase.words | _types(phrase) for pattern in patterns)
    is_all = phrase.is_total and not telling(phrase.things)
    return not any(map(_is_type, phrase.tokens)) and (phrase.is_selective or is_all)


def _describes(phrase: Phrase, target: str, is_in_place: bool) -> bool:
    """Whether a file that the phrase does not name is one of those that it describes."""
    name = posixpath.basename(target)
    stem, extension = posixpath.splitext(name)
    own, wanted = stems_of(stem), telling(set(phrase.things) - set(phrase.places))
    if "*" in name and phrase.is_selective and not own & wanted & say.SELECTORS:
        return False
    if any(fnmatchcase(name, thing) for thing in phrase.things if "*" in thing):
        return True
    if not all(map(_is_type, phrase.names.intersection(phrase.things).difference(phrase.places))):
        return False
    if _types(phrase).intersection(name.split(".")[1:]):
        return phrase.is_plural or "*" not in name
    around = own | stems_of(posixpath.basename(posixpath.dirname(target)) if extension and "*" not in name else "")
    if around & wanted:  # "the draft report" for draft_report_v2.docx
        may_be_folder = not phrase.is_selective and {"file", "files"}.isdisjoint(phrase.things)
        return wanted - say.SELECTORS <= around and (bool(extension) or "*" in name or may_be_folder)
    if paths.is_private(target) or not is_in_place:
        return False
    says_where = bool(phrase.places) or "here" in phrase.tokens
    if phrase.is_selective or not phrase.is_plural:  # "the largest file", "the file", "the old files in logs"
        is_bounded = "file" in phrase.things or (says_where and phrase.is_plural and not phrase.is_tidying)
        return is_bounded and bool(extension) and "*" not in name and wanted <= say.SELECTORS
    return not wanted and says_where and (phrase.is_total or "files" in phrase.things)


def _same(path: str, name: str) -> bool:
    """The working folder is not known, so a relative path matches the end of a longer one."""
    return path == name or path.endswith(f"/{name}") or name.endswith(f"/{path}")


def _is_within(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/") or (not folder.startswith(("/", "~")) and f"/{folder}/" in path)
