"""Fitting a call's arguments to the tool's JSON Schema, changing their form and never their meaning.

Real tools' schemas are often sloppy, so whatever cannot be understood (an unknown type, a reference to another
document, a broken pattern) is taken to allow anything. Nothing is ever fetched.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from decision_guards.evidence.schemas.broken_json import Unreadable, read_json
from decision_guards.evidence.schemas.names import meant, nearest
from decision_guards.evidence.schemas.references import Schema, parts_of, properties_of, referred_to
from decision_guards.evidence.schemas.validity import is_valid
from decision_guards.evidence.words import words_of, wordset

Path: TypeAlias = tuple[str | int, ...]

_TYPES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
    "array": (list, tuple),
    "object": dict,
    "null": type(None),
}
# Keywords that only limit a value, so that no change of form can meet them.
_LIMITS = wordset(
    "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern minItems maxItems uniqueItems "
    "minProperties maxProperties"
)
# Keys under which models wrap the real arguments.
_WRAPPERS = frozenset({"arguments", "args", "kwargs", "parameters", "params", "input", "tool_input", "properties"})
# Arguments that switch a safeguard off. A near miss is never taken for one of these.
_OVERRIDES = wordset(
    "force overwrite recursive confirm confirmed yes hard permanent permanently purge cascade sudo admin unsafe "
    "insecure bypass skip all"
)
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][-+]?\d{1,3})?", re.ASCII)
_MOST_VISITS = 200_000
_NO_FIT = object()


class Problem(NamedTuple):
    path: Path
    text: str
    value: Any = None
    choices: tuple[str, ...] = ()
    """The allowed values, when the problem is that the value is none of them."""


@dataclass
class Fitting:
    """Arguments as they should be, what was changed to get there, and what is still wrong."""

    value: Any = None
    fixes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    moved: list[Path] = field(default_factory=list)
    """The keys that the schema does not know and that were renamed or unwrapped."""


def fit(args: dict[str, Any], schema: Schema, chosen: Mapping[Path, Any] | None = None) -> Fitting:
    """Fit arguments to a schema. ``chosen`` gives values to use in place of those at some paths."""
    fitter = _Fitter(schema, chosen or {}, count())
    try:
        fitter.report.value = fitter.fit(fitter.unwrapped(args), schema, ())
    except (RecursionError, OverflowError, TypeError, AttributeError):  # too broken to check: the tool will decide
        return Fitting(args)
    return fitter.report


def label(path: Path) -> str:
    return "`" + "".join(f"[{part}]" if isinstance(part, int) else f".{part:.60}" for part in path)[1:] + "`"


def shown(value: Any) -> str:
    """A value for a message. A long one is not cut short, because a piece of a credential could not be masked."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 120 else f"this value of {len(text)} characters"


