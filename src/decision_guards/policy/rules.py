"""The developer's own rules, which the gate tries before anything else."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from pydantic import BaseModel, TypeAdapter

from decision_guards.formats.tools import ToolSpec

Action: TypeAlias = Literal["allow", "review", "block"]

_STRICTNESS = ("allow", "review", "block")
_SCALARS = {"integer": int, "number": float, "boolean": bool}
_SAYS = {"allow": "A rule allows {}.", "review": "A rule says that {} needs approval.", "block": "A rule forbids {}."}


@dataclass(frozen=True)
class Rule:
    """What to do with calls of a tool, given by name or glob, whose arguments pass the test ``when``."""

    tool: str
    action: Action
    when: Callable[[dict[str, Any]], object] | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.tool, str) or not self.tool:
            raise ValueError(f"A rule's tool is a name or a glob such as 'delete_*', not {self.tool!r:.80}.")
        if self.action not in _STRICTNESS:
            raise ValueError(f"A rule's action is 'allow', 'review' or 'block', not {self.action!r:.80}.")
        if self.when is not None and (not callable(self.when) or inspect.iscoroutinefunction(self.when)):
            raise ValueError("A rule's when= is a plain (not async) function from the arguments to True or False.")

    def matches_name(self, name: str) -> bool:
        return name == self.tool or fnmatchcase(name, self.tool)


class Ruling(NamedTuple):
    action: Action
    reason: str
    rule: Rule


def apply_rules(rules: Sequence[Rule], spec: ToolSpec, args: dict[str, Any]) -> Ruling | None:
    """The strictest rule that fits, except that an exception listed before a broader rule wins over it."""
    named = [rule for rule in rules if rule.matches_name(spec.name)]
    if any(rule.when for rule in named):
        args = _validated(spec, args)
    best: Ruling | None = None
    for rule in named:
        ruling = _try(rule, spec.name, args)
        if ruling and (best is None or _overrides(ruling, best)):
            best = ruling
    return best


def _try(rule: Rule, tool: str, args: dict[str, Any]) -> Ruling | None:
    try:
        fits = rule.when is None or bool(rule.when(dict(args)))
    except Exception as error:  # Only the type is repeated: the message may quote an argument.
        return Ruling(
            "review", f"The rule for {rule.tool} could not be checked: it raised {type(error).__name__}.", rule
        )
    return Ruling(rule.action, rule.reason or _SAYS[rule.action].format(f"this call of {tool}"), rule) if fits else None


def _overrides(later: Ruling, earlier: Ruling) -> bool:
    narrower = earlier.rule.when is not None or earlier.rule.tool != later.rule.tool
    broad = later.rule.when is None and later.rule.matches_name(earlier.rule.tool)
    is_exception = narrower and broad and earlier.action == earlier.rule.action
    return not is_exception and _STRICTNESS.index(later.action) > _STRICTNESS.index(earlier.action)


def _validated(spec: ToolSpec, args: dict[str, Any]) -> dict[str, Any]:
    """The arguments as the tool would receive them: coerced, and with defaults."""
    for name in ("args_schema", "tool_call_schema"):  # the first has the validators, the second no injected arguments
        model = getattr(spec.source, name, None)
        if isinstance(model, type) and issubclass(model, BaseModel):
            with suppress(Exception):  # a tool's own validator may raise anything
                return {**args, **model.model_validate(args).model_dump()}
    return dict(_coerced(args, spec.schema))


def _coerced(value: Any, schema: Any) -> Any:
    if not isinstance(schema, Mapping):
        return value
    if isinstance(value, Mapping):
        fields = schema.get("properties") or {}
        defaults = {name: f["default"] for name, f in fields.items() if isinstance(f, Mapping) and "default" in f}
        return defaults | {name: _coerced(item, fields.get(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [_coerced(item, schema.get("items")) for item in value]
    kinds = [option.get("type") for option in schema.get("anyOf", [schema]) if isinstance(option, Mapping)]
    kinds = [kind for entry in kinds for kind in (entry if isinstance(entry, list) else [entry])]
    if isinstance(value, str) and "string" not in kinds:
        for kind in filter(_SCALARS.__contains__, kinds):
            with suppress(ValueError):
                return _scalar(kind).validate_python(value)
    return value


@cache
def _scalar(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_SCALARS[kind])
