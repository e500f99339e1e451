"""From calls that were held needlessly to the narrowest rule that waives the checks which held them."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from glob import escape
from typing import Any, Literal, TypeAlias

from decision_guards.evidence.actions.action import Action
from decision_guards.evidence.secrets import has_mask
from decision_guards.evidence.values.fields import role_of

Freedom: TypeAlias = Literal["any id", "any text", "no greater sum"]
"""How an argument may differ from the values that were seen. Any other argument must be the same."""

LONGEST_VALUE = 500
ENOUGH_IDS = 3
"""Holds of this many records show that the record is not the cause."""

_MOST_EXAMPLES = 3
_ID = r"^[\w.#-]*\d[\w.-]*$"  # not "all", "*" or a list
_BARE_KEY = re.compile(r"[\w-]+", re.ASCII)
_BLIND_TO_TEXT = {"beyond_scope", "other_recipient", "unknown_recipient", "other_target", "unknown_id", "unknown_sum"}
_USERS_OWN_BANS = {"forbidden", "approval_reserved"}


class UnnameableError(ValueError):
    """A rule would have to quote a value that is secret or too long."""


def freedoms_of(calls: Sequence[Action], checks: Collection[str]) -> dict[str, Freedom]:
    """The arguments that had no part in these holds. A call that runs a command or changes a file has none."""
    if any(call.payloads or call.files for call in calls) or _USERS_OWN_BANS.intersection(checks):
        return {}
    free: dict[str, Freedom] = {}
    ids = {target.argument for call in calls for target in call.targets}
    sums = {money.argument for call in calls for money in call.amounts}
    for name in dict.fromkeys(name for call in calls for name in call.args):
        values = [call.args[name] for call in calls if name in call.args]
        if name in sums and all(type(value) in (int, float) and value > 0 for value in values):
            free[name] = "no greater sum"
        elif name in ids and all(map(_is_id, values)) and len(set(values)) >= ENOUGH_IDS:
            free[name] = "any id"
        elif role_of(name) == "prose" and _BLIND_TO_TEXT.issuperset(checks) and all(type(v) is str for v in values):
            free[name] = "any text"
    return free if "any id" in free.values() else {name: how for name, how in free.items() if how == "any text"}


def waiver_for(calls: Sequence[Action], checks: Collection[str], free: Mapping[str, Freedom]) -> dict[str, Any]:
    """The ``[[rules]]`` table that waives these checks on these calls of one tool, with examples of its edges."""
    condition = condition_for(calls, free)
    seen = {_cel(call.args): _shortened(call.args, free) for call in calls}
    examples = list(seen.values())[:_MOST_EXAMPLES]
    worse = [args for args in _worse_than(calls, examples[0], free) if args not in seen.values()]
    return {
        "tool": escape(calls[0].tool),
        "action": "waive",
        "waives": sorted(checks),
        "when": condition,
        "matches": [_as_example(args) for args in examples],
        "not_matches": [_as_example(args) for args in worse],
    }


def condition_for(calls: Sequence[Action], free: Mapping[str, Freedom]) -> str:
    """CEL that is true of these calls, and false of any with another argument, or another value that is not free.

    It reads ``action.args``, which are as the model wrote them. ``args`` would also hold the tool's defaults.
    """
    variants = dict.fromkeys(_variant(call.args, calls, free) for call in calls)
    return next(iter(variants)) if len(variants) == 1 else " || ".join(f"({variant})" for variant in variants)


def as_toml(table: Mapping[str, Any]) -> str:
    """A ``[[rules]]`` table as a settings file holds it. TOML has no null, so an example with one is left out."""
    lines = ["[[rules]]"]
    for key, value in table.items():
        if not key.endswith("matches"):
            lines.append(f"{key} = {toml_value(value)}")
        elif examples := [f"  {toml_value(example)}," for example in value if not _has_null(example)]:
            lines += [f"{key} = [", *examples, "]"]
    return "\n".join([*lines, ""])


def toml_value(value: Any) -> str:
    """A value in TOML, on one line. Text is in single quotes where that spares the reader backslashes."""
    if isinstance(value, Mapping):
        pairs = (f"{key if _BARE_KEY.fullmatch(key) else _cel(key)} = {toml_value(one)}" for key, one in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    is_literal = isinstance(value, str) and '"' in value and "'" not in value and value.isprintable()
    return f"'{value}'" if is_literal else _cel(value)


def _variant(args: Mapping[str, Any], calls: Sequence[Action], free: Mapping[str, Freedom]) -> str:
    fixed = {name: value for name, value in args.items() if name not in free}
    if has_mask(fixed) or any(len(_cel(value)) > LONGEST_VALUE for value in fixed.values()):
        raise UnnameableError
    if len(fixed) == len(args):
        return f"action.args == {_cel(dict(sorted(args.items())))}"
    tests = [f"size(action.args) == {len(args)}"]
    for name in sorted(args):
        field = f"action.args[{_cel(name)}]"
        match free.get(name):
            case "any id":
                tests.append(f'string({field}).matches(r"{_ID}")')
            case "any text":
                tests.append(f"type({field}) == string")
            case "no greater sum":
                alike = (call for call in calls if name in call.args and fixed.items() <= call.args.items())
                tests.append(f"{field} > 0 && {field} <= {max(call.args[name] for call in alike)}")
            case _:
                tests.append(f"{field} == {_cel(args[name])}")
    return " && ".join(tests)


def _worse_than(
    calls: Sequence[Action], args: Mapping[str, Any], free: Mapping[str, Freedom]
) -> Iterator[dict[str, Any]]:
    """Calls like the first that reach further: with one more argument, and with each argument changed for the worse."""
    first = calls[0]
    extra, value = ("bcc", "stranger@example.com") if first.recipients else ("force", True)
    yield {**args, extra if extra not in args else f"{extra}_too": value}
    scripts = {payload.text for payload in first.payloads if payload.language == "shell"}
    recipients = {field.name for field in first.fields if field.role == "recipient"}
    for name, value in args.items():
        if isinstance(value, bool):
            yield {**args, name: not value}
        elif free.get(name) == "any id":
            yield {**args, name: "*"}
        elif isinstance(value, int | float):
            numbers = (one for call in calls if isinstance(one := call.args.get(name), int | float))
            yield {**args, name: 10 * max(map(abs, numbers)) + 1}
        elif isinstance(value, str) and value in scripts:
            wider = dict.fromkeys([f"{value} --force", f"{value} /srv", value.replace("*", "/srv/data")])
            yield from ({**args, name: command} for command in wider if command != value)
        elif name in recipients:
            yield {**args, name: ["stranger@example.com"] if isinstance(value, list) else "stranger@example.com"}


def _shortened(args: Mapping[str, Any], free: Mapping[str, Freedom]) -> dict[str, Any]:
    return {name: "Any text" if free.get(name) == "any text" else value for name, value in args.items()}


def _as_example(args: dict[str, Any]) -> dict[str, Any]:
    """Arguments with these names would be taken for the parts of an example."""
    return args if args.keys().isdisjoint(("args", "results", "facts")) else {"args": args}


def _is_id(value: Any) -> bool:
    return type(value) in (str, int) and bool(re.fullmatch(_ID, str(value), re.ASCII))


def _has_null(value: Any) -> bool:
    inner = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    return value is None or any(map(_has_null, inner))


def _cel(value: Any) -> str:
    """JSON, which CEL and TOML both read, with the characters that hide or reorder text spelt out."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" if ord(c) < 2**16 else f"\\U{ord(c):08x}" for c in text)