@dataclass
class _Fitter:
    root: Schema
    chosen: Mapping[Path, Any]
    visits: Iterator[int]
    declared: dict[Path, set[str]] = field(default_factory=dict)
    """The keys that any part of the schema knows at a path. Such a key is never taken for a misspelling."""
    report: Fitting = field(default_factory=Fitting)

    def unwrapped(self, args: dict[str, Any]) -> dict[str, Any]:
        """The arguments inside a wrapper such as ``{"arguments": {...}}``."""
        known = self._resolved(self.root).get("properties")
        if len(args) != 1 or known is None:
            return args
        ((key, inner),) = args.items()
        if key not in _WRAPPERS or meant(key, self._keys_of(self.root)):
            return args
        inner = _converted(inner, "object") if isinstance(inner, str) else inner
        if not isinstance(inner, dict) or not all(meant(name, known) for name in inner):
            return args
        self.report.fixes.append(f"Took the arguments out of `{key}`.")
        self.report.moved.append((key,))
        return inner

    def fit(self, value: Any, schema: Any, path: Path) -> Any:
        if next(self.visits) > _MOST_VISITS:
            raise RecursionError
        schema = self._resolved(schema)
        if self.chosen and path in self.chosen and value != self.chosen[path]:
            value = self._fixed(path, value, self.chosen[path])
        if isinstance(value, dict):
            self.declared.setdefault(path, set()).update(self._keys_of(schema))
        for part in schema.get("allOf", ()):
            value = self.fit(value, part, path)
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            value = self._fit_any(value, branches, path)
        before = len(self.report.problems)
        value = self._fit_type(value, schema, path)
        if len(self.report.problems) > before:
            return value
        if isinstance(value, dict):
            value = self._fit_object(value, schema, path)
        elif isinstance(value, list) and isinstance(schema.get("items"), Mapping) and "prefixItems" not in schema:
            value = [self.fit(item, schema["items"], (*path, index)) for index, item in enumerate(value)]
        self.report.problems += _beyond_limits(value, schema, path)
        return self._fit_enum(value, schema, path)

    def _resolved(self, schema: Any) -> Schema:
        if not isinstance(schema, Mapping):
            return {}
        if "$ref" not in schema:
            return schema
        base = self._resolved(referred_to(schema, self.root))
        own = {key: value for key, value in schema.items() if key != "$ref"}
        both = {"properties": {**base["properties"], **own["properties"]}} if "properties" in base.keys() & own else {}
        return {**base, **own, **both}

    def _keys_of(self, schema: Schema) -> list[str]:
        """The keys that the schema lists for an object, in any of its parts and branches."""
        return list(dict.fromkeys(key for part in parts_of(schema, self.root) for key in properties_of(part)))

    def _fit_any(self, value: Any, branches: list[Any], path: Path) -> Any:
        tries = []
        for branch in branches:
            fitter = _Fitter(self.root, self.chosen, self.visits, self.declared)
            fitter.report.value = fitter.fit(value, branch, path)
            if not (fitter.report.fixes or fitter.report.problems):
                return value
            # When all fail, the branch of the value's own type has the most useful complaint.
            alien = not any(_is(value, kind) for kind in _types_of(self._resolved(branch)))
            tries.append(((bool(fitter.report.problems), alien, len(fitter.report.problems)), fitter.report))
        best = min(tries, key=lambda ranked: (ranked[0], len(ranked[1].fixes)))[1]
        self.report.fixes += best.fixes
        self.report.problems += best.problems
        self.report.moved += best.moved
        return best.value

    def _fit_type(self, value: Any, schema: Schema, path: Path) -> Any:
        kinds = _types_of(schema)
        if not kinds or any(_is(value, kind) for kind in kinds) or (value is None and _allows_null(schema)):
            return value
        for kind in kinds:
            if (converted := _converted(value, kind)) is not _NO_FIT:
                return self._fixed(path, value, converted)
        self.report.problems.append(Problem(path, f"{label(path)} must be {' or '.join(kinds)}, not {shown(value)}."))
        return value

    def _fit_enum(self, value: Any, schema: Schema, path: Path) -> Any:
        allowed = [schema["const"]] if "const" in schema else schema.get("enum")
        if not allowed or value in allowed or (value is None and _allows_null(schema)):
            return value
        if isinstance(value, list) and all(item in allowed for item in value):  # an enum meant for the items
            return value
        alike = [option for option in allowed if _plain(option) == _plain(value)]
        if len(alike) == 1:
            fits_type = not (kinds := _types_of(schema)) or any(_is(alike[0], kind) for kind in kinds)
            return self._fixed(path, value, alike[0]) if fits_type else value
        words = tuple(option for option in allowed if isinstance(option, str))
        listed = allowed if len(allowed) <= 20 or not words else nearest(str(value), words, 10)
        more = ", …" if len(allowed) > 20 else ""
        text = f"{label(path)} must be one of {', '.join(map(shown, listed[:20]))}{more}, not {shown(value)}."
        self.report.problems.append(Problem(path, text, value, words))
        return value

    def _fit_object(self, value: dict[str, Any], schema: Schema, path: Path) -> dict[str, Any]:
        known, others = schema.get("properties") or {}, schema.get("additionalProperties")
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        fitted: dict[str, Any] = {}
        unknown = []
        for given, item in value.items():
            key = given if given in known else self._key_for(given, {*value, *fitted}, schema, path)
            before = len(self.report.problems)
            fitted[key] = self.fit(item, known[key] if key in known else _value_schema(key, schema), (*path, key))
            if key not in known:
                unknown.append(key)
            elif item is None and key not in required and len(self.report.problems) > before:
                del fitted[key], self.report.problems[before:]
                self.report.fixes.append(f"Left out {label((*path, key))}, which was null.")
        missing = [key for key in required if key not in fitted and "default" not in self._resolved(known.get(key))]
        self.report.problems += [Problem((*path, key), f"{label((*path, key))} is required.") for key in missing]
        if missing or (others is False and "patternProperties" not in schema):
            valid = ", ".join(f"`{key}`" for key in list(known)[:30]) or "none"
            texts = (f"{label((*path, key))} is not an argument. The arguments are: {valid}." for key in unknown)
            self.report.problems += [Problem(path, text) for text in texts]
        return fitted

    def _key_for(self, given: str, taken: set[str], schema: Schema, path: Path) -> str:
        """The argument that an unknown key stands for, or else the key itself."""
        known = schema.get("properties")
        if not known or given in self.declared.get(path, ()) or (key := meant(given, known)) is None or key in taken:
            return given
        takes_any_key = schema.get("additionalProperties") not in (None, False) or "patternProperties" in schema
        if takes_any_key and key not in schema.get("required", ()):
            return given
        if not _OVERRIDES.isdisjoint(words_of(key)) and not meant(given, [key], typos=False):
            return given
        self.report.fixes.append(f"Read {label((*path, given))} as `{key}`.")
        self.report.moved.append((*path, given))
        return key

    def _fixed(self, path: Path, old: Any, new: Any) -> Any:
        kind = next(name for name, types in _TYPES.items() if _is(new, name))
        how = "an allowed value" if type(old) is type(new) else kind
        self.report.fixes.append(f"Rewrote {label(path)} as {how}.")
        return new


