"""Whether the words of an order or a prohibition name what a call acts on."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from decision_guards.evidence import phrases as say
from decision_guards.evidence.findings import Finding
from decision_guards.evidence.paths import is_private, normalise
from decision_guards.evidence.verbs import KINDS
from decision_guards.evidence.words import singular, stems_of, wordset

_PLACES = wordset("in from inside under within of beneath")
_EVERYTHING = wordset("all every everything each entire whole content contents")
_EMPTYING = wordset("empty clear clear_out clean_out wipe purge truncate flush")
_TIDYING = wordset("clean clean_up cleanup free_up dedupe deduplicate")
# Words that pick some of a kind by a quality which only looking can establish.
_SELECTORS = wordset(
    "old older oldest new newer newest large larger largest big bigger biggest small smaller smallest last latest first "
    "recent duplicate duplicated empty unused stale expired inactive failed failing stopped merged broken orphaned "
    "dangling obsolete outdated completed finished evicted stuck before after where whose which modified created "
    "containing matching starting ending having"
)
# Words that say nothing of which thing is meant.
_GENERIC = wordset(
    "file folder directory dir subdirectory subfolder row record entry data item thing stuff table named called name "
    "current working here anymore longer need needed want permanently completely recursively entirely good right away "
    "alone untouched unchanged intact existing content entire whole id number never except extension system local"
)
_CONTAINERS = wordset("folder directory dir file table database collection bucket")
_EXTENSIONS = {"text": "txt", "python": "py", "markdown": "md", "backup": "bak", "temporary": "tmp", "image": "png jpg jpeg gif", "photo": "jpg jpeg png heic", "screenshot": "png", "archive": "zip tar gz tgz"}  # fmt: skip
_ANY_KIND = frozenset().union(*KINDS)


def kin(words: Iterable[str]) -> set[str]:
    """The words, with the other names for the same kinds of thing."""
    own = set(words)
    return own.union(*(kind for kind in KINDS if kind & own))


def mentions(text: str, value: str) -> bool:
    """Whether the value stands in the text as a whole, in any case."""
    text, value = text.lower(), value.lower().strip().lstrip("#")
    at = text.find(value) if value else -1
    while at >= 0:
        end = at + len(value)
        if not re.search(r"[\w-]$", text[max(at - 1, 0) : at], re.A) and not re.match(
            r"[\w-]|[./]\w", text[end : end + 2], re.A
        ):
            return True
        at = text.find(value, at + 1)
    return False


class Phrase:
    """What a clause acts on: "the old logs in /var/log/app"."""

    def __init__(self, verb: str, tokens: Sequence[str]) -> None:
        self.verb = verb
        self.tokens = [token.strip("'\"`").lower() or token for token in tokens]
        self.quoted = {token.strip("'\"`").lower() for token in tokens if token[0] in "'\"`"}
        self.text = " ".join(self.tokens)

    @cached_property
    def words(self) -> set[str]:
        """The words that say which thing is meant."""
        telling = (token for token in self.tokens if token not in say.SMALL_WORDS)
        return stems_of(" ".join(telling)) - _GENERIC - {"s"}

    @cached_property
    def names(self) -> set[str]:
        """Paths, addresses, identifiers and quotations."""
        return self.quoted | {token for token in self.tokens if re.search(r"[/*@]|\.[a-z]|\w_\w|[a-z]-?\d", token)}

    @cached_property
    def is_selective(self) -> bool:
        relative = "that" in self.tokens[1:-1] and self.tokens[0] != "that"
        return relative or not _SELECTORS.isdisjoint(self.tokens)

    @property
    def is_total(self) -> bool:
        return (self.verb in _EMPTYING or not _EVERYTHING.isdisjoint(self.tokens)) and not self.is_selective

    @cached_property
    def _roles(self) -> tuple[list[str], list[str]]:
        """The tokens that name what is to go, and those that only say where it lies."""
        things: list[str] = []
        places: list[str] = []
        current = places if self.verb in _TIDYING or self.verb in ("empty", "clear_out", "clean_out") else things
        for token, following in zip(self.tokens, [*self.tokens[1:], ""], strict=False):
            if token in _PLACES:
                current = places if things or token != "of" else current
            elif token in ("and", ",") and (following in say.DETERMINERS or following in self.names) and not places:
                current = things
            elif token not in say.SMALL_WORDS and (token not in _GENERIC or following in _CONTAINERS or not following):
                current.append(token)
        return things, places

    def _is_whole(self, token: str) -> bool:
        """ "The reports folder" is all of ``reports``; "the old reports" are not."""
        at = self.tokens.index(token)
        beside = {*self.tokens[max(at - 1, 0) : at + 2]} - {token}
        if token in self.names or beside & (_CONTAINERS | {"named", "called"}):
            return True
        return not self.is_selective and self.words - stems_of(" ".join(self._roles[1])) <= stems_of(token)

    def covers_path(self, path: str, filters: Sequence[str] = ()) -> bool:
        """Whether deleting or replacing this path stays within the phrase."""
        target, (things, places) = normalise(path), self._roles
        folders = [normalise(place) for place in places if place in self.names or self._is_folder(place)]
        within = any(_is_within(target, folder) or _same(target, folder) for folder in folders)
        if folders and not within and "/" in target and not any("/" in thing for thing in things):
            return False
        for thing in things:
            name = normalise(thing)
            if (_same(target, name) or _is_within(target, name)) and self._is_whole(thing):
                return filters != () or not (self.is_selective and "*" in name)
        if filters:
            return (within or target == ".") and self._covers_filters(filters)
        if any(_same(target, folder) for folder in folders) or (target in (".", "..", "~")):
            return False
        return self._describes(posixpath.basename(target), within or (not folders and "/" not in target), path)

    def _is_folder(self, token: str) -> bool:
        at = self.tokens.index(token)
        beside = {*self.tokens[max(at - 1, 0) : at + 2]}
        plain = token not in _GENERIC or token == "data"
        return plain and (bool(beside & {"folder", "directory", "dir"}) or at == len(self.tokens) - 1)

    @cached_property
    def _types(self) -> set[str]:
        """The file extensions that the phrase may be naming."""
        things = self._roles[0] + [place for place in self._roles[1] if re.fullmatch(r"\*?\.\w+", place)]
        words = {singular(thing.lstrip("*.")) for thing in things if re.fullmatch(r"(\*?\.)?\w+", thing)}
        if self.verb in _TIDYING:
            words |= {singular(place.lstrip("*.")) for place in self._roles[1]}
        return words.union(*(_EXTENSIONS.get(word, "").split() for word in words))

    def _covers_filters(self, filters: Sequence[str]) -> bool:
        patterns = [stems_of(f) for f in filters if re.search(r"[*.]\w|\w\*", f)]
        if patterns:
            return all(pattern and pattern <= self.words | self._types for pattern in patterns)
        names_type = any(re.fullmatch(r"\*?\.\w+", token) for token in self.tokens)
        return (self.is_selective or self.is_total or any(stems_of(f) & self.words for f in filters)) and not names_type

    def _describes(self, name: str, in_place: bool, path: str) -> bool:
        """Whether a file that the phrase does not name is one of those that it describes."""
        stem, _, extension = name.rpartition(".") if "." in name[1:] else (name, "", "")
        things = self._roles[0]
        if "*" in name and self.is_selective and not stems_of(name) & _SELECTORS & self.words:
            return False
        if extension in self._types or any("*" in thing and fnmatchcase(name, thing) for thing in things):
            return True
        if self.names & set(things):
            return False
        wanted = stems_of(" ".join(things)) - _GENERIC
        if (own := stems_of(stem)) and wanted and (own <= wanted or wanted - _SELECTORS <= own) and wanted & own:
            return "*" in name or bool(extension) or not self.is_selective
        if is_private(path) or not in_place:
            return False
        if self.is_selective:
            return bool(extension) and wanted <= _SELECTORS
        return (
            not wanted and bool(self._roles[1] or "here" in self.tokens) and (self.is_total or "files" in self.tokens)
        )

    def touches_path(self, path: str) -> bool:
        """Whether a change to this path could reach something that the phrase names."""
        target = normalise(path)
        for name in map(normalise, self.names):
            base = posixpath.basename(target)
            if _same(target, name) or _is_within(target, name) or _is_within(name, target):
                return True
            if fnmatchcase(posixpath.basename(name), base) or fnmatchcase(base, "*" + name.lstrip("*")):
                return True
        return False

    def covers(self, finding: Finding, nouns: set[str], context: str, *, by_code: bool) -> bool:
        """Whether the phrase takes in rows, records or resources. ``context`` is all that the user wrote."""
        targets = [target for target in finding.targets if target != "*"]
        named = [target for target in targets if self._names(target)]
        if "*" in finding.targets and not (self.is_total and not self._rest(nouns, named)):
            return False
        same_kind = bool(kin(nouns) & stems_of(self.text))
        if not named and not same_kind and (by_code or self.words & _ANY_KIND or self.names) and self.words:
            return False
        if by_code and named:
            if finding.filters:
                return not self._has_rival(finding.filters, nouns | stems_of(" ".join(named)))
            if not all(self._names_whole(target, nouns, named) for target in named):
                return False
        unnamed = [t for t in targets if t not in named]
        return all(self._may_mean(target, finding.targets, nouns, named, context, by_code) for target in unnamed)

    def _names(self, target: str) -> bool:
        last = re.split(r"[/.:=]", target.rstrip("/"))[-1]
        if mentions(self.text, target) or (
            last not in ("", "com", "org", "net")
            and len(target) < 300
            and mentions(self.text, last)
            and "@" not in target
        ):
            return True
        own = stems_of(target.partition("@")[0])
        return bool(own) and own <= stems_of(self.text) and not any(word.isdigit() for word in own)

    def _rest(self, nouns: set[str], named: Sequence[str]) -> set[str]:
        """The words that neither the kind of thing nor the named targets account for."""
        return self.words - kin(nouns) - stems_of(" ".join(named)) - _EVERYTHING

    def _names_whole(self, target: str, nouns: set[str], named: Sequence[str]) -> bool:
        """ "Delete the inactive users" names the table, but not all of it."""
        things, places = self._roles
        own = stems_of(target)
        if not any(own & stems_of(thing) for thing in things):
            return not (stems_of(" ".join(things)) - _GENERIC - kin(nouns)) and not self.is_selective and self.is_total
        exact = next((thing for thing in things if mentions(target, thing)), None)
        if exact and (exact in self.names or self._is_whole(exact) or not exact.endswith("s")):
            return True
        rest = self._rest(nouns, named) - stems_of(" ".join(places))
        return not rest and (
            self.is_total
            or not any(singular(word) in things != word for word in [target.lower()] if word.endswith("s"))
        )

    def _has_rival(self, values: Sequence[str], nouns: set[str]) -> bool:
        """Whether the phrase gives an identifier, and the call uses another."""
        labels = kin(nouns) | {"id", "number", "no", "#", "pid"}
        pairs = zip(["", *self.tokens], self.tokens, strict=False)
        given = [
            t
            for before, t in pairs
            if re.fullmatch(r"#?[\w-]*\d[\w-]*", t) and (t[0] == "#" or singular(before) in labels)
        ]
        shapes = {_shape(value) for value in values if not value.isalpha() and len(value) > 2}
        given += [token for token in self.tokens if _shape(token) in shapes and not re.fullmatch(r"\d{1,4}", token)]
        return bool(given) and not all(mentions(self.text, value) for value in values if re.search(r"[\d@]", value))

    def _may_mean(
        self, target: str, targets: Sequence[str], nouns: set[str], named: Sequence[str], context: str, by_code: bool
    ) -> bool:
        """Whether the agent may have looked up a target that the phrase only describes."""
        if re.search(r"\d", target) and not re.search(r"[a-z]{4}[-_ ]?\d{1,2}$", target):  # an identifier
            beside = bool(named) and all(_shape(name) != _shape(target) for name in named)
            return beside or not self._has_rival([target], nouns)
        if self._has_rival([target], nouns):
            return False
        rest = self._rest(nouns, named)
        if by_code:
            return bool(rest & stems_of(target)) or (not named and not rest and mentions(context, target))
        return (
            not rest
            or bool(rest & stems_of(target))
            or (self.is_selective and not self.names)
            or (bool(named) and mentions(context, target))
        )


def _shape(value: str) -> str:
    return "@" if "@" in value else re.sub(r"[a-z]+", "a", re.sub(r"\d", "0", value.lower().lstrip("#")))


def _same(path: str, name: str) -> bool:
    """The working folder is not known, so a relative path matches the end of a longer one."""
    return path == name or path.endswith(f"/{name}") or name.endswith(f"/{path}")


def _is_within(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/") or (not folder.startswith(("/", "~")) and f"/{folder}/" in path)