def _types_of(schema: Schema) -> list[str]:
    kinds = schema.get("type")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    return kinds if all(kind in _TYPES for kind in kinds) else []


def _allows_null(schema: Schema) -> bool:
    return bool(schema.get("nullable")) or schema.get("default", _NO_FIT) is None


def _is(value: Any, kind: str) -> bool:
    if isinstance(value, bool):
        return kind == "boolean"
    return isinstance(value, _TYPES[kind]) or (kind == "integer" and isinstance(value, float) and value.is_integer())


def _converted(value: Any, kind: str) -> Any:
    """The same value as another type, if there is only one way to read it so."""
    if isinstance(value, str):
        return _parsed(value, kind)
    if kind == "string" and type(value) is int:  # not a float: 3.10 has already lost its zero
        return str(value)
    if kind == "array" and value is not None and value != {}:
        return [value]
    if isinstance(value, list) and len(value) == 1 and _is(value[0], kind):
        return value[0]
    return _NO_FIT


def _parsed(value: str, kind: str) -> Any:
    text, found = value.strip(), _NO_FIT
    if text.startswith(("[", "{")):
        try:
            found = read_json(text)[0] if text.endswith(("]", "}")) else _NO_FIT
        except Unreadable:
            return _NO_FIT
    elif kind == "array":  # "a, b" may be one item or two
        return [value] if text and text.lower() not in ("null", "none") and not re.search(r"[,;\n]", text) else _NO_FIT
    elif number := _NUMBER.fullmatch(text):
        real = float(text)
        whole = int(real) if kind == "integer" and real.is_integer() and abs(real) < 2**53 else real
        found = int(text) if not (number[2] or number[3]) else whole if math.isfinite(real) else _NO_FIT
    else:
        found = {"true": True, "false": False, "null": None, "none": None}.get(text.lower(), _NO_FIT)
    return found if _is(found, kind) else _NO_FIT


def _plain(value: Any) -> str:
    """Without case, or separators between letters. Signs stay: "A-" is not "A", nor "-date" "date"."""
    return re.sub(r"(?<=[^\W\d])[ _-](?=[^\W\d])", "", str(value).strip()).casefold()


def _beyond_limits(value: Any, schema: Schema, path: Path) -> Iterator[Problem]:
    for keyword in filter(_LIMITS.__contains__, schema):
        if is_valid(value, {keyword: schema[keyword]}) is False:
            yield Problem(path, f"{label(path)} must meet {keyword} {shown(schema[keyword])}, not {shown(value)}.")


def _value_schema(key: str, schema: Schema) -> Any:
    """The schema for the value of a key that ``properties`` does not list."""
    patterns = schema.get("patternProperties") or {}
    fitting = [part for pattern, part in patterns.items() if is_valid(key, {"pattern": pattern}) is not False]
    return {"allOf": fitting} if fitting else schema.get("additionalProperties")
